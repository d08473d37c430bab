import http from "node:http";
import { onTestFinished } from "vitest";
import { arrange } from "../../src/dashboard/arrange.ts";
import { follow } from "../../src/dashboard/follow.ts";
import { until } from "../support/world.ts";

/** Starts the built `hedgerow ui`. `stop` interrupts it, and gives how it ended. */
export async function startUi(folder, ...flags) {
  const server = folder.start(["ui", ...flags, "--json"]);
  const { url } = JSON.parse(await until(() => server.output.stdout));
  return { url, stop: () => process.kill(server.pid, "SIGINT") && server };
}

/** Asks the dashboard at `url` for a path, with its token unless `query` gives another. */
export function get(url, path, query = {}, options = {}) {
  const address = new URL(path, url);
  address.search = new URLSearchParams({ token: new URL(url).searchParams.get("token"), ...query });
  return new Promise((resolve, reject) =>
    http
      .request(address, options, async (response) =>
        resolve({ status: response.statusCode, headers: response.headers, text: (await response.toArray()).join("") }),
      )
      .on("error", reject)
      .end(),
  );
}

/** Follows a repository in this process until the test ends. `sees(check)` waits for a board that passes, and gives it. */
export function watch(repo) {
  const stop = new AbortController();
  const ctx = { ...repo.context(repo.dir), databaseUrl: repo.env.HEDGEROW_DATABASE_URL, signal: stop.signal };
  let board;
  const ended = follow(ctx, repo.path(".git"), (facts) => {
    board = arrange(facts, new Date());
  });
  onTestFinished(() => stop.abort() ?? ended);
  // Sooner than the periodic look, which would hide a change that went unnoticed.
  return { sees: (check) => until(() => board && check(board) && board, 8000) };
}
