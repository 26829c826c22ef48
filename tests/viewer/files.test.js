// Recordings that are old, broken, large or hostile.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { run, sandbox, shows, story, tab, test, texts, type, view } from "./rig.js";

const MARKUP = '</script><img src=x onerror=alert(1)>&lt;"\\N';

async function visitEveryView(page) {
  for (const name of ["Timeline", "Frame", "Follow", "Flow"]) {
    await tab(page, name);
    await shows(page, "nav >> nth=0 >> [aria-current=true]", name);
  }
}

function changed(file, change) {
  writeFileSync("changed.weft", change(readFileSync(file)));
  return "changed.weft";
}

for (const name of ["format-1", "format-1-columns", "format-2"]) {
  test(`${name}.weft shows the events that dump does`, async () => {
    const file = fileURLToPath(new URL(`../data/${name}.weft`, import.meta.url));
    const page = await view([file]);
    const lines = run("weft-trace", ["dump", file]).trim().split("\n");
    await shows(page, "header", new RegExp(` ${lines.length.toLocaleString("en")} events$`));
    await visitEveryView(page);
    await tab(page, "Frame");
    await shows(page, ".row >> nth=0", new RegExp(`^${lines[0].match(/^\S+ \w+/)[0]}`));
  });
}

test("a file that was cut short opens, and says so", async () => {
  const whole = sandbox("game.weft", "--frames", "100");
  const page = await view([changed(whole, (bytes) => bytes.subarray(0, -1000))]);
  await shows(page, "#notices", /^A gap after \d+ frames: .*cut short/);
  await visitEveryView(page);
});

test("the frames behind damage are shown, and those in it are not", async () => {
  const whole = sandbox("game.weft", "--frames", "100");
  const page = await view([changed(whole, (bytes) => bytes.fill(7, 200, 210))], { status: 2 });
  await shows(page, "#notices", /^A gap after 0 frames: damaged/);
  await visitEveryView(page);
  await tab(page, "Frame");
  await type(page, "Frame", "99");
  await shows(page, ".row >> nth=0", /^99:0 /);
  await type(page, "Frame", "0");
  await shows(page, ".empty", "The recording has no such frame.");
});

test("a recording with no frames opens", async () => {
  const page = await view([story("nothing")]);
  await shows(page, "main", "The recording has no frames.");
});

test("a large recording keeps its overview and its quiet types, and takes --frames", async () => {
  let page = await view([sandbox("large.weft", "--frames", "900")]);
  await shows(page, "#notices", /Frames 0 to \d+ are complete, and the others leave out Bump/);
  const totals = await texts(page, "aside tr");
  await tab(page, "Frame");
  await type(page, "Frame", "899");
  await shows(page, ".tools", /Not in full detail: write the page with --frames 899/);
  await shows(page, ".row", /weft_mouse_moved/);

  page = await view(["large.weft", "--frames", "899"]);
  await shows(page, "#notices", /Frames 899 to 899 are complete/);
  assert.deepEqual(await texts(page, "aside tr"), totals);
  await tab(page, "Frame");
  await shows(page, ".row >> nth=0", /^899:0 Bump/);
});

test("names and text stay text", async () => {
  const page = await view([story("markup")]);
  const drawn = await page.locator("svg text").allTextContents();
  assert.ok(drawn.includes(`type${MARKUP}`));
  assert.ok(drawn.includes(`job${MARKUP}`));
  await page.locator("svg .type").click();
  await page.getByText("Show the first one").click();
  await shows(page, "aside td", `<b>field | "text\\u{a}\ufffd${MARKUP}" | `);
  assert.equal(await page.locator("img, b").count(), 0);
  await visitEveryView(page);
});

test("a graph too large to draw keeps its heaviest arrows", async () => {
  const page = await view([story("crowd")]);
  await shows(page, ".tools", /^Only the heaviest arrows/);
  assert.equal(await page.locator("svg path").count(), 300);
});

test("without Graphviz, the panel still says what leads to a type", async () => {
  const page = await view([story("fight")], { env: { PATH: "/nowhere" } });
  await shows(page, ".empty", /^Install Graphviz/);
  await page.getByRole("link", { name: "Hurt" }).click();
  await shows(page, ".causes", "Hit through wound ×40 the frame through job aim ×40");
});

test("a place that makes no sense opens a view all the same", async () => {
  const page = await view([story("fight")]);
  for (const name of ["flow", "timeline", "frame", "follow"]) {
    const place =
      "node=-7.5&frame=1e99&at=-1&event=x&skip=1e9&zoom=NaN&length=0&from=-5&value=%ff&run=1";
    await page.goto(`${page.url().split("#")[0]}#view=${name}&${place}`);
    await shows(page, "nav >> nth=0 >> [aria-current=true]", new RegExp(name, "i"));
  }
});
