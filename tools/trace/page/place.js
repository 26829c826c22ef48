// Where the reader is. That is the page's one state: every view is drawn from it, and the address
// mirrors it, so links, reloading and the back button work.
"use strict";

/** @typedef {Record<string, string | number | null>} Changes Null removes one. */
/**
 * @typedef {object} View
 * @property {Child[]} content
 * @property {Record<string, () => void>} keys
 * @property {string[][]} help
 * @property {(picked: boolean) => void} [shown] Runs once it is on the page. `picked` says that the
 *   reader has just picked something, which should be brought into view.
 */

const ADDRESS_PAUSE = 120; // Milliseconds. Browsers ignore changes that come much faster.

const state = {
  place: new URLSearchParams(location.hash.slice(1)),
  /** @type {(picked: boolean) => void} */
  draw: () => {},
  /** While it is not zero, the address is left alone. */
  timer: 0,
};

/** @param {string} name */
function placed(name) {
  return state.place.get(name);
}

/** @param {string} name @param {number} otherwise */
function placedNumber(name, otherwise) {
  const value = parseFloat(placed(name) ?? "");
  return Number.isFinite(value) ? value : otherwise;
}

/** @param {Changes} changes */
function changed(changes) {
  const place = new URLSearchParams(state.place);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === "") place.delete(name);
    else place.set(name, String(value));
  }
  return place;
}

function isMirrored() {
  return String(new URLSearchParams(location.hash.slice(1))) === String(state.place);
}

function mirror() {
  clearTimeout(state.timer);
  state.timer = 0;
  if (isMirrored()) return;
  history.replaceState(null, "", `#${state.place}`);
  state.timer = setTimeout(mirror, ADDRESS_PAUSE);
}

/** Notes what the page shows already. @param {Changes} changes */
function note(changes) {
  state.place = changed(changes);
  if (!state.timer) mirror();
}

/** A small move, which the back button passes over. @param {Changes} changes */
function move(changes) {
  note(changes);
  state.draw(false);
}

/** What has been typed into the boxes and not yet applied. It leaves them as they were. */
function takeTyped() {
  /** @type {Changes} */
  const changes = {};
  for (const box of document.querySelectorAll("input")) {
    if (box.value === box.defaultValue || box.type === "checkbox") continue;
    const text = box.value.trim(),
      [, frame, event] = text.match(/^(\d+):(c?\d+)$/) ?? [];
    Object.assign(changes, TOP, { [box.id]: text });
    if (box.id === "frame")
      Object.assign(changes, NO_FRAME, { frame: frame ?? (text || " "), event: event ?? null });
    box.value = box.defaultValue;
  }
  return changes;
}

/** A step, which the back button undoes. It applies what has been typed, too. @param {Changes} changes */
function go(changes) {
  mirror();
  state.place = changed({ ...takeTyped(), ...changes });
  if (!isMirrored()) history.pushState(null, "", `#${state.place}`);
  state.draw(true);
}

/** For when the address has changed by itself. */
function followAddress() {
  if (isMirrored()) return;
  state.place = new URLSearchParams(location.hash.slice(1));
  state.draw(false);
}

/** What makes an element a link. @param {Changes} changes @returns {Attributes} */
function leadsTo(changes) {
  return {
    href: `#${changed(changes)}`,
    onclick: (/** @type {MouseEvent} */ event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return; // For another tab.
      event.preventDefault();
      go(changes);
    },
  };
}

/** @param {Changes} changes @param {Attributes} attributes @param {Child[]} children */
function link(changes, attributes, ...children) {
  return html("a", { ...leadsTo(changes), ...attributes }, ...children);
}

const TOP = { skip: null, scroll: null },
  NO_FRAME = { at: null, span: null, event: null, from: null };

/** A view starts with all its events. @param {string} view @returns {Changes} */
function viewPlace(view) {
  return { view, type: null, filter: null, ...TOP };
}

/** `at` tells apart frames that have one number. @param {Run} run @param {Frame} frame @returns {Changes} */
function framePlace(run, frame) {
  const usual = run.framesNumbered(frame.number)[0];
  return { ...NO_FRAME, ...TOP, frame: frame.number, at: usual.at === frame.at ? null : frame.at };
}

/** @param {Run} run @param {number} event @returns {Changes} */
function eventPlace(run, event) {
  return { ...framePlace(run, run.head(event).frame), event: run.index(event) };
}

/** @param {Run} run @returns {Frame | null} */
function placedFrame(run) {
  const text = placed("frame");
  if (text === null) return run.frameAt(run.difference?.at ?? run.about.detailed[0]?.at ?? 0);
  const frames = /^\d+$/.test(text) ? run.framesNumbered(Number(text)) : [];
  return frames.find((frame) => frame.at === placedNumber("at", -1)) ?? frames[0] ?? null;
}

/** Where the runs differ, that event is picked until another is. @param {Run} run @returns The event, or -1. */
function placedEvent(run) {
  const frame = placedFrame(run),
    index = placed("event");
  if (!frame) return -1;
  if (index !== null) return run.find(frame, index);
  return frame.at === run.difference?.at ? run.difference.event : -1;
}
