import assert from "node:assert/strict";
import { seccompFilter } from "./seccomp.ts";

/** Interprets the filter as the kernel would, so that both processors' are tested on either. */
function verdict(arch: string, abi: number, call: number, first = 0, second = 0): string {
  const program = new DataView(seccompFilter(arch)!.buffer);
  const fields: Record<number, number> = { 0: call, 4: abi, 16: first, 24: second };
  for (let at = 0, value = 0;; at += 8) {
    const [opcode, operand] = [program.getUint16(at, true), program.getUint32(at + 4, true)];
    if (opcode === 0x06) return { 0x7fff: "allow", 5: "error", 0x8000: "kill" }[operand >>> 16]!;
    if (opcode === 0x20) value = fields[operand]!;
    else if (opcode === 0x54) value &= operand;
    else at += 8 * program.getUint8(at + ((opcode === 0x15 ? value === operand : value >= operand) ? 2 : 3));
  }
}

const [UNIX, INET, VSOCK, STREAM, DATAGRAM, CLOSE_ON_EXEC] = [1, 2, 40, 1, 2, 0x80000];

for (
  const [arch, abi, otherAbi, socket, socketpair] of [
    ["x86_64", 0xc000003e, 0x40000003, 41, 53],
    ["aarch64", 0xc00000b7, 0x40000028, 198, 199],
  ] as const
) {
  Deno.test(`the filter for ${arch} leaves no way to a Unix socket`, () => {
    const of = (call: number, ...args: number[]) => verdict(arch, abi, call, ...args);
    const allowed = [of(0), of(socket, INET), of(socketpair, UNIX, STREAM | CLOSE_ON_EXEC)];
    assert.deepEqual(new Set(allowed), new Set(["allow"]));
    const refused = [
      of(socket, UNIX),
      of(socket, VSOCK),
      of(socketpair, UNIX, DATAGRAM),
      of(425),
      of(2 ** 30 + socket),
    ];
    assert.deepEqual(new Set(refused), new Set(["error"]));
    assert.equal(verdict(arch, otherAbi, 0), "kill");
  });
}

Deno.test("another processor has no filter", () => assert.equal(seccompFilter("riscv64"), undefined));
