import * as z from "zod/mini";
import { Client } from "../protocol/client.ts";
import type { Fields } from "../protocol/commands.ts";
import { modelName } from "../protocol/content.ts";
import { emptyResult } from "../protocol/empty-result.ts";
import { busyError, CodedError } from "../protocol/errors.ts";
import type { NumberedEvent } from "../protocol/events.ts";
import * as is from "../protocol/program/arguments.ts";
import { readSchema } from "../protocol/program/given-schema.ts";
import { runStream } from "../protocol/program/run-stream.ts";
import {
  checkCombination,
  checkedPrompt,
  modeNamed,
  type PermissionModeName,
  PROMPT_OPTIONS,
  type ProgramSession,
  type Prompt,
  type PromptOptions,
  type PromptResult,
  SESSION_OPTIONS,
} from "../protocol/program/session.ts";
import type { Result, State } from "../protocol/shapes.ts";
import { messageOf } from "../system/errors.ts";
import { check } from "../system/formats/schema.ts";
import { carryOut, declare, type Lent } from "./callbacks.ts";
import { startChild } from "./child.ts";
import { flagsFor, type LaunchOptions, withOptionFiles } from "./launch.ts";

export interface RpcSessionOptions extends LaunchOptions, Lent {}

const OPTIONS: is.Shape<RpcSessionOptions> = {
  ...SESSION_OPTIONS,
  memory: z.optional(z.strictObject({ store: is.having("recall", "a MemoryStore"), tool: is.flag })),
  config: is.object,
  tools: is.list,
  hooks: is.object,
  command: z.optional(z.union([z.string(), z.array(z.string())])),
  flags: z.optional(z.array(z.string())),
};

export interface RpcSession extends ProgramSession, AsyncDisposable {
  /** For every other command of the protocol. */
  readonly client: Client;
  steer(content: Prompt): Promise<"started" | "queued">;
  followUp(content: Prompt): Promise<"started" | "queued">;
  setMode(mode: PermissionModeName): Promise<void>;
}

function messageFor(content: Prompt): Fields<"steer"> {
  const said = checkedPrompt(content);
  return typeof said === "string" ? { message: said } : { message: "", attachments: said };
}

/** ama has held the answer to what JSON Schema can say. Refinements, defaults and transforms are only here. */
function withParsedAnswer(result: Result, schema: z.core.$ZodType | undefined): Result {
  if (!schema || result.structured === undefined) return result;
  const answer = check(schema, result.structured);
  if (answer.ok) return { ...result, structured: answer.value };
  const error = `The answer does not fit the schema. ${answer.problems.join(" ")}`;
  return { ...result, structured: undefined, stopReason: "error", errorKind: "no-answer", error };
}

/** Starts ama, and resolves when its session is open. */
async function connect(
  options: RpcSessionOptions,
  cwd: string,
  warn: (message: string) => void,
): Promise<[Client, State]> {
  const { env = process.env, command = process.env.AMA_BIN || "ama" } = options;
  const flags = flagsFor(options);
  return withOptionFiles(options, async (more) => {
    const { link, ended } = await startChild([command, "--mode=rpc", flags, more].flat(), { cwd, env });
    const client = new Client(link);
    // Until the session is open, the last error may be why it never will be.
    let [isOpen, failure]: [boolean, string | undefined] = [false, undefined];
    const tell = (warning: string | undefined): void => {
      if (warning) queueMicrotask(() => warn(warning));
    };
    client.listen((event) => {
      if (event.type === "agent_settled") tell(event.warning);
      if (event.type !== "notification" || event.level === "info") return;
      if (isOpen || event.level !== "error") return tell(event.message);
      tell(failure);
      failure = event.message;
    });
    try {
      const state = await client.request("get_state");
      isOpen = true;
      tell(failure);
      return [client, state];
    } catch {
      await client.close();
      throw new CodedError("failed", (failure ?? (await ended)).replace(/^ama: (?:\S*[/\\](?=startSession))?/, ""));
    }
  });
}

/** The whole coding agent as one conversation, in a process of its own. It takes what `createAgentSession` takes. */
export async function startSession(options: RpcSessionOptions = {}): Promise<RpcSession> {
  is.checkArguments("startSession", OPTIONS, options, options);
  checkCombination(options);
  const { cwd = process.cwd(), hooks = {} } = options;
  const warn = is.warningTo(options);
  if (!process.getBuiltinModule("node:fs").statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`The working directory ${cwd} is not a folder.`);
  const lent = declare(options, cwd);
  const failures = new Set<string>();
  const guarded = async (what: string, callback: () => unknown): Promise<void> => {
    try {
      await callback();
    } catch (error) {
      // A listener would fail for every event.
      const failure = `${what} failed: ${messageOf(error)}`;
      if (!failures.has(failure)) warn(failure);
      failures.add(failure);
    }
  };
  const [client, opened] = await connect(options, cwd, warn);
  let { sessionId: id, sessionFile: file, model } = opened;
  let [isPrompting, disposed]: [boolean, Promise<void> | undefined] = [false, undefined];
  client.listen((event) => {
    if (event.type === "session_start") [id, file] = [event.sessionId, event.sessionFile];
    else if (event.type === "model_select") model = modelName(event.model);
  });
  const abandonCallbacks = carryOut(client, options, warn);
  client.onEnd = abandonCallbacks;
  await client.request("set_callbacks", lent).catch(async (error: unknown) => {
    await client.close();
    throw new TypeError(messageOf(error));
  });
  await guarded("The SessionStart hook", () => hooks.SessionStart?.({ type: "SessionStart", sessionId: id, depth: 0 }));

  const subscribe = (listener: (event: NumberedEvent) => unknown): (() => void) =>
    client.listen((event) => void (event.type.startsWith("callback_") || guarded("A listener", () => listener(event))));

  async function prompt<T>(content: Prompt, given: PromptOptions<T> = {}): Promise<PromptResult<T>> {
    is.checkArguments("prompt", PROMPT_OPTIONS, given, options);
    const { json, schema } = given.schema ? readSchema(given.schema) : {};
    const { abortSignal: signal } = given;
    const fields = { ...messageFor(content), schema: json, literal: true, wait: true };
    if (disposed) throw new Error("The session is closed.");
    if (isPrompting) throw busyError();
    const aborted = { ...emptyResult({ stopReason: "aborted" }), sessionId: id, model } as PromptResult<T>;
    if (signal?.aborted) return aborted;
    const abort = (): void => void (signal?.aborted && client.tell("interrupt"));
    // An interrupt overtakes a prompt whose run has not begun.
    const unsubscribe = client.listen(({ type }) => type === "agent_start" && abort());
    signal?.addEventListener("abort", abort);
    isPrompting = true;
    try {
      const { result } = await client.request("prompt", fields);
      file ??= disposed ? undefined : (await client.request("get_state").catch(() => undefined))?.sessionFile;
      return result ? (withParsedAnswer(result, schema) as PromptResult<T>) : aborted;
    } finally {
      isPrompting = false;
      signal?.removeEventListener("abort", abort);
      unsubscribe();
    }
  }

  const dispose = (): Promise<void> => {
    disposed ??= (async () => {
      await client.request("abort").catch(() => {});
      await client.close();
      abandonCallbacks();
      await guarded("The SessionEnd hook", () =>
        hooks.SessionEnd?.({ type: "SessionEnd", sessionId: id, depth: 0, reason: "exit" }),
      );
    })();
    return disposed;
  };

  return {
    client,
    get id() {
      return id;
    },
    get file() {
      return file;
    },
    get model() {
      return model;
    },
    subscribe,
    prompt,
    stream: (content, given = {}) =>
      runStream(given.abortSignal, (emit, abortSignal) => {
        client.tell("watch_subagents");
        const unsubscribe = subscribe(emit);
        return prompt(content, { ...given, abortSignal }).finally(unsubscribe);
      }),
    steer: async (content) => (await client.request("steer", messageFor(content))).status,
    followUp: async (content) => (await client.request("follow_up", messageFor(content))).status,
    abort: async () => void (await client.request("interrupt")),
    idle: async () => void (await client.request("settle")),
    setModel: async (reference) => void (await client.request("set_model", { model: reference, duringRun: true })),
    setMode: async (mode) => void (await client.request("set_mode", { mode: modeNamed(mode) })),
    command: (name, args) => client.request("run_command", { name: name.replace(/^\//, ""), args }),
    tools: async () => (await client.request("get_tools")).tools,
    transcript: async () => (await client.request("get_transcript")).items,
    dispose,
    [Symbol.asyncDispose]: dispose,
  };
}
