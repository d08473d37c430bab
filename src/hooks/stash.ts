import { commandsOf } from "./shell-words.ts";

/** Words that run the rest of their command. */
const WRAPPER = /^(command|builtin|exec|env|time|timeout|nice|sudo|nohup|xargs|then|do|else|elif|if|while|until|[!{])$/;
/** An assignment, or a wrapper's flag or number. */
const SETTING = /^(\w+=|-|\d)/;
const SCRIPTS_FOLLOWED = 4;

/** Whether a shell script would push onto the stash, or take from it without naming an entry. */
export function usesStash(script: string, depth = 0): boolean {
  if (depth > SCRIPTS_FOLLOWED || !script.includes("stash")) return false;
  return commandsOf(script).some((words) => {
    const [program = "", ...args] = words.slice(words.findIndex((word) => !WRAPPER.test(word) && !SETTING.test(word)));
    const name = program.slice(program.lastIndexOf("/") + 1);
    if (name === "eval") return usesStash(args.join(" "), depth + 1);
    if (!/^(ba|z|da|k)?sh$/.test(name)) return name === "git" && isStashCall(args);
    const flag = args.findIndex((arg) => /^-\w+$/.test(arg) && arg.includes("c"));
    return flag >= 0 && usesStash(args[flag + 1] ?? "", depth + 1);
  });
}

function isStashCall(args: readonly string[]): boolean {
  const at = args.findIndex(
    (arg, index) => !arg.startsWith("-") && !/^(-[cC]|--git-dir|--work-tree)$/.test(args[index - 1] ?? ""),
  );
  const [verb, action = "", ...rest] = args.slice(at);
  const namesEntry =
    /^(apply|pop|drop)$/.test(action) && rest.some((arg) => /^(stash@\{.+\}|[0-9a-f]{7,64})$/.test(arg));
  return verb === "stash" && !/^(list|show|create|-h|--help)$/.test(action) && !namesEntry;
}
