import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Env } from "../../system/paths.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { UNATTENDED_ENV } from "../../system/processes/shell.ts";
import { tail } from "../../system/text.ts";
import { probeNeeds, withPlugins } from "./authoring/needs.ts";
import type { ModuleDeps, RunOptions, RunResult } from "./contract.ts";
import { localeOf } from "./locale.ts";
import { type Manifest, nameOf } from "./manifest.ts";

const MAX_OUTPUT_CHARS = 1024 * 1024;

interface Surroundings extends Pick<ModuleDeps, "workspace" | "env" | "longTasks" | "refresh"> {
  manifest: Manifest;
  home: string;
  processes: ProcessRunner;
}

function collector(onOutput: RunOptions["onOutput"]) {
  const decoder = new TextDecoder();
  let [text, length] = ["", 0];
  return {
    add(chunk: Uint8Array): void {
      const more = decoder.decode(chunk, { stream: true });
      length += more.length;
      text = (text.length > 2 * MAX_OUTPUT_CHARS ? tail(text, MAX_OUTPUT_CHARS) : text) + more;
      onOutput?.(more);
    },
    text: (): string => tail(text, MAX_OUTPUT_CHARS),
    isCut: (): boolean => length > MAX_OUTPUT_CHARS,
  };
}

async function run(
  processes: ProcessRunner,
  [name = "", ...args]: string[],
  { onOutput, ...options }: RunOptions & { cwd: string; env: Env },
): Promise<RunResult> {
  const program = Bun.which(name, { PATH: options.env.PATH ?? "", cwd: options.cwd });
  if (!program) throw new Error(`${name} is not installed, or is not on the PATH.`);
  const [stdout, stderr] = [collector(onOutput), collector(onOutput)];
  const { exitCode, timedOut } = await processes.run({
    ...options,
    argv: [program, ...args],
    onStdout: stdout.add,
    onStderr: stderr.add,
  });
  return {
    exitCode,
    timedOut,
    stdout: stdout.text(),
    stderr: stderr.text(),
    truncated: stdout.isCut() || stderr.isCut(),
  };
}

export function createDeps({ manifest, home, processes, ...given }: Surroundings): ModuleDeps {
  const env = Object.freeze(withPlugins(given.env, home));
  return {
    ...given,
    name: nameOf(manifest),
    locale: localeOf(env),
    env,
    get dataDir() {
      const folder = join(home, "state");
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return folder;
    },
    needs: () => probeNeeds(manifest, home, given.env),
    run: (argv, options = {}) =>
      run(processes, argv, {
        ...options,
        cwd: resolve(given.workspace, options.cwd ?? "."),
        env: { ...env, ...UNATTENDED_ENV, ...options.env },
      }),
  };
}
