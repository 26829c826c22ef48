// Opens the runs, and shows the view that the place names.
"use strict";

/** @param {Run[]} runs @param {Run} run @param {string[]} names @param {string} name */
function pageHeader(runs, run, names, name) {
  const events = run.about.types.reduce((sum, type) => sum + type.events, 0);
  const tabs = names.map((each) =>
    link(
      each === name ? {} : viewPlace(each),
      { "aria-current": each === name },
      each[0].toUpperCase() + each.slice(1),
    ),
  );
  const sides = runs.map((each, i) =>
    link(
      { run: i, node: null, at: null },
      { "aria-current": each === run },
      (runs.length > 1 ? `${"AB"[i]}: ` : "") + visible(each.about.name),
    ),
  );
  return html(
    "header",
    {},
    html("h1", {}, "Weft"),
    html("nav", {}, ...tabs),
    html("nav", { class: "last" }, ...sides),
    span("faint", `${counted(run.about.frames, "frame")} · ${counted(events, "event")}`),
  );
}

/** If the panel has turned to something else, its reader starts from its top. @param {Node[]} children */
function show(children) {
  const before = document.getElementById("panel"),
    subject = before?.dataset.subject,
    focused = before?.contains(document.activeElement);
  patch(document.getElementById("page") ?? document.body, children);
  const now = document.getElementById("panel");
  if (!now || (now === before && now.dataset.subject === subject)) return;
  now.scrollTo(0, 0);
  if (focused) now.focus();
}

/** @param {Run[]} runs @param {boolean} picked @returns The keys that work now. */
function render(runs, picked) {
  const run = runs[placed("run") === "1" ? runs.length - 1 : 0],
    { comparison } = runs[0].about;
  /** @type {Map<string, (run: Run) => View>} */
  const views = new Map([
    ["flow", flowView],
    ["timeline", timelineView],
    ["frame", frameView],
    ["follow", followView],
  ]);
  if (comparison) views.set("compare", () => compareView(runs, comparison));
  const asked = placed("view") ?? "",
    name = views.has(asked) ? asked : comparison ? "compare" : "flow",
    names = [...views.keys()],
    view = run.about.frames || name === "compare" ? views.get(name)?.(run) : null,
    help = [[`1–${names.length}`, "view"], ...(view?.help ?? [])];
  show([
    pageHeader(runs, run, names, name),
    html("div", { id: "notices" }, ...notices(run)),
    html(
      "main",
      {},
      ...(view?.content ?? [html("p", { class: "empty" }, "The recording has no frames.")]),
    ),
    html("footer", {}, ...help.map(([keys, what]) => span("", html("kbd", {}, keys), ` ${what}`))),
  ]);
  view?.shown?.(picked);
  return {
    ...Object.fromEntries(
      names.map((each, i) => [i + 1, () => each === name || go(viewPlace(each))]),
    ),
    ...view?.keys,
  };
}

/** In a box, Enter applies what was typed and Escape drops it. Both give the keys back to the view. @param {KeyboardEvent} event @param {Record<string, () => void>} keys */
function takeKey(event, keys) {
  const { target, key } = event,
    act = keys[key === "=" ? "+" : key];
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target instanceof HTMLInputElement && target.type !== "checkbox") {
    if (key !== "Enter" && key !== "Escape") return;
    if (key === "Enter") go({});
    else takeTyped();
    target.blur();
  } else if (
    !act ||
    (key === "Enter" && target instanceof Element && target.matches("a, button, select"))
  ) {
    return;
  } else {
    act();
  }
  event.preventDefault();
}

async function main() {
  const parts = await Promise.all([...document.querySelectorAll(".part")].map(unpack));
  const runs = [parts.slice(0, 3), parts.slice(3)]
    .filter((each) => each.length)
    .map((each) => new Run(each));
  const difference = runs[0].about.comparison?.difference;
  if (difference)
    runs.forEach((run, side) => {
      const at = difference.at[side];
      run.difference = {
        at,
        event: run.find(run.frameAt(at), String(difference.indexes[side])),
        field: difference.field,
      };
    });
  document.title = `${runs.map((each) => visible(each.about.name)).join(" and ")} · Weft`;
  /** @type {Record<string, () => void>} */
  let keys = {};
  state.draw = (picked) => (keys = render(runs, picked));
  state.place = new URLSearchParams(location.hash.slice(1));
  state.draw(false);
  window.onpopstate = followAddress;
  window.onresize = () => state.draw(false);
  window.onkeydown = (event) => takeKey(event, keys);
}

document.addEventListener("DOMContentLoaded", () =>
  main().catch((error) =>
    show([html("p", { class: "empty" }, `The page cannot be opened: ${error}`)]),
  ),
);
