import { shellLine } from "../host/programs.ts";

const SHEBANG = "#!/bin/sh\n";
const BEGIN = "# Written by `hedgerow init --git-hooks`, and removed by `hedgerow init --remove`.";
const END = "# End of Hedgerow's lines.";
const OWN_LINES = new RegExp(`^${BEGIN}\n.*?^${END}\n`, "ms");

export function hasOwnLines(script: string | undefined): boolean {
  return OWN_LINES.test(script ?? "");
}

/** Puts Hedgerow's lines into a script, or with none takes them out. What the user has added around them stays. */
export function withOwnLines(script: string, lines: readonly string[]): string {
  const block = lines.length === 0 ? "" : [BEGIN, ...lines, END, ""].join("\n");
  const edited = script === "" ? SHEBANG + block : script.replace(OWN_LINES, () => block);
  return edited === SHEBANG && (script === "" || hasOwnLines(script)) ? "" : edited;
}

function checkLines(name: string, launcher: readonly string[]): string[] {
  const check = shellLine([...launcher, "git-hook", name]);
  if (name === "pre-commit") return [`${check} </dev/null || exit 1`];
  if (name !== "pre-push") return [];
  // Standard input is read, so it is set up again for whatever runs next.
  return ["refs=$(cat)", `printf '%s\\n' "$refs" | ${check} || exit 1`, '[ -z "$refs" ] || exec <<EOF', "$refs", "EOF"];
}

/** Git LFS cannot add its pre-push hook where there is one already, and without it a push leaves the large files behind. */
const UPLOAD_LFS = `[ ! -d "$(git rev-parse --git-common-dir)/lfs/objects" ] || printf '%s\\n' "$refs" | git lfs pre-push "$@" || exit 1`;

/** For a hook in Git's own folder. */
export function directLines(name: string, launcher: readonly string[]): string[] {
  return [...checkLines(name, launcher), ...(name === "pre-push" ? [UPLOAD_LFS] : [])];
}

/** For a hook in `relayFolder`, which ends by running the one that Git would have run without that folder. */
export function relayLines(name: string, launcher: readonly string[], relayFolder: string): string[] {
  return [
    ...checkLines(name, launcher),
    `folder=$(git config --type=path --get-all core.hooksPath | grep -vxF ${shellLine([relayFolder])} | tail -n 1)`,
    `hook="\${folder:-$(git rev-parse --git-common-dir)/hooks}/${name}"`,
    '[ ! -x "$hook" ] || exec "$hook" "$@"',
    ...(name === "pre-push" ? [UPLOAD_LFS] : []),
  ];
}
