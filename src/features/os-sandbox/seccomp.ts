/** Each architecture's audit number, and its numbers for the calls that matter here. */
export const ARCHITECTURES = {
  x64: {
    audit: 0xc000003e,
    ioctl: 16,
    socket: 41,
    socketpair: 53,
    keyring: [248, 249, 250],
    capget: 125,
    capset: 126,
    prctl: 157,
    sigaction: 13,
  },
  arm64: {
    audit: 0xc00000b7,
    ioctl: 29,
    socket: 198,
    socketpair: 199,
    keyring: [217, 218, 219],
    capget: 90,
    capset: 91,
    prctl: 167,
    sigaction: 134,
  },
};
export type Architecture = (typeof ARCHITECTURES)["x64"];

const IO_URING_SETUP = 425;
const X32_CALLS = 0x40000000;
const [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK] = [1, 2, 10, 16];
const [SOCK_STREAM, SOCK_SEQPACKET] = [1, 5];
const [EACCES, ENOSYS] = [13, 38];

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];

/** Offsets in the kernel's `seccomp_data`. */
const [CALL, ARCH, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const mask = (bits: number): Instruction => [0x54, 0, 0, bits];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const fail = (errno: number): Instruction => [0x06, 0, 0, 0x50000 | errno];
const when = (value: number, ...body: Instruction[]): Instruction[] => [[0x15, 0, body.length, value], ...body];
const allowOnly = (values: number[]): Instruction[] => [...values.flatMap((value) => when(value, ALLOW)), fail(EACCES)];

/**
 * A filter that refuses sockets, and the ways around that. Unix sockets are let through only where Landlock can keep
 * them from reaching a server outside, such as Docker's.
 */
export function socketFilter(arch: Architecture, allowed: { network: boolean; unix: boolean }): Uint8Array {
  const families = [AF_NETLINK, ...(allowed.unix ? [AF_UNIX] : []), ...(allowed.network ? [AF_INET, AF_INET6] : [])];
  const program: Instruction[] = [
    load(ARCH),
    [0x15, 1, 0, arch.audit],
    fail(ENOSYS),
    load(CALL),
    [0x35, 0, 1, X32_CALLS],
    fail(ENOSYS),
    // A ring makes sockets without the system call.
    ...[IO_URING_SETUP, ...arch.keyring].flatMap((call) => when(call, fail(ENOSYS))),
    ...when(arch.socket, load(FIRST_ARGUMENT), ...allowOnly(families)),
    // One end of a datagram pair can send to any address.
    ...(allowed.unix
      ? []
      : when(arch.socketpair, load(SECOND_ARGUMENT), mask(0xf), ...allowOnly([SOCK_STREAM, SOCK_SEQPACKET]))),
    ALLOW,
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [i, [code, ifTrue, ifFalse, operand]] of program.entries()) {
    bytes.writeUInt16LE(code, i * 8);
    bytes.set([ifTrue, ifFalse], i * 8 + 2);
    bytes.writeUInt32LE(operand, i * 8 + 4);
  }
  return bytes;
}
