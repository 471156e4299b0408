import * as z from "zod/mini";
import { messageOf } from "../system/errors.ts";
import { check } from "../system/formats/schema.ts";
import type { OverlongLine } from "../system/line-splitter.ts";
import { isRecord } from "../system/records.ts";
import { didYouMean } from "../system/suggest.ts";
import { oneLine } from "../system/text.ts";
import { COMMANDS, type CommandType, commandEnvelope } from "./commands.ts";
import type { ErrorCode } from "./errors.ts";
import type { Command, CommandId } from "./messages.ts";
import { MAX_LINE_CHARS } from "./vocabulary.ts";

/** What came in place of a command. It is answered in its turn, like any other. `id` and `type` are null where unknown. */
export class Unreadable {
  readonly id: CommandId | null;
  readonly type: string | null;
  readonly code: ErrorCode;
  readonly error: string;

  constructor(id: CommandId | null, type: string | null, code: ErrorCode, error: string) {
    [this.id, this.type, this.code, this.error] = [id, type, code, error];
  }
}

/** The id of a line that cannot be parsed, when that is its first field or follows `type`. */
function leadingId(start: string): CommandId | null {
  const [, text, digits] =
    /^\s*\{\s*(?:"type"\s*:\s*"\w+"\s*,\s*)?"id"\s*:\s*(?:"([^"\\]*)"|(\d+)\s*,)/.exec(start) ?? [];
  return text ?? (digits ? Number(digits) : null);
}

/** The value of a JSON line, or an Unreadable. */
export function readLine(line: string | OverlongLine): unknown {
  if (typeof line !== "string") {
    const error = `The line is longer than ${MAX_LINE_CHARS / 2 ** 20} MiB, and was skipped.`;
    return new Unreadable(leadingId(line.start), null, "too_large", error);
  }
  try {
    return JSON.parse(line);
  } catch (error) {
    return new Unreadable(leadingId(line), null, "parse", `The line is not JSON: ${oneLine(messageOf(error), 200)}`);
  }
}

const isCommandType = (type: string): type is CommandType => Object.hasOwn(COMMANDS, type);

const schemas = new Map<CommandType, z.ZodMiniType<object>>();

function schemaOf(type: CommandType): z.ZodMiniType<object> {
  const schema = schemas.get(type) ?? z.strictObject({ ...commandEnvelope(), ...COMMANDS[type].input() });
  schemas.set(type, schema);
  return schema;
}

/** A value as the command that it is, or as the reason why it is none. */
export function readCommand(value: unknown): Command | Unreadable {
  if (value instanceof Unreadable) return value;
  const { id: given, type, ...fields } = isRecord(value) ? value : {};
  const id = typeof given === "string" || typeof given === "number" ? given : null;
  if (typeof type !== "string")
    return new Unreadable(id, null, "invalid", 'A command is an object with a "type", such as "prompt".');
  if (!isCommandType(type)) {
    const [shown, known] = [oneLine(type, 100), Object.keys(COMMANDS)];
    const hint = didYouMean(shown, known) || ` There are: ${known.join(", ")}.`;
    return new Unreadable(id, shown, "unknown_command", `There is no command "${shown}".${hint}`);
  }
  if (id === null && given != null) return new Unreadable(id, type, "invalid", '"id" must be a string or a number.');
  // Many languages write null for a field that they leave out.
  const present = Object.fromEntries(Object.entries(fields).filter(([, field]) => field != null));
  const checked = check(schemaOf(type), present);
  if (!checked.ok) return new Unreadable(id, type, "invalid", checked.problems.join(" "));
  return { ...checked.value, id: id ?? undefined, type } as Command;
}
