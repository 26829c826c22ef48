// Where the reader is. It all lives in the URL, so links, reloading and the back button work.
"use strict";

/** @typedef {Record<string, string | number | null>} Changes Null removes one. */
/** @typedef {{content: Child[], keys: Record<string, () => void>, help: string[][], shown?: () => void}} View */

/** @param {string} name */
function placed(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name);
}

/** @param {string} name @param {number} otherwise */
function placedNumber(name, otherwise) {
  const value = parseFloat(placed(name) ?? "");
  return Number.isFinite(value) ? value : otherwise;
}

/** @param {Changes} changes */
function address(changes) {
  const place = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === "") place.delete(name);
    else place.set(name, String(value));
  }
  return `#${place}`;
}

/** @param {Changes} changes */
function go(changes) {
  location.hash = address(changes);
}

/** Notes a small move, which the view has already drawn and the back button passes over. @param {Changes} changes */
function remember(changes) {
  history.replaceState(null, "", address(changes));
}

/** @param {Changes} changes @param {Attributes} attributes @param {Child[]} children */
function link(changes, attributes, ...children) {
  return html("a", { href: address(changes), ...attributes }, ...children);
}

/** `at` tells apart frames that have one number. @param {Run} run @param {Frame} frame @returns {Changes} */
function framePlace(run, frame) {
  const usual = run.numbered.get(frame.number)?.[0].at ?? run.findFrame(frame.number);
  return { frame: frame.number, at: usual === frame.at ? null : frame.at, event: null, skip: null };
}

/** @param {Run} run */
function placedFrame(run) {
  const start = run.about.window?.[0] ?? run.cell(0, COLUMN.first);
  const usual =
    run.differsAt >= 0 && placed("frame") === null
      ? run.differsAt
      : run.findFrame(placedNumber("frame", start));
  const at = placedNumber("at", usual);
  return at >= 0 && at < run.about.frames ? run.frameAt(Math.floor(at)) : null;
}

/** @param {Run} run @param {number} event @returns {Changes} */
function eventPlace(run, event) {
  return { ...framePlace(run, run.head(event).frame), event: run.index(event) };
}
