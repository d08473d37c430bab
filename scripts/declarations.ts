import fs from "node:fs";
import type { Plugin } from "rolldown";
import { isolatedDeclarationSync } from "rolldown/experimental";

/** Ships the entry points' types. They may refer only to files in `src/api`, so that a consumer needs no other package. */
export const declarations = (entryPoints: readonly string[]): Plugin => ({
  name: "declarations",
  generateBundle() {
    const names = new Set(entryPoints);
    for (const name of names) {
      const file = `src/api/${name}.ts`;
      const { code, errors } = isolatedDeclarationSync(file, fs.readFileSync(file, "utf8"));
      if (errors.length > 0) this.error(errors.map(({ message, codeframe }) => codeframe ?? message).join("\n"));
      const source = code.replace(/ from "(.+)";$/gm, (_whole, specifier: string) => {
        const neighbour = specifier.match(/^\.\/([^/]+)\.ts$/)?.[1];
        names.add(neighbour ?? this.error(`The public types of ${file} refer to ${specifier}`));
        return ` from "./${neighbour}.js";`;
      });
      this.emitFile({ type: "asset", fileName: `types/${name}.d.ts`, source });
    }
  },
});
