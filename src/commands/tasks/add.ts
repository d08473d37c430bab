import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { flag, Name, optional, required, text, wholeNumber } from "../../contract/fields.ts";
import { atMostOne } from "../../contract/input.ts";
import { done, note } from "../../contract/view.ts";
import { ListedState } from "../../tasks/overview.ts";
import { addTask } from "../../tasks/plan/add.ts";
import { readPlan } from "../../tasks/plan/plan.ts";
import { requireCoordinator } from "../../tasks/roles.ts";
import { withRepo } from "../shared/repository.ts";

function list(
  flagName: string,
  value: string,
  description: string,
): v.OptionalSchema<v.GenericSchema<string[]>, undefined> {
  return optional(v.array(Name), description, { flag: flagName, value });
}

export const command = defineCommand({
  summary: "Write a task's file in .hedgerow/tasks",
  description: "It is Markdown, which you can also write and edit by hand. With no scope it is a draft.",
  effect: "write",
  input: {
    task: required(Name, "The file's name without .md", { value: "task" }),
    title: text("text", "Default: the name"),
    description: text("text", "One line, for the index"),
    brief: text("text", "What the worker is to do, in Markdown"),
    outcomes: list("outcome", "text", "Something that is true once it is done"),
    scope: list("scope", "path", "A file, folder or pattern that it may write, from the repository's root"),
    read_only: flag("It may write nothing"),
    exclude: list("exclude", "path", "A part of the scope that it may not write"),
    frozen: list("frozen", "path", "An input that must not change under it"),
    after: list("after", "task", "A task that it depends on"),
    verify: list("verify", "command", "A command that its work must pass. Default: the configured verify"),
    retries: wholeNumber(0, "How often it may be tried again"),
    agent: text("name", "The agent that works it"),
    model: text("name", "The model to ask for"),
    timeout: text("time", "How long one attempt may take, such as 20m"),
    sandbox: flag("Its worker runs in the sandbox"),
  },
  positional: "task",
  result: v.object({ task: v.string(), state: ListedState, attempt: v.number(), file: v.string() }),
  codes: ["EXISTS", "INVALID_PLAN", "NOT_COORDINATOR"],
  run: (ctx, { read_only, scope, ...input }) => {
    atMostOne({ "--scope": scope, "--read-only": read_only });
    return withRepo(ctx, async (repo) => {
      await requireCoordinator(repo);
      const { spec, file } = await addTask(repo, await readPlan(repo), { ...input, scope: read_only ? [] : scope });
      return { task: spec.task, state: spec.scope ? ("queued" as const) : ("draft" as const), attempt: 0, file };
    });
  },
  view: ({ file, state }) => [
    done(`Wrote ${file}`),
    state === "draft" && note("It has no scope, so it is a draft and is not run."),
  ],
});
