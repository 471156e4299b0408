import { expect } from "bun:test";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { runTool } from "../../src/agent/calls/pipeline.ts";
import type { SessionChoice } from "../../src/features/feature.ts";
import type { Api } from "../../src/model/types.ts";
import { textOf } from "../../src/protocol/content.ts";
import type { AgentEvent } from "../../src/protocol/events.ts";
import { Conversation, type ConversationOptions } from "../../src/runtime/conversation.ts";
import { loadSettings, type Overrides } from "../../src/settings/settings.ts";
import { mergeRecords } from "../../src/system/records.ts";
import { afterTest } from "./cleanup.ts";
import { type Files, jsonLines, readText, tempDir, writeFiles } from "./files.ts";
import { type ModelServerOptions, type Script, startModelServer } from "./model-server/server.ts";

/** The compiled binary, which `scripts/bun run test` builds first. */
export const AMA = process.env.AMA_BIN ?? join(import.meta.dir, "../../dist/ama");
export const KEY = "sk-test-0123456789abcdef";

export interface WorldOptions {
  script?: Script;
  api?: Api;
  /** The workspace's files. */
  files?: Files;
  /** Laid over a config.json whose default model is `mock/m`. */
  config?: object;
  /** Laid over the entries for that provider and that model. */
  provider?: object;
  model?: object;
  server?: Omit<ModelServerOptions, "script">;
  env?: Record<string, string | undefined>;
  /** Unless set, the test fails if the model server refused any request. */
  allowRejected?: boolean;
}

export interface RunOptions {
  /** Text to pipe in, or "pipe" to hold it open. */
  stdin?: string;
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** A command to run the binary under. */
  wrapper?: string[];
}

export const providerFor = (api: Api, url: string) => ({
  api,
  baseUrl: api === "anthropic-messages" ? url : `${url}/v1`,
  apiKey: KEY,
});

/** A user with an empty home folder, a workspace and a scripted model. All of it goes after the test. */
export async function createWorld(options: WorldOptions = {}) {
  const { script = [], api = "openai-completions" } = options;
  const root = tempDir();
  const [cwd, home, configDir, dataDir, tmp] = ["project", "home", "config", "data", "tmp"].map((name) =>
    join(root, name),
  ) as [string, string, string, string, string];
  for (const folder of [cwd, home, tmp]) mkdirSync(folder);
  const server = await startModelServer({ script, ...options.server });
  afterTest(async () => {
    await server.stop();
    if (!options.allowRejected) expect(server.requests.flatMap(({ rejected }) => rejected ?? [])).toEqual([]);
  });
  const mock = { ...providerFor(api, server.url), models: [{ id: "m", ...options.model }], ...options.provider };
  writeFiles(configDir, {
    "config.json": mergeRecords({ version: 1, defaultModel: "mock/m", providers: { mock } }, options.config ?? {}),
  });
  writeFiles(cwd, options.files ?? {});
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: tmp,
    AMA_CONFIG_DIR: configDir,
    AMA_DATA_DIR: dataDir,
    ...options.env,
  };

  /** Starts the binary. `done` gives its output and exit code. */
  function spawn(args: string[], { stdin, wrapper = [], ...more }: RunOptions = {}) {
    const child = Bun.spawn([...wrapper, AMA, ...args], {
      cwd: more.cwd ?? cwd,
      env: { ...env, ...more.env },
      stdin: stdin === undefined ? "ignore" : stdin === "pipe" ? "pipe" : Buffer.from(stdin),
      stdout: "pipe",
      stderr: "pipe",
    });
    afterTest(() => {
      child.kill("SIGKILL");
      return child.exited;
    });
    const output = { stdout: "", stderr: "" };
    const collect = async (name: "stdout" | "stderr") => {
      for await (const text of child[name].pipeThrough(new TextDecoderStream())) output[name] += text;
    };
    const done = Promise.all([child.exited, collect("stdout"), collect("stderr")]).then(([code]) => ({
      code,
      ...output,
    }));
    return { child, output, done };
  }

  const run = (args: string[], more?: RunOptions) => spawn(args, more).done;

  /** `ama -p` in full-auto mode with JSON output, unless `args` say otherwise. */
  async function print(prompt: string, args: string[] = [], more?: RunOptions) {
    const ran = await run(["-p", prompt, "--permission-mode", "full-auto", "--output-format", "json", ...args], more);
    const events = jsonLines(ran.stdout);
    return { ...ran, events, result: events.at(-1) };
  }

  /** A session in this process, in full-auto mode unless `overrides` say otherwise. */
  async function open(overrides: Overrides = {}, more: Partial<ConversationOptions> & { choice?: SessionChoice } = {}) {
    const settings = await loadSettings(cwd, env, { permissionMode: "full-auto", ...overrides });
    const conversation = new Conversation({ frontEnd: "print", settings, ...more });
    afterTest(() => conversation.dispose());
    const events: AgentEvent[] = [];
    conversation.subscribe((event) => void events.push(event));
    const session = await conversation.open(more.choice);
    const warnings = () => events.flatMap((event) => (event.type === "notification" ? [event.message] : []));
    /** One call through the pipeline, with no model. */
    const tool = async (name: string, input: unknown, signal = new AbortController().signal) => {
      const result = await runTool(conversation.session, { id: `call_${events.length}`, name, input }, { signal });
      return { ...result, text: textOf(result.content) };
    };
    return { conversation, session, events, warnings, tool };
  }

  const sessionFiles = () => [...new Bun.Glob("data/sessions/*/*.jsonl").scanSync({ cwd: root, absolute: true })];
  const read = (name: string) => readText(cwd, name);
  return {
    root,
    cwd,
    home,
    configDir,
    dataDir,
    env,
    server,
    requests: server.requests,
    spawn,
    run,
    print,
    open,
    sessionFiles,
    read,
  };
}
