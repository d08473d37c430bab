import { describe, expect } from "vitest";
import { evaluate, hasBubblewrap, inside, succeeded, test } from "../support/sandboxed.ts";

describe.skipIf(!hasBubblewrap)("hedgerow inside (needs bubblewrap)", () => {
  test.for(["strict", "compatibility"])("claims from a subfolder under %s", async (policy, { repo, ann }) => {
    repo.top.write({ [`${"long".repeat(30)}/.keep`]: "" });
    const env = { TMPDIR: repo.top.path("long".repeat(30)) };
    const claim = "cd src; hedgerow session claim b.ts > /dev/null; hedgerow session id";
    const { stdout } = await succeeded(inside(ann, ["sh", "-ec", claim], ["--runtime-policy", policy], { env }));
    expect(stdout).toContain(ann.id);
    expect((await ann.run("session", "claims")).claims).toMatchObject([{ resource: "src/b.ts" }]);
  });

  test("the socket serves only this session, whatever a request says", async ({ repo, ann, bob }) => {
    await bob.claim("README.md");
    const requests = [
      { name: "session release", cwd: ann.dir, input: { session: bob.id, all: true, force: true } },
      { name: "session discard", cwd: ann.dir, input: {} },
      { name: "constructor", cwd: ann.dir, input: {} },
      { name: "session id" },
      { name: "session id", cwd: bob.dir, input: {} },
      { name: "session claims", cwd: repo.dir, input: {} },
    ];
    const replies = await evaluate(
      ann,
      `Promise.all([...${JSON.stringify(requests)}.map((request) => JSON.stringify(request)), "{"].map((line) => new Promise((end) =>
        net.connect(process.env.HEDGEROW_SANDBOX).on("data", (reply) => end(JSON.parse(reply))).write(line + "\\n"))))`,
    );
    const refused = (code) => ({ refusal: { code } });
    expect(replies).toMatchObject([
      ...Array(3).fill(refused("SANDBOX_FORBIDDEN")),
      refused("INVALID_ARGUMENT"),
      { result: { session_id: ann.id } },
      { result: { claims: [] } },
      refused("INVALID_ARGUMENT"),
    ]);
    expect((await bob.run("session", "claims")).claims).toHaveLength(1);
  });
});
