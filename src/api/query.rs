//! Going through every entity that has some fields.

use std::fmt;

use super::column::Column;
use super::scope::{Scope, for_a_frame};
use super::{Entity, Error, Field, Runtime, ValueType, fields};
use crate::program::ComponentId;
use crate::run::rules::{self, derived};
use crate::state::Instance;
use crate::value::EntityRef;

/// Some fields to read together: a [`Field`], or a tuple of up to eight queries.
#[expect(private_bounds, reason = "the trait is sealed")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query that only reads",
    note = "a query is a `Field` or a tuple of them; one with a `FieldMut` is for `query_mut`"
)]
pub trait Query: Fetch<Held = <Self as Query>::Item> {
    /// Their values, in the shape of the query.
    type Item;
}

/// Some fields to read and write together: a [`Field`], a [`FieldMut`], or a tuple of up to eight
/// such queries.
#[expect(private_bounds, reason = "the trait is sealed")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query",
    note = "a query is a `Field`, a `FieldMut` from `Field::mutable`, or a tuple of them"
)]
pub trait QueryMut: for<'a> Lend<'a, <Self as QueryMut>::Item<'a>> {
    /// A `&T` for each `Field<T>` and a `&mut T` for each `FieldMut<T>`, in the shape of the query.
    type Item<'a>;
}

/// A field that [`Runtime::query_mut`] may write, from [`Field::mutable`].
pub struct FieldMut<T>(Field<T>);

impl<T> Field<T> {
    /// Lets [`Runtime::query_mut`] write this field. It is then given the field's
    /// [base](Runtime::get_base), so that no modifier is stored for good.
    pub fn mutable(self) -> FieldMut<T> {
        FieldMut(self)
    }
}

impl<T> Clone for FieldMut<T> {
    fn clone(&self) -> FieldMut<T> {
        *self
    }
}

impl<T> Copy for FieldMut<T> {}

impl<T> fmt::Debug for FieldMut<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FieldMut").field(&self.0).finish()
    }
}

/// The first refusal of a query, which goes on in spite of it.
#[derive(Default)]
struct Refusals(Option<Error>);

impl Refusals {
    #[cold]
    fn note<S>(&mut self, runtime: &Runtime<S>, entity: EntityRef, error: Error) {
        if self.0.is_none() {
            self.0 = Some(error.within(&runtime.engine.view().name(entity)));
        }
    }
}

/// An entity, and its row for each field of a query.
type Member<'a> = (EntityRef, &'a [u32]);

trait Fetch: Copy + 'static {
    /// How many fields it has.
    const WIDTH: usize;
    type Columns;
    /// One entity's values.
    type Held;

    /// Looks the fields up, and lists the component of each.
    fn open(self, scope: &Scope, components: &mut Vec<ComponentId>)
    -> Result<Self::Columns, Error>;

    fn read(columns: &Self::Columns, scope: &Scope, member: Member) -> Result<Self::Held, Error>;

    /// Stores what has changed, or notes it for `finish`.
    #[inline(always)]
    fn write<S>(
        _: &mut Self::Columns,
        _: &mut Runtime<S>,
        _: Member,
        _: Self::Held,
        _: &mut Refusals,
    ) {
    }

    /// Tells the rules of what was stored.
    fn run_hooks<S>(_: &Self::Columns, _: &mut Runtime<S>) -> Result<(), Error> {
        Ok(())
    }

    /// Makes the writes that need the rules.
    fn finish<S>(_: Self::Columns, _: &mut Runtime<S>, _: &mut Refusals) {}
}

trait Lend<'a, Item>: Fetch {
    fn lend(held: &'a mut Self::Held) -> Item;
}

impl<T: ValueType> Query for Field<T> {
    type Item = T;
}

impl<T: ValueType> QueryMut for Field<T> {
    type Item<'a> = &'a T;
}

impl<'a, T: ValueType> Lend<'a, &'a T> for Field<T> {
    #[inline(always)]
    fn lend(held: &'a mut T) -> &'a T {
        held
    }
}

impl<T: ValueType> Fetch for Field<T> {
    const WIDTH: usize = 1;
    type Columns = Column<T>;
    type Held = T;

    #[inline]
    fn open(self, scope: &Scope, components: &mut Vec<ComponentId>) -> Result<Column<T>, Error> {
        Column::new(scope, self).inspect(|column| components.push(column.component))
    }

    #[inline(always)]
    fn read(column: &Column<T>, scope: &Scope, (entity, rows): Member) -> Result<T, Error> {
        scope.read(column.instance(entity, rows[0]), column.layout)
    }
}

struct Writer<T> {
    column: Column<T>,
    /// Those that were stored, if the field has hooks.
    stored: Vec<Instance>,
    /// Those that only the rules can write.
    postponed: Vec<(Instance, T)>,
}

impl<T: ValueType + Clone + PartialEq> QueryMut for FieldMut<T> {
    type Item<'a> = &'a mut T;
}

impl<'a, T: ValueType + Clone + PartialEq> Lend<'a, &'a mut T> for FieldMut<T> {
    #[inline(always)]
    fn lend((_, value): &'a mut (T, T)) -> &'a mut T {
        value
    }
}

impl<T: ValueType + Clone + PartialEq> Fetch for FieldMut<T> {
    const WIDTH: usize = 1;
    type Columns = Writer<T>;
    /// As it was, and as the game has left it.
    type Held = (T, T);

    #[inline]
    fn open(self, scope: &Scope, components: &mut Vec<ComponentId>) -> Result<Writer<T>, Error> {
        let column = self.0.open(scope, components)?;
        scope.check_writable(column.id)?;
        Ok(Writer {
            column,
            stored: Vec::new(),
            postponed: Vec::new(),
        })
    }

    #[inline(always)]
    fn read(writer: &Writer<T>, scope: &Scope, (entity, rows): Member) -> Result<(T, T), Error> {
        let column = &writer.column;
        let at = column.instance(entity, rows[0]);
        let value: T = scope.read(at, fields::at_base(column.layout))?;
        Ok((value.clone(), value))
    }

    #[inline(always)]
    fn write<S>(
        writer: &mut Writer<T>,
        runtime: &mut Runtime<S>,
        (entity, rows): Member,
        (old, new): (T, T),
        refusals: &mut Refusals,
    ) {
        // Writing an `f32` back would round the field, and any write wakes what reads it.
        if old == new {
            return;
        }
        let at = writer.column.instance(entity, rows[0]);
        match writer.column.store(runtime, at, new) {
            Ok(None) if writer.column.has_hooks() => writer.stored.push(at),
            Ok(None) => {}
            Ok(Some(value)) => writer.postponed.push((at, value)),
            Err(error) => refusals.note(runtime, entity, error),
        }
    }

    fn run_hooks<S>(writer: &Writer<T>, runtime: &mut Runtime<S>) -> Result<(), Error> {
        let Column { id, layout, .. } = writer.column;
        runtime.operate(|machine| {
            for &at in &writer.stored {
                if layout.is_heeded {
                    derived::note_written(machine, at, id)?;
                }
                rules::fields::note_write(machine, at.entity, id);
            }
            Ok(())
        })
    }

    fn finish<S>(writer: Writer<T>, runtime: &mut Runtime<S>, refusals: &mut Refusals) {
        for (at, value) in writer.postponed {
            if let Err(error) = fields::write(runtime, at, writer.column.id, value) {
                refusals.note(runtime, at.entity, error);
            }
        }
    }
}

macro_rules! tuples {
    ($(($($part:ident $at:tt),*))*) => {$(
        impl<$($part: Query),*> Query for ($($part,)*) {
            type Item = ($(<$part as Query>::Item,)*);
        }

        impl<$($part: QueryMut),*> QueryMut for ($($part,)*) {
            type Item<'a> = ($(<$part as QueryMut>::Item<'a>,)*);
        }

        impl<'a, $($part: QueryMut),*> Lend<'a, ($(<$part as QueryMut>::Item<'a>,)*)> for ($($part,)*) {
            #[inline(always)]
            fn lend(held: &'a mut Self::Held) -> ($(<$part as QueryMut>::Item<'a>,)*) {
                ($($part::lend(&mut held.$at),)*)
            }
        }

        impl<$($part: Fetch),*> Fetch for ($($part,)*) {
            const WIDTH: usize = 0 $(+ $part::WIDTH)*;
            type Columns = ($($part::Columns,)*);
            type Held = ($($part::Held,)*);

            #[inline]
            fn open(self, scope: &Scope, components: &mut Vec<ComponentId>) -> Result<Self::Columns, Error> {
                Ok(($(self.$at.open(scope, components)?,)*))
            }

            #[inline(always)]
            fn read(columns: &Self::Columns, scope: &Scope, mut rest: Member) -> Result<Self::Held, Error> {
                Ok(($($part::read(&columns.$at, scope, split_off::<$part>(&mut rest))?,)*))
            }

            #[inline(always)]
            fn write<S>(
                columns: &mut Self::Columns,
                runtime: &mut Runtime<S>,
                mut rest: Member,
                held: Self::Held,
                refusals: &mut Refusals,
            ) {
                $($part::write(&mut columns.$at, runtime, split_off::<$part>(&mut rest), held.$at, refusals);)*
            }

            fn run_hooks<S>(columns: &Self::Columns, runtime: &mut Runtime<S>) -> Result<(), Error> {
                $($part::run_hooks(&columns.$at, runtime)?;)*
                Ok(())
            }

            fn finish<S>(columns: Self::Columns, runtime: &mut Runtime<S>, refusals: &mut Refusals) {
                $($part::finish(columns.$at, runtime, refusals);)*
            }
        }
    )*};
}

/// Takes the rows for the first part of a tuple.
#[inline(always)]
fn split_off<'a, Part: Fetch>((entity, rows): &mut Member<'a>) -> Member<'a> {
    let (own, rest) = rows.split_at(Part::WIDTH);
    *rows = rest;
    (*entity, own)
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

#[inline]
pub(super) fn read<'a, Q: Query>(
    scope: Scope<'a>,
    query: Q,
) -> Result<impl Iterator<Item = (Entity, Q::Item)> + use<'a, Q>, Error> {
    let mut components = Vec::new();
    let columns = query.open(&scope, &mut components)?;
    let roster = scope.view.state.roster(scope.view.layout, &components);
    Ok((0..roster.entities.len()).filter_map(
        #[inline(always)]
        move |at| {
            let member = (
                roster.entities[at],
                &roster.rows[at * Q::WIDTH..][..Q::WIDTH],
            );
            let values = Q::read(&columns, &scope, member).ok()?;
            Some((scope.existing(member.0), values))
        },
    ))
}

#[inline]
pub(super) fn read_and_write<S, Q: QueryMut>(
    runtime: &mut Runtime<S>,
    query: Q,
    mut visit: impl FnMut(Entity, Q::Item<'_>),
) -> Result<(), Error> {
    runtime.check_running()?;
    let (view, mut components) = (runtime.engine.view(), Vec::new());
    let mut columns = query.open(&runtime.scope(), &mut components)?;
    let roster = view.state.roster(view.layout, &components);
    let mut allowance = for_a_frame(runtime.engine.limits, view).steps;
    let mut refusals = Refusals::default();

    // A panic in `visit` would leave fields written and their hooks not run.
    runtime.engine.is_interrupted = true;
    let rows = roster.rows.chunks_exact(Q::WIDTH);
    for member in roster.entities.iter().copied().zip(rows) {
        let scope = Scope::allowing(runtime.engine.view(), &runtime.identities, allowance);
        let (entity, held) = (scope.existing(member.0), Q::read(&columns, &scope, member));
        allowance = scope.allowance();
        match held {
            Ok(mut held) => {
                visit(entity, Q::lend(&mut held));
                Q::write(&mut columns, runtime, member, held, &mut refusals);
            }
            Err(error) => refusals.note(runtime, member.0, error),
        }
    }
    runtime.engine.is_interrupted = false;
    runtime.engine.state.changed_since_update = true;

    Q::run_hooks(&columns, runtime)?;
    Q::finish(columns, runtime, &mut refusals);
    runtime.check_running()?;
    refusals.0.map_or(Ok(()), Err)
}
