import * as z from "zod/mini";
import { messageOf } from "../../system/errors.ts";
import { checked } from "../../system/formats/schema.ts";
import { isRecord } from "../../system/records.ts";
import { didYouMean, nearest } from "../../system/suggest.ts";
import { inert } from "../../system/text.ts";
import type { Callbacks } from "./answers.ts";

/** Every key of `T`, so that an option cannot be added to a type and be reported as unknown. */
export type Shape<T> = Record<keyof T, z.core.$ZodType>;

export const printWarning = (message: string): void => console.warn(`ama: ${inert(message)}`);

/** `onWarning` as something that cannot throw or reject: the warning is printed instead. */
export const warningTo =
  ({ onWarning = printWarning }: Callbacks) =>
  (message: string): void =>
    void (async () => onWarning(message))().catch((error: unknown) =>
      printWarning(`${message} (onWarning failed: ${messageOf(error)})`),
    );

export const checkedLater = z.optional(z.unknown());
export const text = z.optional(z.string());
export const name = z.optional(z.string().check(z.minLength(1)));
export const flag = z.optional(z.boolean());
export const list = z.optional(z.array(z.unknown()));
export const positive = z.optional(z.number().check(z.positive()));
export const atLeast = (least: number) => z.optional(z.int().check(z.minimum(least)));
export const callback = z.optional(z.custom((value) => typeof value === "function", "must be a function"));
export const having = (method: PropertyKey, what: string) =>
  z.custom((value) => isRecord(value) && typeof Reflect.get(value, method) === "function", `must be ${what}`);
export const object = z.optional(z.custom(isRecord, "must be an object"));
export const abortSignal = z.optional(having("throwIfAborted", "an AbortSignal"));
export const limits = z.optional(
  z.strictObject({ maxTurns: atLeast(1), maxCostUsd: positive, maxTotalTokens: atLeast(1), maxTimeMs: positive }),
);
export const memory = z.optional(
  z.object({ store: having("recall", "a MemoryStore"), tool: flag, recallQuery: callback, format: callback }),
);
const MCP_KEYS = "type command args env cwd url headers oauth timeoutMs disabled description".split(" ");
const mcpServer = z
  .strictObject(Object.fromEntries(MCP_KEYS.map((key) => [key, checkedLater])))
  .check(z.refine(({ command, url }) => !command !== !url, 'needs either "command" or "url"'));
export const mcpServers = z.optional(z.record(z.string(), mcpServer));
export const callbacks: Shape<Callbacks> = { onApproval: callback, onQuestion: callback, onWarning: callback };

/** The options without which a run would do more than its caller allowed. */
const GUARD =
  /^(?:permission|max(?:Turns$|Cost|Budget|Total|Time)|(?:hooks|onToolCall|allowedRules|limits|trust|lockedDown|(?:builtIn|allowed|disallowed)Tools|(?:abort)?signal)$)/i;

const OUR_NAMES = new Map([
  ["signal", "abortSignal"],
  ["allowedTools", "builtInTools"],
]);

/** Throws for a value of the wrong kind, and for a guard that nothing would read. Warns of any other unknown key. */
export function checkArguments(
  taker: string,
  shape: z.core.$ZodShape,
  given: object,
  { onWarning = printWarning }: Callbacks,
): void {
  checked(z.object(shape), given, taker);
  for (const [key, value] of Object.entries(given)) {
    if (value === undefined || Object.hasOwn(shape, key)) continue;
    const ours = OUR_NAMES.get(key);
    const hint = ours && ours in shape ? ` Did you mean "${ours}"?` : didYouMean(key, Object.keys(shape));
    // A query runs no tool, so there is nothing to guard.
    if (taker !== "query" && [key, nearest(key, Object.keys(shape)) ?? ""].some((each) => GUARD.test(each)))
      throw new TypeError(`${taker} takes no "${key}", and would run without that restriction.${hint}`);
    onWarning(`${taker} takes no "${key}", so it has no effect.${hint}`);
  }
}
