// The page keeps the reader's place, and can be read.
import assert from "node:assert/strict";
import {
  addressHas,
  back,
  clickTimeline,
  enter,
  eventually,
  sandbox,
  shows,
  story,
  tab,
  test,
  type,
  view,
} from "./rig.js";

const game = (frames, ...flags) => sandbox("--frames", frames, "--entities", "100", ...flags);
const scrolled = (page, id) =>
  page.locator(id).evaluate((element) => Math.round(element.scrollTop));
const box = (page, label) => page.getByLabel(label, { exact: true });

test("from a frame that the shorter run lacks, a step back leads to its last", async () => {
  const page = await view([game("200"), game("20")]);
  await page.getByText("Open its frame").first().click();
  await tab(page, "B:");
  await shows(page, ".empty", /It has 0 to 19/);
  await page.keyboard.press("ArrowLeft");
  await shows(page, ".row >> nth=0", /^19:0 /);
});

test("a list stays scrolled across a switch of runs, a resize and the back button", async () => {
  const page = await view([story("fight"), story("desync")]);
  await enter(page, "view=frame&frame=3&type=Spark");
  await page.locator("#list").evaluate((list) => list.scrollTo(0, 200));
  await addressHas(page, "scroll", "200");
  await tab(page, "B:");
  await page.setViewportSize({ width: 1100, height: 700 });
  assert.equal(await scrolled(page, "#list"), 200);
  await page.keyboard.press("ArrowRight");
  assert.equal(await scrolled(page, "#list"), 0);
  await back(page);
  await eventually(async () => assert.equal(await scrolled(page, "#list"), 200));
});

test("the difference is marked in its frame, also after stepping away", async () => {
  const page = await view([story("fight"), story("desync")]);
  await page.getByText("Open its frame").first().click();
  await page.keyboard.press("ArrowRight");
  await shows(page, ".differs", "");
  await page.keyboard.press("ArrowLeft");
  await shows(page, ".row.differs[aria-current=true]", /Hurt target=2 amount=3/);
  await shows(page, "tr.differs", "amount 3");
});

test("the back button undoes a click on the timeline, and a zoomed one finds its cursor", async () => {
  const page = await view([game("200")]);
  await tab(page, "Timeline");
  await clickTimeline(page, 0.1025);
  await clickTimeline(page, 0.5025);
  await back(page);
  await shows(page, ".tools", /Frame 20: /);
  for (let i = 0; i < 3; i++) await page.keyboard.press("+");
  await tab(page, "Frame");
  await type(page, "Frame", "150");
  await tab(page, "Timeline");
  await clickTimeline(page, 0.5);
  await shows(page, ".tools", /Frame 150: /);
});

test("the address follows a drag that ends outside, and seconds of the wheel", async () => {
  const page = await view([story("fight")]),
    picture = page.locator("#picture"),
    fitted = await picture.getAttribute("viewBox");
  await page.mouse.move(60, 400);
  await page.mouse.down();
  await page.mouse.move(1200, 300, { steps: 6 });
  await page.mouse.up();
  await addressHas(page, "x", /^-\d{3}\./);
  await page.keyboard.press("0");
  assert.equal(await picture.getAttribute("viewBox"), fitted);
  await picture.evaluate((element) => {
    for (let i = 0; i < 600; i++)
      element.dispatchEvent(
        new WheelEvent("wheel", { deltaY: i < 300 ? 1 : -1, cancelable: true }),
      );
  });
  await addressHas(page, "zoom", "5.000");
});

test("a frame or an event that is opened from elsewhere is not hidden by a filter", async () => {
  const page = await view([story("fight")]);
  await enter(page, "view=frame&type=Spark&filter=149");
  await tab(page, "Timeline");
  await page.getByTitle("Open the frame").click();
  await shows(page, ".tools", / 60 events$/);
  await enter(page, "view=follow&value=2&type=Spark");
  await page.locator(".row").first().click();
  await tab(page, "Frame");
  await shows(page, ".row[aria-current=true]", /Hit target=2/);
});

test("a click counts while a box is half typed, Escape drops that, and an empty filter is none", async () => {
  const page = await view([story("fight")]);
  await tab(page, "Frame");
  await box(page, "Filter").fill("key=2");
  await page.setViewportSize({ width: 1200, height: 800 });
  await page.getByTitle("Next frame").click();
  await shows(page, ".row", /^1:2 Hit[^|]*\| 1:\d+ Hurt[^|]*$/);
  await box(page, "Filter").fill("key=3");
  await page.keyboard.press("Escape");
  assert.equal(await box(page, "Filter").inputValue(), "key=2");
  await addressHas(page, "filter", "key=2");
  await box(page, "Filter").fill("");
  await shows(page, ".tools", / 60 events$/);
  await box(page, "Type").focus();
  await box(page, "Type").selectOption("Hit");
  await page.keyboard.press("ArrowRight");
  await shows(page, ".row >> nth=0", /^2:\d+ Hit/);
  await tab(page, "Follow");
  await box(page, "Follow").fill("2");
  await page.getByLabel("in every field").click();
  await shows(page, ".tools", /in every field 28 events$/);
});

test("the Frame box takes an event, and otherwise says which frames there are", async () => {
  const page = await view([story("fight")]);
  await tab(page, "Frame");
  for (const text of ["abc", "", "9999"]) {
    await type(page, "Frame", "3:1");
    await shows(page, "aside h2", / 3:1$/);
    await type(page, "Frame", text);
    await shows(page, ".empty", "The recording has no such frame. It has 0 to 9.");
  }
});

test("in the flow, the pick and the zoom stay, and a handler can be picked", async () => {
  const page = await view([story("fight")]),
    seen = () => page.locator("#picture").getAttribute("viewBox");
  await page.keyboard.press("-");
  const zoomed = await seen();
  await page.locator("svg a", { hasText: "Hurt" }).dblclick();
  await page.mouse.click(20, 400);
  await shows(page, "aside h2", "Hurt");
  await page.locator("svg a", { hasText: "wound" }).click();
  await shows(page, "aside", /wound A handler of Hit WHAT IT PUBLISHES Hurt ×40/);
  assert.equal(await seen(), zoomed);
});

test("the focus stays in the panel after a link, and on screen in the flow", async () => {
  const page = await view([story("fight")]);
  await page.locator("aside a").first().focus();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  await shows(page, "aside :focus", "← All types");
  await enter(page, "zoom=5");
  await page.locator("header a").last().focus();
  for (let visited = 0; visited < 5;) {
    await page.keyboard.press("Tab");
    if (!(await page.locator("svg a:focus").count())) continue;
    const [area, node] = await Promise.all(
      ["#picture", "svg a:focus"].map((each) => page.locator(each).boundingBox()),
    );
    assert.ok(node.x >= area.x - 8 && node.x + node.width <= area.x + area.width + 8);
    assert.ok(node.y >= area.y - 8 && node.y + node.height <= area.y + area.height + 8);
    visited++;
  }
});

test("the sandbox's flow fits 1280 by 800, and its text stays legible in a smaller window", async () => {
  const page = await view([sandbox("--frames", "120")]),
    textSize = () => page.locator("#picture").evaluate((picture) => 12 * picture.getScreenCTM().a);
  const { area, drawn } = await page.locator("#picture").evaluate((picture) => ({
    area: [picture.viewBox.baseVal.width, picture.viewBox.baseVal.height],
    drawn: [picture.getBBox().width, picture.getBBox().height],
  }));
  assert.ok(drawn[0] <= area[0] && drawn[1] <= area[1]);
  assert.ok((await textSize()) >= 11);
  await page.setViewportSize({ width: 800, height: 600 });
  await eventually(async () => assert.ok((await textSize()) >= 11));
});

test("more than 40 types share the last track, which the keys reach under a ruler that stays", async () => {
  const page = await view([story("web")]);
  assert.equal(await page.locator("aside tr").count(), 50);
  await page.setViewportSize({ width: 1366, height: 650 });
  await tab(page, "Timeline");
  await shows(page, ".tools", /Frame 0: 250 events/);
  const ruler = await page.locator("#ruler").boundingBox();
  for (let i = 0; i < 5; i++) await page.keyboard.press("ArrowDown");
  const [tracks, all] = await Promise.all(
    ["#tracks", "#timeline"].map((each) => page.locator(each).boundingBox()),
  );
  assert.equal(all.height, 40 * 16);
  assert.ok(all.y + all.height <= tracks.y + tracks.height + 1);
  assert.deepEqual(await page.locator("#ruler").boundingBox(), ruler);
});
