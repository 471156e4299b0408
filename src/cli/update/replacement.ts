import { chmodSync, copyFileSync, linkSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf, messageOf } from "../../system/errors.ts";
import { namesIn } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { oneLine } from "../../system/text.ts";
import { PROGRAM } from "./release.ts";

const TRIAL_TIMEOUT_MS = 60_000;
const SIDE_FILE = /^\.ama-update-(\d+)-/;

/** Gives what it prints. It is in a group of its own, so that Ctrl+C does not cut a hand-over short. */
export async function runProgram(argv: [string, ...string[]], env: Env): Promise<string> {
  const child = Bun.spawn(argv, {
    cwd: dirname(argv[0]),
    env,
    detached: process.platform !== "win32",
    stdio: ["ignore", "pipe", "pipe"],
    timeout: TRIAL_TIMEOUT_MS,
    killSignal: "SIGKILL",
  });
  const [stdout, stderr, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (exitCode === 0) return stdout.trim();
  throw new Error(oneLine(stderr.replace(/^ama: /gm, ""), 500) || `It ended with ${child.signalCode ?? exitCode}.`);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The change of an executable for another. Its files lie beside it, so that each step is one rename. */
export class Replacement {
  readonly next: string;
  readonly #current: string;
  readonly #former: string;

  constructor(current: string) {
    const folder = dirname(current);
    this.#current = current;
    this.next = join(folder, `.ama-update-${process.pid}-new-${PROGRAM}`);
    this.#former = join(folder, `.ama-update-${process.pid}-old-${basename(current)}`);
    for (const name of namesIn(folder)) {
      const pid = SIDE_FILE.exec(name)?.[1];
      if (pid && !isAlive(Number(pid))) this.#remove(join(folder, name));
    }
  }

  /** Writes the program, and sees that it runs here and is the version that it should be. */
  async prepare(program: Uint8Array, version: string, env: Env): Promise<void> {
    writeFileSync(this.next, program, { flush: true });
    chmodSync(this.next, 0o755);
    const said = await runProgram([this.next, "--version"], env).catch((error: unknown) => {
      const why = codeOf(error) === "ENOEXEC" ? "It is for another platform." : messageOf(error);
      throw new Error(`The new ama does not start on this machine. ${why}`);
    });
    if (said !== version) throw new Error(`The release is ${version}, and its program says "${oneLine(said, 40)}".`);
  }

  apply(): void {
    // Windows cannot replace a running program, and can rename it.
    if (process.platform === "win32") renameSync(this.#current, this.#former);
    else this.#keepFormer();
    try {
      renameSync(this.next, this.#current);
    } catch (error) {
      if (process.platform === "win32") this.undo();
      throw error;
    }
  }

  undo(): void {
    renameSync(this.#former, this.#current);
  }

  [Symbol.dispose](): void {
    this.#remove(this.next);
    this.#remove(this.#former);
  }

  #keepFormer(): void {
    try {
      linkSync(this.#current, this.#former);
    } catch {
      copyFileSync(this.#current, this.#former);
    }
  }

  #remove(file: string): void {
    try {
      rmSync(file, { force: true });
    } catch {
      // On Windows it may still be running. The next update removes it.
    }
  }
}
