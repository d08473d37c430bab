import fs from "node:fs";
import path from "node:path";
import { PROJECT, writeFiles } from "../scratch.ts";
import type { Scenario } from "./measure.ts";
import { makeRepository } from "./repository.ts";

const SAMPLE = path.join(PROJECT, "examples/course/01-file-claims/lessons/0001-one-owner.html");

/** Every page lists every lesson, so the bytes grow with the square of `total`. The time should grow no faster. */
function course(total: number): Scenario {
  return {
    name: `teach, ${total} lessons`,
    rounds: 5,
    prepare(bench) {
      const main = makeRepository(bench, 1);
      const dir = path.join(main, ".hedgerow/teach/01-long");
      const sample = fs.readFileSync(SAMPLE, "utf8");
      const files = Array.from({ length: total }, (_, at) => `lessons/${String(at + 1).padStart(4, "0")}-topic.html`);
      writeFiles(dir, Object.fromEntries(files.map((file) => [file, sample])));
      bench.hedgerow(main, "teach", "nav");
      const pages = files.map((file) => fs.readFileSync(path.join(dir, file)));
      const megabytes = pages.reduce((sum, { length }) => sum + length, 0) / 1e6;
      return (round) => {
        // A new title is on every page.
        writeFiles(dir, { "MISSION.md": `---\ntitle: Round ${round}\n---\n` });
        bench.time(`teach nav, writing ${megabytes.toFixed(1)} MB`, main, ["teach", "nav"]);
        bench.time("teach nav, with nothing to change", main, ["teach", "nav"]);
        bench.time("teach list", main, ["teach", "list"]);
      };
    },
  };
}

export const teachScenarios: Scenario[] = [course(50), course(200), course(400)];
