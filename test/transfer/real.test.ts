import { beforeAll, describe, expect } from "vitest";
import { projectOf, test } from "../support/machines.ts";
import {
  addClients,
  approveCodexHooks,
  CALLS,
  canGoOffline,
  converse,
  installClients,
  trustCodexProject,
} from "../support/real-clients.ts";
import { Session, until } from "../support/world.ts";

/** A route's arguments as one unattended turn. */
const UNATTENDED = {
  claude: (args, prompt) => ["claude", "-p", prompt, "--allowedTools", "Bash", ...args],
  codex: (args, prompt) => ["codex", "exec", "-s", "workspace-write", ...args, prompt],
};

describe.skipIf(!canGoOffline)("the makers' own clients (needs unshare and ip)", () => {
  beforeAll(installClients, 600_000);

  describe.for(["claude", "codex"])("%s", (name) => {
    const { shell } = CALLS[name];
    const say = async (folder, args, prompt, command = "true") =>
      (await converse(folder, UNATTENDED[name](args, prompt), [shell(command)]))[0];
    /** Starts a conversation, and finds it in the list while it runs. */
    const begin = async (folder, args, prompt) => {
      const ended = say(folder, args, prompt, "touch waiting; until [ -e go ]; do sleep 0.05; done; rm waiting go");
      await Promise.race([ended, until(() => folder.exists("waiting"))]);
      const listed = await folder.run("conversation", "list").finally(() => folder.write({ go: "" }));
      await ended;
      expect(listed).toMatchObject({ confidence: "confirmed", conversations: [{ client: name, cwd: folder.dir }] });
      if (name === "codex") expect(listed.conversations[0].status).toBe("busy");
      expect((await folder.run("conversation", "list")).conversations).toEqual([]);
      return listed.conversations[0];
    };

    test("a conversation resumes in another home and clone, and works in the new folder", async ({ repo, other }) => {
      for (const world of [repo, other]) addClients(world);
      const far = repo.at("long-😀".repeat(18), "name".repeat(20));
      far.write({ file: "" });
      let { conversation_id } = await begin(far, [], "WORD-ONE");
      if (name === "claude") expect(projectOf(far).exists(`${conversation_id}.jsonl`)).toBe(true);
      else ({ conversation_id } = await begin(far, ["fork", conversation_id], "A fork needs its parent"));

      const { bundle } = await repo.run("conversation", "export", conversation_id);
      const { routes } = await other.run("conversation", "import", bundle);
      expect(await say(other.at(routes[0].cwd), routes[0].argv.slice(1), "Go on", "touch resumed")).toContain(
        "WORD-ONE",
      );
      expect([other.exists("resumed"), far.exists("resumed")]).toEqual([true, false]);
    });

    test("a session goes from A to B and back, and its conversation with it", async ({ repo, other }) => {
      for (const world of [repo, other]) addClients(world);
      await repo.run("init", "--agent", name);
      if (name === "codex") {
        trustCodexProject(repo);
        await approveCodexHooks(repo);
      }
      const moveAndResume = async (session, to, prompt) => {
        const arrived = await to.run("session", "import", (await session.verb("export", "--move")).bundle);
        const there = new Session(to, arrived);
        return [there, await say(there, arrived.routes[0].argv.slice(1), prompt, `echo ${prompt} >> trail`)];
      };
      const ann = await repo.session("ann");
      expect(await begin(ann, [], "WORD-ONE")).toMatchObject({ session_id: ann.id, branch: "ann" });
      const [there] = await moveAndResume(ann, other, "WORD-TWO");
      const [home, history] = await moveAndResume(there, repo, "WORD-THREE");
      expect(history).toMatch(/WORD-ONE.*WORD-TWO.*WORD-THREE/);
      expect(home.read("trail")).toBe("WORD-TWO\nWORD-THREE\n");
    });
  });
});
