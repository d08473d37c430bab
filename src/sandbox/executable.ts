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

/** A little-endian integer, with its width in bytes. */
type Field = readonly [bytes: 1 | 2 | 4 | 8, value: number];

/** May write past the field's end, so fields go in order, into a view with room to spare. */
function write(view: DataView, at: number, bytes: Field[0], value: number): number {
  view.setInt32(at, value, true);
  if (bytes === 8) view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
  return at + bytes;
}

export function pack(...fields: Field[]): Buffer {
  const view = new DataView(new ArrayBuffer(fields.length * 8));
  return Buffer.from(
    view.buffer,
    0,
    fields.reduce((at, [bytes, value]) => write(view, at, bytes, value), 0),
  );
}

/** Each instruction is written straight out: a buffer for each took a quarter of a launch. */
type Emit = (bytes: Field[0], value: number) => void;

interface InstructionSet {
  machine: number;
  set(emit: Emit, argument: number, value: number): void;
  addStackPointer(emit: Emit, argument: number): void;
  /** Makes the last result the first argument. */
  passResult(emit: Emit): void;
  syscall(emit: Emit, number: number): void;
  /** Skips one call with one argument. */
  skipUnlessFailed(emit: Emit): void;
}

/** rdi, rsi, rdx, r10: the prefix that each needs, and its three bits. */
const x64Prefix = (argument: number): number => (argument === 3 ? 0x49 : 0x48);
const x64Bits = (argument: number): number => [7, 6, 2, 2][argument] ?? 7;

/** movz, then movk for each higher sixteen bits. */
function arm64Set(emit: Emit, register: number, value: number): void {
  for (let index = 0; index < 4; index++) {
    const part = Math.floor(value / 0x1_0000 ** index) & 0xffff;
    emit(4, (index === 0 ? 0xd280_0000 : 0xf280_0000) + index * 0x20_0000 + part * 32 + register);
  }
}

const INSTRUCTION_SETS: Record<Architecture, InstructionSet> = {
  x64: {
    machine: 62,
    set(emit, argument, value) {
      emit(1, x64Prefix(argument));
      emit(1, 0xb8 + x64Bits(argument)); // mov r, imm64
      emit(8, value);
    },
    addStackPointer(emit, argument) {
      emit(2, 0x0100 + x64Prefix(argument));
      emit(1, 0xe0 + x64Bits(argument)); // add r, rsp
    },
    passResult: (emit) => emit(2, 0x5f50), // push rax; pop rdi
    syscall(emit, number) {
      emit(1, 0xb8); // mov eax, imm32
      emit(4, number);
      emit(2, 0x050f); // syscall
    },
    skipUnlessFailed(emit) {
      emit(4, 0x79c0_8548); // test rax, rax; jns
      emit(1, 17);
    },
  },
  arm64: {
    machine: 183,
    set: arm64Set,
    addStackPointer: (emit, register) => emit(4, 0x8b20_63e0 + register * 0x1_0000 + register), // add xN, sp, xN
    passResult: () => {}, // Both are x0.
    syscall(emit, number) {
      arm64Set(emit, 8, number);
      emit(4, 0xd400_0001); // svc 0
    },
    skipUnlessFailed: (emit) => emit(4, 0xb6f8_0000 + 10 * 32), // tbz x0, 63
  },
};

/** Four arguments, the call and its exit, with room to spare. */
const MOST_CALL_BYTES = 160;
const BASE = 0x40_0000;
const HEADER_BYTES = 64 + 56;

/** A static ELF executable that makes the calls in order. */
export function executableOf(calls: readonly Call[], architecture: Architecture): Buffer {
  const cpu = INSTRUCTION_SETS[architecture];
  // One character for each byte.
  let data = "";
  const addressOf = (bytes: Buffer | string): number => {
    const address = BASE + HEADER_BYTES + data.length;
    const text = (typeof bytes === "string" ? Buffer.from(bytes) : bytes).toString("latin1");
    data += text.padEnd((text.length + 8) & ~7, "\0");
    return address;
  };
  const room = new DataView(new ArrayBuffer(calls.length * MOST_CALL_BYTES));
  let written = 0;
  const emit: Emit = (bytes, value) => {
    written = write(room, written, bytes, value);
  };
  const load = (value: Argument, index: number): void => {
    if (typeof value === "number") cpu.set(emit, index, value);
    else if (typeof value === "string" || Buffer.isBuffer(value)) cpu.set(emit, index, addressOf(value));
    else if ("result" in value) cpu.passResult(emit);
    else {
      cpu.set(emit, index, value.stack);
      cpu.addStackPointer(emit, index);
    }
  };
  const compile = ({ call, args, orExit }: Call): void => {
    args.forEach(load);
    cpu.syscall(emit, numberOf(call, architecture) ?? -1);
    if (orExit === undefined) return;
    cpu.skipUnlessFailed(emit);
    compile({ call: "exit_group", args: [orExit] });
  };
  calls.forEach(compile);

  const code = Buffer.from(room.buffer, 0, written);
  const end = BASE + HEADER_BYTES + data.length;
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
  return Buffer.concat([identification, fileHeader, segment, Buffer.from(data, "latin1"), code]);
}
