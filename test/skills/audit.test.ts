import fs from "node:fs";
import { expect } from "vitest";
import { findingsOf, frontmatter, SAVED_FORMS } from "../support/records.ts";
import { test } from "../support/world.ts";

const skill = (fields, body = "") => frontmatter({ title: null, name: "tidy", ...fields }) + body;
const REQUIREMENT = "---\nname: [\n---\n# Gap\n2025-03-02\n### Must\n- x\n";

const PUBLIC = [
  ["", skill({ description: ">\n  folded\n  text", name: "tidy # a comment", license: "MIT", compatibility: "" })],
  [
    "",
    skill({
      description: "😀".repeat(1024),
      compatibility: "x".repeat(500),
      metadata: '{a: "1"}',
      "allowed-tools": "[Read, Bash]",
    }),
  ],
  ["A1", skill({ name: "other" })],
  ["A2", skill({ description: '"  "' })],
  ["A2", skill({ description: "[a]" })],
  ["A3", skill({ description: "x".repeat(1025) })],
  ...["Tidy", "a--b", "a_b", "a-"].map((name) => ["A4 A6", skill({ name }), name]),
  ["A5", undefined],
  ["A5", skill().replace("name: ", "name:\u00A0")],
  ["A5 A6 A2", "# No frontmatter\n"],
  ["A5 A6 A2", skill({ description: "Use when: always" })],
  ["A5 A6 A2", "---\n- a list\n---\n"],
  ["A6", skill({ name: "" })],
  ["", skill({ name: "a".repeat(64) }), "a".repeat(64)],
  ["A6", skill({ name: "a".repeat(65) }), "a".repeat(65)],
  ...["x".repeat(501), "[a]", "3"].map((compatibility) => ["A7", skill({ compatibility })]),
  ...["{version: 1.0}", "[a]", "text", "{a: {b: c}}"].map((metadata) => ["A8", skill({ metadata })]),
  ...["{a: b}", "[a, 1]", "true"].map((tools) => ["A9", skill({ "allowed-tools": tools })]),
];

test("each public rule finds its breach, however the file was saved", async ({ repo }) => {
  for (const [expected, text, name = "tidy"] of PUBLIC) {
    for (const saved of SAVED_FORMS.slice(0, 2)) {
      fs.rmSync(repo.path("skills"), { recursive: true, force: true });
      repo.at("skills", name).write({ "README.md": "2025-03-02", ...(text && { "SKILL.md": saved(text) }) });
      const findings = await findingsOf(repo, "skills", "audit");
      expect(findings.map(({ rule }) => rule).join(" "), text).toBe(expected);
      for (const finding of findings) expect(finding).toMatchObject({ source: "spec", subject: name });
    }
  }
});

test("where validators differ, and for advice, there is a note and no failure", async ({ repo }) => {
  const body = `[deep](references/a/b.md) [near](references/a.md)\n${`${"word ".repeat(10)}\n`.repeat(500)}`;
  repo.write({
    "skills/cafe\u0301/SKILL.md": `\n${skill({ name: "café", description: "Use <b>", model: "x" }, body)}`,
  });
  const { notes, not_judged } = await repo.run("skills", "audit");
  expect(notes.map(({ message }) => message).join("\n")).toMatch(
    /^.*ASCII.*\n.*< and >.*\nmodel.*\n.*first line\n.*500 lines\n.*5000 tokens\n.*a\/b\.md is deeper$/,
  );
  expect(not_judged).toHaveLength(3);
});

test("the house rules apply only with --house", async ({ repo }) => {
  const prose = "March 2025, 2025-03, `2025-03-02`\n```\n2025-03-02\n```\n";
  repo.at("skills").write({
    "tidy/SKILL.md": skill({ description: "Since 2025-03-02" }, prose),
    "tidy/REQUIREMENT.md": REQUIREMENT,
    "tidy/EVAL.md": "2025-03-02",
    "tidy/references/a.bin": "\0 2025-03-02",
    "bare/SKILL.md": skill({ name: "bare" }, `${prose}verified 2025-03-02`),
    "bare/README.md": "",
    "bare/references/deep/a.txt": "---\nat: 2024-01-01\n---\r\n2024-12-31T10:00",
    "vague/SKILL.md": skill({ name: "vague" }),
    "vague/REQUIREMENT.md": "## Gap\n## Must not\n```\n## Must\n```\n",
  });
  await repo.run("skills", "audit");
  const { details } = await repo.refused("CHECKS_FAILED", "skills", "audit", "--house");
  expect(details.not_judged).toHaveLength(3);
  expect(
    details.findings.map(({ source, rule, file, line, date }) => [source, rule, file, line, date].join(" ").trim()),
  ).toEqual([
    "house B1 skills/bare/REQUIREMENT.md",
    "house B3 skills/bare/README.md",
    "house B4 skills/bare/SKILL.md 9 2025-03-02",
    "house B4 skills/bare/references/deep/a.txt 2 2024-01-01",
    "house B4 skills/bare/references/deep/a.txt 4 2024-12-31",
    "house B2 skills/vague/REQUIREMENT.md 1",
  ]);
  expect(await findingsOf(repo, "skills", "audit", "--requirements-only")).toMatchObject([{ rule: "B1" }]);
  expect(await repo.start(["skills", "audit", "skills/vague", "--requirements-only"])).toMatchObject({
    status: 0,
    stdout: "",
    stderr: "",
  });
});

test("it audits the trees where it stands, one skill or a folder of them, and never nothing", async ({ repo }) => {
  const ann = await repo.session("ann");
  const trees = ["claude/skills", "skills", ".claude/skills", ".agents/skills"];
  for (const tree of [...trees, "mine"]) ann.write({ [`${tree}/tidy/SKILL.md`]: skill() });
  expect((await ann.run("skills", "audit")).skills).toEqual(trees.map((tree) => `${tree}/tidy`));
  for (const path of ["mine", "mine/tidy", "mine/tidy/SKILL.md"])
    expect((await ann.run("skills", "audit", path)).skills).toEqual(["mine/tidy"]);
  fs.rmSync(ann.path(".agents/skills"), { recursive: true });
  fs.symlinkSync("../skills", ann.path(".agents/skills"));
  expect((await ann.run("skills", "audit")).skills).toHaveLength(3);

  repo.write({ "skills/notes.md": "" });
  for (const path of [".", "absent", "README.md"]) await repo.refused("NO_CORPUS", "skills", "audit", path);
  expect((await repo.refused("NO_CORPUS", "skills", "audit", "absent")).details.tried).toEqual([repo.path("absent")]);
});
