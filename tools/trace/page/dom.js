// Building elements. Whatever is given as a child or an attribute stays text.
"use strict";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean>} Attributes */

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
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
  const element = html(
    "button",
    { type: "button", title, "aria-label": title, id: title.replaceAll(" ", "-") },
    label,
  );
  element.onclick = act;
  return element;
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

/**
 * Calls `move` while the pointer drags, and `done` after. A drag does not count as a click.
 * @param {HTMLElement | SVGElement} element @param {(dx: number, dy: number) => void} move @param {() => void} done
 */
function onDrag(element, move, done) {
  let travelled = 0;
  element.onpointerdown = () => (travelled = 0);
  element.onpointermove = (event) => {
    if (!event.buttons) return;
    travelled += Math.abs(event.movementX) + Math.abs(event.movementY);
    if (travelled > 4) move(event.movementX, event.movementY);
  };
  element.addEventListener(
    "click",
    (event) => {
      if (travelled <= 4) return;
      travelled = 0;
      event.preventDefault();
      event.stopImmediatePropagation();
      done();
    },
    true,
  );
}
