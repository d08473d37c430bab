import fc from "fast-check";
import { expect } from "vitest";
import { readFlags } from "../../src/cli/flags.ts";
import { splitInvocation, unknownCommand } from "../../src/cli/invocation.ts";
import { listCommands, loadCommand } from "../../src/commands/catalog.ts";
import { describeFields } from "../../src/contract/input.ts";
import { Refusal } from "../../src/contract/refusal.ts";
import { test } from "../support/world.ts";

async function read(typed) {
  const { name, args } = splitInvocation(typed.split(" "), "/");
  return readFlags(await loadCommand(name), args);
}

test.for([
  ["commit -am text", { all: true, message: "text" }],
  ["commit -mtext", { message: "text" }],
  ["commit --message=--json", { message: "--json" }],
  ["commit -m -fix", { message: "-fix" }],
  ["commit --json -C there -m text", { message: "text" }],
  ["--session ann session show", { session: "ann" }],
  ["session --session=ann show", { session: "ann" }],
  ["session create --label -V", { label: "-V" }],
  ["session create help", { branch: "help" }],
  ["session list --history --limit 5", { all: true, limit: 5 }],
  ["resource claim a -- --json -C", { resources: ["a", "--json", "-C"] }],
  ["session claim --resource a --json --mode read", { claims: [{ resource: "a", mode: "read" }] }],
])("%s is read as it was meant", async ([typed, input]) => {
  expect(await read(typed)).toEqual(input);
});

test.for([
  ["commit -m", "MISSING_ARGUMENT", "-m needs a value"],
  ["commit -m -a", "MISSING_ARGUMENT", "-m needs a value"],
  ["commit -m --json text", "MISSING_ARGUMENT", "-m needs a value"],
  ["commit -m -C there text", "MISSING_ARGUMENT", "-m needs a value"],
  ["session show --session --json", "MISSING_ARGUMENT", "--session needs a value"],
  ["commit", "MISSING_ARGUMENT", "--message is required"],
  ["session restore", "MISSING_ARGUMENT", "The session is required"],
  ["session claim --resource a --resource b --mode read", "MISSING_ARGUMENT", "its own --mode"],
  ["session update --mode read --force", "INVALID_ARGUMENT", "must directly follow"],
  ["commit -m text --version", "INVALID_ARGUMENT", "Unknown option --version"],
  ["commit --mesage text", "INVALID_ARGUMENT", "Did you mean --message?"],
  ["status --jsno", "INVALID_ARGUMENT", "Did you mean --json?"],
  ["status --json=1", "INVALID_ARGUMENT", "Unknown option --json=1"],
  ["status extra", "INVALID_ARGUMENT", 'Unexpected argument "extra"'],
  ["session list --all=no", "INVALID_ARGUMENT", "takes no value"],
  ["session list --limit 1.5", "INVALID_ARGUMENT", "--limit must be a whole number"],
  ["session show ann --session ann", "INVALID_ARGUMENT", "given twice"],
  ["completion tcsh", "INVALID_ARGUMENT", "The shell must be bash, zsh or fish"],
])("%s is refused with its cause", async ([typed, code, cause], { repo }) => {
  expect((await repo.refused(code, ...typed.split(" "))).message).toContain(cause);
});

test.for([
  ["stauts", "status"],
  ["STATUS", "status"],
  ["lgo", "log"],
  ["sesion create", "session create"],
  ["session craete", "session create"],
  ["claim", "session claim"],
  ["ls", null],
  ["", null],
])("the typo '%s' suggests %s", ([typed, suggestion]) => {
  const refusal = unknownCommand(splitInvocation(typed.split(" "), "/"));
  expect(refusal).toMatchObject({ code: "UNKNOWN_COMMAND", details: { suggestion } });
});

test("each -C starts from the one before", () => {
  expect(splitInvocation(["-C", "a", "status", "-C", "../b"], "/top").cwd).toBe("/top/b");
});

// No value leads out of the test's own folder.
const VALUES = [
  ...["", " ", "-", "--", ".", "a/../b", "*", "**", "a\nb", "é😀", "\u001b[2J", "__proto__", "constructor", "%s", "("],
  ...["0", "-1", "1e9", "9".repeat(400), "x".repeat(5000), "HEAD", "@{-1}", ":/", "main", "ann", "src/a.ts", ".git"],
];

test("any words either name a command or are refused", () => {
  const word = fc.constantFrom(...VALUES, "session", "trash", "claim", "help", "-C", "-h", "--session", "--json");
  fc.assert(
    fc.property(fc.array(fc.oneof(word, fc.string())), (argv) => {
      try {
        const call = splitInvocation(argv, "/");
        if (!call.name) throw unknownCommand(call);
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
      }
    }),
    { numRuns: 2000 },
  );
});

test("no arguments give INTERNAL_ERROR, or a code or field that the command does not declare", async ({ repo }) => {
  await repo.session("ann");
  const value = fc.constantFrom(...VALUES);
  const calls = (await listCommands())
    .filter(({ command }) => !command.needsTerminal)
    .map(({ name, command }) => {
      const options = describeFields(command.input)
        .filter(({ flag }) => !["follow", "wait"].includes(flag))
        .map(({ flag, type, choices, pair, value: kind }) => {
          const likely = choices.length > 0 ? choices : [kind === "session" ? "ann" : type === "number" ? "1" : "main"];
          const given = type === "boolean" ? fc.constant([]) : fc.tuple(fc.oneof(value, fc.constantFrom(...likely)));
          return given.map((words) =>
            [flag && `--${flag}`, ...words, ...(pair ? [`--${pair[1]}`, "read"] : [])].slice(flag ? 0 : 1),
          );
        });
      const argument = fc.oneof(fc.tuple(value), ...options, ...options);
      return fc.array(argument, { maxLength: 3 }).map((args) => [...name.split(" "), ...args.flat()]);
    });
  await fc.assert(
    fc.asyncProperty(fc.oneof(...calls), async (argv) => {
      const ann = repo.at("../repo.worktrees/ann");
      if (!ann.exists()) await repo.run("session", "restore", "ann").catch(() => repo.session("ann"));
      // `run` makes the assertions, and rejects with the envelope for a declared refusal.
      await ann.run(...argv).catch((error) => (error.ok === false ? error : Promise.reject(error)));
    }),
    { numRuns: 500, endOnFailure: true },
  );
});
