// Two runs side by side, at their first difference.
"use strict";

/** @param {Run} run @param {number} side @param {Difference} difference */
function sidePanel(run, side, difference) {
  const frame = run.frameAt(difference.at[side]),
    event = run.difference?.event ?? -1,
    // The hash of a frame's world opens the frame after it.
    opened = difference.inWorld
      ? framePlace(run, run.frameAt(Math.max(0, frame.at - 1)))
      : event < 0
        ? framePlace(run, frame)
        : eventPlace(run, event);
  const instead = !difference.inEvents
    ? `It got to frame ${frame.number}.`
    : difference.indexes[side] < 0
      ? "Nothing more happens in this frame."
      : lackOf(run, frame);
  return html(
    "aside",
    {},
    html("h3", {}, side ? "B" : "A"),
    html(
      "p",
      {},
      visible(run.about.name),
      " ",
      link({ ...opened, ...viewPlace("frame"), run: side }, { class: "button" }, "Open its frame"),
    ),
    ...(event < 0
      ? [html("p", { class: "faint" }, instead)]
      : eventPanel(run, event, { run: side })),
  );
}

/** @param {Run[]} runs @param {Comparison} comparison @returns {View} */
function compareView(runs, comparison) {
  const { agreed, partly, difference } = comparison;
  const within = runs[0].about.ranged ? "Within the range of --frames: " : "",
    rest = partly ? ", but the rest cannot be compared" : "";
  const verdict = difference
    ? `The runs first differ in frame ${difference.frame}: ${difference.how}${visible(difference.field ?? "")}`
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
        { id: "runs" },
        html(
          "div",
          { class: "verdict" },
          html("h2", {}, within, verdict),
          html(
            "p",
            { class: "faint" },
            difference &&
              `They agree for ${counted(agreed - Number(difference.inWorld), "frame")} before it. `,
            difference?.inWorld && "Something has changed the world with no event to show for it. ",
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
            ...runs.map((run, side) => sidePanel(run, side, difference)),
          ),
      ),
    ],
    keys: {},
    help: [["Tab Enter", "follow a cause"]],
  };
}
