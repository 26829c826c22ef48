// One recording, as ../pack.c packed it. An event is its number among those on the page.
"use strict";

/**
 * @typedef {{name: string, kind: number, offset: number, size: number, key: boolean}} Field
 * @typedef {{name: string, fields: Field[], events: number, unhandled: number, outlet: number, track: number, everywhere: boolean}} Type
 * @typedef {{name: string, handles: string}} Agent
 * @typedef {{from: number, by: number, to: number, count: number}} Link
 * @typedef {{number: number, at: number, whole: boolean, begin: number, end: number}} Frame
 * @typedef {{at: number, number: number, count: number}} Stretch Frames whose numbers follow one another.
 * @typedef {{at: number, times: number, guesses?: {player: number, text: string}[]}} Rerun
 * @typedef {{how: string, field: string | null, inEvents: boolean, inWorld: boolean, frame: number, at: number[], indexes: number[]}} Difference
 * @typedef {{agreed: number, partly: boolean, difference: Difference | null}} Comparison
 * @typedef {object} About
 * @property {string} name
 * @property {boolean} filtered
 * @property {boolean} ranged Whether the page was written with --frames.
 * @property {number} version
 * @property {number} frames
 * @property {Stretch[]} stretches All frames. A frame's `at` is how many come before it.
 * @property {Stretch[]} detailed Those that have all their events on the page.
 * @property {number[]} tooLarge The numbers of those that no page has room for.
 * @property {number} abandoned How many runs of frames were undone by rewinds,
 * @property {Rerun[]} reruns and the frames that took their place.
 * @property {number} stride How many frames a column of the timeline has,
 * @property {number} width and how many numbers.
 * @property {Type[]} types
 * @property {Agent[]} agents
 * @property {Link[]} links
 * @property {{at: number, message: string}[]} gaps
 * @property {Layout | null} layout
 * @property {Comparison | null} [comparison]
 */

const HEAD_BYTES = 24,
  STARTS_FRAME = 0xffff,
  BOOL = 1,
  TEXT = 2,
  F32 = 11;
const COLUMN = { late: 0, dropped: 1, carried: 2, reruns: 3, guesses: 4, whole: 5, counts: 6 };
const ORIGINS = ["frame", "outside", "late", "carried", "delayed", "sent"];
const VERDICTS = ["unhandled", "handled", "consumed", "outlet"];

/** By weft_kind: a value's size, and how to read it. @type {[number, (data: DataView, at: number) => unknown][]} */
const KINDS = [
  [1, () => ""],
  [1, (data, at) => data.getUint8(at) !== 0],
  [1, () => ""],
  [1, (data, at) => data.getInt8(at)],
  [2, (data, at) => data.getInt16(at, true)],
  [4, (data, at) => data.getInt32(at, true)],
  [8, (data, at) => data.getBigInt64(at, true)],
  [1, (data, at) => data.getUint8(at)],
  [2, (data, at) => data.getUint16(at, true)],
  [4, (data, at) => data.getUint32(at, true)],
  [8, (data, at) => data.getBigUint64(at, true)],
  [4, (data, at) => shortest(data.getFloat32(at, true))],
  [8, (data, at) => data.getFloat64(at, true)],
];

/** The fewest digits that give the same float. @param {number} value */
function shortest(value) {
  for (let digits = 1; value && digits < 10; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return value;
}

/** @param {Field} field */
function isWholeNumber(field) {
  return field.kind > TEXT && field.kind < F32 && field.size === KINDS[field.kind][0];
}

/** @param {Element} part */
function unpack(part) {
  const text = atob(part.textContent ?? ""),
    bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")),
  ).arrayBuffer();
}

/** @param {Stretch[]} stretches @param {number} at */
function stretchAt(stretches, at) {
  let low = 0;
  for (let high = stretches.length; high - low > 1;) {
    const middle = (low + high) >> 1;
    if (stretches[middle].at <= at) low = middle;
    else high = middle;
  }
  const found = stretches[low];
  return found && at >= found.at && at < found.at + found.count ? found : null;
}

/** As in "0 to 256 and 278 to 599". @param {Stretch[]} stretches */
function framesText(stretches) {
  const texts = stretches
    .slice(0, 8)
    .map(({ number, count }) => (count > 1 ? `${number} to ${number + count - 1}` : `${number}`));
  return new Intl.ListFormat("en-GB").format(stretches.length > 8 ? [...texts, "more"] : texts);
}

class Run {
  /** @param {ArrayBuffer[]} parts */
  constructor([about, columns, events]) {
    /** @type {About} */
    this.about = JSON.parse(new TextDecoder().decode(about));
    this.columns = new Float64Array(columns, 0, columns.byteLength >> 3);
    this.columnCount = this.columns.length / this.about.width;
    this.data = new DataView(events);
    /** Those that have an event on the page. @type {Frame[]} */
    this.frames = [];
    /** The same, by `at`. @type {Map<number, Frame>} */
    this.placed = new Map();
    this.reruns = new Map(this.about.reruns.map((rerun) => [rerun.at, rerun]));
    /** Whether every event is on the page. */
    this.whole =
      this.about.detailed.reduce((sum, { count }) => sum + count, 0) === this.about.frames;
    this.offsets = new Uint32Array(events.byteLength / HEAD_BYTES);
    this.frameOf = new Uint32Array(this.offsets.length);
    this.count = 0;
    /** The first from the other run. @type {{at: number, event: number, field: string | null} | null} */
    this.difference = null;
    for (
      let at = 0;
      at + HEAD_BYTES <= events.byteLength;
      at += HEAD_BYTES + this.data.getUint16(at + 6, true)
    ) {
      if (this.data.getUint16(at, true) === STARTS_FRAME) {
        this.addFrame(at);
        continue;
      }
      this.offsets[this.count] = at;
      this.frameOf[this.count] = this.frames.length - 1;
      this.frames[this.frames.length - 1].end = ++this.count;
    }
  }

  /** @param {number} offset */
  addFrame(offset) {
    const at = this.data.getFloat64(offset + HEAD_BYTES, true),
      frame = { ...this.frameAt(at), begin: this.count, end: this.count };
    this.frames.push(frame);
    this.placed.set(at, frame);
  }

  /** @param {number} column @param {number} what */
  cell(column, what) {
    return this.columns[column * this.about.width + what];
  }

  /** The frame that so many precede. @param {number} at @returns {Frame} */
  frameAt(at) {
    const stretch = stretchAt(this.about.stretches, at),
      number = stretch ? stretch.number + at - stretch.at : 0;
    return (
      this.placed.get(at) ?? {
        number,
        at,
        whole: !!stretchAt(this.about.detailed, at),
        begin: 0,
        end: 0,
      }
    );
  }

  /** After a restore, several have one number. @param {number} number */
  framesNumbered(number) {
    return this.about.stretches
      .filter((stretch) => number >= stretch.number && number < stretch.number + stretch.count)
      .map((stretch) => this.frameAt(stretch.at + number - stretch.number));
  }

  /** @param {number} event */
  type(event) {
    return this.about.types[this.data.getUint16(this.offsets[event], true)];
  }

  /** As weft-trace writes it behind the frame's number. @param {number} event */
  index(event) {
    const at = this.offsets[event];
    return (this.data.getUint8(at + 4) & 32 ? "c" : "") + this.data.getUint32(at + 12, true);
  }

  /** @param {number} event */
  head(event) {
    const { data } = this,
      at = this.offsets[event],
      flags = data.getUint8(at + 4),
      cause = data.getUint8(at + 5);
    const frame = this.frames[this.frameOf[event]];
    return {
      frame,
      id: `${frame.number}:${this.index(event)}`,
      /** @type {Agent | undefined} */
      agent: this.about.agents[data.getUint16(at + 2, true) - 1],
      origin: ORIGINS[flags & 7],
      verdict: VERDICTS[(flags >> 3) & 3],
      size: data.getUint16(at + 6, true),
      dispatch: data.getUint16(at + 8, true),
      wave: data.getUint16(at + 10, true),
      cause:
        cause & 1
          ? {
              batch: (cause & 2) !== 0,
              frame: frame.number - data.getUint32(at + 16, true),
              index: (cause & 4 ? "c" : "") + data.getUint32(at + 20, true),
            }
          : null,
    };
  }

  /** @param {Frame} frame @param {string} index @returns The event, or -1. */
  find(frame, index) {
    for (let event = frame.begin; event < frame.end; event++)
      if (this.index(event) === index) return event;
    return -1;
  }

  /** @param {number} event @returns Its cause, or -1 if none is on the page. */
  cause(event) {
    const { cause, frame } = this.head(event);
    if (!cause) return -1;
    const found = this.framesNumbered(cause.frame)
      .filter((other) => other.at <= frame.at)
      .map((other) => this.find(other, cause.index));
    return found.filter((other) => other >= 0 && other < event).pop() ?? -1;
  }

  /** The event that span handlers' effects name: the first of its type in the wave. @param {number} event */
  batch(event) {
    const { frame, wave, dispatch } = this.head(event);
    for (let other = frame.begin; other < event; other++) {
      const head = this.type(other) === this.type(event) && this.head(other);
      if (head && head.wave === wave && head.dispatch === dispatch && head.origin !== "sent")
        return other;
    }
    return event;
  }

  /** @param {number} event @param {number} most */
  effects(event, most) {
    const { frame } = this.head(event),
      names = [this.index(event), this.index(this.batch(event))],
      found = [];
    const again = this.framesNumbered(frame.number).find(
        (other) => other.at > frame.at && other.end,
      ),
      end = again?.begin ?? this.count;
    for (let other = event + 1; other < end && found.length < most; other++) {
      const at = this.offsets[other],
        age = this.frames[this.frameOf[other]].number - frame.number;
      const cause =
        this.data.getUint8(at + 5) &&
        this.data.getUint32(at + 16, true) === age &&
        this.head(other).cause;
      if (cause && cause.index === names[Number(cause.batch)]) found.push(other);
    }
    return found;
  }

  /** A field's value as text. A long array is cut after `most` values. @param {number} event @param {Field} field */
  value(event, field, most = Infinity) {
    const at = this.offsets[event] + HEAD_BYTES + field.offset,
      [each, read] = KINDS[field.kind];
    const size = field.size || this.data.getUint16(this.offsets[event] + 6, true) - field.offset;
    if (field.kind === TEXT)
      return new TextDecoder().decode(new Uint8Array(this.data.buffer, at, size)).split("\0")[0];
    const text = (/** @type {number} */ nth) => {
      const value = read(this.data, at + nth * each);
      return Object.is(value, -0) ? "-0" : String(value);
    };
    if (field.size === each) return text(0);
    const count = Math.floor(size / each);
    return `[${Array.from({ length: Math.min(count, most) }, (_, nth) => text(nth)).join(", ")}${count > most ? ", …" : ""}]`;
  }
}
