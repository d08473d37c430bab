import { describeBounds } from "../../claims/fence.ts";
import { excerpt } from "../../contract/limits.ts";
import { Refusal } from "../../contract/refusal.ts";
import { count, shortLine, shortSha, some } from "../../contract/wording.ts";
import { howItFailed } from "../../workspace/user-command.ts";
import { hashContext } from "../context.ts";
import { asJson } from "../evidence.ts";
import { boundsOf } from "../plan/spec.ts";
import { changedPaths } from "../work.ts";
import { filesOfChecks } from "./check-files.ts";
import type { Seen, SeenWork } from "./observe.ts";
import { fail, pass, unknown, type Verdict } from "./verdict.ts";

// The checks of what the worker made. They are pure.

export function checkIdentity({ attempt }: Seen, work: SeenWork): Verdict {
  const { head, branch = null, operation, uncommitted, strays } = work;
  const evidence = { worktree: work.session.worktree, branch, base: attempt.base, head };
  const problem = attempt.launch?.ending?.commit_problem;
  const unfinished = (what: string, more = {}): Verdict =>
    fail("worker", problem ? `${what}: ${shortLine(problem)}` : what, {
      ...evidence,
      ...more,
      output: problem?.split("\n").slice(1).join("\n"),
    });
  if (operation) return unfinished(`git ${operation} is still under way`);
  if (branch !== attempt.branch)
    return fail("owner", `The worktree is on ${branch ?? "no branch"}, not on ${attempt.branch}`, evidence);
  if (work.movedTarget)
    return fail("owner", `Its commits were put on ${work.session.target} without an audit`, evidence);
  if (!work.buildsOnBase)
    return fail("worker", `The branch no longer holds its base, ${shortSha(attempt.base)}`, evidence);
  if (head !== attempt.report?.head) return fail("worker", "The branch has moved since the report", evidence);
  const isStray = new Set(strays);
  const left = uncommitted.filter((path) => !isStray.has(path));
  return left.length > 0
    ? unfinished(`${some(left)} is not committed`, excerpt("paths", left))
    : pass(`${branch} at ${shortSha(head)}`, evidence);
}

export function checkScope({ attempt: { plan } }: Seen, work: SeenWork): Verdict {
  const [changed, { strays }] = [changedPaths(work), work];
  if (strays.length > 0)
    return fail(
      "worker",
      `${some(strays)} changed, and the task may write ${describeBounds(boundsOf(plan))}. Put it back as it is in ${shortSha(work.forkPoint)}`,
      excerpt("paths", strays),
    );
  if (changed.length === 0 && plan.scope?.length) return fail("worker", "Nothing was changed");
  return pass(
    changed.length === 0 ? "Read-only, and nothing changed" : `${count(changed.length, "path")}, all in scope`,
    excerpt("paths", changed),
  );
}

export function checkInputs(
  { attempt, planChanged, keptManifest }: Seen,
  { changedInputs, strays }: SeenWork,
): Verdict {
  const { context_sha256, start, inputs } = attempt;
  if (planChanged) return fail("owner", "The task's file was changed or removed after dispatch");
  if (changedInputs.length > 0) {
    const isWorkersDoing = changedInputs.every((path) => strays.includes(path));
    return fail(
      isWorkersDoing ? "worker" : "coordinator",
      `The input ${some(changedInputs)} changed`,
      excerpt("paths", changedInputs),
    );
  }
  if (!start) return unknown("It has no start manifest");
  if ((keptManifest ?? asJson(start)) !== asJson(start) || hashContext(attempt) !== context_sha256)
    return fail("coordinator", "The start manifest or the context is no longer what was dispatched");
  return pass(`The plan and ${count(inputs.length, "input")} are unchanged`, { context_sha256 });
}

export function checkVerify({ attempt: { plan } }: Seen, { reruns, head, committed }: SeenWork): Verdict {
  if (reruns instanceof Refusal) return fail("owner", `The checks could not be run: ${reruns.message}`);
  const edited = filesOfChecks(
    reruns.map(({ command }) => command),
    committed,
  );
  const evidence = {
    commit: head,
    commands: reruns.map(({ step, command, log_path, failed }) => ({ step, command, log_path, passed: !failed })),
    review: plan.review === null ? "none applies" : plan.review,
    edited_check_files: edited,
  };
  const failures = reruns.flatMap(({ failed }) => failed ?? []);
  const verdict =
    failures.length > 0
      ? fail("worker", failures.map((failed) => `\`${failed.command}\` ${howItFailed(failed)}`).join("; "), {
          ...evidence,
          output: failures[0]?.output,
        })
      : reruns.length === 0
        ? unknown("It has no check", evidence)
        : pass(
            `${count(reruns.length, "check")} passed on a clean checkout${plan.review === null ? "; no review applies" : ""}`,
            evidence,
          );
  return {
    ...verdict,
    warnings: edited.length > 0 ? [`${plan.task} edited files of its own checks: ${some(edited)}`] : [],
  };
}

export function checkEffects({ attempt: { task, launch } }: Seen, { secrets, main, forkPoint }: SeenWork): Verdict {
  const unseen = launch?.sandboxed
    ? "what the network was used for"
    : "ignored files, other folders and branches, and the network";
  const evidence = { secrets, main_checkout: main.suspect, not_seen: unseen };
  const warnings =
    main.unrelated.length > 0
      ? [`The main checkout changed during ${task}, outside its scope: ${some(main.unrelated)}`]
      : [];
  if (secrets.length > 0) {
    const places = secrets.map(
      ({ kind, path, line }) => `${kind} in ${path === null ? "a commit message" : `${path}:${line}`}`,
    );
    const advice = `Take it out of the history too, as with \`git reset --soft ${shortSha(forkPoint)}\``;
    return { ...fail("worker", `A secret was added: ${some([...new Set(places)])}. ${advice}`, evidence), warnings };
  }
  if (main.suspect.length > 0)
    return { ...fail("main-checkout", `${some(main.suspect)} was written in the main checkout`, evidence), warnings };
  return {
    ...pass(`No secret or stray write. Not seen${launch?.sandboxed ? "" : " without a sandbox"}: ${unseen}`, evidence),
    warnings,
  };
}
