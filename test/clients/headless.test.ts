import { beforeAll, describe, expect } from "vitest";
import { claude } from "../../src/clients/claude.ts";
import { codex } from "../../src/clients/codex.ts";
import {
  addClients,
  CALLS,
  canGoOffline,
  installClients,
  runOffline,
  scriptModel,
  shareModelWithSandbox,
} from "../support/real-clients.ts";
import { hasProgram, test } from "../support/world.ts";

const CHECK = `node -e 'fs.writeFileSync("checked", [1, 2].join(" && "))' 2>&1 && node -p "2 * 3" | node -e 0`;

async function turn(session, client, launch, through = [client.name]) {
  const { world } = session;
  const gitFolders = [world.path(".git"), session.git("rev-parse", "--absolute-git-dir")];
  const args = client.headless.args({ isSandboxed: false, gitFolders, checks: [CHECK], ...launch });
  const { stdout } = await runOffline(session, [...through, ...args], "CUE-MAIN");
  world.top.write({ stdout });
  return client.headless.readOutcome(world.top.path("stdout"));
}

describe.skipIf(!canGoOffline)("a headless turn of the makers' own clients (needs unshare and ip)", () => {
  beforeAll(installClients, 600_000);

  describe.for([claude, codex])("$name", (client) => {
    const { write, shell, delegate } = CALLS[client.name];
    const [model, gives] = { claude: ["claude-haiku-4-5", true], codex: ["gpt-5.5", false] }[client.name];
    const costUsd = gives ? expect.toSatisfy((cost) => cost > 0) : "unsupported";

    test("edits, delegates, checks and commits, and can do no more", async ({ repo }) => {
      addClients(repo);
      const ann = await repo.session("ann");
      scriptModel(repo, {
        "CUE-MAIN": [
          write("own.txt", "own"),
          write(repo.path("stray.txt"), "stray"),
          shell(`node -e 'fs.writeFileSync("${repo.path("stray.txt")}", "")'`),
          ...delegate("CUE-HELP"),
          // Codex does not wait for its subagent.
          ...(gives ? [] : [shell("until [ -e sub.txt ]; do sleep 0.05; done; sleep 0.3")]),
          shell(CHECK),
          shell("hedgerow commit --all -m Work"),
        ],
        "CUE-HELP": [write("sub.txt", "sub")],
      });
      const outcome = await turn(ann, client, { model, maxCostUsd: 5 });
      expect(ann.git("show", "--name-only", "--format=%s").split(/\n+/)).toEqual([
        "Work",
        "checked",
        "own.txt",
        "sub.txt",
      ]);
      expect(repo.exists("stray.txt")).toBe(false);
      // Codex's output leaves out its subagent's two requests.
      expect(outcome).toMatchObject({
        endedWell: true,
        message: "Done.",
        model: gives ? model : "unsupported",
        inputTokens: 9,
        outputTokens: 9,
        costUsd,
      });

      const facts = await client.transcripts.read(
        client.transcripts.find(repo.context(ann.dir), outcome.conversationId),
      );
      expect(facts).toEqual({
        startedAt: expect.toSatisfy((time) => Date.now() - Date.parse(time) < 120_000),
        compactions: 0,
        tokens: 2 * repo.top.read("model/requests.jsonl").trimEnd().split("\n").length,
        costUsd,
        model,
        writtenPaths: [ann.path("own.txt"), ann.path("sub.txt")],
      });
    });

    test("a failing model ends the turn badly, with the cause", async ({ repo }) => {
      addClients(repo);
      scriptModel(repo, [{ error: "No credit" }]);
      const outcome = await turn(await repo.session("ann"), client);
      expect(outcome).toMatchObject({ endedWell: false, message: expect.stringContaining("No credit") });
      expect(outcome.model).toBe(gives ? "unknown" : "unsupported");
      const { stdout } = await runOffline(repo, [client.name, ...client.version.args]);
      expect(client.version.read(stdout)).toBe(gives ? "2.1.358" : "0.177.4");
    });

    test.skipIf(!hasProgram("bwrap"))("in the sandbox it may run anything (needs bubblewrap)", async ({ repo }) => {
      addClients(repo);
      const ann = await repo.session("ann");
      scriptModel(repo, [
        write("own.txt", "own"),
        shell("hedgerow session claim own.txt && git add . && git commit -m Inside"),
      ]);
      const start = [
        "offline-hedgerow",
        "start",
        "--agent",
        client.name,
        "--sandbox",
        ...shareModelWithSandbox(repo),
        "--",
      ];
      expect(await turn(ann, client, { isSandboxed: true }, start)).toMatchObject({ endedWell: true });
      expect(repo.git("show", "ann:own.txt")).toBe("own");
    });
  });
});
