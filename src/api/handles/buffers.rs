//! Memory for values on their way into the world, kept from one call to the next.

use crate::api::Runtime;
use crate::api::convert::data::Values;
use crate::program::StateId;
use crate::value::Value;

/// They are empty between calls.
#[derive(Clone, Default)]
pub(in crate::api) struct Buffers {
    pub fields: Values,
    /// Arguments, or all the fields of a telegram.
    pub values: Vec<Value>,
    pub states: Vec<StateId>,
}

impl<S> Runtime<S> {
    #[inline]
    pub(in crate::api) fn with_buffers<T>(
        &mut self,
        body: impl FnOnce(&mut Runtime<S>, &mut Buffers) -> T,
    ) -> T {
        let mut buffers = std::mem::take(&mut self.identities.declarations.buffers);
        let outcome = body(self, &mut buffers);
        buffers.fields.clear();
        buffers.values.clear();
        buffers.states.clear();
        self.identities.declarations.buffers = buffers;
        outcome
    }
}
