//! Judging a serde type against what a world declares, once for all its values.

use std::time::Duration;

use super::Value;
use super::parts::{AXES, Parts};
use super::probe::{Form, Probe, Step, field_names};
use crate::api::entities::part_of;
use crate::api::error::look_up;
use crate::api::{Entity, Error, Timer};
use crate::program::{FieldId, Names, PrefabId, Program, admission};
use crate::value::{EnumId, Type, Value as Held};

/// What is known of a Rust type that fits, so that writing it looks no name up.
#[derive(Debug, Default)]
pub(in crate::api) enum Plan {
    #[default]
    Unknown,
    /// It is an `f64`, and so has not been rounded.
    Exact,
    /// A struct's fields or an enum's variants, in Rust's order.
    Members(Box<[Member]>),
    /// The key and the element of a list or a map; or arguments.
    Parts(Box<[Plan]>),
}

#[derive(Debug)]
pub(in crate::api) struct Member {
    pub name: &'static str,
    /// A field's or a component's ID, or a value's position.
    pub id: u32,
    pub plan: Plan,
}

impl Plan {
    /// That of a list or a map.
    pub fn of_elements(key: Plan, element: Plan) -> Plan {
        match (key, element) {
            (Plan::Unknown, Plan::Unknown) => Plan::Unknown,
            (key, element) => Plan::Parts([key, element].into()),
        }
    }

    #[inline]
    pub fn members(&self) -> Option<&[Member]> {
        match self {
            Plan::Members(members) => Some(members),
            _ => None,
        }
    }

    /// The member of a name, with its position. That is `expected`, unless some were skipped.
    #[inline]
    pub fn member(&self, expected: usize, name: &str) -> Option<(usize, &Member)> {
        let mut later = self.members()?.iter().enumerate().skip(expected);
        later.find(|(_, member)| member.name == name)
    }

    #[inline]
    pub fn part(&self, at: usize) -> &Plan {
        match self {
            Plan::Parts(parts) => parts.get(at).unwrap_or(&Plan::Unknown),
            _ => &Plan::Unknown,
        }
    }

    /// Whether a struct has a member, or may have.
    fn may_have(&self, id: u32) -> bool {
        self.members()
            .is_none_or(|all| all.iter().any(|it| it.id == id))
    }
}

/// For a value of a type.
pub(in crate::api) fn value(program: &Program, probe: Probe, ty: &Type) -> Result<Plan, Error> {
    Fitting::new(program, probe).value(ty)
}

/// For the fields of a component or a message. `()` has none, and needs none.
pub(in crate::api) fn fields(
    program: &Program,
    probe: Probe,
    fields: &Names<FieldId>,
) -> Result<Plan, Error> {
    let mut fitting = Fitting::new(program, probe);
    let plan = fitting.fields(fields)?;
    if probe(&[]) != Form::Unit {
        fitting.check_required(fields, &plan)?;
    }
    Ok(plan)
}

/// For a struct that has one of fields for each of some of a prefab's components.
pub(in crate::api) fn prefab(program: &Program, probe: Probe, id: PrefabId) -> Result<Plan, Error> {
    let plan = Fitting::new(program, probe).members(&|fitting, name| {
        let component = part_of(program, id, name)?;
        let plan = fitting.under(name, |it| it.fields(&program[component].fields))?;
        Ok((component.0, plan))
    })?;
    let is_given = |field: FieldId| {
        let owner = program[field].component();
        let gives = |part: &Member| part.id == owner.0 && part.plan.may_have(field.0);
        plan.members().is_none_or(|parts| parts.iter().any(gives))
    };
    let refusal = admission::spawn_refusal(program, id, is_given);
    refusal.map_or(Ok(plan), |why| Err(Error::wrong_type(why)))
}

/// What a member's name stands for, and its plan.
type FitMember<'a, 'p> = &'a dyn Fn(&mut Fitting<'p>, &str) -> Result<(u32, Plan), Error>;

struct Fitting<'p> {
    program: &'p Program,
    probe: Probe,
    /// From the whole Rust type to the part that is being judged.
    path: Vec<Step>,
}

impl<'p> Fitting<'p> {
    fn new(program: &'p Program, probe: Probe) -> Fitting<'p> {
        Fitting {
            program,
            probe,
            path: Vec::new(),
        }
    }

    fn form(&self) -> Form {
        (self.probe)(&self.path)
    }

    fn inside<T>(&mut self, step: Step, body: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step);
        let outcome = body(self);
        self.path.pop();
        outcome
    }

    fn under(
        &mut self,
        name: &str,
        body: impl FnOnce(&mut Self) -> Result<Plan, Error>,
    ) -> Result<Plan, Error> {
        let plan = self.inside(Step::Value(name.into()), body);
        plan.map_err(|error| error.within(name))
    }

    fn first(&mut self, ty: &Type) -> Result<Plan, Error> {
        self.inside(Step::First, |it| it.value(ty))
    }

    /// Whether it is an `Option` of something else than another.
    fn is_optional(&mut self) -> bool {
        self.form() == Form::Option && self.inside(Step::First, |it| it.form()) != Form::Option
    }

    fn value(&mut self, ty: &Type) -> Result<Plan, Error> {
        if self.is_optional() {
            return self.first(ty);
        }
        let (program, form) = (self.program, self.form());
        if let (Form::Enum(name, variants), Some(id)) = (form, ty.enumeration()) {
            return self.variants((name, variants), id, ty);
        }
        match (form, ty) {
            (Form::F64, Type::Float) => return Ok(Plan::Exact),
            (Form::Unknown, _)
            | (Form::Bool, Type::Bool)
            | (Form::Int, Type::Int)
            | (Form::F32, Type::Float)
            | (Form::Text | Form::Enum(..), Type::Text | Type::Fn(_))
            | (Form::Text, Type::Enum(_) | Type::Prefab(_))
            | (Form::Map, Type::Record(_)) => {}
            (Form::Struct(_, names), _) if Some(names) == names_of_parts(ty) => {
                let axes = names.iter().filter(|_| ty.holds_floats());
                for axis in axes {
                    self.under(axis, |it| it.value(&Type::Float))?;
                }
            }
            (Form::Sequence | Form::Tuple(_), Type::Vec2 | Type::Vec3)
                if form == Form::Sequence || form == Form::Tuple(ty.width()) =>
            {
                self.first(&Type::Float)?;
            }
            (Form::Sequence | Form::Tuple(_), Type::List(element)) => {
                return Ok(Plan::of_elements(Plan::Unknown, self.first(element)?));
            }
            (Form::Map, Type::Map(key, element)) => {
                let (keys, any) = (self.first(key)?, Step::Value(self.some_key(key)));
                return Ok(Plan::of_elements(
                    keys,
                    self.inside(any, |it| it.value(element))?,
                ));
            }
            (Form::Struct(_, names), Type::Map(key, element)) if is_named(key) => {
                for name in names {
                    if let Some(id) = key.enumeration() {
                        look_up(&program[id].positions, program[id].noun(), name)?;
                    }
                    self.under(name, |it| it.value(element))?;
                }
            }
            (Form::Struct(..), &Type::Record(id)) => {
                let plan = self.fields(&program[id].fields)?;
                return self
                    .check_required(&program[id].fields, &plan)
                    .map(|()| plan);
            }
            _ => {
                let name = program.type_name(ty);
                let why = format!("the world has the type `{name}` here, and the game {form}");
                return Err(Error::wrong_type(why));
            }
        }
        Ok(Plan::Unknown)
    }

    /// A key that leads to a map's value.
    fn some_key(&self, ty: &Type) -> Value {
        match (ty, ty.enumeration()) {
            (_, Some(id)) => self.program[id].positions.names().next().into(),
            (Type::Entity, _) => Parts::of::<Entity>().join::<Entity>().into(),
            (Type::Int, _) => Value::Int(1),
            _ => "a".into(),
        }
    }

    fn members(&mut self, fit: FitMember<'_, 'p>) -> Result<Plan, Error> {
        if self.is_optional() {
            return self.inside(Step::First, |it| it.members(fit));
        }
        let names = match self.form() {
            Form::Struct(_, names) => names,
            Form::Unit => &[],
            Form::Map | Form::Unknown => return Ok(Plan::Unknown),
            other => {
                let why = format!("fields take a struct, a map or `()`, and not {other}");
                return Err(Error::wrong_type(why));
            }
        };
        let members = names.iter().map(|&name| {
            let (id, plan) = fit(self, name)?;
            Ok(Member { name, id, plan })
        });
        members.collect::<Result<_, Error>>().map(Plan::Members)
    }

    fn fields(&mut self, fields: &Names<FieldId>) -> Result<Plan, Error> {
        let program = self.program;
        self.members(&|fitting, name| {
            let id = look_up(fields, "field", name)?;
            Ok((id.0, fitting.under(name, |it| it.value(&program[id].ty))?))
        })
    }

    fn check_required(&self, fields: &Names<FieldId>, plan: &Plan) -> Result<(), Error> {
        let mut required = fields.ids().filter(|&id| self.program[id].required);
        required
            .find(|id| !plan.may_have(id.0))
            .map_or(Ok(()), |id| {
                let name = &self.program[id].declared.name;
                let why = format!("`{name}` is required, and the game's type has no such field");
                Err(Error::wrong_type(why))
            })
    }

    fn variant(&mut self, name: &str) -> Form {
        self.inside(Step::Variant(name.to_owned()), |it| it.form())
    }

    fn variants(
        &mut self,
        (rust, variants): (&str, &[&'static str]),
        id: EnumId,
        ty: &Type,
    ) -> Result<Plan, Error> {
        let (program, set) = (self.program, &self.program[id]);
        // With `#[serde(other)]` the last takes every name that the rest do not.
        let is_open = self.variant("") == Form::Unit;
        let mut members = Vec::new();
        for (at, &name) in variants.iter().enumerate() {
            let Some(id) = set.find(name) else {
                if is_open && at + 1 == variants.len() {
                    break;
                }
                let what = format!("`{}` called", program.type_name(ty));
                return Err(Error::unknown(&what, name, set.positions.names()).within(rust));
            };
            if self.variant(name) != Form::Unit {
                let why = format!("the variant `{name}` of `{rust}` has data, and a name has none");
                return Err(Error::wrong_type(why));
            }
            let plan = Plan::Unknown;
            members.push(Member { name, id, plan });
        }
        let is_possible = |at| admission::name_refusal(program, &Held::Enum(id, at), ty).is_none();
        let mut values = set.positions.names().zip(set.positions.ids());
        match values.find(|&(name, at)| !is_open && !variants.contains(&name) && is_possible(at)) {
            Some((name, _)) => {
                let why = format!("`{rust}` has no variant for the {} `{name}`", set.noun());
                Err(Error::wrong_type(why))
            }
            None => Ok(Plan::Members(members.into())),
        }
    }
}

fn is_named(key: &Type) -> bool {
    *key == Type::Text || key.enumeration().is_some()
}

/// The fields of the struct that stands for a type that is no record, if one does.
fn names_of_parts(ty: &Type) -> Option<&'static [&'static str]> {
    match ty {
        Type::Vec2 | Type::Vec3 => Some(&AXES[..ty.width()]),
        Type::Duration => Some(field_names::<Duration>()),
        Type::Entity => Some(field_names::<Entity>()),
        Type::Timer => Some(field_names::<Timer>()),
        _ => None,
    }
}
