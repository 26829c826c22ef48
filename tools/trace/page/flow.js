// The flow: which types cause which, and the handlers and jobs between them.
"use strict";

/**
 * What `dot -Tjson0` gives. Its y axis points up, and its sizes are inches.
 * @typedef {{name: string, pos: string, width: string, height: string}} LaidNode
 * @typedef {{tail: number, head: number, pos: string, penwidth: string, lp?: string, label?: string}} LaidEdge
 * @typedef {{bb: string, whole: boolean, objects?: LaidNode[], edges?: LaidEdge[]}} Layout
 */

const FROM_FRAME = -2,
  FROM_OUTSIDE = -3,
  MOST_LINKS = 200;

/** Picks a type, or none, and fits the picture to it. @param {number | string | null} node */
function nodePlace(node) {
  return { node, zoom: null, x: null, y: null };
}

/** @param {string} text */
function point(text) {
  const [x, y] = text.replace("e,", "").split(",").map(Number);
  return [x, -y];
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
 * @param {Run} run @param {number} type @param {boolean} upward
 */
function linkTree(run, type, upward) {
  const { links, types, agents } = run.about,
    root = html("ul", { class: upward ? "causes" : "effects" });
  const lists = new Map([[type, root]]),
    heaviest = [...links].sort((a, b) => b.count - a.count);
  /** @type {Link[]} */
  const steps = [];
  for (const [at, list] of lists) {
    for (const step of heaviest.filter((step) => (upward ? step.to : step.from) === at)) {
      if (steps.length === MOST_LINKS)
        return { steps, list: fill(root, {}, [html("li", {}, "and more")]) };
      steps.push(step);
      const other = upward ? step.from : step.to,
        agent = agents[step.by],
        more = html("ul");
      const origin =
        other === FROM_OUTSIDE
          ? "outside"
          : other === FROM_FRAME
            ? "the frame"
            : "an event that was not recorded";
      list.append(
        html(
          "li",
          {},
          other >= 0 ? link(nodePlace(other), {}, typeLabel(types[other].name)) : origin,
          agent &&
            span(
              "faint",
              agent.handles ? " through " : " through job ",
              span("name agent", agentName(agent)),
            ),
          span("faint", ` ×${counted(step.count)}`),
          more,
        ),
      );
      if (other >= 0 && !lists.has(other)) lists.set(other, more);
    }
  }
  return { steps, list: steps.length ? root : html("p", { class: "faint" }, "Nothing.") };
}

/** @param {Run} run @param {LaidNode} node @param {number} picked */
function drawNode(run, node, picked) {
  const [x, y] = point(node.pos),
    width = Number(node.width) * 72,
    height = Number(node.height) * 72;
  const box = svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 4 }),
    number = Number(node.name.slice(1));
  if (node.name[0] === "t") {
    const type = run.about.types[number],
      ignored = type.unhandled === type.events;
    return svg(
      "a",
      {
        href: address(nodePlace(number)),
        id: node.name,
        class: number === picked ? "picked" : ignored ? "unhandled" : "type",
      },
      box,
      svg("text", { x, y: y - 2 }, visible(type.name)),
      svg("text", { x, y: y + 12, class: "count" }, counted(type.events), ignored && " unhandled"),
    );
  }
  const agent = node.name[0] === "a" ? run.about.agents[number] : null;
  if (agent?.handles) box.setAttribute("rx", "11");
  return svg(
    "g",
    { class: !agent ? "root" : agent.handles ? "handler" : "job" },
    box,
    svg("text", { x, y: y + 4 }, agent ? agentName(agent) : node.name),
  );
}

/** @param {LaidEdge} edge */
function drawEdge(edge) {
  const [[tipX, tipY], start, ...curve] = edge.pos.split(" ").map(point),
    [x, y] = curve[curve.length - 1];
  const across = [(tipY - y) / 2, (x - tipX) / 2],
    label = edge.lp && point(edge.lp);
  return svg(
    "g",
    {},
    svg("path", { d: `M${start} C${curve.join(" ")}`, "stroke-width": edge.penwidth }),
    svg("polygon", {
      points: `${tipX},${tipY} ${x + across[0]},${y + across[1]} ${x - across[0]},${y - across[1]}`,
    }),
    label &&
      svg(
        "text",
        { x: label[0] + 3, y: label[1] + 2, class: "count" },
        counted(Number(edge.label)),
      ),
  );
}

/** @param {Run} run @param {Layout} layout @param {number} picked @param {Link[]} lit */
function drawGraph(run, layout, picked, lit) {
  const nodes = layout.objects ?? [],
    [, , width, height] = layout.bb.split(",").map(Number);
  const paths = lit.map(nodesOf),
    names = new Set([`t${picked}`, ...paths.flat()]);
  const pairs = new Set(paths.flatMap((path) => path.map((name, i) => `${path[i - 1]} ${name}`)));
  const picture = svg("svg", { "aria-label": "The flow of events" });
  for (const edge of layout.edges ?? []) {
    const on = pairs.has(`${nodes[edge.tail].name} ${nodes[edge.head].name}`);
    picture.append(fill(drawEdge(edge), { class: picked < 0 ? "" : on ? "lit" : "dim" }, []));
  }
  for (const node of nodes)
    picture.append(
      svg(
        "g",
        { class: picked < 0 || names.has(node.name) ? "" : "dim" },
        drawNode(run, node, picked),
      ),
    );

  // Until the reader moves it, the picture fits what is lit.
  const shown = nodes
    .filter((node) => picked < 0 || names.has(node.name))
    .map((node) => point(node.pos));
  const [across, down] = [0, 1].map((axis) => {
    const places = shown.map((place) => place[axis]),
      least = Math.min(...places),
      most = Math.max(...places);
    return { middle: (least + most) / 2, size: most - least };
  });
  const fits =
    picked < 0 || !shown.length
      ? { zoom: 1, x: width / 2, y: -height / 2 }
      : {
          zoom: Math.max(1, Math.min(width / (across.size + 280), height / (down.size + 200))),
          x: across.middle,
          y: down.middle,
        };
  let zoom = placedNumber("zoom", fits.zoom),
    x = placedNumber("x", fits.x),
    y = placedNumber("y", fits.y);
  const aim = () => {
    zoom = clamp(zoom, 0.5, 50);
    const [w, h] = [Math.max(width + 30, 600) / zoom, Math.max(height + 30, 400) / zoom];
    picture.setAttribute("viewBox", `${x - w / 2} ${y - h / 2} ${w} ${h}`);
  };
  const keep = () => remember({ zoom: zoom.toFixed(2), x: Math.round(x), y: Math.round(y) });
  const pan = (/** @type {number} */ dx, /** @type {number} */ dy, factor = 1) => {
    const scale = picture.getScreenCTM()?.a ?? 1;
    [x, y, zoom] = [x - dx / scale, y - dy / scale, zoom * factor];
    aim();
  };
  const step =
    (dx = 0, dy = 0, factor = 1) =>
    () => {
      pan(dx, dy, factor);
      keep();
    };
  aim();
  onDrag(picture, pan, keep);
  picture.onwheel = (event) => {
    event.preventDefault();
    const factor = event.deltaY < 0 ? 1.2 : 1 / 1.2,
      area = picture.getBoundingClientRect(),
      pull = 1 - 1 / factor;
    step(
      (area.x + area.width / 2 - event.x) * pull,
      (area.y + area.height / 2 - event.y) * pull,
      factor,
    )();
  };
  // The links were made before the last move.
  picture.onclick = (event) => {
    const id = event.target instanceof Element && event.target.closest("a")?.id;
    event.preventDefault();
    go(nodePlace(id ? id.slice(1) : null));
  };
  return {
    picture,
    keys: {
      "+": step(0, 0, 1.3),
      "-": step(0, 0, 1 / 1.3),
      0: () => go({ zoom: null, x: null, y: null }),
      ArrowLeft: step(60, 0),
      ArrowRight: step(-60, 0),
      ArrowUp: step(0, 60),
      ArrowDown: step(0, -60),
    },
  };
}

/** @param {Run} run */
function typeTable(run) {
  const rows = [...run.about.types.entries()]
    .sort(([, a], [, b]) => b.events - a.events)
    .map(([node, type]) =>
      html(
        "tr",
        {},
        html("td", {}, link(nodePlace(node), {}, typeLabel(type.name))),
        html(
          "td",
          { class: "number bad" },
          type.unhandled > 0 && `${counted(type.unhandled)} unhandled`,
        ),
        html("td", { class: "number" }, counted(type.events)),
      ),
    );
  return [
    html("h2", {}, "The flow"),
    html(
      "p",
      { class: "faint" },
      "Blue boxes are types of event, with how many there were. Purple names are the handlers that get them, and green boxes are jobs. Red types were never handled. Pick a type to see what leads to it.",
    ),
    html("h3", {}, "Types"),
    html("table", {}, ...rows),
  ];
}

/** @param {Run} run @param {Type} type @param {Node} causes @param {Node} effects */
function typePanel(run, type, causes, effects) {
  let example = 0;
  while (example < run.count && run.type(example) !== type) example++;
  const handlers = run.about.agents.filter((agent) => agent.handles === type.name);
  return [
    html("p", {}, link(nodePlace(null), { class: "faint" }, "← All types")),
    html("h2", {}, visible(type.name)),
    html(
      "p",
      { class: "faint" },
      counted(type.events, "event"),
      type.unhandled > 0 && span("bad", `, ${counted(type.unhandled)} unhandled`),
      handlers.length > 0 &&
        span("", ", given to ", span("name agent", handlers.map(agentName).join(", "))),
    ),
    example < run.count &&
      html(
        "p",
        {},
        link(
          { ...eventPlace(run, example), view: "frame", type: null, filter: null },
          { class: "button" },
          "Show the first one",
        ),
      ),
    html("h3", {}, "What leads to it, nearest first"),
    causes,
    html("h3", {}, "What it leads to"),
    effects,
    html(
      "p",
      { class: "faint note" },
      "Each count is for that one step over the whole run, so not all of those events are linked to this type. To trace a single chain, show an event.",
    ),
  ];
}

/** @param {Run} run @returns {View} */
function flowView(run) {
  const { layout, types } = run.about,
    type = types[placedNumber("node", -1)],
    picked = types.indexOf(type);
  const trees = type ? [linkTree(run, picked, true), linkTree(run, picked, false)] : [];
  const graph =
    layout &&
    drawGraph(
      run,
      layout,
      picked,
      trees.flatMap((tree) => tree.steps),
    );
  return {
    content: [
      html(
        "section",
        {},
        layout &&
          !layout.whole &&
          html(
            "div",
            { class: "tools faint" },
            "Only the heaviest arrows are drawn. The panel has every type.",
          ),
        graph?.picture ??
          html(
            "p",
            { class: "empty" },
            "Install Graphviz and write the page again to see the graph. The panel has the same facts.",
          ),
      ),
      html(
        "aside",
        {},
        ...(type ? typePanel(run, type, trees[0].list, trees[1].list) : typeTable(run)),
      ),
    ],
    keys: { ...graph?.keys, Escape: () => go(nodePlace(null)) },
    help: [
      ["Tab Enter", "pick a type"],
      ["+ - 0", "zoom"],
      ["← ↑ → ↓", "move"],
      ["Esc", "all types"],
    ],
  };
}
