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
  return walk(top, 0).filter(([entity]) => entity.name.includes(state.find));
}

function treeRows() {
  const row = (name, depth, ...children) => {
    const attributes = {
      "data-key": `entity ${name}`,
      class: name === state.entity ? "row chosen" : "row",
      style: `padding-left: ${6 + 14 * depth}px`,
    };
    return html(
      "button",
      { ...attributes, title: name, click: () => choose({ entity: name, tab: "Entity" }) },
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
  const chosen = events.findIndex((event) => event.index === state.event);
  const [first, shown] = windowOf(events, chosen, MOST_ROWS);
  const rows = shown.map((event) => {
    const classes = `row ${event.kind}${event.index === state.event ? " chosen" : ""}`;
    if (event.kind === "print" || event.kind === "reply")
      return html("div", { class: classes }, wording(event));
    return button(`event ${event.index}`, classes, () => explain(event), wording(event));
  });
  const later = events.length - first - shown.length;
  return [
    html("h2", {}, `Frame ${state.frame}`),
    first > 0 && remark(`after ${first} more`),
    ...(rows.length > 0 ? rows : [remark("No event in this frame.")]),
    later > 0 && remark(`and ${later} more`),
  ];
}

/** The lists of the items that have the same key. */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

/** A fault in an update comes back in every frame, so each entity's are listed once for a place. */
const faultsByPlace = grouped(faults, (it) => [it.kind, it.place ?? it.text]).map((all) =>
  grouped(all, (it) => [it.entity]),
);

function faultRow([first, ...later]) {
  const click = () =>
    choose({ frame: first.frame, entity: first.entity ?? "", event: first.index });
  const again = later.length > 0 ? `, and ${counted(later.length, "more time")}` : "";
  const differs = later.some((it) => it.text !== first.text) ? ", not always in these words" : "";
  const times = quiet(` at ${seconds(first.frame)}${again}${differs}`);
  const classes = `row ${first.kind}${first.index === state.event ? " chosen" : ""}`;
  return button(`fault ${first.index}`, classes, click, wording(first), times);
}

function faultsPanel() {
  if (faults.length === 0) return [remark("No fault was recorded.")];
  return faultsByPlace.map((byEntity) =>
    html(
      "div",
      { class: "card" },
      byEntity.slice(0, MOST_ROWS).map(faultRow),
      byEntity.length > MOST_ROWS && remark(`and those of ${byEntity.length - MOST_ROWS} more`),
      source(byEntity[0][0].place),
    ),
  );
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
