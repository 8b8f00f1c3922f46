// Starts the Chromium that $CHROMIUM names, and opens files in it.

import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Browser, BrowserContextOptions } from "playwright-core" */
/** @typedef {typeof import("#viewer/main.js")} Viewer */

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
 * @param {Browser} browser @param {BrowserContextOptions} [options] */
export async function newTab(browser, options) {
  const viewport = { width: 1440, height: 900 };
  const page = await browser.newPage({ viewport, offline: true, ...options });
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

/** Opens a page of `tracer view`, and waits until it is drawn.
 * @param {Browser} browser @param {string} file @param {BrowserContextOptions} [options] */
export async function openViewer(browser, file, options) {
  const tab = await newTab(browser, options);
  await tab.page.goto(pathToFileURL(file).href);
  await tab.page.waitForSelector("body[aria-busy=false]");
  const viewer = await tab.page.evaluateHandle(() => import("#viewer/main.js"));
  return { ...tab, viewer };
}
