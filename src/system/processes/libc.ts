const O_CLOEXEC = 0x80000;
const WNOHANG = 1;
const FIONREAD = 0x541b;
const TCIFLUSH = 0;

/** What Linux offers and Bun does not. */
export interface Libc {
  /** A kernel pipe. Bun's own are sockets, and `echo x > /dev/stderr` cannot reopen a socket. */
  openPipe(): { readFd: number; writeFd: number };
  /** Whether a file has an ACL or other extended attributes that a new file in its place would lack. */
  hasAttributes(path: string): boolean;
  /** How many bytes have been typed into a terminal, and could be read. */
  unreadInput(fd: number): number;
  dropInput(fd: number): void;
  /** Clears away a child that has exited. */
  reap(pid: number): void;
}

/** Undefined on other systems, and under a cap on memory: that turns off the JIT, which these calls need. */
export const loadLibc = (): Promise<Libc | undefined> =>
  process.platform === "linux"
    ? import("./libc-symbols.ts").then(
        ({ symbols }): Libc => ({
          openPipe() {
            const fds = new Int32Array(2);
            if (symbols.pipe2(fds, O_CLOEXEC) !== 0) throw new Error("Could not open a pipe: too many open files.");
            const [readFd = -1, writeFd = -1] = fds;
            return { readFd, writeFd };
          },
          hasAttributes(path) {
            const list = Buffer.alloc(65_536);
            const length = Number(symbols.listxattr(Buffer.from(`${path}\0`), list, list.length));
            const names = list.toString("utf8", 0, Math.max(0, length)).split("\0");
            // With SELinux every file has this one, and a new file gets it from its folder.
            return names.some((name) => name && name !== "security.selinux");
          },
          unreadInput(fd) {
            const amount = new Int32Array(1);
            symbols.ioctl(fd, FIONREAD, amount);
            return amount[0] ?? 0;
          },
          dropInput: (fd) => void symbols.tcflush(fd, TCIFLUSH),
          reap: (pid) => void symbols.waitpid(pid, null, WNOHANG),
        }),
        () => undefined,
      )
    : Promise.resolve(undefined);
