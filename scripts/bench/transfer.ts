import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { writeFiles } from "../scratch.ts";
import type { Scenario } from "./measure.ts";
import { type Created, makeRepository } from "./repository.ts";

const ID = "0b5c1d2e-aaaa-4bbb-8ccc-0123456789ab";
const TAR = "tar czf";
const GIGABYTE = 1024 ** 3;

/** This project's own source, as the tool results that make up most of a real transcript. */
function sourceFiles(): string[] {
  const folder = path.resolve(import.meta.dirname, "../../src");
  return fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .flatMap((name) => (name.endsWith(".ts") ? fs.readFileSync(path.join(folder, name), "utf8") : []));
}

/** `contents` are gone through in turn. With one short text, tar has its easiest case. */
function largeTranscript(name: string, contents: () => string[]): Scenario {
  return {
    name: `transfer, ${name}`,
    rounds: 3,
    prepare(bench) {
      const main = makeRepository(bench, 10);
      const home = bench.env.CLAUDE_CONFIG_DIR ?? "";
      const transcript = path.join(home, "projects", "source", `${ID}.jsonl`);
      writeFiles(path.dirname(transcript), { [`${ID}.jsonl`]: "" });
      const texts = contents();
      for (let [turn, bytes] = [0, 0]; bytes < GIGABYTE; turn++) {
        const uuid = createHash("md5").update(String(turn)).digest("hex");
        const message = { role: "user", content: texts[turn % texts.length] };
        const line = `${JSON.stringify({ type: "user", uuid, cwd: main, timestamp: new Date(turn).toISOString(), message })}\n`;
        fs.appendFileSync(transcript, line);
        bytes += line.length;
      }
      const [plain, aside] = ["plain.tar.gz", "aside"].map((file) => path.join(bench.dir, file)) as [string, string];
      return async () => {
        await bench.timeWork(TAR, () => execFileSync("tar", ["czf", plain, "-C", home, "projects"]));
        const { bundle } = bench.time<{ bundle: string }>(
          "conversation export",
          main,
          ["conversation", "export", ID],
          TAR,
        );
        fs.renameSync(transcript, aside);
        const { folder } = bench.time<{ folder: string }>(
          "conversation import",
          main,
          ["conversation", "import", bundle],
          TAR,
        );
        fs.rmSync(folder, { recursive: true });
        fs.renameSync(aside, transcript);
      };
    },
  };
}

const session: Scenario = {
  name: "transfer, a session with 1,000 changed files of 2,000",
  rounds: 5,
  prepare(bench) {
    const main = makeRepository(bench, 2000);
    const { worktree } = bench.hedgerow<Created>(main, "session", "create", "agent");
    const tracked = bench.git(worktree, "ls-files").split("\n").slice(0, 1000);
    writeFiles(worktree, Object.fromEntries(tracked.map((name) => [name, `${name} changed\n`.repeat(50)])));
    return (round) => {
      const { bundle } = bench.time<{ bundle: string }>("session export", worktree, ["session", "export"]);
      bench.time("session import", main, ["session", "import", bundle, "--branch", `copy-${round}`]);
    };
  },
};

export const transferScenarios: Scenario[] = [
  largeTranscript("1 GB transcript of source code", sourceFiles),
  largeTranscript("1 GB transcript of one repeated text", () => ["The same again. ".repeat(100)]),
  session,
];
