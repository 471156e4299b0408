// A throwaway home and workspace, and commands that can touch nothing else.
import { chmodSync, cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { GO_ENV, type Toolchain } from "./toolchains.ts";

export type Files = Record<string, string>;

const NOBODY = "65534";
const MAX_OUTPUT_BYTES = 64 << 20;
const SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"];
const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib64"],
  ...["alternatives", "ld.so.cache", "passwd", "group", "hosts", "nsswitch.conf"].map((name) => `/etc/${name}`),
];
const BRIDGE = join(import.meta.dir, "bridge.js");
const isRoot = process.getuid?.() === 0;

/** A root with only the system and `mounts`, no network, no other process, and a user with no privileges. */
function confined(mounts: [option: string, from: string, to: string][], cwd: string): string[] {
  const asRoot = ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"];
  return [
    ...["bwrap", "--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--die-with-parent"],
    ...(isRoot ? asRoot : ["--unshare-user", "--uid", NOBODY, "--gid", NOBODY]),
    ...SYSTEM.flatMap((path) => ["--dir", dirname(path), "--ro-bind-try", path, path]),
    ...["--proc", "/proc", "--dev", "/dev"],
    ...["/tmp", "/dev/shm"].flatMap((path) => ["--perms", "1777", "--tmpfs", path]),
    // Left to itself, bwrap makes parents that only their owner may enter.
    ...mounts.flatMap(([option, from, to]) => ["--dir", dirname(to), option, from, to]),
    ...["--new-session", "--chdir", "/", "--"],
    ...(isRoot ? ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", "--inh-caps=-all"] : []),
    ...["prlimit", "--nproc=2048", `--fsize=${2 ** 30}`, "env", `--chdir=${cwd}`],
  ];
}

/** Why commands cannot be isolated here, if they cannot. */
export function isolationProblem(): string | undefined {
  if (process.platform !== "linux") return "it needs Linux";
  if (!Bun.which("bwrap")) return "bubblewrap (bwrap) is not installed";
  const { success, stderr } = Bun.spawnSync([...confined([], "/"), "true"]);
  return success ? undefined : stderr.toString().trim();
}

function freePort(): number {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return listener.port;
}

export function writeFiles(root: string, files: Files): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
}

export interface BoxOptions {
  isolated: boolean;
  /** The workspace's. */
  files: Files;
  toolchains: Toolchain[];
  /** What HOME holds, given the address at which the relay is reached. */
  homeFiles?(relayUrl: string): Files;
}

export interface RunOptions {
  env?: Record<string, string>;
  seconds?: number;
  /** Whether the relay can be reached. Without it, nothing can. */
  online?: boolean;
}

/** Once a command has run, nothing in the folders is opened from outside, where a link could lead anywhere. */
export class Box {
  /** Where the relay is to listen. */
  readonly socket: string;
  readonly #root = realpathSync(mkdtempSync(join(tmpdir(), "ama-eval-")));
  readonly #options: BoxOptions;
  readonly #port = freePort();
  readonly #stops = new Set<() => void>();
  readonly #remove = () => {
    for (const stop of this.#stops) stop();
    if (!isRoot) Bun.spawnSync(["chmod", "-R", "u+rwX", this.#root]);
    rmSync(this.#root, { recursive: true, force: true, maxRetries: 3 });
  };

  constructor(options: BoxOptions) {
    this.#options = options;
    process.on("exit", this.#remove);
    const [work, home] = [join(this.#root, "project"), join(this.#root, "home")];
    this.socket = join(this.#root, "relay.sock");
    for (const folder of [work, home]) mkdirSync(folder);
    writeFiles(work, options.files);
    writeFiles(home, options.homeFiles?.(`http://127.0.0.1:${this.#port}`) ?? {});
    for (const [path, from] of options.toolchains.flatMap(({ seeds = {} }) => Object.entries(seeds)))
      cpSync(from, join(home, path), { recursive: true });
    if (options.isolated && isRoot) Bun.spawnSync(["chown", "-R", `${NOBODY}:${NOBODY}`, work, home]);
  }

  async run(argv: string[], { env, seconds = 120, online = false }: RunOptions = {}) {
    const { isolated, toolchains } = this.#options;
    const mounts: [string, string, string][] = toolchains
      .flatMap(({ folders }) => folders)
      .map((folder) => ["--ro-bind", folder, folder]);
    const share = (path: string, inside: string, option = "--ro-bind") => {
      mounts.push([option, path, inside]);
      return isolated ? inside : path;
    };
    const cwd = share(join(this.#root, "project"), "/project", "--bind");
    const HOME = share(join(this.#root, "home"), "/home/agent", "--bind");
    if (online) {
      chmodSync(this.socket, 0o666);
      const bun = [share(process.execPath, "/relay/bun"), "--no-env-file", "--config=/dev/null"];
      argv = [...bun, share(BRIDGE, "/relay/bridge.js"), `${this.#port}`, share(this.socket, "/relay/socket"), ...argv];
    }
    const rest = isolated ? SYSTEM_PATH : [process.env.PATH];
    const own = toolchains.flatMap(({ bin }) => (bin && !SYSTEM_PATH.includes(bin) ? bin : []));
    const variables = {
      HOME,
      PATH: [...own, ...rest].join(":"),
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      ...GO_ENV,
      ...env,
    };
    const withEnv = ["-i", ...Object.entries(variables).map((pair) => pair.join("=")), ...argv];
    const child = Bun.spawn([...(isolated ? confined(mounts, cwd) : ["env"]), ...withEnv], {
      cwd: join(this.#root, "project"),
      env: { PATH: process.env.PATH },
      stdio: ["ignore", "pipe", "pipe"],
      maxBuffer: MAX_OUTPUT_BYTES,
      killSignal: "SIGKILL",
      detached: true,
    });
    const stop = () => {
      try {
        process.kill(-child.pid, "SIGKILL");
      } catch {} // Nothing is left of it.
    };
    this.#stops.add(stop);
    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      stop();
    }, seconds * 1000);
    const output = Promise.all([child.stdout.text(), child.stderr.text()]);
    const code = await child.exited;
    clearTimeout(timer);
    stop();
    this.#stops.delete(stop);
    const [stdout, stderr] = await output;
    return { code, stdout, stderr, timedOut };
  }

  shell(script: string, options?: RunOptions) {
    return this.run(["bash", "-c", script], options);
  }

  [Symbol.dispose](): void {
    process.off("exit", this.#remove);
    this.#remove();
  }
}
