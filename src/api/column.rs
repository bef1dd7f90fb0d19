//! One field, read and written row by row with all its look-ups done beforehand.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use super::scope::Scope;
use super::{Error, Field, Runtime, ValueType};
use crate::program::{ComponentId, FieldId};
use crate::run::rules::derived;
use crate::state::Instance;
use crate::state::layout::FieldLayout;
use crate::value::{EntityRef, Scalar, Word};

pub(super) struct Column<T> {
    pub id: FieldId,
    pub component: ComponentId,
    pub layout: FieldLayout,
    /// Whether a value that is in range only has to be put in the row, hooks aside.
    is_stored: bool,
    /// Its `min` and `max`, unless they move.
    bounds: [Word; 2],
    ty: PhantomData<T>,
}

impl<T: ValueType> Column<T> {
    #[inline(always)]
    pub fn new(scope: &Scope, field: Field<T>) -> Result<Column<T>, Error> {
        let (id, component) = scope.resolve(field)?;
        let (declared, layout) = (&scope.view.program[id], scope.view.layout.field(id));
        let widest = match T::SCALAR {
            Some(Scalar::Float) => [f64::MIN, f64::MAX].map(f64::to_bits),
            _ => [i64::MIN as Word, i64::MAX as Word],
        };
        let [min, max] = derived::constant_range(declared);
        Ok(Column {
            id,
            component,
            layout,
            // A timer from outside must first be made known to the queue.
            is_stored: T::SCALAR.is_some_and(|it| it != Scalar::Timer)
                && declared.follows.formula.is_none(),
            bounds: [min.unwrap_or(widest[0]), max.unwrap_or(widest[1])],
            ty: PhantomData,
        })
    }

    #[inline(always)]
    pub fn instance(&self, entity: EntityRef, row: u32) -> Instance {
        Instance {
            entity,
            component: self.component,
            row,
        }
    }

    /// Whether the rules must hear of a write.
    #[inline(always)]
    pub fn has_hooks(&self) -> bool {
        self.layout.is_heeded || self.layout.is_watched
    }

    #[inline(always)]
    fn is_in_range(&self, words: &[Word], at: Instance, word: Word) -> bool {
        let bounds = || match self.layout.range {
            0 => self.bounds,
            offset => [0, 1].map(|side| words[at.address() + offset + side]),
        };
        match T::SCALAR {
            Some(Scalar::Float) => {
                let [min, max] = bounds().map(f64::from_bits);
                (min..=max).contains(&f64::from_bits(word))
            }
            Some(Scalar::Int | Scalar::Duration) => {
                let [min, max] = bounds().map(|bound| bound as i64);
                (min..=max).contains(&(word as i64))
            }
            _ => true,
        }
    }

    /// Puts a value in its row, and leaves any hooks to the caller. Gives the value back if that is
    /// not all there is to do: [`super::fields::write`] then decides.
    #[inline(always)]
    pub fn store<S>(
        &self,
        runtime: &mut Runtime<S>,
        at: Instance,
        value: T,
    ) -> Result<Option<T>, Error> {
        let ty = T::SCALAR.and_then(Scalar::simple_type);
        let (Some(scalar), Some(ty), true) = (T::SCALAR, ty, self.is_stored) else {
            std::hint::cold_path();
            return Ok(Some(value));
        };
        let scope = runtime.scope();
        // It owns nothing, and the compiler would not see through a call to drop it.
        let value = ManuallyDrop::new(value.write(ty, &scope)?);
        let (new, width) = (value.words(), scalar.width());
        if !self.is_in_range(scope.view.state.heap.words(), at, new[0]) {
            std::hint::cold_path();
            return T::read(&value, &scope).map(Some);
        }
        let words = runtime.engine.state.heap.words_mut();
        words[at.words(self.layout.stored, width)].copy_from_slice(&new[..width]);
        Ok(None)
    }
}
