// The entity tree, the frame's events, the faults and the graphs.

const MOST_ROWS = 300;

/** The entities that exist now, in tree order, as [entity, depth]. */
function treeOrder() {
  const present = run.entities.filter((entity) => existsAt(entity, state.frame));
  const position = (entity) => valueAt(entity.position, state.frame) ?? [null, 0];
  const children = new Map(present.map((entity) => [entity.name, []]));
  const top = [];
  for (const entity of present.sort((a, b) => position(a)[1] - position(b)[1])) {
    (children.get(position(entity)[0]) ?? top).push(entity);
  }
  const walk = (siblings, depth) =>
    siblings.flatMap((it) => [[it, depth], ...walk(children.get(it.name), depth + 1)]);
  return walk(top, 0).filter(([entity]) => entity.name.includes(byId("find").value));
}

function treeRows() {
  const row = (name, depth, ...children) => {
    const attributes = {
      class: name === state.entity ? "row chosen" : "row",
      style: `padding-left: ${6 + 14 * depth}px`,
    };
    return html(
      "button",
      { ...attributes, title: name, click: () => show({ entity: name, tab: "Entity" }) },
      children,
    );
  };
  const rows = treeOrder().map(([entity, depth]) => {
    const leaves = entity.parts.flatMap((part) =>
      leavesAt(part, state.frame).map((leaf) => leaf[1]),
    );
    const parent = valueAt(entity.position, state.frame)?.[0];
    const label =
      depth > 0 && entity.name.startsWith(`${parent}/`)
        ? entity.name.slice(parent.length + 1)
        : entity.name;
    const notes = [...leaves, pace(clockAt(entity.clock, state.frame).rate)];
    return row(entity.name, depth, label, quiet(notes.filter(Boolean).join(", ")));
  });
  return [row("", 0, "world", quiet(pace(clockAt(run.clock, state.frame).rate))), ...rows];
}

function frameRows() {
  const events = eventsIn(state.frame);
  const rows = events.slice(0, MOST_ROWS).map((event) => {
    const classes = `row ${event.kind}${event.index === state.event ? " chosen" : ""}`;
    if (event.place === undefined && event.id === undefined)
      return html("div", { class: classes }, wording(event));
    return html(
      "button",
      { class: classes, click: () => show({ event: event.index }) },
      wording(event),
    );
  });
  const more = events.length > MOST_ROWS && remark(`and ${events.length - MOST_ROWS} more`);
  return [
    html("h2", {}, `Frame ${state.frame}`),
    ...(rows.length > 0 ? rows : [remark("No event in this frame.")]),
    more,
  ];
}

/** A fault in an update comes back in every frame, so each place is listed once. */
function faultsPanel() {
  if (faults.length === 0) return [remark("No fault was recorded.")];
  const byPlace = new Map();
  for (const fault of faults) {
    const key = `${fault.kind} ${fault.place}`;
    if (!byPlace.has(key)) byPlace.set(key, []);
    byPlace.get(key).push(fault);
  }
  return [...byPlace.values()].map(([first, ...later]) => {
    const click = () =>
      show({ frame: first.frame, entity: first.entity ?? "", event: first.index });
    const again = later.length > 0 ? `, and ${counted(later.length, "more time")}` : "";
    const when = quiet(` at ${seconds(first.frame)}${again}`);
    return html(
      "div",
      { class: "card" },
      html("button", { class: `row ${first.kind}`, click }, wording(first), when),
      source(first.place),
    );
  });
}

function graphsPanel() {
  const charts = run.components.flatMap(({ name, states }, id) =>
    states.length > 1 ? [[`States of ${name}`, `chart-${id}`]] : [],
  );
  const overviews = [
    ["Components", "components"],
    ["Messages", "messages"],
    ...(byId("graph-formulas") ? [["Formulas", "formulas"]] : []),
  ];
  return [...overviews, ...charts].map(([title, name]) =>
    html(
      "div",
      { class: "card" },
      html("h3", {}, title),
      drawing(name) ?? remark("There was no room for this one."),
    ),
  );
}
