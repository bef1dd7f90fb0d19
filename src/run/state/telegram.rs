//! Telegrams and their fields.

use std::sync::Arc;

use crate::diagnostic::Span;
use crate::program::{Field, FieldId, Message, MessageId, Program, Route};
use crate::run::Cause;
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
    pub cause: Cause,
}

/// A telegram on its way.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dispatch {
    pub telegram: Telegram,
    pub route: Route<EntityRef>,
    pub receipt: bool,
}

/// The commonest delayed telegram: to one entity, with no receipt and few fields. It is small and
/// flat enough to wait in the wheel itself, where it is read in order instead of looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Parcel {
    /// Its timer ID, or 0 once it has been moved out.
    pub id: u64,
    pub to: EntityRef,
    pub sender: EntityRef,
    pub message: MessageId,
    pub span: Span,
    pub words: [Word; INLINE_WORDS],
}

impl Parcel {
    /// The telegram as a parcel with no ID yet, if it can be one.
    #[inline]
    pub fn of(dispatch: &Dispatch) -> Option<Parcel> {
        let telegram = &dispatch.telegram;
        match (dispatch.route, &telegram.payload) {
            (Route::Direct(to), &Payload::Inline(words))
                if !dispatch.receipt && telegram.cause == Cause::default() =>
            {
                Some(Parcel {
                    id: 0,
                    to,
                    sender: telegram.sender,
                    message: telegram.message,
                    span: telegram.span,
                    words,
                })
            }
            _ => None,
        }
    }

    #[inline]
    pub fn dispatch(&self) -> Dispatch {
        Dispatch {
            telegram: Telegram {
                message: self.message,
                sender: self.sender,
                payload: Payload::Inline(self.words),
                span: self.span,
                cause: Cause::default(),
            },
            route: Route::Direct(self.to),
            receipt: false,
        }
    }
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
