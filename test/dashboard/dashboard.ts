import http from "node:http";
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
