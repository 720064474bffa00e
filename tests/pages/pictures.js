// Draws the README's pictures.

import { join } from "node:path";
import { folder, launch, open, tdc } from "./support.js";

const browser = await launch();

tdc("explain", "tests/pages/sum.c", "-mtriple=m68k-linux-gnu", "-mcpu=M68020", "-o", join(folder, "sum.html"));
const explanation = await open(browser, join(folder, "sum.html"));
await explanation.locator(".assembly .row", { hasText: "muls" }).first().locator("span").click({ position: { x: 30, y: 8 } });
await explanation.screenshot({ path: "docs/explain.png" });

tdc("doc", "m68k", "-o", folder);
const manual = await open(browser, join(folder, "index.html"));
await manual.fill("#search", "addq.l");
await manual.keyboard.press("Enter");
await manual.waitForSelector("article:target");
await manual.screenshot({ path: "docs/manual.png" });

await browser.close();
