import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { getRequestListener } from "@hono/node-server";
import { at, type Context, type DashboardPlace } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { readText, remove } from "../host/files.ts";
import { statePath } from "../ownership/repo.ts";
import { routes } from "./routes.ts";

const LOOPBACK = "127.0.0.1";

const urlOf = (port: number, token: string): string => `http://${LOOPBACK}:${port}/?token=${token}`;

/** Resolves with the page's address once it listens, and serves until the context is cancelled. */
export async function serve(ctx: Context, { repository, commonDir, port: asked }: DashboardPlace): Promise<string> {
  // The address is kept, so that an open page finds a restarted server.
  const file = statePath(commonDir, "dashboard-url");
  const [, lastPort, lastToken] = readText(file)?.match(/:(\d+)\/\?token=([\w-]{32})$/m) ?? [];
  const [port, token] = [asked ?? Number(lastPort ?? 0), lastToken ?? randomBytes(24).toString("base64url")];

  // The caller's folder may be a worktree, which can be closed while this runs.
  const app = routes(at(ctx, repository), commonDir, token);
  const server = http.createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  ctx.signal.throwIfAborted();
  await once(server.listen(port, LOOPBACK), "listening").catch((error: NodeJS.ErrnoException) => {
    throw whyNotListening(error, port, port === Number(lastPort) ? urlOf(port, token) : undefined);
  });
  const url = urlOf((server.address() as AddressInfo).port, token);
  const close = (): void => server.close().closeAllConnections();
  try {
    ctx.signal.throwIfAborted();
    fs.mkdirSync(path.dirname(file), { recursive: true });
    remove(file);
    fs.writeFileSync(file, `${url}\n`, { mode: 0o600 });
  } catch (error) {
    close();
    throw error;
  }
  ctx.signal.addEventListener("abort", close, { once: true });
  return url;
}

function whyNotListening(error: NodeJS.ErrnoException, port: number, lastUrl: string | undefined): Error {
  const next = [{ id: "any-port", why: "Use any free port", argv: ["ui", "--port", "0"] }];
  if (error.code === "EACCES") return new Refusal("INVALID_ARGUMENT", `You may not listen on port ${port}`, { next });
  if (error.code !== "EADDRINUSE") return error;
  const hint = lastUrl ? `. If that is this repository's dashboard, it is at ${lastUrl}` : "";
  return new Refusal("PORT_IN_USE", `Something already listens on port ${port}${hint}`, { details: { port }, next });
}
