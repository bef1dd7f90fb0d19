//! Code for the statements that act on the world. Each hands its operands to a rule.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::constants::constant;
use super::expressions::{evaluate_all, words};
use super::{Lowerer, calls, fields, handlers, loops, text, this, turns};
use crate::builtins;
use crate::program::tree::{Chosen, Deferred, Schedule, Telegram, Term, Verb};
use crate::program::{FieldId, Route, StateId};
use crate::run::code::{Args, Atom, Note, Operand};
use crate::run::rules::fields::Givens;
use crate::run::rules::{self, attach, compact, greeting, messages, removal, spawn, timers, turn};
use crate::run::{Flow, Machine};
use crate::state::{
    Callee, Cause, CompactTelegram, Envelope, Exporter, Payload, ScheduledCall, SendSite, Topic,
    list,
};
use crate::value::{EntityRef, Type, Word};

pub(super) fn verb(lowerer: &mut Lowerer, verb: &Verb, term: &Term) -> Operand {
    let (span, is_wanted) = (term.head_span, term.head_type != Type::Unknown);
    let (pieces, values) = match verb {
        Verb::Command(fragments) => text::pieces(lowerer, fragments, 0),
        _ => (Vec::new(), evaluate_all(lowerer, &verb.operands(), false)),
    };
    lowerer.out.span = span;
    loops::open_turn(lowerer);
    let mut result = Atom::ZERO;
    match *verb {
        Verb::Command(_) => lowerer.out.perform(&words(&values), move |machine, args| {
            rules::text::queue_command(machine, &pieces, args)
        }),
        Verb::Goto(ref target) => {
            let target = target.clone();
            let state = lowerer
                .scope
                .block
                .map_or(StateId::ROOT, |block| block.state);
            let component = lowerer.scope.component.unwrap_or_default();
            lowerer
                .out
                .perform(&[Atom::Named(lowerer.scope.row)], move |machine, args| {
                    turn::request_goto(
                        machine,
                        handlers::instance(machine, component, args),
                        &target,
                        state,
                        args.span,
                    )
                });
        }
        Verb::Listen(message, on) => {
            follow(lowerer, Atom::ZERO, on, move |_| Topic::Listen(message))
        }
        Verb::Observe(_, on) => follow(lowerer, values[0].word(), on, Topic::Observe),
        Verb::Detach(ref component, _) => {
            let (component, values) = choice(component, |id| id.0, &values);
            lowerer
                .out
                .perform(&[values[0].word(), component], |machine, args| {
                    let component = chosen(machine, "detach", args)?;
                    removal::detach(machine, first_entity(machine, args), component, args.span)
                })
        }
        Verb::Attach(ref component, ref given, _) => {
            let choice = choice(component, |id| id.0, &values);
            with_givens(lowerer, choice, given, |machine, givens, args| {
                let (entity, component) = (
                    first_entity(machine, args),
                    chosen(machine, "attach", args)?,
                );
                attach::attach(machine, entity, component, givens, args.span).map(|()| 0)
            });
        }
        Verb::Spawn(ref prefab, ref given, _) => {
            // `check` has seen to the required fields of one that is named.
            let is_checked = prefab.term().is_none();
            let choice = choice(prefab, |id| id.0, &values);
            result = with_givens(lowerer, choice, given, move |machine, givens, args| {
                let (parent, prefab) =
                    (first_entity(machine, args), chosen(machine, "spawn", args)?);
                if !is_checked {
                    spawn::require_fields(machine, prefab, givens, args.span)?;
                }
                Ok(spawn::spawn(machine, prefab, givens, parent, args.span)?.0)
            });
        }
        Verb::Send(ref telegram) => result = send(lowerer, telegram, &values, is_wanted),
        Verb::Schedule(ref call) => result = schedule(lowerer, call, &values, is_wanted),
    }
    lowerer.out.release_all(&values);
    result.into()
}

fn first_entity(machine: &Machine, args: Args) -> EntityRef {
    EntityRef(machine.arguments::<1>(args)[0])
}

/// Starts or ends a subscription.
fn follow(
    lowerer: &mut Lowerer,
    entity: Atom,
    on: bool,
    topic: impl Fn(EntityRef) -> Topic + Send + Sync + 'static,
) {
    let holder = lowerer.scope.component;
    lowerer.out.perform(&[entity], move |machine, args| {
        let topic = topic(first_entity(machine, args));
        if on {
            return greeting::subscribe(machine, machine.this, topic, holder, args.span);
        }
        machine
            .state
            .subscriptions
            .leave(machine.this, topic, holder, &mut machine.state.heap);
        Ok(())
    });
}

/// The word for the prefab or the component that a verb acts on, and the verb's other operands.
fn choice<'v, Id>(
    what: &Chosen<Id>,
    number: fn(&Id) -> u32,
    values: &'v [Operand],
) -> (Atom, &'v [Operand]) {
    match what {
        Chosen::Declared(id) => (Atom::Constant(Word::from(number(id)) + 1), values),
        Chosen::Value(_) => (values[0].word(), &values[1..]),
    }
}

/// That prefab or component, which is a routine's second argument.
fn chosen<Id: From<usize>>(machine: &mut Machine, verb: &str, args: Args) -> Flow<Id> {
    let [_, word] = machine.arguments(args);
    builtins::chosen(word).ok_or_else(|| machine.fault(args.span, format!("cannot {verb} `none`")))
}

/// Runs a rule with values for fields. Its arguments are the entity that follows those, or else
/// `none`, and the choice.
fn with_givens(
    lowerer: &mut Lowerer,
    (choice, values): (Atom, &[Operand]),
    given: &[(FieldId, Term)],
    rule: impl Fn(&mut Machine, Givens, Args) -> Flow<Word> + Send + Sync + 'static,
) -> Atom {
    let mut atoms = vec![
        values.get(given.len()).map_or(Atom::ZERO, Operand::word),
        choice,
    ];
    for ((field, term), value) in given.iter().zip(values) {
        atoms.extend(fields::admit(lowerer, value, term.ty(), *field).atoms);
    }
    let fields: Vec<FieldId> = given.iter().map(|(field, _)| *field).collect();
    lowerer.out.ask(&atoms, move |machine, args| {
        let (fields, at) = (&fields, args.at + 2);
        rule(machine, Givens { fields, at }, args)
    })
}

fn send(lowerer: &mut Lowerer, telegram: &Telegram, values: &[Operand], is_wanted: bool) -> Atom {
    let (program, message, receipt) = (lowerer.program, telegram.message, telegram.receipt);
    let given: BTreeMap<FieldId, &Operand> = telegram
        .values
        .iter()
        .map(|(field, _)| *field)
        .zip(values)
        .collect();
    let mut rest = values[telegram.values.len()..].iter().map(Operand::word);
    let target = telegram.route.target().and_then(|_| rest.next());
    let target = target.unwrap_or(Atom::ZERO);
    let delay = rest.next();
    let mut payload = Vec::new();
    for id in program[message].fields.ids() {
        let value = match given.get(&id) {
            Some(value) => fields::admit(lowerer, value, &program[id].ty, id),
            None => constant(lowerer, &program[id].default, &program[id].ty),
        };
        payload.push((value, &program[id].ty));
    }
    let (route, has_sender) = (telegram.route.to(()), lowerer.scope.component.is_some());
    let end = lowerer.out.label();
    let is_plain = route == Route::Direct(()) && !receipt;
    if is_plain && delay.is_none() {
        let sender = if has_sender {
            this(lowerer)
        } else {
            Atom::ZERO
        };
        turns::deliver(lowerer, (message, target.shared()), sender, &payload, end);
    }
    let mut atoms = vec![target, delay.unwrap_or(Atom::ZERO)];
    atoms.extend(payload.into_iter().flat_map(|(value, _)| value.atoms));
    let tuple = lowerer.out.code.layout.message(message);
    let sender = move |machine: &Machine| {
        if has_sender {
            machine.this
        } else {
            EntityRef::NONE
        }
    };
    if is_plain
        && delay.is_some()
        && !is_wanted
        && CompactTelegram::fits(lowerer.out.code.heap.types(), tuple)
        && let tag @ ..CompactTelegram::SITES = lowerer.out.code.layout.sends.len() as u64
    {
        let span = lowerer.out.span;
        Arc::make_mut(&mut lowerer.out.code.layout.sends).push(SendSite {
            message,
            has_sender,
            span,
        });
        lowerer.out.reuse_registers(&atoms[..2]);
        lowerer.out.perform(&atoms, move |machine, args| {
            let [to, delay, a, b, c] = machine.arguments(args);
            let telegram = CompactTelegram {
                tag,
                setter: machine.this,
                to: EntityRef(to),
                fields: [a, b, c],
            };
            compact::send(machine, telegram, delay as i64, args.span)
        });
        return Atom::ZERO;
    }
    let timer = lowerer.out.ask(&atoms, move |machine, args| {
        let [target, delay] = machine.arguments(args);
        let (words, state) = machine.window(args);
        let payload = Payload::new(&mut state.heap, tuple, &words[2..]);
        let envelope = Envelope {
            sender: sender(machine),
            receipt,
            ..Envelope::new(message, route.to(EntityRef(target)), payload, *args.span)
        };
        messages::send(machine, envelope, delay as i64, is_wanted)
    });
    lowerer.out.land_if_used(end);
    timer
}

fn schedule(
    lowerer: &mut Lowerer,
    schedule: &Schedule,
    values: &[Operand],
    is_wanted: bool,
) -> Atom {
    let (has_after, repeats) = (schedule.after.is_some(), schedule.every.is_some());
    let (values, times) =
        values.split_at(values.len() - usize::from(has_after) - usize::from(repeats));
    let [after, every] = [times.first(), times.last()]
        .map(|time| time.map_or(Atom::ZERO, |time| time.word().shared()));
    let (callee, terms, arguments) = match &schedule.call {
        Deferred::Call(_, call) => (
            calls::callee(&values[0].shared(), call),
            call.args.as_slice(),
            &values[1..],
        ),
        Deferred::Print(value) => ([Atom::ZERO; 2], std::slice::from_ref(value), values),
    };
    let printed =
        matches!(schedule.call, Deferred::Print(_)).then(|| lowerer.out.type_id(terms[0].ty()));
    lowerer
        .out
        .perform(&[callee[0], callee[1], every], move |machine, args| {
            let [function, entity, period] = machine.arguments(args);
            if printed.is_none() {
                let (id, entity) = rules::calls::resolve(machine, [function, entity], args.span)?;
                if let Some(component) = machine.program[id].component {
                    rules::calls::instance(machine, entity, component, args.span)?;
                }
            }
            timers::check_period(
                machine,
                if repeats { period as i64 } else { 1 },
                machine.this,
                args.span,
            )
        });
    for (value, term) in arguments.iter().zip(terms) {
        fields::require_finite(
            lowerer,
            value,
            term.ty(),
            Note::Message("a NaN or an infinity cannot be a scheduled argument"),
        );
    }
    let atoms = [vec![callee[0], callee[1], after, every], words(arguments)].concat();
    let count = atoms.len();
    lowerer.out.ask(&atoms, move |machine, args| {
        let [function, entity, after, every] = machine.arguments(args);
        let (callee, entity) = match printed {
            Some(ty) => {
                let (words, state) = machine.window(args);
                (
                    Callee::Print(Arc::new(Exporter::unlimited().value(
                        state,
                        &words[4..],
                        ty,
                    ))),
                    EntityRef::NONE,
                )
            }
            None => {
                let (id, entity) = rules::calls::resolve(machine, [function, entity], args.span)?;
                let tuple = machine.layout.parameters[id.index()];
                let is_method = machine.program[id].component.is_some();
                let (words, state) = machine.window(args);
                let arguments = list::create(&mut state.heap, tuple, 1, &words[4..count]);
                (
                    Callee::Function(id, arguments),
                    if is_method { entity } else { EntityRef::NONE },
                )
            }
        };
        let call = ScheduledCall {
            callee,
            entity,
            every: repeats.then_some(every as i64),
            span: *args.span,
            cause: Cause::default(),
        };
        timers::schedule(machine, call, has_after.then_some(after as i64), is_wanted)
    })
}
