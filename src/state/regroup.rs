//! Bringing the update lists up to date as an update begins, in time with what has changed.

use std::ops::Range;

use super::State;
use super::layout::Layout;
use super::rows::Instance;
use super::update_lists::{FLAGS, Flag, ListId, Listing, UpdateList};
use crate::program::ComponentId;
use crate::value::EntityRef;

/// A row that is to take a place in a list.
#[derive(Clone, Copy, Debug)]
struct Entrant {
    age: u64,
    row: u32,
    /// The flags that it had, if it is only changing its position.
    flags: Option<[bool; FLAGS.len()]>,
}

#[derive(Clone, Debug)]
struct Arrival {
    /// The first order of its path, so that most comparisons need look no further.
    first: i64,
    /// Where the whole path is in `Scratch::orders`.
    path: Range<u32>,
    component: ComponentId,
    row: u32,
    age: u64,
}

/// Buffers that are kept, so that a steady frame allocates nothing.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    orders: Vec<i64>,
    arrivals: Vec<Arrival>,
    entrants: Vec<Entrant>,
    entities: Vec<EntityRef>,
    instances: Vec<Instance>,
    /// New lists, each after the position in the order that it goes before.
    fresh: Vec<(usize, ListId)>,
    order: Vec<ListId>,
}

/// A buffer larger than this is given back: it was for the start, or for a rare upheaval.
const MOST_KEPT: usize = 1 << 16;

pub(crate) fn regroup(state: &mut State, layout: &Layout, scratch: &mut Scratch) {
    let lists = &state.lists;
    if lists.arrivals.is_empty() && lists.moved.is_empty() && lists.thinned.is_empty() {
        return;
    }
    unlist_moved(state, layout, scratch);
    let mut has_emptied = false;
    while let Some(id) = state.lists.thinned.pop() {
        match state.lists[id].vacant == state.lists[id].len {
            true => has_emptied = true,
            false => admit(state, layout, id, &[], &mut scratch.entrants),
        }
    }
    sort_arrivals(state, layout, scratch);
    admit_arrivals(state, layout, scratch);
    if has_emptied || !scratch.fresh.is_empty() {
        reorder(state, scratch);
    }
    if scratch.arrivals.capacity().max(scratch.entrants.capacity()) > MOST_KEPT {
        *scratch = Scratch::default();
        state.lists.arrivals.shrink_to(MOST_KEPT);
    }
}

fn unlist_moved(state: &mut State, layout: &Layout, scratch: &mut Scratch) {
    state.lists.forget_old_paths();
    let waiting = &mut scratch.entities;
    waiting.extend(state.lists.moved.drain(..).rev());
    waiting.retain(|&entity| state.entities.exists(entity));
    while let Some(entity) = waiting.pop() {
        state.entities.status_mut(entity).has_moved = false;
        scratch.instances.extend(state.instances_of(entity));
        for at in scratch.instances.drain(..) {
            if state.unlist(layout, at) {
                state.lists.arrivals.push((entity, at.component));
            }
        }
        state.push_children(entity, waiting);
    }
}

fn sort_arrivals(state: &mut State, layout: &Layout, scratch: &mut Scratch) {
    let Scratch {
        orders, arrivals, ..
    } = scratch;
    orders.clear();
    arrivals.clear();
    let mut path = 0..0;
    for &(entity, component) in &state.lists.arrivals {
        let Some(at) = state
            .instance(entity, component)
            .filter(|&at| state.listing(layout, at).is_none())
        else {
            continue;
        };
        let start = orders.len();
        state.lists.push_path(&state.entities, entity, orders);
        match orders[path.clone()] == orders[start..] {
            true => orders.truncate(start),
            false => path = start..orders.len(),
        }
        arrivals.push(Arrival {
            first: orders[path.start],
            path: path.start as u32..path.end as u32,
            component,
            row: at.row,
            age: state.entities.age(entity),
        });
    }
    state.lists.arrivals.clear();
    arrivals.sort_unstable_by(|a, b| {
        let paths = || a.path(orders).cmp(b.path(orders));
        a.first
            .cmp(&b.first)
            .then_with(paths)
            .then((a.component, a.age).cmp(&(b.component, b.age)))
    });
    // A component may have been detached and attached again.
    arrivals.dedup_by_key(|arrival| arrival.row);
}

impl Arrival {
    fn path<'a>(&self, orders: &'a [i64]) -> &'a [i64] {
        &orders[self.path.start as usize..self.path.end as usize]
    }
}

fn admit_arrivals(state: &mut State, layout: &Layout, scratch: &mut Scratch) {
    let key = |arrival: &Arrival| (arrival.path(&scratch.orders), arrival.component);
    let mut position = 0;
    for run in scratch.arrivals.chunk_by(|a, b| key(a) == key(b)) {
        let (lists, wanted) = (&mut state.lists, key(&run[0]));
        let key_of = |id: &ListId| (lists[*id].path.as_slice(), lists[*id].component);
        position += gallop(&lists.order[position..], |id| key_of(id) < wanted);
        let known = lists
            .order
            .get(position)
            .filter(|id| key_of(id) == wanted)
            .copied();
        let id = known.unwrap_or_else(|| {
            let id = lists.free.pop().unwrap_or_else(|| {
                lists.all.push(UpdateList::default());
                (lists.all.len() - 1).into()
            });
            wanted.0.clone_into(&mut lists[id].path);
            lists[id].component = wanted.1;
            scratch.fresh.push((position, id));
            id
        });
        admit(state, layout, id, run, &mut scratch.entrants);
    }
}

/// As `partition_point`, but quicker when the point is near the start.
pub(crate) fn gallop<T>(items: &[T], is_before: impl Fn(&T) -> bool) -> usize {
    let mut end = 1;
    while end < items.len() && is_before(&items[end - 1]) {
        end *= 2;
    }
    end / 2 + items[end / 2..end.min(items.len())].partition_point(is_before)
}

/// Adds arrivals to a list. It is written afresh if they do not simply go at its end.
fn admit(
    state: &mut State,
    layout: &Layout,
    id: ListId,
    arrivals: &[Arrival],
    entrants: &mut Vec<Entrant>,
) {
    let (list, heap) = (&mut state.lists[id], &mut state.heap);
    let youngest = list.ages(heap.words()).last();
    let goes_at_end = arrivals
        .first()
        .is_some_and(|first| youngest < Some(&first.age))
        && list.len + arrivals.len() <= list.capacity
        && list.vacant * 4 <= list.len;
    if !goes_at_end {
        let words = heap.words();
        let members = list
            .ages(words)
            .iter()
            .enumerate()
            .map(|(position, &age)| Entrant {
                age,
                row: list.row(words, position),
                flags: Some(FLAGS.map(|flag| list.has(words, flag, position))),
            });
        entrants.extend(members.filter(|member| member.row != 0));
        if let Some(old) = list.block {
            heap.memory.free(old);
        }
        let members = entrants.len() + arrivals.len();
        list.allocate(heap, members + entrants.len() / 4);
    }
    let mut staying = entrants.drain(..).peekable();
    for &Arrival { age, row, .. } in arrivals {
        while let Some(older) = staying.next_if(|member| member.age < age) {
            enter(state, layout, id, older);
        }
        enter(
            state,
            layout,
            id,
            Entrant {
                age,
                row,
                flags: None,
            },
        );
    }
    staying.for_each(|younger| enter(state, layout, id, younger));
}

fn enter(state: &mut State, layout: &Layout, id: ListId, entrant: Entrant) {
    let (list, words) = (&mut state.lists[id], state.heap.words_mut());
    let at = Instance::at(words, list.component, entrant.row);
    let position = list.push(words, entrant.row, entrant.age);
    let row_layout = &layout.components[at.component.index()];
    if let Some(offset) = row_layout.listing {
        words[at.address() + offset] = Listing { list: id, position }.to_word();
    }
    let Some(flags) = entrant.flags else {
        // Writes could not wake it while it was in no list.
        let has_always = row_layout
            .chart
            .active(words, at.address())
            .meets(&row_layout.chart.always);
        list.set(words, Flag::Dirty, position, has_always);
        state.refresh_flags(layout, at);
        return;
    };
    for (flag, on) in FLAGS.into_iter().zip(flags) {
        list.set(words, flag, position, on);
    }
}

/// Puts the new lists in their places, drops the empty ones, and finds where each group starts.
fn reorder(state: &mut State, scratch: &mut Scratch) {
    let lists = &mut state.lists;
    std::mem::swap(&mut lists.order, &mut scratch.order);
    let mut fresh = scratch.fresh.drain(..).peekable();
    for (position, id) in scratch.order.drain(..).enumerate() {
        while let Some((_, new)) = fresh.next_if(|new| new.0 == position) {
            lists.order.push(new);
        }
        let list = &mut lists.all[id.index()];
        if list.vacant < list.len {
            lists.order.push(id);
        } else if let Some(block) = list.block.take() {
            state.heap.memory.free(block);
            let path = std::mem::take(&mut list.path);
            *list = UpdateList::default();
            list.path = path;
            lists.free.push(id);
        }
    }
    lists.order.extend(fresh.map(|(_, new)| new));
    let mut group = 0;
    for position in 0..lists.order.len() {
        let id = lists.order[position];
        if lists[id].path != lists[lists.order[group]].path {
            group = position;
        }
        lists[id].group = group;
    }
}
