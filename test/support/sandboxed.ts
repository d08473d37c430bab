import { processesIn } from "../../src/host/processes.ts";
import { test as anywhere, hasProgram, until } from "./world.ts";

export const hasBubblewrap = process.platform === "linux" && hasProgram("bwrap");

/** A session of its own, with a sibling to be kept from. */
export const test = anywhere.extend({
  ann: async ({ repo }, use) => use(await repo.session("ann")),
  bob: async ({ repo }, use) => use(await repo.session("bob")),
});

/** Starts `session run` in a session's worktree, with its result as JSON. */
export function inside(session, argv, flags = [], options = {}) {
  return session.start(["session", "run", "--json", ...flags, "--", ...argv], options);
}

export const COMPATIBILITY = ["--runtime-policy", "compatibility"];

/** Starts a script with the system's tools. It stops at the first command that fails. */
export function startScript(session, script, ...flags) {
  return inside(session, ["sh", "-ec", script], [...COMPATIBILITY, ...flags]);
}

/** Waits for a run that must succeed, and returns its result. */
export async function succeeded(running) {
  const { status, json } = await running;
  if (status !== 0) throw new Error(`The sandbox ended with ${status}: ${JSON.stringify(json)}`);
  return json;
}

export function script(session, text, ...flags) {
  return succeeded(startScript(session, text, ...flags));
}

/** The value of a JavaScript expression inside. In it, `attempt` gives "ok" or an error's code. */
export async function evaluate(session, expression, flags = [], options = {}) {
  const program = `const attempt = (work) => { try { work(); return "ok"; } catch (error) { return error.code; } };
    Promise.resolve(${expression}).then((value) => { console.log(JSON.stringify(value)); process.exit(); })`;
  return JSON.parse((await succeeded(inside(session, ["node", "-e", program], flags, options))).stdout);
}

/** Shell code that says it has come this far, and waits for `resume`. The ignored folder keeps both out of Git. */
export const pause = (name = "") =>
  `mkdir -p node_modules; : > node_modules/paused${name}; until [ -e node_modules/resume${name} ]; do sleep 0.02; done`;
export const paused = (session, name = "") => until(() => session.exists(`node_modules/paused${name}`));
export const resume = (session, name = "") => session.write({ [`node_modules/resume${name}`]: "" });

export function untilNoProcessIn(session) {
  return until(async () => (await processesIn([session.dir])).length === 0);
}
