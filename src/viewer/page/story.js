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

/** What an event says, after its kind. */
function wording(event) {
  const who = event.entity && html("b", {}, `${event.entity} `);
  return [html("span", { class: "kind" }, event.kind), who, event.text];
}

/** The fields of an event's entity that changed in its frame, as text. */
function changesAround(event) {
  const parts = entitiesByName.get(event.entity)?.parts ?? [];
  return parts.flatMap((part) => {
    const changed = part.fields.filter(
      ({ values }) => changeAt(values, event.frame)?.[0] === event.frame,
    );
    const owner = run.components[part.component].name;
    return changed.map(({ name, values }) => `${owner}.${name} = ${valueAt(values, event.frame)}`);
  });
}

/** What is known of an event that has no recorded cause. */
function beginning(event) {
  if (event.cause) return "What led to this is not in the recording.";
  if (event.kind === "command") return "A command runs at the end of a frame.";
  if (event.kind === "timer") return "It was armed when its component was attached.";
  if (event.id === undefined) return null;
  if (event.frame === 0) return "This is part of the world's start.";
  if (event.kind !== "transition" && event.kind !== "script")
    return "This ran in the frame's update.";
  const changes = changesAround(event).slice(0, 8);
  const changed = changes.length > 0 ? ` In that frame: ${changes.join(", ")}.` : "";
  return `An update led to this, or its condition came true.${changed}`;
}

function storyLink(event) {
  // A delivery's place is that of its send, which comes next.
  const isRepeated = causeOf(event)?.place === event.place;
  const when = html("span", { class: "quiet when" }, `at ${seconds(event.frame)}`);
  const click = () => show({ frame: event.frame, entity: event.entity ?? state.entity });
  return html(
    "li",
    {},
    html("button", { class: `row ${event.kind}`, click }, wording(event), " ", when),
    !isRepeated && source(event.place),
  );
}

function story(first) {
  const links = [first];
  for (let cause = causeOf(first); cause && links.length < LONGEST_STORY; cause = causeOf(cause)) {
    links.push(cause);
  }
  const last = links.at(-1);
  const further = causeOf(last);
  const ending = further
    ? html(
        "button",
        { class: "row quiet", click: () => show({ event: further.index }) },
        "Go further back",
      )
    : beginning(last) && remark(beginning(last));
  const close = { class: "close", "aria-label": "Close", click: () => show({ event: undefined }) };
  return [
    html("button", close, "×"),
    html("h2", {}, "Why?"),
    html("ol", {}, links.map(storyLink), ending && html("li", {}, ending)),
  ];
}
