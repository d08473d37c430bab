import fs from "node:fs";
import path from "node:path";
import { entryAt, isWithin, realPath } from "../host/files.ts";
import { findProgram } from "../host/programs.ts";
import type { Repo } from "../ownership/repo.ts";
import { readOnly } from "./binds.ts";
import { INSIDE, type Mount } from "./mounts.ts";
import type { Policy } from "./policy.ts";
import { unavailable } from "./probe.ts";
import { closureOf } from "./tools.ts";

export interface Runtime {
  mounts: Mount[];
  /** The folders of PATH inside. */
  path: string[];
  /** The declared tools, by name. */
  tools: Map<string, string>;
}

const DEFAULT_TOOLS = { required: ["git", "sh", "env"], ifPresent: ["npm", "npx", "pnpm"] };

const CERTIFICATES_AND_RESOLVER = [
  "/etc/ssl/certs",
  "/etc/ssl/cert.pem",
  "/etc/ssl/openssl.cnf",
  "/etc/pki/tls/certs",
  "/etc/pki/ca-trust",
  "/usr/share/ca-certificates",
  "/usr/local/share/ca-certificates",
  "/etc/resolv.conf",
  "/etc/hosts",
  "/etc/nsswitch.conf",
  "/etc/localtime",
  "/etc/ld.so.cache",
];
const TERMINAL_DATA = ["/lib/terminfo", "/usr/share/terminfo", "/etc/terminfo"];

const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt"];
const NIXOS_FOLDERS = [
  "/nix/store",
  "/nix/var/nix/profiles",
  "/run/current-system",
  "/etc/profiles",
  "/etc/static",
  "/bin",
  "/usr/bin",
];
/** Not all of /etc, where a user who is root could read passwords and keys. */
const SYSTEM_SETTINGS = [
  "/etc/alternatives",
  "/etc/fonts",
  "/etc/inputrc",
  "/etc/mime.types",
  "/etc/os-release",
  "/etc/protocols",
  "/etc/services",
  "/etc/terminfo",
];

export function systemFolders(isNixOS: boolean): string[] {
  return [...(isNixOS ? NIXOS_FOLDERS : SYSTEM_FOLDERS), ...SYSTEM_SETTINGS];
}

/** Where /bin is a link into /usr, it stays one. */
function mirror(folder: string): Mount[] {
  const isTopLink = path.dirname(folder) === "/" && entryAt(folder)?.isSymbolicLink();
  return isTopLink ? [{ kind: "link", source: fs.readlinkSync(folder), target: folder }] : readOnly(folder);
}

/** `isWritable` tells the paths that some sandbox can write. A tool there is not looked into, and a folder there is not mounted. */
export async function findRuntime(
  repo: Repo,
  policy: Policy,
  secret: readonly string[],
  isWritable: (file: string) => boolean,
): Promise<Runtime> {
  const hostPath = (repo.env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && fs.existsSync(folder) && !isWritable(realPath(folder)));
  const scope = { ...repo, env: { ...repo.env, PATH: hostPath.join(path.delimiter) } };
  const [node = "node", script = ""] = repo.launcher;
  const tools = new Map([["node", realPath(node)]]);
  const mounts = [
    ...CERTIFICATES_AND_RESOLVER.flatMap((file) => readOnly(file)),
    ...(isWritable(script) ? [] : readOnly(path.dirname(script))),
  ];

  const wanted = new Set([
    node,
    ...DEFAULT_TOOLS.required,
    ...policy.tools,
    ...DEFAULT_TOOLS.ifPresent.filter((name) => findProgram(scope, name)),
    "/bin/sh",
    "/usr/bin/env",
  ]);
  const links: Mount[] = [];
  const seen = new Set<string>();
  const needed = new Set<string>();
  for (const name of wanted) {
    const found = findProgram(scope, name);
    if (!found) throw unavailable(`tool:${name}`, `The tool ${name} was not found. Install it, or put it on PATH`);
    const program = realPath(found);
    if (!tools.has(path.basename(name))) tools.set(path.basename(name), program);
    if (isWritable(program)) continue;
    // Scripts and hooks name these by their absolute paths.
    if (path.isAbsolute(name) && name !== program) links.push({ kind: "link", source: program, target: name });
    if (seen.has(program)) continue;
    seen.add(program);
    const { paths, interpreters } = await closureOf(scope, program);
    for (const file of paths) needed.add(file);
    for (const interpreter of interpreters.filter((other) => !tools.has(other))) wanted.add(interpreter);
  }
  mounts.push(...[...needed].flatMap((file) => readOnly(file)));
  const bin = [...tools].map(
    ([name, program]): Mount => ({ kind: "link", source: program, target: `${INSIDE.bin}/${name}` }),
  );
  if (policy.runtime === "strict")
    return {
      mounts: [
        ...mounts,
        ...(repo.env.TERM ? TERMINAL_DATA.flatMap((folder) => readOnly(folder)) : []),
        ...links,
        ...bin,
      ],
      path: [INSIDE.bin],
      tools,
    };

  const system = systemFolders(entryAt("/etc/NIXOS") !== undefined).flatMap(mirror);
  const isInSystem = (file: string): boolean => system.some(({ target }) => isWithin(target, file));
  // A folder of tools may lie in the user's home, but may not be it, or hold it or the repository.
  const usable = hostPath.filter((folder) => !secret.some((hidden) => isWithin(realPath(folder), hidden)));
  const userTools = usable
    .flatMap((folder) => [folder, ...(path.basename(folder) === "bin" ? [path.resolve(folder, "../lib")] : [])])
    .flatMap((folder) => readOnly(folder));
  const others = [...mounts, ...userTools, ...links].filter(
    ({ target }) => !isInSystem(target) || secret.some((hidden) => isWithin(hidden, target)),
  );
  return { mounts: [...system, ...others, ...bin], path: [INSIDE.bin, ...usable], tools };
}
