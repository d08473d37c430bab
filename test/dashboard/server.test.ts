import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect } from "vitest";
import { begin, plan } from "../support/tasks.ts";
import { test, until } from "../support/world.ts";
import { get, startUi } from "./dashboard.ts";

test("a request needs the token and a local Host, and can only read", async ({ repo }) => {
  const { url } = await startUi(repo);
  const { hostname, port } = new URL(url);
  expect(hostname).toBe("127.0.0.1");
  for (const path of ["/", "/page.js", "/page.css", "/board", "/task", "/evidence", "/other"]) {
    for (const token of ["", "x".repeat(32)]) expect((await get(url, path, { token })).status, path).toBe(403);
    for (const host of [`example.com:${port}`, `localhost.example.com:${port}`])
      expect((await get(url, path, {}, { headers: { host } })).status, path).toBe(403);
  }
  expect((await get(url, "/", {}, { method: "POST" })).status).toBe(404);
  const { status, headers } = await get(url, "/", {}, { headers: { host: "localhost:9000" } });
  expect([status, headers["referrer-policy"]]).toEqual([200, "no-referrer"]);
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(fs.statSync(repo.path(".git/hedgerow/dashboard-url")).mode & 0o777).toBe(0o600);
  expect(repo.exists(".git/hedgerow/registry.db")).toBe(false);
});

test("no file outside the evidence folder can be read", async ({ repo }) => {
  plan(repo, { a: {} });
  await (await begin(repo, "a")).finish();
  await repo.run("task", "accept", "a");
  const { url } = await startUi(repo);
  const read = (name, more) => get(url, "/evidence", { task: "a", attempt: "1", name, ...more });
  expect(await read("audit.json")).toMatchObject({
    text: expect.stringContaining('"checks"'),
    headers: { "content-type": expect.stringContaining("text/plain"), "x-content-type-options": "nosniff" },
  });

  repo.top.write({ "private/1/note": "private" });
  const [folder, note] = [repo.at(".hedgerow/evidence/a/1"), repo.top.path("private/1/note")];
  fs.symlinkSync(note, folder.path("soft"));
  fs.linkSync(note, folder.path("hard"));
  execFileSync("mkfifo", [folder.path("pipe")]);
  for (const name of ["soft", "hard", "pipe", "../../../tasks/a.md", note, "", "."])
    expect((await read(name)).status, name).toBe(404);
  fs.unlinkSync(folder.path("hard"));
  expect((await read("a.md", { attempt: "../../tasks" })).status).toBe(404);
  expect((await read("note", { task: "../../../private" })).status).toBe(404);

  folder.write({ long: `${"x".repeat(1 << 20)}the end` });
  expect((await read("long")).text).toMatch(/^\[The first \d+ bytes are left out\]\nx+the end$/);

  fs.rmSync(repo.path(".hedgerow/evidence/a"), { recursive: true });
  fs.symlinkSync(repo.top.path("private"), repo.path(".hedgerow/evidence/a"));
  expect((await read("note")).status).toBe(404);
  expect(JSON.parse((await get(url, "/task", { task: "a" })).text).evidence_files).toEqual({ 1: [] });
});

test("a busy port and a missing repository get clear messages", async ({ repo }) => {
  const { url, stop } = await startUi(repo);
  const { json, status } = await repo.cli("ui");
  expect([status, json.code, json.message]).toEqual([3, "PORT_IN_USE", expect.stringContaining(new URL(url).port)]);
  expect((await startUi(repo, ...json.details.next_actions[0].argv.slice(1))).url).not.toBe(url);
  expect(await stop()).toMatchObject({ status: 0, stderr: "", json: { ok: true, url } });
  await repo.top.refused("NOT_GIT_REPOSITORY", "ui");
  await repo.refused("INVALID_ARGUMENT", "ui", "--port", "65536");
});

test("in a pipe, status --watch prints each change until it is interrupted", async ({ repo }) => {
  const ann = await repo.session("ann");
  const watch = repo.start(["status", "--watch"]);
  await until(() => /^ann +0 +0 +0 +0/m.test(watch.output.stdout));
  ann.write({ "src/a.ts": "edited\n" });
  await until(() => /^ann +0 +0 +1 +0/m.test(watch.output.stdout));
  process.kill(watch.pid, "SIGINT");
  expect(await watch).toMatchObject({ status: 0, stderr: "" });
  expect((await repo.cli("status", "--watch", "--session", "bob")).json.code).toBe("INVALID_SESSION_ID");
});
