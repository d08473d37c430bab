// Scripted agents work the example plan in a temporary clone, with the built CLI. Usage: npm run demo [-- <repository>]

import assert from "node:assert/strict";
import { execFile, execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { styleText } from "node:util";
import { makeDemoProject } from "./demo/project.ts";
import { CLI, makeScratch, PROJECT, writeFiles } from "./scratch.ts";

const COLOURS = { you: "white", ann: "cyan", bob: "magenta" } as const;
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

/** On the terminal itself, so that its live view shows. */
function run(...args: string[]): void {
  show("you", ["hedgerow", "run", ...args]);
  const { status } = spawnSync(process.execPath, [CLI, "run", ...args], {
    cwd: main,
    env: scratch.env,
    stdio: "inherit",
  });
  assert.equal(status, 0, `hedgerow run exited with ${status}`);
}

async function workThePlan(): Promise<void> {
  heading("1. The plan is four Markdown files");
  show("you", ["cat", ".hedgerow/tasks/cli.md"], fs.readFileSync(path.join(main, ".hedgerow/tasks/cli.md"), "utf8"));
  await hedgerow("you", ["task", "list"]);

  heading("2. Three workers run at once. All say that they are done, and two are not believed");
  run("--jobs", "3");
  await hedgerow("you", ["task", "show", "names"]);

  heading("3. The accepted work waits for you to read it, and only then moves main");
  git("log", "--oneline", "--no-merges", "main..hedgerow/review");
  run("--land");
  const greeting = execFileSync(process.execPath, ["greeter/cli.cjs", "Ada", "Bob", "Cy"], {
    cwd: main,
    encoding: "utf8",
  });
  show("you", ["node", "greeter/cli.cjs", "Ada", "Bob", "Cy"], greeting);
}

async function workByHand(): Promise<void> {
  heading("4. Agents that you steer yourself get a session each, and stay off each other's files");
  await hedgerow("you", ["session", "create", "ann", "--claim", "greeter/*.cjs"]);
  await hedgerow("you", ["session", "create", "bob"]);
  await hedgerow("bob", ["session", "claim", "greeter/greet.cjs"], 3);
  edit("ann", "greeter/greet.cjs", 'exports.greet = (name) => "Hi, " + name;\n');
  edit("bob", "greeter/README.md", "Greets people.\n");
  await Promise.all([
    hedgerow("ann", ["commit", "--all", "-m", "Be less formal"]),
    hedgerow("bob", ["commit", "--all", "-m", "Say less"]),
  ]);

  heading("5. A session closes only once its work is merged, and discarded work comes back");
  await hedgerow("you", ["session", "close", "ann"], 3);
  git("merge", "--quiet", "--squash", "ann");
  git("commit", "--quiet", "-m", "Be less formal (squashed)");
  await hedgerow("you", ["session", "close", "ann"]);
  const [notes, idea] = ["greeter/ideas.txt", "Greet in other languages.\n"];
  edit("bob", notes, idea);
  await hedgerow("you", ["session", "discard", "bob"]);
  await hedgerow("you", ["session", "restore", "bob"]);
  const restored = fs.readFileSync(path.join(folderOf("bob"), notes), "utf8");
  show("bob", ["cat", notes], restored);
  assert.equal(restored, idea);
}

async function play(): Promise<void> {
  // Slow enough to follow on a terminal.
  makeDemoProject(scratch, source, process.stdout.isTTY ? 2500 : 0);
  console.log(`Scripted agents work in a temporary clone of ${source}.`);
  await workThePlan();
  await workByHand();
  console.log(`\n${paint("green", "Done.")} No agent collided with another, and no work was lost.`);
}

try {
  await play();
} catch (error) {
  console.error(`\nThe demo stopped: ${(error as Error).message}`);
  process.exitCode = 1;
} finally {
  await scratch.remove();
}
