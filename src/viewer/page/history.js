// A field over the whole run: a plot if it is a number, and each change with its writer.

const MOST_CHANGES = 100;
const PLOT = { width: 1000, height: 100 };

/** The last that was worked out, since Play asks for it again and again. */
let lastHistory;

/** The record of a field or a global, by its full name. */
function findField(entity, name) {
  if (!entity) return run.globals.find((field) => field.name === name);
  const [owner, own] = name.split(".");
  const parts = entitiesByName.get(entity)?.parts ?? [];
  const part = parts.find((it) => run.components[it.component].name === owner);
  return part?.fields.find((field) => field.name === own);
}

/** Its writes, and the values that came without one, in order. */
function changesOf(field) {
  const own = writes.filter((it) => it.entity === state.entity && it.field === state.field);
  const explained = new Set(own.map((write) => write.frame));
  const others = field.values.flatMap(([frame, value], at) => {
    const note = at === 0 ? "its first value" : "no write is recorded";
    return explained.has(frame) ? [] : [{ frame, text: `${state.field} = ${value}`, note }];
  });
  return own.concat(others).sort((a, b) => a.frame - b.frame);
}

/** The range and the steps of a track of numbers, or else null. */
function curveOf(values, end) {
  const numbers = values.map(([, value]) => (value.trim() ? Number(value) : NaN));
  if (!numbers.every(Number.isFinite)) return null;
  const [low, high] = [Math.min, Math.max].map((pick) => numbers.reduce((a, b) => pick(a, b)));
  const y = (number) => PLOT.height * (high === low ? 0.5 : (high - number) / (high - low));
  const steps = values.map(([frame], at) => `H${along(frame)}V${y(numbers[at])}`);
  const path = `M${along(values[0][0])} ${y(numbers[0])}${steps.join("")}H${along(end)}`;
  return { low, high, path };
}

/** Where a frame lies in the run, from 0 to 1000. @param {number} frame */
const along = (frame) =>
  (PLOT.width * (frame - run.first_frame)) / Math.max(1, run.last_frame - run.first_frame);

const goToChange = ({ frame, index }) => choose({ frame, event: index });

function plot({ low, high, path }, changes) {
  const click = ({ currentTarget, clientX }) => {
    const box = currentTarget.getBoundingClientRect();
    const x = (PLOT.width * (clientX - box.left)) / box.width;
    const distance = (change) => Math.abs(along(change.frame) - x);
    goToChange(changes.reduce((best, it) => (distance(it) <= distance(best) ? it : best)));
  };
  const viewBox = `0 0 ${PLOT.width} ${PLOT.height}`;
  const label = `From ${low} to ${high}`;
  return html(
    "div",
    { class: "plot" },
    html("div", { class: "range" }, quiet(String(high)), quiet(String(low))),
    svg(
      "svg",
      { viewBox, preserveAspectRatio: "none", role: "img", "aria-label": label, click },
      svg("path", { class: "present", d: `M${along(state.frame)} 0V${PLOT.height}` }),
      svg("path", { class: "curve", d: path }),
    ),
  );
}

function changeRow(change, at, isCurrent) {
  const cause = causeOf(change);
  const behind = cause && `${cause.kind} ${cause.text}`;
  const notes = [change.note, byOther(change), behind].filter(Boolean);
  const classes = [
    "row",
    isCurrent && "current",
    change.id && change.index === state.event && "chosen",
  ];
  return button(
    `change ${at}`,
    classes.filter(Boolean).join(" "),
    () => goToChange(change),
    html("span", { class: "kind" }, seconds(change.frame)),
    change.text,
    quiet(notes.map((note) => ` · ${note}`).join("")),
  );
}

function historyCard() {
  const field = findField(state.entity, state.field);
  if (!field) return null;
  if (lastHistory?.field !== field) {
    const end = entitiesByName.get(state.entity)?.gone ?? run.last_frame;
    lastHistory = { field, changes: changesOf(field), curve: curveOf(field.values, end) };
  }
  const { changes, curve } = lastHistory;
  const current = countWhile(changes, (change) => change.frame <= state.frame) - 1;
  const chosen = changes.findIndex(
    (it) => it.id && it.index === state.event && it.frame === state.frame,
  );
  const [first, shown] = windowOf(changes, chosen < 0 ? current : chosen, MOST_CHANGES);
  const rows = shown.map((change, at) => changeRow(change, first + at, first + at === current));
  const range = `Changes ${first + 1} to ${first + shown.length} of ${changes.length}. Move through the run to see the others.`;
  const close = button("close history", "close", () => choose({ field: "" }), "×");
  close.setAttribute("aria-label", "Close the history");
  return html(
    "div",
    { id: "history", class: "card" },
    close,
    html("h3", {}, `History of ${state.field}`),
    curve && plot(curve, changes),
    html("div", { id: "changes" }, rows),
    shown.length < changes.length && remark(range),
  );
}
