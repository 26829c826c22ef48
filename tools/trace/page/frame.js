// Lists of events: those of one frame, and those of the whole run that have one value.
"use strict";

const PAGE_ROWS = 300,
  LONGEST_ROW = 12;

/** Numbers are compared by value, so that 15.0 is 15. @param {string} has @param {string} typed */
function sameValue(has, typed) {
  if (has.toLowerCase() === typed.toLowerCase()) return true;
  return (
    has !== "" && typed !== "" && Math.abs(Number(has)) < 2 ** 53 && Number(has) === Number(typed)
  );
}

/**
 * Each word is FIELD=VALUE, key=VALUE, a type, or a value that any field may have. All must hold.
 * @param {Run} run @param {string} filter @returns {(event: number) => boolean}
 */
function parseFilter(run, filter) {
  const words = [...filter.matchAll(/(?:([^\s=,]+)\s*=\s*)?(?:"([^"]*)"|([^\s,]+))/g)];
  return (event) =>
    words.every(
      ([, name, quoted, plain]) =>
        (!name && plain === run.type(event).name) ||
        run.type(event).fields.some((field) => {
          if (name && name !== field.name && !(name === "key" && field.key)) return false;
          const has = run.value(event, field),
            typed = quoted ?? plain;
          return field.kind === TEXT && !name
            ? has.toLowerCase().includes(typed.toLowerCase())
            : sameValue(has, typed);
        }),
    );
}

/** @param {string} name @param {string} label @param {string} hint */
function searchBox(name, label, hint) {
  const box = html("input", {
    type: "search",
    id: name,
    value: placed(name) ?? "",
    placeholder: hint,
  });
  box.onchange = () => go({ [name]: box.value.trim(), skip: null });
  return html("label", { class: "faint" }, `${label} `, box);
}

/**
 * A page of the events, beside the panel of the one that is picked.
 * @param {Run} run @param {number[]} events @param {Child[]} tools @param {(event: number) => string} heading @param {string} otherwise
 * @param {Map<number, number>} folded How many events are left out behind an event.
 * @returns {View}
 */
function listView(run, events, tools, heading, otherwise, folded = new Map()) {
  const frame = placedFrame(run),
    picked = frame ? run.find(frame, placed("event") ?? "") : -1,
    nth = events.indexOf(picked);
  const skip = clamp(
    placedNumber("skip", Math.max(0, nth - (nth % PAGE_ROWS))),
    0,
    Math.max(0, events.length - 1),
  );
  const page = events.slice(skip, skip + PAGE_ROWS),
    list = html("div", { class: "scroll", id: "list" });
  page.forEach((event, i) => {
    if (!i || heading(event) !== heading(page[i - 1]))
      list.append(html("div", { class: "wave" }, heading(event)));
    list.append(eventRow(run, event, event === picked));
    const more = folded.get(event),
      { name } = run.type(event);
    if (more)
      list.append(
        link(
          { type: name, skip: null },
          { class: "more" },
          `and ${counted(more)} more ${visible(name)}`,
        ),
      );
  });
  const pick = (/** @type {number | undefined} */ event, changes = {}) => {
    if (event !== undefined && event >= 0) go({ ...eventPlace(run, event), ...changes });
  };
  const jump = { view: "frame", type: null, filter: null };
  const turn = (/** @type {number} */ by) => () =>
    go({ skip: clamp(skip + by, 0, events.length - 1) });
  const count =
    events.length > PAGE_ROWS
      ? span(
          "last faint",
          `${counted(skip + 1)} to ${counted(skip + page.length)} of ${counted(events.length, folded.size ? "row" : "event")} `,
          button("↑", "Earlier events", turn(-PAGE_ROWS)),
          button("↓", "Later events", turn(PAGE_ROWS)),
        )
      : span(
          "last faint",
          counted(
            [...folded.values()].reduce((sum, more) => sum + more, events.length),
            "event",
          ),
        );
  return {
    content: [
      html(
        "section",
        {},
        html("div", { class: "tools" }, ...tools, count),
        events.length ? list : html("p", { class: "empty" }, otherwise),
      ),
      html(
        "aside",
        {},
        ...(picked < 0
          ? [html("p", { class: "faint" }, "Pick an event to see its fields, causes and effects.")]
          : eventPanel(run, picked, {})),
      ),
    ],
    keys: {
      ArrowDown: () => pick(events[nth < 0 ? skip : nth + 1]),
      ArrowUp: () => pick(events[nth - 1]),
      c: () => picked >= 0 && pick(run.cause(picked), jump),
      e: () => picked >= 0 && pick(run.effects(picked, 1)[0], jump),
      "/": () =>
        document
          .querySelector("main")
          ?.querySelector(/** @type {"input"} */ ("[type=search]"))
          ?.focus(),
    },
    help: [
      ["↑ ↓", "pick an event"],
      ["c", "its cause"],
      ["e", "its first effect"],
      ["/", "filter"],
    ],
    shown: () => list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" }),
  };
}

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
      { wave } = run.head(events[begin]);
    while (
      end < events.length &&
      run.type(events[end]) === type &&
      run.head(events[end]).wave === wave
    )
      end++;
    for (let i = begin; i < end; i++) {
      const last = kept.at(-1) ?? 0;
      if (end - begin <= LONGEST_ROW || i - begin < 4 || events[i] === picked) kept.push(events[i]);
      else folded.set(last, (folded.get(last) ?? 0) + 1);
    }
  }
  return { kept, folded };
}

/** @param {Run} run @returns {View} */
function frameView(run) {
  const frame = placedFrame(run),
    wanted = placed("type"),
    passes = parseFilter(run, placed("filter") ?? "");
  const events = [],
    names = new Set(wanted ? [wanted] : []);
  for (let event = frame?.begin ?? 0; event < (frame?.end ?? 0); event++) {
    const { name } = run.type(event);
    names.add(name);
    if ((!wanted || name === wanted) && passes(event)) events.push(event);
  }
  const number = html("input", {
    type: "number",
    id: "frame",
    min: 0,
    value: frame?.number ?? placed("frame") ?? 0,
  });
  number.onchange = () => go({ frame: number.value, at: null, event: null, skip: null });
  const types = html(
    "select",
    { id: "type", "aria-label": "Type" },
    html("option", { value: "" }, "All types"),
    ...[...names].sort().map((name) => html("option", { value: name }, visible(name))),
  );
  types.value = wanted ?? "";
  types.onchange = () => go({ type: types.value, skip: null });
  const step = (/** @type {number} */ by) => () =>
    go(framePlace(run, run.frameAt(clamp((frame?.at ?? 0) + by, 0, run.about.frames - 1))));
  const heading = (/** @type {number} */ event) => {
    const { dispatch, wave } = run.head(event);
    return dispatch ? `Dispatch ${dispatch}, wave ${wave}` : `Wave ${wave}`;
  };
  const { kept, folded } =
    frame && !wanted && !placed("filter")
      ? fold(run, events, run.find(frame, placed("event") ?? ""))
      : { kept: events, folded: undefined };
  const view = listView(
    run,
    kept,
    [
      button("←", "Previous frame", step(-1)),
      html("label", { class: "faint" }, "Frame ", number),
      button("→", "Next frame", step(1)),
      types,
      searchBox("filter", "Filter", "amount=15 or key=7, Enter"),
      frame &&
        !frame.whole &&
        span("bad", `Not in full detail: write the page with --frames ${frame.number}`),
    ],
    heading,
    frame
      ? "No event here matches. A filter takes FIELD=VALUE, key=VALUE, a type or a value."
      : "The recording has no such frame.",
    folded,
  );
  return {
    ...view,
    keys: { ...view.keys, ArrowLeft: step(-1), ArrowRight: step(1) },
    help: [["← →", "frame"], ...view.help],
  };
}

/** A value is sought in keys and in fields of the same name, or on request in all. @param {Run} run @returns {View} */
function followView(run) {
  const typed = placed("value") ?? "",
    name = placed("field"),
    anywhere = placed("anywhere") !== null;
  const value = /^(0x[\da-f]+|[-+]?\d+)$/i.test(typed) ? String(BigInt(typed)) : null;
  const sought = new Map(run.about.types.map((type) => [type, type.fields.filter(isWholeNumber)]));
  const events = [];
  let elsewhere = 0;
  for (let event = 0; value && event < run.count; event++) {
    const fields = sought
      .get(run.type(event))
      ?.filter((field) => run.value(event, field) === value);
    if (fields?.some((field) => anywhere || field.key || field.name === name)) events.push(event);
    else if (fields?.length) elsewhere++;
  }
  const box = html("input", { type: "checkbox", id: "anywhere" });
  box.checked = anywhere;
  box.onchange = () => go({ anywhere: box.checked ? 1 : null, skip: null });
  return listView(
    run,
    events,
    [
      searchBox("value", "Follow", "a whole number, Enter"),
      span("faint", name ? `in keys, and in fields named ${visible(name)}` : "in keys"),
      html(
        "label",
        { class: "faint" },
        box,
        " in every field",
        elsewhere > 0 && span("warn", `: ${counted(elsewhere)} more`),
      ),
    ],
    (event) => `Frame ${run.head(event).frame.number}`,
    value
      ? "No event on this page has that value there."
      : "Type a whole number, or press “follow” beside a field of an event.",
  );
}
