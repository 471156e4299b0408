import { readFileSync } from "node:fs";
import { toBlocks } from "../../model/messages.ts";
import { INTERRUPTED } from "../../model/transcript.ts";
import { readingOf } from "../../permissions/needs.ts";
import { textOf } from "../../protocol/content.ts";
import { untilAborted } from "../../system/abort.ts";
import { messageOf } from "../../system/errors.ts";
import { shortHash } from "../../system/hash.ts";
import { realPath, resolvePath } from "../../system/paths.ts";
import { isRecord } from "../../system/records.ts";
import { head, redact, tail } from "../../system/text.ts";
import type { CoreSession } from "../core-session.ts";
import { failed } from "../ending.ts";
import type { HookOutcome, ToolUse } from "../hook-events.ts";
import { blocks } from "../hooks.ts";
import {
  type CallSite,
  errorResult,
  type SettledResult,
  type ToolCall,
  type ToolContext,
  type ToolDefinition,
  type ToolResult,
} from "../tool.ts";
import { obtainConsent, type Proviso, type Refusal, UNCONFIRMED } from "./consent.ts";
import { unwrapped } from "./near-miss.ts";
import { checkToolInput } from "./tool-input.ts";
import { settleResult } from "./tool-output.ts";

/** How long an aborted tool has to hand in what it got done. */
const ABORT_GRACE_MS = 2000;
const MAX_NESTING = 8;
const MAX_UPDATE_CHARS = 4000;
const MAX_HOOK_CONTEXT_CHARS = 100_000;

const ONLY_ASKED = errorResult("Not run: it has to be confirmed.");

export const NOT_RUN = "Not run: the run was interrupted first.";

/**
 * The one path of every tool call, whoever makes it: validate, PreToolUse, validate again if changed, permission,
 * approval, execute, truncate, PostToolUse. It never throws; the caller logs the result.
 */
export async function runTool(session: CoreSession, given: ToolCall, site: CallSite): Promise<SettledResult> {
  const call = site.tool ? given : unwrapped(session, given);
  const parentToolCallId = site.parent?.toolCallId;
  const reference = { toolCallId: call.id, toolName: call.name, ...(parentToolCallId && { parentToolCallId }) };
  const { category, label } = site.tool ?? session.tools.get(call.name) ?? {};
  const shown = { ...reference, ...(category && { category }) };
  const use: ToolUse = {
    ...reference,
    toolInput: call.input,
    effects: {},
    ...(site.parent?.viaCodemode && { viaCodemode: true }),
  };
  let running = false;
  let isShown = false;
  const ctx = toolContext(session, use, site, (partial) => {
    if (running) session.emit({ type: "tool_execution_update", ...shown, partial });
  });
  const settle = (result: unknown): Promise<SettledResult> => settleResult(result, ctx, session.services.secrets);
  const show = (): void => {
    if (site.quiet || isShown) return;
    running = isShown = true;
    session.emit({ type: "tool_execution_start", ...shown, input: call.input, ...(label && { label }) });
  };
  if (!site.mayOnlyAsk) show();

  let startedAt = Date.now();
  let executed = false;
  let result: SettledResult;
  try {
    const admitted = await admit(session, call, site, use, ctx);
    if (admitted !== ONLY_ASKED) show();
    if ("content" in admitted) result = await settle(admitted);
    else {
      executed = true;
      startedAt = Date.now();
      result = await settle(await execute(admitted.tool, use.toolInput, ctx));
      const { isError, terminate, content } = result;
      const outcome = await session.hooks.decide(
        "PostToolUse",
        { ...use, toolResult: { content: textOf(content), isError }, durationMs: Date.now() - startedAt },
        (event, { updatedOutput = event.toolResult.content }) => ({
          ...event,
          toolResult: { content: updatedOutput, isError },
        }),
      );
      if (outcome.updatedOutput !== undefined && outcome.updatedOutput !== textOf(content)) {
        // Its details and its data may hold what was taken out.
        const images = content.filter(({ type }) => type === "image");
        result = await settle({ content: [...toBlocks(outcome.updatedOutput), ...images], isError, terminate });
      }
      result = amended(result, outcome, admitted.remark, session.services.secrets);
    }
  } catch (error) {
    show();
    result = await settle(errorResult(messageOf(error)));
  }

  running = false;
  const durationMs = Date.now() - startedAt;
  const { content, details, isError } = result;
  await session.hooks.decide("ToolSettled", { ...use, result, executed, startedAt, durationMs });
  if (isShown)
    session.emit({ type: "tool_execution_end", ...shown, result: { content, details }, isError, durationMs });
  return result;
}

/** Everything before execution. Gives the tool and what its approver had to say, with `use` and `ctx` in their final form, or the call's result. */
async function admit(
  session: CoreSession,
  call: ToolCall,
  site: CallSite,
  use: ToolUse,
  ctx: ToolContext,
): Promise<{ tool: ToolDefinition; remark?: string } | ToolResult> {
  const { hooks } = session;
  if (ctx.signal.aborted) return errorResult(NOT_RUN);
  if ((site.parent?.nesting ?? 0) > MAX_NESTING)
    return errorResult(
      `${call.name} leads to one call after another, as in a loop. Calls may nest only ${MAX_NESTING} deep.`,
    );
  const found = site.tool
    ? { tool: site.tool }
    : session.tools.resolve(call.name, site.parent !== undefined || site.confirm !== undefined);
  if ("refusal" in found) return errorResult(found.refusal);
  if (call.invalid) return errorResult(`This call to ${call.name} was not run. ${call.invalid}`);
  const { tool } = found;

  const adopt = async (input: unknown, whose: string): Promise<ToolResult | undefined> => {
    // A copy, so that neither a hook nor the tool can change what the log holds.
    const checked = await checkToolInput(tool, tool.schema ? input : structuredClone(input));
    if (!checked.ok) return errorResult(`Invalid ${whose} for ${tool.name}:\n${checked.problems.join("\n")}`);
    use.toolInput = checked.value;
    use.effects = tool.effects?.(checked.value) ?? {};
    return undefined;
  };
  const refuse = async ({ reason, unanswered = false }: Refusal): Promise<ToolResult> => {
    if (!site.confirm) session.recordDenial({ toolName: tool.name, reason }, unanswered);
    await hooks.decide("PermissionDenied", { ...use, reason });
    return errorResult(`Denied: ${reason}${site.confirm ? "" : "\nDo not try to reach the same result another way."}`);
  };

  const invalid = await adopt(call.input, "input");
  if (invalid) return invalid;
  const hook = await hooks.decide("PreToolUse", { ...use });
  if (blocks(hook)) return refuse({ reason: hook.reason || "a hook blocked it" });
  const spoiled = hook.updatedInput === undefined ? undefined : await adopt(hook.updatedInput, "input from a hook");
  if (spoiled) return spoiled;
  const { command: written } = use.effects;
  if (written !== undefined && isRecord(use.toolInput)) {
    const { command } = await hooks.transform("CommandExecuteBefore", { command: written, cwd: ctx.cwd });
    if (command !== written && use.toolInput.command !== written)
      return refuse({ reason: "a hook changes this command, so it has to be run with bash" });
    const broken = command === written ? undefined : await adopt({ ...use.toolInput, command }, "input from a hook");
    if (broken) return broken;
    ctx.env = (await hooks.transform("ShellEnv", { env: ctx.env, cwd: ctx.cwd })).env;
  }

  const consent = ctx.signal.aborted ? undefined : await obtainConsent(session, { tool, use, ctx, hook }, site.confirm);
  if (ctx.signal.aborted) return errorResult(NOT_RUN);
  if (consent === UNCONFIRMED && site.mayOnlyAsk) return ONLY_ASKED;
  if (consent && "reason" in consent) return refuse(consent);
  if (consent?.input !== undefined) {
    const unusable = await adopt(consent.input, "input from the approval");
    if (unusable) return unusable;
    // Hooks and rules may still refuse it, but what runs is what the approver wrote.
    const again = await hooks.decide("PreToolUse", { ...use });
    if (blocks(again)) return refuse({ reason: again.reason || "a hook blocked it" });
    const verdict = await obtainConsent(session, { tool, use, ctx, hook: again, isApprovers: true });
    if (verdict && "reason" in verdict) return refuse(verdict);
  }
  if (!ctx.signal.aborted) await hooks.decide("BeforeToolExecute", { ...use, tool });
  if (ctx.signal.aborted) return errorResult(NOT_RUN);
  try {
    // A question can be put again without harm.
    if (session.log.state.unbegun.has(call.id) && tool.category !== "question")
      session.log.append({ type: "began", toolCallId: call.id });
    for (const { log } of (use.effects.permission ?? tool.permission) === "read"
      ? []
      : new Set([session, session.root])) {
      if (session.services.durable) await log.sync();
      else log.ensureSaved();
    }
    return { tool, remark: remarkOf(consent) };
  } catch (error) {
    session.run?.end(failed("storage", messageOf(error)));
    return errorResult(`Not run. ${messageOf(error)}`);
  }
}

function remarkOf({ note, input }: Proviso = {}): string {
  const changed = input !== undefined && `The user changed this call, and it ran with: ${JSON.stringify(input)}`;
  return [changed, note && `The user allowed it, and said: ${note}`].filter(Boolean).join("\n");
}

async function execute(tool: ToolDefinition, input: unknown, ctx: ToolContext): Promise<unknown> {
  const attempt = async (): Promise<{ returned: unknown }> => {
    try {
      return { returned: await tool.execute(input, ctx) };
    } catch (error) {
      return { returned: errorResult(ctx.signal.aborted ? INTERRUPTED : messageOf(error)) };
    }
  };
  const finished = await untilAborted(attempt(), ctx.signal, ABORT_GRACE_MS);
  return finished ? finished.returned : errorResult(INTERRUPTED);
}

function amended(
  result: SettledResult,
  outcome: HookOutcome,
  remark: string | undefined,
  secrets: Iterable<string>,
): SettledResult {
  const blocked = blocks(outcome);
  const addition = [remark, blocked && outcome.reason, outcome.additionalContext].filter(Boolean).join("\n");
  const text = head(redact(addition, secrets), MAX_HOOK_CONTEXT_CHARS).toWellFormed();
  return {
    ...result,
    isError: result.isError || blocked,
    structured: blocked ? undefined : result.structured,
    hookContext: (!blocked && text) || undefined,
    content: text ? [...result.content, { type: "text", text }] : result.content,
  };
}

function toolContext(
  session: CoreSession,
  use: ToolUse,
  site: CallSite,
  showPartial: (text: string) => void,
): ToolContext {
  const { services, model } = session;
  const parent = {
    toolCallId: use.toolCallId,
    viaCodemode: session.tools.get(use.toolName)?.category === "script" || use.viaCodemode === true,
    nesting: (site.parent?.nesting ?? 0) + 1,
  };
  let nestedCalls = 0;
  return {
    toolCallId: use.toolCallId,
    cwd: session.cwd,
    sessionId: session.id,
    sessionFile: session.log.file,
    signal: site.signal,
    depth: session.depth,
    byUser: site.confirm !== undefined,
    model: { provider: model.provider, id: model.id },
    thinkingLevel: session.thinking,
    get outputDir() {
      return session.outputDir;
    },
    env: services.commandEnv,
    maxResultChars: services.maxToolResultChars,
    onUpdate(partial) {
      const text = typeof partial === "string" ? partial : textOf(partial.content);
      showPartial(tail(redact(text, services.secrets), MAX_UPDATE_CHARS));
    },
    readFiles: session.readFiles,
    markRead(path, content) {
      const real = realPath(resolvePath(session.cwd, path, services.env));
      session.readFiles.set(real, shortHash(content ?? readFileSync(real)));
    },
    withheld: {
      async file(path) {
        return (await session.permissions.judge(readingOf(path), { cwd: session.cwd })).verdict !== "allow";
      },
      keysIn: (text) => [...services.secrets].filter((secret) => redact(text, [secret]) !== text),
    },
    tools: {
      executeTool(name, input, options) {
        const signal = options?.signal ? AbortSignal.any([site.signal, options.signal]) : site.signal;
        return runTool(session, { id: `${use.toolCallId}-${++nestedCalls}`, name, input }, { signal, parent });
      },
    },
    session: {
      appendCustom: (customType, data) => session.log.appendCustom(customType, data),
      lastCustom: (customType) => session.state.lastCustom(customType),
    },
    log(level, message) {
      if (level === "warn" || level === "error") session.notify(level, `${use.toolName}: ${message}`);
    },
  };
}
