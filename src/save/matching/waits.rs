//! Finding a script's place again, and the locals that it needs there.

use std::collections::HashMap;

use super::types::{Retyping, Types};
use crate::program::Wait;
use crate::save::envelope::{checksum, encode};
use crate::save::snapshot;

/// One of today's waits, which a saved one has become.
pub(in crate::save) struct Place {
    pub position: usize,
    /// Nothing but its position says so, and the waits have been edited.
    pub is_guess: bool,
    /// For each of its locals, a position among the saved ones.
    pub locals: Vec<usize>,
    /// The saved ones that it does not keep.
    pub dropped: Vec<usize>,
}

/// Why a script cannot go on from a saved wait.
pub(in crate::save) enum Lost {
    Place,
    /// The save has no local with this name and the right type.
    Local(String),
}

/// The value of `snapshot::Wait::outline`.
pub(in crate::save) fn outline(waits: &[Wait]) -> u32 {
    let wordings: Vec<&str> = waits.iter().map(|wait| &*wait.wording).collect();
    checksum(&encode(&wordings, Vec::new())) as u32
}

pub(super) fn find(old: &snapshot::Wait, new: &[Wait], types: &Types) -> Result<Place, Lost> {
    let sure = by_label(old, new).or_else(|| by_wording(old, new));
    let guess = (old.count as usize == new.len()).then_some(old.position as usize);
    let position = sure.or(guess).ok_or(Lost::Place)?;

    // Several have one name where an inner one hides an outer, and these pair off in order.
    let mut saved: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, local) in old.locals.iter().enumerate().rev() {
        saved.entry(&local.name).or_default().push(at);
    }
    let (wanted, mut locals) = (&new[position].locals, Vec::new());
    for local in wanted {
        let fits = |&at: &usize| types.retyping(&old.locals[at].ty, &local.ty) == Retyping::Same;
        let found = saved.get_mut(&*local.name).and_then(Vec::pop).filter(fits);
        locals.push(found.ok_or_else(|| Lost::Local(local.name.clone()))?);
    }
    // If one of those has gone, there is no telling which.
    if let Some(local) = wanted.iter().find(|it| !saved[&*it.name].is_empty()) {
        return Err(Lost::Local(local.name.clone()));
    }
    let mut dropped: Vec<usize> = saved.into_values().flatten().collect();
    dropped.sort_unstable();
    Ok(Place {
        position,
        is_guess: sure.is_none() && old.outline != outline(new),
        locals,
        dropped,
    })
}

fn by_label(old: &snapshot::Wait, new: &[Wait]) -> Option<usize> {
    let label = old.label.as_ref()?;
    new.iter().position(|it| it.label.as_ref() == Some(label))
}

fn by_wording(old: &snapshot::Wait, new: &[Wait]) -> Option<usize> {
    let mut alike = (0..new.len()).filter(|&at| new[at].wording == old.wording);
    alike
        .next()
        .filter(|_| old.is_unique && alike.next().is_none())
}
