import fs from "node:fs";
import path from "node:path";
import type { Plugin } from "rolldown";

const READ_ASSET = /fs\.readFileSync\(\s*new URL\("(\.[^"]+)", import\.meta\.url\),\s*"utf8",?\s*\)/g;

/**
 * Puts a file's text in place of `fs.readFileSync(new URL("./file", import.meta.url), "utf8")`.
 * That call needs no loader under vitest or jiti, and a bundle then needs no file beside it.
 */
export const inlineAssets: Plugin = {
  name: "inline-assets",
  transform: {
    filter: { id: /[\\/]assets\.ts$/ },
    handler: (code, id) =>
      code.replace(READ_ASSET, (_call, file: string) =>
        JSON.stringify(fs.readFileSync(path.resolve(path.dirname(id), file), "utf8")),
      ),
  },
};
