//! Looking into a parsed file, where whatever is not a table counts as an empty one.

use crate::load::{Node, Pair};

pub(super) fn pairs_at<'a>(node: &'a Node<'a>, key: &str) -> &'a [Pair<'a>] {
    node.pair(key).map_or(&[], |pair| pair.value.pairs())
}
