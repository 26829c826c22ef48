// The timeline: a track of events per frame for each type, under tracks that mark trouble.
"use strict";

const GUTTER = 210,
  MARGIN = 90,
  RULER = 28;

const MARKS = [
  { name: "late", colour: "#f2c265", cell: COLUMN.late },
  { name: "dropped", colour: "#ff7a7a", cell: COLUMN.dropped },
  { name: "carried", colour: "#ffa060", cell: COLUMN.carried },
  { name: "rolled back", colour: "#b9a4ff", cell: COLUMN.abandoned },
];

/** @typedef {{name: string, colour: string, cell: number, height: number, most: number}} Track */

/** @param {Run} run @returns {Track[]} */
function tracksOf(run) {
  const track = (
    /** @type {string} */ name,
    /** @type {string} */ colour,
    /** @type {number} */ cell,
    /** @type {number} */ height,
  ) => {
    let most = 0;
    for (let column = 0; column < run.columnCount; column++)
      most = Math.max(most, run.cell(column, cell));
    return { name, colour, cell, height, most };
  };
  const tracks = MARKS.map((mark) => track(mark.name, mark.colour, mark.cell, 18));
  if (!run.about.whole) tracks.unshift(track("frames in full detail", "#56c596", COLUMN.whole, 18));
  for (let nth = 0; COLUMN.counts + nth < run.about.width; nth++) {
    const types = run.about.types.filter((type) => type.track === nth);
    const name = types.length > 1 ? counted(types.length, "other type") : types[0].name;
    tracks.push(track(visible(name), colour(name), COLUMN.counts + nth, 30));
  }
  return tracks;
}

class Timeline {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.tracks = tracksOf(run);
    this.canvas = html("canvas", { tabindex: 0, id: "timeline", "aria-label": "Events per frame" });
    this.label = span("");
    // These three count columns.
    this.length = clamp(placedNumber("length", run.columnCount), 1, run.columnCount);
    this.from = clamp(placedNumber("from", 0), 0, run.columnCount - this.length);
    this.cursor = Math.floor((placedFrame(run)?.at ?? 0) / run.about.stride);
  }

  get scale() {
    return Math.max(1, this.canvas.clientWidth - GUTTER - MARGIN) / this.length;
  }

  /** @param {number} column */
  x(column) {
    return GUTTER + (column - this.from) * this.scale;
  }

  /** @param {number} x */
  column(x) {
    return this.from + clamp((x - GUTTER) / this.scale, 0, this.length - 1e-6);
  }

  /** @param {number} from @param {number} length */
  show(from, length = this.length) {
    this.length = length;
    this.from = clamp(from, 0, this.run.columnCount - length);
    this.draw();
  }

  /** @param {number} factor */
  zoom(factor, around = this.cursor + 0.5) {
    const length = clamp(
      this.length / factor,
      Math.min(8, this.run.columnCount),
      this.run.columnCount,
    );
    this.show(around - ((around - this.from) * length) / this.length, length);
    this.keep();
  }

  /** @param {number} column */
  pick(column) {
    this.cursor = clamp(Math.floor(column), 0, this.run.columnCount - 1);
    this.show(clamp(this.from, this.cursor + 1 - this.length, this.cursor));
    this.keep();
  }

  keep() {
    const frame = this.run.frameAt(this.cursor * this.run.about.stride);
    remember({
      from: this.from.toFixed(1),
      length: this.length.toFixed(1),
      ...framePlace(this.run, frame),
    });
  }

  /** Where a pixel has several columns, it shows the highest. @param {CanvasRenderingContext2D} pen @param {Track} track @param {number} top */
  drawTrack(pen, track, top) {
    const { run, scale } = this,
      right = this.canvas.clientWidth,
      middle = top + track.height / 2;
    pen.fillStyle = "#252b36";
    pen.fillRect(0, top + track.height - 1, right, 1);
    pen.fillStyle = track.most ? track.colour : "#7d8aa3";
    pen.textAlign = "left";
    pen.fillText(track.name, 14, middle, GUTTER - 24);
    pen.textAlign = "right";
    pen.fillText(counted(run.cell(this.cursor, track.cell)), right - 14, middle);
    const step = Math.ceil(1 / scale);
    for (let column = Math.floor(this.from); column < this.from + this.length; column += step) {
      let most = 0;
      for (let i = column; i < Math.min(column + step, run.columnCount); i++)
        most = Math.max(most, run.cell(i, track.cell));
      if (!most) continue;
      const height = Math.max(2, ((track.height - 5) * most) / track.most);
      const left = Math.round(Math.max(GUTTER, GUTTER + (column - this.from) * scale));
      const end = Math.round(
        Math.min(right - MARGIN, GUTTER + (column + step - this.from) * scale),
      );
      pen.fillRect(
        left,
        top + track.height - 1 - height,
        Math.max(1, end - left - Number(scale > 5)),
        height,
      );
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} height */
  drawRuler(pen, height) {
    const least = Math.max(1, 80 / this.scale),
      power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((each) => each * power >= least) ?? 10);
    pen.textAlign = "left";
    for (
      let column = Math.ceil(this.from / step) * step;
      column < this.from + this.length;
      column += step
    ) {
      pen.fillStyle = "#252b36";
      pen.fillRect(this.x(column), 0, 1, height);
      pen.fillStyle = "#96a0b3";
      pen.fillText(String(this.run.cell(column, COLUMN.first)), this.x(column) + 5, 10);
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} height @param {number} column @param {string} label */
  drawFlag(pen, height, column, label) {
    if (column < this.from || column > this.from + this.length + 1) return;
    pen.fillStyle = "#ff7a7a";
    pen.textAlign = "left";
    pen.fillRect(this.x(column) - 1, 14, 2, height);
    pen.fillText(label, this.x(column) + 5, RULER - 6);
  }

  draw() {
    const { canvas, run } = this,
      height = this.tracks.reduce((sum, track) => sum + track.height, RULER),
      pen = canvas.getContext("2d");
    if (!pen) return;
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${getComputedStyle(canvas).getPropertyValue("--mono")}`;
    pen.textBaseline = "middle";
    this.drawRuler(pen, height);
    let top = RULER;
    for (const track of this.tracks) {
      this.drawTrack(pen, track, top);
      top += track.height;
    }
    for (const gap of run.about.gaps) this.drawFlag(pen, height, gap.at / run.about.stride, "gap");
    if (run.differsAt >= 0)
      this.drawFlag(pen, height, run.differsAt / run.about.stride, "first difference");
    pen.fillStyle = this.scale > 4 ? "#ffffff22" : "#ffffff99";
    if (this.cursor + 1 > this.from && this.cursor < this.from + this.length)
      pen.fillRect(this.x(this.cursor), 0, Math.max(2, this.scale), height);
    const [first, last] = [run.cell(this.cursor, COLUMN.first), run.cell(this.cursor, COLUMN.last)];
    const events = this.tracks.reduce(
      (sum, { cell }) => sum + (cell < COLUMN.counts ? 0 : run.cell(this.cursor, cell)),
      0,
    );
    const marks = MARKS.filter(({ cell }) => run.cell(this.cursor, cell)).map(
      ({ name, cell }) => `, ${counted(run.cell(this.cursor, cell))} ${name}`,
    );
    this.label.textContent = `${first === last ? `Frame ${first}` : `Frames ${first} to ${last}`}: ${counted(events, "event")}${marks.join("")}`;
  }
}

/** @param {Run} run @returns {View} */
function timelineView(run) {
  const line = new Timeline(run),
    { canvas } = line,
    open = () => go({ view: "frame" });
  onDrag(
    canvas,
    (dx) => line.show(line.from - dx / line.scale),
    () => line.keep(),
  );
  canvas.onclick = (event) => line.pick(line.column(event.offsetX));
  canvas.ondblclick = open;
  canvas.onwheel = (event) => {
    if (event.offsetX < GUTTER) return; // There it scrolls the tracks.
    event.preventDefault();
    line.zoom(event.deltaY < 0 ? 1.3 : 1 / 1.3, line.column(event.offsetX));
  };
  const keys = {
    "+": () => line.zoom(2),
    "-": () => line.zoom(0.5),
    0: () => line.zoom(0),
    ArrowLeft: () => line.pick(line.cursor - 1),
    ArrowRight: () => line.pick(line.cursor + 1),
    PageUp: () => line.pick(line.cursor - line.length / 10),
    PageDown: () => line.pick(line.cursor + line.length / 10 + 1),
    Enter: open,
  };
  return {
    content: [
      html(
        "section",
        {},
        html(
          "div",
          { class: "tools" },
          button("−", "Zoom out", keys["-"]),
          button("+", "Zoom in", keys["+"]),
          line.label,
          button("Open the frame", "Open the frame", open),
          span(
            "faint last",
            "Each track has its own scale. Its count at the cursor is on the right.",
          ),
        ),
        html("div", { class: "scroll" }, canvas),
      ),
    ],
    keys,
    help: [
      ["← → PgUp PgDn", "pick a frame"],
      ["+ - 0", "zoom"],
      ["Enter", "open it"],
    ],
    shown: () => line.draw(),
  };
}
