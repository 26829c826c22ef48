// Each view, by mouse and by keyboard.
import assert from "node:assert/strict";
import {
  addressHas,
  back,
  clickTimeline,
  eventually,
  run,
  sandbox,
  shows,
  story,
  tab,
  test,
  type,
  view,
} from "./rig.js";

const PICKED = "aside h2";

test("the flow says what leads to a Score in the sandbox", async () => {
  const game = sandbox("--frames", "120"),
    page = await view([game]);
  const counts = await page
    .locator("svg path ~ text")
    .evaluateAll((all) => all.map((text) => `${text.getAttribute("x")} ${text.getAttribute("y")}`));
  assert.ok(counts.length > 20);
  assert.equal(new Set(counts).size, counts.length, "each arrow's count has a place of its own");
  await page.locator("svg a", { hasText: "Score" }).click();
  await shows(
    page,
    ".causes",
    /^Death through bury .* Damage through wound .* Hit through spend_bullet .* job fly/,
  );
  await page.getByText("Show the first one").click();
  const first = run("weft-trace", ["dump", game, "--type", "Score"]).split(" ")[0];
  await shows(page, PICKED, `Score ${first}`);
  await shows(page, ".causes", /bury.* Death .* wound.* Damage /);
});

test("the flow marks a type that nobody handled, and draws jobs and handlers", async () => {
  const page = await view([story("fight")]);
  assert.deepEqual(await page.locator("svg .unhandled").allTextContents(), ["Cry52 unhandled"]);
  assert.deepEqual((await page.locator("svg .job").allTextContents()).sort(), ["aim", "glow"]);
  assert.deepEqual((await page.locator("svg .handler").allTextContents()).sort(), [
    "echo",
    "fire",
    "voice",
    "wound",
  ]);
});

test("the flow works by keyboard, and a reload keeps its type and zoom", async () => {
  const page = await view([story("fight")]);
  const box = () => page.locator("svg").getAttribute("viewBox");
  while (!(await page.locator("svg a:focus").count())) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await shows(page, PICKED, "glow");
  const fitted = await box();
  await page.keyboard.press("+");
  assert.notEqual(await box(), fitted);
  await addressHas(page, "zoom", /./);
  await page.reload();
  await shows(page, PICKED, "glow");
  assert.notEqual(await box(), fitted);
  await page.keyboard.press("Escape");
  await shows(page, PICKED, "The flow");
});

test("the timeline zooms, and opens the frame that is clicked", async () => {
  const game = sandbox("--frames", "200", "--entities", "100"),
    page = await view([game]);
  await tab(page, "Timeline");
  await clickTimeline(page, 0.5025);
  await shows(page, ".tools", /Frame 100: /);
  await page.keyboard.press("+");
  await clickTimeline(page, 0.001);
  await shows(page, ".tools", /Frame 50: /);
  await page.keyboard.press("ArrowRight");
  const events = run("weft-trace", ["dump", game, "--frames", "51"]).split("\n").length - 1;
  await shows(page, ".tools", new RegExp(`Frame 51: ${events} events`));
  await page.keyboard.press("Enter");
  await shows(page, ".row >> nth=0", /^51:0 /);
});

test("the timeline marks late, dropped and carried events and a rollback", async () => {
  const page = await view([story("trouble")]);
  await page.keyboard.press("2");
  await shows(page, ".tools", /Frame 0: 0 events Open/);
  for (const expected of [
    /Frame 1: 1 event, 1 late/,
    /Frame 2: .*, 7 dropped/,
    /Frame 3: 64 events, 1 carried/,
    /Frame 4: 1 event Open/,
    /Frame 5: 0 events, rolled back 1 time/,
  ]) {
    await page.keyboard.press("ArrowRight");
    await shows(page, ".tools", expected);
  }
});

test("a frame lists its events by wave, and filters by type, key and value", async () => {
  const page = await view([story("fight")]);
  await tab(page, "Frame");
  await type(page, "Frame", "4");
  await shows(page, ".wave", "WAVE 0 | WAVE 1 | WAVE 2");
  await page.getByText("and 46 more Spark").click();
  await eventually(async () => assert.equal(await page.locator(".row").count(), 50));
  await page.getByLabel("Type").selectOption("");
  for (const [filter, expected] of [
    ["key=2", "Hit | Hurt"],
    ["amount=3.0 target=1", "Hurt"],
    ["149", "Spark"],
    ["Hurt key=2", "Hurt"],
  ]) {
    await type(page, "Filter", filter);
    await shows(page, ".row .name", expected);
  }
  await type(page, "Filter", "amount=77");
  await shows(page, ".empty", /^No event here matches/);
  await type(page, "Frame", "10");
  await shows(page, ".empty", "The recording has no such frame. It has 0 to 9.");
});

test("causes and effects are followed across a delay, and the back button returns", async () => {
  const page = await view([story("fight")]);
  await page.keyboard.press("3");
  await page.locator(".row", { hasText: "Hurt" }).first().click();
  await shows(page, PICKED, "Hurt 0:54");
  await page.locator(".effects a").click();
  await shows(page, PICKED, /^Cry 2:/);
  await shows(page, ".causes", /voice.* Hurt 0:54 .*wound.* Hit 0:0 .*job aim$/);
  for (const [key, expected] of [
    ["c", "Hurt 0:54"],
    ["c", "Hit 0:0"],
    ["ArrowDown", "Hit 0:1"],
    ["e", "Hurt 0:55"],
  ]) {
    await page.keyboard.press(key);
    await shows(page, PICKED, expected);
  }
  await back(page);
  await shows(page, PICKED, "Hit 0:1");
  await page.reload();
  await shows(page, PICKED, "Hit 0:1");
});

test("any event of a batch leads to what its span handler published", async () => {
  const page = await view([story("fight")]);
  await tab(page, "Frame");
  await page.getByText("target=102").click();
  await shows(page, ".effects", /handler fire Cry 0:58 target=99/);
});

test("one key is followed through the whole run", async () => {
  const page = await view([story("fight")]);
  await tab(page, "Frame");
  await page.locator(".row", { hasText: "target=2" }).first().click();
  await page.getByTitle("Follow this value").click();
  await shows(page, ".tools", / 28 events$/);
  await shows(page, ".wave >> nth=-1", "FRAME 9");
  await type(page, "Follow", "0x63");
  await shows(page, ".tools", / 10 events$/);
  await page.keyboard.press("ArrowDown");
  await shows(page, PICKED, "Cry 0:58");
});

test("following a key says how many other fields have its value", async () => {
  const page = await view([story("fight")]);
  await tab(page, "Follow");
  await type(page, "Follow", "2");
  await shows(page, ".tools", /in every field: 8 more 20 events$/);
  await page.getByLabel("in every field").check();
  await shows(page, ".tools", /in every field 28 events$/);
  await page.keyboard.press("ArrowDown");
  await shows(page, PICKED, /^Hit 0:/);
});

test("in a narrow window the panel goes below the list", async () => {
  const page = await view([story("fight")]);
  await page.setViewportSize({ width: 600, height: 900 });
  await tab(page, "Frame");
  await eventually(async () =>
    assert.equal((await page.locator("#list").boundingBox()).width, 600),
  );
});

test("two runs open at the first difference, with the causes on both sides", async () => {
  const page = await view([story("fight"), story("desync")]);
  await shows(
    page,
    ".verdict h2",
    "The runs first differ in frame 6: the values differ in field amount",
  );
  await shows(page, "tr.differs", "amount 3 | amount 2.25");
  await shows(page, ".causes a", /^(Hit 6:\d+ target=2 amount=1.5) \| \1$/);
  await page.keyboard.press("2");
  await shows(page, ".tools", /Frame 6: /);
  await page.keyboard.press("5");
  await page.getByText("Open its frame").last().click();
  await shows(page, ".row[aria-current=true]", /Hurt target=2 amount=2.25/);
});

test("two runs that agree say so, and a shorter one is said to end", async () => {
  let page = await view([story("fight"), "fight.weft"]);
  await shows(page, ".verdict h2", "No difference in 10 frames");
  page = await view(["fight.weft", story("desync"), "--frames", "0-2"]);
  await shows(page, ".verdict h2", "Within the range of --frames: No difference in 3 frames");
  page = await view([sandbox("--frames", "5"), sandbox("--frames", "3")]);
  await shows(page, ".verdict h2", "The runs first differ in frame 3: B has ended");
});
