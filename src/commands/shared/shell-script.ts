import * as v from "valibot";
import { type Command, defineCommand } from "../../contract/command.ts";
import { required } from "../../contract/fields.ts";

const Shell = v.picklist(["bash", "zsh", "fish"], "must be bash, zsh or fish");
const input = { shell: required(Shell, "The shell") };

/** A command that prints a script for the user's shell to load. */
export function shellScriptCommand(
  scripts: Record<v.InferOutput<typeof Shell>, string>,
  words: Pick<Command, "summary" | "description">,
): Command<typeof input, { shell: string; script: string }> {
  return defineCommand({
    ...words,
    effect: "read",
    input,
    positional: "shell",
    result: v.object({ shell: v.string(), script: v.string() }),
    codes: [],
    run: async (_ctx, { shell }) => ({ shell, script: scripts[shell] }),
    view: ({ script }) => [{ verbatim: script }],
  });
}
