//! Comparing and changing text, lists and maps, within the limits. Each element handled is a step.

use super::{Flow, Machine};
use crate::diagnostic::Span;
use crate::state::map::{self, Keys};
use crate::state::{Address, Handle, Heap, Kind, State, TypeId, list, text};
use crate::value::{EntityRef, Scalar, Word};

/// Goes through values, and gives up once it has handled more than it may.
struct Survey<'a> {
    state: &'a State,
    steps: usize,
    allowance: usize,
}

impl Survey<'_> {
    fn step(&mut self, steps: usize) -> bool {
        self.steps += steps;
        self.steps <= self.allowance
    }

    /// The language's `==`, for which every removed entity is `none`.
    fn equal(&mut self, a: &[Word], b: &[Word], ty: TypeId) -> bool {
        let (heap, entities) = (&self.state.heap, &self.state.entities);
        let (info, words) = (&heap.types()[ty], heap.words());
        if !self.step(1) {
            return false;
        }
        match info.kind {
            Kind::Scalar(Scalar::Entity) => {
                entities.live(EntityRef(a[0])) == entities.live(EntityRef(b[0]))
            }
            Kind::Scalar(scalar) if scalar.is_floating() => {
                (0..info.width).all(|part| f64::from_bits(a[part]) == f64::from_bits(b[part]))
            }
            Kind::Scalar(_) => a[..info.width] == b[..info.width],
            Kind::Tuple(..) => {
                let [a, b] = [a, b].map(|record| list::elements(heap, record[0], ty));
                let mut fields = heap.types().members(ty);
                fields.all(|(field, at)| self.equal(&a[at..], &b[at..], field))
            }
            _ if heap.len(a[0]) != heap.len(b[0]) && !info.is_keyed_by_entity() => false,
            Kind::Text => self.step(text::steps(words, a[0])) && text::equal(words, a[0], b[0]),
            Kind::List(element) => {
                let [a, b] =
                    [a, b].map(|list| list::elements(heap, list[0], ty).chunks(info.stride));
                a.zip(b).all(|(a, b)| self.equal(a, b, element))
            }
            Kind::ArrayMap { key, value, .. } | Kind::HashMap { key, value, .. } => {
                let [a, b] = [a, b].map(|map| map::sorted(heap, entities, map[0], ty));
                let pairs = || a.iter().zip(&b);
                self.step(a.len().max(b.len()))
                    && a.len() == b.len()
                    && pairs().all(|(a, b)| self.equal(&[a.0], &[b.0], key))
                    && pairs().all(|(a, b)| self.equal(&words[a.1..], &words[b.1..], value))
            }
        }
    }

    fn is_finite(&mut self, value: &[Word], ty: TypeId) -> bool {
        let heap = &self.state.heap;
        let info = &heap.types()[ty];
        match info.kind {
            Kind::Scalar(scalar) if scalar.is_floating() => value[..info.width]
                .iter()
                .all(|&word| f64::from_bits(word).is_finite()),
            Kind::Scalar(_) | Kind::Text | Kind::Tuple(..) => true,
            Kind::List(element) => {
                let mut elements = list::elements(heap, value[0], ty).chunks(info.stride);
                elements.all(|words| self.step(1) && self.is_finite(words, element))
            }
            Kind::ArrayMap { value: element, .. } | Kind::HashMap { value: element, .. } => {
                // In order, so that the steps do not depend on where a hash puts a NaN.
                let mut entries = map::sorted(heap, &self.state.entities, value[0], ty).into_iter();
                entries.all(|(_, at)| self.step(1) && self.is_finite(&heap.words()[at..], element))
            }
        }
    }
}

/// Looks at the words of the stack from a position on, and counts the steps.
#[inline]
fn survey<T>(
    machine: &mut Machine,
    at: usize,
    span: &Span,
    look: impl FnOnce(&mut Survey, &[Word]) -> T,
) -> Flow<T> {
    let mut survey = Survey {
        state: machine.state,
        steps: 0,
        allowance: machine.allowance(),
    };
    let found = look(&mut survey, &machine.work.stack[at..]);
    machine.charge(survey.steps, span).map(|()| found)
}

/// Whether two values that lie side by side on the stack are equal.
pub(crate) fn equal(machine: &mut Machine, at: usize, ty: TypeId, span: &Span) -> Flow<bool> {
    let width = machine.state.heap.types()[ty].width;
    survey(machine, at, span, |survey, words| {
        survey.equal(words, &words[width..], ty)
    })
}

/// Whether a value on the stack holds no NaN and no infinity.
pub(crate) fn is_finite(machine: &mut Machine, at: usize, ty: TypeId, span: &Span) -> Flow<bool> {
    survey(machine, at, span, |survey, words| {
        survey.is_finite(words, ty)
    })
}

/// Where a list first has a value. The stack has the list and then the value.
#[inline]
pub(crate) fn position(
    machine: &mut Machine,
    at: usize,
    [ty, element]: [TypeId; 2],
    span: &Span,
) -> Flow<Option<usize>> {
    survey(machine, at, span, |survey, words| {
        let (state, wanted) = (survey.state, &words[1..]);
        let elements = list::elements(&state.heap, words[0], ty);
        let info = &state.heap.types()[element];
        let is_equal_by_word = match info.kind {
            Kind::Scalar(Scalar::Entity) => state.entities.exists(EntityRef(wanted[0])),
            Kind::Scalar(scalar) => info.width == 1 && !scalar.is_floating(),
            _ => false,
        };
        if !is_equal_by_word {
            return elements
                .chunks(info.width)
                .position(|words| survey.equal(words, wanted, element));
        }
        let found = elements.iter().position(|&word| word == wanted[0]);
        survey.step(found.map_or(elements.len(), |at| at + 1));
        found
    })
}

/// Whether one text sorts before another.
pub(crate) fn is_before(machine: &mut Machine, [a, b]: [Handle; 2], span: &Span) -> Flow<bool> {
    let words = machine.state.heap.words();
    let is_before = text::bytes(words, a) < text::bytes(words, b);
    machine
        .charge(text::steps(words, a).min(text::steps(words, b)), span)
        .map(|()| is_before)
}

/// Counts the steps and the memory of an object that is about to be made.
pub(crate) fn pay_for(
    machine: &mut Machine,
    ty: TypeId,
    entries: usize,
    steps: usize,
    span: &Span,
) -> Flow {
    machine.charge(steps, span)?;
    machine.grow(
        Heap::bytes_for(entries * machine.state.heap.types()[ty].stride),
        span,
    )
}

/// Takes over a list, a map or a record, and gives an equal one that is not shared and has room for more.
pub(crate) fn unshare(
    machine: &mut Machine,
    object: Handle,
    ty: TypeId,
    more: usize,
    span: &Span,
) -> Flow<Handle> {
    let (heap, length) = (&machine.state.heap, machine.state.heap.len(object));
    // Growing is not counted, since it doubles the room and so takes a fixed time for each element.
    let steps = if heap.holders(object) == 1 { 0 } else { length };
    if matches!(heap.types()[ty].kind, Kind::List(_) | Kind::Tuple(..)) {
        if !list::has_room(heap, object, more) {
            pay_for(machine, ty, length + more, steps, span)?;
        }
        return Ok(list::unshare(&mut machine.state.heap, object, ty, more));
    }
    if !map::has_room(heap, object, ty, more) {
        pay_for(
            machine,
            ty,
            map::entries_for(heap.types(), ty, length + more),
            steps,
            span,
        )?;
    }
    Ok(map::unshare(&mut machine.state.heap, object, ty, more))
}

/// Takes over a map, and gives one that has a key, with the address of its value.
pub(crate) fn insert(
    machine: &mut Machine,
    [map, key]: [Word; 2],
    ty: TypeId,
    span: &Span,
) -> Flow<(Handle, Address)> {
    let (heap, mut more) = (&mut machine.state.heap, 1);
    let is_shared = heap.holders(map) != 1;
    let is_full = !is_shared && !map::has_room(heap, map, ty, 1);
    if is_full && heap.types()[ty].is_keyed_by_entity() {
        map::sweep(heap, &machine.state.entities, map, ty);
        // The next sweep must be far enough off to be paid for.
        more += heap.len(map) / 4;
    }
    let map = unshare(machine, map, ty, more, span)?;
    // One that is copied for every new key is never found full. The copy has paid for this.
    if is_shared {
        map::sweep(&mut machine.state.heap, &machine.state.entities, map, ty);
    }
    Ok((map, map::entry(&mut machine.state.heap, map, ty, key)))
}

/// Takes over a map, and gives it without a key.
pub(crate) fn remove_key(
    machine: &mut Machine,
    [map, key]: [Word; 2],
    ty: TypeId,
    span: &Span,
) -> Flow<Handle> {
    let (keys, width) = Keys::of(machine.state.heap.types(), ty);
    if keys == Keys::Texts {
        machine.charge(text::steps(machine.state.heap.words(), key), span)?;
    }
    if map::find(machine.state.heap.words_mut(), map, key, keys, width) == 0 {
        return Ok(map);
    }
    let map = unshare(machine, map, ty, 0, span)?;
    Ok(map::remove(&mut machine.state.heap, map, ty, key))
}

/// Takes over a list, and gives it without the first of a value. The stack is as for [`position`].
pub(crate) fn remove_element(
    machine: &mut Machine,
    at: usize,
    types: [TypeId; 2],
    span: &Span,
) -> Flow<Handle> {
    let list = machine.work.stack[at];
    let Some(index) = position(machine, at, types, span)? else {
        return Ok(list);
    };
    remove_at(machine, list, types[0], index, span)
}

/// Takes over a list, and gives it without the element at an index that it has.
pub(crate) fn remove_at(
    machine: &mut Machine,
    list: Handle,
    ty: TypeId,
    index: usize,
    span: &Span,
) -> Flow<Handle> {
    let length = machine.state.heap.len(list);
    machine.charge(1 + list::moved_by_removing(length, index), span)?;
    let list = unshare(machine, list, ty, 0, span)?;
    Ok(list::remove(&mut machine.state.heap, list, ty, index))
}

/// Takes over a list, and gives it with the elements of another at its end.
pub(crate) fn extend(
    machine: &mut Machine,
    [list, more]: [Handle; 2],
    ty: TypeId,
    span: &Span,
) -> Flow<Handle> {
    let added = machine.state.heap.len(more);
    machine.charge(added, span)?;
    let list = unshare(machine, list, ty, added, span)?;
    list::extend(&mut machine.state.heap, list, ty, more);
    Ok(list)
}

/// A new list of some of the elements of another.
pub(crate) fn gather(
    machine: &mut Machine,
    (list, ty): (Handle, TypeId),
    indices: impl ExactSizeIterator<Item = usize>,
    span: &Span,
) -> Flow<Handle> {
    pay_for(machine, ty, indices.len(), indices.len(), span)?;
    Ok(list::gather(&mut machine.state.heap, list, ty, indices))
}

/// A new list of the elements of another, in the order that their indices are put in.
pub(crate) fn rearrange(
    machine: &mut Machine,
    (list, ty): (Handle, TypeId),
    span: &Span,
    arrange: impl FnOnce(&mut Machine, &mut [usize]),
) -> Flow<Handle> {
    let mut order = std::mem::take(&mut machine.work.order);
    order.clear();
    order.extend(0..machine.state.heap.len(list));
    arrange(machine, &mut order);
    let list = gather(machine, (list, ty), order.iter().copied(), span);
    machine.work.order = order;
    list
}

/// How many keys a map has. Those of removed entities do not count.
pub(crate) fn count_keys(
    machine: &mut Machine,
    map: Handle,
    ty: TypeId,
    span: &Span,
) -> Flow<usize> {
    if map::needs_recount(&machine.state.heap, &machine.state.entities, map, ty) {
        machine.charge(machine.state.heap.len(map), span)?;
    }
    Ok(map::recount(
        &mut machine.state.heap,
        &machine.state.entities,
        map,
        ty,
    ))
}

/// Takes over a list or a map, and gives an empty one.
pub(crate) fn clear(heap: &mut Heap, object: Handle, ty: TypeId) -> Handle {
    if heap.holders(object) == 1 && matches!(heap.types()[ty].kind, Kind::List(_)) {
        list::clear(heap, object, ty);
        return object;
    }
    heap.release(object);
    0
}
