import type { Plugin } from "../../agent/plugin.ts";
import type { Session } from "../../agent/session.ts";
import { BASE_PROMPT, systemPrompt } from "../../features/instructions/system-prompt.ts";
import type { RequestParams } from "../../model/types.ts";
import { textOf } from "../../protocol/content.ts";
import type { ToolPlugin } from "../../protocol/program/tools.ts";
import { unlessAbandoned } from "../../runtime/program/abandon.ts";
import { answerProblem, guardedArgs, outcomeOf } from "../../runtime/program/hook-translation.ts";
import { didYouMean } from "../../system/suggest.ts";
import { count } from "../../system/text.ts";
import { insistingOn } from "../../tools/structured-output.ts";
import { type CallContext, definitionOf, permissionOf, toPluginResult } from "../tool-plugin.ts";
import type { AgentQueryInput, WorkInput } from "./types.ts";

/** With tools, the model is told where and when it works. Without, it is told only what the program says. */
export function instructions(own: string | undefined, hasTools: boolean): Plugin {
  if (hasTools) return systemPrompt(own ?? BASE_PROMPT);
  return { name: "system prompt", attach: (api) => void api.addInstructions({ section: "base", text: own ?? "" }) };
}

export function toolCallbacks({ onToolCall, onToolResult }: WorkInput): Plugin {
  return {
    name: "the program",
    attach(api) {
      const sessionId = api.session.id;
      if (onToolCall) {
        api.hook("PreToolUse", async ({ toolName, toolCallId, toolInput }) => {
          const asked = onToolCall({ toolName, toolCallId, sessionId, args: guardedArgs(toolInput) });
          const answer = await unlessAbandoned(asked, api.session.run?.signal);
          const problem = answerProblem("PreToolUse", answer);
          if (problem) api.session.warnOnce(`onToolCall ${problem}`);
          return outcomeOf("PreToolUse", answer, toolInput);
        });
      }
      if (!onToolResult) return;
      api.hook("ToolSettled", async ({ toolName, toolCallId, toolInput, result, startedAt, durationMs }) => {
        const outcome = result.isError
          ? { error: new Error(textOf(result.content)) }
          : { result: toPluginResult(result) };
        const call = { toolName, toolCallId, sessionId, args: guardedArgs(toolInput) };
        await unlessAbandoned(onToolResult({ ...call, ...outcome, startedAt, durationMs }), api.session.run?.signal);
      });
    },
  };
}

export function toolChoiceOf({ toolChoice }: AgentQueryInput, session: Session): RequestParams["toolChoice"] {
  if (typeof toolChoice !== "object") return toolChoice;
  const { name } = toolChoice.function;
  const declared = session.tools.callable().flatMap((tool) => (tool.deferred ? [] : tool.name));
  if (declared.includes(name)) return { name };
  const why = session.tools.get(name)?.deferred
    ? "is deferred, and cannot be forced."
    : `is no tool.${didYouMean(name, declared)}`;
  throw new TypeError(`toolChoice: "${name}" ${why}`);
}

/** Giving the answer changes nothing, so plan mode allows it. */
export function endingWith(tool: ToolPlugin, session: Session, context: CallContext | undefined): Plugin {
  const { name, permissionGate } = tool;
  const permission = permissionOf({ name, permissionGate, isConcurrencySafe: true }, false);
  return insistingOn({ ...definitionOf(tool, session, context), ...permission });
}

export const keptToolChoice: Plugin = {
  name: "toolChoice",
  attach(api) {
    const { session } = api;
    // Some servers ignore the parameter.
    api.hook("PreToolUse", () =>
      session.params.toolChoice === "none"
        ? { decision: "deny", reason: "no tool may be called now. Answer in text." }
        : undefined,
    );
    // A forced call is forced until one has succeeded. Held for longer, the model could never answer.
    api.hook("StepFinish", ({ results }) => {
      if (session.params.toolChoice !== "none" && results.some(({ isError }) => !isError))
        session.params = { ...session.params, toolChoice: undefined };
    });
  },
};

/** For a workflow, whose budget of turns would otherwise be shared by all of its agents. */
export function turnsPerAgent(maxTurns: number): Plugin {
  const error = `It reached its limit of ${count(maxTurns, "turn")}.`;
  return {
    name: "maxTurns",
    attach(api) {
      api.hook("StepStart", ({ step }) => {
        if (step > maxTurns) api.session.run?.end({ stopReason: "max-turns", error });
      });
    },
  };
}
