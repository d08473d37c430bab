// npm runs this to build the package. It is plain JavaScript, since it may start with nothing installed.

import { execSync } from "node:child_process";
import fs from "node:fs";

// An outer `--global` reaches these calls through the environment, and stdout is where `npm pack` names its file.
const npm = (args) =>
  execSync(`npm ${args} --global=false --location=project --prefix=.`, { stdio: ["ignore", "ignore", 2] });

// `npm install --global <git URL>` and `npm pack` in a fresh clone both get here without the build tools.
if (!fs.existsSync("node_modules/rolldown"))
  npm("ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error");
npm("run --silent build");
