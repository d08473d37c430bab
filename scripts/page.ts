import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chromium, type Page } from "playwright-core";
import { CLI, type Scratch } from "./scratch.ts";

/** Runs `use` with `hedgerow ui` serving, and a page of Chromium's that has not gone there yet. */
export async function withDashboard(
  { env }: Scratch,
  cwd: string,
  use: (page: Page, server: { url: string; pid?: number }) => Promise<void>,
): Promise<void> {
  const found = execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"], { encoding: "utf8" });
  const browser = await chromium.launch({ executablePath: found.trim(), env });
  const server = spawn(process.execPath, [CLI, "ui", "--port", "0", "--json"], { cwd, env });
  try {
    const { url, message } = JSON.parse(String(await once(server.stdout, "data")));
    if (!url) throw new Error(message);
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(120_000);
    await use(page, { url, pid: server.pid });
  } finally {
    await Promise.all([server.kill() && once(server, "exit"), browser.close()]);
  }
}

/** Waits until a part of the page holds some words, and gives the time when it did. */
export function shownAt(page: Page, selector: string, words: string): Promise<number> {
  return page.evaluate(
    ({ selector, words }) =>
      new Promise<number>((resolve) => {
        const observer = new MutationObserver(look);
        function look(): void {
          if (!document.querySelector(selector)?.textContent.includes(words)) return;
          observer.disconnect();
          // A timer set in a frame runs once that frame is drawn.
          requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
        }
        observer.observe(document, { subtree: true, childList: true, characterData: true });
        look();
      }),
    { selector, words },
  );
}
