//! What is pending, and the queue of commands, under the new files.

use super::notes::Notes;
use super::{Rebuild, alarms, clocks};
use crate::program::Route;
use crate::run::{Call, Dispatch, Flow, Task};
use crate::save::changes::brief;
use crate::save::matching::{Retyping, Source};
use crate::save::snapshot::{self, Datum, Due, Holder, Thing};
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
    let mut pending: Vec<&Due> = rebuild.snapshot.pending.iter().collect();
    if rebuild.snapshot.tick_rate != rebuild.program.clock.tick_rate {
        // What rounding brings together keeps the order in which it was due.
        pending.sort_by_cached_key(|due| rebuild.snapshot.time_left(due));
    }
    // Every value must have been seen before it is known which timers are held.
    let tasks = pending.iter().filter_map(|due| task(rebuild, &due.task));
    let mut tasks = tasks.collect::<Vec<Option<(u64, Task)>>>().into_iter();
    for due in pending {
        let (keeper, time) = clocks::schedule(rebuild, due);
        if let snapshot::Task::Alarm {
            entity,
            component,
            alarm,
        } = due.task
        {
            alarms::restore(rebuild, (entity, component), alarm, time);
            rebuild.grow(TimerQueue::BYTES_PER_TIMER)?;
        } else if let Some((id, task)) = tasks.next().flatten() {
            rebuild.machine.restore_task(
                (id, &task),
                (keeper, time),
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

/// `None` for an alarm, and `Some(None)` for a task that has vanished.
fn task(rebuild: &mut Rebuild, saved: &snapshot::Task) -> Option<Option<(u64, Task)>> {
    let catalog = &rebuild.snapshot.catalog;
    Some(match saved {
        snapshot::Task::Alarm { .. } => return None,
        snapshot::Task::Telegram(telegram) => {
            let name = brief(&catalog.messages[telegram.message as usize].name);
            let cause = Thing::Message(telegram.message);
            let dispatch = restore_telegram(rebuild, telegram)
                .map_err(|why| rebuild.lost(0, format!("a pending `{name}`, {why}"), [cause]));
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
            let cause = saved.function.map(Thing::Function);
            let call =
                call(rebuild, saved).map_err(|why| rebuild.lost(saved.entity, lost(why), cause));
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
            [Thing::Field(Holder::Message(saved.message), at as u32)],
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
