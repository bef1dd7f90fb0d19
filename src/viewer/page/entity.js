// One entity at one frame: its states on their charts, its fields, and what is pending.

const MOST_PENDING = 100;

/** @param {string} owner What comes before the name of each field in its full name. */
function fieldTable(fields, owner) {
  const rows = fields.flatMap(({ name, values, workings = [] }) => {
    const [since, value] = changeAt(values, state.frame) ?? [];
    const hasChanged = since === state.frame && since !== values[0][0];
    const lines = valueAt(workings, state.frame) ?? [];
    const field = owner + name;
    const classes = field === state.field ? "field chosen" : "field";
    const label = button(`field ${field}`, classes, () => choose({ field }), name);
    label.title = "Show its history";
    const row = tableRow(hasChanged ? "changed" : "", label, value);
    row.lastChild.addEventListener("click", () => choose({ field }));
    return [row, ...lines.map((line) => tableRow("working quiet", "", line))];
  });
  return html("table", {}, rows);
}

/** @param {string} classes @param {string | Node} name @param {string} value */
const tableRow = (classes, name, value) =>
  html("tr", { class: classes }, html("td", {}, name), html("td", {}, value));

/** The line at which each of a part's scripts has stopped, with the locals that it keeps. */
function waitNotes(part) {
  const { states } = run.components[part.component];
  return (valueAt(part.waits ?? [], state.frame) ?? []).map((wait) => {
    const locals = wait.locals.map(([name, value]) => tableRow("", name, value));
    return html(
      "div",
      { class: "wait" },
      quiet(`The script of ${states[wait.state][0]} waits at`),
      source(wait.place),
      locals.length > 0 && html("table", {}, locals),
    );
  });
}

function partCard(entity, part) {
  const component = run.components[part.component];
  const explainState = (active) => () => {
    const entry = lastEntry(entity.name, part.component, active, eventsThrough(state.frame));
    choose({ event: entry?.index ?? UNRECORDED });
  };
  const chips = leavesAt(part, state.frame).map(([leaf, name]) =>
    fill(
      button(`state ${part.component} ${leaf}`, "chip", explainState(leaf)),
      { title: "Why is it in this state?" },
      [name],
    ),
  );
  const chart = drawing(`chart-${part.component}`);
  for (const active of valueAt(part.states, state.frame)) {
    for (const shape of chart?.querySelectorAll(`.state[data-state="${active}"]`) ?? []) {
      shape.classList.add("active");
      shape.addEventListener("click", explainState(active));
    }
  }
  const heading = html("h3", {}, component.name, chips);
  return html(
    "div",
    { class: chart ? "card charted" : "card" },
    heading,
    component.doc && remark(component.doc),
    waitNotes(part),
    part.fields.length > 0 && fieldTable(part.fields, `${component.name}.`),
    chart,
  );
}

/** Of an entity, or with no name all that there is. @param {string} name */
function pendingCard(name) {
  const isPending = ({ set, over }) => set <= state.frame && state.frame < (over ?? Infinity);
  const pending = run.pending
    .filter((it) => isPending(it) && (!name || it.entities.includes(name)))
    .map((it) => ({ ...it, ...countdownAt(it, state.frame) }));
  pending.sort((a, b) => (a.rate === 0 && b.rate === 0 ? a.left - b.left : a.frames - b.frames));
  const rows = pending.slice(0, MOST_PENDING).map((it) => {
    const { left, rate, frames, text, entities, place, cause } = it;
    const time = seconds(rate === FRAME ? frames : left / FRAME);
    const origin = eventsById.get(cause);
    const attributes = { class: "row", title: run.places[place].name };
    if (origin)
      Object.assign(attributes, { "data-key": `pending ${cause}`, click: () => explain(origin) });
    const owner = !name && entities.length > 0 && html("b", {}, `${entities[0]} `);
    return html(
      origin ? "button" : "div",
      attributes,
      html("span", { class: "kind" }, `in ${time}`),
      owner,
      text,
      rate !== FRAME && quiet(` (${pace(rate)})`),
    );
  });
  const more = pending.length > MOST_PENDING && remark(`and ${pending.length - MOST_PENDING} more`);
  return html(
    "div",
    { class: "card pending" },
    html("h3", {}, "Pending"),
    rows.length > 0 ? rows : remark("Nothing."),
    more,
  );
}

function entityPanel() {
  if (!state.entity) {
    const globals =
      run.globals.length > 0 &&
      html("div", { class: "card" }, html("h3", {}, "Globals"), fieldTable(run.globals, ""));
    return [html("h2", {}, "world"), clockLine(run), historyCard(), globals, pendingCard("")];
  }
  const entity = entitiesByName.get(state.entity);
  const heading = html("h2", {}, state.entity);
  if (!entity)
    return [
      heading,
      remark("It is not followed: it was left out, or it came and went within one frame."),
    ];
  if (state.frame < entity.born)
    return [heading, remark(`It is spawned at ${seconds(entity.born)}.`), historyCard()];
  if (!existsAt(entity, state.frame))
    return [heading, remark(`It was removed at ${seconds(entity.gone)}.`), historyCard()];
  const parts = entity.parts.filter((part) => valueAt(part.states, state.frame));
  const hasChart = (part) => run.components[part.component].states.length > 1;
  const cards = (chosen) => chosen.map((part) => partCard(entity, part));
  return [
    heading,
    clockLine(entity),
    historyCard(),
    html(
      "div",
      { class: "cards" },
      cards(parts.filter((part) => !hasChart(part))),
      pendingCard(entity.name),
    ),
    ...cards(parts.filter(hasChart).reverse()),
  ];
}
