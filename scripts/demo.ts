// Three scripted agents drive the built CLI on a temporary clone. Usage: npm run demo [-- <repository>]

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { styleText } from "node:util";
import { CLI, makeScratch, PROJECT, writeFiles } from "./scratch.ts";

const COLOURS = { you: "white", api: "cyan", docs: "magenta", spike: "yellow" } as const;
type Actor = keyof typeof COLOURS;

const source = process.argv[2] ? path.resolve(process.env.INIT_CWD ?? ".", process.argv[2]) : PROJECT;
const scratch = makeScratch("demo");
const main = path.join(scratch.dir, "project");
const colour = process.stdout.isTTY && !process.env.NO_COLOR;

function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return colour ? styleText(style, text, { validateStream: false }) : text;
}

function heading(text: string): void {
  console.log(`\n${paint(["bold", "underline"], text)}`);
}

function folderOf(actor: Actor): string {
  return actor === "you" ? main : path.join(`${main}.worktrees`, actor);
}

function show(actor: Actor, command: string[], output = ""): void {
  const typed = command.map((word) => (/[ *]/.test(word) ? `'${word}'` : word)).join(" ");
  console.log(`\n${paint(COLOURS[actor], `${actor} $`)} ${paint("bold", typed)}`);
  if (output) console.log(output.replaceAll(`${scratch.dir}${path.sep}`, "").trimEnd().replace(/^/gm, "  "));
}

/** Shows a command with its output once it has ended, and stops the demo unless it exits with `expected`. */
async function hedgerow(actor: Actor, args: string[], expected = 0): Promise<void> {
  const env = { ...scratch.env, USER: actor, FORCE_COLOR: colour ? "1" : "0" };
  const [status, output] = await new Promise<[unknown, string]>((resolve) =>
    execFile(process.execPath, [CLI, ...args], { cwd: folderOf(actor), env }, (error, stdout, stderr) =>
      resolve([error ? error.code : 0, stdout + stderr]),
    ),
  );
  show(actor, ["hedgerow", ...args], output);
  assert.equal(status, expected, `hedgerow ${args.join(" ")} exited with ${status}`);
}

function git(...args: string[]): void {
  show("you", ["git", ...args], scratch.git(main, ...args));
}

function edit(actor: Actor, file: string, text: string): void {
  writeFiles(folderOf(actor), { [file]: text });
  console.log(`\n${paint(COLOURS[actor], actor)} ${paint("dim", `writes ${file}`)}`);
}

function cloneSource(): void {
  scratch.git(scratch.dir, "clone", "--quiet", source, main);
  // The same story must work whatever the source has checked out or configured.
  scratch.git(main, "remote", "remove", "origin");
  scratch.git(main, "checkout", "--quiet", "-B", "main");
  writeFiles(main, { "hedgerow.json": JSON.stringify({ verify: "node --check greeter/src/greet.cjs" }) });
  scratch.git(main, "add", "--force", "hedgerow.json");
  scratch.git(main, "commit", "--quiet", "--allow-empty", "-m", "Start the demo");
}

async function play(): Promise<void> {
  cloneSource();
  console.log(`Three agents (api, docs and spike) work in a temporary clone of ${source}.`);

  heading("1. Each agent gets a worktree and a branch, and claims its files");
  await hedgerow("you", ["session", "create", "api", "--label", "Add greet()", "--claim", "greeter/src/"]);
  await hedgerow("you", ["session", "create", "docs", "--label", "Explain it", "--claim", "greeter/*.md"]);
  await hedgerow("you", ["session", "create", "spike", "--label", "Try a cache"]);

  heading("2. A claim on another agent's file is refused");
  await hedgerow("spike", ["session", "claim", "greeter/src/greet.cjs"], 3);
  await hedgerow("spike", ["session", "claim", "greeter/cache/"]);

  heading("3. All three commit at the same time");
  edit("api", "greeter/src/greet.cjs", 'exports.greet = (name) => "Hello, " + name;\n');
  edit("docs", "greeter/usage.md", "Call `greet(name)`.\n");
  edit("spike", "greeter/cache/cache.cjs", "exports.cache = new Map();\n");
  await Promise.all([
    hedgerow("api", ["commit", "--all", "-m", "Add greet()"]),
    hedgerow("docs", ["commit", "--all", "-m", "Explain greet()"]),
    hedgerow("spike", ["commit", "--all", "-m", "Sketch a cache"]),
  ]);
  await hedgerow("you", ["status"]);

  heading("4. A session closes only once its work is merged: by the queue, or by hand, even as a squash");
  await hedgerow("you", ["session", "close", "api"], 3);
  await hedgerow("you", ["land", "api"]);
  git("merge", "--quiet", "--squash", "docs");
  git("commit", "--quiet", "-m", "Explain greet() (squashed)");
  await hedgerow("you", ["session", "close", "docs"]);

  heading("5. Discarded work comes back, with the files that were never committed");
  const [notes, idea] = ["greeter/cache/notes.txt", "Evict the oldest name first.\n"];
  edit("spike", notes, idea);
  await hedgerow("you", ["session", "discard", "spike"]);
  await hedgerow("you", ["trash", "list"]);
  await hedgerow("you", ["session", "restore", "spike"]);
  const restored = fs.readFileSync(path.join(folderOf("spike"), notes), "utf8");
  show("spike", ["cat", notes], restored);
  assert.equal(restored, idea);

  heading("6. The freed file is taken up to date, and a change that fails the check does not land");
  await hedgerow("spike", ["session", "claim", "greeter/src/greet.cjs", "--wait", "--sync"]);
  edit("spike", "greeter/src/greet.cjs", "exports.greet = (name) => cached(name;\n");
  await hedgerow("spike", ["commit", "--all", "-m", "Cache greetings"]);
  await hedgerow("you", ["land", "spike"], 3);
  edit(
    "spike",
    "greeter/src/greet.cjs",
    'const { cache } = require("../cache/cache.cjs");\nexports.greet = (name) => cache.get(name) ?? "Hello, " + name;\n',
  );
  await hedgerow("spike", ["commit", "--all", "-m", "Fix the cached greeting"]);
  await hedgerow("you", ["land", "spike", "--squash"]);
  git("log", "--oneline", "-3");

  console.log(`\n${paint("green", "Done.")} No agent collided with another, and no work was lost.`);
}

try {
  await play();
} catch (error) {
  console.error(`\nThe demo stopped: ${(error as Error).message}`);
  process.exitCode = 1;
} finally {
  scratch.remove();
}
