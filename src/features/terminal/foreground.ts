import { readFileSync, readlinkSync } from "node:fs";
import { namesIn } from "../../system/files.ts";
import { type Reader, SHELL_NAME } from "./effects.ts";

const MAX_PROCESSES = 500;

export interface TerminalProcess {
  pid: number;
  state: string;
  inForeground: boolean;
  takesCommands: boolean;
}

function orElse(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

const procFile = (path: string): string => orElse(() => readFileSync(`/proc/${path}`, "latin1"));

/** A shell that has neither a script nor `-c`. */
function takesCommands(pid: number): boolean {
  const [first = "", ...rest] = procFile(`${pid}/cmdline`).split("\0").slice(0, -1);
  const [program = "", ...args] = first.endsWith("busybox") ? rest : [first, ...rest];
  if (!SHELL_NAME.test(program) && !SHELL_NAME.test(orElse(() => readlinkSync(`/proc/${pid}/exe`)))) return false;
  const operand = args.findIndex(
    (arg, i) => !/^[-+]/.test(arg) && !/^(?:[-+]\w*[oO]|--rcfile|--init-file)$/.test(args[i - 1] ?? ""),
  );
  return operand < 0 || args.slice(0, operand).some((arg) => /^-[a-z]*s[a-z]*$/.test(arg));
}

/** A terminal's first process and its descendants, parents first. Undefined where the system does not list them. */
export function processesOf(leader: number): TerminalProcess[] | undefined {
  if (orElse(() => readlinkSync("/proc/self")) !== String(process.pid)) return undefined;
  if (!namesIn(`/proc/self/task/${process.pid}`).includes("children")) return undefined;
  const pids = [leader];
  const found: TerminalProcess[] = [];
  for (const pid of pids) {
    const stat = procFile(`${pid}/stat`);
    const [state = "", , group, , , foreground] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (!stat || state === "Z") continue;
    found.push({ pid, state, inForeground: group === foreground, takesCommands: takesCommands(pid) });
    for (const thread of pids.length < MAX_PROCESSES ? namesIn(`/proc/${pid}/task`) : [])
      pids.push(...(procFile(`${pid}/task/${thread}/children`).match(/\d+/g) ?? []).map(Number));
  }
  return found;
}

/** Without `canHoldShells`, keys that a program leaves unread could reach a shell, so they all count as the shell's. */
export function readerOf(processes: TerminalProcess[], canHoldShells: boolean): Reader {
  const shells = processes.filter((each) => each.takesCommands);
  // A substitution, as in $(head -1), reads the keys while its shell is still in the foreground.
  const innermost = processes.findLast(({ inForeground }) => inForeground);
  const reading = innermost?.takesCommands ? innermost : !innermost || !canHoldShells ? shells.at(-1) : undefined;
  if (!reading) return { isShell: false, waitingShells: shells.map(({ pid }) => pid) };
  return { isShell: true, cwd: orElse(() => readlinkSync(`/proc/${reading.pid}/cwd`)) || undefined, waitingShells: [] };
}
