import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { folder, launch, open, overflows, tdc } from "./support.js";

const browser = await launch();
after(() => browser.close());

function manual(name, ...words) {
  tdc("doc", ...words, "-o", join(folder, name));
  return join(folder, name);
}

test("search and links lead to an instruction, its operands and its source", async () => {
  const page = await open(browser, join(manual("walked", "m68k"), "index.html"));
  await page.keyboard.press("/");
  await page.keyboard.type("addq.l at");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  const entry = page.locator("article:target");
  assert.match(await entry.textContent(), /addq\.l.*0101.*←.*Sets flags.*Timing.*Example/s);
  const name = await entry.locator(".record").textContent();

  await entry.locator("dd a[href^=operands]").first().click();
  await page.locator("tr:target a").first().click();
  assert.match(await entry.textContent(), /stands for/);
  await page.goBack();
  await page.goBack();
  await page.locator(`article[id="${name}"] dd a[href^=source]`).first().click();
  assert.match(await page.textContent("li:target"), /\bdef\b/);

  await page.getByRole("link", { name: "Opcode map" }).click();
  assert.ok((await page.locator("td.free").count()) >= 16, "line 1010 is free");
  await page.getByRole("link", { name: "moveq" }).first().click();
  assert.match(await entry.textContent(), /moveq/);
  await page.fill("#search", "no such thing");
  assert.equal(await page.textContent("#results"), "Nothing matches.");
  assert.deepEqual(page.complaints, []);
});

test("markup in a description stays text, in the dark and in a narrow window", async () => {
  const markup = "</pre><b>bold</b> & <img src=x>";
  const text = readFileSync("runtime/driver/template/Pebble.td", "utf8");
  const added = `\n// ${markup}\ndef "</script><b>" : Instruction<(outs), (ins), "odd"> {\n  bits<16> Inst = 0xffff;\n  let Sched = ADD.Sched;\n  let Semantics = [(trap)];\n}\n`;
  writeFileSync(join(folder, "Odd.td"), `// ${markup}\n\n${text}${added}`.replaceAll("\n", "\r\n"));
  const pages = manual("odd", "--target-file", join(folder, "Odd.td"));
  const page = await open(browser, join(pages, "index.html"), { viewport: { width: 380, height: 700 }, colorScheme: "dark" });
  assert.equal(await page.textContent("main > p"), markup);
  await page.fill("#search", "</script>");
  await page.keyboard.press("Enter");
  assert.equal(await page.textContent("article:target .record"), "</script><b>");
  assert.equal(await page.textContent("article:target p"), markup);
  for (const name of readdirSync(pages).filter((own) => /^(?!source-[1-9]).*html$/.test(own))) {
    await page.goto(new URL(name, page.url()).href);
    assert.equal(await page.locator("img, :not(.word span) > b").count(), 0, name);
    assert.equal(await overflows(page), false, name);
  }
  assert.deepEqual(page.complaints, []);
});

test("a mutating complex pattern is flagged", async () => {
  const { complex_patterns: all } = JSON.parse(tdc("info", "arm", "--json"));
  const page = await open(browser, join(manual("hooks", "arm"), "hooks.html"));
  const mutating = all.filter((own) => own.mutating).map((own) => own.name);
  assert.notDeepEqual(mutating, []);
  assert.deepEqual(await page.locator(".flagged td:first-child").allTextContents(), mutating);
});

const decoded = (html) => html.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

// The bytes of each section of a 32- or 64-bit ELF file.
function sections(file) {
  const view = new DataView(file.buffer, file.byteOffset);
  const [isWide, isLittle] = [file[4] === 2, file[5] === 1];
  const word = (at) => (isWide ? Number(view.getBigUint64(at, isLittle)) : view.getUint32(at, isLittle));
  const [table, count, names] = [word(isWide ? 40 : 32), ...[60, 62].map((at) => view.getUint16(at - (isWide ? 0 : 12), isLittle))];
  const all = Array.from({ length: count }, (_, index) => {
    const at = table + index * (isWide ? 64 : 40);
    const start = word(at + (isWide ? 24 : 16));
    return [view.getUint32(at, isLittle), file.subarray(start, start + word(at + (isWide ? 32 : 20)))];
  });
  const nameAt = (at) => all[names][1].toString("latin1", at, all[names][1].indexOf(0, at));
  return new Map(all.map(([name, bytes]) => [nameAt(name), bytes]));
}

for (const target of ["aarch64", "arm", "avr", "hexagon", "m68k", "mips", "mipsel", "x86_64"]) {
  test(`the manual of ${target} has every instruction, each example assembles, and no link is broken`, () => {
    const pages = manual(target, target);
    const texts = new Map(readdirSync(pages).map((name) => [name, readFileSync(join(pages, name), "utf8")]));
    const anchors = new Set([...texts].flatMap(([name, text]) => [`${name}#`, ...Array.from(text.matchAll(/ id="([^"]*)"/g), (own) => `${name}#${decoded(own[1])}`)]));
    for (const [name, text] of [...texts].filter(([own]) => own.endsWith(".html"))) {
      for (const [, page, anchor] of text.matchAll(/<a [^>]*?href="([^"#]*)#?([^"]*)"/g)) {
        assert.ok(anchors.has(`${page || name}#${decodeURIComponent(anchor)}`), `${name} has ${page}#${anchor}`);
      }
    }

    const chapters = [...texts].filter(([name]) => name.startsWith("instructions-"));
    const entries = chapters.flatMap(([, text]) => text.split('<article id="').slice(1));
    const names = JSON.parse(tdc("info", target, "--json")).instructions.map((own) => own.name);
    assert.deepEqual(entries.map((entry) => decoded(entry.slice(0, entry.indexOf('"')))).sort(), names.sort());

    const byFlags = new Map();
    for (const entry of entries.filter((own) => !/It has no bits|makes several instructions/.test(own))) {
      const found = entry.match(/class="example"><pre>(.*?)<\/pre> <samp>(.*?)<\/samp>(?: with <kbd>(.*?)<\/kbd>)?/s);
      assert.ok(found, `${entry.slice(0, 40)} has no example`);
      const flag = decoded(found[3] ?? "-mattr=");
      byFlags.set(flag, [...(byFlags.get(flag) ?? []), [decoded(found[1]), found[2].replaceAll(" ", "")]]);
    }
    for (const [flag, examples] of byFlags) {
      const [source, object] = ["examples.s", "examples.o"].map((name) => join(pages, name));
      writeFileSync(source, examples.map(([text], index) => `.section .text.${index}\n${text}\n`).join(""));
      tdc("as", `-mtriple=${target}`, flag, source, "-o", object);
      const made = sections(readFileSync(object));
      examples.forEach(([text, bytes], index) => assert.equal(made.get(`.text.${index}`).toString("hex"), bytes, text));
    }
  });
}
