import fs from "node:fs";
import path from "node:path";
import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { streamSSE } from "hono/streaming";
import { timingSafeEqual } from "hono/utils/buffer";
import type { Context } from "../contract/context.ts";
import { asRefusal } from "../contract/refusal.ts";
import { ask } from "./ask.ts";
import { ICON, SCRIPT_FILE, STYLES } from "./assets.ts";
import { gatherAudience } from "./audience.ts";
import type { TaskDetail } from "./board.ts";
import { listEvidence, readEvidence } from "./evidence.ts";
import { ONCE } from "./worktrees.ts";

/** By name, which is what a hostile site cannot borrow. Any port will do, so that an SSH tunnel works. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const POLICY = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    requireTrustedTypesFor: ["'script'"],
  },
});

const pageFor = (token: string): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Hedgerow</title>
<link rel="icon" href="/icon.svg?token=${token}">
<link rel="stylesheet" href="/page.css?token=${token}">
<script defer src="/page.js?token=${token}"></script>
<body><noscript>The dashboard needs JavaScript. In a terminal, use hedgerow status --watch.</noscript></body>
</html>
`;

export function routes(caller: Context, commonDir: string, token: string): Hono {
  const script = fs.readFileSync(path.join(path.dirname(caller.launcher.at(-1) ?? ""), SCRIPT_FILE), "utf8");
  const join = gatherAudience(caller, commonDir);
  const ctx: Context = { ...caller, watcher: ONCE };
  const as = (type: string): Record<string, string> => ({ "content-type": `${type}; charset=utf-8` });

  return new Hono()
    .use(POLICY)
    .use(async (c, next) => {
      c.header("cache-control", "no-store");
      if (!OWN_HOST.test(c.req.header("host") ?? "")) return c.text("The dashboard answers only on localhost.\n", 403);
      if (!(await timingSafeEqual(token, c.req.query("token") ?? "")))
        return c.text("Open the whole address that `hedgerow ui` printed, with its token.\n", 403);
      return next();
    })
    .get("/", (c) => c.html(pageFor(token)))
    .get("/page.js", (c) => c.body(script, 200, as("text/javascript")))
    .get("/page.css", (c) => c.body(STYLES, 200, as("text/css")))
    .get("/icon.svg", (c) => c.body(ICON, 200, as("image/svg+xml")))
    .get("/board", (c) =>
      streamSSE(c, async (stream) => {
        const leave = join((data) => stream.writeSSE({ data }));
        await new Promise<void>((resolve) => stream.onAbort(resolve));
        leave();
      }),
    )
    .get("/task", async (c) => {
      const shown = await ask(ctx, "task show", { task: c.req.query("task") ?? "" });
      const files = shown.attempts.map(({ attempt }) => [attempt, listEvidence(shown.evidence, attempt)]);
      return c.json({ ...shown, evidence_files: Object.fromEntries(files) } satisfies TaskDetail as object);
    })
    .get("/evidence", async (c) => {
      const { task = "", attempt, name = "" } = c.req.query();
      const { evidence } = await ask(ctx, "task show", { task });
      const text = readEvidence(evidence, Number(attempt), name);
      return text === undefined ? c.text("There is no such evidence.\n", 404) : c.text(text);
    })
    .onError((error, c) => {
      const { code, message } = asRefusal(error);
      return c.text(`${message}\n`, code === "NO_MATCH" || code === "INVALID_ARGUMENT" ? 404 : 500);
    });
}
