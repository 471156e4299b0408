import * as z from "zod/mini";
import type { Session } from "../agent/session.ts";
import { stateSlot } from "../agent/stored-state.ts";
import { declarationOf } from "../agent/tool-registry.ts";
import type { JsonSchema } from "../model/types.ts";
import { busyError, CodedError } from "../protocol/errors.ts";
import { ANSWER_SCHEMA_ENTRY } from "../session/run-record.ts";
import { messageOf } from "../system/errors.ts";

/** That of the run in progress, for a process that picks it up. */
export const ANSWER_SCHEMA = stateSlot<JsonSchema | null>(ANSWER_SCHEMA_ENTRY, () =>
  z.nullable(z.record(z.string(), z.unknown())),
);

/** A table that is frozen without this tool is kept, and the cache with it, where `tool_call` can reach the tool. */
function offer(session: Session, name: string): void {
  const [frozen, tool] = [session.log.state.prefix?.tools, session.tools.get(name)];
  if (!frozen || !tool || frozen.some((each) => Bun.deepEquals(each, declarationOf(tool)))) return;
  if (!frozen.some((each) => each.name === "tool_call")) return void session.context.refreeze("flags");
  const how = `End by giving your answer with tool_call, to the tool ${name}. A reply in text is not read.`;
  session.notice(`${how} Its input must fit this schema, and no earlier one: ${JSON.stringify(tool.parameters)}`);
}

/**
 * Has the next run end with a value that fits `given`, and then `check`. The function returned takes that back, for a
 * run that did not start.
 */
export async function expectAnswer(session: Session, given: JsonSchema, check?: z.core.$ZodType): Promise<() => void> {
  const [{ STRUCTURED_OUTPUT, structuredOutput }, { usableSchema }] = await Promise.all([
    import("../tools/structured-output.ts"),
    import("../tools/usable-schema.ts"),
  ]);
  let schema: JsonSchema;
  try {
    schema = usableSchema(given);
  } catch (error) {
    throw new CodedError("invalid", `schema: it cannot be used. ${messageOf(error)}`);
  }
  if (session.run || session.tools.get(STRUCTURED_OUTPUT)) throw busyError();
  const plugin = structuredOutput(schema, check);
  const detach = await session.use({
    ...plugin,
    attach(api) {
      api.hook("StepStart", ({ step }) => (step === 1 ? offer(session, STRUCTURED_OUTPUT) : undefined));
      api.on("agent_settled", () => {
        session.state.set(ANSWER_SCHEMA, null);
        void detach();
      });
      return plugin.attach(api);
    },
  });
  session.state.set(ANSWER_SCHEMA, schema);
  const tool = session.tools.get(STRUCTURED_OUTPUT);
  return () => {
    if (session.tools.get(STRUCTURED_OUTPUT) !== tool) return;
    session.state.set(ANSWER_SCHEMA, null);
    void detach();
  };
}
