import { isQuery } from "../../../agent/calls/card-press.ts";
import type { PluginSession } from "../../../agent/plugin.ts";
import { errorResult, type ToolContext, type ToolDefinition, type ToolResult } from "../../../agent/tool.ts";
import { workspaceOf } from "../../../settings/worktree.ts";
import { untilAborted } from "../../../system/abort.ts";
import { canonicalJson, isRecord } from "../../../system/records.ts";
import type { ModuleTool, ToolCall } from "../contract.ts";
import { describeError, describeValue } from "../mount.ts";
import type { DeclaredTool } from "../sleepers.ts";
import { type Claim, claimOf } from "./claim.ts";
import type { LiveBuild } from "./live-build.ts";
import { asQuery } from "./queries.ts";

/** What a call was judged as. The pipeline gives one context to every step of a call. */
type Judged = { claim: Claim } | { joins: Promise<ToolResult> };

function resultOf(answer: unknown): ToolResult {
  if (isRecord(answer) && "content" in answer) {
    const { content, isError, structured } = answer as unknown as ToolResult;
    return { content, isError: isError || answer.success === false, structured };
  }
  return describeValue(answer);
}

function describeChange(now: Claim): string {
  const present =
    now.kind === "ask" ? `It would now be:\n${now.facts.join("\n")}` : now.kind === "blocked" && now.reason;
  return `Nothing was done: what this call would do changed after it was allowed. ${present || ""}\nPreview it again.`;
}

export function declarationIn({ manifest }: LiveBuild, { name, description, parameters }: ModuleTool): DeclaredTool {
  const writes = manifest.ama.tools.some((each) => each.name === name && each.writes);
  return {
    name,
    description,
    parameters: { type: "object", properties: {}, ...parameters },
    permission: writes ? "execute" : "read",
  };
}

/** A module's tool as one session's. `inProgress` holds the module's running writes, whichever build started them. */
export function sessionTool(
  tool: ModuleTool,
  build: LiveBuild,
  session: PluginSession,
  inProgress: Map<string, Promise<ToolResult>>,
): ToolDefinition<Record<string, unknown>> {
  const declared = declarationIn(build, tool);
  const { name } = tool;
  const writes = declared.permission !== "read";
  const judged = new WeakMap<ToolContext, Judged>();
  const keyOf = (args: unknown, { cwd }: ToolContext): string => canonicalJson([name, cwd, args]);

  async function claim(args: ToolCall["args"], { signal, cwd }: ToolContext): Promise<Claim> {
    const call = { name, args, workspace: workspaceOf(session), cwd, locale: build.locale };
    const made = await untilAborted(claimOf(build.host, call, writes), signal);
    return made ?? { kind: "blocked", reason: "the run was interrupted" };
  }

  async function run(args: ToolCall["args"], ctx: ToolContext): Promise<ToolResult> {
    const { signal, cwd, onUpdate } = ctx;
    try {
      const exec = { signal, cwd, onUpdate, sessionId: ctx.byUser ? null : ctx.sessionId };
      const execute = async () => tool.execute(args, exec);
      return resultOf(await (isQuery(ctx.toolCallId) ? asQuery(execute) : execute()));
    } catch (error) {
      if (signal.aborted) throw error;
      return errorResult(describeError(error, build.file));
    }
  }

  /** What was allowed is what runs, or nothing does. */
  async function runIfUnchanged(args: ToolCall["args"], ctx: ToolContext, before: Claim): Promise<ToolResult> {
    const now = await claim(args, ctx);
    return now.kind === "read" || Bun.deepEquals(now, before) ? run(args, ctx) : errorResult(describeChange(now));
  }

  return {
    ...declared,
    deferred: session.preset === "minimal",
    async needs(args, ctx) {
      build.hold(`${session.id} ${ctx.toolCallId}`);
      const joins = inProgress.get(keyOf(args, ctx));
      if (joins) {
        judged.set(ctx, { joins });
        return { permission: "read" };
      }
      const made = await claim(args, ctx);
      judged.set(ctx, { claim: made });
      if (made.kind === "blocked") return { blocked: made.reason };
      if (made.kind === "read") return { permission: "read" };
      return { consent: "needed", reason: made.question };
    },
    async preview(_args, ctx) {
      const state = judged.get(ctx);
      if (!state || !("claim" in state) || state.claim.kind !== "ask") return { facts: [] };
      const { question, facts, translations } = state.claim;
      return { question, facts, translations };
    },
    async execute(args, ctx) {
      const state = judged.get(ctx);
      if (!state || "refusal" in session.tools.resolve(name, true))
        return errorResult(`Nothing was done: ${name} was taken out of this workspace while the call waited.`);
      if ("joins" in state) return state.joins;
      if (state.claim.kind === "read") return writes ? runIfUnchanged(args, ctx, state.claim) : run(args, ctx);
      const key = keyOf(args, ctx);
      const begunMeanwhile = inProgress.get(key);
      if (begunMeanwhile) return begunMeanwhile;
      const running = runIfUnchanged(args, ctx, state.claim);
      inProgress.set(key, running);
      return running.finally(() => inProgress.delete(key));
    },
  };
}
