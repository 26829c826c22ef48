// What a page lacks, said at its top.
"use strict";

/** For a run that is not whole. @param {Run} run */
function lacksText({ about }) {
  const busy = about.types.filter((type) => !type.everywhere).map((type) => visible(type.name)),
    lacks =
      busy.length === about.types.length
        ? "have only their counts"
        : `leave out ${busy.length > 5 ? counted(busy.length, "busy type") : busy.join(", ")}`,
    one = about.detailed.length === 1 && about.detailed[0].count === 1;
  if (!about.detailed.length) return `The frames ${lacks}.`;
  return `${one ? "Frame" : "Frames"} ${framesText(about.detailed)} ${one ? "is" : "are"} complete, and the others ${lacks}.`;
}

/** @param {Run} run */
function notices(run) {
  const { about } = run;
  return [
    ...about.gaps
      .slice(0, 20)
      .map((gap) => `A gap after ${counted(gap.at, "frame")}: ${gap.message}`),
    about.gaps.length > 20 && `There are ${counted(about.gaps.length - 20, "more gap")}.`,
    about.abandoned > 0 &&
      `${counted(about.abandoned, "more frame")} ${about.abandoned > 1 ? "were" : "was"} abandoned by rewinds, and left out.`,
    about.filtered && "This was recorded with a filter, so some types are missing.",
    about.version === 1 &&
      "This recording is from Weft 1.0, so it has no names of handlers or jobs, and no keys.",
    about.tooLarge.length > 0 &&
      `Too large for a page: frame ${about.tooLarge.slice(0, 8).join(", ")}.`,
    !run.whole &&
      `The flow and the timeline count every event, but the lists do not have all. ${lacksText(run)} To choose the frames, write the page with --frames N-M.`,
  ].map((line) => line && html("p", {}, line));
}
