//! Whether a field takes a value from the game.

use crate::api::scope::Scope;
use crate::api::{Error, ErrorKind};
use crate::program::{FieldId, admission};
use crate::run::rules::derived;
use crate::state::Instance;
use crate::value::Value as Held;

/// Gives back a bound that has been through an `f32`, and has been rounded to outside its range.
#[inline]
fn undo_rounding(scope: &Scope, at: Option<Instance>, id: FieldId, value: &mut Held) {
    let Held::Float(number) = value else {
        return;
    };
    let field = &scope.view.program[id];
    let [min, max] = match at {
        Some(at) => derived::range(scope.view, at, id),
        None => derived::constant_range(field),
    }
    .map(|bound| bound.map(f64::from_bits));
    let nearest = min.filter(|min| *number < *min).unwrap_or(*number);
    let nearest = max.filter(|max| nearest > *max).unwrap_or(nearest);
    if f64::from(nearest as f32) == *number {
        *number = nearest;
    }
}

#[inline]
fn within_range(refusal: Option<String>) -> Result<(), Error> {
    refusal.map_or(Ok(()), |why| Err(Error::new(ErrorKind::OutOfRange, why)))
}

impl Scope<'_> {
    #[inline]
    pub fn check_writable(&self, id: FieldId) -> Result<(), Error> {
        let refusal = admission::formula_refusal(&self.view.program[id]);
        refusal.map_or(Ok(()), |why| Err(Error::new(ErrorKind::Refused, why)))
    }

    /// Judges a value by the present range of `at`, or without that by the bounds that are constant.
    /// One that may have been rounded to an `f32` becomes the bound that it was rounded from, if any.
    #[inline]
    pub fn admit(
        &self,
        at: Option<Instance>,
        id: FieldId,
        value: &mut Held,
        is_rounded: bool,
    ) -> Result<(), Error> {
        if is_rounded {
            undo_rounding(self, at, id, value);
        }
        let program = self.view.program;
        match at {
            Some(at) => self.check_range(at, id, value),
            None => within_range(admission::range_refusal(program, &program[id], value)),
        }
    }

    /// Against the range as it is now.
    #[inline]
    pub fn check_range(&self, at: Instance, id: FieldId, value: &Held) -> Result<(), Error> {
        within_range(derived::range_refusal(self.view, at, id, value))
    }
}
