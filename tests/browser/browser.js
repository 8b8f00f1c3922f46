// Starts the Chromium that $CHROMIUM names, and opens files in it.

import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Browser, Page } from "playwright-core" */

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

/** Opens a page of `tracer view`, waits until it is drawn, and returns what its main.js exports.
 * @param {Page} page @param {string} file */
export async function openViewer(page, file) {
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector("body[aria-busy=false]");
  return page.evaluateHandle(() => import("#viewer/main.js"));
}
