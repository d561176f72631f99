// A network namespace does not cover Unix sockets that have a path, such as Docker's. This filter of system calls does:
// a command cannot make a socket that could connect to one.

/** The kernel's name for a calling convention (AUDIT_ARCH_*), and its numbers for two system calls. */
const ABIS: Record<string, { id: number; socket: number; socketpair: number }> = {
  x86_64: { id: 0xc000003e, socket: 41, socketpair: 53 },
  aarch64: { id: 0xc00000b7, socket: 198, socketpair: 199 },
};
/** io_uring makes sockets without a system call that a filter could see. These numbers are the same everywhere. */
const IO_URING_CALLS = [425, 426, 427];
/** x32 programs share x86-64's id, and add this to each call's number. */
const X32_BIT = 0x40000000;
/** AF_INET, AF_INET6 and AF_NETLINK, which the network namespace confines. */
const CONFINED_FAMILIES = [2, 10, 16];
/** SOCK_STREAM and SOCK_SEQPACKET. One end of a datagram pair could still send to any path. */
const CONNECTED_TYPES = [1, 5];
const TYPE_MASK = 0xf;

/** Offsets in the kernel's `struct seccomp_data`. Of an argument, the low half is read. */
const FIELD = { call: 0, abi: 4, firstArgument: 16, secondArgument: 24 };
const OPCODE = { load: 0x20, and: 0x54, jumpIfEqual: 0x15, jumpIfAtLeast: 0x35, answer: 0x06 };
const ANSWER = { allow: 0x7fff0000, notPermitted: 0x00050001, noSuchCall: 0x00050026, kill: 0x80000000 };

/** The kernel's `struct sock_filter`. A jump says how many instructions to skip. */
type Instruction = [opcode: number, skipIfTrue: number, skipIfFalse: number, operand: number];

const load = (field: number): Instruction => [OPCODE.load, 0, 0, field];
const answer = (value: number): Instruction => [OPCODE.answer, 0, 0, value];
const ifEqual = (value: number, ...then: Instruction[]): Instruction[] => [
  [OPCODE.jumpIfEqual, 0, then.length, value],
  ...then,
];
const allowOnly = (values: number[]): Instruction[] => [
  ...values.flatMap((value) => ifEqual(value, answer(ANSWER.allow))),
  answer(ANSWER.notPermitted),
];

/** The BPF program for bwrap's `--seccomp`, or nothing on a processor that it was not written for. */
export function seccompFilter(arch: string = Deno.build.arch): Uint8Array | undefined {
  const abi = ABIS[arch];
  if (!abi) return undefined;
  const program: Instruction[] = [
    load(FIELD.abi),
    [OPCODE.jumpIfEqual, 1, 0, abi.id],
    answer(ANSWER.kill),
    load(FIELD.call),
    [OPCODE.jumpIfAtLeast, 0, 1, X32_BIT],
    answer(ANSWER.noSuchCall),
    // Told that the kernel has no io_uring, libraries use ordinary calls.
    ...IO_URING_CALLS.flatMap((call) => ifEqual(call, answer(ANSWER.noSuchCall))),
    ...ifEqual(abi.socket, load(FIELD.firstArgument), ...allowOnly(CONFINED_FAMILIES)),
    ...ifEqual(
      abi.socketpair,
      load(FIELD.secondArgument),
      [OPCODE.and, 0, 0, TYPE_MASK],
      ...allowOnly(CONNECTED_TYPES),
    ),
    answer(ANSWER.allow),
  ];
  const bytes = new DataView(new ArrayBuffer(program.length * 8));
  for (const [i, [opcode, skipIfTrue, skipIfFalse, operand]] of program.entries()) {
    bytes.setUint16(i * 8, opcode, true);
    bytes.setUint8(i * 8 + 2, skipIfTrue);
    bytes.setUint8(i * 8 + 3, skipIfFalse);
    bytes.setUint32(i * 8 + 4, operand, true);
  }
  return new Uint8Array(bytes.buffer);
}
