import { dlopen, ptr } from "bun:ffi";
import { closeSync, fstatSync, openSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../system/errors.ts";
import { isInside } from "../../system/paths.ts";
import type { Walls } from "./protocol.ts";
import { ARCHITECTURES, type Architecture, socketFilter } from "./seccomp.ts";

const [CREATE_RULESET, ADD_RULE, RESTRICT_SELF] = [444, 445, 446];
const [PR_GET_SECCOMP, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS] = [21, 22, 38];
const [SIGPIPE, SIGXFSZ] = [13, 25];
const [AF_INET, SOCK_DGRAM, SIOCSIFFLAGS, IFF_UP] = [2, 2, 0x8914, 1];
const O_PATH = 0x200000;

/** The versions of Landlock from which it stops truncation, signals and abstract sockets, and sockets with a path. */
const [MIN_ABI, SCOPES_ABI, UNIX_ABI] = [3, 6, 9];
const bits = (...positions: number[]): number => positions.reduce((sum, position) => sum | (1 << position), 0);
const READ_FILE = bits(2);
const WRITE_FILE = bits(1, 14);
/** Removing, making and moving files, folders, links, pipes and sockets. */
const CHANGE_FOLDER = bits(4, 5, 7, 8, 9, 10, 12, 13);
const MAKE_DEVICE = bits(6, 11);
const CONNECT_UNIX = bits(16);
const SCOPES = bits(0, 1);
/** What root needs to work in a folder that is someone else's: chown, dac_override, fowner and fsetid. */
const KEPT_CAPABILITIES = bits(0, 1, 3, 4);
const WRITABLE_DEVICES = ["/dev/null", "/dev/zero", "/dev/full", "/dev/tty"];

type Syscall = (number: number, ...args: (number | ArrayBufferView)[]) => number;

function openKernel(): { syscall: Syscall; arch: Architecture } | undefined {
  const arch = ARCHITECTURES[process.arch as keyof typeof ARCHITECTURES];
  if (process.platform !== "linux" || !arch) return undefined;
  const { symbols } = dlopen("libc.so.6", {
    syscall: { args: ["i64", "i64", "i64", "i64", "i64", "i64"], returns: "i32" },
  });
  const syscall: Syscall = (number, ...args) => {
    const [a = 0, b = 0, c = 0, d = 0, e = 0] = args.map((arg) =>
      typeof arg === "number" ? arg : Number(ptr(arg as Uint8Array)),
    );
    return symbols.syscall(number, a, b, c, d, e);
  };
  return { syscall, arch };
}

/** The version of Landlock, or why commands cannot be confined here and what to do about it. */
export function sandboxSupport(): { abi: number } | { problem: string } {
  let kernel: ReturnType<typeof openKernel>;
  try {
    kernel = openKernel();
  } catch (error) {
    const cause = "as happens under a cap on memory. Lift it with ulimit -v unlimited";
    return { problem: `The C library cannot be called (${messageOf(error)}), ${cause}.` };
  }
  const instead = "Run ama in a container or a virtual machine instead.";
  if (!kernel)
    return {
      problem: `It needs Linux on x64 or arm64, and this is ${process.platform} on ${process.arch}. ${instead}`,
    };
  const abi = kernel.syscall(CREATE_RULESET, 0, 0, 1);
  if (abi < 1) {
    return {
      problem:
        "Landlock is off in this kernel, or a container's seccomp profile hides it. Add landlock to the lsm= boot parameter, or update the container runtime.",
    };
  }
  if (abi < MIN_ABI)
    return {
      problem: `This kernel's Landlock (version ${abi}) cannot stop a file from being emptied. Use Linux 6.2 or later.`,
    };
  if (kernel.syscall(kernel.arch.prctl, PR_GET_SECCOMP) < 0)
    return { problem: `This kernel has no seccomp. ${instead}` };
  return { abi };
}

export function raiseLoopback(): void {
  const kernel = openKernel();
  const request = Buffer.alloc(40);
  request.write("lo");
  request.writeUInt16LE(IFF_UP, 16);
  const socket = kernel?.syscall(kernel.arch.socket, AF_INET, SOCK_DGRAM) ?? -1;
  if (kernel?.syscall(kernel.arch.ioctl, socket, SIOCSIFFLAGS, request) !== 0)
    throw new Error("the kernel refused a loopback");
}

/** Landlock can only allow, so a folder is hidden by allowing everything beside it and beside each folder above it. */
function everythingBut(hidden: string[], folder = "/"): string[] {
  if (hidden.some((path) => isInside(path, folder))) return [];
  if (!hidden.some((path) => isInside(folder, path))) return [folder];
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isSymbolicLink() ? [] : everythingBut(hidden, join(folder, entry.name)),
    );
  } catch {
    return [];
  }
}

/** Confines this thread for good, and whatever it then executes. Never call it in a process that has other work. */
export function confine({ writable, hidden, readable = [], network, loopback }: Walls): void {
  const hasOnlyLoopback = loopback !== undefined && statSync("/proc/self/ns/net").ino === loopback;
  const kernel = openKernel();
  if (!kernel) throw new Error("this platform has no Landlock");
  const { syscall, arch } = kernel;
  const must = (step: string, result: number): number => {
    if (result < 0) throw new Error(`the kernel refused to ${step}`);
    return result;
  };
  const words = (...values: number[]): BigUint64Array => BigUint64Array.from(values, BigInt);
  const abi = must("use Landlock", syscall(CREATE_RULESET, 0, 0, 1));
  const unix = abi >= UNIX_ABI;
  const everything = READ_FILE | WRITE_FILE | CHANGE_FOLDER | (unix ? CONNECT_UNIX : 0);
  const handled = words(everything | MAKE_DEVICE, 0, abi >= SCOPES_ABI ? SCOPES : 0);
  const ruleset = must("make a Landlock ruleset", syscall(CREATE_RULESET, handled, handled.byteLength));
  const allow = (path: string, access: number): void => {
    let fd: number;
    try {
      fd = openSync(path, O_PATH);
    } catch {
      return; // What is not there, or is out of reach already, stays closed.
    }
    const fitting = access === READ_FILE || fstatSync(fd).isDirectory() ? access : access & ~CHANGE_FOLDER;
    syscall(ADD_RULE, ruleset, 1, words(fitting, fd));
    closeSync(fd);
  };
  for (const path of [...everythingBut(hidden), ...readable]) allow(path, READ_FILE);
  for (const path of [...writable, ...WRITABLE_DEVICES]) allow(path, everything);

  // Bun ignores these, and the command would inherit that.
  for (const signal of [SIGPIPE, SIGXFSZ]) syscall(arch.sigaction, signal, words(0, 0, 0, 0), 0, 8);
  must("forbid new privileges", syscall(arch.prctl, PR_SET_NO_NEW_PRIVS, 1));
  const header = Uint32Array.of(0x20080522, 0);
  const capabilities = new Uint32Array(6);
  must("list capabilities", syscall(arch.capget, header, capabilities));
  const kept = capabilities.map((set, i) => (i < 2 ? set & KEPT_CAPABILITIES : 0));
  must("drop capabilities", syscall(arch.capset, header, kept));
  must("apply the Landlock ruleset", syscall(RESTRICT_SELF, ruleset));
  closeSync(ruleset);
  const filter = socketFilter(arch, { network: network || hasOnlyLoopback, unix });
  must(
    "apply the seccomp filter",
    syscall(arch.prctl, PR_SET_SECCOMP, 2, words(filter.length / 8, Number(ptr(filter)))),
  );
}
