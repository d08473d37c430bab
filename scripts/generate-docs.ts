import fs from "node:fs";
import path from "node:path";
import { generatedFiles } from "./reference.ts";

for (const [file, content] of Object.entries(await generatedFiles())) {
  fs.writeFileSync(path.resolve(import.meta.dirname, "..", file), content);
  console.log(`Wrote ${file}`);
}
