import type { Config } from "../contract/config.ts";
import { findRepository, readConfig } from "../ownership/layout.ts";
import type { Repo } from "../ownership/repo.ts";
import { type Records, recordsIn } from "../records/folder.ts";
import type { Plan } from "./plan/plan.ts";

/** What a worker's commands need of the main checkout. They go by the frozen plan, and never read the task files. */
export interface Site {
  config: Config;
  records: Records;
}

export async function readSite(repo: Repo): Promise<Site> {
  const { repository } = await findRepository(repo);
  return { config: await readConfig(repo, repository), records: recordsIn(repo, repository) };
}

export function siteOf({ layout, records }: Plan): Site {
  return { config: layout.config, records };
}
