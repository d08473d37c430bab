const FILE_HEADER = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)/;

/**
 * Every path that an `apply_patch` text adds, changes, deletes or moves to. Codex also reads an indented header,
 * except within an update, where a leading space starts a line of context.
 */
export function pathsOfPatch(patch: string): string[] {
  let updating = false;
  return patch.split("\n").flatMap((line) => {
    const name = updating && line.startsWith(" ") ? undefined : line.match(FILE_HEADER)?.[1];
    if (name !== undefined) updating = /Update File|Move to/.test(line.slice(0, line.indexOf(":")));
    return name ?? [];
  });
}
