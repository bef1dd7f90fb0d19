// What is being looked at, and the controls that change it. The address keeps it, for sharing.

const PANELS = {
  Entity: entityPanel,
  Telegrams: sequencePanel,
  Faults: faultsPanel,
  Graphs: graphsPanel,
};

/** `entity` is a name, or empty for the world. `event` is the index of the one that is explained. */
const state = { frame: 0, entity: "", tab: "Entity", event: undefined };
let player;

/** @param {string} id @param {Array<Node | false | null>} nodes */
function put(id, nodes) {
  const holder = byId(id);
  // Its buttons are made anew, and a keyboard should not lose its place among them.
  const focused = [...holder.querySelectorAll("button")].indexOf(document.activeElement);
  holder.replaceChildren(...nodes.filter(Boolean));
  holder.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

/** @param {Partial<typeof state>} changes */
function show(changes) {
  const before = { ...state };
  Object.assign(state, changes);
  state.frame = Math.max(0, Math.min(run.last_frame, Math.trunc(state.frame) || 0));
  byId("frame").value = state.frame;
  byId("clock").textContent = `frame ${state.frame} · ${seconds(state.frame)}`;
  byId("filters").hidden = state.tab !== "Telegrams";
  put("tabs", Object.keys(PANELS).map(tabButton));
  put("tree", treeRows());
  put("now", frameRows());
  put("why", run.events[state.event] ? story(run.events[state.event]) : []);
  if (state.tab !== "Graphs" || before.tab !== "Graphs" || !byId("panel").firstChild)
    put("panel", PANELS[state.tab]());
  if (state.event !== before.event) byId("why").scrollTop = 0;
  if (state.tab !== before.tab) byId("panel").scrollTo(0, 0);
  if (state.entity !== before.entity) drawMarks();
  if (state.tab === "Telegrams") revealPresent();
  if (state.tab === "Entity") revealActiveStates();
  if (!player) rememberInAddress();
}

/** @param {string} tab */
function tabButton(tab) {
  const label = tab === "Faults" && faults.length > 0 ? `Faults (${faults.length})` : tab;
  return html(
    "button",
    { role: "tab", "aria-selected": tab === state.tab, click: () => show({ tab }) },
    label,
  );
}

function revealPresent() {
  const panel = byId("panel");
  const row = panel.querySelector(".present.chosen") ?? panel.querySelector(".present, .future");
  const [top, view] = [row?.getBoundingClientRect().top, panel.getBoundingClientRect()];
  if (row && (top < view.top + 40 || top > view.bottom - 40))
    panel.scrollTop += top - view.top - view.height / 3;
}

let addressTimer;

/** Browsers refuse an address that changes too often. */
function rememberInAddress() {
  clearTimeout(addressTimer);
  const known = Object.entries(state).filter(([, value]) => value !== undefined && value !== "");
  addressTimer = setTimeout(
    () => history.replaceState(null, "", `#${new URLSearchParams(known)}`),
    200,
  );
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const hasStates = (entity) =>
    entity.parts.some((part) => run.components[part.component].states.length > 1);
  const first = given.has("frame") ? undefined : (run.entities.find(hasStates) ?? run.entities[0]);
  show({
    frame: Number(given.get("frame")),
    entity: given.get("entity") ?? first?.name ?? "",
    tab: Object.hasOwn(PANELS, given.get("tab")) ? given.get("tab") : "Entity",
    event: given.has("event") ? Number(given.get("event")) : undefined,
  });
}

/** Marks the frames in which something happened, to the chosen entity, and those with faults. */
function drawMarks() {
  const ticks = (name, events, top) => {
    const places = new Set(
      events.map((event) => Math.round((1000 * event.frame) / Math.max(1, run.last_frame))),
    );
    return svg("path", { class: name, d: [...places].map((x) => `M${x} ${top}V10`).join("") });
  };
  const own = run.events.filter((event) => event.entity === state.entity);
  put("marks", [ticks("all", run.events, 5), ticks("own", own, 0), ticks("faults", faults, 0)]);
}

function togglePlay() {
  if (player) {
    player = clearInterval(player);
  } else {
    const [first, began] = [state.frame < run.last_frame ? state.frame : 0, performance.now()];
    const play = () => {
      show({ frame: first + ((performance.now() - began) / 1000) * run.tick_rate });
      if (state.frame === run.last_frame) togglePlay();
    };
    player = setInterval(play, 40);
  }
  byId("play").textContent = player ? "Pause" : "Play";
  rememberInAddress();
}

/** @param {number} frame */
function seek(frame) {
  if (player) togglePlay();
  show({ frame });
}

/** @param {number} by */
function chooseNeighbour(by) {
  const names = ["", ...treeOrder().map(([entity]) => entity.name)];
  show({ entity: names[names.indexOf(state.entity) + by] ?? state.entity });
  byId("tree").querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
}

const MOVES = {
  back: () => seek(state.frame - 1),
  forward: () => seek(state.frame + 1),
  earlier: () => seek(run.events[eventsThrough(state.frame - 1) - 1]?.frame ?? 0),
  later: () => seek(run.events[eventsThrough(state.frame)]?.frame ?? run.last_frame),
  play: togglePlay,
};

/** @param {KeyboardEvent} key */
function press(key) {
  const isTaken = key.target.matches?.(
    key.key === " " ? "button, select, input:not(#frame)" : "select, input:not(#frame)",
  );
  const move = {
    ArrowLeft: key.shiftKey ? MOVES.earlier : MOVES.back,
    ArrowRight: key.shiftKey ? MOVES.later : MOVES.forward,
    ArrowUp: () => chooseNeighbour(-1),
    ArrowDown: () => chooseNeighbour(1),
    Home: () => seek(0),
    End: () => seek(run.last_frame),
    " ": togglePlay,
  }[key.key];
  if (!move || isTaken || key.ctrlKey || key.metaKey || key.altKey) return;
  key.preventDefault();
  move();
}

document.title = `${run.world || "A world"} · worldloom`;
byId("world").textContent = run.world || "A world";
byId("summary").textContent =
  `${counted(run.last_frame, "frame")} at ${run.tick_rate} a second, seed ${run.seed}`;
byId("frame").max = run.last_frame;
put(
  "notices",
  run.notices.map((notice) => html("p", {}, notice)),
);
put("message", [
  html("option", { value: "" }, "Every message"),
  ...run.messages.map((name, value) => html("option", { value }, name)),
]);
for (const [id, move] of Object.entries(MOVES)) byId(id).addEventListener("click", move);
for (const id of ["find", "message", "party", "handled"])
  byId(id).addEventListener("input", () => show({}));
byId("frame").addEventListener("input", () => seek(byId("frame").valueAsNumber));
// After a click, Space should still play rather than press that button again.
addEventListener("pointerup", () =>
  setTimeout(() => document.activeElement.matches("button") && document.activeElement.blur()),
);
addEventListener("keydown", press);
addEventListener("hashchange", readAddress);
readAddress();
drawMarks();
