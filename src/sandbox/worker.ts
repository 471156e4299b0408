// Runs one script in QuickJS. All its input and output is blocking, so a script can never outrun its reader.
import { readSync, writeSync } from "node:fs";
import { EvalFlags, Intrinsics, JSException, type JSValueHandle, MAX_STACK_SIZE, QuickJS } from "quickjs-wasi";
import { LineSplitter } from "../system/line-splitter.ts";
import { head } from "../system/text.ts";
import bridgeSource from "./bridge.guest.js" with { type: "text" };
import { type Answer, type Request, SCRIPT_NAME, type ScriptError, type Start, scriptLineIn } from "./protocol.ts";

const MEMORY_LIMIT_BYTES = 256 * 1024 * 1024;
const MAX_VALUE_CHARS = 16 * 1024 * 1024;
const MAX_ERROR_CHARS = 2000;
const PENDING = 0;

const REQUESTS_PER_COLLECTION = 1000;
let requests = 0;

function write(request: Request): void {
  // The collector takes the script's memory for a part of its heap, and would let as much garbage pile up beside it.
  if (++requests % REQUESTS_PER_COLLECTION === 0) Bun.gc(true);
  const bytes = Buffer.from(`${JSON.stringify(request)}\n`);
  for (let at = 0; at < bytes.length; ) at += writeSync(1, bytes, at);
}

function* readLines(): Generator<string, never> {
  const splitter = new LineSplitter();
  const buffer = Buffer.allocUnsafe(64 * 1024);
  for (let length = readSync(0, buffer); length; length = readSync(0, buffer))
    yield* splitter.push(buffer.subarray(0, length));
  throw new Error("ama has gone.");
}

function jsonOf(handle: JSValueHandle | undefined): string | undefined {
  const json = handle?.isString ? handle.toString() : undefined;
  if (json && json.length > MAX_VALUE_CHARS)
    throw new RangeError("A value larger than 16 MiB cannot leave the script.");
  return json;
}

function describe(thrown: unknown, lineCount: number): ScriptError {
  const { name = "Error", message = "", stack = "" } = thrown as Partial<Error>;
  const line = scriptLineIn(stack) ?? 0;
  const text = message === "out of memory" ? "out of memory: a script may use 256 MiB" : message;
  // An unclosed bracket is found on the line that the wrapper adds.
  return { name: head(name, 100), message: head(text, MAX_ERROR_CHARS), line: Math.min(line, lineCount) || undefined };
}

async function run(wasm: WebAssembly.Module, start: Start, nextAnswer: () => Answer): Promise<string | undefined> {
  const limits = { wasm, memoryLimit: MEMORY_LIMIT_BYTES, maxStackSize: MAX_STACK_SIZE };
  // The engine that runs the script has no compiler, so there is no way from a string to code.
  const compiler = await QuickJS.create({ ...limits, intrinsics: Intrinsics.EVAL | Intrinsics.REGEXP });
  const vm = await QuickJS.create({ ...limits, intrinsics: Intrinsics.ALL & ~Intrinsics.EVAL });
  const load = (opening: string, body: string, name: string): JSValueHandle => {
    const source = `(${opening}{${body}\n})`;
    try {
      return vm.evalBytecode(compiler.compile(source, name));
    } catch (error) {
      // compile() drops the line of a syntax error, and this throws the same error with it.
      compiler.evalCode(source, name, EvalFlags.COMPILE_ONLY);
      throw error;
    }
  };

  const early: Answer[] = [];
  let unanswered = 0;
  const post = vm.newFunction("post", (kindHandle, idHandle, name, argument) => {
    const [kind, id] = [String(kindHandle) as "call" | "ask" | "send", idHandle?.toNumber() ?? 0];
    write({ kind, id, name: String(name), json: jsonOf(argument) });
    if (kind === "call") unanswered++;
    if (kind !== "ask") return vm.undefined;
    for (let answer = nextAnswer(); ; answer = nextAnswer()) {
      if (answer.id === id) return vm.newString(JSON.stringify(answer));
      early.push(answer);
    }
  });
  const setUp = load("function(post, maxConcurrentCalls)", bridgeSource, "bridge");
  const bridge = vm.newObject();
  vm.callFunction(setUp, bridge, post, vm.newNumber(start.maxConcurrentCalls));
  const [answer, begin] = [bridge.getProp("answer"), bridge.getProp("run")];
  const prelude = load("function(host)", start.prelude, "prelude");
  const script = load("async function()", start.code, SCRIPT_NAME);
  const result = vm.callFunction(begin, vm.undefined, prelude, script);

  for (vm.executePendingJobs(); result.promiseState === PENDING; vm.executePendingJobs()) {
    if (!unanswered--) throw new Error("The script waits for a promise that nothing will settle.");
    const { id, json, error } = early.shift() ?? nextAnswer();
    vm.withScope(() => {
      const values = [id, json, JSON.stringify(error)].map((value) => vm.hostToHandle(value));
      vm.callFunction(answer, vm.undefined, ...values);
    });
  }
  const settled = await vm.resolvePromise(result);
  if ("error" in settled) throw new JSException(settled.error);
  return jsonOf(settled.value);
}

const wasm = await new Promise<WebAssembly.Module>((resolve) =>
  addEventListener("message", ({ data }) => resolve(data)),
);
const lines = readLines();
const start: Start = JSON.parse(lines.next().value);
try {
  write({ kind: "returned", json: await run(wasm, start, () => JSON.parse(lines.next().value)) });
} catch (thrown) {
  write({ kind: "threw", error: describe(thrown, start.code.trimEnd().split("\n").length) });
}
