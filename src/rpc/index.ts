import * as z from "zod/mini";
import type { AgentEvent } from "../agent/events.ts";
import type { RPC_COMMANDS } from "./command-table.ts";
import { EVENT_FIELDS } from "./events.ts";
import { ERROR_CODES, RPC_PROTOCOL_VERSION, type RpcErrorCode, type RpcId, SPECS } from "./protocol.ts";

export { RPC_PROTOCOL_VERSION };

type Table = typeof RPC_COMMANDS;

export type RpcCommandType = keyof Table;

export type RpcCommand<T extends RpcCommandType = RpcCommandType> = {
  [K in T]: { id?: RpcId; type: K } & (keyof Table[K]["input"] extends never
    ? unknown
    : z.input<z.ZodMiniObject<Table[K]["input"], z.core.$strict>>);
}[T];

export type RpcResponse<T extends RpcCommandType = RpcCommandType> = { id: RpcId | null; type: "response" } & (
  | { [K in T]: { command: K; success: true; data: z.output<Table[K]["output"]> } }[T]
  | { command: string | null; success: false; error: string; code: RpcErrorCode }
);

export type RpcEvent = AgentEvent;

export interface RpcHello {
  type: "hello";
  protocol: number;
}

/** Any line that ama sends. */
export type RpcMessage = RpcHello | RpcResponse | RpcEvent;

/** The protocol as JSON Schema. Its `$defs` are `Command`, `Hello`, `Response` and `Event`. */
export function rpcJsonSchema(): Record<string, unknown> {
  const id = z.union([z.string(), z.number()]);
  const envelope = { id: z.nullable(id), type: z.literal("response") };
  const commands = [...SPECS].map(([type, { input, about }]) =>
    z.strictObject({ id: z.optional(id), type: z.literal(type), ...input }).check(z.describe(about)),
  );
  const successes = [...SPECS].map(([type, { output }]) =>
    z.object({ ...envelope, command: z.literal(type), success: z.literal(true), data: output }),
  );
  const failure = z.object({
    ...envelope,
    command: z.nullable(z.string()),
    success: z.literal(false),
    error: z.string(),
    code: z.enum(ERROR_CODES),
  });
  const events = Object.entries(EVENT_FIELDS).map(([type, fields]) => z.object({ type: z.literal(type), ...fields }));
  const parts = {
    Command: z.union(commands),
    Hello: z.object({ type: z.literal("hello"), protocol: z.literal(RPC_PROTOCOL_VERSION) }),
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
    title: `ama RPC, protocol ${RPC_PROTOCOL_VERSION}`,
    anyOf: Object.keys(parts).map((name) => ({ $ref: `#/$defs/${name}` })),
    $defs: Object.fromEntries(definitions),
  };
}
