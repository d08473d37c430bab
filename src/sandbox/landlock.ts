import { type Call, pack } from "./executable.ts";
import type { Mount } from "./mounts.ts";

const RIGHT = { execute: 1 << 0, writeFile: 1 << 1, readFile: 1 << 2, readFolder: 1 << 3, truncate: 1 << 14 };
const ON_FILES = RIGHT.execute | RIGHT.writeFile | RIGHT.readFile | RIGHT.truncate;
const READ = RIGHT.execute | RIGHT.readFile | RIGHT.readFolder;
const EVERYTHING = (1 << 15) - 1;
/** Abstract sockets and signals, from ABI 6. */
const SCOPES = 0b11;

/** Before this one, Landlock forbids moving a file between folders, which Git and npm need. */
export const OLDEST_USABLE_ABI = 2;
export const FULL_ABI = 6;

export interface LandlockRule {
  path: string;
  rights: number;
  /** It may be a pipe, which takes no rule and needs none. */
  optional?: boolean;
}

/** The same plan that bubblewrap mounts, said again to a second part of the kernel. */
export function landlockRules(mounts: readonly Mount[]): LandlockRule[] {
  const mounted = mounts.flatMap((mount): LandlockRule[] => {
    if (mount.kind === "link" || mount.kind === "hidden") return [];
    const rights = mount.kind === "read-only" || mount.kind === "proc" ? READ : EVERYTHING;
    return [{ path: mount.target, rights: "isFile" in mount && mount.isFile ? rights & ON_FILES : rights }];
  });
  // Opening /dev/stdout reopens the caller's terminal or file, which lies outside every mount.
  const streams = [RIGHT.readFile, RIGHT.writeFile | RIGHT.truncate, RIGHT.writeFile | RIGHT.truncate].map(
    (rights, fd) => ({ path: `/proc/self/fd/${fd}`, rights, optional: true }),
  );
  return [{ path: "/", rights: RIGHT.readFolder }, ...mounted, ...streams];
}

const [AT_FDCWD, O_PATH_CLOEXEC, RULE_PATH_BENEATH] = [-100, 0o12_000_000, 1];
/** Descriptors up to 3 are taken, and the kernel gives the lowest free one. So no result has to be kept. */
const [PATH_FD, RULESET_FD] = [4, 5];

export function landlockCalls(rules: readonly LandlockRule[], abi: number, orExit: number): Call[] {
  const handled = abi >= 3 ? EVERYTHING : EVERYTHING & ~RIGHT.truncate;
  const attributes = abi >= FULL_ABI ? pack([8, handled], [8, 0], [8, SCOPES]) : pack([8, handled]);
  const open = (path: string, status?: number): Call[] => [
    { call: "close", args: [PATH_FD] },
    { call: "openat", args: [AT_FDCWD, path, O_PATH_CLOEXEC], orExit: status },
  ];
  const add = ({ path, rights, optional }: LandlockRule): Call[] => [
    ...open(path, optional ? undefined : orExit),
    {
      call: "landlock_add_rule",
      args: [RULESET_FD, RULE_PATH_BENEATH, pack([8, rights & handled], [4, PATH_FD]), 0],
      orExit: optional ? undefined : orExit,
    },
  ];
  return [
    { call: "close", args: [RULESET_FD] },
    ...open("/", orExit),
    { call: "landlock_create_ruleset", args: [attributes, attributes.length, 0], orExit },
    ...rules.flatMap(add),
    { call: "landlock_restrict_self", args: [RULESET_FD, 0], orExit },
  ];
}

/** Exits with the kernel's Landlock ABI, or with 0 when it has none. */
export const ASK_ABI: readonly Call[] = [
  { call: "landlock_create_ruleset", args: [0, 0, 1], orExit: 0 },
  { call: "exit_group", args: [{ result: true }] },
];
