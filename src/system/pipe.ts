import { dlopen } from "bun:ffi";

const O_CLOEXEC = 0x80000;

// musl answers to this name as well.
const libc = dlopen("libc.so.6", { pipe2: { args: ["ptr", "i32"], returns: "i32" } });

/** A kernel pipe. Bun's own are sockets, and on Linux `echo x > /dev/stderr` cannot reopen a socket. */
export function openPipe(): { readFd: number; writeFd: number } {
  const fds = new Int32Array(2);
  if (libc.symbols.pipe2(fds, O_CLOEXEC) !== 0) throw new Error("Could not open a pipe: too many open files.");
  const [readFd = -1, writeFd = -1] = fds;
  return { readFd, writeFd };
}
