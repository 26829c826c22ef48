// The timeline: when things happened. tracks.js draws it.
"use strict";

/** What the cursor's column holds. @param {Scope} scope */
function cursorText({ run, cursor, tracks }) {
  const { stride, frames } = run.about,
    [first, last] = [cursor * stride, Math.min((cursor + 1) * stride, frames) - 1].map(
      (at) => run.frameAt(at).number,
    ),
    events = tracks.reduce(
      (sum, { cell }) => sum + (cell < COLUMN.counts ? 0 : run.cell(cursor, cell)),
      0,
    ),
    marks = MARKS.filter(({ cell }) => run.cell(cursor, cell)).map(({ name, cell }) =>
      cell === COLUMN.reruns
        ? `, ${name} ${counted(run.cell(cursor, cell), "time")}`
        : `, ${counted(run.cell(cursor, cell))} ${name}`,
    );
  return `${first === last ? `Frame ${first}` : `Frames ${first} to ${last}`}: ${counted(events, "event")}${marks.join("")}`;
}

/** @param {Run} run @returns {View} */
function timelineView(run) {
  const scope = new Scope(run),
    { cursor, from, length } = scope,
    { columnCount } = run,
    { stride } = run.about;
  const placeOf = (/** @type {number} */ wanted) => {
    const column = clamp(Math.floor(wanted), 0, columnCount - 1);
    return {
      ...framePlace(run, run.frameAt(column * stride)),
      span: stride > 1 ? 1 : null,
      from: clamp(from, column + 1 - length, column).toFixed(2),
    };
  };
  const zoom = (/** @type {number} */ factor, around = cursor + 0.5) => {
    const shown = clamp(length / factor, Math.min(8, columnCount), columnCount);
    move({
      from: clamp(around - ((around - from) * shown) / length, 0, columnCount - shown).toFixed(2),
      length: shown.toFixed(2),
    });
  };
  const open = () => go({ ...placeOf(cursor), ...viewPlace("frame") }),
    scroll = (/** @type {number} */ by) => document.getElementById("tracks")?.scrollBy(0, by);
  const canvas = html("canvas", {
    id: "timeline",
    tabindex: 0,
    "aria-label": "Events per frame",
    style: `min-height: ${scope.tracks.length * LEAST_TRACK}px`,
    ...dragging((dx, dy) => {
      scroll(-dy);
      move({ from: clamp(from - dx / scope.scale, 0, columnCount - length).toFixed(2) });
    }),
    onclick: (/** @type {MouseEvent} */ event) =>
      hasDragged() || go(placeOf(scope.columnShownAt(event.offsetX, event.offsetY))),
    ondblclick: open,
    onwheel: (/** @type {WheelEvent} */ event) => {
      if (event.offsetX < GUTTER) return; // There it scrolls the tracks.
      event.preventDefault();
      zoom(event.deltaY < 0 ? 1.3 : 1 / 1.3, scope.column(event.offsetX));
    },
  });
  const keys = {
    "+": () => zoom(2),
    "-": () => zoom(0.5),
    0: () => zoom(0),
    ArrowLeft: () => move(placeOf(cursor - 1)),
    ArrowRight: () => move(placeOf(cursor + 1)),
    ArrowUp: () => scroll(-3 * LEAST_TRACK),
    ArrowDown: () => scroll(3 * LEAST_TRACK),
    PageUp: () => move(placeOf(cursor - length / 10)),
    PageDown: () => move(placeOf(cursor + length / 10 + 1)),
    Enter: open,
  };
  return {
    content: [
      html(
        "section",
        { id: "time" },
        html(
          "div",
          { class: "tools" },
          button("−", "Zoom out", keys["-"]),
          button("+", "Zoom in", keys["+"]),
          span("", cursorText(scope)),
          button("Open the frame", "Open the frame", open),
          span("faint last", "Each track has its own scale."),
        ),
        html("canvas", { id: "ruler" }),
        html("div", { class: "scroll", id: "tracks" }, canvas),
      ),
    ],
    keys,
    help: [
      ["← → PgUp PgDn", "pick a frame"],
      ["↑ ↓", "scroll"],
      ["+ - 0", "zoom"],
      ["Enter", "open it"],
    ],
    shown: () => scope.draw(),
  };
}
