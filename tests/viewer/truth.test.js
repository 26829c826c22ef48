// The page says what the command line says.
import assert from "node:assert/strict";
import {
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

const lines = (...words) => run("weft-trace", words).split("\n").filter(Boolean);

test("a filter finds what --where finds", async () => {
  const file = story("values"),
    page = await view([file]);
  await tab(page, "Frame");
  const finding = [
    ...[
      "flag=1",
      "flag=TRUE",
      "flag=0",
      "third=100.333336",
      "third=1e2",
      "exact=0.100000",
      "exact=.2",
    ],
    ...[
      "large=-1",
      "large=+1",
      "large=0x1",
      "large=1.0",
      "large=9223372036854775807",
      "key=2",
      "key=-0",
    ],
    ...[
      "steps=[1, 2, 3]",
      "steps=1,2,0",
      "label=Red b",
      "red",
      "mixed",
      "type=Hit",
      "type=hit",
      "15",
      "true",
    ],
  ];
  const missing = [
    "large=9223372036854775806",
    "third=100.3333",
    "steps=[1, 2]",
    "label=red b",
    "flag=2",
    "Amount=15",
    "large=1x",
  ];
  for (const where of [...finding, ...missing]) {
    const expected = lines("dump", file, "--where", where).map((line) => line.split(" ")[0]);
    assert.equal(expected.length > 0, finding.includes(where), where);
    await type(page, "Filter", where.replace(/=(\w+ \w+)/, '="$1"'));
    await eventually(async () =>
      assert.deepEqual(await texts(page, ".row > :first-child"), expected, where),
    );
  }
});

test("arrays are shown whole, and events that went to an outlet are not called unhandled", async () => {
  const page = await view([story("values")]);
  assert.deepEqual(await page.locator("svg .unhandled").allTextContents(), ["Mixed4 unhandled"]);
  await shows(page, "aside", /Hit 3 unhandled 1 to outlets 4/);
  await enter(page, "view=frame&frame=0&event=2");
  await shows(page, "aside tr >> nth=3", "steps [1, 2, 1]");
});

test("each frame says how often it was rolled back, as dump --abandoned has it", async () => {
  const file = sandbox("--frames", "12", "--entities", "20", "--rollback", "4"),
    page = await view([file]),
    worlds = lines("dump", file, "--abandoned", "--type", "weft_rollback_world").filter((line) =>
      line.endsWith("abandoned"),
    );
  await shows(
    page,
    "#notices",
    `${lines("stats", file)[1].split(" ")[0]} more frames were abandoned by rewinds, and left out.`,
  );
  await tab(page, "Timeline");
  for (let frame = 0; frame < 12; frame++) {
    const times = worlds.filter((line) => line.startsWith(`${frame}:`)).length;
    assert.ok(times > 0);
    await shows(page, ".tools", new RegExp(`Frame ${frame}: .* rolled back ${times} times? `));
    await page.keyboard.press("ArrowRight");
  }
});

test("a match shows each player's input, and what was guessed in its place", async () => {
  const page = await view([story("match")]);
  await enter(page, "view=frame&frame=4");
  await shows(page, ".row", /player 0: target=1 .* player 1: target=7 /);
  await shows(
    page,
    ".remarks p",
    "Frame 4 was simulated 2 times. These are the events of the last. | Player 1's input was wrongly guessed to be {target=0, amount=0}",
  );
  await tab(page, "Timeline");
  await shows(page, ".tools", /rolled back 1 time, 1 guessed wrong/);
});

for (const [a, b, expected] of [
  ["match", "reordered", "the frames have the same events in another order"],
  ["match", "drifted", "the events agree, but the world differs at its end"],
  ["values", "relaid", "the layouts differ in field flag"],
]) {
  test(`${expected}, on the page as in diff`, async () => {
    const files = [story(a), story(b)],
      page = await view(files),
      [, frame, how] = run("weft-trace", ["diff", ...files], { status: 1 }).match(
        /^frame (\d+)[^:]*: (.*)/,
      );
    assert.equal(how, expected);
    await shows(page, ".verdict h2", `The runs first differ in frame ${frame}: ${how}`);
    await page.getByText("Open its frame").last().click();
    await shows(page, ".row >> nth=0", new RegExp(`^${frame}:0 `));
  });
}
