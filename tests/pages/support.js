// Runs tdc, and opens what it writes in a browser that may reach no network.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const folder = mkdtempSync(join(tmpdir(), "tdc-pages-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function tdc(...words) {
  const env = { ...process.env, TDC_CACHE: process.env.TDC_CACHE ?? join(folder, "cache") };
  return execFileSync(resolve(process.env.TDC), words, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28, timeout: 120_000, env });
}

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-background-networking", "--disable-component-update"] });
}

// `page.complaints` gathers every error, and every request for anything but a file.
export async function open(browser, path, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 860 }, offline: true, ...options });
  page.setDefaultTimeout(20_000);
  page.complaints = [];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && page.complaints.push(message.text()));
  page.on("pageerror", (error) => page.complaints.push(error.message));
  page.on("requestfailed", (request) => page.complaints.push(request.url()));
  page.on("request", (request) => request.url().startsWith("file:") || page.complaints.push(request.url()));
  await page.goto(pathToFileURL(path).href);
  return page;
}

export function overflows(page) {
  return page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
}
