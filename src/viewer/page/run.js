// The recording, and questions about it. `recording.rs` defines its shape.

const run = JSON.parse(byId("recording").textContent);
const entitiesByName = new Map(run.entities.map((entity) => [entity.name, entity]));
const writes = run.writes.map(([id, cause, frame, entity, field, writer, place, how, value]) => ({
  kind: how === 2 ? "follows" : "write",
  id,
  cause: cause ?? undefined,
  frame,
  entity: run.names[entity],
  field: run.names[field],
  writer: run.names[writer],
  place: place ?? undefined,
  text: `${run.names[field]} = ${value}${how === 1 ? " (base)" : ""}`,
}));
/** All that can be asked about. */
const happenings = run.events.concat(writes);
const eventsById = new Map();
happenings.forEach((event, index) => {
  event.index = index;
  if (event.id) eventsById.set(event.id, event);
});
const faults = run.events.filter((event) => event.kind === "fault" || event.kind === "halt");

/** How many of a sorted list's first items pass a test. @param {Array} list @param {Function} passes */
function countWhile(list, passes) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(list[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** At most so many items around a position, after the position of the first. */
function windowOf(list, position, most) {
  const first = Math.max(0, Math.min(position - Math.floor(most / 3), list.length - most));
  return [first, list.slice(first, first + most)];
}

/** The last change in a track by the end of a frame, as [frame, value]. @param {number} frame */
const changeAt = (track, frame) => track[countWhile(track, (change) => change[0] <= frame) - 1];

/** @param {number} frame */
const valueAt = (track, frame) => changeAt(track, frame)?.[1];

/** @param {number} frame */
const existsAt = (entity, frame) => entity.born <= frame && frame < (entity.gone ?? Infinity);

/** How many events there have been by the end of a frame. @param {number} frame */
const eventsThrough = (frame) => countWhile(run.events, (event) => event.frame <= frame);

/** @param {number} frame */
const eventsIn = (frame) => run.events.slice(eventsThrough(frame - 1), eventsThrough(frame));

/** @param {number} frames */
const seconds = (frames) => `${Number((frames / run.tick_rate).toFixed(3))}s`;

/** The active leaves of an entity's part, as [number, name]. @param {number} frame */
function leavesAt(part, frame) {
  const { states } = run.components[part.component];
  const active = valueAt(part.states, frame) ?? [];
  return active.filter((state) => states[state][1]).map((state) => [state, states[state][0]]);
}

/**
 * The last transition before an event's index that entered a state.
 * @param {string} name @param {number} component @param {number} state @param {number} before
 */
function lastEntry(name, component, state, before) {
  for (let index = before - 1; index >= 0; index--) {
    const { kind, entity, states } = run.events[index];
    const isOwn = kind === "transition" && entity === name && states[0] === component;
    if (isOwn && states[1].includes(state)) return run.events[index];
  }
  return undefined;
}

/** The event or the write behind one, if it is in the recording. */
const causeOf = (event) => eventsById.get(event.cause);
