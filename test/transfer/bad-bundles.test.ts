import fs from "node:fs";
import zlib from "node:zlib";
import fc from "fast-check";
import { expect } from "vitest";
import { LIMITS } from "../../src/contract/limits.ts";
import { IS_SOAK } from "../support/kill-steps.ts";
import { conversationMembers, forge, ID, machineState, projectOf, tarOf } from "../support/machines.ts";
import { test } from "../support/world.ts";

const numRuns = IS_SOAK ? 2000 : 60;

async function expectRefused(repo, code, bundle) {
  const before = machineState(repo);
  const refusal = await repo.refused(code, "conversation", "import", bundle);
  expect(machineState(repo)).toEqual(before);
  return refusal;
}

function saved(repo, bytes) {
  repo.top.write({ "raw.tar.gz": bytes });
  return repo.top.path("raw.tar.gz");
}

const name = fc.stringMatching(/^[a-zé_ -]{1,60}$/);
const names = fc.array(name, { maxLength: 4 });
const side = fc
  .uniqueArray(name, { maxLength: 3 })
  .map((all) => all.map((file) => ({ path: `${ID}/ok/${file}`, content: file })));

const BAD_MEMBERS = {
  "climbs out": fc
    .tuple(names, names)
    .map(([above, below]) => ({ path: [ID, ...above, "..", ...below, "x"].join("/") })),
  "is absolute": names.map((parts) => ({ path: `/${[ID, ...parts, "x"].join("/")}` })),
  "is a stranger": fc
    .tuple(name, fc.constantFrom("File", "Directory"))
    .map(([path, type]) => ({ path: `${ID}${path}/x`, type })),
  "is a link": fc.record({
    path: name.map((file) => `${ID}/${file}`),
    type: fc.constantFrom("SymbolicLink", "Link"),
    linkpath: fc.constantFrom("..", "manifest.json"),
  }),
  "is a device": fc.record({
    path: fc.constant(`${ID}/x`),
    type: fc.constantFrom("CharacterDevice", "BlockDevice", "FIFO", "SparseFile"),
  }),
  "comes twice": fc.constantFrom(...conversationMembers()),
};

test.for(Object.keys(BAD_MEMBERS))(
  "a bundle with a member that %s is refused, wherever that stands",
  async (kind, { repo }) => {
    const property = fc.asyncProperty(BAD_MEMBERS[kind], side, fc.nat(), async (bad, good, place) => {
      const members = [...conversationMembers(), ...good];
      await expectRefused(repo, "NOT_A_BUNDLE", forge(repo, members.toSpliced(place % (members.length + 1), 0, bad)));
    });
    await fc.assert(property, { numRuns: numRuns / 4 });
  },
);

test("a bundle that is cut short or has a byte changed is refused, or else is intact", async ({ repo }) => {
  const content = Buffer.from(fc.sample(fc.uint8Array({ minLength: 3000, maxLength: 3000 }), 1)[0]);
  const tar = tarOf([...conversationMembers(), { path: `${ID}/x`, content }]);
  const whole = zlib.gzipSync(tar);
  const cut = (bytes, keep) => bytes.subarray(0, keep % (bytes.length - 1));
  // The first ten bytes hold a time and a system's name, which nothing checks.
  const changed = (at) => whole.map((byte, index) => (index === 10 + (at % (whole.length - 20)) ? byte ^ 0x55 : byte));
  const damaged = fc.oneof(
    fc.nat().map((keep) => cut(whole, keep)),
    fc.nat().map((keep) => zlib.gzipSync(cut(tar, keep))),
    fc.nat().map(changed),
    fc.uint8Array().map((bytes) => zlib.gzipSync(bytes)),
    fc.constantFrom(tar, zlib.gzipSync(whole)),
  );
  await fc.assert(
    fc.asyncProperty(damaged, async (bytes) => void (await expectRefused(repo, "NOT_A_BUNDLE", saved(repo, bytes)))),
    { numRuns },
  );
  await repo.run("conversation", "import", saved(repo, whole));
  expect(fs.readFileSync(projectOf(repo).path(ID, "x"))).toEqual(content);
});

test("a manifest must be there, be of format 1, and name a transcript by one plain segment", async ({ repo }) => {
  const [manifest, transcript] = conversationMembers();
  const withId = (id) => [conversationMembers({ conversation_id: id })[0], { ...transcript, path: `${id}.jsonl` }];
  for (const members of [
    [transcript],
    [manifest],
    ...["", "{", "null", "[]"].map((content) => [{ ...manifest, content }, transcript]),
    ...[
      { format: 2 },
      { format: "1" },
      { client: "other" },
      { head: "--help" },
      { client: "codex", file_name: "../x" },
    ].map(conversationMembers),
    ...["a/b", ".", "-p", "Memory"].map(withId),
  ])
    await expectRefused(repo, "NOT_A_BUNDLE", forge(repo, members));
  for (const file of ["absent.tar.gz", "src"]) await expectRefused(repo, "NOT_A_BUNDLE", file);
  await repo.run(
    "conversation",
    "import",
    forge(repo, [transcript, { ...manifest, content: `\uFEFF${manifest.content}\r\n` }]),
  );
});

test("a name that cannot be written fails, and leaves nothing", async ({ repo }) => {
  for (const paths of [
    ["a", "a/b"],
    ["a/b", "a"],
    ["fine", "x".repeat(300)],
    ["fine", `${"x".repeat(300)}/y`],
  ]) {
    const members = [...conversationMembers(), ...paths.map((file) => ({ path: `${ID}/${file}` }))];
    expect((await expectRefused(repo, "WRITE_FAILED", forge(repo, members))).details.not_removed).toEqual([]);
  }
});

test("a size past a limit is refused from its header alone", async ({ repo }) => {
  const past = (limit) => fc.integer({ min: 1, max: 2 ** 30 }).map((more) => LIMITS[limit] + more);
  const oversized = fc.oneof(
    past("bundle_unpacked_bytes").map((size) => [...conversationMembers(), { path: `${ID}/x`, size }]),
    past("bundle_manifest_bytes").map((size) => [{ path: "manifest.json", size }]),
    fc.constant([{ path: `${ID}/${"x/".repeat(LIMITS.path_characters)}x` }]),
  );
  await fc.assert(
    fc.asyncProperty(
      oversized,
      async (members) => void (await expectRefused(repo, "LIMIT_EXCEEDED", forge(repo, members))),
    ),
    { numRuns: numRuns / 4 },
  );
});

test("a small file that unpacks without end is refused under a memory cap", async ({ repo }) => {
  const start = zlib.gzipSync(tarOf(conversationMembers()).subarray(0, -1024));
  const folders = zlib.gzipSync(
    Buffer.concat(Array(2000).fill(tarOf([{ path: `${ID}/x`, type: "Directory" }]).subarray(0, 512))),
  );
  const zeros = zlib.gzipSync(Buffer.alloc(1 << 24));
  for (const [filler, code] of [
    [folders, "LIMIT_EXCEEDED"],
    [zeros, "NOT_A_BUNDLE"],
  ]) {
    const bundle = saved(repo, Buffer.concat([start, ...Array(1000).fill(filler)]));
    const { json } = await repo.start(["conversation", "import", bundle, "--json"], {
      env: { NODE_OPTIONS: "--max-old-space-size=64" },
    });
    expect([json.code, projectOf(repo).exists()]).toEqual([code, false]);
  }
});
