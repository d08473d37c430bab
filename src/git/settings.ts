import { lossyRecords } from "./records.ts";
import { type GitScope, git } from "./run.ts";

/** Git's configuration: the last value of each key, with section and variable names in lower case. */
export type Settings = ReadonlyMap<string, string>;

export async function readSettings(scope: GitScope): Promise<Settings> {
  const { stdout } = await git(scope, ["config", "--list", "-z"]);
  return new Map(
    lossyRecords(stdout).map((record) => {
      const [key = "", ...value] = record.split("\n");
      return [key, value.length === 0 ? "true" : value.join("\n")];
    }),
  );
}

export function isOn(settings: Settings, key: string): boolean {
  return /^(true|yes|on|[1-9]\d*)$/i.test(settings.get(key) ?? "");
}

/** The names N for which `<section>.N.<variable>` is set. */
export function subsections(settings: Settings, section: string, variable: string): string[] {
  const [start, end] = [`${section}.`, `.${variable}`];
  return [...settings.keys()]
    .filter((key) => key.startsWith(start) && key.endsWith(end))
    .map((key) => key.slice(start.length, -end.length))
    .filter(Boolean);
}
