import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";

export type Language = "javascript" | "python" | "go" | "rust" | "shell";

export interface Toolchain {
  /** Goes on PATH. */
  bin?: string;
  /** What it needs to read. Never a whole prefix, which may be `~/.local` and hold keys. */
  folders: string[];
  /** Folders to copy into HOME, by their path there. */
  seeds?: Record<string, string>;
}

/** Version managers put shims on PATH, which need the user's home. So each program is asked where it really is. */
function ask(argv: string[], env = {}): string | undefined {
  if (!Bun.which(argv[0]!)) return undefined;
  const { success, stdout } = Bun.spawnSync(argv, { cwd: "/", env: { ...process.env, ...env } });
  return success ? stdout.toString().trim() : undefined;
}

export function installedAround(program: string): Toolchain {
  const bin = dirname(realpathSync(program));
  return { bin, folders: [bin, join(bin, "../lib")].filter((folder) => existsSync(folder)) };
}

export const GO_ENV = { CGO_ENABLED: "0", GOTOOLCHAIN: "local", GOPROXY: "off", GOFLAGS: "-buildvcs=false" };

function go(root: string): Toolchain {
  // Go compiles its own library on first use, which would take much of a task's time.
  const cache = join(import.meta.dir, "../../node_modules/.cache/eval-go");
  ask([join(root, "bin/go"), "build", "testing", "testing/internal/testdeps"], { ...GO_ENV, GOCACHE: cache });
  return { bin: join(root, "bin"), folders: [root], seeds: existsSync(cache) ? { ".cache/go-build": cache } : {} };
}

const FINDERS: Record<Language, [question: string[], from: (answer: string) => Toolchain]> = {
  javascript: [["node", "--print", "process.execPath"], installedAround],
  python: [["python3", "-c", "import sys; print(sys.executable)"], installedAround],
  go: [["go", "env", "GOROOT"], go],
  rust: [["rustc", "--print", "sysroot"], (root) => installedAround(join(root, "bin/rustc"))],
  shell: [["git", "--version"], () => ({ folders: [] })],
};

export const programFor = (language: Language) => FINDERS[language][0][0]!;

export function findToolchain(language: Language): Toolchain | undefined {
  const [question, from] = FINDERS[language];
  const answer = ask(question);
  return answer ? from(answer) : undefined;
}
