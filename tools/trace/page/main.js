// Opens the runs, and shows the view that the URL names.
"use strict";

/** What the page lacks. @param {Run} run */
function notices(run) {
  const { about } = run,
    lines = about.gaps
      .slice(0, 20)
      .map((gap) => `A gap after ${counted(gap.at, "frame")}: ${gap.message}`);
  if (about.filtered) lines.push("This was recorded with a filter, so some types are missing.");
  if (!about.whole) {
    const busy = about.types.filter((type) => !type.everywhere).map((type) => visible(type.name));
    const lacks =
      busy.length === about.types.length
        ? "have only their counts"
        : `leave out ${busy.length > 5 ? counted(busy.length, "busy type") : busy.join(", ")}`;
    lines.push(
      `The flow and the timeline count every event, but the lists have no room for all. ${about.window ? `Frames ${about.window.join(" to ")} are complete, and the others` : "The frames"} ${lacks}. ` +
        "To choose the frames, write the page with --frames N-M.",
    );
  }
  return lines.map((line) => html("p", {}, line));
}

/** @param {string} selector @param {Child[]} children */
function replace(selector, ...children) {
  document
    .querySelector(selector)
    ?.replaceChildren(
      ...children.filter((child) => typeof child === "string" || child instanceof Node),
    );
}

/** @param {Run[]} runs @returns The keys that work now. */
function render(runs) {
  const side = placed("run") === "1" ? runs.length - 1 : 0,
    run = runs[side],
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
    names = [...views.keys()];
  const focused = document.activeElement?.id,
    scrolled = document.getElementById("list")?.scrollTop;
  const view = run.about.frames || name === "compare" ? views.get(name)?.(run) : null;
  const open = (
    /** @type {Changes} */ changes,
    /** @type {boolean} */ current,
    /** @type {string} */ label,
  ) => {
    const tab = link(changes, { "aria-current": current }, label);
    tab.onclick = () => (tab.href = address(changes)); // The place may have moved since.
    return tab;
  };
  document.title = `${runs.map((each) => visible(each.about.name)).join(" and ")} · Weft`;
  replace(
    "header",
    html("h1", {}, "Weft"),
    html(
      "nav",
      {},
      ...names.map((each) =>
        open({ view: each, skip: null }, each === name, each[0].toUpperCase() + each.slice(1)),
      ),
    ),
    html(
      "nav",
      { class: "last" },
      ...runs.map((each, i) =>
        open(
          { run: i, node: null },
          i === side,
          (comparison ? `${"AB"[i]}: ` : "") + visible(each.about.name),
        ),
      ),
    ),
    span(
      "faint",
      `${counted(run.about.frames, "frame")} · ${counted(
        run.about.types.reduce((sum, type) => sum + type.events, 0),
        "event",
      )}`,
    ),
  );
  replace("#notices", ...notices(run));
  replace(
    "main",
    ...(view?.content ?? [html("p", { class: "empty" }, "The recording has no frames.")]),
  );
  replace(
    "footer",
    ...[[`1–${names.length}`, "view"], ...(view?.help ?? [])].map(([keys, what]) =>
      span("", html("kbd", {}, keys), ` ${what}`),
    ),
  );
  document
    .getElementById("list")
    ?.scrollTo(0, placed("event") && !placed("skip") ? (scrolled ?? 0) : 0);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  view?.shown?.();
  return {
    ...Object.fromEntries(names.map((each, i) => [i + 1, () => go({ view: each, skip: null })])),
    ...view?.keys,
  };
}

async function main() {
  const parts = await Promise.all([...document.querySelectorAll(".part")].map(unpack));
  const runs = [parts.slice(0, 3), parts.slice(3)]
    .filter((each) => each.length)
    .map((each) => new Run(each));
  const { comparison } = runs[0].about;
  if (comparison?.difference)
    runs.forEach(
      (run, side) => (run.differsAt = Math.min(comparison.at[side], run.about.frames - 1)),
    );
  /** @type {Record<string, () => void>} */
  let keys = render(runs);
  window.onhashchange = window.onresize = () => (keys = render(runs));
  window.onkeydown = (event) => {
    const target = event.target instanceof HTMLElement ? event.target : null,
      act = keys[event.key === "=" ? "+" : event.key];
    if (target?.matches("input:not([type=checkbox]), select")) {
      if (event.key !== "Escape" && (event.key !== "Enter" || target.matches("select"))) return;
      event.preventDefault();
      return target.blur(); // That applies what was typed, and gives the keys back to the view.
    }
    if (
      !act ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      (event.key === "Enter" && target?.matches("a, button"))
    )
      return;
    event.preventDefault();
    act();
  };
}

document.addEventListener("DOMContentLoaded", () =>
  main().catch((error) =>
    replace("main", html("p", { class: "empty" }, `The page cannot be opened: ${error}`)),
  ),
);
