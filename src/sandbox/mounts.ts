import { isWithin } from "../host/files.ts";

export type Mount =
  | { kind: "read-only" | "writable"; target: string; source: string; isFile: boolean }
  | { kind: "link"; target: string; source: string }
  | { kind: "scratch" | "hidden" | "proc" | "dev"; target: string };

/** Hedgerow's own places inside the sandbox. */
export const INSIDE = {
  bin: "/run/hedgerow/bin",
  entry: "/run/hedgerow/entry",
  files: "/run/hedgerow/files",
  git: "/run/hedgerow/git",
  hooks: "/run/hedgerow/hooks",
  launcher: "/run/hedgerow/launcher",
  objects: "/run/hedgerow/objects",
  socket: "/run/hedgerow/launcher/socket",
  home: "/home/hedgerow",
  sharedHome: "/home/hedgerow-shared",
} as const;

export interface MountFacts {
  /** The host's programs and data, all read-only. */
  runtime: readonly Mount[];
  /** The worktree, its Git folder and the homes. A later one wins at the same path. */
  own: readonly Mount[];
  /** What must stay absent even where it lies inside a runtime folder, as a repository under /usr/src does. */
  secret: readonly string[];
}

function depthOf({ target }: Mount): number {
  return target.split("/").length;
}

/** The one list from which bubblewrap's arguments and Landlock's rules are derived. Parents come before what they hold. */
export function planMounts({ runtime, own, secret }: MountFacts): Mount[] {
  const folders = runtime.filter((mount) => mount.kind === "read-only" && !mount.isFile);
  const holderOf = (target: string): Mount | undefined =>
    folders.find((folder) => folder.target !== target && isWithin(folder.target, target));
  const hidden = secret.filter((target) => holderOf(target)).map((target): Mount => ({ kind: "hidden", target }));
  const isNeeded = ({ target }: Mount): boolean =>
    !holderOf(target) || hidden.some((folder) => isWithin(folder.target, target));
  const exposesSecret = ({ target }: Mount): boolean => secret.includes(target);

  const base: Mount[] = [
    { kind: "proc", target: "/proc" },
    { kind: "dev", target: "/dev" },
    { kind: "scratch", target: "/tmp" },
  ];
  const all = [...base, ...hidden, ...runtime.filter((mount) => isNeeded(mount) && !exposesSecret(mount)), ...own];
  return [...new Map(all.map((mount) => [mount.target, mount])).values()].sort((a, b) => depthOf(a) - depthOf(b));
}

export function mountArguments(mount: Mount): string[] {
  switch (mount.kind) {
    case "read-only":
      return ["--ro-bind", mount.source, mount.target];
    case "writable":
      return ["--bind", mount.source, mount.target];
    case "link":
      return ["--symlink", mount.source, mount.target];
    case "scratch":
    case "hidden":
      return ["--tmpfs", mount.target];
    case "proc":
    case "dev":
      return [`--${mount.kind}`, mount.target];
  }
}
