// The events of the whole run that have one value.
"use strict";

/** The last search, since each takes a look at every event. @type {WeakMap<Run, {query: string, events: number[], elsewhere: number}>} */
const FOLLOWED = new WeakMap();

/** A value is sought in keys and in fields of the same name, or in all. @param {Run} run @param {string | null} value @param {string | null} name @param {boolean} anywhere */
function follow(run, value, name, anywhere) {
  const found = {
      query: JSON.stringify([value, name, anywhere]),
      events: /** @type {number[]} */ ([]),
      elsewhere: 0,
    },
    last = FOLLOWED.get(run);
  if (last?.query === found.query) return last;
  const sought = new Map(run.about.types.map((type) => [type, type.fields.filter(isWholeNumber)]));
  for (let event = 0; value && event < run.count; event++) {
    const fields = sought
      .get(run.type(event))
      ?.filter((field) => run.value(event, field) === value);
    if (fields?.some((field) => anywhere || field.key || field.name === name))
      found.events.push(event);
    else if (fields?.length) found.elsewhere++;
  }
  FOLLOWED.set(run, found);
  return found;
}

/** @param {Run} run @returns {View} */
function followView(run) {
  const typed = placed("value") ?? "",
    name = placed("field"),
    anywhere = placed("anywhere") !== null,
    value = readWhole(typed)?.toString() ?? null,
    { events, elsewhere } = follow(run, value, name, anywhere);
  const onchange = () => go({ anywhere: anywhere ? null : 1, ...TOP });
  return listView(run, {
    events,
    tools: [
      textBox("value", "Follow", typed, "a whole number"),
      span("faint", name ? `in keys, and in fields named ${visible(name)}` : "in keys"),
      html(
        "label",
        { class: "faint" },
        html("input", {
          type: "checkbox",
          id: "anywhere",
          checked: anywhere ? "" : null,
          onchange,
        }),
        " in every field",
        elsewhere > 0 && span("warn", `: ${counted(elsewhere)} more`),
      ),
    ],
    remarks: [
      !run.whole && html("p", { class: "bad" }, `This list may be incomplete. ${lacksText(run)}`),
    ],
    heading: (event) => `Frame ${run.head(event).frame.number}`,
    otherwise: value
      ? "No event on this page has that value there."
      : "Type a whole number, or press “follow” beside a field of an event.",
  });
}
