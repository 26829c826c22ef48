// The timeline's two canvases: a ruler, and below it a track of events per frame for each type, under
// tracks that mark trouble.
"use strict";

const GUTTER = 190,
  MARGIN = 140,
  LEAST_BAR = 4,
  LEAST_TRACK = 16,
  MOST_TRACK = 44;

const MARKS = [
  { name: "late", colour: "#f2c265", cell: COLUMN.late },
  { name: "dropped", colour: "#ff7a7a", cell: COLUMN.dropped },
  { name: "carried", colour: "#ffa060", cell: COLUMN.carried },
  { name: "rolled back", colour: "#b9a4ff", cell: COLUMN.reruns },
  { name: "guessed wrong", colour: "#ff9ad5", cell: COLUMN.guesses },
];

/** @typedef {{name: string, colour: string, cell: number, most: number}} Track */

/** @type {WeakMap<Run, Track[]>} */
const TRACKS = new WeakMap();

/** Trouble that never happened gets no track. @param {Run} run @returns {Track[]} */
function tracksOf(run) {
  const known = TRACKS.get(run);
  if (known) return known;
  const all = run.whole
    ? [...MARKS]
    : [{ name: "frames in full detail", colour: "#56c596", cell: COLUMN.whole }, ...MARKS];
  for (let nth = 0; COLUMN.counts + nth < run.about.width; nth++) {
    const types = run.about.types.filter((type) => type.track === nth),
      name = types.length > 1 ? counted(types.length, "other type") : types[0].name;
    all.push({ name: visible(name), colour: colour(name), cell: COLUMN.counts + nth });
  }
  const tracks = all
    .map((track) => ({
      ...track,
      most: run.cell(peakOf(run, track.cell, 0, run.columnCount), track.cell),
    }))
    .filter((track) => track.most > 0);
  TRACKS.set(run, tracks);
  return tracks;
}

/** The first column from `begin` to `end` in which a cell is highest. @param {Run} run @param {number} cell @param {number} begin @param {number} end */
function peakOf(run, cell, begin, end) {
  let peak = begin;
  for (let column = begin; column < Math.min(end, run.columnCount); column++)
    if (run.cell(column, cell) > run.cell(peak, cell)) peak = column;
  return peak;
}

/** Clears a canvas, and fits its pixels to its size. @param {string} id */
function penFor(id) {
  const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById(id)),
    pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${getComputedStyle(canvas).getPropertyValue("--mono")}`;
  pen.textBaseline = "middle";
  return pen;
}

/** Which columns are in view, and where. All of its numbers but `scale` count columns. */
class Scope {
  /** @param {Run} run */
  constructor(run) {
    const { columnCount, about } = run,
      frame = placedFrame(run);
    this.run = run;
    this.tracks = tracksOf(run);
    this.cursor = Math.floor(
      (frame?.at ?? (placedNumber("frame", 0) > about.stretches[0].number ? about.frames - 1 : 0)) /
        about.stride,
    );
    this.length = clamp(placedNumber("length", columnCount), 1, columnCount);
    this.from = clamp(
      placedNumber("from", this.cursor + 0.5 - this.length / 2),
      0,
      columnCount - this.length,
    );
  }

  /** Pixels for each column. */
  get scale() {
    return (
      Math.max(1, (document.getElementById("timeline")?.clientWidth ?? 0) - GUTTER - MARGIN) /
      this.length
    );
  }

  /** How many columns make a bar, which shows their highest. */
  get bar() {
    return Math.ceil(LEAST_BAR / this.scale);
  }

  get trackHeight() {
    return Math.min(
      MOST_TRACK,
      (document.getElementById("timeline")?.clientHeight ?? 0) / this.tracks.length,
    );
  }

  /** @param {number} x */
  column(x) {
    return this.from + clamp((x - GUTTER) / this.scale, 0, this.length - 1e-6);
  }

  /** The column that the bar at a point shows. @param {number} x @param {number} y */
  columnShownAt(x, y) {
    const column = Math.floor(this.column(x)),
      begin = column - (column % this.bar),
      track = this.tracks[Math.floor(y / this.trackHeight)],
      peak = track ? peakOf(this.run, track.cell, begin, begin + this.bar) : column;
    return track && this.run.cell(peak, track.cell) > this.run.cell(column, track.cell)
      ? peak
      : column;
  }

  /** @param {CanvasRenderingContext2D} pen @param {Track} track @param {number} top @param {number} height */
  drawTrack(pen, track, top, height) {
    const { run, scale, bar, from } = this,
      right = pen.canvas.clientWidth,
      x = (/** @type {number} */ column) =>
        Math.round(clamp(GUTTER + (column - from) * scale, GUTTER, right - MARGIN));
    pen.fillStyle = "#252b36";
    pen.fillRect(0, top + height - 1, right, 1);
    pen.fillStyle = track.colour;
    pen.textAlign = "left";
    pen.fillText(track.name, 14, top + height / 2, GUTTER - 24);
    pen.textAlign = "right";
    pen.fillText(
      `${counted(run.cell(this.cursor, track.cell))} / ${counted(track.most)}`,
      right - 10,
      top + height / 2,
      MARGIN - 16,
    );
    for (let column = Math.floor(from / bar) * bar; column < from + this.length; column += bar) {
      const most = run.cell(peakOf(run, track.cell, column, column + bar), track.cell),
        tall = most && Math.max(2, ((height - 4) * most) / track.most);
      pen.fillRect(
        x(column),
        top + height - 1 - tall,
        Math.max(1, x(column + bar) - x(column) - 1),
        tall,
      );
    }
  }

  draw() {
    const [ruler, pen] = ["ruler", "timeline"].map(penFor),
      { run, scale, from, trackHeight } = this,
      { stride, gaps } = run.about;
    const mark = (
      /** @type {number} */ column,
      /** @type {string} */ line,
      /** @type {number} */ width,
      label = "",
      y = 9,
      ink = line,
    ) => {
      if (column < Math.floor(from) || column > from + this.length) return;
      const x = GUTTER + Math.max(0, column - from) * scale;
      for (const each of [ruler, pen])
        Object.assign(each, { fillStyle: line }).fillRect(x, 0, width, each.canvas.clientHeight);
      Object.assign(ruler, { fillStyle: ink }).fillText(label, x + 5, y);
    };
    const least = Math.max(1, 80 / scale),
      power = 10 ** Math.floor(Math.log10(least)),
      step = power * ([1, 2, 5].find((each) => each * power >= least) ?? 10);
    for (let column = Math.ceil(from / step) * step; column < from + this.length; column += step)
      mark(column, "#252b36", 1, String(run.frameAt(column * stride).number), 9, "#96a0b3");
    this.tracks.forEach((track, nth) => this.drawTrack(pen, track, nth * trackHeight, trackHeight));
    for (const gap of gaps) mark(gap.at / stride, "#ff7a7a", 2, "gap", 22);
    if (run.difference) mark(run.difference.at / stride, "#ff7a7a", 2, "first difference", 22);
    mark(this.cursor, scale > 4 ? "#ffffff33" : "#ffffff99", Math.max(2, scale));
    Object.assign(ruler, { fillStyle: "#96a0b3", textAlign: "right" }).fillText(
      "here / most",
      pen.canvas.clientWidth - 10,
      22,
    );
  }
}
