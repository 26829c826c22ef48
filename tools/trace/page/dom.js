// Building elements. Whatever is given as a child or an attribute stays text.
"use strict";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {(event: any) => unknown} Handler */
/** @typedef {Record<string, string | number | boolean | null | Handler>} Attributes Null leaves one out. */

/** The `onclick` and so on of each element, for patch.js. @type {WeakMap<Element, Record<string, Handler>>} */
const HANDLERS = new WeakMap();

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function")
      HANDLERS.set(element, { ...HANDLERS.get(element), [name]: value });
    else if (value !== null) element.setAttribute(name, String(value));
  }
  Object.assign(element, HANDLERS.get(element));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @template {keyof SVGElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} classes @param {Child[]} children */
function span(classes, ...children) {
  return html("span", { class: classes }, ...children);
}

/** @param {string} label @param {string} title @param {() => void} act */
function button(label, title, act) {
  const id = title.replaceAll(" ", "-");
  return html("button", { type: "button", title, "aria-label": title, id, onclick: act }, label);
}

/** The panel beside a view. It starts from its top when its `subject` changes. @param {string | number} subject @param {Child[]} children */
function panel(subject, children) {
  return html("aside", { id: "panel", tabindex: -1, "data-subject": subject }, ...children);
}

/** Shows the characters that would be invisible, or would reorder their neighbours. @param {string} text */
function visible(text) {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (found) => `\\u{${found.charCodeAt(0).toString(16)}}`,
  );
}

const NUMBERS = new Intl.NumberFormat("en");

/** @param {number} count @param {string} [noun] */
function counted(count, noun) {
  return NUMBERS.format(count) + (noun ? ` ${noun}${count === 1 ? "" : "s"}` : "");
}

/** A type has one colour in every view and run. @param {string} name */
function colour(name) {
  let hue = 0;
  for (let i = 0; i < name.length; i++) hue = (hue * 31 + name.charCodeAt(i) * 47) % 359;
  return `hsl(${hue} 62% 64%)`;
}

/** @param {string} name */
function typeLabel(name) {
  return span(
    "name",
    html("span", { class: "dot", style: `background: ${colour(name)}` }),
    visible(name),
  );
}

/** @param {number} value @param {number} least @param {number} most */
function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

/** How far the pointer has gone since it went down, and where it was last. */
const drag = { travelled: 0, x: 0, y: 0 };

/** Handlers that call `by` while the pointer drags, also outside. @param {(dx: number, dy: number) => void} by @returns {Attributes} */
function dragging(by) {
  return {
    onpointerdown: (/** @type {PointerEvent} */ event) =>
      Object.assign(drag, { travelled: 0, x: event.x, y: event.y }),
    onpointermove: (/** @type {PointerEvent & {currentTarget: Element}} */ event) => {
      if (!event.buttons) return;
      const [dx, dy] = [event.x - drag.x, event.y - drag.y];
      drag.travelled = Math.max(drag.travelled, Math.hypot(dx, dy));
      if (!hasDragged()) return;
      Object.assign(drag, { x: event.x, y: event.y });
      event.currentTarget.setPointerCapture(event.pointerId);
      by(dx, dy);
    },
  };
}

/** A drag does not count as a click. */
function hasDragged() {
  return drag.travelled > 4;
}
