import { beforeAll, describe, expect } from "vitest";
import {
  addClients,
  CALLS,
  canGoOffline,
  installClients,
  MOCK_VARIABLES,
  runOffline,
  scriptModel,
  shareModelWithSandbox,
} from "../support/real-clients.ts";
import { hasBubblewrap } from "../support/sandboxed.ts";
import { lastAttempt, plan } from "../support/tasks.ts";
import { test } from "../support/world.ts";

const positive = expect.toSatisfy((amount) => amount > 0);

describe.skipIf(!canGoOffline || !hasBubblewrap)("the makers' own clients (needs unshare, ip and bubblewrap)", () => {
  beforeAll(installClients, 600_000);

  test.for([
    ["claude", { actual_model: "claude-haiku-4-5", cost_usd: positive }, ["--max-cost", "5"]],
    ["codex", { actual_model: "unsupported", cost_usd: "unsupported" }, []],
  ])("%s completes a plan, on the host and in the sandbox", async ([name, usage, flags], { repo }) => {
    addClients(repo);
    shareModelWithSandbox(repo);
    const { write, shell } = CALLS[name];
    const model = name === "claude" ? "claude-haiku-4-5" : "gpt-5.5";
    plan(
      repo,
      { host: { model, verify: "test -s host" }, boxed: { model, sandbox: true } },
      { sandbox: { env: Object.keys(MOCK_VARIABLES) }, health: { tokens: 1000, compactions: 3 } },
    );
    scriptModel(repo, {
      "# Task host": [
        write("host", "one"),
        shell("hedgerow commit --all -m Mine"),
        shell("hedgerow task report --epoch 1 --result FINISHED --summary Mine"),
      ],
      "# Task boxed": [write("boxed", "two")],
    });
    const { stdout } = await runOffline(repo, [
      "offline-hedgerow",
      "run",
      "--agent",
      name,
      "--land",
      "--json",
      ...flags,
    ]);
    expect(JSON.parse(stdout), stdout).toMatchObject({ ok: true, tasks: [{ attempts: 1 }, { attempts: 1 }] });
    expect(repo.read("host") + repo.read("boxed")).toBe("one\ntwo\n");
    for (const [task, summary] of [
      ["host", "Mine"],
      ["boxed", "Done."],
    ])
      expect(await lastAttempt(repo, task)).toMatchObject({
        client_version: expect.stringMatching(/^\d+\.\d+\.\d+$/),
        report: { ...usage, summary, requested_model: model, input_tokens: positive, output_tokens: positive },
      });
  });
});
