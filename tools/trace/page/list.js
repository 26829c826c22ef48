// A list of events beside the panel of the one that is picked, as the Frame and Follow views have it.
"use strict";

const PAGE_ROWS = 300;

/** Enter applies what is typed, and so does emptying a filter. @param {string} name @param {string} label @param {string} value @param {string} hint */
function textBox(name, label, value, hint) {
  const type = name === "frame" ? "text" : "search",
    oninput = (/** @type {{currentTarget: HTMLInputElement}} */ event) =>
      type === "search" && !event.currentTarget.value && go({});
  return html(
    "label",
    { class: "faint", id: `${name}-label` },
    `${label} `,
    html("input", { type, id: name, value, placeholder: hint, autocomplete: "off", oninput }),
  );
}

/**
 * @typedef {object} List
 * @property {number[]} events
 * @property {Map<number, number>} [folded] How many events are left out behind an event.
 * @property {Child[]} tools
 * @property {Child[]} remarks
 * @property {(event: number) => string} heading
 * @property {string} otherwise What to say if there are no events.
 * @property {(event: number) => Changes} [place] What else picking one sets.
 */

/** @param {Run} run @param {List} list @param {number[]} page @param {number} picked @param {(event: number) => Changes} placeOf */
function listRows(run, { heading, folded }, page, picked, placeOf) {
  return page.flatMap((event, i) => {
    const more = folded?.get(event) ?? 0,
      { name } = run.type(event);
    return [
      (!i || heading(event) !== heading(page[i - 1])) &&
        html("div", { class: "wave" }, heading(event)),
      eventRow(run, event, event === picked, placeOf(event)),
      more > 0 &&
        link(
          { type: name, ...TOP },
          { class: "more" },
          `and ${counted(more)} more ${visible(name)}`,
        ),
    ];
  });
}

/** @param {List} list @param {number} skip */
function listCount({ events, folded }, skip) {
  const turn = (/** @type {number} */ by) => () =>
      go({ skip: clamp(skip + by, 0, events.length - 1), scroll: null }),
    total = [...(folded?.values() ?? [])].reduce((sum, more) => sum + more, events.length);
  if (events.length <= PAGE_ROWS) return span("last faint", counted(total, "event"));
  return span(
    "last faint",
    `${counted(skip + 1)} to ${counted(Math.min(skip + PAGE_ROWS, events.length))} of ${counted(events.length, folded?.size ? "row" : "event")} `,
    button("↑", "Earlier events", turn(-PAGE_ROWS)),
    button("↓", "Later events", turn(PAGE_ROWS)),
  );
}

/** @param {Run} run @param {List} list @returns {View} */
function listView(run, list) {
  const { events } = list,
    picked = placedEvent(run),
    nth = events.indexOf(picked),
    pageOf = (/** @type {number} */ row) => Math.max(0, row - (row % PAGE_ROWS)),
    skip = clamp(Math.floor(placedNumber("skip", pageOf(nth))), 0, Math.max(0, events.length - 1)),
    page = events.slice(skip, skip + PAGE_ROWS);
  // Picking a row of this page leaves the list where it is.
  const placeOf = (/** @type {number} */ event) => {
    const place = { ...eventPlace(run, event), ...list.place?.(event) };
    if (page.includes(event)) delete Object.assign(place, { skip: skip || null }).scroll;
    return place;
  };
  const pick = (/** @type {number | undefined} */ event) =>
    event === undefined || go(placeOf(event));
  const jump = (event = -1) =>
    event < 0 || go({ ...eventPlace(run, event), ...viewPlace("frame") });
  const onscroll = (/** @type {{currentTarget: Element}} */ event) =>
    note({ scroll: Math.round(event.currentTarget.scrollTop) || null });
  return {
    content: [
      html(
        "section",
        { id: "events" },
        html("div", { class: "tools" }, ...list.tools, listCount(list, skip)),
        html("div", { class: "remarks" }, ...list.remarks),
        events.length
          ? html(
              "div",
              { class: "scroll", id: "list", onscroll },
              ...listRows(run, list, page, picked, placeOf),
            )
          : html("p", { class: "empty" }, list.otherwise),
      ),
      panel(
        picked,
        picked < 0
          ? [html("p", { class: "faint" }, "Pick an event to see its fields, causes and effects.")]
          : eventPanel(run, picked, {}),
      ),
    ],
    keys: {
      ArrowDown: () => pick(events[nth < 0 ? skip : nth + 1]),
      ArrowUp: () => pick(events[nth - 1]),
      c: () => picked >= 0 && jump(run.cause(picked)),
      e: () => picked >= 0 && jump(run.effects(picked, 1)[0]),
      "/": () => document.querySelector(/** @type {"input"} */ ("[type=search]"))?.focus(),
    },
    help: [
      ["↑ ↓", "pick an event"],
      ["c", "its cause"],
      ["e", "its first effect"],
      ["/", "filter"],
    ],
    shown: (justPicked) => {
      const element = document.getElementById("list");
      element?.scrollTo(0, placedNumber("scroll", 0));
      if (justPicked || placed("scroll") === null)
        element?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
    },
  };
}
