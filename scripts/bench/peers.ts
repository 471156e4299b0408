#!/usr/bin/env bun
// Measures coding agents against the scripted model server, and prints a Markdown table. Linux only.
//
//   ./install-peers.sh DIR && . DIR/env.sh
//   [AMA_BIN=path] bun peers.ts [--only pi,ama] [--suites version,turn,read,resume,shell,large,tui,serve,size]
//                               [--runs 9] [--loop-runs 3] [--json samples.json] [--dump DIR]
//
// PEER_PI, PEER_CODEX, PEER_CLAUDE, PEER_OPENCODE and AMA_BIN name the programs; PEER_NODE names the
// Node that the script-based ones run on. Everything runs in private network and PID namespaces, with
// an empty environment, a throwaway HOME and a dummy key. Agents take turns, and cells are medians.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { loadavg, networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import {
  type LoggedRequest,
  now,
  startModelServer,
  type ToolCall,
  type Turn,
} from "../../test/support/model-server/server.ts";
import { median } from "./figure.ts";
import { SERVERS } from "./peer-servers.ts";
import { gapsOf, sourceTree, writeTree } from "./rig.ts";

const pidNamespace = readlinkSync("/proc/self/ns/pid");
if (!process.env.BENCH_OUTER_NAMESPACE) {
  const asRoot = process.getuid!() === 0 ? [] : ["--map-root-user"];
  const unshare = ["unshare", ...asRoot, "-n", "--pid", "--fork", "--mount-proc", "--kill-child"];
  // The shell stays as PID 1, to reap orphans.
  const command = [
    ...unshare,
    "sh",
    "-c",
    'ip link set lo up && "$@"; exit $?',
    "sh",
    process.execPath,
    ...process.argv.slice(1),
  ];
  const env = { ...process.env, BENCH_OUTER_NAMESPACE: pidNamespace };
  process.exit(await Bun.spawn(command, { env, stdio: ["ignore", "inherit", "inherit"] }).exited);
}
if (
  process.env.BENCH_OUTER_NAMESPACE === pidNamespace ||
  process.ppid !== 1 ||
  Object.keys(networkInterfaces()).join() !== "lo"
) {
  throw new Error("Not in private namespaces with only loopback; refusing to run.");
}

const { values: options } = parseArgs({
  options: {
    only: { type: "string" },
    suites: { type: "string", default: "version,turn,read,resume,shell,large,tui,serve,size" },
    runs: { type: "string", default: "9" },
    "loop-runs": { type: "string", default: "3" },
    json: { type: "string" },
    dump: { type: "string" },
  },
});

const KEY = "dummy-key-for-the-mock-server";
const PROMPT = "Do the task.";
const DONE = "All finished.";
const FILES = 200;
const LARGE_FILES = 50_000;
const SHELL_CALLS = 50;
const CONVERSATIONS = 50;
const REST_MS = 15_000;
const WINDOW = 1_000_000; // Large enough that no agent compacts.
const NODE = process.env.PEER_NODE ?? Bun.which("node") ?? "/usr/bin/node";

// ---- The agents ----

interface Agent {
  name: string;
  bin: string;
  headless: string[];
  /** Added to `headless`, it goes on with the latest session. Where that will not do, the whole command line. */
  resume: string | string[];
  interactive: string[];
  /** Matches the screen once the input box is drawn. */
  ready: RegExp;
  /** Its environment, and the config files to put under HOME. */
  setup(url: string, home: string): { env: Record<string, string>; files?: Record<string, unknown> };
  read(path: string): ToolCall;
  shell(command: string): ToolCall;
}

const pi = (bin: string): Agent => ({
  name: "pi",
  bin,
  headless: ["--model", "mock/mock", "-p", PROMPT],
  resume: "--continue",
  interactive: ["--model", "mock/mock"],
  ready: /\/1\.0M.*mock/,
  setup: (url) => ({
    env: { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" },
    files: {
      ".pi/agent/models.json": {
        providers: {
          mock: {
            baseUrl: `${url}/v1`,
            api: "openai-completions",
            apiKey: KEY,
            models: [{ id: "mock", contextWindow: WINDOW }],
          },
        },
      },
    },
  }),
  read: (path) => ({ name: "read", args: { path } }),
  shell: (command) => ({ name: "bash", args: { command } }),
});

// Its sandbox is off, because none of the others runs commands in one.
const codex = (name: string, bin: string): Agent => ({
  name,
  bin,
  headless: ["exec", PROMPT],
  resume: ["exec", "resume", "--last", PROMPT],
  interactive: [],
  ready: /›/,
  setup: (url) => ({
    env: { MOCK_API_KEY: KEY },
    files: {
      ".codex/config.toml": `model = "mock"
model_provider = "mock"
model_context_window = ${WINDOW}
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_API_KEY", wire_api = "responses" }
projects.${JSON.stringify(project)}.trust_level = "trusted"
projects.${JSON.stringify(largeProject)}.trust_level = "trusted"
`,
    },
  }),
  read: (path) => ({ name: "exec_command", args: { cmd: `cat ${path}` } }),
  shell: (cmd) => ({ name: "exec_command", args: { cmd } }),
});

const claude = (bin: string): Agent => ({
  name: "claude",
  bin,
  headless: ["-p", PROMPT, "--permission-mode", "default", "--allowedTools", "Read,Bash"],
  resume: "--continue",
  interactive: ["--permission-mode", "default"],
  ready: /─\n❯/,
  setup: (url) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_AUTOUPDATER: "1",
    },
    files: {
      ".claude.json": {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
        projects: { [project]: { hasTrustDialogAccepted: true } },
      },
    },
  }),
  read: (file_path) => ({ name: "Read", args: { file_path } }),
  shell: (command) => ({ name: "Bash", args: { command } }),
});

const opencode = (bin: string): Agent => ({
  name: "opencode",
  bin,
  headless: ["run", PROMPT],
  resume: "--continue",
  interactive: [],
  ready: /Ask anything/,
  setup: (url) => ({
    env: { OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_LSP_DOWNLOAD: "1" },
    files: {
      ".config/opencode/opencode.json": {
        model: "mock/mock",
        share: "disabled",
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { mock: { limit: { context: WINDOW, output: 32_000 } } },
          },
        },
      },
    },
  }),
  read: (filePath) => ({ name: "read", args: { filePath } }),
  shell: (command) => ({ name: "bash", args: { command, description: "Run a command" } }),
});

const ama = (bin: string): Agent => ({
  name: "ama",
  bin,
  headless: ["-p", PROMPT, "--model", "mock/mock", "--permission-mode", "full-auto"],
  resume: "--continue",
  interactive: ["--model", "mock/mock"],
  ready: new RegExp(process.env.AMA_READY ?? "mock"),
  setup: (url, home) => ({
    env: { AMA_CONFIG_DIR: join(home, "config"), AMA_DATA_DIR: join(home, "data") },
    files: {
      "config/config.json": {
        version: 1,
        providers: {
          mock: {
            api: "openai-completions",
            baseUrl: `${url}/v1`,
            apiKey: KEY,
            models: [{ id: "mock", contextWindow: WINDOW }],
          },
        },
      },
    },
  }),
  read: (path) => ({ name: "read", args: { path } }),
  shell: (command) => ({ name: "bash", args: { command } }),
});

function findAgents(): Agent[] {
  const { PEER_PI, PEER_CODEX, PEER_CLAUDE, PEER_OPENCODE, AMA_BIN } = process.env;
  const agents: Agent[] = [];
  if (AMA_BIN) agents.push(ama(realpathSync(AMA_BIN)));
  if (PEER_PI) agents.push(pi(realpathSync(PEER_PI)));
  if (PEER_CODEX) {
    // The npm package starts the native program through Node. Other installs do not, so both are measured.
    const bin = realpathSync(PEER_CODEX);
    const [native] = bin.endsWith(".js")
      ? new Bun.Glob("codex-*/vendor/*/bin/codex").scanSync({ cwd: join(bin, "../../.."), absolute: true })
      : [];
    agents.push(codex("codex", native ?? bin));
    if (native) agents.push(codex("codex-npm", bin));
  }
  if (PEER_CLAUDE) agents.push(claude(realpathSync(PEER_CLAUDE)));
  if (PEER_OPENCODE) agents.push(opencode(realpathSync(PEER_OPENCODE)));
  return agents.filter((agent) => options.only?.split(",").includes(agent.name) ?? true);
}

// ---- Running one ----

// Not under /tmp, where codex will not set up its helper programs.
const root = mkdtempSync(join(process.env.BENCH_TMP ?? "/var/tmp", "bench-"));
const project = join(root, "project");
const largeProject = join(root, "large");
const fileName = (i: number) => join(project, `file-${i}.txt`);
const marker = (i: number) => `end-of-file-${i}.`;

function commitAll(cwd: string): void {
  const git = "git -c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0";
  const commit = `git init -q && git add . && ${git} commit -qm files && git repack -adq && git status`;
  if (!Bun.spawnSync(["sh", "-c", commit], { cwd, env: { PATH: process.env.PATH, HOME: root } }).success)
    throw new Error(`Could not commit ${cwd}.`);
}

function makeProject(): void {
  mkdirSync(project);
  for (let i = 0; i < FILES; i++) {
    const lines = Array.from({ length: 32 }, (_, line) =>
      (line === 31 ? marker(i) : `File ${i}, line ${line}: `).padEnd(63, " some plain words"),
    );
    writeFileSync(fileName(i), `${lines.join("\n")}\n`);
  }
  commitAll(project);
}

const freshHome = () => mkdtempSync(join(root, "home-"));

function prepare(agent: Agent, url: string, home: string, cwd = project): Record<string, string> {
  const { env, files = {} } = agent.setup(url, home);
  for (const [name, content] of Object.entries(files)) {
    if (existsSync(join(home, name))) continue; // The agent may have added to it.
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  const PATH = `${dirname(NODE)}:/usr/local/bin:/usr/bin:/bin`;
  const TMPDIR = join(home, "tmp"); // Compile caches and unpacked libraries belong to a HOME too.
  mkdirSync(TMPDIR, { recursive: true });
  return {
    HOME: home,
    TMPDIR,
    PWD: cwd,
    PATH,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    DO_NOT_TRACK: "1",
    ...env,
  };
}

/** In this PID namespace, a process and all later ones are one run's tree, daemons included. */
const treeFrom = (pid: number) =>
  readdirSync("/proc")
    .map(Number)
    .filter((other) => other >= pid);

/** The tree's summed RSS now or, `withPeak`, one process's own high-water mark if that is more. */
function treeRssMb(pid: number, withPeak = true): number {
  let sum = 0;
  let peak = 0;
  for (const each of treeFrom(pid)) {
    try {
      const status = readFileSync(`/proc/${each}/status`, "latin1");
      // A child between fork and exec would count its parent's memory twice.
      const flags = Number(readFileSync(`/proc/${each}/stat`, "latin1").split(") ").at(-1)!.split(" ")[6]);
      if (flags & 0x40) continue; // PF_FORKNOEXEC
      sum += Number(/VmRSS:\s+(\d+)/.exec(status)?.[1] ?? 0);
      peak = Math.max(peak, Number(/VmHWM:\s+(\d+)/.exec(status)?.[1] ?? 0));
    } catch {} // It has just exited.
  }
  return Math.max(sum, withPeak ? peak : 0) / 1024;
}

function endTree(pid: number): void {
  for (const each of treeFrom(pid)) {
    try {
      process.kill(each, "SIGKILL");
    } catch {}
  }
}

const PORT = 18080; // The namespace is private, and a fixed port keeps a HOME's config valid between runs.
const SERVER_URL = `http://127.0.0.1:${PORT}`;
const offersTools = ({ body }: LoggedRequest) => body?.tools?.length > 0;

/** One headless run in which the model makes `calls`, one per turn. Tool-less side requests (titles) use up no turn. */
async function converse(
  agent: Agent,
  home: string,
  calls: ToolCall[],
  label: string,
  { extra = {}, cwd = project, args = agent.headless }: { extra?: Turn; cwd?: string; args?: string[] } = {},
) {
  let turn = 0;
  let rssMb = 0;
  const sample = () => (rssMb = Math.max(rssMb, treeRssMb(child.pid)));
  const server = await startModelServer({
    port: PORT,
    script(request) {
      if (!offersTools(request)) return { text: "A title" };
      sample();
      const call = calls[turn++];
      return call ? { ...extra, toolCalls: [call] } : { text: DONE };
    },
  });
  const env = prepare(agent, SERVER_URL, home, cwd);
  const [stdout, stderr] = ["stdout", "stderr"].map((name) => Bun.file(join(mkdtempSync(join(root, "out-")), name)));
  const startedAt = now();
  const child = Bun.spawn([agent.bin, ...args], {
    cwd,
    env,
    stdin: "ignore",
    stdout,
    stderr,
    timeout: 300_000,
    killSignal: "SIGKILL",
  });
  const sampler = setInterval(sample, calls.length ? 100 : 20);
  const code = await child.exited;
  const wallMs = now() - startedAt;
  clearInterval(sampler);
  endTree(child.pid);
  await server.stop();
  const requests = server.requests.filter(offersTools);
  if (options.dump)
    await Bun.write(
      join(options.dump, `${agent.name}-${label}.json`),
      JSON.stringify([requests[0], server.requests.at(-1)]),
    );
  const rejected = server.requests.find((request) => request.rejected)?.rejected;
  if (code !== 0 || rejected || requests.length !== calls.length + 1 || !(await stdout!.text()).includes(DONE)) {
    const output = `${await stdout!.text()}${await stderr!.text()}`.slice(-600);
    throw new Error(
      `exit ${code}, ${requests.length} of ${calls.length + 1} requests, rejected: ${rejected ?? "none"}\n${output}`,
    );
  }
  const cpuMs = Number(child.resourceUsage()!.cpuTime.total) / 1000;
  return { requests, startedAt, firstRequestMs: requests[0]!.arrivedAt - startedAt, wallMs, cpuMs, rssMb };
}

// ---- The suites: each gives one sample for each of its rows ----

type Sample = Record<string, number>;

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

/** A HOME the agent has run in once. That run also proves that its shell tool really runs commands. */
async function usedHome(agent: Agent): Promise<string> {
  const home = freshHome();
  const { requests } = await converse(agent, home, [agent.shell("expr 424200 + 42")], "check", {
    extra: { thinking: "A sum.", text: "Adding." },
  });
  if (!JSON.stringify(requests[1]!.body).includes("424242")) throw new Error("the shell tool did not run the command");
  return home;
}

async function loop(agent: Agent, label: string, calls: ToolCall[], expect?: (i: number) => string): Promise<Sample> {
  const { requests, wallMs, cpuMs, rssMb } = await converse(agent, await usedHome(agent), calls, label);
  const gaps = gapsOf(requests);
  const missing = expect ? calls.findIndex((_, i) => !JSON.stringify(requests[i + 1]!.body).includes(expect(i))) : -1;
  if (missing >= 0) throw new Error(`the result of call ${missing} did not reach the model`);
  const title = `${calls.length} ${label} calls:`;
  return {
    [`${title} gap, first 20 (ms)`]: median(gaps.slice(0, 20)),
    [`${title} gap, last 20 (ms)`]: median(gaps.slice(-20)),
    [`${title} wall (ms)`]: wallMs,
    [`${title} CPU (ms)`]: cpuMs,
    [`${title} peak RSS (MiB)`]: rssMb,
    [`${title} prompt tokens in all (k)`]: sum(requests.map((r) => r.promptTokens)) / 1000,
    [`${title} cached (%)`]:
      (100 * sum(requests.map((r) => r.cachedTokens))) / sum(requests.map((r) => r.promptTokens)),
  };
}

const reads = (agent: Agent): ToolCall[] => Array.from({ length: FILES }, (_, i) => agent.read(fileName(i)));
/** For each agent, a HOME whose latest session has had all the reads. */
const longHomes = new Map<Agent, string>();
const versions = new Map<string, string>();

const suites: Record<string, { runs: number; measure(agent: Agent): Promise<Sample> }> = {
  version: {
    runs: Number(options.runs),
    async measure(agent) {
      const env = prepare(agent, SERVER_URL, freshHome());
      const run = () => Bun.spawnSync([agent.bin, "--version"], { cwd: project, env, timeout: 60_000 });
      run();
      const startedAt = now();
      const { success, stdout, stderr } = run();
      const wallMs = now() - startedAt;
      if (!success) throw new Error(stderr.toString());
      versions.set(agent.name, /\d+\.\d+\.\d+/.exec(stdout.toString())?.[0] ?? "");
      return { "--version (ms)": wallMs };
    },
  },

  turn: {
    runs: Number(options.runs),
    async measure(agent) {
      const home = freshHome();
      const first = await converse(agent, home, [], "turn");
      const { requests, firstRequestMs, wallMs, cpuMs, rssMb } = await converse(agent, home, [], "turn");
      return {
        "start to first request, new HOME (ms)": first.firstRequestMs,
        "start to first request (ms)": firstRequestMs,
        "one turn: wall (ms)": wallMs,
        "one turn: CPU (ms)": cpuMs,
        "one turn: peak RSS (MiB)": rssMb,
        "first request (bytes)": requests[0]!.bytes,
        "first request (tokens)": requests[0]!.promptTokens,
      };
    },
  },

  read: {
    runs: Number(options["loop-runs"]),
    measure: (agent) => loop(agent, "read", reads(agent), marker),
  },

  resume: {
    runs: Number(options.runs),
    async measure(agent) {
      const home = longHomes.get(agent) ?? freshHome();
      if (!longHomes.has(agent)) await converse(agent, home, reads(agent), "read");
      longHomes.set(agent, home);
      const args = Array.isArray(agent.resume) ? agent.resume : [...agent.headless, agent.resume];
      const { requests, firstRequestMs } = await converse(agent, home, [], "resume", { args });
      if (!JSON.stringify(requests[0]!.body).includes(marker(FILES - 1))) throw new Error("it did not resume");
      return { [`resuming ${FILES} turns, to the first request (ms)`]: firstRequestMs };
    },
  },

  // In a repository that the agent has never seen, a command changes one file, and then another.
  large: {
    runs: Number(options["loop-runs"]),
    async measure(agent) {
      if (!existsSync(largeProject)) {
        writeTree(largeProject, sourceTree(LARGE_FILES));
        commitAll(largeProject);
      }
      const words = [crypto.randomUUID(), crypto.randomUUID()];
      const calls = words.map((word) => agent.shell(`echo ${word} >> 0/0/0.ts`));
      const ran = await converse(agent, await usedHome(agent), calls, "large", { cwd: largeProject });
      if (!readFileSync(join(largeProject, "0/0/0.ts"), "utf8").endsWith(`${words.join("\n")}\n`))
        throw new Error("the commands did not run");
      const [first, second] = gapsOf(ran.requests);
      const title = `${LARGE_FILES.toLocaleString("en-US")} files:`;
      return {
        [`${title} start to first request (ms)`]: ran.firstRequestMs,
        [`${title} start to the end of the first changing turn (ms)`]: ran.requests[1]!.arrivedAt - ran.startedAt,
        [`${title} gap around the first change (ms)`]: first!,
        [`${title} gap around the second (ms)`]: second!,
      };
    },
  },

  shell: {
    runs: Number(options["loop-runs"]),
    measure: (agent) =>
      loop(
        agent,
        "shell",
        // Each differs, or an agent would take them for a model that is stuck.
        Array.from({ length: SHELL_CALLS }, (_, i) => agent.shell(`true ${i}`)),
      ),
  },

  // From launch until a word typed into the input box shows there. The first launch in a HOME is not counted.
  tui: {
    runs: Number(options.runs),
    async measure(agent) {
      const home = freshHome();
      const env = prepare(agent, SERVER_URL, home);
      const server = await startModelServer({ port: PORT, script: () => ({ text: DONE }) });
      async function launch(): Promise<number> {
        const socket = join(mkdtempSync(join(root, "tmux-")), "socket");
        const tmux = (...args: string[]) =>
          Bun.spawnSync(["tmux", "-u", "-S", socket, "-f", "/dev/null", ...args], {
            cwd: project,
            env,
          }).stdout.toString();
        const tmuxPid = Number(tmux("new-session", "-d", "-x", "120", "-y", "40", "-P", "-F", "#{pid}", "sleep 600"));
        if (!(tmuxPid > process.pid)) throw new Error("tmux did not start");
        const startedAt = now();
        async function waitFor(pattern: RegExp): Promise<void> {
          for (; ; await Bun.sleep(10)) {
            const screen = tmux("capture-pane", "-p");
            if (pattern.test(screen)) break;
            if (now() - startedAt > 30_000) throw new Error(`never saw ${pattern}:\n${screen.trim()}`);
          }
          if (options.dump) await Bun.write(join(options.dump, `${agent.name}-screen.txt`), tmux("capture-pane", "-p"));
        }
        try {
          tmux("respawn-pane", "-k", "env", agent.bin, ...agent.interactive);
          await waitFor(agent.ready);
          tmux("send-keys", "-l", "zqx");
          await waitFor(/zqx/);
          const elapsed = now() - startedAt;
          // Quit properly: an agent that was killed may start differently next time.
          await Bun.sleep(1000);
          for (let presses = 0; presses < 15 && tmux("list-panes"); presses++) {
            tmux("send-keys", "C-c");
            await Bun.sleep(200);
          }
          return elapsed;
        } finally {
          endTree(tmuxPid);
        }
      }
      try {
        await launch();
        return { "interactive: start to typed text shown (ms)": await launch() };
      } finally {
        await server.stop();
      }
    },
  },

  // Memory at rest: with no conversation, and with many of one turn each, which are all still open.
  serve: {
    runs: Number(options["loop-runs"]),
    async measure(agent): Promise<Sample> {
      const start = SERVERS[agent.name];
      if (!start) return {};
      const env = prepare(agent, SERVER_URL, freshHome());
      const model = await startModelServer({ port: PORT, script: () => ({ text: DONE }) });
      let pid = Infinity;
      const atRest = () => Bun.sleep(REST_MS).then(() => treeRssMb(pid, false));
      try {
        const server = await start({ bin: agent.bin, cwd: project, env, onSpawn: (spawned) => (pid = spawned) });
        const idle = await atRest();
        for (let i = 0; i < CONVERSATIONS; i++) {
          const turn = await server.converse(PROMPT);
          if (!turn.includes(DONE)) throw new Error(`a conversation got no answer: ${turn.slice(-600)}`);
        }
        const busy = await atRest();
        const open = await server.open();
        await server.close();
        if (open !== CONVERSATIONS) throw new Error(`${open} of ${CONVERSATIONS} conversations are open`);
        return { "server, idle: RSS (MiB)": idle, [`server, ${CONVERSATIONS} conversations: RSS (MiB)`]: busy };
      } finally {
        endTree(pid);
        await model.stop();
      }
    },
  },

  // The whole node_modules the program lies in (so give each its own), plus Node for a script.
  size: {
    runs: 1,
    async measure({ bin }) {
      const installed = /^.*?\/node_modules(?=\/)/.exec(bin)?.[0] ?? bin;
      const du = (...paths: string[]) =>
        parseInt(
          Bun.spawnSync(["du", "-sck", ...paths])
            .stdout.toString()
            .trim()
            .split("\n")
            .at(-1)!,
          10,
        ) / 1024;
      const needsNode = /^#!.*node/.test(await Bun.file(bin).slice(0, 64).text());
      // Some builds of Node are a small program and a shared library.
      const libraries = needsNode ? (Bun.spawnSync(["ldd", NODE]).stdout.toString().match(/\/\S+/g) ?? []) : [];
      const nodeFiles = [NODE, ...libraries]
        .map((path) => realpathSync(path))
        .filter((path) => /node/.test(path) && statSync(path).isFile());
      return { "install size (MiB)": du(installed, ...(needsNode ? nodeFiles : [])) };
    },
  },
};

// ---- Main ----

const agents = findAgents();
const samples: Record<string, Record<string, number[]>> = {};
const failures: string[] = [];
const loads: number[] = [];
try {
  if (!agents.length)
    throw new Error("No agent to measure: set PEER_PI, PEER_CODEX, PEER_CLAUDE, PEER_OPENCODE or AMA_BIN.");
  makeProject();
  for (const name of options.suites.split(",")) {
    const suite = suites[name];
    if (!suite) throw new Error(`Unknown suite: ${name}`);
    const failed = new Set<Agent>();
    for (let run = 1; run <= suite.runs; run++) {
      console.error(`${name} ${run}/${suite.runs}`);
      for (const agent of agents.filter((each) => !failed.has(each))) {
        try {
          for (const [row, value] of Object.entries(await suite.measure(agent)))
            samples[row] = { ...samples[row], [agent.name]: [...(samples[row]?.[agent.name] ?? []), value] };
        } catch (error) {
          failed.add(agent);
          failures.push(`${agent.name}, ${name}: ${(error as Error).message}`);
        }
        loads.push(loadavg()[0]!);
      }
    }
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}

const format = (value: number) => (value < 100 ? value.toFixed(1) : Math.round(value).toLocaleString("en-US"));
const printRow = (cells: string[]) => console.log(`| ${cells.join(" | ")} |`);
printRow(["", ...agents.map(({ name }) => `${name} ${versions.get(name) ?? ""}`.trim()), "best"]);
printRow(["---", ...agents.map(() => "--:"), "---"]);
for (const [row, byAgent] of Object.entries(samples)) {
  const medians = new Map(Object.entries(byAgent).map(([name, values]) => [name, median(values)]));
  const [best] = [...medians].sort((a, b) => (row.endsWith("(%)") ? b[1] - a[1] : a[1] - b[1]))[0]!;
  const missing = (name: string) => (row.startsWith("server") && !SERVERS[name] ? "" : "failed");
  printRow([row, ...agents.map(({ name }) => (medians.has(name) ? format(medians.get(name)!) : missing(name))), best]);
}
console.log(
  `\nMedians of ${options.runs} runs (loops: ${options["loop-runs"]}). Median load average: ${median(loads).toFixed(1)}.`,
);
for (const failure of failures) console.log(`\nFAILED ${failure}`);
if (options.json)
  writeFileSync(options.json, JSON.stringify({ versions: Object.fromEntries(versions), samples, loads, failures }));
process.exit(failures.length ? 1 : 0);
