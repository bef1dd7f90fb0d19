//! Writing any serde type as a value of a type of the world.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::data::Values;
use super::fit::Plan;
use super::givens::Members;
use super::parts::{self, Parts};
use super::slot::{AsText, Atom, Kind, Open, Slot};
use super::typed::Convert;
use crate::api::scope::Scope;
use crate::api::{Entity, Error, ErrorKind, Timer, calls};
use crate::program::{ComponentId, EnumKind, admission, lookup, types};
use crate::value::{EntityRef, Key, RecordId, Type, Value as Held};

#[derive(Clone, Copy)]
pub(super) struct Writer<'a> {
    pub scope: &'a Scope<'a>,
    pub ty: &'a Type,
    /// A `fn` may name a method of this.
    pub owner: Option<ComponentId>,
    pub plan: &'a Plan,
}

impl Scope<'_> {
    #[inline]
    pub fn import(
        &self,
        given: &(impl Serialize + ?Sized),
        ty: &Type,
        plan: &Plan,
    ) -> Result<Held, Error> {
        let writer = Writer {
            scope: self,
            ty,
            owner: None,
            plan,
        };
        writer.fill(given)
    }

    pub fn find(&self, name: &str) -> Result<EntityRef, Error> {
        self.view.find(name).ok_or_else(|| {
            let names = self.view.some_names();
            Error::unknown("entity", name, names.iter().map(String::as_str))
        })
    }

    /// Text, or the value that has this name if the type's values are written by name.
    pub(super) fn text_or_name(&self, text: &str, ty: &Type) -> Result<Held, Error> {
        let Some(id) = ty.enumeration() else {
            return Ok(Held::text(text));
        };
        let set = &self.view.program[id];
        let position = set.find(text).ok_or_else(|| {
            let what = match set.kind {
                EnumKind::Plain | EnumKind::Table => format!("`{}` called", set.declared.name),
                EnumKind::Prefabs | EnumKind::Components => set.noun().to_owned(),
            };
            Error::unknown(&what, text, set.positions.names())
        })?;
        self.admit_name(Held::Enum(id, position), ty)
    }

    fn admit_name(&self, value: Held, ty: &Type) -> Result<Held, Error> {
        let refusal = admission::name_refusal(self.view.program, &value, ty);
        refusal.map_or(Ok(value), |why| Err(Error::wrong_type(why)))
    }

    /// A key that comes as text, whatever its type.
    pub(super) fn key_from_text(&self, text: &str, ty: &Type) -> Result<Key, Error> {
        self.key(&self.parse_key(text, ty)?, ty)
    }

    fn parse_key(&self, text: &str, ty: &Type) -> Result<Held, Error> {
        match ty {
            Type::Int => (text.parse().map(Held::Int)).map_err(|_| self.mismatch(ty).within(text)),
            Type::Entity => match Entity::from_key(text) {
                Some(entity) => entity.write(ty, self),
                None => self.find(text).map(Held::Entity),
            },
            _ => self.text_or_name(text, ty),
        }
    }

    fn key(&self, value: &Held, ty: &Type) -> Result<Key, Error> {
        admission::key(self.view.program, value, ty).map_err(Error::wrong_type)
    }
}

impl<'a> Writer<'a> {
    #[cold]
    fn mismatch(&self) -> Error {
        self.scope.mismatch(self.ty)
    }

    fn inner(self, ty: &'a Type, plan: &'a Plan) -> Writer<'a> {
        Writer { ty, plan, ..self }
    }

    /// Durations and entities may be text too, as in a file.
    fn text(self, text: &str) -> Result<Held, Error> {
        let (scope, program) = (self.scope, self.scope.view.program);
        match self.ty {
            Type::Text | Type::Enum(_) | Type::Prefab(_) => scope.text_or_name(text, self.ty),
            Type::Duration => match program.clock.parse(text) {
                Ok(units) => Ok(Held::Duration(units)),
                Err(_) => Err(self.mismatch()),
            },
            Type::Entity => scope.find(text).map(Held::Entity),
            Type::Fn(signature) => {
                let receiver = self.owner.map(|owner| (EntityRef::NONE, owner));
                lookup::function_value(program, text, signature, receiver)
                    .map_err(Error::wrong_type)
            }
            _ => Err(self.mismatch()),
        }
    }

    /// A method that is written as `health.heal`, with whose it is.
    fn method(self, path: &str, entity: EntityRef) -> Result<Held, Error> {
        let program = self.scope.view.program;
        let method = &program[calls::function_id(program, path)?];
        let (Type::Fn(signature), Some(component)) = (self.ty, method.component) else {
            return Err(self.mismatch());
        };
        let entity = match entity {
            EntityRef::NONE => EntityRef::GONE,
            _ => entity,
        };
        let name = &method.declared.name;
        lookup::function_value(program, name, signature, Some((entity, component)))
            .map_err(Error::wrong_type)
    }

    #[inline]
    fn join(self, parts: &Parts) -> Result<Held, Error> {
        match self.ty {
            Type::Vec2 => parts.floats::<2>().write(self.ty, self.scope),
            Type::Vec3 => parts.floats::<3>().write(self.ty, self.scope),
            Type::Duration => self.join_as::<Duration>(parts)?.write(self.ty, self.scope),
            Type::Entity => self.join_as::<Entity>(parts)?.write(self.ty, self.scope),
            _ => Some(self.join_as::<Timer>(parts)?).write(self.ty, self.scope),
        }
    }

    #[inline]
    fn join_as<T: DeserializeOwned>(self, parts: &Parts) -> Result<T, Error> {
        parts.join().ok_or_else(|| self.mismatch())
    }
}

impl<'a> Slot for Writer<'a> {
    type Filled = Held;
    type Open = Compound<'a>;

    #[inline]
    fn atom(self, atom: Atom) -> Result<Held, Error> {
        let program = self.scope.view.program;
        match (atom, self.ty) {
            (Atom::Bool(flag), Type::Bool) => Ok(Held::Bool(flag)),
            (Atom::Int(number), Type::Int) => int(number).map(Held::Int),
            (_, Type::Float) => match parts::float(atom) {
                Some(number) => number.write(self.ty, self.scope),
                None => Err(self.mismatch()),
            },
            (Atom::Nothing, ty) if types::has_none(program, ty) => Ok(types::zero(program, ty)),
            (Atom::Variant(at, name), ty) => {
                match ty.enumeration().zip(self.plan.member(at as usize, name)) {
                    Some((id, (_, known))) => self.scope.admit_name(Held::Enum(id, known.id), ty),
                    None => self.text(name),
                }
            }
            (Atom::Text(text), _) => self.text(text),
            _ => Err(self.mismatch()),
        }
    }

    #[inline]
    fn open(self, kind: Kind) -> Result<Compound<'a>, Error> {
        let so_far = match (self.ty, kind) {
            (Type::Vec2 | Type::Vec3, _) => SoFar::Parts(Parts::of_vector(self.ty.width())),
            (Type::Duration, _) => SoFar::Parts(Parts::of::<Duration>()),
            (Type::Entity, _) => SoFar::Parts(Parts::of::<Entity>()),
            (Type::Timer, _) => SoFar::Parts(Parts::of::<Timer>()),
            (Type::Fn(_), Kind::Sequence) => SoFar::Method(Vec::new()),
            (Type::List(element), Kind::Sequence) => SoFar::List(element, Vec::new()),
            (Type::Map(key, element), Kind::Table) => {
                SoFar::Map([key, element], BTreeMap::new(), None)
            }
            (&Type::Record(id), Kind::Table) => {
                let fields = &self.scope.view.program[id].fields;
                let mut members = Members::new(self.scope, fields, self.plan);
                members.holder = self.owner;
                SoFar::Record(id, members, Values::new())
            }
            _ => return Err(self.mismatch()),
        };
        Ok(Compound(self, so_far))
    }
}

/// As a [`Writer`], except that text and numbers stand for one another, as they do in JSON's keys.
struct KeyWriter<'a>(Writer<'a>);

impl<'a> Slot for KeyWriter<'a> {
    type Filled = Held;
    type Open = Compound<'a>;

    fn atom(self, atom: Atom) -> Result<Held, Error> {
        match (atom, self.0.ty) {
            (Atom::Int(_), Type::Int) | (Atom::Variant(..) | Atom::Nothing, _) => self.0.atom(atom),
            (_, ty) => self.0.scope.parse_key(&atom.text()?, ty),
        }
    }

    fn open(self, kind: Kind) -> Result<Compound<'a>, Error> {
        self.0.open(kind)
    }
}

#[inline]
pub(super) fn int(number: i128) -> Result<i64, Error> {
    i64::try_from(number).map_err(|_| {
        let side = if number < 0 { "small" } else { "large" };
        let why = format!("{number} is too {side} for an `int`");
        Error::new(ErrorKind::OutOfRange, why)
    })
}

pub(super) struct Compound<'a>(Writer<'a>, SoFar<'a>);

enum SoFar<'a> {
    Parts(Parts),
    /// Its path, and then its entity.
    Method(Vec<Held>),
    List(&'a Type, Vec<Held>),
    /// With the key whose value is next.
    Map([&'a Type; 2], BTreeMap<Key, Held>, Option<Key>),
    Record(RecordId, Members<'a>, Values),
}

impl Open for Compound<'_> {
    type Filled = Held;

    #[inline]
    fn name(&mut self, name: &str) -> Result<(), Error> {
        let Compound(writer, so_far) = self;
        match so_far {
            SoFar::Parts(parts) => parts.name(name).map_err(|_| writer.mismatch())?,
            SoFar::Map([ty, _], _, next) => *next = Some(writer.scope.key_from_text(name, ty)?),
            SoFar::Record(_, members, _) => members.choose(name)?,
            SoFar::Method(_) | SoFar::List(..) => return Err(writer.mismatch()),
        }
        Ok(())
    }

    fn key(&mut self, key: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        let Compound(writer, so_far) = self;
        let SoFar::Map([ty, _], _, next) = so_far else {
            return AsText(&mut |name| self.name(name)).fill(key);
        };
        let value = KeyWriter(writer.inner(ty, writer.plan.part(0))).fill(key)?;
        *next = Some(writer.scope.key(&value, ty)?);
        Ok(())
    }

    #[inline]
    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        let Compound(writer, so_far) = self;
        match so_far {
            SoFar::Parts(parts) => parts.value(value).map_err(|_| writer.mismatch())?,
            SoFar::Method(parts) => {
                let ty = if parts.is_empty() {
                    &Type::Text
                } else {
                    &Type::Entity
                };
                parts.push(writer.inner(ty, &Plan::Unknown).fill(value)?);
            }
            SoFar::List(ty, list) => list.push(writer.inner(ty, writer.plan.part(1)).fill(value)?),
            SoFar::Map([_, ty], map, next) => {
                let key = next.take().ok_or_else(|| writer.mismatch())?;
                map.insert(key, writer.inner(ty, writer.plan.part(1)).fill(value)?);
            }
            SoFar::Record(_, members, values) => members.take(value, values)?,
        }
        Ok(())
    }

    #[inline]
    fn close(self) -> Result<Held, Error> {
        let Compound(writer, so_far) = self;
        match so_far {
            SoFar::Parts(parts) => writer.join(&parts.close().map_err(|_| writer.mismatch())?),
            SoFar::Method(parts) => match &parts[..] {
                [Held::Text(path), Held::Entity(entity)] => writer.method(path, *entity),
                _ => Err(writer.mismatch()),
            },
            SoFar::List(_, list) => Ok(Held::list(list)),
            SoFar::Map(_, map, _) => Ok(Held::Map(Arc::new(map))),
            SoFar::Record(id, _, values) => {
                admission::record(writer.scope.view.program, id, values).map_err(Error::wrong_type)
            }
        }
    }
}
