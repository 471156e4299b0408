import * as z from "zod/mini";
import { COMMANDS, commandEnvelope } from "./commands.ts";
import { ERROR_CODES } from "./errors.ts";
import { EVENTS } from "./events.ts";
import { RESPONSES } from "./responses.ts";
import { PROTOCOL_VERSION } from "./vocabulary.ts";

/** The protocol as JSON Schema. Its `$defs` are `Command`, `Hello`, `Response` and `Event`. */
export function rpcJsonSchema(): Record<string, unknown> {
  const id = z.union([z.string(), z.number()]);
  const envelope = { id: z.nullable(id), type: z.literal("response") };
  const commands = Object.entries(COMMANDS).map(([type, { input, about }]) =>
    z
      .strictObject({ id: z.optional(id), type: z.literal(type), ...commandEnvelope(), ...input() })
      .check(z.describe(about)),
  );
  const successes = Object.entries(RESPONSES).map(([type, data]) =>
    z.object({ ...envelope, command: z.literal(type), success: z.literal(true), data }),
  );
  const failure = z.object({
    ...envelope,
    command: z.nullable(z.string()),
    success: z.literal(false),
    error: z.string(),
    code: z.enum(ERROR_CODES),
    exitCode: z.optional(z.number()),
  });
  const events = Object.entries(EVENTS).map(([type, fields]) =>
    z.object({ type: z.literal(type), sessionId: z.string(), seq: z.number(), ...fields }),
  );
  const parts = {
    Command: z.union(commands),
    Hello: z.object({ type: z.literal("hello"), protocol: z.literal(PROTOCOL_VERSION) }),
    Response: z.union([...successes, failure]),
    Event: z.union(events),
  };
  const definitions = Object.entries(parts).map(([name, schema]) => {
    // As input, objects stay open to the fields of later versions.
    const { $schema: _dialect, ...definition } = z.toJSONSchema(schema, { io: "input" });
    return [name, definition];
  });
  return {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    title: `ama RPC, protocol ${PROTOCOL_VERSION}`,
    anyOf: Object.keys(parts).map((name) => ({ $ref: `#/$defs/${name}` })),
    $defs: Object.fromEntries(definitions),
  };
}
