// What a filter means. ../where.c does the same for `--where`, and a test holds the two together.
"use strict";

/** As C's strtod reads it, or null. @param {string} text */
function readReal(text) {
  const [, sign, size] =
    text.match(/^([-+]?)(0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|infinity|nan)$/i) ?? [];
  return size ? (sign === "-" ? -1 : 1) * (/^inf/i.test(size) ? Infinity : Number(size)) : null;
}

/** A whole number may be too long for a double. @param {string} text */
function readWhole(text) {
  const [, sign, size] = text.match(/^([-+]?)(0x[\da-f]+|\d+)$/i) ?? [];
  return size ? BigInt(size) * (sign === "-" ? -1n : 1n) : null;
}

/** @param {number} kind @param {string} shown One value, as Run.value gives it. @param {string} typed */
function numberHolds(kind, shown, typed) {
  if (kind === BOOL && /^(true|false)$/i.test(typed)) return typed.toLowerCase() === shown;
  const has = kind === BOOL ? String(Number(shown === "true")) : shown,
    real = readReal(typed),
    whole = readWhole(typed);
  if (real === null) return false;
  if (kind < F32)
    return whole === null ? /^[-+]?\d/.test(typed) && real === Number(has) : whole === BigInt(has);
  const [a, b] = [Number(has), real].map((each) => (kind === F32 ? Math.fround(each) : each));
  return a === b || Object.is(a, b);
}

/** @param {Run} run @param {number} event @param {Field} field @param {string} typed */
function fieldHolds(run, event, field, typed) {
  const shown = run.value(event, field);
  if (field.kind === TEXT) return shown === typed || visible(shown) === typed;
  const [has, wanted] = [shown, typed].map((text) => text.match(/[^[\], \t]+/g) ?? []);
  return (
    has.length === wanted.length && has.every((each, i) => numberHolds(field.kind, each, wanted[i]))
  );
}

/** `name` is a field's, "key" or "type". Without one, `typed` is a type or any field's value. @param {Run} run @param {number} event @param {string | undefined} name @param {string} typed */
function wordHolds(run, event, name, typed) {
  const type = run.type(event),
    isType = typed.toLowerCase() === type.name.toLowerCase();
  if (!name)
    return (
      isType ||
      type.fields.some((field) =>
        field.kind === TEXT
          ? run.value(event, field).toLowerCase().includes(typed.toLowerCase())
          : fieldHolds(run, event, field, typed),
      )
    );
  const field =
    type.fields.find((each) => each.name === name) ??
    type.fields.find((each) => each.key && name.toLowerCase() === "key");
  return field ? fieldHolds(run, event, field, typed) : name.toLowerCase() === "type" && isType;
}

/** Each word is one `--where`, and all must hold. @param {Run} run @param {string} filter @returns {(event: number) => boolean} */
function parseFilter(run, filter) {
  const words = [...filter.matchAll(/(?:([^\s=]+)\s*=\s*)?(?:"([^"]*)"|(\[[^\]]*\]|\S+))/g)];
  return (event) =>
    words.every(([, name, quoted, plain]) => wordHolds(run, event, name, quoted ?? plain));
}
