//! The built-in functions, by name.

use super::values::{entity, entity_list, float, from_parts, int, parts, show, text};
use super::world::{At, Flow, World};
use super::{clocks, collections, derived, life_cycle, prefabs, timers, tree};
use crate::diagnostic::Span;
use crate::differential::fact::Event;
use crate::program::{Binary, ComponentId, FieldId, Unary};
use crate::value::{EntityRef, Stream, Type, Value};

/// `ty` is the type of the result.
pub(super) fn call(
    world: &mut World,
    name: &str,
    args: &[Value],
    ty: &Type,
    span: Span,
) -> Flow<Value> {
    let (this, second) = (world.this, world.program.clock.second());
    let result = match (name, args) {
        ("print" | "despawn" | "cancel" | "cancel_all", [arg]) => {
            act(world, name, arg)?;
            Some(Value::default())
        }
        ("random" | "chance" | "pick", _) => draw(&mut world[this].stream, name, args),
        ("name" | "index" | "parent" | "children" | "child" | "set_parent" | "set_order", _) => {
            on_entity(world, name, entity(&args[0]), &args[1..])
        }
        ("all", [component]) => {
            let component = ComponentId(int(component) as u32);
            let is_member = |it: &EntityRef| world.is_alive(*it) && world.has(*it, component);
            Some(entity_list(world.everyone().filter(is_member)))
        }
        ("pending", &[Value::Timer(id)]) => Some(Value::Bool(timers::left(world, id).is_some())),
        ("remaining", &[Value::Timer(id)]) => {
            Some(Value::Duration(timers::left(world, id).unwrap_or(0)))
        }
        ("lasts", [owner, component]) => {
            let (entity, component) = (entity(owner), ComponentId(int(component) as u32));
            Some(Value::Duration(timers::lasts(
                world,
                At { entity, component },
            )))
        }
        ("pause" | "resume" | "set_speed" | "speed_of" | "paused", _) => {
            Some(clocks::call(world, name, args, span)?)
        }
        ("near", [field, centre, radius]) => Some(near(
            world,
            FieldId(int(field) as u32),
            centre,
            float(radius),
        )?),
        ("@", [name]) => {
            let found = world.everyone().find(|&it| world[it].name == text(name));
            Some(Value::Entity(found.unwrap_or(EntityRef::NONE)))
        }
        ("prefab_of" | "is_a" | "has", _) => Some(prefabs::call(world, name, args)),
        (_, [Value::Text(_) | Value::List(_) | Value::Map(_), ..]) => {
            collections::call(world, name, args, ty)?
        }
        ("seconds", [duration]) => Some(Value::Float(float(duration) / second as f64)),
        ("vec2" | "vec3", _) => Some(from_parts(&args.iter().map(float).collect::<Vec<_>>())),
        ("length" | "distance" | "dot" | "normalize" | "lerp" | "move_toward", _) => Some(
            on_vectors(name, &args.iter().map(parts).collect::<Vec<_>>()),
        ),
        _ => on_numbers(name, args),
    };
    result.ok_or_else(|| world.fault(span))
}

fn near(world: &mut World, field: FieldId, centre: &Value, radius: f64) -> Flow<Value> {
    let component = world.program[field].owner.component().unwrap();
    let mut found = Vec::new();
    for entity in Vec::from_iter(world.everyone()) {
        if world.is_alive(entity) && world.has(entity, component) {
            let place = derived::read(world, At { entity, component }, field)?;
            let distance = float(&on_vectors("distance", &[parts(centre), parts(&place)]));
            found.extend((distance <= radius).then_some((distance, entity)));
        }
    }
    world.charge(found.len())?;
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(entity_list(found.into_iter().map(|it| it.1)))
}

pub(super) fn print(world: &mut World, value: &Value) -> Flow {
    let line = show(world, value)?;
    world.events.push(Event::Print(line));
    Ok(())
}

fn act(world: &mut World, name: &str, arg: &Value) -> Flow {
    match (name, arg) {
        ("print", _) => print(world, arg)?,
        ("despawn", _) => life_cycle::despawn(world, entity(arg)),
        ("cancel", &Value::Timer(id)) => timers::cancel(world, id),
        _ => timers::cancel_calls(world, entity(arg), None),
    }
    Ok(())
}

/// `None` is a fault, here and below.
fn on_entity(world: &mut World, name: &str, subject: EntityRef, rest: &[Value]) -> Option<Value> {
    if !world.exists(subject) {
        return None;
    }
    let living = || {
        let children = tree::children(world, subject).into_iter();
        children.filter(|&child| world.is_alive(child))
    };
    Some(match name {
        "name" => Value::text(&world[subject].name),
        "index" => Value::Int(world[subject].index.into()),
        "parent" => Value::Entity(world[subject].parent),
        "children" => entity_list(living()),
        "child" => {
            let wanted = Some(text(&rest[0]));
            let found = living().find(|&child| world[child].name.rsplit('/').next() == wanted);
            Value::Entity(found.unwrap_or(EntityRef::NONE))
        }
        "set_order" => {
            world[subject].order = int(&rest[0]);
            Value::default()
        }
        _ => {
            let parent = world.live(entity(&rest[0]));
            tree::may_move(world, subject, parent).then(|| tree::relink(world, subject, parent))?;
            Value::default()
        }
    })
}

fn draw(stream: &mut Stream, name: &str, args: &[Value]) -> Option<Value> {
    match (name, args) {
        ("random", []) => Some(Value::Float(stream.unit())),
        ("random", &[Value::Float(low), Value::Float(high)]) => {
            let is_sound = low <= high && (high - low).is_finite();
            is_sound.then(|| Value::Float((low + (high - low) * stream.unit()).min(high)))
        }
        ("random", [low, high]) => {
            let number = (int(low) <= int(high)).then(|| stream.between(int(low), int(high)))?;
            Some(like(low, number as u64))
        }
        ("chance", &[Value::Float(share)]) => {
            (!share.is_nan()).then(|| Value::Bool(stream.unit() < share))
        }
        ("pick", [Value::List(list)]) => {
            let last = list.len().checked_sub(1)?;
            Some(list[stream.between(0, last as i64) as usize].clone())
        }
        ("pick", [Value::List(list), weights]) => {
            let weights: Vec<f64> = weights.elements().map(float).collect();
            let position = (weights.len() == list.len()).then(|| weighted(stream, &weights))??;
            Some(list[position].clone())
        }
        _ => panic!("the reference lacks `{name}` of {args:?}"),
    }
}

fn weighted(stream: &mut Stream, weights: &[f64]) -> Option<usize> {
    let total: f64 = weights.iter().sum();
    if !(weights.iter().all(|&weight| weight >= 0.0) && total.is_finite() && total > 0.0) {
        return None;
    }
    let (point, mut sum) = (stream.unit() * total, 0.0);
    let passing = weights.iter().position(|weight| {
        sum += weight;
        point < sum
    });
    passing.or(weights.iter().rposition(|&weight| weight > 0.0))
}

/// A number of the same type as another.
fn like(model: &Value, word: u64) -> Value {
    match model {
        Value::Float(_) => Value::Float(f64::from_bits(word)),
        Value::Duration(_) => Value::Duration(word as i64),
        _ => Value::Int(word as i64),
    }
}

pub(super) fn on_numbers(name: &str, args: &[Value]) -> Option<Value> {
    let first = &args[0];
    let word = |position: usize| args[position].words()[0];
    let unary = |op: Unary| op.apply(word(0)).ok();
    let binary = |op: Binary| op.apply(word(0), word(1)).ok();
    let result = match (name, matches!(first, Value::Float(_))) {
        ("clamp", is_float) => {
            let at_most = if is_float {
                Binary::AtMostFloat
            } else {
                Binary::AtMostInt
            };
            let raised = on_numbers("max", &args[..2])?;
            let clamped = on_numbers("min", &[raised, args[2].clone()]);
            return clamped.filter(|_| at_most.holds(word(1), word(2)));
        }
        ("floor" | "ceil" | "round", false) | ("float", _) => word(0),
        ("floor", true) => return Some(Value::Int(unary(Unary::Floor)? as i64)),
        ("ceil", true) => return Some(Value::Int(unary(Unary::Ceil)? as i64)),
        ("round", true) => return Some(Value::Int(unary(Unary::Round)? as i64)),
        ("sign", false) => return Some(Value::Int(int(first).signum())),
        ("sign", true) => unary(Unary::SignFloat)?,
        ("abs", false) => unary(Unary::AbsInt)?,
        ("abs", true) => unary(Unary::AbsFloat)?,
        ("min", false) => binary(Binary::MinInt)?,
        ("min", true) => binary(Binary::MinFloat)?,
        ("max", false) => binary(Binary::MaxInt)?,
        ("max", true) => binary(Binary::MaxFloat)?,
        ("sqrt", _) => unary(Unary::Sqrt)?,
        ("exp", _) => unary(Unary::Exp)?,
        ("ln", _) => unary(Unary::Ln)?,
        ("sin", _) => unary(Unary::Sin)?,
        ("cos", _) => unary(Unary::Cos)?,
        ("pow", _) => binary(Binary::Pow)?,
        ("atan2", _) => binary(Binary::Atan2)?,
        _ => panic!("the reference lacks `{name}`"),
    };
    Some(like(first, result))
}

fn on_vectors(name: &str, args: &[Vec<f64>]) -> Value {
    let from = &args[0];
    let gap = || combine(&args[1], from, |to, from| to - from);
    let advance = |way: &[f64]| combine(from, way, |from, way| from + way * args[2][0]);
    from_parts(&match name {
        "length" => vec![length(from)],
        "distance" => vec![length(&gap())],
        "dot" => vec![dot(from, &args[1])],
        "normalize" => normalize(from),
        "lerp" => advance(&gap()),
        _ if length(&gap()) <= args[2][0] => args[1].clone(),
        _ => advance(&normalize(&gap())),
    })
}

fn combine(a: &[f64], b: &[f64], each: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    a.iter().zip(b).map(|(&a, &b)| each(a, b)).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    combine(a, b, |a, b| a * b).iter().sum()
}

/// A vector whose square a float can hold, and what it was multiplied by.
fn scaled(vector: &[f64]) -> (Vec<f64>, f64) {
    let scale = match dot(vector, vector) {
        f64::INFINITY => libm::exp2(-600.0),
        square if square < f64::MIN_POSITIVE => libm::exp2(600.0),
        _ => 1.0,
    };
    (vector.iter().map(|part| part * scale).collect(), scale)
}

fn length(vector: &[f64]) -> f64 {
    let (vector, scale) = scaled(vector);
    dot(&vector, &vector).sqrt() / scale
}

fn normalize(vector: &[f64]) -> Vec<f64> {
    let (vector, _) = scaled(vector);
    match length(&vector) {
        0.0 => vector,
        length => vector.iter().map(|part| part / length).collect(),
    }
}
