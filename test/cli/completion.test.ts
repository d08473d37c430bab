import { expect } from "vitest";
import { complete } from "../../src/cli/complete.ts";
import { putOnPath, shell } from "../support/project.ts";
import { hasProgram, test } from "../support/world.ts";

test("commands, flags, choices and sessions are offered", async ({ repo }) => {
  const [, bob] = await repo.sessions("ann", "bob");
  await bob.verb("discard");
  const offers = (typed, folder = repo) => complete(repo.context(folder.dir), typed.split(" "));

  expect(await offers("session cla")).toEqual(["claim", "claims"]);
  expect(await offers("--v")).toEqual(["--version"]);
  expect(await offers("commit --all")).toEqual(["--all", "--all-claimed"]);
  expect(await offers("session claim a --mode ")).toEqual(["read", "write", "exclusive-write"]);
  expect(await offers("session close ")).toEqual(["ann"]);
  expect(await offers("--session ")).toEqual(["ann"]);
  expect(await offers("session restore ")).toEqual(["bob"]);
  expect(await offers("-C repo commit --session ", repo.top)).toEqual(["ann"]);
  expect(await offers("session close ", repo.top)).toEqual([]);
});

const LOAD = {
  bash: { start: "bash --norc -i", load: "source <(hedgerow completion bash)" },
  zsh: { start: "zsh -f -i", load: "autoload -U compinit; compinit -u -D; source <(hedgerow completion zsh)" },
};

/** Types a line into a shell on a terminal, with a Tab at each `\t`. Returns the arguments that the shell made of it. */
function typeInto(repo, name, typed) {
  const { start, load } = LOAD[name];
  // The function passes completion's own calls on, and records the one that Enter starts.
  const spy = `hedgerow() { if [[ $1 == __complete ]]; then command hedgerow "$@"; else printf '%s\\n' "$@" > ../typed; fi; }`;
  repo.top.write({ "load.sh": `${load}\n${spy}\nPS1='ready> '\n`, keys: `hedgerow ${typed}; exit\n` });
  shell(
    repo,
    `zmodload zsh/zpty; zpty sh 'TERM=xterm ${start}'
     zpty -w sh '. ../load.sh'; zpty -r sh seen '*ready> *'
     zpty -w sh "$(<../keys)"; zpty -r sh >/dev/null`,
    "zsh",
  );
  return repo.top.read("typed").trimEnd().split("\n");
}

for (const name of Object.keys(LOAD)) {
  test.skipIf(!hasProgram("zsh"))(`Tab completes in ${name} (needs zsh)`, async ({ repo }) => {
    await repo.session("fix;$(date)");
    putOnPath(repo);
    expect(typeInto(repo, name, "sess\ttransi\t--sess\tfi\t--resource REA\t")).toEqual([
      ...["session", "transition", "--session", "fix;$(date)", "--resource", "README.md"],
    ]);
  });
}

test.skipIf(!hasProgram("fish"))("Tab completes in fish (needs fish)", async ({ repo }) => {
  await repo.session("ann");
  putOnPath(repo);
  const offers = (typed) =>
    shell(repo, `hedgerow completion fish | source; complete -C 'hedgerow ${typed}'`, "fish").match(/^[^\t\n]+/gm);
  expect(offers("sess")).toEqual(["session"]);
  expect(offers("session close ")).toEqual(["ann"]);
  expect(offers("commit --part")).toEqual(["--partial"]);
  expect(offers("session claim REA")).toEqual(["README.md"]);
});
