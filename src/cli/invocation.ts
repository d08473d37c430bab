import path from "node:path";
import { type CommandName, spellings } from "../commands/catalog.ts";
import { Refusal } from "../contract/refusal.ts";
import { didYouMean, nearest } from "../contract/wording.ts";

/** A command line, split into what every command shares and what is one command's own. */
export interface Invocation {
  /** The words that name the command or group, as typed. */
  words: string[];
  name: CommandName | undefined;
  args: string[];
  cwd: string;
  json: boolean;
  help: boolean;
  version: boolean;
}

export const HELP_FLAGS = ["--help", "-h"];

export function isGroup(word: string): boolean {
  return [...spellings().keys()].some((spelling) => spelling.startsWith(`${word} `));
}

export function wantsJson(argv: readonly string[]): boolean {
  return argv.slice(0, argv.includes("--") ? argv.indexOf("--") : undefined).includes("--json");
}

export function splitInvocation(argv: readonly string[], cwd: string): Invocation {
  const names = spellings();
  const call: Invocation = {
    words: [],
    name: undefined,
    args: [],
    cwd,
    json: wantsJson(argv),
    help: false,
    version: false,
  };
  const rest = [...argv].reverse();
  for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
    const [first] = call.words;
    const needsWord = first === undefined || (call.words.length === 1 && !call.name && isGroup(first));
    if (arg === "--") return { ...call, args: [...call.args, arg, ...rest.reverse()] };
    // They stay in a command's arguments, where they show that the option before them has no value.
    if (call.name && (arg === "--json" || arg === "-C")) call.args.push(arg);
    if (arg === "--json") continue;
    // After a command's name it may be an option's value, which only the command's flags can tell.
    if (HELP_FLAGS.includes(arg) && call.name) call.args.push(arg);
    else if (HELP_FLAGS.includes(arg) || (arg === "help" && first === undefined)) call.help = true;
    else if ((arg === "--version" || arg === "-V") && first === undefined) call.version = true;
    else if (arg === "-C") call.cwd = path.resolve(call.cwd, rest.pop() ?? missingFolder());
    else if (arg === "--session" && !call.name) call.args.push(arg, ...rest.splice(-1));
    else if (!needsWord || arg.startsWith("-")) call.args.push(arg);
    else {
      call.words.push(arg);
      call.name = names.get(call.words.join(" "));
    }
  }
  return call;
}

function missingFolder(): never {
  throw new Refusal("MISSING_ARGUMENT", "-C needs a folder");
}

export function unknownCommand({ words, args }: Invocation): Refusal {
  const all = [...spellings().keys()];
  const typed = words.join(" ");
  if (words.length === 0) {
    const [option = ""] = args;
    if (/^--($|session\b)/.test(option)) return new Refusal("MISSING_ARGUMENT", "Name a command");
    const guess = didYouMean(option, ["--help", "--version", "--json"]);
    return new Refusal("INVALID_ARGUMENT", `Unknown option ${option}${guess || ". A command comes first"}`);
  }
  if (words.length === 1 && isGroup(typed)) {
    const verbs = all.filter((name) => name.startsWith(`${typed} `)).map((name) => name.slice(typed.length + 1));
    return new Refusal("MISSING_ARGUMENT", `${typed} needs one of ${verbs.join(", ")}`, {
      next: [{ id: "read-help", why: "See what each does", argv: [typed, "--help"] }],
    });
  }
  // "claim" most likely means "session claim", and "sesion create" means "session create".
  const withNext = [typed, args[0]].join(" ");
  const suggestion =
    all.find((name) => name.endsWith(` ${typed}`)) ??
    (words.length === 1 && args[0]
      ? nearest(
          withNext,
          all.filter((name) => name.includes(" ")),
        )
      : undefined) ??
    nearest(typed, all);
  return new Refusal(
    "UNKNOWN_COMMAND",
    `There is no command "${typed}"${suggestion ? `. Did you mean ${suggestion}?` : ""}`,
    {
      details: { suggestion: suggestion ?? null },
      next: [
        {
          id: "read-help",
          why: suggestion ? "See how to call it" : "See the commands",
          argv: [...(suggestion?.split(" ") ?? []), "--help"],
        },
      ],
    },
  );
}
