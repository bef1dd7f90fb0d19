//! What is pending, and the queue of commands, under the new files.

use super::notes::Notes;
use super::{Rebuild, charts};
use crate::program::Route;
use crate::run::rules::resume;
use crate::run::{Call, Dispatch, Flow, Task};
use crate::save::changes::brief;
use crate::save::matching::{Retyping, Source, Timer};
use crate::save::snapshot::{self, Datum, Who};
use crate::state::{Cause, LinePiece, QueuedLine, TimerQueue};
use crate::value::{EntityRef, Type, Value};

/// Why something pending has vanished.
type Unfit = &'static str;

pub(super) fn restore_pending(rebuild: &mut Rebuild) -> Flow {
    for line in &rebuild.snapshot.commands {
        let pieces = line
            .pieces
            .iter()
            .map(|(text, datum)| piece(rebuild, text, *datum))
            .collect();
        let span = rebuild.values.span(line.place);
        rebuild
            .machine
            .state
            .commands
            .push_back(QueuedLine { pieces, span });
    }
    // Every value must have been seen before it is known which timers are held.
    let tasks = rebuild
        .snapshot
        .pending
        .iter()
        .filter_map(|due| task(rebuild, &due.task));
    let mut tasks = tasks.collect::<Vec<Option<(u64, Task)>>>().into_iter();
    let soonest = rebuild.machine.state.now() + 1;
    for due in &rebuild.snapshot.pending {
        let time = rebuild.values.rescale(due.time).max(soonest);
        if let snapshot::Task::StateTimer {
            entity,
            component,
            timer,
        } = due.task
        {
            arm(rebuild, entity, component, timer, time);
            rebuild.grow(TimerQueue::BYTES_PER_TIMER)?;
        } else if let Some((id, task)) = tasks.next().flatten() {
            rebuild.machine.restore_task(
                (id, &task),
                (crate::value::EntityRef::NONE, time),
                rebuild.values.timers.contains(&id),
                &mut rebuild.importer,
            )?;
            rebuild.grow(TimerQueue::BYTES_PER_JOB)?;
        }
    }
    Ok(())
}

fn piece(rebuild: &mut Rebuild, printed: &str, datum: Option<Datum>) -> LinePiece {
    let Some(datum) = datum else {
        return LinePiece::Text(printed.into());
    };
    // Each part of a value prints as something, so a true one is no larger than its text.
    let is_plausible = !matches!(datum, Datum::Object(at) if rebuild.saved.weights[at as usize] > printed.len() as u64 + 1);
    let value = is_plausible
        .then(|| rebuild.values.fit_whole(datum, &Type::Unknown).ok())
        .flatten()
        .filter(|fitted| !fitted.notes.has_loss());
    LinePiece::Data(
        value.map_or_else(|| Value::text(printed), |fitted| fitted.value),
        printed.to_owned(),
    )
}

/// A timer goes on if its state is still active. Those that are new have been seen to.
fn arm(rebuild: &mut Rebuild, who: Who, component: u32, timer: u32, time: i64) {
    let (entity, saved) = (
        rebuild.entity(who),
        &rebuild.snapshot.catalog.components[component as usize],
    );
    let Some(matched) = &rebuild.matches.components[component as usize] else {
        return;
    };
    let is_new = rebuild
        .additions
        .get(&who)
        .is_some_and(|added| added.components.contains(&matched.id));
    let Some(at) = rebuild
        .machine
        .state
        .instance(entity, matched.id)
        .filter(|_| !is_new)
    else {
        return;
    };
    let (fate, timer) = (
        matched.timers.fates[timer as usize],
        &saved.timers[timer as usize],
    );
    // The loss of its state has been told.
    let Some(state) = matched.states[timer.state as usize] else {
        return;
    };
    let parts = &rebuild.snapshot.entities[who as usize - 1].parts;
    let part = parts.binary_search_by_key(&component, |part| part.component);
    if !part.is_ok_and(|found| matched.goes_on(&parts[found], timer.state)) {
        return;
    }
    let machine = &mut rebuild.machine;
    match fate {
        Timer::Kept(position) => return resume::rearm(machine, at, state, position, time),
        Timer::Edited(position) if machine.state.active(machine.layout, at).contains(state) => {
            charts::arm_afresh(rebuild, who, (matched.id, state, position));
        }
        Timer::Edited(_) | Timer::Gone => {}
    }
    let (key, state) = (brief(&timer.key), saved.state_name(timer.state));
    let text = format!("the timer `{key}` of `{state}` is no longer declared");
    rebuild.changed(who, text);
}

/// `None` for a state timer, and `Some(None)` for a task that has vanished.
fn task(rebuild: &mut Rebuild, saved: &snapshot::Task) -> Option<Option<(u64, Task)>> {
    let catalog = &rebuild.snapshot.catalog;
    Some(match saved {
        snapshot::Task::StateTimer { .. } => return None,
        snapshot::Task::Telegram(telegram) => {
            let name = brief(&catalog.messages[telegram.message as usize].name);
            let dispatch = restore_telegram(rebuild, telegram)
                .map_err(|why| rebuild.lost(0, format!("a pending `{name}`, {why}")));
            dispatch
                .ok()
                .map(|dispatch| (telegram.id, Task::Telegram(dispatch)))
        }
        snapshot::Task::Call(saved) => {
            let lost = |why: Unfit| {
                format!(
                    "a pending call of `{}`, {why}",
                    catalog.function_name(saved.function)
                )
            };
            let call = call(rebuild, saved).map_err(|why| rebuild.lost(saved.entity, lost(why)));
            call.ok().map(|call| (saved.id, Task::Call(call)))
        }
    })
}

fn restore_telegram(rebuild: &mut Rebuild, saved: &snapshot::Telegram) -> Result<Dispatch, Unfit> {
    let (message, fields) = rebuild.matches.messages[saved.message as usize]
        .as_ref()
        .ok_or("which is no longer declared")?;
    let (mut values, mut notes) = (Vec::new(), Notes::default());
    for &(id, source) in &fields.sources {
        let field = &rebuild.program[id];
        let value = match source {
            Source::New if !field.required => continue,
            Source::Saved {
                at,
                ty: Retyping::Same | Retyping::Widened,
            } => rebuild.values.fit_whole(saved.fields[at], &field.ty).ok(),
            _ => None,
        };
        let fitted = value.ok_or("whose fields no longer fit")?;
        notes.extend(&fitted.notes);
        values.push((id, fitted.value));
    }
    let name = &rebuild.program[*message].declared.name;
    rebuild.tell(0, &notes, |_| format!("a pending `{name}`"));
    for (id, value) in &mut values {
        let (field, message) = (
            &rebuild.program[*id],
            &rebuild.program[*message].declared.name,
        );
        if let Some(bound) = field.passed_bound(value) {
            *value = bound.clone();
            let field = &field.declared.name;
            let text =
                format!("the field `{field}` of a pending `{message}` is clamped to its new range");
            rebuild.changed(0, text);
        }
    }
    let declared = &rebuild.snapshot.catalog.messages[saved.message as usize];
    for &at in &fields.dropped {
        rebuild.lost(
            0,
            format!(
                "the field `{}` of a pending `{}`",
                brief(&declared.fields[at].name),
                brief(&declared.name)
            ),
        );
    }
    let span = rebuild
        .values
        .span(saved.place)
        .unwrap_or(rebuild.program[*message].declared.span);
    let route = match saved.route {
        snapshot::Route::Direct(to) => Route::Direct(rebuild.entity(to)),
        snapshot::Route::Broadcast => Route::Broadcast,
        snapshot::Route::Notify => Route::Notify,
        snapshot::Route::Cascade(top) => Route::Cascade(rebuild.entity(top)),
    };
    Ok(Dispatch {
        sender: rebuild.entity(saved.sender),
        receipt: saved.receipt,
        ..Dispatch::new(
            *message,
            route,
            rebuild.program.message_fields(*message, values),
            span,
        )
    })
}

fn call(rebuild: &mut Rebuild, saved: &snapshot::Call) -> Result<Call, Unfit> {
    let function = saved
        .function
        .map(|at| rebuild.matches.functions[at as usize].ok_or("which is no longer declared"))
        .transpose()?;
    let declared = function.map(|id| &rebuild.program[id]);
    let entity = match declared.and_then(|declared| declared.component) {
        Some(owner) => {
            rebuild
                .machine
                .state
                .instance(rebuild.entity(saved.entity), owner)
                .ok_or("whose owner has gone")?
                .entity
        }
        None => EntityRef::NONE,
    };
    let types = declared.map_or(vec![Type::Unknown], |declared| declared.signature().params);
    let (mut args, mut notes) = (Vec::new(), Notes::default());
    let unfit = "whose arguments no longer fit";
    for (&arg, ty) in saved.args.iter().zip(&types) {
        let fitted = rebuild.values.fit_whole(arg, ty).or(Err(unfit))?;
        notes.extend(&fitted.notes);
        args.push(fitted.value);
    }
    if let Some(id) = function {
        args.extend(rebuild.program.default_arguments(id, saved.args.len()));
    }
    if args.len() != types.len() || saved.args.len() > types.len() {
        return Err(unfit);
    }
    rebuild.tell(saved.entity, &notes, |rebuild| {
        let name = rebuild.snapshot.catalog.function_name(saved.function);
        format!("a pending call of `{name}`")
    });
    let fallback = declared.map(|declared| declared.declared.span);
    Ok(Call {
        function,
        entity,
        args,
        every: saved.every.map(|period| rebuild.values.rescale(period)),
        span: rebuild
            .values
            .span(saved.place)
            .or(fallback)
            .unwrap_or_default(),
        cause: Cause::default(),
    })
}
