// Recordings, their pages, and a browser to open them in. A test fails on any error in a page, and
// on any dialog or request that it makes.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test as nodeTest } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

const bin = join(process.env.WEFT_BUILD, "bin");
const folder = mkdtempSync(join(tmpdir(), "weft-viewer-"));
process.chdir(folder);
process.on("exit", () => rmSync(folder, { recursive: true }));

const path = (program) => execFileSync("which", [program]).toString().trim();
const browser =
  process.env.WEFT_BROWSER === "firefox"
    ? await firefox.launch({
        channel: "moz-firefox",
        executablePath: process.env.FIREFOX ?? path("firefox-esr"),
      })
    : await chromium.launch({
        executablePath: process.env.CHROMIUM ?? path("chromium"),
        args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
      });
after(() => browser.close());

const pages = [];
let troubles;

export function test(name, body) {
  nodeTest(name, async () => {
    troubles = [];
    try {
      await body();
    } finally {
      await Promise.all(pages.splice(0).map((page) => page.close()));
    }
    assert.deepEqual(troubles, []);
  });
}

/** Runs one of Weft's programs, and gives what it printed. */
export function run(program, words, { status = 0, env } = {}) {
  const result = spawnSync(join(bin, program), words, {
    encoding: "utf8",
    env,
    maxBuffer: 1 << 28,
  });
  assert.equal(result.status, status, result.stderr);
  return result.stdout;
}

export function story(name) {
  run("weft_story", [name, `${name}.weft`]);
  return `${name}.weft`;
}

/** Each run is recorded once. */
export function sandbox(...flags) {
  const file = `game${flags.join("")}.weft`;
  if (!existsSync(file)) run("weft-sandbox", ["--headless", "--record", file, ...flags]);
  return file;
}

/** Opens the page that `weft-trace view` writes for these arguments. */
export async function view(words, options) {
  run("weft-trace", ["view", ...words, "-o", "page.html"], options);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  pages.push(page);
  page.setDefaultTimeout(20000);
  page.on("pageerror", (error) => troubles.push(error.stack));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("dialog", (dialog) => troubles.push(`a dialog: ${dialog.message()}`));
  page.on("request", (request) => request.isNavigationRequest() || troubles.push(request.url()));
  await page.goto(pathToFileURL("page.html").href);
  await page.locator("footer kbd").first().waitFor();
  return page;
}

/** Waits until `holds` stops throwing. */
export async function eventually(holds) {
  for (const end = Date.now() + 20000; ; await new Promise((go) => setTimeout(go, 20))) {
    try {
      return await holds();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export async function texts(page, selector) {
  const all = await page.locator(selector).allInnerTexts();
  return all.map((text) => text.replace(/\s+/g, " ").trim());
}

/** Waits until the text of what the selector finds, joined by " | ", fits. */
export function shows(page, selector, expected) {
  return eventually(async () => {
    const text = (await texts(page, selector)).join(" | ");
    if (expected instanceof RegExp) assert.match(text, expected);
    else assert.equal(text, expected);
  });
}

export function tab(page, name) {
  return page
    .locator("header")
    .getByRole("link", { name: new RegExp(`^${name}`) })
    .click();
}

export async function type(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

/** One part of the address, once it has caught up and fits. */
export function addressHas(page, name, expected) {
  return eventually(async () => {
    const found = new URLSearchParams((await page.evaluate(() => location.hash)).slice(1)).get(
      name,
    );
    if (expected instanceof RegExp) assert.match(found ?? "", expected);
    else assert.equal(found, expected);
  });
}

export function back(page) {
  return page.evaluate(() => history.back());
}

export function enter(page, place) {
  return page.evaluate((hash) => (location.hash = hash), place);
}

/** Clicks the timeline at a share of its length, in its first track. */
export async function clickTimeline(page, share) {
  const { x, y, width } = await page.locator("#timeline").boundingBox();
  await page.mouse.click(x + 190 + (width - 330) * share, y + 8);
}
