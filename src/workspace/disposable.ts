import { covers } from "../claims/pattern.ts";
import { type Config, DEFAULT_DISPOSABLE } from "../contract/config.ts";

export function disposableOf(config: Config): readonly string[] {
  return config.disposable ?? DEFAULT_DISPOSABLE;
}

/** As in .gitignore, a bare name matches at any depth, and one with a slash from the root. */
export function isDisposable(disposable: readonly string[], folder: string): boolean {
  return disposable.some((entry) => {
    const name = entry.replace(/\/+$/, "");
    return covers(
      { kind: "pattern", resource: name.includes("/") ? name.replace(/^\.?\//, "") : `**/${name}` },
      folder.replace(/\/$/, ""),
      "none",
    );
  });
}
