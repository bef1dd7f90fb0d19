// Why something happened: from an event to its cause, and on to that one's.

/** Links that are shown. A relay can go back to the start of the run. */
const LONGEST_STORY = 40;

/** A place's line, with the place marked. @param {number | undefined} place */
function source(place) {
  if (place === undefined) return null;
  const { name, text } = run.places[place];
  return html(
    "code",
    { class: "source" },
    quiet(name),
    text[0],
    html("mark", {}, text[1]),
    text[2],
  );
}

/** Names the writer of a field, unless that is the field's own entity. */
const byOther = ({ writer, entity }) => writer && writer !== entity && `by ${writer}`;

/** What an event says, after its kind. */
function wording(event) {
  const who = event.entity && html("b", {}, `${event.entity} `);
  const writer = byOther(event) && ` ${byOther(event)}`;
  return [html("span", { class: "kind" }, event.kind), who, event.text, writer];
}

const moment = (frame) => html("span", { class: "quiet when" }, `at ${seconds(frame)}`);

/** What is said of a cause that is no event. @param {number | string | undefined} cause */
function beginning(cause) {
  if (cause === "start") return "This is part of the world's start.";
  if (cause === "update") return "This ran in the frame's update.";
  return cause ? "What led to this is not in the recording." : "What led to this is not known.";
}

/** The ways on from a condition that has several possible causes. */
function fork(causes) {
  const branches = causes.map((cause) => {
    const event = eventsById.get(cause);
    if (!event) return remark(beginning(cause));
    const follow = () => explain(event);
    return button(`fork ${cause}`, "row branch", follow, wording(event), " ", moment(event.frame));
  });
  return [remark("Any of these may have made it true:"), ...branches];
}

function ending(last) {
  const further = causeOf(last);
  if (further) return button("further", "row quiet", () => explain(further), "Go further back");
  if (last.condition?.causes.length > 1) return fork(last.condition.causes);
  if (last.kind === "command" && !last.cause)
    return remark("It comes from the script, or was queued before the recording began.");
  return remark(beginning(last.cause));
}

function storyLink(event) {
  // A delivery's place is that of its send, which comes next.
  const isRepeated = causeOf(event)?.place === event.place;
  const click = () => choose({ frame: event.frame, entity: event.entity ?? state.entity });
  const handlers = (event.delivery?.handlers ?? []).map((place) =>
    html("div", { class: "handler" }, remark("Its handler:"), source(place)),
  );
  const doubt =
    event.condition?.partial &&
    remark("It also depends on something that is not recorded, such as the time or a query.");
  const words = [...wording(event), " ", moment(event.frame)];
  return html(
    "li",
    {},
    button(`link ${event.index}`, `row ${event.kind}`, click, words),
    !isRepeated && source(event.place),
    handlers,
    doubt,
  );
}

/** The chain behind an event, or behind a state whose entry was not recorded. */
function story(first) {
  const links = [];
  for (let link = first; link && links.length < LONGEST_STORY; link = causeOf(link)) {
    links.push(link);
  }
  const end = first ? ending(links.at(-1)) : remark(beginning(undefined));
  const close = button("close", "close", () => choose({ event: undefined }), "×");
  close.setAttribute("aria-label", "Close");
  return [close, html("h2", {}, "Why?"), html("ol", {}, links.map(storyLink), html("li", {}, end))];
}
