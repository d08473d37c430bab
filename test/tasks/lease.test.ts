import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect } from "vitest";
import { identify } from "../../src/host/identity.ts";
import { recordAgent } from "../../src/ownership/agent-table.ts";
import { denial, edit, event, held, send, shellCall, told } from "../support/hook-events.ts";
import { follow } from "../support/next-actions.ts";
import { begin, dispatch, lastAttempt, plan, taskFile } from "../support/tasks.ts";
import { test } from "../support/world.ts";

test("a worker writes only in its scope, and only while it holds the lease", async ({ repo }) => {
  plan(repo, { job: { scope: ["src"], frozen: ["src/b.ts"] } });
  const worker = await dispatch(repo, "job");
  expect((await denial(edit(worker, "src/a.ts"))).message).toContain("has not been started");
  await worker.run(...worker.startArgs());
  expect(await told(send(worker, event(worker, "SessionStart")))).toMatch(
    /task job.*may write src, but not src\/b.ts.*packet\.md/s,
  );
  for (const file of ["src/a.ts", ".env", repo.path(".hedgerow/notes.md")]) await edit(worker, file);
  for (const file of ["README.md", "src/b.ts"]) expect((await denial(edit(worker, file))).code).toBe("OUT_OF_SCOPE");

  worker.write({ "README.md": "x", "src/a.ts": "x" });
  expect(await told(shellCall(worker, "PostToolUse"))).toContain("README.md is outside");
  await worker.refused("OUT_OF_SCOPE", "commit", "--all", "-m", "Both");
  expect(await held(worker)).toEqual({ src: "exclusive-write" });

  await repo.run("task", "revoke", "job");
  expect((await denial(edit(worker, "src/a.ts"))).code).toBe("STALE_EPOCH");
  await worker.refused("STALE_EPOCH", "commit", "--resource", "src/a.ts", "--partial", "-m", "Late");
  await worker.refused("STALE_EPOCH", "authorize", "--operation", "source-write", "--resource", "src/a.ts");
  await worker.refused("STALE_EPOCH", "task", "heartbeat");
  expect([await held(worker), worker.read("src/a.ts")]).toEqual([{ src: "exclusive-write" }, "x"]);
});

test("a lease lasts while there is a sign of its worker, and no longer", async ({ repo }) => {
  plan(repo, { job: {} }, { lease: 100 });
  const worker = await begin(repo, "job");
  const signs = [
    () => worker.run("task", "heartbeat"),
    () => edit(worker, "job"),
    () => shellCall(worker, "PostToolUse"),
    () => edit(worker, "job"),
  ];
  for (const sign of signs) {
    await repo.passTime(70_000);
    await sign();
  }
  await repo.passTime(101_000);
  expect((await denial(edit(worker, "job"))).message).toContain("has run out");
  await worker.refused("STALE_EPOCH", ...worker.reportArgs());
  expect(await repo.run("task", "show", "job")).toMatchObject({
    state: "blocked",
    attempts: [{ failure: { cause: "expired" } }],
  });
});

test("start checks the hash, the inputs, the instructions and HEAD", async ({ repo }) => {
  repo.gitCommit({ "AGENTS.md": "Be brief\n" });
  repo.write({ ".hedgerow/plans/how.md": "So\n" });
  plan(repo, { job: { frozen: ["src/*.ts", "nothing"], method: ".hedgerow/plans/how.md" } });
  const worker = await dispatch(repo, "job");
  expect(worker.record.warnings).toEqual([expect.stringContaining("nothing of job matches no file")]);
  expect((await lastAttempt(repo, "job")).inputs.map(({ path }) => path)).toEqual([
    "AGENTS.md",
    "src/a.ts",
    "src/b.ts",
    ".hedgerow/plans/how.md",
  ]);

  await worker.refused("CONTEXT_MISMATCH", "task", "start", "--context-sha256", "0".repeat(64));
  for (const [folder, file, code] of [
    [worker, "src/b.ts", "INPUT_CHANGED"],
    [worker, "AGENTS.md", "CONTEXT_MISMATCH"],
    [repo, ".hedgerow/plans/how.md", "CONTEXT_MISMATCH"],
  ]) {
    const before = folder.read(file);
    folder.write({ [file]: "changed" });
    await worker.refused(code, ...worker.startArgs());
    folder.write({ [file]: before });
  }
  worker.gitCommit({ job: "early" });
  await worker.refused("CONTEXT_MISMATCH", ...worker.startArgs());
  worker.git("reset", "-q", "--hard", "HEAD^");
  const racers = await Promise.allSettled([1, 2, 3].map(() => worker.run(...worker.startArgs())));
  expect(racers.map(({ value, reason }) => value?.fencing_epoch ?? reason.code).sort()).toEqual([
    1,
    "LEASE_CONFLICT",
    "LEASE_CONFLICT",
  ]);
});

test("the packet's own commands work, and a repeat of a dispatch or a report is harmless", async ({ repo }) => {
  plan(repo, { job: { model: "small" } });
  const worker = await dispatch(repo, "job", "--idempotency-key", "k");
  expect(await repo.run("task", "dispatch", "job", "--idempotency-key", "k")).toEqual({
    ...worker.record,
    idempotent: true,
  });
  expect(worker.record.model).toMatchObject({ policy: "ROUTED", requested: "small" });
  const typed = (verb) => worker.record.packet.match(new RegExp(`\`hedgerow (task ${verb} [^\`]*)\``))[1].split(" ");
  await worker.run(...typed("start"));
  await worker.run(...typed("heartbeat"));
  const first = await worker.run(...typed("report"), "Done");
  expect(await worker.run(...typed("report"), "Done")).toEqual({ ...first, idempotent: true });
});

test("dispatch starts from a fetched upstream, and refuses one that it cannot trust", async ({ repo }) => {
  plan(repo, { job: {}, next: {} });
  const origin = repo.addOrigin();
  repo.git("branch", "-u", "origin/main");
  const ahead = repo.gitCommit({ theirs: "x" });
  repo.git("push", "-q");
  repo.git("reset", "-q", "--hard", "HEAD^");
  const worker = await (await begin(repo, "job")).finish();
  expect([worker.record.base, (await repo.run("task", "accept", "job")).state]).toEqual([ahead, "accepted"]);

  repo.gitCommit({ mine: "x" });
  expect((await repo.refused("TASK_NOT_READY", "task", "dispatch", "next")).message).toContain("diverged");
  repo.git("remote", "set-url", "origin", origin.path("gone"));
  const offline = await follow(repo, await repo.refused("FETCH_FAILED", "task", "dispatch", "next"), "go-offline");
  expect(offline.base).toBe(repo.git("rev-parse", "main"));
});

test("a retry needs budget, news and the old writer gone, and can put a stray back", async ({ repo }) => {
  plan(repo, { job: { retries: 3, rollback: "echo undone > $HEDGEROW_REPOSITORY/../undone" } });
  const block = async () => {
    const worker = await begin(repo, "job");
    await worker.report("BLOCKED", `No key after ${worker.record.attempt} tries`);
    await repo.refused("AUDIT_FAILED", "task", "audit", "job");
    return worker;
  };
  await block();
  await repo.run("task", "retry", "job");
  await block();
  await repo.refused("NO_NEW_EVIDENCE", "task", "retry", "job");
  await repo.run("task", "retry", "job", "--evidence", "The key is in .env");
  const third = await block();
  expect(third.record.packet).toMatch(/No key after 2 tries.*The coordinator adds: The key is in .env/s);
  await repo.refused("NO_NEW_EVIDENCE", "task", "retry", "job", "--evidence", "The key is in .env");
  await repo.run("task", "retry", "job", "--evidence", "A new key");

  const fourth = await begin(repo, "job");
  fourth.gitCommit({ job: "x", "README.md": "stray" });
  const agent = spawn("sleep", ["60"]);
  const known = {
    session_id: fourth.id,
    client: "claude",
    conversation_id: "c",
    transcript: null,
    process: identify(agent.pid),
  };
  await (await repo.openStore()).write((tx) => recordAgent(tx, known));
  await repo.run("task", "revoke", "job");
  expect(await held(fourth)).toEqual({});
  await repo.refused("RETRY_BUDGET_SPENT", "task", "retry", "job");
  repo.write(taskFile("job", { retries: 4 }));
  await repo.refused("LEASE_CONFLICT", "task", "retry", "job");
  agent.kill();
  await once(agent, "exit");
  await repo.run("task", "rollback", "job");
  expect([repo.top.read("undone"), (await lastAttempt(repo, "job")).failure.rollback]).toEqual([
    "undone\n",
    "succeeded",
  ]);
  await repo.run("task", "retry", "job");

  const fifth = await begin(repo, "job");
  await fifth.commit({ "README.md": "hi\n" });
  await fifth.report();
  expect((await repo.run("task", "accept", "job")).state).toBe("accepted");
});

test("only the accepted commit lands, and never by its worker", async ({ repo }) => {
  plan(repo, { job: {}, given: {} }, { verify: "! grep -q 1 job" });
  const worker = await (await begin(repo, "job")).finish();
  await repo.refused("INVALID_TASK_STATE", "land", worker.branch);
  await repo.run("task", "accept", "job");
  await worker.refused("NOT_COORDINATOR", "land");
  worker.gitCommit({ job: "slipped in" });
  await repo.refused("GIT_STATE_AMBIGUOUS", "land", worker.branch);
  worker.git("reset", "-q", "--hard", "HEAD^");
  expect((await repo.refused("VERIFY_FAILED", "land", worker.branch)).details.state).toBe("correction");

  const given = await begin(repo, "given");
  await repo.run("task", "stop", "given");
  await expect(given.commit({ given: "x" })).rejects.toMatchObject({ code: "STALE_EPOCH" });
  await repo.run("task", "stop", "given", "--unbind");
  await given.commit({ job2: "x" });
  expect((await given.run("land")).closed).toBe(true);
});
