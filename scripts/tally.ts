// Adds up Vitest's JSON reports for CI, where a test that was skipped counts as failed.

import fs from "node:fs";

interface Report {
  testResults: { name: string; status: string; assertionResults: { fullName: string; status: string }[] }[];
}

const outcomes = process.argv
  .slice(2)
  .flatMap((file) => (JSON.parse(fs.readFileSync(file, "utf8")) as Report).testResults)
  .flatMap(({ name, status, assertionResults }) =>
    // A file that does not load has no tests to fail.
    assertionResults.length > 0 ? assertionResults : [{ fullName: name, status }],
  );
const failures = outcomes.filter(({ status }) => status !== "passed");

for (const { status, fullName } of failures) console.log(`${status}: ${fullName}`);
console.log(`${outcomes.length - failures.length} passed, ${failures.length} failed`);
process.exitCode = failures.length > 0 || outcomes.length === 0 ? 1 : 0;
