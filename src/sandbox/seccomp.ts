import { type Architecture, numberOf, type Syscall } from "./syscalls.ts";

/** Raised whenever the filter's answers change. */
export const SECCOMP_VERSION = 1;

export const DENIED_SYSCALLS: readonly Syscall[] = [
  // Other processes' memory and files.
  "ptrace",
  "process_vm_readv",
  "process_vm_writev",
  "kcmp",
  "pidfd_getfd",
  // The kernel's own code, keys and wide attack surfaces.
  "init_module",
  "finit_module",
  "delete_module",
  "kexec_load",
  "kexec_file_load",
  "add_key",
  "request_key",
  "keyctl",
  "bpf",
  "perf_event_open",
  "userfaultfd",
  "io_uring_setup",
  "io_uring_enter",
  "io_uring_register",
  "fanotify_init",
  "modify_ldt",
  "iopl",
  "ioperm",
  // Mounts and namespaces.
  "mount",
  "umount2",
  "pivot_root",
  "chroot",
  "fsopen",
  "fsconfig",
  "fsmount",
  "fspick",
  "move_mount",
  "open_tree",
  "mount_setattr",
  "open_by_handle_at",
  "unshare",
  "setns",
  // The machine.
  "reboot",
  "swapon",
  "swapoff",
  "acct",
  "quotactl",
  "syslog",
  "settimeofday",
  "clock_settime",
  "clock_adjtime",
  "vhangup",
];

const [TIOCSTI, TIOCLINUX] = [0x5412, 0x541c];
const CLONE_NEWUSER = 0x1000_0000;
const X32_BIT = 0x4000_0000;
const AUDIT_ARCH = { x64: 0xc000_003e, arm64: 0xc000_00b7 };
/** Offsets into `struct seccomp_data`. An argument's low half comes first, and is all that these calls read. */
const FIELD = { number: 0, architecture: 4, firstArgument: 16, secondArgument: 24 };
const [ALLOW, EPERM, ENOSYS] = [0x7fff_0000, 0x5_0001, 0x5_0026];

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];

const TEST = { equals: 0x15, atLeast: 0x35, hasBit: 0x45 };
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const answer = (verdict: number): Instruction => [0x06, 0, 0, verdict];
const when = (test: number, operand: number, ...body: Instruction[]): Instruction[] => [
  [test, 0, body.length, operand],
  ...body,
];

/** The deny-list as classic BPF, in the form that bubblewrap's `--seccomp` reads. */
export function seccompFilter(architecture: Architecture): Buffer {
  const on = (call: Syscall, ...body: Instruction[]): Instruction[] => {
    const number = numberOf(call, architecture);
    return number === null ? [] : when(TEST.equals, number, ...body);
  };
  const program: Instruction[] = [
    // A 32-bit call has other numbers, and would pass the whole list.
    load(FIELD.architecture),
    [TEST.equals, 1, 0, AUDIT_ARCH[architecture]],
    answer(EPERM),
    load(FIELD.number),
    ...when(TEST.atLeast, X32_BIT, answer(EPERM)),
    ...DENIED_SYSCALLS.flatMap((call) => on(call, answer(EPERM))),
    // A filter cannot read its flags. Told that it is missing, the C library uses `clone`.
    ...on("clone3", answer(ENOSYS)),
    ...on("clone", load(FIELD.firstArgument), ...when(TEST.hasBit, CLONE_NEWUSER, answer(EPERM)), answer(ALLOW)),
    ...on(
      "ioctl",
      load(FIELD.secondArgument),
      ...[TIOCSTI, TIOCLINUX].flatMap((request) => when(TEST.equals, request, answer(EPERM))),
    ),
    answer(ALLOW),
  ];
  return Buffer.from(
    new Uint32Array(program.flatMap((step) => [step[0] | (step[1] << 16) | (step[2] << 24), step[3]])).buffer,
  );
}
