// The telegrams as a sequence diagram, in a window around the present frame.

const SEQUENCE = { rows: 120, row: 30, column: 150, margin: 60 };
const NOBODY = "world";

const arrows = run.events.flatMap((event) => {
  if (!event.delivery) return [];
  const { label, sender, handlers } = event.delivery;
  // The sender may have gone since it sent.
  const send = causeOf(event);
  const origin = sender ?? (send?.kind === "send" ? send.entity : undefined) ?? NOBODY;
  const to = event.entity ?? "none";
  const isHandled = handlers.length > 0;
  if (event.kind === "receipt")
    return [{ event, from: to, to, isHandled, label: `receipt for ${label}` }];
  return [{ event, from: origin, to, isHandled, label }];
});

function filteredArrows() {
  const party = state.party.trim();
  return arrows.filter(
    ({ event, from, to, isHandled }) =>
      (!state.message || run.messages[event.message] === state.message) &&
      (!party || from === party || to === party) &&
      (isHandled || !state.handled),
  );
}

/** @param {string} text @param {number} most */
function cut(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/** Paths differ at their ends. @param {string} text @param {number} most */
function cutFront(text, most) {
  const letters = [...text];
  return letters.length > most ? `…${letters.slice(1 - most).join("")}` : text;
}

/** @param {number} row @param {Map<string, number>} columns @param {number} width */
function arrowRow({ event, from, to, isHandled, label }, row, columns, width) {
  const [start, end, top] = [columns.get(from), columns.get(to), row * SEQUENCE.row];
  const y = top + 23;
  const back = end <= start ? 7 : -7;
  const shaft = start === end ? `M${start} ${y - 9}h22v9H${end}` : `M${start} ${y}H${end}`;
  const tense =
    event.frame === state.frame ? "present" : event.frame > state.frame ? "future" : "past";
  const classes = [
    "arrow",
    event.kind,
    tense,
    !isHandled && "ignored",
    event.index === state.event && "chosen",
  ];
  const labelAt =
    start === end ? { x: start + 28, y: y - 1 } : { x: Math.min(start, end) + 10, y: y - 5 };
  const click = () => choose({ frame: event.frame, event: event.index });
  return svg(
    "g",
    {
      class: classes.filter(Boolean).join(" "),
      role: "button",
      tabindex: 0,
      "data-key": `arrow ${event.index}`,
      click,
      keydown: ({ key }) => key === "Enter" && click(),
    },
    svg("title", {}, `${to}: ${event.text}`),
    svg("rect", { class: "band", y: top, width, height: SEQUENCE.row }),
    svg("text", { class: "when", x: 4, y }, seconds(event.frame)),
    svg("path", { class: "shaft", d: shaft }),
    svg("path", { class: "head", d: `M${end} ${y}l${back} -4v8z` }),
    svg("text", labelAt, cut(label, 40)),
  );
}

function sequencePanel() {
  const all = filteredArrows();
  if (all.length === 0)
    return [
      remark(arrows.length > 0 ? "No telegram passes the filters." : "No telegram was delivered."),
    ];
  const present = countWhile(all, ({ event }) => event.frame < state.frame);
  const chosen = all.findIndex(
    ({ event }) => event.index === state.event && event.frame === state.frame,
  );
  const [first, shown] = windowOf(all, Math.max(present, chosen), SEQUENCE.rows);
  const names = [...new Set(shown.flatMap(({ from, to }) => [from, to]))];
  const column = Math.max(
    84,
    Math.min(SEQUENCE.column, (byId("panel").clientWidth - 200) / names.length),
  );
  const columns = new Map(names.map((name, at) => [name, SEQUENCE.margin + (at + 0.5) * column]));
  const [width, height] = [
    SEQUENCE.margin + names.length * column + 100,
    shown.length * SEQUENCE.row + 6,
  ];
  const parties = [...columns].flatMap(([name, x]) => [
    svg("rect", { x: x - column / 2 + 3, y: 3, width: column - 6, height: 24, rx: 5 }),
    svg(
      "text",
      { x, y: 19, "text-anchor": "middle" },
      svg("title", {}, name),
      cutFront(name, Math.floor(column / 7)),
    ),
  ]);
  const lifelines = [...columns.values()].map((x) =>
    svg("path", { class: "lifeline", d: `M${x} 0V${height}` }),
  );
  const range = `Telegrams ${first + 1} to ${first + shown.length} of ${all.length}. Move through the run to see the others.`;
  return [
    all.length > shown.length && remark(range),
    svg("svg", { class: "parties", width, height: 30 }, parties),
    svg(
      "svg",
      { class: "sequence", width, height },
      lifelines,
      shown.map((arrow, row) => arrowRow(arrow, row, columns, width)),
    ),
  ];
}
