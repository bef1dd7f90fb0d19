//! Taking out of a tree the keys that RON's `None` leaves out, so that no edit meets them.

use super::draft::Tree;
use super::shape::{Shape, Thing};
use crate::load::Kind;
use crate::model::Verb;

/// Those that may stand for a value stay, for the checker to judge.
pub(super) fn leave_out(file: &mut Tree) {
    prune(file, Shape::One(Thing::World), false);
}

fn prune(node: &mut Tree, shape: Shape, is_edit: bool) {
    let (Kind::Table(pairs), Shape::One(_) | Shape::Names(_)) = (&mut node.kind, shape) else {
        return;
    };
    pairs.retain(|pair| !pair.value.is_none() || holds_value(shape, &pair.key, is_edit));
    for pair in pairs {
        let is_verb = Verb::EDITS.iter().any(|verb| verb.word() == pair.key);
        match is_verb && shape == Shape::One(Thing::World) {
            true => prune(&mut pair.value, shape, true),
            false => prune(&mut pair.value, shape.under(&pair.key), is_edit),
        }
    }
}

fn holds_value(shape: Shape, key: &str, is_edit: bool) -> bool {
    match shape {
        Shape::Names(thing) => is_edit && thing.is_field(),
        Shape::One(Thing::Modifier) => key == "set",
        Shape::One(thing) if thing.is_field() => key == "default",
        _ => shape.has_cell(key),
    }
}
