// Starts the Chromium that $CHROMIUM names, and opens files in it.

import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Browser, JSHandle, Page } from "playwright-core" */

export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM,
    timeout: 180_000,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** A tab that has no network. It notes errors, warnings and the address of each request.
 * @param {Browser} browser */
export async function newTab(browser) {
  const viewport = { width: 1440, height: 900 };
  const page = await browser.newPage({ viewport, offline: true });
  /** @type {string[]} */
  const complaints = [];
  /** @type {string[]} */
  const requests = [];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => complaints.push(String(error.stack)));
  page.on("console", (message) => {
    if (["error", "warning"].includes(message.type())) complaints.push(message.text());
  });
  page.on("request", (request) => requests.push(request.url()));
  return { page, complaints, requests };
}

/** Opens a page of `tracer view`, waits until it is drawn, and returns its views.
 * @param {Page} page @param {string} place A file, or an address. @returns {Promise<JSHandle<any>>} */
export async function openViewer(page, place) {
  await page.goto("about:blank");
  await page.goto(/^\w+:/.test(place) ? place : pathToFileURL(place).href);
  await page.waitForSelector("body[aria-busy=false]");
  await page.evaluate(settle);
  return page.evaluateHandle(async () => (await import("#viewer/main.js")).views);
}

/** Runs in a page, until that has all the tiles that it wants and has drawn them. */
export async function settle() {
  for (let calm = 0; calm < 3; calm = document.body.hasAttribute("data-working") ? 0 : calm + 1)
    await new Promise(requestAnimationFrame);
}
