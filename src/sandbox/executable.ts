// Landlock has to be switched on by the sandboxed process itself, between bubblewrap and the command, and Node cannot
// make those system calls. So Hedgerow writes the smallest program that can: a fixed list of calls, with no library.

import { type Architecture, numberOf, type Syscall } from "./syscalls.ts";

/** A number, the address of some bytes or a C string, an address on the initial stack, or the last call's result. */
export type Argument = number | Buffer | string | { stack: number } | { result: true };

export interface Call {
  call: Syscall;
  args: Argument[];
  /** The status to exit with when it fails. Without one, a failure is passed over. */
  orExit?: number;
}

/** Little-endian integers, each with its width in bytes. */
export function pack(...fields: [bytes: 1 | 2 | 4 | 8, value: number][]): Buffer {
  return Buffer.concat(
    fields.map(([bytes, value]) => {
      const buffer = Buffer.alloc(8);
      buffer.writeBigInt64LE(BigInt(value));
      return buffer.subarray(0, bytes);
    }),
  );
}

interface InstructionSet {
  machine: number;
  set(argument: number, value: number): Buffer;
  addStackPointer(argument: number): Buffer;
  /** Makes the last result the first argument. */
  passResult: Buffer;
  syscall(number: number): Buffer;
  skipUnlessFailed(bytes: number): Buffer;
}

/** rdi, rsi, rdx, r10: the prefix that each needs, and its three bits. */
const X64_REGISTERS = [
  [0x48, 7],
  [0x48, 6],
  [0x48, 2],
  [0x49, 2],
] as const;

function x64Register(argument: number, encode: (prefix: number, bits: number) => number[]): Buffer {
  const [prefix, bits] = X64_REGISTERS[argument] ?? X64_REGISTERS[0];
  return Buffer.from(encode(prefix, bits));
}

const words = (...values: number[]): Buffer => pack(...values.map((value): [4, number] => [4, value]));

/** movz, then movk for each higher sixteen bits. */
function arm64Set(register: number, value: number): Buffer {
  const part = (index: number): number => Number(BigInt.asUintN(16, BigInt(value) >> BigInt(16 * index)));
  return words(
    ...[0, 1, 2, 3].map(
      (index) => (index === 0 ? 0xd280_0000 : 0xf280_0000) + index * 0x20_0000 + part(index) * 32 + register,
    ),
  );
}

const INSTRUCTION_SETS: Record<Architecture, InstructionSet> = {
  x64: {
    machine: 62,
    set: (argument, value) =>
      Buffer.concat([x64Register(argument, (prefix, bits) => [prefix, 0xb8 + bits]), pack([8, value])]), // mov r, imm64
    addStackPointer: (argument) => x64Register(argument, (prefix, bits) => [prefix, 0x01, 0xe0 + bits]), // add r, rsp
    passResult: Buffer.from([0x48, 0x89, 0xc7]), // mov rdi, rax
    syscall: (number) => pack([1, 0xb8], [4, number], [2, 0x050f]), // mov eax, imm32; syscall
    skipUnlessFailed: (bytes) => Buffer.from([0x48, 0x85, 0xc0, 0x79, bytes]), // test rax, rax; jns
  },
  arm64: {
    machine: 183,
    set: arm64Set,
    addStackPointer: (register) => words(0x8b20_63e0 + register * 0x1_0000 + register), // add xN, sp, xN
    passResult: Buffer.alloc(0), // Both are x0.
    syscall: (number) => Buffer.concat([arm64Set(8, number), words(0xd400_0001)]), // svc 0
    skipUnlessFailed: (bytes) => words(0xb6f8_0000 + (bytes / 4 + 1) * 32), // tbz x0, 63
  },
};

const BASE = 0x40_0000;
const HEADER_BYTES = 64 + 56;

/** A static ELF executable that makes the calls in order. */
export function executableOf(calls: readonly Call[], architecture: Architecture): Buffer {
  const cpu = INSTRUCTION_SETS[architecture];
  const data: Buffer[] = [];
  let end = BASE + HEADER_BYTES;
  const addressOf = (bytes: Buffer): number => {
    const padded = Buffer.concat([bytes], (bytes.length + 8) & ~7);
    data.push(padded);
    end += padded.length;
    return end - padded.length;
  };
  const load = (value: Argument, index: number): Buffer[] => {
    if (typeof value === "number") return [cpu.set(index, value)];
    if (typeof value === "string" || Buffer.isBuffer(value)) return [cpu.set(index, addressOf(Buffer.from(value)))];
    return "stack" in value ? [cpu.set(index, value.stack), cpu.addStackPointer(index)] : [cpu.passResult];
  };
  const compile = ({ call, args, orExit }: Call): Buffer => {
    const exit = orExit === undefined ? undefined : compile({ call: "exit_group", args: [orExit] });
    return Buffer.concat([
      ...args.flatMap(load),
      cpu.syscall(numberOf(call, architecture) ?? -1),
      ...(exit ? [cpu.skipUnlessFailed(exit.length), exit] : []),
    ]);
  };

  const code = Buffer.concat(calls.map(compile));
  const size = end - BASE + code.length;
  const identification = Buffer.concat([Buffer.from("\x7fELF\x02\x01\x01", "latin1")], 16);
  const fileHeader = pack(
    [2, 2],
    [2, cpu.machine],
    [4, 1],
    [8, end],
    [8, 64],
    [8, 0],
    [4, 0],
    [2, 64],
    [2, 56],
    [2, 1],
    [2, 0],
    [2, 0],
    [2, 0],
  );
  // One segment, readable and executable, that holds the whole file.
  const segment = pack([4, 1], [4, 5], [8, 0], [8, BASE], [8, BASE], [8, size], [8, size], [8, 0x1_0000]);
  return Buffer.concat([identification, fileHeader, segment, ...data, code]);
}
