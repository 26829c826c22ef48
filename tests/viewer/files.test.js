// Recordings that are old, broken, large or hostile.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import {
  clickTimeline,
  enter,
  eventually,
  run,
  sandbox,
  shows,
  story,
  tab,
  test,
  texts,
  type,
  view,
} from "./rig.js";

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
  const whole = sandbox("--frames", "100");
  const page = await view([changed(whole, (bytes) => bytes.subarray(0, -1000))]);
  await shows(page, "#notices", /^A gap after \d+ frames: .*cut short/);
  await visitEveryView(page);
});

test("the frames behind damage are shown, and those in it are not", async () => {
  const whole = sandbox("--frames", "100");
  const page = await view([changed(whole, (bytes) => bytes.fill(7, 200, 210))], { status: 2 });
  await shows(page, "#notices", /^A gap after 0 frames: damaged/);
  await visitEveryView(page);
  await tab(page, "Frame");
  await type(page, "Frame", "99");
  await shows(page, ".row >> nth=0", /^99:0 /);
  await type(page, "Frame", "0");
  await shows(page, ".empty", /^The recording has no such frame. It has \d+ to 99.$/);
});

test("a recording with no frames opens", async () => {
  const page = await view([story("nothing")]);
  await shows(page, "main", "The recording has no frames.");
});

test("a large recording keeps its overview and its quiet types, and takes --frames", async () => {
  const large = sandbox("--frames", "900");
  let page = await view([large]);
  await shows(page, "#notices", /Frames 0 to \d+ are complete, and the others leave out Bump/);
  const totals = await texts(page, "aside tr");
  await tab(page, "Frame");
  await type(page, "Frame", "899");
  await shows(page, ".remarks", /Not in full detail: write the page with --frames 899/);
  await shows(page, ".row", /weft_mouse_moved/);
  await tab(page, "Follow");
  await shows(page, ".remarks", /^This list may be incomplete/);

  page = await view([large, "--frames", "899"]);
  await shows(page, "#notices", /Frame 899 is complete/);
  assert.deepEqual(await texts(page, "aside tr"), totals);
  await tab(page, "Frame");
  await shows(page, ".row >> nth=0", /^899:0 Bump/);
  await page.keyboard.press("ArrowLeft");
  await shows(
    page,
    ".empty",
    "This page has the events of other frames only: write the page with --frames 898",
  );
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
  await page.locator("aside").getByRole("link", { name: "Cry" }).click();
  await eventually(async () => assert.equal(await page.locator(".causes li").count(), 2048));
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
    await enter(page, `view=${name}&${place}`);
    await shows(page, "nav >> nth=0 >> [aria-current=true]", new RegExp(name, "i"));
  }
});

test("a recording of format 1 says that it has no names, and promises none", async () => {
  const page = await view([fileURLToPath(new URL("../data/format-1.weft", import.meta.url))]);
  await shows(page, "#notices", /no names of handlers or jobs, and no keys/);
  assert.doesNotMatch((await texts(page, "aside"))[0], /Purple/);
});

test("frames that damage has taken are not called complete", async () => {
  const whole = sandbox("--frames", "900"),
    file = changed(whole, (bytes) => bytes.fill(7, bytes.length >> 3, (bytes.length >> 3) + 64)),
    page = await view([file], { status: 2 }),
    notices = (await texts(page, "#notices"))[0],
    [first, last] = notices
      .match(/frames (\d+) to (\d+)/)
      .slice(1)
      .map(Number);
  assert.match(
    notices,
    new RegExp(`Frames 0 to ${first - 1} and ${last + 1} to \\d+ are complete`),
  );
});

test("a run that fits the room has all its events, however busy one type is", async () => {
  const game = sandbox("--frames", "600"),
    page = await view([game]),
    enemy = run("weft-trace", ["dump", game, "--type", "Death"]).match(/who=(\d+)/)[1],
    count = run("weft-trace", ["dump", game, "--where", enemy]).split("\n").length - 1;
  await shows(page, "#notices", "");
  await enter(page, `view=follow&value=${enemy}&anywhere=1`);
  await shows(page, ".tools", new RegExp(` ${count.toLocaleString("en")} events`));
});

test("a column that stands for two frames opens both, and a click finds a peak", async () => {
  const page = await view([story("age")]);
  await tab(page, "Timeline");
  await clickTimeline(page, 1030 / 40000);
  await shows(page, ".tools", /Frames 1000 to 1001: 9 events/);
  await page.keyboard.press("Enter");
  await shows(page, ".wave", "FRAME 1001, WAVE 0");
  await page.keyboard.press("ArrowDown");
  await shows(page, "aside h2", "Cry 1001:0");
});

test("a frame that is too large for a page is called that", async () => {
  const page = await view([story("flood"), "--frames", "0"]);
  await shows(page, "#notices", /Too large for a page: frame 0/);
  await tab(page, "Frame");
  await shows(page, ".empty", /^Frame 0 is too large for a page/);
});

test("a filtered recording says so, and names a cause that it lacks", async () => {
  const page = await view([story("filtered")]);
  await shows(page, "#notices", /recorded with a filter/);
  await enter(page, "view=frame&frame=0&event=54");
  await shows(page, ".causes", /0:0, which is not on this page/);
});

test("frames that have one number after a restore are kept apart", async () => {
  const page = await view([story("retry")]);
  await enter(page, "view=frame&frame=2");
  await shows(page, ".row >> nth=0", /^2:0 Hit target=2/);
  await page.keyboard.press("ArrowRight");
  await shows(page, ".row >> nth=0", /^1:0 Hit target=3/);
  await shows(page, ".remarks", /2 frames have this number. This is number 2/);
  await page.locator(".row", { hasText: "Hurt" }).click();
  await shows(page, ".causes a", /^Hit 1:0 target=3/);
});

test("a chain of more than 64 causes ends, and says so", async () => {
  const page = await view([story("chain")]);
  await enter(page, "view=frame&frame=1&event=36");
  await shows(page, ".causes li >> nth=-1", "and so on");
  assert.equal(await page.locator(".causes a").count(), 64);
});
