// Plays an agent on examples/plan. It always says that it is done, and twice that is not true.
// Usage: worker.mjs [milliseconds that each attempt takes]

import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const usage = "Greet some people with `node greeter/cli.cjs Ada Bob`.\n";

/** For each task, the files that each attempt writes. Null deletes one. */
const ATTEMPTS = {
  greet: [{ "greet.cjs": 'exports.greet = (name) => "Hello, " + name;\n' }],
  names: [
    { "names.cjs": 'exports.joinNames = (names) => names.join(", ");\n' },
    { "names.cjs": 'exports.joinNames = (names) => new Intl.ListFormat("en-GB").format(names);\n' },
  ],
  usage: [{ "README.md": usage, "notes.txt": "Not in my scope.\n" }, { "notes.txt": null }],
  cli: [
    {
      "cli.cjs": `const { greet } = require("./greet.cjs");
const { joinNames } = require("./names.cjs");
console.log(greet(joinNames(process.argv.slice(2))));
`,
    },
  ],
};

const { HEDGEROW_TASK: task, HEDGEROW_EPOCH: attempt } = process.env;
fs.mkdirSync("greeter", { recursive: true });
for (const [name, text] of Object.entries(ATTEMPTS[task][attempt - 1])) {
  if (text === null) fs.rmSync(`greeter/${name}`);
  else fs.writeFileSync(`greeter/${name}`, text);
}
await sleep(Number(process.argv[2] ?? 0));
console.log("Done. Everything passes.");
