import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { folder, launch, open, overflows, tdc } from "./support.js";

const SOURCE = "tests/pages/sum.c";
const PEBBLE = "runtime/driver/template/Pebble.td";
const browser = await launch();
after(() => browser.close());

let count = 0;
function explain(...words) {
  const path = join(folder, `${count++}.html`);
  tdc("explain", "-o", path, ...words);
  return path;
}

function dataOf(path) {
  return JSON.parse(readFileSync(path, "utf8").match(/<script id="data"[^>]*>(.*?)<\/script>/s)[1]);
}

const lit = async (page, pane) => (await page.locator(`${pane} .row.lit`).allTextContents()).join("\n");
const ON_AARCH64 = explain(SOURCE, "-mtriple=aarch64-linux-gnu");

test("selecting a line lights what it came from and what it became", async () => {
  const page = await open(browser, ON_AARCH64);
  await page.locator(".source .row", { hasText: "values[i] * weights[i]" }).click();
  assert.match(await lit(page, ".ir"), /mul nsw/);
  assert.match(await lit(page, ".pass"), /MADD/);
  assert.match(await lit(page, ".assembly"), /madd/);
  assert.doesNotMatch(await lit(page, ".assembly"), /\bbl\b/);

  await page.locator(".source .row", { hasText: "scale(values" }).click();
await page.locator(".assembly .row", { hasText: /bl\s+scale/ }).click();
  assert.match(await lit(page, ".source"), /^\s*7\s+total -= scale\(values\[i\]\);$/);
  assert.match(await page.textContent("#detail"), /Implicit defsx30.*R_AARCH64_CALL26.*Record BL.*\.td:\d+.*Pattern for \(call/s);

  await page.locator(".source .row", { hasText: "values[i] * weights[i]" }).click();
await page.locator(".assembly .row", { hasText: "madd" }).click();
  assert.match(await page.textContent("#detail"), /Not \(add .*it matches, but costs about/s);
  assert.equal((await page.locator("#detail .word b").allTextContents()).join("").length, 32);
  assert.deepEqual(page.complaints, []);
});

test("the keyboard reaches lines, passes and search", async () => {
  const page = await open(browser, ON_AARCH64);
  await page.keyboard.press("/");
  await page.keyboard.type("bl scale");
  await page.keyboard.press("Enter");
  assert.match(await lit(page, ".source"), /scale/);
  await page.keyboard.press("Tab");
  await page.keyboard.press("End");
  assert.match(await page.textContent(".source [aria-selected=true]"), /return total/);
  assert.match(await lit(page, ".assembly"), /ret/);

  await page.selectOption(".pass select", "frame");
  assert.match((await page.locator(".pass .row.added").allTextContents()).join(), /\$sp/);
  assert.match(await page.textContent(".pass option:checked"), /^frame: \+\d+ −\d+, \d+ µs$/);
  await page.getByLabel("Show another pass").press("Enter");
  assert.equal(await page.locator(".pass").count(), 2);
  await page.selectOption("#function", "twice");
  assert.match(await page.textContent(".source"), /2 \* value/);
  assert.deepEqual(page.complaints, []);
});

test("the graph, the live ranges and the cycles are drawn", async () => {
  const page = await open(browser, explain(SOURCE, "--target-file", PEBBLE, "--", "-DCROWDED"));
  await page.getByRole("button", { name: "Control flow" }).click();
  assert.ok((await page.locator(".graph g").count()) >= 5);
  assert.ok((await page.locator(".graph svg > path").count()) >= 6);
  await page.locator(".graph g").nth(2).press("Enter");
  assert.equal(await page.locator(".assembly [aria-selected=true]").count(), 1);
  await page.getByRole("button", { name: "Registers" }).click();
  assert.match(await page.locator(".held").first().getAttribute("title"), /^%\d+ in r\d$/);
  await page.selectOption("#function", "crowded");
  await page.fill("#search", "Reload");
  await page.keyboard.press("Enter");
assert.match(await page.locator(".spilled").first().getAttribute("title"), /on the stack/);
  assert.deepEqual(page.complaints, []);

  const packets = await open(browser, explain(SOURCE, "-mtriple=hexagon-unknown-elf"), { colorScheme: "dark" });
  await packets.getByRole("button", { name: "Cycles" }).click();
  assert.match(await packets.textContent(".wide .list"), /\{ .*│.* \}/);
  assert.deepEqual(packets.complaints, []);
});

test("a narrow window has nothing to its side", async () => {
  const page = await open(browser, ON_AARCH64, { viewport: { width: 380, height: 700 } });
  for (const view of ["Control flow", "Registers", "Cycles", "Code"]) {
    await page.getByRole("button", { name: view }).click();
    assert.equal(await overflows(page), false, view);
  }
});

test("markup in names and comments stays text", async () => {
  const [name, input] = ["</script><b>", join(folder, "<i>.ll")];
  writeFileSync(input, `\ufeffdefine i32 @"${name}"(i32 %x) {\r\n  ret i32 %x ; <!-- <img src=x> <script>\r\n}\r\n`);
  const page = await open(browser, explain(input, "-mtriple=m68k-linux-gnu", "--function", name));
  assert.equal(await page.textContent("#function"), name);
  assert.equal(await page.textContent("h1"), "<i>.ll");
  assert.match(await page.textContent(".ir"), /<!-- <img src=x> <script>/);
  assert.equal(await page.locator("b, img, h1 i").count(), 0);
  assert.deepEqual(page.complaints, []);
});

test("the page has the very code that compiling gives", () => {
  const triples = ["aarch64-linux-gnu", "thumbv7-linux-gnueabihf", "m68k-linux-gnu", "mipsel-linux-gnu", "hexagon-unknown-elf", "x86_64-linux-gnu", "avr"];
  for (const triple of triples) {
    const ir = join(folder, "same.ll");
    tdc("cc", `--target=${triple}`, "-O2", "-g", "-S", "-emit-llvm", SOURCE, "-o", ir);
    const rows = dataOf(explain(ir)).functions.flatMap((own) => own.blocks).flatMap((block) => block.rows);
    const lines = tdc(ir, "-o", "-").split("\n").filter((line) => /^\t[^._]/.test(line));
    assert.deepEqual(rows.filter((row) => row.records.length > 0).map((row) => row.text.trim()), lines.map((line) => line.trim()), triple);

    // A relocation's addend may be among the bytes of the object.
    tdc(ir, "-filetype=obj", "-o", join(folder, "same.o"));
    const object = readFileSync(join(folder, "same.o")).toString("hex");
    for (const row of rows.filter((own) => own.records.length > 0 && own.facts.length === 2)) {
      const digits = row.words.flatMap((word) => word[1]).map((field) => field[2]).join("");
      assert.equal(digits.length, (8 * (row.bytes.length + 1)) / 3, row.text);
      assert.ok(object.includes(row.bytes.replaceAll(" ", "")), row.text);
    }
  }
});

test("a source that is no ordinary file is not opened", () => {
  const [source, pipe, ir] = ["piped.c", "pipe", "piped.ll"].map((name) => join(folder, name));
  execFileSync("mkfifo", [pipe]);
  writeFileSync(source, `#line 1 "${pipe}"\nint one(void) { return 1; }\n`);
  tdc("cc", "--target=m68k-linux-gnu", "-g", "-S", "-emit-llvm", source, "-o", ir);
  assert.deepEqual(dataOf(explain(ir)).functions[0].source, [[0, "pipe could not be read"]]);
});

test("a function that is not there is an error", () => {
  assert.throws(() => explain(SOURCE, "-mtriple=aarch64-linux-gnu", "--function", "twise"), /twise.*twice/s);
});
