//! Handing the parts of a node to serde, one at a time.

use std::borrow::Cow;
use std::{mem, vec};

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, IntoDeserializer, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::{Fault, Findings, KeyContext, Reader};
use crate::diagnostic::Span;
use crate::load::{Kind, Node, Pair};

/// The items of a list.
pub(super) struct Items<'r, 'a> {
    items: vec::IntoIter<Node<'a>>,
    place: KeyContext<'r>,
    findings: &'r mut Findings,
}

impl<'r, 'a> Items<'r, 'a> {
    pub fn new(items: Vec<Node<'a>>, list: KeyContext<'r>, findings: &'r mut Findings) -> Self {
        Items {
            items: items.into_iter(),
            place: KeyContext {
                is_item: true,
                alternative: None,
                ..list
            },
            findings,
        }
    }
}

impl<'de> SeqAccess<'de> for Items<'_, '_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let Some(node) = self.items.next() else {
            return Ok(None);
        };
        let reader = Reader {
            node,
            place: self.place,
            findings: self.findings,
        };
        seed.deserialize(reader).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

/// The keys and values of a table.
pub(super) struct Pairs<'r, 'a> {
    pairs: vec::IntoIter<Pair<'a>>,
    current: Option<Pair<'a>>,
    guesses: &'r [Span],
    owner: &'r str,
    findings: &'r mut Findings,
}

impl<'r, 'a> Pairs<'r, 'a> {
    pub fn new(
        pairs: Vec<Pair<'a>>,
        guesses: &'r [Span],
        owner: &'r str,
        findings: &'r mut Findings,
    ) -> Self {
        Pairs {
            pairs: pairs.into_iter(),
            current: None,
            guesses,
            owner,
            findings,
        }
    }
}

impl<'de> MapAccess<'de> for Pairs<'_, '_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        self.current = self.pairs.next();
        let Some(pair) = &self.current else {
            return Ok(None);
        };
        let reader = Reader {
            node: Node::new(pair.span, Kind::Text(Cow::Borrowed(&pair.key))),
            place: KeyContext::default(),
            findings: self.findings,
        };
        seed.deserialize(reader).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let pair = self.current.take();
        let pair = pair.ok_or_else(|| Fault::custom("it has no key"))?;
        let place = KeyContext {
            key: &pair.key,
            key_span: Some(pair.span),
            owner: self.owner,
            is_guess: self.guesses.contains(&pair.span),
            ..KeyContext::default()
        };
        seed.deserialize(Reader {
            node: pair.value,
            place,
            findings: self.findings,
        })
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.pairs.len())
    }
}

/// The parts of a `Spanned`: three numbers, the value, and whether that had an unknown key.
pub(super) struct SpannedParts<'r, 'a> {
    span: std::array::IntoIter<u32, 3>,
    node: Option<Node<'a>>,
    place: KeyContext<'r>,
    findings: &'r mut Findings,
}

impl<'r, 'a> SpannedParts<'r, 'a> {
    pub fn new(reader: Reader<'r, 'a>) -> Self {
        let Span { file, start, end } = reader.node.span;
        SpannedParts {
            span: [file.0, start, end].into_iter(),
            node: Some(reader.node),
            place: reader.place,
            findings: reader.findings,
        }
    }
}

impl<'de> SeqAccess<'de> for SpannedParts<'_, '_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if let Some(number) = self.span.next() {
            return seed.deserialize(number.into_deserializer()).map(Some);
        }
        let Some(node) = self.node.take() else {
            let had_unknown_key = mem::take(&mut self.findings.had_unknown_key);
            return seed
                .deserialize(had_unknown_key.into_deserializer())
                .map(Some);
        };
        let reader = Reader {
            node,
            place: self.place,
            findings: self.findings,
        };
        Ok(reader.recovering(|reader| seed.deserialize(reader)))
    }
}

/// A node as the variant that its shape chose.
pub(super) struct Shaped<'r, 'a> {
    pub variant: &'static str,
    pub reader: Reader<'r, 'a>,
}

impl<'de> EnumAccess<'de> for Shaped<'_, '_> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Fault> {
        let name = IntoDeserializer::<Fault>::into_deserializer(self.variant);
        Ok((seed.deserialize(name)?, self))
    }
}

impl<'de> VariantAccess<'de> for Shaped<'_, '_> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self.reader)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Fault> {
        self.reader.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.reader.deserialize_map(visitor)
    }
}
