import * as z from "zod/mini";
import { MAX_LINE_CHARS } from "../runtime/wire.ts";
import { messageOf } from "../system/errors.ts";
import type { OverlongLine } from "../system/line-splitter.ts";
import { isRecord } from "../system/records.ts";
import { check } from "../system/schema.ts";
import { didYouMean } from "../system/suggest.ts";
import { oneLine } from "../system/text.ts";
import type { RpcCommandSpec } from "./command.ts";
import { RPC_COMMANDS } from "./command-table.ts";

export const RPC_PROTOCOL_VERSION = 1;

export const ERROR_CODES = ["parse", "too_large", "unknown_command", "invalid", "busy", "aborted", "failed"] as const;
export type RpcErrorCode = (typeof ERROR_CODES)[number];
export type RpcId = string | number;

export const SPECS: ReadonlyMap<string, RpcCommandSpec> = new Map(Object.entries(RPC_COMMANDS));

/** What a response repeats of its command. Null where that could not be read. */
export interface Address {
  id: RpcId | null;
  command: string | null;
}

export type Reading = Address &
  ({ spec: RpcCommandSpec; input: Record<string, unknown> } | { code: RpcErrorCode; error: string });

const idOf = (value: unknown): RpcId | null => (typeof value === "string" || typeof value === "number" ? value : null);

/** The id of a line that cannot be parsed, when that is its first field or follows `type`. */
function leadingId(start: string): RpcId | null {
  const [, text, digits] =
    /^\s*\{\s*(?:"type"\s*:\s*"\w+"\s*,\s*)?"id"\s*:\s*(?:"([^"\\]*)"|(\d+)\s*,)/.exec(start) ?? [];
  return text ?? (digits ? Number(digits) : null);
}

/** A line as the command that it is, or as the reason why it is none. */
export function readCommand(line: string | OverlongLine): Reading {
  if (typeof line !== "string") {
    const error = `The line is longer than ${MAX_LINE_CHARS / 2 ** 20} MiB, and was skipped.`;
    return { id: leadingId(line.start), command: null, code: "too_large", error };
  }
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch (error) {
    const why = `The line is not JSON: ${oneLine(messageOf(error), 200)}`;
    return { id: leadingId(line), command: null, code: "parse", error: why };
  }
  const { id: given, type, ...fields } = isRecord(value) ? value : {};
  const id = idOf(given);
  if (typeof type !== "string")
    return { id, command: null, code: "invalid", error: 'A command is an object with a "type", such as "prompt".' };
  const command = oneLine(type, 100);
  const spec = SPECS.get(type);
  if (!spec) {
    const hint = didYouMean(command, SPECS.keys()) || ` There are: ${[...SPECS.keys()].join(", ")}.`;
    return { id, command, code: "unknown_command", error: `There is no command "${command}".${hint}` };
  }
  if (id === null && given != null)
    return { id, command, code: "invalid", error: '"id" must be a string or a number.' };
  // Many languages write null for a field that they leave out.
  const present = Object.fromEntries(Object.entries(fields).filter(([, field]) => field !== null));
  const checked = check(z.strictObject(spec.input), present);
  return checked.ok
    ? { id, command, spec, input: checked.value }
    : { id, command, code: "invalid", error: checked.problems.join(" ") };
}
