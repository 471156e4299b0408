import { expect } from "bun:test";
import { Validator } from "@cfworker/json-schema";
import { rpcJsonSchema } from "../../src/rpc/index.ts";
import { afterTest } from "./cleanup.ts";
import { jsonLines } from "./files.ts";
import { until } from "./wait.ts";
import type { createWorld } from "./world.ts";

const schema: any = rpcJsonSchema();
const validators = new Map<string, Validator>();

/** The problems of a line that ama sent, against its own part of the published schema. */
function problemsWith(line: any): string[] {
  const { Hello, Response, Event } = schema.$defs;
  const key = line.type === "response" ? `response ${line.success && line.command}` : line.type;
  if (!validators.has(key)) {
    const part = [Hello, ...Response.anyOf, ...Event.anyOf].find(
      ({ properties: { type, command, success } }) =>
        type.const === line.type && (!success || (line.success ? command.const === line.command : !success.const)),
    );
    validators.set(key, new Validator(part ?? false, "2020-12"));
  }
  return validators
    .get(key)!
    .validate(line)
    .errors.map(({ instanceLocation, error }) => `${key} ${instanceLocation}: ${error}`);
}

/** `ama --mode rpc` for a world. The test fails if a line that it sent does not fit the schema. */
export function startRpc(world: Awaited<ReturnType<typeof createWorld>>, args: string[] = [], env = {}) {
  const { child, output, done } = world.spawn(["--mode", "rpc", ...args], { stdin: "pipe", env });
  const received: any[] = [];
  let parsed = 0;
  const lines = () => {
    const end = output.stdout.lastIndexOf("\n") + 1;
    received.push(...jsonLines(output.stdout.slice(parsed, end)));
    parsed = end;
    return received;
  };
  afterTest(() => expect(lines().flatMap(problemsWith)).toEqual([]));
  const stdin = child.stdin as Bun.FileSink;
  const write = async (text: string) => {
    stdin.write(text);
    await stdin.flush();
  };
  let nextId = 0;
  const taken = new Set();
  const responseTo = (id: unknown) => until(() => lines().find((line) => line.type === "response" && line.id === id));
  /** The next event of this type that no earlier call has returned. */
  const next = async (type: string, timeoutMs?: number) => {
    const event = await until(() => lines().find((line) => line.type === type && !taken.has(line)), timeoutMs);
    taken.add(event);
    return event;
  };
  const send = async (type: string, fields: object = {}) => {
    const id = `c${++nextId}`;
    await write(`${JSON.stringify({ id, type, ...fields })}\n`);
    return responseTo(id);
  };
  /** The data of a command that has to succeed. */
  const call = async (type: string, fields: object = {}) => {
    const response = await send(type, fields);
    expect(response.error).toBeUndefined();
    return response.data;
  };
  const ask = async (message: string) => (await call("prompt", { message, wait: true })).result;
  const end = async () => {
    await stdin.end();
    return done;
  };
  return { child, output, done, lines, write, responseTo, next, send, call, ask, end };
}
