//! What the trace says of scripts, clocks and modifiers.

use crate::diagnostic::Span;
use crate::program::{Modifier, Scale, Scaled, StateId};
use crate::run::{Flow, Machine, Subject, TraceKind, View};
use crate::state::{Exporter, Instance, Progress};
use crate::value::EntityRef;

/// Elements of a modified value that a line shows.
const SHOWN: usize = 100;

/// Adds a line that is not the cause of what follows.
fn aside(
    machine: &mut Machine,
    kind: TraceKind,
    entity: EntityRef,
    span: &Span,
    describe: impl FnOnce(View) -> (String, Subject),
) -> Flow {
    let outer = machine.cause;
    machine.trace(kind, entity, span, describe)?;
    machine.cause = outer;
    Ok(())
}

/// `mission.intro: starts`
fn about(view: View, at: Instance, state: StateId, words: &str) -> String {
    format!("{}: {words}", view.program.state_name(at.component, state))
}

fn script_span(view: View, at: Instance, state: StateId) -> Span {
    let script = view.program[at.component].state(state).script.as_ref();
    let whole = script.map(|script| view.program[script.block].span);
    let wait = view.wait(at, state).map(|wait| wait.span);
    wait.or(whole).unwrap_or_default()
}

/// For a script that is about to run.
pub(super) fn script_runs(machine: &mut Machine, at: Instance, state: StateId) -> Flow {
    if !machine.outbox.tracing {
        return Ok(());
    }
    let span = script_span(machine.view(), at, state);
    machine.trace(TraceKind::Script, at.entity, &span, |view| {
        let words = match view.wait(at, state) {
            Some(wait) => format!("goes on from `{}`", wait.text),
            None => "starts".to_owned(),
        };
        (about(view, at, state, &words), Subject::Nothing)
    })
}

/// For a script that has come to a wait or to its end.
pub(super) fn script_rests(machine: &mut Machine, at: Instance, state: StateId) -> Flow {
    if !machine.outbox.tracing {
        return Ok(());
    }
    let view = machine.view();
    let span = script_span(view, at, state);
    if let Some(wait) = view.wait(at, state) {
        let text = about(view, at, state, &format!("stops at `{}`", wait.text));
        let line = (text, Subject::Wait(at.component, state));
        return aside(machine, TraceKind::Script, at.entity, &span, |_| line);
    }
    let text = match machine.state.progress(machine.layout, at, state) {
        Progress::Failed => about(view, at, state, "fails"),
        _ => about(view, at, state, "ends"),
    };
    machine.trace(TraceKind::Script, at.entity, &span, |_| {
        (text, Subject::Nothing)
    })
}

pub(super) fn lasts(machine: &mut Machine, at: Instance, due: i64, span: &Span) -> Flow {
    aside(machine, TraceKind::Clock, at.entity, span, |view| {
        let left = due - view.state.time_of(at.entity);
        let words = format!("lasts {}", view.program.clock.format(left));
        (
            about(view, at, StateId::ROOT, &words),
            Subject::Lasts(at.component),
        )
    })
}

/// For a change to the clock of an entity, or with `NONE` the world's.
pub(in crate::run) fn clock(
    machine: &mut Machine,
    entity: EntityRef,
    span: &Span,
    change: impl FnOnce() -> String,
) -> Flow {
    aside(machine, TraceKind::Clock, entity, span, |view| {
        let whose = if entity == EntityRef::NONE {
            "the world's"
        } else {
            "its"
        };
        let time = view.program.clock.format(view.state.time_of(entity));
        (
            format!("{whose} clock {} at {time}", change()),
            Subject::Nothing,
        )
    })
}

/// For a state whose modifiers and `scales_time` have just begun or ceased to count.
pub(super) fn influence(machine: &mut Machine, at: Instance, id: StateId, counts: bool) -> Flow {
    if !machine.outbox.tracing {
        return Ok(());
    }
    let state = machine.program[at.component].state(id);
    let lead = if counts { "" } else { "no longer " };
    let line = |view: View, words: String| {
        (
            about(view, at, id, &format!("{lead}{words}")),
            Subject::Nothing,
        )
    };
    for modifier in &state.modifiers {
        if let Some(words) = modifies(machine.view(), at.entity, modifier) {
            let span = &modifier.span;
            aside(machine, TraceKind::Modifier, at.entity, span, |view| {
                line(view, words)
            })?;
        }
    }
    for &scale in &state.scales {
        let span = &state.declared.span;
        aside(machine, TraceKind::Clock, at.entity, span, |view| {
            line(view, scales(scale))
        })?;
    }
    Ok(())
}

/// `None` if the field is not there.
fn modifies(view: View, source: EntityRef, modifier: &Modifier) -> Option<String> {
    let (target, whose) = match modifier.is_for_parent {
        true => (view.state.entities.parent(source), "its parent's "),
        false => (source, ""),
    };
    let (id, at) = (modifier.field, view.holder(target, modifier.field)?);
    let value = view.show(&view.read(at, id, &mut Exporter::limited(SHOWN)));
    let base = view.show(&view.read_stored(at, id, &mut Exporter::limited(SHOWN)));
    let field = view.program.field_name(id);
    Some(format!(
        "modifies {whose}{field}, which is now {value} (base {base})"
    ))
}

fn scales(scale: Scale) -> String {
    let whose = match scale.clock {
        Scaled::World => "the world's",
        Scaled::Own => "its own",
        Scaled::Parent => "its parent's",
    };
    format!("scales {whose} time by {}", scale.factor)
}
