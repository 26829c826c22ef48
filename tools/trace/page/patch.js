// Makes the page look like elements that were just built. Those that it has already stay where they
// are, and so keep their focus, their scrolling and what has been typed into them.
"use strict";

/** @param {Node | null} node */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}

/** @param {Element} old @param {Element} fresh */
function patchElement(old, fresh) {
  const value = fresh.getAttribute("value"),
    changed = value !== old.getAttribute("value");
  for (const name of old.getAttributeNames())
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes)
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  for (const name in HANDLERS.get(old)) Object.assign(old, { [name]: null });
  HANDLERS.set(old, HANDLERS.get(fresh) ?? {});
  Object.assign(old, HANDLERS.get(old));
  patch(old, [...fresh.childNodes]);
  if (old instanceof HTMLOptionElement) old.selected = old.defaultSelected;
  if (old instanceof HTMLInputElement) old.checked = old.defaultChecked;
  if (old instanceof HTMLInputElement && changed) old.value = old.defaultValue;
}

/** An element is the same as another if it has its tag and id. @param {Element} parent @param {Node[]} children */
function patch(parent, children) {
  const wanted = new Set(children.map(idOf)),
    present = new Set([...parent.childNodes].map(idOf));
  /** @type {ChildNode | null} */
  let old = parent.firstChild;
  const pass = () => {
    const passed = old;
    old = old?.nextSibling ?? null;
    return passed;
  };
  for (const fresh of children) {
    const id = idOf(fresh);
    while (old && idOf(old) !== id && (id ? present.has(id) : !wanted.has(idOf(old))))
      pass()?.remove();
    if (!old || old.nodeName !== fresh.nodeName || idOf(old) !== id)
      parent.insertBefore(fresh, old);
    else if (fresh instanceof Element) patchElement(/** @type {Element} */ (pass()), fresh);
    else if (old.nodeValue === fresh.nodeValue) pass();
    else Object.assign(pass() ?? {}, { nodeValue: fresh.nodeValue });
  }
  while (old) pass()?.remove();
}
