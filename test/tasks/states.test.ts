import { expect } from "vitest";
import { TASK_STATES, TASK_TRANSITIONS } from "../../src/tasks/lifecycle.ts";
import { dispatch, plan } from "../support/tasks.ts";
import { test } from "../support/world.ts";

test("the table is the documented one", () => {
  const rows = Object.values(TASK_TRANSITIONS).map(
    ({ from, to, command, who }) => `${from} > ${to}: ${command} by ${who}`,
  );
  expect(rows).toEqual([
    "queued > assigned: task dispatch by coordinator",
    "assigned > running: task start by worker",
    "running > reported: task report by worker",
    "reported > accepted: task accept by coordinator",
    "reported > correction: task audit by coordinator",
    "reported > blocked: task audit by coordinator",
    "assigned,running > blocked: task revoke by coordinator,worker",
    "running > blocked: task rotate by coordinator,worker",
    "assigned,running > blocked: null by ",
    "correction,blocked > queued: task retry by coordinator",
    "accepted > correction: null by ",
    "queued,assigned,running,reported,correction,blocked > stopped: task stop by coordinator",
    "stopped,accepted > queued: task reopen by coordinator",
  ]);
});

/** Each way leaves the task with a worktree, so that a worker can be the one who asks. */
const ROUTES = {
  assigned: [],
  running: ["start"],
  reported: ["start", "finish"],
  accepted: ["start", "finish", "accept"],
  correction: ["start", "report", "audit"],
  blocked: ["revoke"],
  queued: ["revoke", "retry"],
  stopped: ["stop"],
};

async function reach(repo, task, state) {
  plan(repo, { [task]: {} });
  const worker = await dispatch(repo, task);
  for (const step of ROUTES[state]) {
    if (step === "start") await worker.run(...worker.startArgs());
    else if (step === "finish" || step === "report") await worker[step]();
    else if (step === "audit") await repo.refused("AUDIT_FAILED", "task", "audit", task);
    else await repo.run("task", step, task);
  }
  return worker;
}

const MOVES = [...new Map(Object.values(TASK_TRANSITIONS).map((move) => [move.command, move])).values()].filter(
  ({ command }) => command,
);

function argsOf({ command }, worker) {
  if (command === "task start") return worker.startArgs();
  return command === "task report" ? worker.reportArgs("FINISHED", "Another") : [...command.split(" "), worker.task];
}

function codeFor({ command, who }, role, state) {
  const isRevoked = ["queued", "blocked", "stopped"].includes(state);
  if (command === "task report" && isRevoked) return "STALE_EPOCH";
  if (!who.includes(role))
    return role === "worker" ? "NOT_COORDINATOR" : command === "task start" ? "CONTEXT_MISMATCH" : "NOT_WORKER";
  return command === "task start" && state === "running" ? "LEASE_CONFLICT" : "INVALID_TASK_STATE";
}

test.for(TASK_STATES)("every command, by either role, on a task that is %s", async (state, { repo }) => {
  const stateOf = async ({ task }) => (await repo.run("task", "show", task)).state;
  const untouched = await reach(repo, "untouched", state);
  for (const [place, move] of MOVES.entries()) {
    for (const role of ["coordinator", "worker"]) {
      const folderOf = (worker) => (role === "worker" ? worker : repo);
      if (!move.from.includes(state) || !move.who.includes(role)) {
        await folderOf(untouched).refused(codeFor(move, role, state), ...argsOf(move, untouched));
        continue;
      }
      const worker = await reach(repo, `${role}-${place}`, state);
      await folderOf(worker).run(...argsOf(move, worker));
      // An audit that passes decides nothing.
      expect(await stateOf(worker), `${move.command} by the ${role}`).toBe(
        move.command === "task audit" ? state : move.to,
      );
    }
  }
  expect(await stateOf(untouched)).toBe(state);
});
