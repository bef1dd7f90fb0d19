//! Running the real engine, and observing it.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::fact::{Alarm, Event, Fact, Frame, Recorder, Stage, Topic};
use super::is_large;
use crate::api::World;
use crate::program::{MessageId, Program, StateId};
use crate::run::{Engine, Jit, Output, StandIns, Task, View};
use crate::state::layout::TimerKind;
use crate::state::{self, Exporter, Instance, Progress, REAL_TIME, audit};
use crate::value::EntityRef;
use crate::{save, terminal};

/// A way to run the engine. None may change what a world does.
#[derive(Clone, Copy, Debug)]
pub(super) enum Variant {
    Plain,
    /// The trace turns several shortcuts off.
    Traced,
    /// Every function is compiled before its first call.
    Native,
    TracedNative,
}

impl Variant {
    pub const ALL: [Variant; 4] = [
        Variant::Plain,
        Variant::Traced,
        Variant::Native,
        Variant::TracedNative,
    ];
}

/// An engine that has not started.
pub(super) fn configure(world: &World, variant: Variant) -> Engine {
    let mut engine = world.engine();
    engine.state.entities.seed(world.program.seed);
    engine.outbox.reports_spawns = true;
    engine.outbox.tracing = matches!(variant, Variant::Traced | Variant::TracedNative);
    engine.jit = match variant {
        Variant::Plain | Variant::Traced => Jit::Off,
        Variant::Native | Variant::TracedNative => Jit::Eager,
    };
    engine
}

/// All that one frame of the engine shows.
#[derive(Debug, PartialEq)]
pub(super) struct Observation<'p> {
    pub number: u64,
    /// What the reference has too.
    pub frame: Frame<'p>,
    /// All the output but the trace, word for word.
    pub output: Vec<String>,
    /// Of all that a save holds.
    pub hash: Option<u64>,
    /// The objects that have leaked, or that have more holders than they count.
    pub miscounted: Vec<String>,
    /// What only native code must match too: the trace, the steps that are left, and any halt.
    pub details: Vec<String>,
}

/// Runs some frames, or as far as a halt. A large world is observed only after the last.
pub(super) fn run<'p>(
    world: &'p World,
    engine: &mut Engine,
    frames: RangeInclusive<u64>,
) -> Vec<Observation<'p>> {
    let mut run = Vec::new();
    for number in frames.clone() {
        if engine.state.halt.is_some() {
            break;
        }
        let advance = if number == 0 {
            terminal::start
        } else {
            terminal::step
        };
        let mut host = StandIns;
        let mut machine = engine.machine(&mut host);
        let (is_halted, steps_left) = (advance(&mut machine).is_err(), machine.allowance());
        assert_eq!(is_halted, engine.state.halt.is_some());
        if is_halted || number == *frames.end() || !is_large(world) {
            run.push(observe(&world.program, engine, steps_left));
        }
    }
    run
}

fn observe<'p>(program: &'p Program, engine: &mut Engine, steps_left: usize) -> Observation<'p> {
    let mut output = VecDeque::new();
    engine.take_output(&mut output);
    let mut details: Vec<String> = output.iter().map(|it| format!("{it:?}")).collect();
    details.push(format!("{steps_left} steps left, {:?}", engine.state.halt));
    output.retain(|it| !matches!(it, Output::Trace(_)));
    let event = |output: &Output| match output {
        Output::Print(line) => Some(Event::Print(line.clone())),
        Output::Fault(fault) => Some(Event::Fault(fault.span, fault.entity.clone())),
        _ => None,
    };
    let view = engine.state.halt.is_none().then(|| engine.view());
    Observation {
        number: engine.state.frame(),
        frame: Frame {
            events: output.iter().filter_map(event).collect(),
            state: view.map(|view| facts(program, view)),
        },
        output: output.iter().map(|it| format!("{it:?}")).collect(),
        hash: view.map(save::hash),
        miscounted: view.map_or(Vec::new(), |view| {
            audit::miscounted(program, view.layout, view.state)
        }),
        details,
    }
}

fn facts<'p>(program: &'p Program, view: View) -> Vec<Fact<'p>> {
    let entities = &view.state.entities;
    let number = |entity| match entities.exists(entity) {
        true => EntityRef(entities.age(entity) + 1),
        false => EntityRef::NONE,
    };
    let mut out = Recorder::new(program, &number, view.state.timers.ids());
    let (root, everyone) = (entities.record(EntityRef::NONE), entities.by_age());
    out.random(EntityRef::NONE, &root.stream, root.offspring);
    clock(view, EntityRef::NONE, &mut out);
    for field in program.names.globals.ids() {
        let value = view.read(view.globals(), field, &mut Exporter::unlimited());
        out.field(EntityRef::NONE, field, &value);
    }
    for &entity in &everyone {
        let record = entities.record(entity);
        out.entity(
            entity,
            view.name(entity),
            entities.parent(entity),
            record.order,
        );
        out.random(entity, &record.stream, record.offspring);
        clock(view, entity, &mut out);
        for component in view.components(entity) {
            instance(
                view,
                view.state.instance(entity, component).unwrap(),
                &mut out,
            );
        }
    }
    subscriptions(view, &everyone, &mut out);
    timers(view, &mut out);
    out.finish()
}

fn clock(view: View, owner: EntityRef, out: &mut Recorder) {
    let (clock, (speed, is_paused)) = (view.state.clock_of(owner), view.state.speed_of(owner));
    out.clock(owner, [clock.reading, clock.rate, speed], is_paused);
}

fn scripts(view: View, at: Instance, out: &mut Recorder) {
    for state in [StateId::ROOT].into_iter().chain(view.active_states(at)) {
        if view.program[at.component].state(state).script.is_none() {
            continue;
        }
        let stage = match view.state.progress(view.layout, at, state) {
            Progress::Idle => continue,
            Progress::Waiting(position) => Stage::Waiting(position),
            Progress::Finished => Stage::Finished,
            Progress::Failed => Stage::Failed,
        };
        let locals = view.kept(at, state, &mut Exporter::unlimited());
        out.script((at.entity, at.component), state, stage, &locals);
    }
}

fn instance(view: View, at: Instance, out: &mut Recorder) {
    let component = &view.program[at.component];
    out.states(
        at.entity,
        at.component,
        StateId::ROOT,
        view.active_states(at),
    );
    let memories = view
        .state
        .memories
        .range((at.row, StateId::ROOT)..(at.row + 1, StateId::ROOT));
    for (&(_, owner), states) in memories {
        if component.state(owner).kind.is_history() {
            out.states(at.entity, at.component, owner, states.iter().copied());
        }
    }
    scripts(view, at, out);
    let exporter = &mut Exporter::unlimited();
    for field in component.fields.ids() {
        out.field(at.entity, field, &view.read(at, field, exporter));
        if view.program[field].is_modified {
            out.base(at.entity, field, &view.read_stored(at, field, exporter));
        }
    }
}

fn subscriptions(view: View, everyone: &[EntityRef], out: &mut Recorder) {
    let messages = (0..view.program.messages.len()).map(MessageId::from);
    let listened = messages
        .clone()
        .map(|id| (Topic::Listen(id), state::Topic::Listen(id)));
    let provided = messages.map(|id| (Topic::Provide(id), state::Topic::Provide(id)));
    let observed = everyone
        .iter()
        .map(|&id| (Topic::Observe(id), state::Topic::Observe(id)));
    let all = &view.state.subscriptions;
    for (topic, key) in listened.chain(provided).chain(observed) {
        for place in all.subscribers(key) {
            for (holder, serial) in all.holders(place.entity, key) {
                if serial == place.serial {
                    out.subscription(topic, place.entity, holder);
                }
            }
        }
    }
}

/// In the order that they were set.
fn timers(view: View, out: &mut Recorder) {
    let state = view.state;
    let mut alarms: Vec<_> = view.state_timers(|_| true).collect();
    alarms.sort_by_key(|(alarm, _)| alarm.number);
    let mut alarms = alarms.into_iter().peekable();
    let mut record_alarms = |before: u64, out: &mut Recorder| {
        while let Some((alarm, at)) = alarms.next_if(|(it, _)| it.number < before) {
            let site = view.layout.timers[alarm.timer];
            let kind = match site.kind {
                TimerKind::Handlers(position) => Alarm::Handlers(position),
                TimerKind::Retry(position) => Alarm::Retry(position),
                TimerKind::Wait => Alarm::Wait,
                TimerKind::Expiry => Alarm::Expiry,
            };
            let left = alarm.due - state.time_of(at.entity);
            out.alarm(left, (at.entity, at.component), site.state, kind);
        }
    };
    let mut all = view.all_pending(&mut Exporter::unlimited());
    all.sort_by_key(|pending| pending.number);
    let living = state.timers.living_keepers(&state.entities);
    for pending in all {
        record_alarms(pending.number, out);
        let keeper = living(pending.keeper);
        let left = pending.due - state.time_of(keeper);
        let timing = (pending.id, left, (keeper != REAL_TIME).then_some(keeper));
        match pending.task {
            Task::Call(call) => {
                out.call(timing, (call.function, call.entity), &call.args, call.every)
            }
            Task::Telegram(it) => {
                out.telegram(
                    timing,
                    it.message,
                    &it.payload,
                    (it.sender, it.route),
                    it.receipt,
                );
            }
        }
    }
    record_alarms(u64::MAX, out);
}
