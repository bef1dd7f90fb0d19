//! Telegrams and terminal lines on their way.

use std::sync::Arc;

use super::heap::Heap;
use super::list;
use super::types::{TypeId, Types};
use crate::diagnostic::Span;
use crate::program::{MessageId, Route};
use crate::value::{EntityRef, Value, Word};

const INLINE_WORDS: usize = 3;

/// A line of the trace, by its number from 1. It is 0 where none is known or nothing is traced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cause(pub u32);

impl Cause {
    /// These two are where chains begin, and have no line.
    pub const START: Cause = Cause(u32::MAX - 1);
    pub const UPDATE: Cause = Cause(u32::MAX);

    pub fn is_line(self) -> bool {
        (1..Cause::START.0).contains(&self.0)
    }
}

/// The fields of a telegram. Whoever keeps a copy must retain it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Payload {
    inline: [Word; INLINE_WORDS],
    /// A tuple in the heap, if they are too many or hold objects; or else 0.
    pub(super) boxed: u32,
}

impl Payload {
    /// Copies the first of some words, as many as the tuple has. The caller holds the result.
    #[inline]
    pub fn new(heap: &mut Heap, tuple: TypeId, words: &[Word]) -> Payload {
        let words = &words[..heap.types()[tuple].stride];
        let mut payload = Payload::default();
        if CompactTelegram::fits(heap.types(), tuple) {
            payload.inline = std::array::from_fn(|at| words.get(at).copied().unwrap_or(0));
        } else {
            payload.boxed = list::create(heap, tuple, 1, words) as u32;
        }
        payload
    }

    /// Its words, unless they are in the heap.
    #[inline]
    pub fn as_inline(&self) -> Option<[Word; INLINE_WORDS]> {
        (self.boxed == 0).then_some(self.inline)
    }

    /// Its words, and perhaps some more.
    #[inline]
    pub fn words<'a>(&'a self, heap: &'a Heap, tuple: TypeId) -> &'a [Word] {
        match self.boxed {
            0 => &self.inline,
            boxed => list::elements(heap, boxed.into(), tuple),
        }
    }

    /// The memory that it holds beside itself, not counting what its objects hold.
    #[inline]
    pub fn bytes(&self, heap: &Heap) -> usize {
        match self.boxed {
            0 => 0,
            boxed => heap.bytes(boxed.into()),
        }
    }

    #[inline]
    pub fn retain(&self, heap: &mut Heap) {
        if self.boxed != 0 {
            heap.retain(self.boxed.into());
        }
    }

    #[inline]
    pub fn release(&self, heap: &mut Heap) {
        if self.boxed != 0 {
            heap.release(self.boxed.into());
        }
    }
}

/// A telegram, with its fields in some form.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Telegram<Fields> {
    pub message: MessageId,
    pub sender: EntityRef,
    pub route: Route<EntityRef>,
    pub receipt: bool,
    pub payload: Fields,
    /// Where it was sent.
    pub span: Span,
    pub cause: Cause,
}

/// A telegram inside a running world.
pub(crate) type Envelope = Telegram<Payload>;

impl<Fields> Telegram<Fields> {
    /// One that has no sender and asks for no receipt.
    #[inline]
    pub fn new(message: MessageId, route: Route<EntityRef>, payload: Fields, span: Span) -> Self {
        Telegram {
            message,
            sender: EntityRef::NONE,
            route,
            receipt: false,
            payload,
            span,
            cause: Cause::default(),
        }
    }

    pub fn with_payload<Other>(&self, payload: Other) -> Telegram<Other> {
        Telegram {
            message: self.message,
            sender: self.sender,
            route: self.route,
            receipt: self.receipt,
            payload,
            span: self.span,
            cause: self.cause,
        }
    }
}

/// What is the same of every compact telegram that one statement sends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SendSite {
    pub message: MessageId,
    /// The innermost `self` is the sender, as it is not in a function.
    pub has_sender: bool,
    pub span: Span,
}

/// The commonest kind of delayed telegram, in less room: for one entity, with no receipt and no
/// line in the trace, and with fields that fit inline. With its time it fills one line of the cache.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CompactTelegram {
    /// Its entry in `Layout::sends` and, in the bits above that, its timer ID once it has one.
    pub tag: u64,
    /// The innermost `self`, whose clock it goes by.
    pub setter: EntityRef,
    pub to: EntityRef,
    /// Any words after the message's own mean nothing.
    pub fields: [Word; INLINE_WORDS],
}

impl CompactTelegram {
    /// How many sites, and how many timer IDs, a tag can tell apart.
    pub const SITES: u64 = 1 << 20;
    pub const IDS: u64 = u64::MAX / CompactTelegram::SITES;

    /// Whether the fields of a telegram need no tuple in the heap.
    pub fn fits(types: &Types, tuple: TypeId) -> bool {
        types[tuple].stride <= INLINE_WORDS && types[tuple].handles.is_empty()
    }

    #[inline]
    pub fn site<'s>(&self, sites: &'s [SendSite]) -> &'s SendSite {
        &sites[(self.tag % CompactTelegram::SITES) as usize]
    }

    #[inline]
    pub fn sender(&self, site: &SendSite) -> EntityRef {
        if site.has_sender {
            self.setter
        } else {
            EntityRef::NONE
        }
    }

    #[inline]
    pub fn envelope(self, sites: &[SendSite]) -> Envelope {
        let (site, payload) = (
            self.site(sites),
            Payload {
                inline: self.fields,
                boxed: 0,
            },
        );
        Envelope {
            sender: self.sender(site),
            ..Envelope::new(site.message, Route::Direct(self.to), payload, site.span)
        }
    }
}

/// A terminal line that waits for the end of a frame.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct QueuedLine {
    pub pieces: Vec<LinePiece>,
    /// Where it is written, unless the host queued it.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LinePiece {
    /// Read as typed.
    Text(Arc<str>),
    /// An interpolated value and how it printed. It stays data, whatever it holds.
    Data(Value, String),
}

impl QueuedLine {
    pub fn text(&self) -> String {
        self.pieces.iter().map(LinePiece::text).collect()
    }

    pub fn typed(text: &str, span: Option<Span>) -> QueuedLine {
        QueuedLine {
            pieces: vec![LinePiece::Text(text.into())],
            span,
        }
    }
}

impl LinePiece {
    pub fn text(&self) -> &str {
        match self {
            LinePiece::Text(text) => text,
            LinePiece::Data(_, printed) => printed,
        }
    }
}
