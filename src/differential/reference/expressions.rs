//! Evaluating expressions.

use std::sync::Arc;

use super::statements::{self, Scope};
use super::values::{self, entity, entity_list, int, is_true, show, text};
use super::world::{Flow, World};
use super::{builtins, clocks, places, prefabs, verbs};
use crate::diagnostic::Span;
use crate::program::Arithmetic;
use crate::program::tree::{Call, Fragment, Head, Link, LinkKind, Term};
use crate::value::{EntityRef, FnRef, Type, Value, Word};

pub(super) fn evaluate(world: &mut World, scope: &mut Scope, term: &Term) -> Flow<Value> {
    let mut value = head(world, scope, term)?;
    for link in &term.links {
        value = follow(world, scope, value, link)?;
    }
    Ok(value)
}

pub(super) fn evaluate_all<'t>(
    world: &mut World,
    scope: &mut Scope,
    terms: impl IntoIterator<Item = &'t Term>,
) -> Flow<Vec<Value>> {
    let terms = terms.into_iter();
    terms.map(|term| evaluate(world, scope, term)).collect()
}

pub(super) fn holds(world: &mut World, scope: &mut Scope, condition: &Term) -> Flow<bool> {
    Ok(is_true(&evaluate(world, scope, condition)?))
}

fn head(world: &mut World, scope: &mut Scope, term: &Term) -> Flow<Value> {
    let span = term.head_span;
    Ok(match &*term.head {
        Head::Literal(value) => value.clone(),
        Head::Constant(field) => world.program[*field].default.clone(),
        Head::Local(local) => scope.locals[local.index()].clone(),
        Head::SelfEntity => Value::Entity(world.this),
        Head::Time => Value::Duration(world[world.this].clock.reading),
        Head::Dt => Value::Float(clocks::dt(world)),
        Head::Heard => {
            let Type::Record(id) = term.head_type else {
                panic!("{:?} is not a record", term.head_type);
            };
            Value::Record(
                id,
                Arc::new(scope.stimulus.fields.values().cloned().collect()),
            )
        }
        Head::Frame => Value::Int(world.frame),
        Head::Sender => Value::Entity(scope.stimulus.sender),
        Head::Component(id) => Value::Int(id.0.into()),
        Head::Method(id) => Value::Fn(FnRef {
            function: Some(*id),
            entity: world.this,
        }),
        Head::Current => std::mem::take(&mut scope.current),
        Head::Group(group) => entity_list(group.members()),
        Head::Member(group, index) => {
            let member = group.member(int(&evaluate(world, scope, index)?));
            Value::Entity(member.ok_or_else(|| world.fault(span))?)
        }
        Head::List(elements) => {
            world.charge(elements.len())?;
            Value::list(evaluate_all(world, scope, elements)?)
        }
        Head::Comprehension(list, building) => {
            scope.locals[list.index()] = Value::list(Vec::new());
            statements::execute(world, scope, building).map(drop)?;
            scope.locals[list.index()].clone()
        }
        Head::Record(given) => {
            let Type::Record(id) = term.head_type else {
                panic!("{:?} is not a record", term.head_type);
            };
            let given = verbs::evaluate_given(world, scope, given)?;
            let given = verbs::admit_all(world, given, span)?;
            let fields = values::with_defaults(world.program, &world.program[id].fields, given);
            world.charge(1)?;
            Value::Record(id, Arc::new(fields.into_values().collect()))
        }
        Head::Text(fragments) => interpolate(world, scope, fragments)?,
        Head::Not(operand) => Value::Bool(!holds(world, scope, operand)?),
        Head::Logic { stops_at, operands } => {
            for operand in operands {
                if holds(world, scope, operand)? == *stops_at {
                    return Ok(Value::Bool(*stops_at));
                }
            }
            Value::Bool(!stops_at)
        }
        Head::If(branches, otherwise) => {
            for (condition, value) in branches {
                if holds(world, scope, condition)? {
                    return evaluate(world, scope, value);
                }
            }
            evaluate(world, scope, otherwise)?
        }
        Head::Builtin(id, args) => {
            let args = evaluate_all(world, scope, args)?;
            let name = crate::builtins::row(*id).name;
            builtins::call(world, name, &args, &term.head_type, span)?
        }
        Head::Edit(place, change) => places::edit(world, scope, place, change, span)?,
        Head::Verb(verb) => verbs::perform(world, scope, verb, span)?,
        Head::Invalid => panic!("a loaded world has no errors"),
    })
}

fn interpolate(world: &mut World, scope: &mut Scope, fragments: &[Fragment]) -> Flow<Value> {
    let mut whole = String::new();
    for fragment in fragments {
        whole += &match fragment {
            Fragment::Text(text) => show(world, &Value::Text(text.clone()))?,
            Fragment::Value(term) => {
                let value = evaluate(world, scope, term)?;
                show(world, &value)?
            }
            Fragment::Decimals(term, decimals) => {
                let number = values::float(&evaluate(world, scope, term)?);
                format!("{number:.decimals$}")
            }
        };
    }
    Ok(Value::text(&whole))
}

fn follow(world: &mut World, scope: &mut Scope, value: Value, link: &Link) -> Flow<Value> {
    let span = link.span;
    Ok(match &link.kind {
        LinkKind::Unary(op) => {
            by_parts(world, &link.ty, span, |part| op.apply(word(&value, part)))?
        }
        LinkKind::Binary(op, order, right) => {
            let (a, b) = order.arrange(value, evaluate(world, scope, right)?);
            by_parts(world, &link.ty, span, |part| {
                op.apply(word(&a, part), word(&b, part))
            })?
        }
        LinkKind::Element(key) => {
            let key = evaluate(world, scope, key)?;
            let found = places::element(&value, &values::as_key(world, &key)).cloned();
            found.ok_or_else(|| world.fault(span))?
        }
        LinkKind::In(collection) => Value::Bool(match evaluate(world, scope, collection)? {
            Value::List(list) => values::position(world, &list, &value)?.is_some(),
            Value::Text(whole) => whole.contains(text(&value)),
            map => places::element(&map, &values::as_key(world, &value)).is_some(),
        }),
        LinkKind::Equal(right) => {
            let right = evaluate(world, scope, right)?;
            Value::Bool(values::equal(world, &value, &right)?)
        }
        LinkKind::Before(order, right) => {
            let (a, b) = order.arrange(value, evaluate(world, scope, right)?);
            Value::Bool(text(&a) < text(&b))
        }
        LinkKind::Join(rest) if link.ty != Type::Text => {
            let lists = [vec![value], evaluate_all(world, scope, rest)?].concat();
            let whole = Vec::from_iter(lists.iter().flat_map(Value::elements).cloned());
            world.charge(whole.len())?;
            Value::list(whole)
        }
        LinkKind::Join(rest) => {
            let more: String = evaluate_all(world, scope, rest)?.iter().map(text).collect();
            world.charge(more.len())?;
            Value::text(&[text(&value), &more].concat())
        }
        LinkKind::Part(part) => Value::Float(values::parts(&value)[*part]),
        LinkKind::Field(field) => places::read_field(world, scope, &value, *field, span)?,
        LinkKind::Base(field) => places::read_base(world, &value, *field, span)?,
        LinkKind::Preset(field) => {
            prefabs::preset(world, &value, *field)?.ok_or_else(|| world.fault(span))?
        }
        LinkKind::Call(call) => {
            let args = evaluate_all(world, scope, &call.args)?;
            let FnRef { function, entity } = callee(&value, call);
            let function = function.ok_or_else(|| world.fault(span))?;
            statements::call(world, function, entity, args, span)?
        }
        LinkKind::Live => Value::Entity(world.live(entity(&value))),
        LinkKind::Has(component) => Value::Bool(world.has(entity(&value), *component)),
        LinkKind::Is(component, state) => {
            let instance = world[entity(&value)].components.get(component);
            Value::Bool(instance.is_some_and(|it| it.active.contains(state)))
        }
    })
}

/// What a call means, given the value before it.
pub(super) fn callee(before: &Value, call: &Call) -> FnRef {
    let function = call.function;
    match *before {
        Value::Fn(named) if function.is_none() => named,
        Value::Entity(entity) => FnRef { function, entity },
        _ => FnRef {
            function,
            entity: EntityRef::NONE,
        },
    }
}

/// A part of a vector. A lone number serves for every part.
fn word(value: &Value, part: usize) -> Word {
    match value {
        Value::Vec2(_) | Value::Vec3(_) => value.words()[part],
        _ => value.words()[0],
    }
}

/// Applies an operator to each part of its result.
fn by_parts(
    world: &mut World,
    ty: &Type,
    span: Span,
    operate: impl Fn(usize) -> Result<Word, Arithmetic>,
) -> Flow<Value> {
    let mut words = [0; 3];
    for (part, word) in words.iter_mut().enumerate().take(ty.width()) {
        *word = operate(part).map_err(|_| world.fault(span))?;
    }
    Ok(Value::from_words(ty.scalar().unwrap(), |part| words[part]))
}
