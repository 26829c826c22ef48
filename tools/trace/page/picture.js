// The picture of the flow, as Graphviz laid it out. `zoom` is pixels for each point of that layout,
// and `x` and `y` are the point in the middle of the picture.
"use strict";

/**
 * What `dot -Tjson0` gives. Its y axis points up, and its sizes are inches.
 * @typedef {{name: string, pos: string, width: string, height: string}} LaidNode
 * @typedef {{tail: number, head: number, pos: string, penwidth: string, lp?: string, label?: string}} LaidEdge
 * @typedef {{bb: string, whole: boolean, objects?: LaidNode[], edges?: LaidEdge[]}} Layout
 */

// Unless the reader zooms, the text stays within these sizes, and a large flow runs off the edges.
const LEAST_FIT = 0.92,
  MOST_FIT = 1.3;

/** @param {string} text */
function point(text) {
  const [x, y] = text.replace("e,", "").split(",").map(Number);
  return [x, -y];
}

/** @param {Run} run @param {LaidNode} node @param {string} shade */
function drawNode(run, node, shade) {
  const [x, y] = point(node.pos),
    width = Number(node.width) * 72,
    height = Number(node.height) * 72,
    number = Number(node.name.slice(1)),
    type = node.name[0] === "t" ? run.about.types[number] : null,
    agent = node.name[0] === "a" ? run.about.agents[number] : null,
    box = svg("rect", {
      x: x - width / 2,
      y: y - height / 2,
      width,
      height,
      rx: agent?.handles ? 11 : 4,
    }),
    linked = { ...leadsTo({ node: node.name }), id: node.name };
  if (type) {
    const ignored = type.unhandled === type.events;
    return svg(
      "a",
      { ...linked, class: `${ignored ? "unhandled" : "type"} ${shade}` },
      box,
      svg("text", { x, y: y - 2 }, visible(type.name)),
      svg("text", { x, y: y + 12, class: "count" }, counted(type.events), ignored && " unhandled"),
    );
  }
  const label = svg("text", { x, y: y + 4 }, agent ? agentName(agent) : node.name);
  if (!agent) return svg("g", { class: `root ${shade}` }, box, label);
  return svg(
    "a",
    { ...linked, class: `${agent.handles ? "handler" : "job"} ${shade}` },
    box,
    label,
  );
}

/** @param {LaidEdge} edge @param {string} shade */
function drawEdge(edge, shade) {
  const [[tipX, tipY], start, ...curve] = edge.pos.split(" ").map(point),
    [x, y] = curve[curve.length - 1];
  const across = [(tipY - y) / 2, (x - tipX) / 2],
    label = edge.lp && point(edge.lp);
  return svg(
    "g",
    { class: shade },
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

/** What the picture shows now. @param {Layout} layout */
function camera(layout) {
  const area =
      document.getElementById("picture")?.getBoundingClientRect() ?? new DOMRect(0, 0, 1, 1),
    [, , width, height] = layout.bb.split(",").map(Number),
    fit = clamp(
      Math.min(area.width / (width + 16), area.height / (height + 16)),
      LEAST_FIT,
      MOST_FIT,
    ),
    zoom = clamp(placedNumber("zoom", fit), 0.02, 5);
  // A flow that is too tall is read from its top.
  const y = placedNumber("y", Math.min(-height / 2, area.height / zoom / 2 - height - 8));
  return { area, zoom, x: placedNumber("x", width / 2), y };
}

/** Moves the picture by pixels, and then zooms about its middle. @param {Layout} layout @param {number} dx @param {number} dy */
function pan(layout, dx, dy, factor = 1) {
  const { zoom, x, y } = camera(layout);
  move({
    zoom: clamp(zoom * factor, 0.02, 5).toFixed(3),
    x: (x - dx / zoom).toFixed(1),
    y: (y - dy / zoom).toFixed(1),
  });
}

/** Moves the picture just so far that a node is in view. @param {Layout} layout @param {Element | null} node */
function reveal(layout, node) {
  const { area } = camera(layout),
    box = node?.getBoundingClientRect();
  if (!box) return;
  const dx = Math.max(0, area.left - box.left) - Math.max(0, box.right - area.right),
    dy = Math.max(0, area.top - box.top) - Math.max(0, box.bottom - area.bottom);
  if (dx || dy) pan(layout, dx + Math.sign(dx) * 20, dy + Math.sign(dy) * 20);
}

/** `paths` are lists of the names of nodes, which are lit. @param {Run} run @param {Layout} layout @param {string | null} picked @param {string[][]} paths @returns {View} */
function flowPicture(run, layout, picked, paths) {
  const nodes = layout.objects ?? [],
    names = new Set(paths.flat()),
    pairs = new Set(paths.flatMap((path) => path.map((name, i) => `${path[i - 1]} ${name}`))),
    shade = (/** @type {boolean} */ lit) => (!picked ? "" : lit ? "lit" : "dim");
  const onwheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const { area } = camera(layout),
      factor = event.deltaY < 0 ? 1.2 : 1 / 1.2,
      pull = 1 - 1 / factor;
    pan(
      layout,
      (area.x + area.width / 2 - event.x) * pull,
      (area.y + area.height / 2 - event.y) * pull,
      factor,
    );
  };
  const picture = svg(
    "svg",
    {
      id: "picture",
      "aria-label": "The flow of events",
      onwheel,
      ondragstart: () => false,
      ...dragging((dx, dy) => pan(layout, dx, dy)),
    },
    ...(layout.edges ?? []).map((edge) =>
      drawEdge(edge, shade(pairs.has(`${nodes[edge.tail].name} ${nodes[edge.head].name}`))),
    ),
    ...nodes.map((node) =>
      fill(
        drawNode(run, node, node.name === picked ? "picked" : shade(names.has(node.name))),
        {
          onkeyup: (/** @type {KeyboardEvent} */ event) =>
            event.key === "Tab" && reveal(layout, document.activeElement),
        },
        [],
      ),
    ),
  );
  return {
    content: [picture],
    keys: {
      "+": () => pan(layout, 0, 0, 1.3),
      "-": () => pan(layout, 0, 0, 1 / 1.3),
      0: () => go({ zoom: null, x: null, y: null }),
      ArrowLeft: () => pan(layout, 60, 0),
      ArrowRight: () => pan(layout, -60, 0),
      ArrowUp: () => pan(layout, 0, 60),
      ArrowDown: () => pan(layout, 0, -60),
    },
    help: [
      ["+ - 0", "zoom"],
      ["← ↑ → ↓", "move"],
    ],
    shown: (justPicked) => {
      const { area, zoom, x, y } = camera(layout),
        [width, height] = [area.width / zoom, area.height / zoom];
      document
        .getElementById("picture")
        ?.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
      if (justPicked) reveal(layout, document.querySelector("svg .picked"));
    },
  };
}
