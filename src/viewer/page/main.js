// Showing what is being looked at, and the controls that change it.

const PANELS = {
  Entity: entityPanel,
  Telegrams: sequencePanel,
  Faults: faultsPanel,
  Graphs: graphsPanel,
};

let player;
/** A press and its release are a click only if both meet one element, so Play waits between them. */
let isPressed = false;
/** Space plays, unless the keyboard was used to reach a button. */
let isFocusFromPointer = false;

/** @param {string} id @param {Array<Node | false | null>} nodes */
const put = (id, nodes) => byId(id).replaceChildren(...nodes.filter(Boolean));

/** Makes the page's parts anew, without the keyboard or a list losing its place. */
function redraw(before) {
  const focused = document.activeElement;
  const [key, holder] = [focused.dataset?.key, focused.closest("#tabs, #tree, #panel, aside")];
  const scrolled = byId("changes")?.scrollTop ?? 0;
  put("tabs", Object.keys(PANELS).map(tabButton));
  put("tree", treeRows());
  put("now", frameRows());
  const isExplaining = state.event === UNRECORDED || happenings[state.event];
  put("why", isExplaining ? story(happenings[state.event]) : []);
  if (state.tab !== "Graphs" || before.tab !== "Graphs") {
    rememberViews();
    put("panel", PANELS[state.tab]());
    restoreViews();
  }
  byId("changes")?.scrollTo(0, scrolled);
  if (!key || focused.isConnected) return;
  const successor = [...holder.querySelectorAll("[data-key]")].find((it) => it.dataset.key === key);
  (successor ?? holder).focus({ preventScroll: true });
}

/** Scrolls to whatever has just been chosen. */
function revealChoice(before) {
  const isNew = (name) => state[name] !== before[name];
  const within = (id, selector) => byId(id)?.querySelector(selector);
  if (isNew("tab") || isNew("entity")) byId("panel").scrollTo(0, 0);
  if (isNew("entity")) reveal(document.querySelector("nav"), within("tree", ".chosen"));
  if (isNew("field")) reveal(byId("panel"), byId("history"));
  if (isNew("event")) byId("why").scrollTop = 0;
  if (isNew("event") || isNew("frame")) reveal(byId("now"), within("now", ".chosen"));
  if (isNew("field") || isNew("entity") || isNew("frame")) {
    const chosen = happenings[state.event]?.frame === state.frame && within("changes", ".chosen");
    reveal(byId("changes"), chosen || within("changes", ".current"));
  }
  if (state.tab === "Faults" && (isNew("event") || isNew("tab")))
    reveal(byId("panel"), within("panel", ".chosen"));
  if (state.tab === "Telegrams") revealPresent();
}

/** @param {Partial<typeof state>} changes */
function show(changes) {
  const before = { ...state };
  Object.assign(state, changes);
  state.frame = Math.max(run.first_frame, Math.min(run.last_frame, Math.trunc(state.frame) || 0));
  byId("frame").value = state.frame;
  byId("clock").textContent = `frame ${state.frame} · ${seconds(state.frame)}`;
  byId("filters").hidden = state.tab !== "Telegrams";
  redraw(before);
  if (state.entity !== before.entity) drawMarks();
  revealChoice(before);
  updateAddressSoon();
}

/** Shows what the reader has picked. Going to a frame stops Play, which would leave it at once. */
function choose(changes) {
  if (player && "frame" in changes) togglePlay();
  navigate(() => show(changes));
  bringOnScreen(changes.event === undefined ? document.querySelector("section") : byId("why"));
}

const explain = (event) => choose({ event: event.index });

/** @param {string} tab */
function tabButton(tab) {
  const label = tab === "Faults" && faults.length > 0 ? `Faults (${faults.length})` : tab;
  const attributes = { role: "tab", "aria-selected": tab === state.tab };
  return fill(
    button(tab, "", () => choose({ tab })),
    attributes,
    [label],
  );
}

function revealPresent() {
  const panel = byId("panel");
  const row = panel.querySelector(".present.chosen") ?? panel.querySelector(".present, .future");
  const [top, view] = [row?.getBoundingClientRect().top, panel.getBoundingClientRect()];
  if (row && (top < view.top + 40 || top > view.bottom - 40))
    panel.scrollTop += top - view.top - view.height / 3;
  const shaft = row?.matches(".chosen") && row.querySelector(".shaft").getBoundingClientRect();
  if (shaft && (shaft.left < view.left || shaft.left > view.right - 100))
    panel.scrollLeft += shaft.left - view.left - 20;
}

function followAddress() {
  if (player) togglePlay();
  show(stateInAddress());
  for (const id of TEXT_FILTERS) byId(id).value = state[id];
  byId("handled").checked = state.handled;
}

/** Marks the frames in which something happened, to the chosen entity, and those with faults. */
function drawMarks() {
  const ticks = (name, events, top) => {
    const places = new Set(events.map((event) => Math.round(along(event.frame))));
    return svg("path", { class: name, d: [...places].map((x) => `M${x} ${top}V10`).join("") });
  };
  const own = run.events.filter((event) => event.entity === state.entity);
  put("marks", [ticks("all", run.events, 5), ticks("own", own, 0), ticks("faults", faults, 0)]);
}

function togglePlay() {
  if (player) {
    player = clearInterval(player);
  } else {
    let frame = state.frame < run.last_frame ? state.frame : run.first_frame;
    let then = performance.now();
    const play = () => {
      const elapsed = performance.now() - then;
      then += elapsed;
      if (isPressed) return;
      frame += (elapsed / 1000) * run.tick_rate;
      if (Math.trunc(frame) !== state.frame) show({ frame });
      if (state.frame === run.last_frame) togglePlay();
    };
    player = setInterval(play, 40);
  }
  byId("play").textContent = player ? "Pause" : "Play";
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
  if (byId("tree").contains(document.activeElement))
    byId("tree").querySelector(".chosen")?.focus({ preventScroll: true });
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
  if (key.key === "Tab") isFocusFromPointer = false;
  const reached = key.key === " " ? "button" : ".port";
  const isTaken =
    key.target.matches?.("select, input:not(#frame)") ||
    (!isFocusFromPointer && key.target.matches?.(reached));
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
const startedBy =
  run.first_frame > 0 ? `from a save of frame ${run.first_frame}` : `seed ${run.seed}`;
byId("summary").textContent =
  `${counted(run.last_frame - run.first_frame, "frame")} at ${run.tick_rate} a second, ${startedBy}`;
byId("frame").min = run.first_frame;
byId("frame").max = run.last_frame;
put(
  "notices",
  run.notices.map((notice) => html("p", {}, notice)),
);
const options = (values) => [...values].map((value) => html("option", { value }, value));
put("message", [html("option", { value: "" }, "Every message"), ...options(run.messages)]);
put("parties", options(new Set(arrows.flatMap(({ from, to }) => [from, to]))));
for (const [id, move] of Object.entries(MOVES)) byId(id).addEventListener("click", move);
for (const id of TEXT_FILTERS)
  byId(id).addEventListener("input", () => show({ [id]: byId(id).value }));
byId("handled").addEventListener("input", () => show({ handled: byId("handled").checked }));
byId("frame").addEventListener("input", () => seek(byId("frame").valueAsNumber));
addEventListener("pointerdown", () => (isPressed = isFocusFromPointer = true));
// The click follows the release, and must still find its element.
for (const end of ["pointerup", "pointercancel", "contextmenu"])
  addEventListener(end, () => setTimeout(() => (isPressed = false)));
addEventListener("keydown", press);
addEventListener("popstate", followAddress);
followAddress();
