import { expect } from "vitest";
import { Session } from "./world.ts";

export function taskFile(stem, fields = {}, body = "## Outcomes\n- [ ] It works\n") {
  const all = { title: stem, scope: [stem], verify: "true", ...fields };
  const lines = Object.entries(all).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}: ${JSON.stringify(value)}\n`,
  );
  return { [`.hedgerow/tasks/${stem}.md`]: `---\n${lines.join("")}---\n# ${stem}\n\n${body}` };
}

/**
 * Writes tasks whose scope is the file of their own name, and an agent that runs each one's `work` as a shell script.
 * Scripts get `$TOP`, a folder outside the repository, and `await <name>`, which waits for a file there.
 */
export function plan(repo, tasks, config = {}) {
  const prelude = `TOP='${repo.top.dir}'; await() { until [ -e "$TOP/$1" ]; do sleep 0.02; done; }; cat > "$TOP/packet-$HEDGEROW_TASK"`;
  const command = ["sh", "-c", `${prelude}; . "$TOP/scripts/$HEDGEROW_TASK"`];
  repo.write({ ".git/info/exclude": "/hedgerow.json\n/.hedgerow\n" });
  repo.write({ "hedgerow.json": JSON.stringify({ agents: { script: { command } }, ...config }) });
  for (const [stem, { work = `echo ${stem} > ${stem}`, ...fields }] of Object.entries(tasks)) {
    repo.write(taskFile(stem, fields));
    repo.top.write({ [`scripts/${stem}`]: work });
  }
}

export function byTask(tasks, field = "state") {
  return Object.fromEntries(tasks.map((entry) => [entry.task, entry[field]]));
}

export async function unfinished(repo, ...flags) {
  const { details } = await repo.refused("TASKS_UNFINISHED", "run", ...flags);
  expect(details.tasks.filter(({ code }) => code === "INTERNAL_ERROR")).toEqual([]);
  return details;
}

export async function lastAttempt(repo, task) {
  return (await repo.run("task", "show", task)).attempts.at(-1);
}

/** A worker that is driven by hand, in its task's worktree. */
class Worker extends Session {
  constructor(repo, dispatched) {
    super(repo, dispatched);
    this.task = dispatched.task;
  }

  startArgs() {
    return ["task", "start", this.task, "--context-sha256", this.record.context_sha256];
  }

  reportArgs(result = "FINISHED", summary = "Done") {
    return ["task", "report", this.task, "--epoch", `${this.record.attempt}`, "--result", result, "--summary", summary];
  }

  report(...statement) {
    return this.run(...this.reportArgs(...statement));
  }

  /** Commits with plain Git, which nothing fences, and reports. */
  async finish(files = { [this.task]: `attempt ${this.record.attempt}\n` }) {
    this.gitCommit(files);
    await this.report();
    return this;
  }
}

export async function dispatch(repo, task, ...flags) {
  return new Worker(repo, await repo.run("task", "dispatch", task, ...flags));
}

export async function begin(repo, task, ...flags) {
  const worker = await dispatch(repo, task, ...flags);
  await worker.run(...worker.startArgs());
  return worker;
}
