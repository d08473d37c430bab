import fc from "fast-check";
import { expect, test } from "vitest";
import { pathsOfPatch } from "../../src/clients/patch.ts";
import { commandsOf } from "../../src/hooks/shell-words.ts";
import { usesStash } from "../../src/hooks/stash.ts";
import { shellLine } from "../../src/host/programs.ts";
import { IS_SOAK } from "../support/kill-steps.ts";

test.each([
  "git stash",
  "git stash >/dev/null 2>&1",
  "npm test && git stash -u; git stash pop",
  "# note\n  /usr/bin/git -C . -c a=b --no-pager 'stash' push -m list",
  "A=1 env -i timeout 5 git \\\n stash",
  'echo "saved: $(git stash)"',
  "echo `git stash`",
  "if true; then (git stash); fi",
  `bash -lc 'eval "git stash"'`,
  "cat <<-'END' > file\n\tit's text\n\tEND\ngit stash",
  "cat <<< word\ngit stash clear",
])("%j uses the stash", (script) => expect(usesStash(script)).toBe(true));

test.each([
  "git stash list>file",
  "git stash show -p",
  "git stash apply stash@{2}",
  "git commit -m 'no; git stash'",
  'echo "git stash" # && git stash',
  "git commit -m \"$(cat <<'EOF'\nDon't (ever)\ngit stash\nEOF\n)\"",
  "git rebase --autostash",
  "git add stash",
  "sh stash",
])("%j does not", (script) => expect(usesStash(script)).toBe(false));

test("quoted words come back as they were", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "binary-ascii" }), { minLength: 1 }), (words) => {
      expect(commandsOf(shellLine(words))).toEqual([words]);
    }),
  );
});

test("a patch gives its files, and not its context", () => {
  const lines = [
    "  *** Add File: a\u2028b",
    "+*** Add File: no",
    "*** Update File: c d ",
    "*** Move to: e",
    " *** Delete File: no",
    "*** Delete File: f",
  ];
  expect(pathsOfPatch(lines.join("\r\n"))).toEqual([
    { path: "a\u2028b", removed: false },
    { path: "c d", removed: true },
    { path: "e", removed: false },
    { path: "f", removed: true },
  ]);
});

const PIECES = [
  ..."'\"\\`()$#<>;&| \n\ta-c=2",
  "$(",
  '"$(',
  "<<E\n",
  "<<E ",
  "\\\n",
  "sh -c ",
  "eval ",
  "git ",
  "*** Add File: ",
  "*** Move to:",
];
const hostile = (maxLength) =>
  fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength }).map((pieces) => pieces.join(""));

test("no text makes a parser throw, or hides a stash that comes before it", () => {
  fc.assert(
    fc.property(hostile(40), (text) => {
      expect(usesStash(`git stash;${text}`)).toBe(true);
      expect(pathsOfPatch(`*** Delete File: a\n${text}`)[0].path).toBe("a");
    }),
    { numRuns: 2000 },
  );
});

// Quadratic work on any of these would run past the test's time limit.
test("a long run of any piece is read to its end", () => {
  for (const unit of [...PIECES, ...fc.sample(hostile(4), 8)]) {
    const text = unit.repeat((IS_SOAK ? 2 ** 22 : 2 ** 18) / unit.length);
    expect(usesStash(`git stash list; ${text}`), unit).toBe(false);
    expect(pathsOfPatch(`*** Add File:${text}\n*** Delete File: last`).at(-1).path, unit).toBe("last");
  }
});
