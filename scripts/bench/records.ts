import path from "node:path";
import { writeFiles } from "../scratch.ts";
import type { Bench, Scenario } from "./measure.ts";

const PROSE = "Uploads fail on trains, so each one gets three tries with a growing pause. ".repeat(4);

function head(index: number, more = ""): string {
  return `---\ntitle: Record ${index}\ndescription: About uploads\n${more}---\n`;
}

/** A valid plan, memory entry, groundwork or intake, in turn. One plan in five holds a fence. */
function record(index: number): Record<string, string> {
  const folder = `${10 + index}-uploads`;
  const dated = head(index, "date: 2027-01-02\n");
  const fence = index % 20 === 0 ? "```ts\nsend(file);\n```\n" : "";
  const item = `### 1. Logs\n- **Problem:** ${PROSE}\n- **Fix:** rotate\n- **Worth it:** yes\n- **You:**\n`;
  const kinds = [
    {
      [`plans/feature-${folder}.md`]: `# Feature: Uploads\n## Summary\n${PROSE}\n${fence}**Files to touch:**\n${"- `lib/send.ts`: add backoff\n".repeat(8)}**Risks:**\nNone identified.\n**Questions:**\n1. Jitter?\n   - Suggested: yes\n   - Answer:\n`,
    },
    {
      [`memory/project-${folder}.md`]: `${head(index, "category: Project\n")}${PROSE}\n**Why:** a\n**How to apply:** b\n`,
    },
    {
      [`groundwork/${folder}/README.md`]: dated + PROSE,
      [`groundwork/${folder}/01-current-state.md`]: head(index) + PROSE,
    },
    {
      [`intake/${folder}/00-overview.md`]: dated + PROSE,
      [`intake/${folder}/01-logs.md`]: head(index) + item.repeat(5),
    },
  ];
  return kinds[index % kinds.length] ?? {};
}

function makeProject(bench: Bench, name: string, records: number): string {
  const project = path.join(bench.dir, name);
  bench.git(bench.dir, "init", "--quiet", project);
  for (let index = 0; index < records; index++) writeFiles(path.join(project, ".hedgerow"), record(index));
  return project;
}

/** Ten times the records should cost at most ten times as much. */
const validation: Scenario = {
  name: "records validate",
  rounds: 5,
  prepare(bench) {
    const [small, large] = [makeProject(bench, "small", 500), makeProject(bench, "large", 5000)];
    return () => {
      bench.time("500 records", small, ["records", "validate"]);
      bench.time("5,000 records", large, ["records", "validate"], "500 records");
    };
  },
};

const upkeep: Scenario = {
  name: "5,000 records and 1,000 tasks",
  rounds: 5,
  prepare(bench) {
    const project = makeProject(bench, "project", 5000);
    const stems = Array.from({ length: 1000 }, (_, index) => `upload-${index}`);
    const rows = stems.map((stem) => `| [${stem}](${stem}.md) | lib | none |\n`).join("");
    writeFiles(path.join(project, ".hedgerow/tasks"), {
      ...Object.fromEntries(
        stems.map((stem, index) => [`${stem}.md`, `${head(index)}# Uploads\n\n${PROSE}\n\n- [x] Done\n`]),
      ),
      "priority.md": `## Run now\n| Task | Touches | Plan |\n|---|---|---|\n${rows}`,
    });
    bench.git(bench.dir, "init", "--quiet", "--bare", "records.git");
    bench.hedgerow(project, "records", "init", path.join(bench.dir, "records.git"));
    return (round) => {
      bench.time("task pull-request", project, ["task", "pull-request", `${5000 + round}`, `upload-${500 + round}`]);
      bench.time("task archive", project, ["task", "archive", "--pull-request", `${5000 + round}`]);
      bench.time("records push", project, ["records", "push"]);
    };
  },
};

export const recordsScenarios: Scenario[] = [validation, upkeep];
