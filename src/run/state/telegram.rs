//! Telegrams and their fields.

use std::sync::Arc;

use crate::diagnostic::Span;
use crate::program::{Field, FieldId, Message, MessageId, Program, Route};
use crate::value::{EntityRef, Value, Word};

/// Words of a payload that need no allocation.
const INLINE_WORDS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Payload {
    Inline([Word; INLINE_WORDS]),
    Shared(Arc<(Vec<Word>, Vec<Value>)>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Telegram {
    pub message: MessageId,
    pub sender: EntityRef,
    pub payload: Payload,
    /// Where it was sent.
    pub span: Span,
}

/// A telegram on its way.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dispatch {
    pub telegram: Telegram,
    pub route: Route<EntityRef>,
    pub receipt: bool,
}

impl Payload {
    pub const EMPTY: Payload = Payload::Inline([0; INLINE_WORDS]);

    #[inline]
    pub fn fits_inline(message: &Message) -> bool {
        message.objects == 0 && message.words as usize <= INLINE_WORDS
    }

    /// Room for a message's fields.
    #[inline]
    pub fn blank(message: &Message) -> Payload {
        if Payload::fits_inline(message) {
            return Payload::EMPTY;
        }
        let objects = vec![Value::default(); message.objects as usize];
        Payload::Shared(Arc::new((vec![0; message.words as usize], objects)))
    }

    /// These values, and the defaults of the other fields.
    pub fn with_values(
        program: &Program,
        message: MessageId,
        values: impl IntoIterator<Item = (FieldId, Value)>,
    ) -> Payload {
        let mut payload = Payload::blank(&program[message]);
        let defaults = program[message]
            .fields
            .ids()
            .map(|id| (id, program[id].default.clone()));
        for (field, value) in defaults.chain(values) {
            payload.write(&program[field], value);
        }
        payload
    }

    #[inline]
    pub fn words(&self) -> &[Word] {
        match self {
            Payload::Inline(words) => words,
            Payload::Shared(shared) => &shared.0,
        }
    }

    #[inline]
    pub fn words_mut(&mut self) -> &mut [Word] {
        match self {
            Payload::Inline(words) => words,
            Payload::Shared(shared) => &mut Arc::make_mut(shared).0,
        }
    }

    pub fn objects(&self) -> &[Value] {
        match self {
            Payload::Inline(_) => &[],
            Payload::Shared(shared) => &shared.1,
        }
    }

    pub fn read(&self, field: &Field) -> Value {
        let cell = field.cell as usize;
        match field.ty.scalar() {
            Some(scalar) => Value::from_words(scalar, |part| self.words()[cell + part]),
            None => self.objects()[cell].clone(),
        }
    }

    pub fn write(&mut self, field: &Field, value: Value) {
        let cell = field.cell as usize;
        if let Some(width) = field.ty.scalar().map(|scalar| scalar.width()) {
            self.words_mut()[cell..][..width].copy_from_slice(&value.words()[..width]);
        } else if let Payload::Shared(shared) = self {
            Arc::make_mut(shared).1[cell] = value;
        }
    }

    /// The memory that it holds beside itself, not counting what its objects hold.
    pub fn bytes(&self) -> usize {
        match self {
            Payload::Inline(_) => 0,
            Payload::Shared(_) => size_of_val(self.words()) + size_of_val(self.objects()),
        }
    }
}
