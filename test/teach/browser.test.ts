import fs from "node:fs";
import { expect } from "vitest";
import { browserTest, PHONE } from "../support/browser.ts";
import { contentsOf } from "../support/records.ts";
import { course, exampleCourse, lesson, TEACH, urlOf } from "./course.ts";

const FIRST = "lessons/0001-one-owner.html";

async function site(repo, files = {}) {
  const workspace = exampleCourse(repo);
  workspace.write(files);
  course(repo, {}, "02-git");
  await repo.run("teach", "nav");
  return workspace;
}

/** Clicks a link, and gives the heading of the page that it leads to. */
async function follow(page, selector) {
  await Promise.all([page.waitForEvent("load"), page.click(selector)]);
  return page.textContent("h1");
}

browserTest("with scripts off, the quiz shows one question at a time and the menus work", async ({ repo, visit }) => {
  const page = await visit(urlOf(await site(repo), FIRST), { javaScriptEnabled: false });
  const shown = () => Promise.all([".q", ".fb", ".hr-button"].map((what) => page.locator(`${what}:visible`).count()));
  expect(await shown()).toEqual([1, 0, 0]);
  await page.check("[name=q1] >> nth=0");
  expect(await shown()).toEqual([2, 1, 0]);
  await page.check("[name=q2][data-a]");
  expect(await shown()).toEqual([3, 2, 0]);
  await page.check("[name=q3] >> nth=1");
  expect(await shown()).toEqual([3, 3, 0]);

  await page.click(".hr-crumbs summary");
  expect(await follow(page, ".hr-crumbs >> text=Waiting")).toBe("Waiting your turn");
  expect(await follow(page, ".hr-sidebar >> text=Claim rules")).toBe("Claim rules");
});

browserTest("previous, next, mentions and menus lead where they say", async ({ repo, visit }) => {
  const page = await visit(urlOf(await site(repo), FIRST));
  expect(await page.locator("[rel=prev]").count()).toBe(0);
  expect(await follow(page, "[rel=next]")).toBe("When resources overlap");
  expect(await page.textContent(".hr-pages [aria-current]")).toContain("When resources overlap");
  expect(await follow(page, "[rel=prev]")).toBe("One file, one owner");

  const open = () => page.locator(".hr-menu[open]").count();
  await page.click(".hr-crumbs summary");
  await page.click(".hr-sections summary");
  expect(await open()).toBe(1);
  await page.keyboard.press("Escape");
  expect(await open()).toBe(0);
  await page.click(".hr-sections summary");
  await page.click(".hr-sections >> text=Three modes");
  expect([await page.textContent(":target"), await open()]).toEqual(["Three modes", 0]);

  expect(await follow(page, "[data-lesson-ref]")).toBe("When resources overlap");
  await page.click(".hr-switcher summary");
  expect(await follow(page, ".hr-switcher >> text=Git inside")).toBe("Git inside");
  expect(await follow(page, ".hr-crumbs >> text=Courses")).toBe("Courses");
});

browserTest("the theme follows the system until it is chosen, and choices last", async ({ repo, visit }) => {
  const page = await visit(urlOf(await site(repo), FIRST), { colorScheme: "dark" });
  const isDark = () =>
    page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor.match(/\d+/)[0] < 100);
  expect([await isDark(), await page.isVisible(".hr-sidebar")]).toEqual([true, true]);
  await page.click(".hr-theme");
  await page.click(".hr-toggle");
  await follow(page, "[rel=next]");
  expect([await isDark(), await page.isVisible(".hr-sidebar")]).toEqual([false, false]);
  expect(await page.getAttribute(".hr-toggle", "aria-expanded")).toBe("false");

  await page.click(".hr-theme");
  expect(await isDark()).toBe(true);
  await page.emulateMedia({ colorScheme: "light" });
  expect(await isDark()).toBe(false);
  await page.reload();
  expect(await isDark()).toBe(false);
});

browserTest("on a phone the sidebar is a drawer", async ({ repo, visit }) => {
  const page = await visit(urlOf(await site(repo), FIRST), PHONE);
  expect(await page.isVisible(".hr-sidebar")).toBe(false);
  await page.tap(".hr-toggle");
  expect(await page.isVisible(".hr-sidebar")).toBe(true);
  await page.mouse.click(360, 400);
  expect(await page.isVisible(".hr-sidebar")).toBe(false);
  await page.tap(".hr-toggle");
  expect(await follow(page, ".hr-sidebar >> text=Waiting")).toBe("Waiting your turn");
  expect(await page.isVisible(".hr-sidebar")).toBe(false);
});

browserTest("no page has a dead link, fetches from a network or overflows a phone", async ({ repo, visit }) => {
  const long = "Wide".repeat(30);
  const workspace = await site(repo, {
    "assets/course.css": '@import "base.css";\nh1 { background: url(dot.svg); color: rgb(1, 2, 3) }',
    "assets/dot.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
    "lessons/0004-long é#.html": lesson(`<h1>${long}</h1><pre>${long}</pre><table><td>${long}</table>`),
    "reference/more.md": `[a](claim-rules.md#commands) ![b](https://e.test/b.png)\n\n|${long}|\n|-|\n`,
  });
  const page = await visit(urlOf(workspace, FIRST), PHONE);
  const [anchors, links] = [new Set(), new Set()];
  const pages = Object.keys(contentsOf(repo.path(TEACH))).filter((file) => file.endsWith(".html"));
  expect(pages).toHaveLength(9);
  for (const file of pages) {
    await page.goto(urlOf(repo.at(TEACH), file));
    const found = await page.evaluate(() => ({
      ids: [...document.querySelectorAll("[id]")].map(({ id }) => `${location.href}#${id}`),
      hrefs: [...document.links].map(({ href }) => href),
      width: document.documentElement.scrollWidth,
      colour: getComputedStyle(document.querySelector("h1")).color,
    }));
    expect(found.width, file).toBe(PHONE.viewport.width);
    expect(found.colour === "rgb(1, 2, 3)", file).toBe(file.startsWith("01-"));
    for (const id of found.ids) anchors.add(id);
    for (const href of found.hrefs) if (href.startsWith("file:")) links.add(href);
  }
  expect(links.size).toBeGreaterThan(pages.length);
  expect([...links].filter((href) => !(href.includes("#") ? anchors.has(href) : fs.existsSync(new URL(href))))).toEqual(
    [],
  );
});
