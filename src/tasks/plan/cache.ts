import fs from "node:fs";
import path from "node:path";
import { version } from "../../../package.json" with { type: "json" };
import { newId } from "../../contract/ids.ts";
import { readText, replaceFile } from "../../host/files.ts";
import { type Repo, statePath } from "../../ownership/repo.ts";
import type { TaskFile } from "../board/files.ts";
import type { PlannedTask, ReadTask } from "./spec.ts";

/** A file that changed this recently could change again within one tick of the filesystem's clock. */
const SETTLED_MS = 50;
const COARSE_SETTLED_MS = 2000;

type Entry = [signature: string, read: ReadTask];

/** Parsing is most of the cost of a large plan, so a file is parsed again only when it has changed. */
export async function readTaskFiles(repo: Repo, files: readonly TaskFile[]): Promise<PlannedTask[]> {
  const cacheFile = statePath(repo.here.commonDir, "cache", "plan.json");
  const known = load(cacheFile);
  const began = Date.now();
  const kept = new Map<string, Entry>();
  const tasks: PlannedTask[] = [];
  let hasNews = false;
  for (const { stem, file } of files) {
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    if (!stat) continue;
    const signature = `${stat.ino} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`;
    const [knownSignature, knownRead] = known.get(stem) ?? [];
    const read = knownSignature === signature && knownRead ? knownRead : await parse(stem, file);
    tasks.push({ ...read, file });
    if (began - stat.ctimeMs < (stat.ctimeMs % 1000 === 0 ? COARSE_SETTLED_MS : SETTLED_MS)) continue;
    kept.set(stem, [signature, read]);
    hasNews ||= read !== knownRead;
  }
  if (hasNews) save(repo, cacheFile, kept);
  return tasks;
}

async function parse(stem: string, file: string): Promise<ReadTask> {
  const { parseMarkdown, readMarkdown } = await import("../../markdown/document.ts");
  const { readTask } = await import("./task-file.ts");
  return readTask(stem, readMarkdown(file) ?? parseMarkdown(""));
}

function load(file: string): Map<string, Entry> {
  try {
    const cache = JSON.parse(readText(file) ?? "");
    return new Map(cache.version === version ? cache.entries : []);
  } catch {
    return new Map();
  }
}

function save(repo: Repo, file: string, entries: Map<string, Entry>): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    replaceFile(file, JSON.stringify({ version, entries: [...entries] }), { draft: `${file}.${newId(repo)}` });
  } catch {
    // A plan can still be read where the Git folder is read-only.
  }
}
