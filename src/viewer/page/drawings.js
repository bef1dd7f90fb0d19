// The graphs, which pan and zoom. Each keeps its view when the panel is made anew.

/** Below `readable`, text is too small for a first sight. */
const ZOOM = { least: 0.05, readable: 0.9, most: 4, step: 1.25 };
/** Pixels that a press must move to be a drag, and not a click. */
const DRAG = 4;

/** By a graph's name: its scale, how far it is scrolled, and the states that were lit. */
const views = new Map();

const naturalWidth = (port) => port.querySelector("svg").viewBox.baseVal.width;

/** The scale at which all of a graph's width is in sight. */
const fitting = (port) => Math.min(1, port.clientWidth / naturalWidth(port));

function setScale(port, scale) {
  views.get(port.dataset.graph).scale = scale;
  port.querySelector("svg").style.width = `${Math.floor(naturalWidth(port) * scale)}px`;
}

/** Zooms about a point of the port, or else its middle. */
function zoom(port, factor, x = port.clientWidth / 2, y = port.clientHeight / 2) {
  const old = views.get(port.dataset.graph).scale;
  const scale = Math.max(ZOOM.least, Math.min(ZOOM.most, old * factor));
  const [left, top] = [port.scrollLeft + x, port.scrollTop + y];
  setScale(port, scale);
  port.scrollTo((left * scale) / old - x, (top * scale) / old - y);
}

/** @param {WheelEvent} turn */
function zoomByWheel(turn) {
  if (!turn.ctrlKey && !turn.metaKey) return;
  turn.preventDefault();
  const box = turn.currentTarget.getBoundingClientRect();
  const factor = Math.exp(-Math.max(-50, Math.min(50, turn.deltaY)) / 200);
  zoom(turn.currentTarget, factor, turn.clientX - box.left, turn.clientY - box.top);
}

/** A finger scrolls by itself. @param {PointerEvent} press */
function pan(press) {
  const port = press.currentTarget;
  if (press.pointerType !== "mouse" || press.button !== 0 || press.target === port) return;
  const [left, top, drag] = [port.scrollLeft, port.scrollTop, new AbortController()];
  const move = ({ clientX, clientY, pointerId }) => {
    const [x, y] = [clientX - press.clientX, clientY - press.clientY];
    if (Math.hypot(x, y) > DRAG) port.setPointerCapture(pointerId);
    if (port.hasPointerCapture(pointerId)) port.scrollTo(left - x, top - y);
  };
  addEventListener("pointermove", move, { signal: drag.signal });
  addEventListener("pointerup", () => drag.abort(), { signal: drag.signal });
}

/** A copy of one of the page's graphs, or null if it has none of that name. @param {string} name */
function drawing(name) {
  const template = byId(`graph-${name}`);
  if (!template) return null;
  const attributes = { class: "port", tabindex: 0, "data-graph": name, "data-key": name };
  const port = html(
    "div",
    { ...attributes, wheel: zoomByWheel, pointerdown: pan },
    template.content.cloneNode(true),
  );
  const control = (title, label, click) =>
    fill(button(`${name} ${title}`, "", click), { title, "aria-label": title }, [label]);
  const controls = [
    control("Zoom out", "−", () => zoom(port, 1 / ZOOM.step)),
    control("Zoom in", "+", () => zoom(port, ZOOM.step)),
    control("Fit", "Fit", () => setScale(port, fitting(port))),
  ];
  return html("div", { class: "drawing" }, html("div", { class: "zoom" }, controls), port);
}

const ports = () => byId("panel").querySelectorAll(".port");

function rememberViews() {
  for (const port of ports()) {
    Object.assign(views.get(port.dataset.graph), { left: port.scrollLeft, top: port.scrollTop });
  }
}

/** Puts each graph back as it was. If other states are lit, it goes to the innermost. */
function restoreViews() {
  for (const port of ports()) {
    const scale = Math.max(ZOOM.readable, fitting(port));
    const view = views.get(port.dataset.graph) ?? { scale, left: 0, top: 0 };
    views.set(port.dataset.graph, view);
    setScale(port, view.scale);
    port.scrollTo(view.left, view.top);
    const active = [...port.querySelectorAll(".state.active")];
    const lit = active.map((shape) => shape.dataset.state).join();
    if (active.length > 0 && lit !== view.lit) centre(port, active.at(-1));
    view.lit = lit;
  }
}

function centre(port, shape) {
  const [box, view] = [shape.getBoundingClientRect(), port.getBoundingClientRect()];
  port.scrollLeft += box.left + box.width / 2 - view.left - view.width / 2;
  port.scrollTop += box.top + box.height / 2 - view.top - view.height / 2;
}
