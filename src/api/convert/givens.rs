//! Writing any serde type as several values: fields, a prefab's components, or arguments.

use serde::Serialize;

use super::data::Values;
use super::fit::Plan;
use super::slot::{Atom, Kind, Open, Slot};
use super::writer::Writer;
use crate::api::Error;
use crate::api::calls::miscounted;
use crate::api::entities::part_of;
use crate::api::error::look_up;
use crate::api::scope::Scope;
use crate::program::{ComponentId, FieldId, Names, PrefabId, admission};
use crate::state::Instance;
use crate::value::{FunctionId, Value as Held};

#[cold]
pub(super) fn not_fields() -> Error {
    Error::wrong_type("fields must be given as a struct, a map or `()`")
}

impl Scope<'_> {
    /// Adds values for some of a component's or a message's fields. Each is within the present range
    /// of `at`, or without that within its constant bounds.
    #[inline]
    pub fn import_fields(
        &self,
        (fields, plan): (&Names<FieldId>, &Plan),
        at: Option<Instance>,
        given: &(impl Serialize + ?Sized),
        into: &mut Values,
    ) -> Result<(), Error> {
        let mut members = Members::new(self, fields, plan);
        members.at = at;
        Fields(members, into).fill(given)
    }

    /// Values for a message's fields, among which is every one that is required.
    pub fn import_all_fields(
        &self,
        fields: &Names<FieldId>,
        given: &impl Serialize,
    ) -> Result<Values, Error> {
        let mut values = Values::new();
        self.import_fields((fields, &Plan::Unknown), None, given, &mut values)?;
        self.check_filled(fields, &values).map(|()| values)
    }

    #[inline]
    pub fn check_filled(&self, fields: &Names<FieldId>, values: &Values) -> Result<(), Error> {
        let refusal = admission::unfilled(self.view.program, fields.ids(), values);
        refusal.map_or(Ok(()), |why| Err(Error::wrong_type(why)))
    }

    /// Adds values for the fields of some of a prefab's components.
    #[inline]
    pub fn import_components(
        &self,
        (prefab, plan): (PrefabId, &Plan),
        given: &impl Serialize,
        into: &mut Values,
    ) -> Result<(), Error> {
        let components = Components {
            scope: self,
            prefab,
            cursor: Cursor::new(plan),
            into,
        };
        components.fill(given)
    }

    /// Adds the arguments that a tuple has.
    pub fn import_arguments(
        &self,
        function: FunctionId,
        given: &impl Serialize,
        into: &mut Vec<Held>,
    ) -> Result<(), Error> {
        let scope = self;
        Arguments {
            scope,
            function,
            into,
        }
        .fill(given)
    }
}

/// Follows a struct through its plan, so that no name is looked up.
struct Cursor<'a> {
    plan: &'a Plan,
    next: usize,
    /// What the last name stands for, and its plan if that had the name.
    chosen: Option<(u32, Option<&'a Plan>)>,
}

impl<'a> Cursor<'a> {
    #[inline]
    fn new(plan: &'a Plan) -> Cursor<'a> {
        Cursor {
            plan,
            next: 0,
            chosen: None,
        }
    }

    #[inline]
    fn choose(
        &mut self,
        name: &str,
        find: impl FnOnce() -> Result<u32, Error>,
    ) -> Result<(), Error> {
        self.chosen = Some(match self.plan.member(self.next, name) {
            Some((at, member)) => {
                self.next = at + 1;
                (member.id, Some(&member.plan))
            }
            None => (find()?, None),
        });
        Ok(())
    }
}

/// The fields of a component, a message or a record, as they come.
pub(super) struct Members<'a> {
    scope: &'a Scope<'a>,
    fields: &'a Names<FieldId>,
    cursor: Cursor<'a>,
    at: Option<Instance>,
    /// A record's fields belong to no component, so they come with that of what holds the record.
    pub holder: Option<ComponentId>,
}

impl<'a> Members<'a> {
    #[inline]
    pub fn new(scope: &'a Scope<'a>, fields: &'a Names<FieldId>, plan: &'a Plan) -> Members<'a> {
        Members {
            scope,
            fields,
            cursor: Cursor::new(plan),
            at: None,
            holder: None,
        }
    }

    #[inline]
    pub fn choose(&mut self, name: &str) -> Result<(), Error> {
        let find = || Ok(look_up(self.fields, "field", name)?.0);
        self.cursor.choose(name, find)
    }

    #[inline]
    pub fn take(
        &mut self,
        given: &(impl Serialize + ?Sized),
        into: &mut Values,
    ) -> Result<(), Error> {
        let (id, plan) = self.cursor.chosen.take().ok_or_else(not_fields)?;
        let (id, scope) = (FieldId(id), self.scope);
        let field = &scope.view.program[id];
        // A handle's struct has a field with a formula in order to read it.
        if plan.is_some() && field.follows.formula.is_some() {
            return Ok(());
        }
        scope.check_writable(id)?;
        let writer = Writer {
            scope,
            ty: &field.ty,
            owner: field.owner.component().or(self.holder),
            plan: plan.unwrap_or(&Plan::Unknown),
        };
        let value = writer.fill(given);
        let mut value = value.map_err(|error| error.within(&field.declared.name))?;
        // An `f32` that has been through JSON arrives as an `f64`.
        let is_rounded = !matches!(writer.plan, Plan::Exact);
        scope.admit(self.at, id, &mut value, is_rounded)?;
        into.push((id, value));
        Ok(())
    }
}

/// Makes a slot of something that takes a compound of one kind, or `()` for an empty one.
macro_rules! slot {
    ($name:ident, $kind:ident, |$slot:pat_param| $refusal:expr) => {
        impl Slot for $name<'_> {
            type Filled = ();
            type Open = Self;

            #[inline]
            fn atom(self, atom: Atom) -> Result<(), Error> {
                match (atom, self) {
                    (Atom::Nothing, slot) => slot.close(),
                    (_, $slot) => Err($refusal),
                }
            }

            #[inline]
            fn open(self, kind: Kind) -> Result<Self, Error> {
                match (kind, self) {
                    (Kind::$kind, slot) => Ok(slot),
                    (_, $slot) => Err($refusal),
                }
            }
        }
    };
}

slot!(Fields, Table, |_| not_fields());
slot!(Components, Table, |_| not_fields());
slot!(Arguments, Sequence, |slot| slot.miscounted());

struct Fields<'a>(Members<'a>, &'a mut Values);

impl Open for Fields<'_> {
    type Filled = ();

    #[inline]
    fn name(&mut self, name: &str) -> Result<(), Error> {
        self.0.choose(name)
    }

    #[inline]
    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        self.0.take(value, self.1)
    }

    #[inline]
    fn close(self) -> Result<(), Error> {
        Ok(())
    }
}

struct Components<'a> {
    scope: &'a Scope<'a>,
    prefab: PrefabId,
    cursor: Cursor<'a>,
    into: &'a mut Values,
}

impl Open for Components<'_> {
    type Filled = ();

    #[inline]
    fn name(&mut self, name: &str) -> Result<(), Error> {
        let find = || Ok(part_of(self.scope.view.program, self.prefab, name)?.0);
        self.cursor.choose(name, find)
    }

    #[inline]
    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        let (id, plan) = self.cursor.chosen.take().ok_or_else(not_fields)?;
        let fields = &self.scope.view.program[ComponentId(id)].fields;
        let plan = plan.unwrap_or(&Plan::Unknown);
        self.scope
            .import_fields((fields, plan), None, value, self.into)
    }

    #[inline]
    fn close(self) -> Result<(), Error> {
        Ok(())
    }
}

struct Arguments<'a> {
    scope: &'a Scope<'a>,
    function: FunctionId,
    into: &'a mut Vec<Held>,
}

impl Arguments<'_> {
    fn miscounted(&self) -> Error {
        miscounted(self.scope.view.program, self.function)
    }
}

impl Open for Arguments<'_> {
    type Filled = ();

    fn name(&mut self, _: &str) -> Result<(), Error> {
        Err(self.miscounted())
    }

    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        let params = &self.scope.view.program[self.function].params;
        let param = params.get(self.into.len());
        let param = param.ok_or_else(|| self.miscounted())?;
        let value = self.scope.import(value, &param.ty, &Plan::Unknown);
        self.into
            .push(value.map_err(|error| error.within(&param.name))?);
        Ok(())
    }

    fn close(self) -> Result<(), Error> {
        let arity = self.scope.view.program[self.function].arity();
        let is_enough = arity.contains(&self.into.len());
        is_enough.then_some(()).ok_or_else(|| self.miscounted())
    }
}
