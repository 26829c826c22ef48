// Two runs side by side, at their first difference.
"use strict";

/** @param {Run} run @param {number} side @param {Comparison} comparison @param {Difference} difference */
function sidePanel(run, side, comparison, difference) {
  const at = comparison.at[side],
    index = difference.indexes?.[side] ?? -1;
  const frame = at >= 0 && at < run.about.frames ? run.frameAt(at) : null;
  const event = frame ? run.find(frame, String(index)) : -1;
  const instead = !frame
    ? "It has no frames."
    : !difference.indexes
      ? `It got to frame ${frame.number}.`
      : index < 0
        ? "Nothing more happens in this frame."
        : "The frame is too large for a page.";
  return html(
    "aside",
    {},
    html("h3", {}, side ? "B" : "A"),
    html(
      "p",
      {},
      visible(run.about.name),
      " ",
      frame &&
        link(
          {
            ...(event < 0 ? framePlace(run, frame) : eventPlace(run, event)),
            run: side,
            view: "frame",
            type: null,
            filter: null,
          },
          { class: "button" },
          "Open its frame",
        ),
    ),
    ...(event < 0
      ? [html("p", { class: "faint" }, instead)]
      : eventPanel(run, event, { run: side }, difference.field)),
  );
}

/** @param {Run[]} runs @param {Comparison} comparison @returns {View} */
function compareView(runs, comparison) {
  const { agreed, partly, ranged, difference, frame } = comparison;
  const within = ranged ? "Within the range of --frames: " : "",
    rest = partly ? ", but the rest cannot be compared" : "";
  const verdict = difference
    ? `The runs first differ in frame ${frame}: ${difference.how}${visible(difference.field ?? "")}`
    : agreed
      ? `No difference in ${counted(agreed, "frame")}${rest}`
      : "No frames could be compared";
  const unlisted = runs[0].about.types
    .filter((type) => !type.fields.length)
    .map((type) => visible(type.name));
  return {
    content: [
      html(
        "section",
        {},
        html(
          "div",
          { class: "verdict" },
          html("h2", {}, within, verdict),
          html(
            "p",
            { class: "faint" },
            difference && `They agree for ${counted(agreed, "frame")} before it. `,
            "Cosmetic events are not compared",
            unlisted.length
              ? `, nor the payloads of types that list no fields: ${unlisted.join(", ")}.`
              : ".",
          ),
        ),
        difference &&
          html(
            "div",
            { class: "sides" },
            ...runs.map((run, side) => sidePanel(run, side, comparison, difference)),
          ),
      ),
    ],
    keys: {},
    help: [["Tab Enter", "follow a cause"]],
  };
}
