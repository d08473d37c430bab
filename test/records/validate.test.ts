import fs from "node:fs";
import { expect } from "vitest";
import { contentsOf, findingsOf, frontmatter, SAVED_FORMS } from "../support/records.ts";
import { test } from "../support/world.ts";

const FM = frontmatter();
const DATED = frontmatter({ date: "2028-02-29" });
const ITEM =
  "### 2a. Logs\n- **Problem:** 4 GB\n- **Fix:**\n  rotate\n- **Worth it:** yes\n- **Overlaps:** 1\n- **You:**\n";

const VALID = {
  plans: {
    "feature-retry.md": `# Feature: Retry
## Summary
- Three tries
**Files to touch:**
- \`lib/send.ts\`:
  add backoff
  - with jitter
**Aside:** not a file
- so this is free
\`\`\`md
**Files to touch:**
- fenced
\`\`\`
**Risks:**
None identified.
**Questions:**
1. Add jitter?
   - Suggested: yes
   - Answer:
`,
    "archive/old.md": "",
  },
  groundwork: {
    "01-a/README.md": DATED,
    "01-a/01-current-state.md": FM,
    "01-a/evidence/raw.md": "",
    "archive/02-b/x.md": "",
  },
  intake: {
    "01-a/00-overview.md": `${DATED}### 1. No item\n`,
    "01-a/01-logs.md": `${FM}${ITEM}### Notes\n`,
    "01-a/99-next-session.md": `${FM}### 1. No item\n`,
  },
  memory: {
    "project-tz.md": `${frontmatter({ category: "Project" })}Use UTC.\n**Why:** CI failed.\n**How to apply:** set it.\n`,
    "user-ann.md": frontmatter({ category: "User" }),
    "index.md": "",
  },
  standards: {
    "runbook.md": `${FM}## Scope\nGoverns \`.ops/runbooks/oncall-<team>.md\`. Also \`other/\`.\n\nDoes not govern:\n\n- alerts\n`,
    "index.md": "",
  },
  teach: {
    "01-a/MISSION.md": `${DATED}## Success looks like\n- x\n`,
    "01-a/RESOURCES.md": FM,
    "01-a/GLOSSARY.md": FM,
    "01-a/learning-records/0001-a.md": FM,
    "01-a/reference/2fa.md": FM,
  },
};

const PLAN = "feature-retry.md";
const edit = (name, from, to) => (files) => ({ ...files, [name]: files[name].replace(from, to) });
const add = (name, text) => (files) => ({ ...files, [name]: text });
const rename = (from, to) => (files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name.replace(from, to), text]));
const drop = (name) => rename(name, "dropped.txt");

const CASES = {
  plans: [
    ["FILENAME_INVALID", rename(PLAN, "feature-Retry_it.md")],
    ["FILENAME_INVALID", rename(PLAN, "retry.md")],
    ["TITLE_MISSING 1", edit(PLAN, "# Feature:", "#")],
    ...["## Summary", "**Files to touch:**", "**Risks:**", "**Questions:**"].map((opener) => [
      "SECTION_MISSING 1",
      edit(PLAN, opener, "## Other"),
    ]),
    ["", edit(PLAN, /## Summary([\s\S]*)\*\*Risks:\*\*/, "**Summary:** short$1## Risks")],
    ["", edit(PLAN, /- `lib[\s\S]*?jitter/, "- None identified.")],
    ["FILE_ENTRY_INCOMPLETE 5", edit(PLAN, "`lib/send.ts`", "lib/send.ts")],
    ["FILE_ENTRY_INCOMPLETE 5", edit(PLAN, /:\n {2}add[\s\S]*?jitter/, ", `b.ts`:")],
    ["SUGGESTION_MISSING 17", edit(PLAN, "- Suggested: yes", "")],
    ["ANSWER_MISSING 17", edit(PLAN, "   - Answer:", "2. Next?\n   - Suggested: no\n   - Answer: no")],
    ["BATCH_LABEL 5", edit(PLAN, "- `lib", "**Batch 1**\n- `lib")],
    ["BATCH_LABEL 5", edit(PLAN, "- `lib", "**Batch 2:**\n- `lib")],
  ],
  groundwork: [
    ["README_MISSING", drop("01-a/README.md")],
    ["CURRENT_STATE_MISSING", drop("01-a/01-current-state.md")],
    ["FIELD_MISSING 1", add("01-a/02-b.md", frontmatter({ description: '""' }))],
    ["FIELD_MISSING 2", edit("01-a/README.md", "A title", "a: b")],
    ["DATE_INVALID 4", edit("01-a/README.md", "2028", "2027")],
    ["DATE_INVALID 1", add("01-a/README.md", FM)],
    ["FILE_UNNUMBERED", add("01-a/2-b.md", FM)],
    ["HALF_CLOSED", add("01-a/06-decision.md", FM)],
    ["HALF_CLOSED", add("01-a/07-handoff.md", FM)],
    ["", (files) => ({ ...files, "01-a/06-a.md": FM, "01-a/07-b.md": FM })],
  ],
  intake: [
    ["OVERVIEW_MISSING", drop("01-a/00-overview.md")],
    ["FIELD_MISSING 1", add("01-a/02-b.md", "# No frontmatter\n")],
    ["DATE_INVALID 4", edit("01-a/00-overview.md", "2028-02-29", "29/02/2028")],
    ["FILE_UNNUMBERED", add("01-a/more.md", FM)],
    ...["Problem", "Fix", "Worth it", "You"].map((label) => [
      "ITEM_INCOMPLETE 5",
      edit("01-a/01-logs.md", label, "Other"),
    ]),
    ["ITEM_INCOMPLETE 5", edit("01-a/01-logs.md", " 4 GB", "")],
    ["SUGGESTION_MISSING 5", edit("01-a/01-logs.md", "Overlaps", "Open")],
    ["", edit("01-a/01-logs.md", "Overlaps:** 1", "Open:** when?\n- **Suggested:** now")],
  ],
  memory: [
    ["FIELD_MISSING 1", add("user-ann.md", FM)],
    ["CATEGORY_MISMATCH", rename("user-", "note-")],
    ["CATEGORY_MISMATCH 4", edit("user-ann.md", "User", "user")],
    ["TITLE_IS_STEM 2", edit("user-ann.md", "A title", "user-ann")],
    ["BODY_INCOMPLETE 6", edit("project-tz.md", "Use UTC.", "# Heading")],
    ["BODY_INCOMPLETE 6", edit("project-tz.md", "**Why:**", "")],
    ["BODY_INCOMPLETE 6", edit("project-tz.md", "**How", "```\n**How")],
  ],
  standards: [
    ["FIELD_MISSING 1", edit("runbook.md", "title", "name")],
    ["SCOPE_MISSING 1", edit("runbook.md", "## Scope", "## Reach")],
    ["EXCLUSIONS_MISSING 5", edit("runbook.md", "Does not govern:", "")],
    ["EXCLUSIONS_MISSING 5", edit("runbook.md", "- alerts", "")],
    ["SCOPE_UNANCHORED 5", edit("runbook.md", /`.*?`/, "runbooks")],
    ["", edit("runbook.md", /`.*?`/, "one attribute of all prose")],
    ["", edit("runbook.md", /`.*?`/, "not a path but an attribute")],
    ["SCOPE_UNANCHORED 5", edit("runbook.md", /`.*?`/, "prose. It does not cover HTML attributes")],
    ...["oncall", "runbooks", "oncalls"].map((stem) => ["", rename("runbook", stem)]),
    ...["ops", "team", "md", "other"].map((stem) => ["NAME_OFF_SCOPE 5", rename("runbook", stem)]),
  ],
  teach: [
    ["FOLDER_UNNUMBERED", rename("01-a", "a")],
    ...["MISSION", "RESOURCES", "GLOSSARY"].map((name) => ["FILE_MISSING", drop(`01-a/${name}.md`)]),
    ...["NOTES", "reference/b", "learning-records/0002-b"].map((name) => [
      "FIELD_MISSING 1",
      add(`01-a/${name}.md`, "text"),
    ]),
    ["DATE_INVALID 4", edit("01-a/MISSION.md", "-29", "")],
    ["SUCCESS_MISSING 1", edit("01-a/MISSION.md", "Success", "Failure")],
    ["FILE_UNNUMBERED", rename("0001-", "01-")],
    ["REFERENCE_NUMBERED", rename("2fa", "01-terms")],
  ],
};

const folderOf = (kind) => (kind === "standards" ? kind : `.hedgerow/${kind}`);

test.for(Object.keys(CASES))(
  "each check of %s finds its fault alone, however the file was saved",
  async (kind, { repo }) => {
    const folder = repo.at(folderOf(kind));
    for (const [index, [expected, change]] of [["", (files) => files], ...CASES[kind]].entries()) {
      for (const saved of SAVED_FORMS) {
        fs.rmSync(folder.dir, { recursive: true, force: true });
        folder.write(
          Object.fromEntries(Object.entries(change(VALID[kind])).map(([name, text]) => [name, saved(text)])),
        );
        const found = (await findingsOf(repo, "records", "validate", kind)).map(({ kind, line }) =>
          `${kind} ${line ?? ""}`.trim(),
        );
        expect(found.join(), `case ${index}, ${saved}`).toBe(expected);
      }
    }
  },
);

test("with no kind it checks all that exist: records in the main worktree, standards in this one", async ({ repo }) => {
  expect((await repo.refused("NO_FOLDER", "records", "validate")).message).toContain(repo.path(".hedgerow/plans"));
  expect((await repo.refused("UNKNOWN_KIND", "records", "validate", "plan")).message).toContain("Did you mean plans?");
  const ann = await repo.session("ann");
  repo.write({
    ".hedgerow/plans/feature-a.md": "# Feature: A\n**Files to touch:**\n**Questions:**\n",
    "standards/main.md": "",
  });
  ann.write({ "standards/own.md": FM });
  await repo.refused("NO_FOLDER", "records", "validate", "memory");
  const plan = { kind: "SECTION_MISSING", subject: "feature-a", file: ".hedgerow/plans/feature-a.md", line: 1 };
  expect(await findingsOf(ann.at("src"), "records", "validate")).toEqual([
    { ...plan, message: "There is no ## Summary section" },
    { ...plan, message: "There is no **Risks:** section" },
    expect.objectContaining({ file: "standards/own.md" }),
  ]);
  expect((await findingsOf(repo.top, "records", "validate", "standards", "--root", "repo"))[0].file).toBe(
    "standards/main.md",
  );
  expect(await repo.start(["records", "validate", "plans"])).toMatchObject({
    status: 5,
    stdout: expect.stringContaining(".hedgerow/plans/feature-a.md:1: There is no ## Summary section"),
  });
});

test("in a bare layout the records are in the repository's folder, and a root needs no repository", async ({
  repo,
}) => {
  const bare = repo.addOrigin();
  bare.git("worktree", "add", "-q", "../work", "main");
  await repo.top.at("work").run("records", "ordinal", "intake", "a", "--claim");
  expect(bare.exists(".hedgerow/intake/01-a")).toBe(true);
  for (const ordinal of ["01", "02"])
    expect(await repo.top.run("records", "ordinal", "intake", "a", "--claim", "--root", "home")).toMatchObject({
      ordinal,
    });
  await repo.refused("INVALID_ARGUMENT", "records", "size", "--root", "nowhere");
});

test("migrate adds a category that is all an entry lacks, and keeps every other byte", async ({ repo }) => {
  await repo.refused("UNKNOWN_KIND", "records", "migrate", "notes");
  await repo.refused("NO_FOLDER", "records", "migrate", "memory");
  const memory = repo.at(".hedgerow/memory");
  const before = {
    "user-a.md": "\uFEFF---\r\ntitle:  'A' # kept\r\ndescription: >\r\n  b\r\n---\r\nBody",
    "project-blank.md": frontmatter({ category: '""' }),
    "user-untitled.md": frontmatter({ title: null }),
    "user-wrong.md": frontmatter({ category: "Project" }),
    "user-flow.md": "---\n{title: a, description: b}\n---\n",
    "note-a.md": FM,
  };
  memory.write(before);
  const bytes = contentsOf(memory.dir);
  const pending = await findingsOf(repo, "records", "migrate", "memory");
  expect(pending.map(({ subject }) => subject)).toEqual(["project-blank", "user-a"]);
  expect(contentsOf(memory.dir)).toEqual(bytes);

  expect((await repo.run("records", "migrate", "--write")).repaired).toHaveLength(2);
  expect(Object.fromEntries(Object.keys(before).map((name) => [name, memory.read(name)]))).toEqual({
    ...before,
    "user-a.md": before["user-a.md"].replace("  b\r\n", "  b\r\ncategory: User\r\n"),
    "project-blank.md": frontmatter({ category: "Project" }),
  });
  expect(await findingsOf(repo, "records", "migrate")).toEqual([]);
});
