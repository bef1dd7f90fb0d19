//! Code that puts text together.

use super::Lowerer;
use super::expressions::{self, evaluate_part};
use crate::diagnostic::Span;
use crate::program::tree::{Fragment, Head, Link, LinkKind, Term};
use crate::run::code::{Atom, Operand};
use crate::run::rules::text::{self, Piece};
use crate::state::Types;
use crate::value::{Type, Value};

/// The words before the pieces' own: the text that is replaced, and the start.
const TEXTS: usize = 2;

/// A text that is held, and evaluated pieces that are to follow it.
pub(super) struct Parts {
    start: Operand,
    pieces: Vec<Piece>,
    values: Vec<Operand>,
    span: Span,
}

impl Parts {
    /// Makes the text, and lets go of the one that it will replace. If that was the only other
    /// holder of the start, the start grows in place.
    pub fn finish(self, lowerer: &mut Lowerer, replaced: Atom) -> Operand {
        let Parts {
            start,
            pieces,
            values,
            span,
        } = self;
        let words = [vec![replaced, start.word()], expressions::words(&values)].concat();
        lowerer.out.span = span;
        lowerer.out.hand_over(&start);
        let text = lowerer.out.ask(&words, move |machine, args| {
            text::append(machine, machine.arguments(args), &pieces, args)
        });
        let text = lowerer.out.adopt(text.into(), &Type::Text);
        lowerer.out.release_all(&values);
        text
    }
}

/// Evaluates the parts of a term, if it puts text together.
pub(super) fn parts(lowerer: &mut Lowerer, term: &Term) -> Option<Parts> {
    match (term.links.last(), &*term.head) {
        (
            Some(Link {
                kind: LinkKind::Join(rest),
                ty: Type::Text,
                span,
            }),
            _,
        ) => {
            let start = evaluate_part(lowerer, term, term.links.len() - 1);
            Some(joined(lowerer, start, rest, *span))
        }
        (None, Head::Text(fragments)) => Some(interpolated(lowerer, fragments, term.head_span)),
        _ => None,
    }
}

/// Whether a term puts a list, a map or a record into text.
pub(super) fn shows_collection(term: &Term) -> bool {
    let Some(Head::Text(fragments)) = term.bare() else {
        return false;
    };
    let mut types = fragments.iter().filter_map(Fragment::term).map(Term::ty);
    types.any(|ty| matches!(ty, Type::List(_) | Type::Map(..) | Type::Record(_)))
}

pub(super) fn joined(lowerer: &mut Lowerer, start: Operand, rest: &[Term], span: Span) -> Parts {
    let start = lowerer.out.retain(start, &Type::Text);
    let (mut pieces, mut terms) = (Vec::new(), Vec::new());
    for term in rest {
        if let Some(Head::Literal(Value::Text(text))) = term.bare() {
            pieces.push(Piece::Text(text.clone()));
        } else {
            pieces.push(Piece::Value(TEXTS + terms.len(), Types::TEXT));
            terms.push(term);
        }
    }
    Parts {
        start,
        pieces,
        values: expressions::evaluate_all(lowerer, &terms, false),
        span,
    }
}

pub(super) fn interpolated(lowerer: &mut Lowerer, fragments: &[Fragment], span: Span) -> Parts {
    let (start, rest) = match fragments {
        [Fragment::Value(first), rest @ ..] if *first.ty() == Type::Text => {
            (expressions::evaluate_held(lowerer, first), rest)
        }
        _ => (Atom::ZERO.into(), fragments),
    };
    let (pieces, values) = pieces(lowerer, rest, TEXTS);
    Parts {
        start,
        pieces,
        values,
        span,
    }
}

/// Evaluates fragments, for a routine that has their words from an offset on.
pub(super) fn pieces(
    lowerer: &mut Lowerer,
    fragments: &[Fragment],
    mut offset: usize,
) -> (Vec<Piece>, Vec<Operand>) {
    let terms: Vec<&Term> = fragments.iter().filter_map(Fragment::term).collect();
    let values = expressions::evaluate_all(lowerer, &terms, false);
    let pieces = fragments.iter().map(|fragment| {
        let at = offset;
        offset += fragment.term().map_or(0, |term| term.ty().width());
        match fragment {
            Fragment::Text(text) => Piece::Text(text.clone()),
            Fragment::Value(value) => Piece::Value(at, lowerer.out.type_id(value.ty())),
            Fragment::Decimals(_, decimals) => Piece::Decimals(at, *decimals),
        }
    });
    (pieces.collect(), values)
}
