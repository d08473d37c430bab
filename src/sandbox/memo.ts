import fs from "node:fs";
import path from "node:path";
import { newId } from "../contract/ids.ts";
import { ifPresent, readText, replaceFile } from "../host/files.ts";
import { type Repo, statePath } from "../ownership/repo.ts";

/** Changes when any of the files is replaced. */
export function stampOf(files: readonly string[]): string {
  return files.map((file) => `${file} ${ifPresent(() => fs.statSync(file).ctimeMs)}`).join("\n");
}

/** What the host answered last time, for as long as `stamp` holds. Asking again would double the cost of a launch. */
export async function remembered<T>(repo: Repo, name: string, stamp: string, ask: () => Promise<T>): Promise<T> {
  const file = statePath(repo.here.commonDir, "sandbox", "host", encodeURIComponent(name).slice(-200));
  const [known, value] = readText(file)?.split("\0") ?? [];
  if (known === stamp && value) return JSON.parse(value);
  const answer = await ask();
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, `${stamp}\0${JSON.stringify(answer)}`, { flush: true, draft: `${file}.${newId(repo)}` });
  return answer;
}
