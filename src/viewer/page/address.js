// What is being looked at. The address keeps it, for sharing and for the browser's Back.

/** For `event`: a state whose entry is not in the recording. */
const UNRECORDED = -1;
/** Milliseconds between changes to the address. Browsers refuse one that changes too often. */
const ADDRESS_PERIOD = 400;
/** The parts of the state that are text, each of which has a control of that ID. */
const TEXT_FILTERS = ["find", "message", "party"];

/** `entity` is a name, or empty for the world. `event` is the index of what is explained. */
const state = {};
let addressTimer;

function address() {
  const isSaid = ([, value]) => value !== undefined && value !== "" && value !== false;
  return `#${new URLSearchParams(Object.entries(state).filter(isSaid))}`;
}

function updateAddress() {
  addressTimer = clearTimeout(addressTimer);
  if (location.hash !== address()) history.replaceState(null, "", address());
}

function updateAddressSoon() {
  addressTimer ??= setTimeout(updateAddress, ADDRESS_PERIOD);
}

/** Makes a change that Back undoes. @param {Function} change */
function navigate(change) {
  updateAddress();
  change();
  if (location.hash !== address()) history.pushState(null, "", address());
}

function stateInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const hasStates = (entity) =>
    entity.parts.some((part) => run.components[part.component].states.length > 1);
  const first = given.has("frame") ? undefined : (run.entities.find(hasStates) ?? run.entities[0]);
  return {
    frame: Number(given.get("frame")),
    entity: given.get("entity") ?? first?.name ?? "",
    tab: Object.hasOwn(PANELS, given.get("tab")) ? given.get("tab") : "Entity",
    event: given.has("event") ? Number(given.get("event")) : undefined,
    field: given.get("field") ?? "",
    handled: given.has("handled"),
    ...Object.fromEntries(TEXT_FILTERS.map((name) => [name, given.get(name) ?? ""])),
  };
}
