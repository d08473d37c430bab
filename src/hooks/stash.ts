const HEREDOC = /<<-?\s*(['"]?)(\w+)\1(.*)\n(?:.*\n)*?\s*\2$/gm;
const TOKEN = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;&|()`])+|[;&|()`\n]/gs;
const PREFIX = /^(\w+=.*|command|builtin|exec|env|time|sudo|nohup|then|do|else|elif|if|while|until|[!{])$/;

/** The simple commands of a shell line, as unquoted words. It is enough to find a habit, and no defence against intent. */
function commandsOf(line: string): string[][] {
  const commands: string[][] = [[]];
  let inComment = false;
  for (const [token] of line.replace(HEREDOC, "$3").replaceAll("\\\n", " ").matchAll(TOKEN)) {
    inComment = token !== "\n" && (inComment || token.startsWith("#"));
    if (inComment) continue;
    if (/^[;&|()`\n]$/.test(token)) commands.push([]);
    else commands.at(-1)?.push(token.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs, "$1$2$3"));
  }
  return commands.map((words) => words.slice(words.findIndex((word) => !PREFIX.test(word))));
}

/** Whether a shell line would push onto the stash, or take from it without naming an entry. */
export function usesStash(line: string): boolean {
  if (!line.includes("stash")) return false;
  return commandsOf(line).some(([program = "", ...args]) => {
    if (/(^|\/)(ba|z|da)?sh$/.test(program))
      return usesStash(args[args.findIndex((arg) => /^-\w*c$/.test(arg)) + 1] ?? "");
    if (!/(^|\/)git$/.test(program)) return false;
    const at = args.findIndex(
      (arg, index) => !arg.startsWith("-") && !/^(-[cC]|--git-dir|--work-tree)$/.test(args[index - 1] ?? ""),
    );
    const [verb, action = "", ...rest] = args.slice(at);
    const namesEntry =
      /^(apply|pop|drop)$/.test(action) && rest.some((arg) => /^(stash@\{.+\}|[0-9a-f]{7,64})$/.test(arg));
    return verb === "stash" && !/^(list|show|create|-h|--help)$/.test(action) && !namesEntry;
  });
}
