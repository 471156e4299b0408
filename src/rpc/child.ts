import { lineLink } from "../protocol/line-link.ts";
import type { Link } from "../protocol/messages.ts";
import { tail } from "../system/text.ts";

const MAX_STDERR_CHARS = 2000;
/** How long ama has to end by itself once its input has. */
const EXIT_MS = 10_000;

export interface Child {
  link: Link;
  /** Resolves when the process has ended, with what it last said. */
  ended: Promise<string>;
}

/** Starts `ama --mode rpc`. Node's modules are not imported, so that the entry point still builds for a browser. */
export async function startChild(
  [program = "", ...args]: string[],
  options: { cwd: string; env: Record<string, string | undefined> },
): Promise<Child> {
  const [{ spawn }, { once }] = [
    process.getBuiltinModule("node:child_process"),
    process.getBuiltinModule("node:events"),
  ];
  const child = spawn(program, args, { ...options, stdio: "pipe", windowsHide: true });
  await once(child, "spawn").catch((cause: Error) => {
    const fix = "Install ama, or name it with the option command or the variable AMA_BIN.";
    throw new Error(`${program} could not be started (${cause.message}). ${fix}`, { cause });
  });
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    said = tail(said + chunk, MAX_STDERR_CHARS);
  });
  // A child that has died is reported by the end of its output.
  child.stdin.on("error", () => {});
  const ended = once(child, "close").then(([code, signal]) => said.trim() || `ama has ended (${signal ?? code}).`);
  // Not readline, which also ends a line at U+2028.
  async function* incoming(): AsyncGenerator<string> {
    let start = "";
    for await (const chunk of child.stdout.setEncoding("utf8")) {
      const lines = String(chunk).split("\n");
      lines[0] = start + lines[0];
      start = lines.pop() ?? "";
      yield* lines;
    }
  }
  async function end(): Promise<void> {
    child.stdin.end();
    const timer = setTimeout(() => child.kill("SIGKILL"), EXIT_MS);
    await ended;
    clearTimeout(timer);
  }
  return { link: lineLink({ incoming: incoming(), write: (line) => void child.stdin.write(line), end }), ended };
}
