// The events of one frame, or of the few that a column of the timeline stands for.
"use strict";

const LONGEST_ROW = 12;

/**
 * Keeps a busy type from hiding the rest of a frame: of a long row of one type in one wave, only
 * the first few and the picked one stay.
 * @param {Run} run @param {number[]} events @param {number} picked
 */
function fold(run, events, picked) {
  /** @type {Map<number, number>} */
  const folded = new Map();
  /** @type {number[]} */
  const kept = [];
  for (let begin = 0, end = 0; begin < events.length; begin = end) {
    const type = run.type(events[begin]),
      { wave, frame } = run.head(events[begin]);
    while (
      end < events.length &&
      events[end] < frame.end &&
      run.type(events[end]) === type &&
      run.head(events[end]).wave === wave
    )
      end++;
    for (let i = begin; i < end; i++) {
      const last = kept.at(-1) ?? 0;
      if (
        end - begin <= LONGEST_ROW ||
        type.name === INPUT ||
        i - begin < 4 ||
        events[i] === picked ||
        events[i] === run.difference?.event
      )
        kept.push(events[i]);
      else folded.set(last, (folded.get(last) ?? 0) + 1);
    }
  }
  return { kept, folded };
}

/** Why a frame lacks events, if it does. @param {Run} run @param {Frame} frame */
function lackOf(run, frame) {
  if (frame.whole) return "";
  if (run.about.tooLarge.includes(frame.number))
    return `Frame ${frame.number} is too large for a page. Use weft-trace dump --frames ${frame.number}`;
  const why = run.about.ranged
    ? "This page has the events of other frames only"
    : "Not in full detail";
  return `${why}: write the page with --frames ${frame.number}`;
}

/** @param {Run} run @param {Frame} frame @returns {Child[]} */
function frameRemarks(run, frame) {
  const rerun = run.reruns.get(frame.at),
    twins = run.framesNumbered(frame.number);
  return [
    !frame.whole && html("p", { class: "bad" }, lackOf(run, frame)),
    twins.length > 1 &&
      html(
        "p",
        {},
        `After a restore, ${twins.length} frames have this number. This is number ${twins.findIndex(({ at }) => at === frame.at) + 1} of them.`,
      ),
    rerun &&
      html(
        "p",
        {},
        `Frame ${frame.number} was simulated ${rerun.times + 1} times. These are the events of the last.`,
      ),
    ...(rerun?.guesses ?? []).map(({ player, text }) =>
      html(
        "p",
        { class: "warn" },
        `Player ${player}'s input was wrongly guessed to be `,
        span("name", visible(text)),
      ),
    ),
  ];
}

/** From a frame that the run lacks, a step leads to its neighbours. @param {Run} run @param {Frame | null} frame @param {number} by */
function stepFrame(run, frame, by) {
  const { stretches, frames } = run.about,
    behind = stretches.find(({ number }) => number > placedNumber("frame", -1))?.at ?? frames;
  go(
    framePlace(
      run,
      run.frameAt(clamp(frame ? frame.at + by : behind + Math.min(by, 0), 0, frames - 1)),
    ),
  );
}

/** @param {Set<string>} names */
function typeMenu(names) {
  const onchange = (/** @type {{currentTarget: HTMLSelectElement}} */ { currentTarget: menu }) => {
    go({ type: menu.value, ...TOP });
    menu.blur(); // So that the arrow keys are the view's again.
  };
  const option = (/** @type {string} */ value) =>
    html(
      "option",
      { value, selected: value === (placed("type") ?? "") ? "" : null },
      visible(value) || "All types",
    );
  return html(
    "select",
    { id: "type", "aria-label": "Type", onchange },
    ...["", ...[...names].sort()].map(option),
  );
}

/** @param {Run} run @returns {View} */
function frameView(run) {
  const frame = placedFrame(run),
    { stride } = run.about,
    spans = !!frame && stride > 1 && placed("span") !== null,
    first = frame ? frame.at - (spans ? frame.at % stride : 0) : 0,
    count = !frame ? 0 : spans ? Math.min(stride, run.about.frames - first) : 1,
    frames = Array.from({ length: count }, (_, nth) => run.frameAt(first + nth));
  const wanted = placed("type"),
    filter = placed("filter") ?? "",
    passes = parseFilter(run, filter),
    all = frames.flatMap(({ begin, end }) =>
      Array.from({ length: end - begin }, (_, nth) => begin + nth),
    ),
    events = all.filter((event) => (!wanted || run.type(event).name === wanted) && passes(event)),
    { kept, folded } =
      wanted || filter ? { kept: events, folded: undefined } : fold(run, events, placedEvent(run));
  const [back, forth] = [-1, 1].map((by) => () => stepFrame(run, frame, by));
  const view = listView(run, {
    events: kept,
    folded,
    tools: [
      button("←", "Previous frame", back),
      textBox("frame", "Frame", String(frame?.number ?? placed("frame")).trim(), "120 or 120:7"),
      button("→", "Next frame", forth),
      typeMenu(new Set([...all.map((event) => run.type(event).name), ...(wanted ? [wanted] : [])])),
      textBox("filter", "Filter", filter, "amount=15, key=7 or a type"),
    ],
    remarks: [
      !!frame &&
        placed("event") !== null &&
        placedEvent(run) < 0 &&
        html("p", { class: "bad" }, `This page has no event ${frame.number}:${placed("event")}.`),
      ...frames.flatMap((each) => frameRemarks(run, each)),
    ],
    heading: (event) => {
      const { dispatch, wave, frame } = run.head(event);
      return `${spans ? `Frame ${frame.number}, ` : ""}${dispatch ? `Dispatch ${dispatch}, wave` : "Wave"} ${wave}`;
    },
    otherwise: !frame
      ? `The recording has no such frame. It has ${framesText(run.about.stretches)}.`
      : all.length
        ? "No event here matches. A filter takes FIELD=VALUE, key=VALUE, a type or a value."
        : lackOf(run, frame) || "Nothing happened in this frame.",
    place: () => ({ span: placed("span") }),
  });
  return {
    ...view,
    keys: { ...view.keys, ArrowLeft: back, ArrowRight: forth },
    help: [["← →", "frame"], ...view.help],
  };
}
