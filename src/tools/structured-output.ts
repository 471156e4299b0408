import * as z from "zod/mini";
import { failed } from "../agent/ending.ts";
import type { Plugin } from "../agent/plugin.ts";
import type { ToolDefinition } from "../agent/tool.ts";
import type { JsonSchema } from "../model/types.ts";
import { isRecord } from "../system/records.ts";

export const STRUCTURED_OUTPUT = "StructuredOutput";
const MAX_RETRIES = 3;

/** Providers take only a plain object at the root of a tool's schema. */
function needsWrapper(schema: JsonSchema): boolean {
  return schema.type !== "object" || ["anyOf", "oneOf", "allOf"].some((keyword) => keyword in schema);
}

function wrapped({ $schema, ...schema }: JsonSchema): JsonSchema {
  const moved = JSON.stringify(schema, (key, value: unknown) =>
    key === "$ref" && typeof value === "string" ? value.replace(/^#(?=\/|$)/, "#/properties/value") : value,
  );
  return { $schema, type: "object", properties: { value: JSON.parse(moved) }, required: ["value"] };
}

/** Makes a run end with a value that fits `schema`, in its result's `structured`. Wrong answers are sent back. */
export function structuredOutput(schema: JsonSchema, check?: z.core.$ZodType): Plugin {
  const wrap = needsWrapper(schema);
  const tool: ToolDefinition = {
    name: STRUCTURED_OUTPUT,
    description: "Give your final answer. Call it once, when the work is done.",
    parameters: wrap ? wrapped(schema) : schema,
    schema: check && (wrap ? z.object({ value: check }) : check),
    permission: "read",
    execute: async () => ({ content: "Accepted." }),
  };
  return insistingOn(tool, (input) => (wrap && isRecord(input) ? input.value : input));
}

/** Makes a run end with a call to `tool` that succeeds. */
export function insistingOn(tool: ToolDefinition, answerIn = (input: unknown): unknown => input): Plugin {
  const { name } = tool;
  return {
    name: "structured output",
    attach(api) {
      const { session } = api;
      let failures = 0;
      let force = false;
      const fail = (why: string): void => {
        const error = `The model gave no answer that fits the schema in ${MAX_RETRIES + 1} tries. ${why}`;
        if (++failures > MAX_RETRIES) session.run?.end(failed("no-answer", error));
      };

      api.addTool({
        ...tool,
        deferred: false,
        promptGuidelines: [
          `End by calling ${name} with your answer. A reply in text is not read.`,
          ...(tool.promptGuidelines ?? []),
        ],
        async execute(input, ctx) {
          const result = await tool.execute(input, ctx);
          if (result.isError) return result;
          if (session.run) session.run.structured = answerIn(input);
          return { ...result, terminate: true };
        },
      });
      const reminder = `Call ${name} now, with your answer.`;
      api.on("agent_start", () => {
        failures = 0;
      });
      // A run that is picked up after a reply in text would end without a turn.
      api.hook("Verify", () => {
        if (session.messages.at(-1)?.role !== "assistant" || session.run?.structured !== undefined) return undefined;
        fail("It answered in text.");
        return { decision: "block", reason: reminder };
      });
      // An answer that was sent back, or that came before more news, has to be given again.
      let wasFinished = false;
      api.hook("Answered", () => {
        wasFinished = true;
      });
      api.hook("StepStart", () => {
        if (wasFinished && session.run) session.run.structured = undefined;
        wasFinished = false;
      });
      api.hook("ChatParams", (params) => {
        // Forcing a tool is refused together with thinking, so only a model that is known to take it is forced.
        const allowed =
          session.model.forcedToolChoice === true &&
          session.log.state.prefix?.tools.some((declared) => declared.name === name) &&
          (params.thinking === "off" || !session.model.thinkingLevels?.length);
        return force && allowed ? { ...params, toolChoice: { name } } : undefined;
      });
      api.hook("StepFinish", ({ message, results }) => {
        force = false;
        if (session.run?.structured !== undefined) return;
        const rejected = results.find((result) => result.toolName === name)?.content[0];
        if (rejected?.type === "text") fail(rejected.text);
        if (results.length || message.finishReason !== "stop" || session.inbox.hasWork) return;
        fail("It answered in text.");
        force = true;
        if (!session.run?.ending) session.notice(reminder, { wake: true });
      });
    },
  };
}
