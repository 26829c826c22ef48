// One event: as a row of a list, and as a panel with its fields, causes and effects.
"use strict";

const INPUT = "weft_rollback_input",
  MOST_CAUSES = 64,
  MOST_EFFECTS = 200;

/** @param {Run} run @param {number} event @param {Field} field @param {number} most */
function fieldText(run, event, field, most) {
  const text = visible(run.value(event, field, most));
  return field.kind === TEXT ? `"${text}"` : text;
}

/** @param {Run} run @param {number} event */
function summary(run, event) {
  const { fields } = run.type(event);
  if (!fields.length) return counted(run.head(event).size, "byte");
  const texts = fields.map((field) => `${visible(field.name)}=${fieldText(run, event, field, 8)}`);
  return (
    (run.type(event).name === INPUT ? `player ${playerOf(run, event)}: ` : "") + texts.join("  ")
  );
}

/** A match starts each frame with an input for each player. @param {Run} run @param {number} event */
function playerOf(run, event) {
  let first = event;
  while (first > run.head(event).frame.begin && run.type(first - 1).name === INPUT) first--;
  return event - first;
}

/** @param {Agent} agent */
function agentName(agent) {
  return visible(agent.name) || "(unnamed)";
}

/** @param {Run} run @param {number} event @param {boolean} picked @param {Changes} place */
function eventRow(run, event, picked, place) {
  const { id, origin, verdict } = run.head(event);
  const marks = [origin !== "frame" && origin, verdict !== "handled" && verdict]
    .filter(Boolean)
    .join(", ");
  return link(
    place,
    {
      class: event === run.difference?.event ? "row differs" : "row",
      id: `event-${event}`,
      "aria-current": picked,
    },
    span("faint", id),
    typeLabel(run.type(event).name),
    span("", summary(run, event)),
    span(verdict === "unhandled" || origin === "late" ? "bad" : "faint", marks),
  );
}

/** @param {Run} run @param {number} event @param {Changes} place */
function eventLink(run, event, place) {
  return link(
    { ...place, ...eventPlace(run, event), ...viewPlace("frame") },
    {},
    typeLabel(run.type(event).name),
    span("name faint", ` ${run.head(event).id}`),
    html("div", { class: "name faint" }, summary(run, event)),
  );
}

/** @param {Run} run @param {number} event */
function publisher(run, event) {
  const { agent, cause, origin } = run.head(event);
  if (agent)
    return span(
      "faint",
      `published by ${agent.handles ? "handler" : "job"} `,
      span("name agent", agentName(agent)),
    );
  return span(
    "faint",
    cause ? "published" : origin === "outside" ? "came from outside" : "published by the frame",
  );
}

/** @param {Run} run @param {number} event @param {Changes} place */
function causeList(run, event, place) {
  const list = html("ul", { class: "causes" });
  for (let count = 0; count < MOST_CAUSES; count++) {
    const { cause } = run.head(event);
    list.append(
      html(
        "li",
        {},
        "↑ ",
        publisher(run, event),
        cause && span("faint", cause.batch ? ", for the batch of" : ", because of"),
      ),
    );
    if (!cause) return list;
    event = run.cause(event);
    if (event < 0)
      return fill(list, {}, [
        html("li", {}, `${cause.frame}:${cause.index}, which is not on this page`),
      ]);
    list.append(html("li", {}, eventLink(run, event, place)));
  }
  return fill(list, {}, [html("li", {}, "and so on")]);
}

/** @param {Run} run @param {number} event @param {Changes} place */
function effectList(run, event, place) {
  const effects = run.effects(event, MOST_EFFECTS + 1);
  if (!effects.length)
    return html(
      "p",
      { class: "faint" },
      run.whole ? "None." : "None among the events that this page has.",
    );
  return html(
    "ul",
    { class: "effects" },
    ...effects
      .slice(0, MOST_EFFECTS)
      .map((effect, i) =>
        html(
          "li",
          {},
          (!i || run.head(effect).agent !== run.head(effects[i - 1]).agent) &&
            html("div", {}, "↓ ", publisher(run, effect)),
          eventLink(run, effect, place),
        ),
      ),
    effects.length > MOST_EFFECTS && html("li", {}, "and more"),
  );
}

/** @param {Run} run @param {number} event @param {Changes} place What its links set. */
function eventPanel(run, event, place) {
  const type = run.type(event),
    marked = event === run.difference?.event && run.difference.field,
    head = run.head(event);
  const rows = type.fields.map((field) => {
    const follow = {
      ...place,
      ...viewPlace("follow"),
      field: field.name,
      value: run.value(event, field, 1),
    };
    return html(
      "tr",
      { class: field.name === marked ? "differs" : "" },
      html("td", { class: "faint" }, visible(field.name), field.key && " (key)"),
      html("td", {}, fieldText(run, event, field, field.name === marked ? Infinity : 256)),
      html(
        "td",
        { class: "number" },
        isWholeNumber(field) &&
          link(follow, { class: "button", title: "Follow this value through the run" }, "follow"),
      ),
    );
  });
  return [
    html("h2", {}, visible(type.name), span("faint", ` ${head.id}`)),
    html(
      "p",
      { class: "faint" },
      `Wave ${head.wave} of dispatch ${head.dispatch} · origin: ${head.origin} · verdict: ${head.verdict} · ${counted(head.size, "byte")}`,
    ),
    html("table", {}, ...rows),
    html("h3", {}, "Causes, nearest first"),
    causeList(run, event, place),
    html("h3", {}, "Effects"),
    effectList(run, event, place),
  ];
}
