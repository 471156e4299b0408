import type { PromptContent } from "../agent/plugin.ts";
import { Run, type RunResult } from "../agent/run.ts";
import type { Session } from "../agent/session.ts";
import { readSchema } from "../protocol/program/given-schema.ts";
import type { PromptOptions } from "../protocol/program/session.ts";
import { expectAnswer } from "../runtime/answer-schema.ts";

export const neverBegun = ({ id, model }: Session): RunResult => new Run().result({ stopReason: "aborted" }, id, model);

/** One run, with its schema and its abort signal. */
export async function runPrompt(
  session: Session,
  content: PromptContent | undefined,
  { schema: given, abortSignal: signal }: PromptOptions,
): Promise<RunResult> {
  const { json, schema } = given ? readSchema(given) : {};
  const withdraw = json && (await expectAnswer(session, json, schema));
  const abort = (): void => void session.abort();
  try {
    if (signal?.aborted) return neverBegun(session);
    if (!session.run) signal?.addEventListener("abort", abort);
    return await session.prompt(content);
  } finally {
    signal?.removeEventListener("abort", abort);
    withdraw?.();
  }
}
