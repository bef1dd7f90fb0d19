//! For tests: whether each object's count is the number of those who hold it.

use std::collections::BTreeMap;

use super::heap::header::{EXTRA, META, SIZE};
use super::{Address, Handle, Heap, Kind, Layout, State, TypeId};
use crate::program::{ComponentId, Program};

/// The objects whose counts are wrong, each with what it is and by how much its count is too high.
/// One that has leaked is among them, since the heap lists all that it has made.
pub(crate) fn miscounted(program: &Program, layout: &Layout, state: &State) -> Vec<String> {
    let heap = &state.heap;
    let mut surplus: BTreeMap<Handle, i64> = BTreeMap::new();
    for &object in &heap.objects {
        surplus.insert(object, heap.holders(object) as i64);
    }
    let inner = heap.objects.iter().flat_map(|&it| held_by(heap, it));
    for object in inner.chain(roots(program, layout, state)) {
        *surplus.entry(object).or_default() -= 1;
    }
    surplus.retain(|&object, &mut surplus| surplus != 0 && !heap.is_constant(object));
    let describe = |(object, surplus)| match heap.objects.contains(&object) {
        true => format!(
            "{:?}: {surplus:+}",
            heap.types()[type_of(heap, object)].kind
        ),
        false => format!("an object that has been freed: {surplus:+}"),
    };
    surplus.into_iter().map(describe).collect()
}

fn type_of(heap: &Heap, object: Handle) -> TypeId {
    TypeId(heap.get(object, META) as u32 >> 8)
}

fn held_by(heap: &Heap, object: Handle) -> Vec<Handle> {
    let info = &heap.types()[type_of(heap, object)];
    let (entries, mut held) = match info.kind {
        Kind::HashMap { .. } => (heap.capacity(object), vec![heap.get(object, EXTRA)]),
        Kind::ArrayMap { keys, .. } => (keys, Vec::new()),
        _ => (heap.len(object), Vec::new()),
    };
    for offset in &info.handles {
        held.extend((0..entries).map(|at| heap.get(object, SIZE + at * info.stride + offset)));
    }
    held
}

/// What is held from outside any object.
fn roots(program: &Program, layout: &Layout, state: &State) -> Vec<Handle> {
    let mut places: Vec<Address> = Vec::new();
    for field in program.names.globals.ids().map(|id| layout.field(id)) {
        if state.heap.types()[field.ty].is_object() {
            places.push(layout.globals + field.offset);
        }
    }
    for (id, row) in layout.components.iter().enumerate() {
        for at in state.instances(layout, ComponentId::from(id)) {
            places.extend(row.handles.iter().map(|offset| at.address() + offset));
        }
    }
    let fields = places.into_iter().map(|at| state.heap.words()[at]);
    let jobs = state.timers.jobs().map(|waiting| waiting.job.handle());
    fields.chain(jobs).chain(state.query_lists()).collect()
}
