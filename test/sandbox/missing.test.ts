import fs from "node:fs";
import { describe, expect } from "vitest";
import { shell } from "../support/project.ts";
import { hasBubblewrap, test } from "../support/sandboxed.ts";

async function expectNothingRuns(session, missing, advice, ...flags) {
  const refusal = await session.refused(
    "SANDBOX_CAPABILITY_UNAVAILABLE",
    "session",
    "run",
    ...flags,
    "--",
    "sh",
    "-c",
    ": > ran",
  );
  expect([refusal.details.missing, refusal.message, session.exists("ran")]).toEqual([
    [missing],
    expect.stringContaining(advice),
    false,
  ]);
}

describe.skipIf(!hasBubblewrap)("what is missing is named (needs bubblewrap)", () => {
  test("bubblewrap", async ({ repo, ann }) => {
    fs.mkdirSync(repo.top.path("bin"));
    fs.symlinkSync(shell(repo, "command -v git").trim(), repo.top.path("bin/git"));
    repo.env.PATH = repo.top.path("bin");
    await expectNothingRuns(ann, "bubblewrap", "apt install bubblewrap");
    expect((await repo.run("doctor")).sandbox).toMatchObject({
      platform_supported: true,
      ready: false,
      missing_required: ["bubblewrap"],
    });
  });

  test.for([
    ["bubblewrap", "", "0.5 or newer"],
    ["user-namespace", "bwrap: No permissions to create a new namespace", "user.max_user_namespaces"],
    ["seccomp", "bwrap: prctl(PR_SET_SECCOMP) reported EINVAL", "PR_SET_SECCOMP"],
  ])("%s, when bubblewrap cannot start", async ([missing, complaint, advice], { repo, ann }) => {
    repo.top.write({ "bin/bwrap": `#!/bin/sh\necho '${complaint}' >&2; exit 1\n` }, 0o755);
    repo.env.PATH = `${repo.top.path("bin")}:${repo.env.PATH}`;
    await expectNothingRuns(ann, missing, advice);
    expect((await repo.run("doctor")).sandbox).toMatchObject({ ready: false, missing_required: [missing] });
  });

  test("a tool", async ({ ann }) => {
    await expectNothingRuns(ann, "tool:no-such-tool", "put it on PATH", "--tool", "no-such-tool");
    expect((await ann.refused("SANDBOX_CAPABILITY_UNAVAILABLE", "session", "run", "--", "cat")).message).toContain(
      "--tool cat",
    );
  });

  test("a cgroup controller, where doctor finds none", async ({ repo, ann }) => {
    const { ready, missing_required, capabilities } = (await repo.run("doctor")).sandbox;
    expect([ready, missing_required, capabilities.filter(({ required }) => required).length]).toEqual([true, [], 8]);
    for (const [controller, limit] of Object.entries({ memory: "1G", pids: "64" })) {
      const flags = [`--${controller}`, limit];
      if (capabilities.find(({ id }) => id === `cgroup-${controller}`).status === "available")
        expect((await ann.run("session", "run", ...flags, "--", "sh", "-c", ":")).sandbox.cgroup).toBe("enforced");
      else await expectNothingRuns(ann, `cgroup-${controller}`, "systemd-run", ...flags);
    }
  });
});
