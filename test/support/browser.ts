import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";
import { expect } from "vitest";
import { test } from "./world.ts";

const CHROMIUM = process.env.PATH.split(path.delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => path.join(folder, name)))
  .find((file) => fs.existsSync(file));

export const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true };

/** Chromium's own background requests find no host either. */
const NO_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost";

/**
 * A test with `visit(url, options)`, which opens a page in a fresh profile with Playwright's context options.
 * The test fails if a page throws, misses a file, or asks for anything beyond files and the origin that it was opened on.
 */
export const browserTest = test
  .extend({
    browser: [
      // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
      async ({}, use) => {
        const home = fs.mkdtempSync(path.join(os.tmpdir(), "hedgerow-browser-"));
        const env = { PATH: process.env.PATH, HOME: home };
        const browser = await chromium.launch({ executablePath: CHROMIUM, env, args: [NO_NETWORK] });
        await use(browser);
        await browser.close();
        fs.rmSync(home, { recursive: true, force: true, maxRetries: 10 });
      },
      { scope: "file" },
    ],
    visit: async ({ browser }, use) => {
      const [contexts, faults] = [[], []];
      await use(async (url, options = {}) => {
        const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
        contexts.push(context);
        const own = (address) => address.protocol === new URL(url).protocol && address.host === new URL(url).host;
        await context.route(
          (address) => !own(address),
          (route) => faults.push(`It asked for ${route.request().url()}`) && route.abort(),
        );
        const page = await context.newPage();
        page.setDefaultTimeout(20_000);
        page.on("pageerror", (error) => faults.push(`It threw ${error.message}`));
        page.on("requestfailed", (request) => {
          // Leaving a page aborts what it was loading.
          if (request.failure().errorText !== "net::ERR_ABORTED") faults.push(`It could not load ${request.url()}`);
        });
        await page.goto(url);
        return page;
      });
      for (const context of contexts) await context.close();
      expect(faults).toEqual([]);
    },
  })
  .skipIf(!CHROMIUM);
