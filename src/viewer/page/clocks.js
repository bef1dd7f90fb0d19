// Clocks and countdowns, which run evenly between the entries of their tracks.

/** Units of time in a frame, and so the rate and the speed of an ordinary clock. */
const FRAME = 1e6;

/** @param {number} frame */
function clockAt(track, frame) {
  const [since, clock] = changeAt(track, frame) ?? [frame, { time: 0, rate: FRAME, speed: FRAME }];
  return { ...clock, time: clock.time + clock.rate * (frame - since) };
}

/** Whether a clock keeps real time for the whole run. */
const isOrdinary = (track) =>
  track.every(
    ([since, { time, rate, speed }]) => time === since * FRAME && rate === FRAME && speed === FRAME,
  );

/** A line on the clock of an entity or of the run's world, unless there is nothing to say. */
function clockLine({ clock, own_clock }) {
  if (isOrdinary(clock) && !own_clock) return null;
  const { time, rate, speed, paused } = clockAt(clock, state.frame);
  const notes = [
    `time ${seconds(time / FRAME)}`,
    `rate ${rate / FRAME}`,
    speed !== FRAME && `speed ${speed / FRAME}`,
    paused && "paused",
    own_clock && "own_clock",
  ];
  return html("p", { class: "quiet own-time" }, notes.filter(Boolean).join(" · "));
}

/** `paused` or `×0.5`, for a clock that does not run at rate 1. @param {number} rate */
const pace = (rate) => (rate === FRAME ? "" : rate === 0 ? "paused" : `×${rate / FRAME}`);

/** The time left to something on its own clock, and the frames that takes at the present rate. */
function countdownAt({ countdown }, frame) {
  const [since, { left: atFirst, rate }] = changeAt(countdown, frame);
  const left = Math.max(0, atFirst - rate * (frame - since));
  return { left, rate, frames: rate === 0 ? Infinity : Math.ceil(left / rate) };
}
