// The flow: which types cause which, and the handlers and jobs between them. A node is picked by its
// name in the layout, such as t3 for a type or a0 for a handler or a job.
"use strict";

const FROM_FRAME = -2,
  FROM_OUTSIDE = -3,
  MOST_FAR_LINKS = 200;

/** @param {Run} run @param {number} type */
function typeLink(run, type) {
  if (type >= 0) return link({ node: `t${type}` }, {}, typeLabel(run.about.types[type].name));
  return type === FROM_OUTSIDE
    ? "outside"
    : type === FROM_FRAME
      ? "the frame"
      : "an event that was not recorded";
}

/** @param {Run} run @param {number} agent */
function agentLink(run, agent) {
  return link({ node: `a${agent}` }, { class: "name agent" }, agentName(run.about.agents[agent]));
}

/** @param {Link} step The names of its nodes, in order. */
function nodesOf(step) {
  const root =
    step.by < 0 && (step.from === FROM_FRAME ? "frame" : step.from === FROM_OUTSIDE && "outside");
  return [
    step.from >= 0 ? `t${step.from}` : root,
    step.by >= 0 && `a${step.by}`,
    `t${step.to}`,
  ].filter((name) => typeof name === "string");
}

/**
 * The links that lead to a type, or away from it, as a tree. Each type is opened once, where it is nearest.
 * All of the type's own links are there.
 * @param {Run} run @param {number} type @param {boolean} upward
 */
function linkTree(run, type, upward) {
  const root = html("ul", { class: upward ? "causes" : "effects" }),
    lists = new Map([[type, root]]),
    heaviest = [...run.about.links].sort((a, b) => b.count - a.count);
  /** @type {Link[]} */
  const steps = [];
  for (const [at, list] of lists) {
    const own = heaviest.filter((step) => (upward ? step.to : step.from) === at);
    if (at !== type && steps.length + own.length > MOST_FAR_LINKS) {
      if (own.length)
        list.append(
          html("li", { class: "faint" }, `${counted(own.length, "more step")}: pick the type`),
        );
      continue;
    }
    for (const step of own) {
      const other = upward ? step.from : step.to,
        agent = run.about.agents[step.by],
        more = html("ul");
      steps.push(step);
      list.append(
        html(
          "li",
          {},
          typeLink(run, other),
          agent &&
            span("faint", agent.handles ? " through " : " through job ", agentLink(run, step.by)),
          span("faint", ` ×${counted(step.count)}`),
          more,
        ),
      );
      if (other >= 0 && !lists.has(other)) lists.set(other, more);
    }
  }
  return { steps, list: steps.length ? root : html("p", { class: "faint" }, "Nothing.") };
}

/** @param {Type} type */
function leftovers(type) {
  return [
    type.unhandled > 0 && span("bad", ` ${counted(type.unhandled)} unhandled`),
    type.outlet > 0 && span("faint", ` ${counted(type.outlet)} to outlets`),
  ];
}

/** @param {Run} run */
function typeTable(run) {
  const rows = [...run.about.types.entries()]
    .sort(([, a], [, b]) => b.events - a.events)
    .map(([node, type]) =>
      html(
        "tr",
        {},
        html("td", {}, typeLink(run, node), html("div", {}, ...leftovers(type))),
        html("td", { class: "number" }, counted(type.events)),
      ),
    );
  const named =
    run.about.agents.length > 0 &&
    "Purple names are the handlers that get them, and green boxes are jobs. ";
  return [
    html("h2", {}, "The flow"),
    html(
      "p",
      { class: "faint" },
      "Blue boxes are types of event, with how many there were. ",
      named,
      "Nobody wanted the red types. Pick a box to see what leads to it.",
    ),
    html("h3", {}, "Types"),
    html("table", {}, ...rows),
  ];
}

/** @param {Run} run @param {number} number */
function typePanel(run, number) {
  const type = run.about.types[number],
    [causes, effects] = [true, false].map((upward) => linkTree(run, number, upward)),
    handlers = [...run.about.agents.keys()].filter(
      (agent) => run.about.agents[agent].handles === type.name,
    );
  let example = 0;
  while (example < run.count && run.type(example) !== type) example++;
  const children = [
    html("h2", {}, visible(type.name)),
    html(
      "p",
      { class: "faint" },
      counted(type.events, "event"),
      ...leftovers(type),
      ...handlers.flatMap((agent, i) => [i ? ", " : ", given to ", agentLink(run, agent)]),
    ),
    example < run.count &&
      html(
        "p",
        {},
        link(
          { ...eventPlace(run, example), ...viewPlace("frame") },
          { class: "button" },
          "Show the first one",
        ),
      ),
    html("h3", {}, "What leads to it, nearest first"),
    causes.list,
    html("h3", {}, "What it leads to"),
    effects.list,
    html(
      "p",
      { class: "faint note" },
      "Each count is for that one step over the whole run, so not all of those events are linked to this type. To trace a single chain, show an event.",
    ),
  ];
  return { children, steps: [...causes.steps, ...effects.steps] };
}

/** @param {Run} run @param {number} number */
function agentPanel(run, number) {
  const agent = run.about.agents[number],
    steps = run.about.links.filter((step) => step.by === number).sort((a, b) => b.count - a.count),
    handled = run.about.types.findIndex((type) => type.name === agent.handles),
    row = (/** @type {Link} */ step) =>
      html("li", {}, typeLink(run, step.to), span("faint", ` ×${counted(step.count)}`));
  const children = [
    html("h2", {}, agentName(agent)),
    html(
      "p",
      { class: "faint" },
      agent.handles ? "A handler of " : "A job",
      handled < 0 ? visible(agent.handles) : typeLink(run, handled),
    ),
    html("h3", {}, "What it publishes"),
    steps.length
      ? html("ul", { class: "effects" }, ...steps.map(row))
      : html("p", { class: "faint" }, "Nothing."),
  ];
  return { children, steps };
}

/** @param {Run} run @returns {View} */
function flowView(run) {
  const { layout, types, agents } = run.about,
    [node, kind, digits] = (placed("node") ?? "").match(/^([ta])(\d+)$/) ?? [],
    number = Number(digits),
    about =
      kind === "t" && types[number]
        ? typePanel(run, number)
        : kind === "a" && agents[number]
          ? agentPanel(run, number)
          : null,
    picked = about && node ? node : null,
    picture = layout && flowPicture(run, layout, picked, about?.steps.map(nodesOf) ?? []);
  return {
    content: [
      html(
        "section",
        { id: "flow" },
        layout &&
          !layout.whole &&
          html(
            "div",
            { class: "tools faint" },
            "Only the heaviest arrows are drawn. Pick a type, and the panel has all of its own.",
          ),
        ...(picture?.content ?? [
          html(
            "p",
            { class: "empty" },
            "Install Graphviz and write the page again to see the graph. The panel has the same facts.",
          ),
        ]),
      ),
      panel(
        picked ?? "",
        about
          ? [
              html("p", {}, link({ node: null }, { class: "faint" }, "← All types")),
              ...about.children,
            ]
          : typeTable(run),
      ),
    ],
    keys: { ...picture?.keys, Escape: () => go({ node: null }) },
    help: [["Tab Enter", "pick a box"], ...(picture?.help ?? []), ["Esc", "all types"]],
    shown: picture?.shown,
  };
}
