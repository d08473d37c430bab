import path from "node:path";
import type { RolldownOptions } from "rolldown";
import { SCRIPT_FILE } from "../src/dashboard/assets.ts";
import { licenceNotices } from "./licence-notices.ts";

/** The script of the dashboard's page, which the server reads from beside the launcher. */
export const dashboardPage: RolldownOptions = {
  input: "src/dashboard/page/main.tsx",
  platform: "browser",
  plugins: [licenceNotices("THIRD-PARTY-NOTICES.txt")],
  output: {
    dir: path.join("dist", path.dirname(SCRIPT_FILE)),
    entryFileNames: path.basename(SCRIPT_FILE),
    format: "iife",
    minify: true,
  },
};
