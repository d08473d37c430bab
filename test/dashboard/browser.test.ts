import { expect } from "vitest";
import { browserTest, PHONE } from "../support/browser.ts";
import { begin, plan } from "../support/tasks.ts";
import { startUi } from "./dashboard.ts";

/** The wait ends before the periodic look would come to the rescue. scripts/bench/dashboard.ts has the times. */
const shows = (page, where, hasText) => page.locator(where, { hasText }).first().waitFor({ timeout: 8000 });

browserTest("the page follows a real run, and recovers when the server restarts", async ({ repo, browser }) => {
  const work = `await edit; echo up > src/b.ts; await finish; [ -e "$TOP/mend" ] && await mended && touch upload`;
  plan(repo, {
    upload: { scope: ["src/b.ts", "upload"], verify: "test -e upload", work: `${work}; touch "$TOP/mend"` },
  });
  const ann = await repo.session("ann", "--target", "main");
  const first = await startUi(repo);
  const page = await browser.newPage();
  await page.goto(first.url);
  await shows(page, ".task", "queued");

  const run = repo.cli("run", "--land");
  await shows(page, "#timeline", "task/upload claimed");
  await page.getByLabel("src/b.ts: task/upload").waitFor();
  const waiting = ann.cli("session", "claim", "src/b.ts", "--wait");
  await shows(page, "#stuck", "ann waits for task/upload to release src/b.ts");
  ann.write({ "src/b.ts": "ann\n" });
  repo.top.write({ edit: "" });
  await shows(page, "#conflicts", "ann and task/upload in src/b.ts");
  repo.top.write({ finish: "" });
  await shows(page, ".task", "failed its audit on verify");
  await page.click(".task");
  await shows(page, "dialog .bad", "test -e upload");
  await page.keyboard.press("Escape");

  await first.stop();
  await shows(page, ".pulse", "Reconnecting");
  expect((await startUi(repo)).url).toBe(first.url);
  await shows(page, ".pulse", "Live");
  repo.top.write({ mended: "" });
  expect([(await run).status, (await waiting).status]).toEqual([0, 0]);
  await shows(page, "#queue li", /task\/upload.*landed/);
  await shows(page, "#conflicts", "hedgerow session sync ann --resolve");
  await shows(page, "#stuck", "Nobody is held up");
});

browserTest("markup in a label, branch, path or log stays text", async ({ repo, visit }) => {
  const markup = "<img/src=x/onerror=alert(1)>";
  plan(repo, { a: { title: markup, verify: `echo '${markup}'; false` } });
  const ann = await repo.session("<b>ann</b>", "--label", `${markup}\u202e`);
  await ann.claim("<u>.ts");
  await (await begin(repo, "a")).finish();
  await repo.refused("AUDIT_FAILED", "task", "accept", "a");

  const page = await visit((await startUi(repo)).url);
  await shows(page, "#sessions", `<b>ann</b> ${markup}\\u202e`);
  await shows(page, "#map", "<u>.ts");
  await shows(page, "#timeline", "<b>ann</b> claimed <u>.ts");
  await page.click(".task");
  await page.click("dialog .chip >> text=/verify.*log/");
  await shows(page, "dialog section > pre", markup);
  expect(await page.locator("main :is(img, u, b b)").count()).toBe(0);
});

browserTest("it helps when empty, works by keyboard, and fits a phone", async ({ repo, visit }) => {
  const { url } = await startUi(repo);
  const page = await visit(url, { colorScheme: "dark", permissions: ["clipboard-read", "clipboard-write"] });
  await shows(page, ".welcome", "hedgerow init");
  const [ann] = [await repo.session("ann"), await repo.session("bob")];
  await ann.claim("src/a.ts");
  await shows(page, "#sessions", "2 open · 1 claim");

  await page.focus("#sessions .name");
  for (const key of ["ArrowDown", "Enter", "Tab", "Enter"]) await page.keyboard.press(key, { delay: 30 });
  await shows(page, ".details", "Copied");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("hedgerow checkpoint --session bob");
  await page.keyboard.type("/src/A");
  await shows(page, "#sessions", /1 of 2.*ann/);
  await ann.claim("lib/**/*.js");
  await page.fill("[type=search]", "lib/deep/new.js");
  await shows(page, "#sessions", /1 of 2 · 2 claims.*ann/);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  expect(await background()).not.toBe(dark);

  const phone = await visit(url, PHONE);
  await shows(phone, "#sessions", "ann");
  expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
});
