//! Reading, comparing and changing text, lists and maps. Each element or byte handled is a step.

use std::sync::Arc;

use super::scalar::Scope;
use super::{Flow, Machine, Stop};
use crate::diagnostic::Span;
use crate::program::{Edit, FieldId, Holder, Place, Var};
use crate::run::Instance;
use crate::value::{EntityRef, Key, Value};

/// What an element costs in memory, at most.
pub(super) const ELEMENT_BYTES: usize = size_of::<(Key, Value)>();

/// An edit whose operand has been read.
enum Change {
    Set(Value),
    SetPart(usize, f64),
    Push(Value),
    Pop,
    Remove(Value),
    Clear,
}

impl Machine<'_> {
    /// The entity and row that hold a field. A global is in row 0.
    fn locate(
        &mut self,
        holder: Holder,
        field: FieldId,
        own: Instance,
        span: &Span,
    ) -> Flow<Instance> {
        match (holder, self.program[field].owner.component()) {
            (Holder::Entity(entity), Some(component)) => {
                self.instance(self.entity_in(entity), component, span)
            }
            (Holder::Own, _) => Ok(own),
            _ => Ok(Instance::default()),
        }
    }

    pub(super) fn load_object(
        &mut self,
        to: Var,
        holder: Holder,
        id: FieldId,
        scope: &Scope,
        span: &Span,
    ) -> Flow {
        let field = &self.program[id];
        let value = match (holder, scope.telegram) {
            (Holder::Message, Some(telegram)) => telegram.payload.read(field),
            _ => {
                let row = self.locate(holder, id, scope.at, span)?.row;
                self.state.store.read(field, row)
            }
        };
        self.write(to, value);
        Ok(())
    }

    pub(super) fn edit(
        &mut self,
        place: Place,
        path: &[Var],
        edit: Edit,
        own: Instance,
        span: &Span,
    ) -> Flow {
        let change = match edit {
            Edit::Set(value) => Change::Set(self.read(value)),
            Edit::SetPart(part, value) => Change::SetPart(part, f64::from_bits(self.get(value))),
            Edit::Push(value) => Change::Push(self.read(value)),
            Edit::Pop(_) => Change::Pop,
            Edit::Remove(value) => Change::Remove(self.read(value)),
            Edit::Clear => Change::Clear,
        };
        let mut at = own;
        if let Place::Field(holder, field) = place {
            at = self.locate(holder, field, own, span)?;
            self.check_storable(field, &change, span)?;
        }
        // Taken out while it changes, so that it is not shared with its own place.
        let mut object = std::mem::take(self.object_at(place, at.row));
        let outcome = self.change_within(&mut object, path, change, span);
        *self.object_at(place, at.row) = object;
        self.grow(0, span)?;
        if let Place::Field(Holder::Entity(_), field) = place {
            self.wrote(at.entity, field);
        }
        if let (Edit::Pop(Some(to)), Some(last)) = (edit, outcome?) {
            self.write(to, last);
        }
        Ok(())
    }

    fn object_at(&mut self, place: Place, row: u32) -> &mut Value {
        match place {
            Place::Local(slot) => &mut self.work.objects[slot.index()],
            Place::Field(_, field) => {
                &mut self.state.store.objects[self.program[field].cell as usize][row as usize]
            }
        }
    }

    fn check_storable(&mut self, field: FieldId, change: &Change, span: &Span) -> Flow {
        let is_finite = match change {
            _ if !self.program[field].ty.holds_floats() => true,
            Change::Set(value) | Change::Push(value) => self.is_finite(value, span)?,
            Change::SetPart(_, part) => part.is_finite(),
            Change::Pop | Change::Remove(_) | Change::Clear => true,
        };
        if is_finite {
            Ok(())
        } else {
            Err(self.not_finite(field, span))
        }
    }

    /// A list or a map that can be written, which is copied first if it is shared.
    fn unshare<'v, T: Clone>(
        &mut self,
        shared: &'v mut Arc<T>,
        length: usize,
        span: &Span,
    ) -> Flow<&'v mut T> {
        if Arc::strong_count(shared) > 1 {
            self.charge(length, span)?;
            self.grow_unchecked(length * ELEMENT_BYTES);
        }
        Ok(Arc::make_mut(shared))
    }

    fn change_within(
        &mut self,
        mut object: &mut Value,
        path: &[Var],
        change: Change,
        span: &Span,
    ) -> Flow<Option<Value>> {
        for (level, &step) in path.iter().enumerate() {
            let step = self.read(step);
            let may_add = level + 1 == path.len() && matches!(change, Change::Set(_));
            object = match (object, &step, Key::of(&step)) {
                (Value::List(list), &Value::Int(index), _) => {
                    let (length, at) = (list.len(), self.check_index(index, list.len(), span)?);
                    &mut self.unshare(list, length, span)?[at]
                }
                (Value::Map(map), _, Some(key)) if may_add || map.contains_key(&key) => {
                    self.charge_key(&step, span)?;
                    self.grow_unchecked(ELEMENT_BYTES);
                    let length = map.len();
                    self.unshare(map, length, span)?.entry(key).or_default()
                }
                _ => return Err(self.no_key(&step, span)),
            };
        }
        self.change(object, change, span)
    }

    fn change(&mut self, object: &mut Value, change: Change, span: &Span) -> Flow<Option<Value>> {
        match (object, change) {
            (object, Change::Set(value)) => *object = value,
            (Value::Vec2(parts), Change::SetPart(part, value)) => parts[part] = value,
            (Value::Vec3(parts), Change::SetPart(part, value)) => parts[part] = value,
            (Value::List(list), Change::Push(value)) => {
                self.grow_unchecked(ELEMENT_BYTES);
                let length = list.len();
                self.unshare(list, length, span)?.push(value);
            }
            (Value::List(list), Change::Pop) => {
                let length = list.len();
                let last = self.unshare(list, length, span)?.pop();
                return last
                    .map(Some)
                    .ok_or_else(|| self.fault(span, "cannot pop from an empty list"));
            }
            (Value::List(list), Change::Remove(value)) => {
                if let Some(at) = self.position_in(list, &value, span)? {
                    let length = list.len();
                    self.charge(length - at, span)?;
                    self.unshare(list, length, span)?.remove(at);
                }
            }
            (Value::Map(map), Change::Remove(key)) => {
                self.charge_key(&key, span)?;
                if let Some(key) = Key::of(&key).filter(|key| map.contains_key(key)) {
                    let length = map.len();
                    self.unshare(map, length, span)?.remove(&key);
                }
            }
            (Value::List(list), Change::Clear) => match Arc::get_mut(list) {
                Some(list) => list.clear(),
                None => *list = Arc::default(),
            },
            (Value::Map(map), Change::Clear) => *map = Arc::default(),
            // The checker lets no other pair through.
            _ => {}
        }
        Ok(None)
    }

    pub(super) fn charge_key(&mut self, key: &Value, span: &Span) -> Flow {
        self.charge(
            if let Value::Text(text) = key {
                text.len()
            } else {
                0
            },
            span,
        )
    }

    pub(super) fn check_index(&mut self, index: i64, length: usize, span: &Span) -> Flow<usize> {
        let at = usize::try_from(index).ok().filter(|&at| at < length);
        at.ok_or_else(|| self.no_index(index, length, span))
    }

    #[cold]
    pub(super) fn no_index(&mut self, index: i64, length: usize, span: &Span) -> Stop {
        self.fault(
            span,
            format!("there is no index {index} in a list of {length}"),
        )
    }

    #[cold]
    pub(super) fn no_key(&mut self, key: &Value, span: &Span) -> Stop {
        let key = self.view().show(key);
        self.fault(span, format!("there is no key `{key}` in this map"))
    }

    pub(super) fn position_in(
        &mut self,
        list: &[Value],
        value: &Value,
        span: &Span,
    ) -> Flow<Option<usize>> {
        for (at, element) in list.iter().enumerate() {
            if self.equal(element, value, span)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// The language's `==`, for which every removed entity is `none`.
    pub(super) fn equal(&mut self, a: &Value, b: &Value, span: &Span) -> Flow<bool> {
        self.charge(1, span)?;
        let live = |entity: &EntityRef| self.state.entities.live(*entity);
        let alike = match (a, b) {
            (Value::Entity(a), Value::Entity(b)) => return Ok(live(a) == live(b)),
            (Value::Text(a), Value::Text(b)) => {
                return self.charge(a.len().min(b.len()), span).map(|()| a == b);
            }
            (Value::List(a), Value::List(b)) => a.len() == b.len(),
            (Value::Map(a), Value::Map(b)) => {
                self.charge(a.len(), span)?;
                a.keys().eq(b.keys())
            }
            _ => return Ok(a == b),
        };
        for (a, b) in a.elements().zip(b.elements()).take_while(|_| alike) {
            if !self.equal(a, b, span)? {
                return Ok(false);
            }
        }
        Ok(alike)
    }

    /// Whether it holds no NaN and no infinity.
    #[inline]
    pub(super) fn is_finite(&mut self, value: &Value, span: &Span) -> Flow<bool> {
        match value {
            Value::Float(number) => Ok(number.is_finite()),
            Value::Vec2(parts) => Ok(parts.iter().all(|part| part.is_finite())),
            Value::Vec3(parts) => Ok(parts.iter().all(|part| part.is_finite())),
            Value::List(_) | Value::Map(_) => self.are_elements_finite(value, span),
            _ => Ok(true),
        }
    }

    fn are_elements_finite(&mut self, value: &Value, span: &Span) -> Flow<bool> {
        for element in value.elements() {
            self.charge(1, span)?;
            if !self.is_finite(element, span)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Makes each method that a value names without an entity that entity's.
    pub fn bind(&mut self, value: &mut Value, entity: EntityRef, span: &Span) -> Flow {
        match value {
            Value::Fn(named) => {
                let is_method = named
                    .function
                    .is_some_and(|id| self.program[id].component.is_some());
                if is_method && named.entity == EntityRef::NONE {
                    named.entity = entity;
                }
                Ok(())
            }
            Value::List(list) => {
                let length = list.len();
                let elements = self.unshare(list, length, span)?.iter_mut();
                elements
                    .into_iter()
                    .try_for_each(|element| self.bind(element, entity, span))
            }
            Value::Map(map) => {
                let length = map.len();
                let elements = self.unshare(map, length, span)?.values_mut();
                elements
                    .into_iter()
                    .try_for_each(|element| self.bind(element, entity, span))
            }
            _ => Ok(()),
        }
    }
}
