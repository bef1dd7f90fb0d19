//! The built-in functions that are not plain arithmetic.

use super::object::ELEMENT_BYTES;
use super::{Flow, Machine};
use crate::diagnostic::Span;
use crate::program::{Builtin, Group, Var};
use crate::value::{EntityRef, Key, Value};

impl Machine<'_> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        args: &[Var],
        to: Option<Var>,
        span: &Span,
    ) -> Flow {
        let mut values = std::mem::take(&mut self.work.arguments);
        values.extend(args.iter().map(|&arg| self.read(arg)));
        let outcome = self.apply(builtin, &values, span);
        values.clear();
        self.work.arguments = values;
        if let (Some(to), value) = (to, outcome?) {
            self.write(to, value);
        }
        Ok(())
    }

    /// One that gives nothing gives the default value.
    fn apply(&mut self, builtin: Builtin, args: &[Value], span: &Span) -> Flow<Value> {
        Ok(match (builtin, args) {
            (Builtin::List, _) => self.new_list(args.to_vec(), span)?,
            (Builtin::Group(group), _) => self.group_list(group, span)?,
            (Builtin::Element, [Value::List(list), Value::Int(index)]) => {
                list[self.check_index(*index, list.len(), span)?].clone()
            }
            (Builtin::Element, [Value::Map(map), key]) => {
                self.charge_key(key, span)?;
                let element = Key::of(key).and_then(|key| map.get(&key));
                element.ok_or_else(|| self.no_key(key, span))?.clone()
            }
            (Builtin::Contains, [element, Value::List(list)]) => {
                Value::Bool(self.position_in(list, element, span)?.is_some())
            }
            (Builtin::Contains, [key, Value::Map(map)]) => {
                self.charge_key(key, span)?;
                Value::Bool(Key::of(key).is_some_and(|key| map.contains_key(&key)))
            }
            (Builtin::Equal, [a, b]) => Value::Bool(self.equal(a, b, span)?),
            (Builtin::Before, [Value::Text(a), Value::Text(b)]) => {
                self.charge(a.len().min(b.len()), span)?;
                Value::Bool(a < b)
            }
            (Builtin::Len, [Value::Text(text)]) => {
                self.charge(text.len(), span)?;
                Value::Int(text.chars().count() as i64)
            }
            (Builtin::Len, [Value::List(list)]) => Value::Int(list.len() as i64),
            (Builtin::Len, [Value::Map(map)]) => Value::Int(map.len() as i64),
            (Builtin::Keys, [Value::Map(map)]) => {
                self.new_list(map.keys().map(Key::to_value).collect(), span)?
            }
            (Builtin::Random | Builtin::Chance | Builtin::Pick, _) => {
                self.draw(builtin, args, span)?
            }
            (Builtin::All(component), _) => {
                self.charge(
                    self.state.store.tables[component.index()].owners.len(),
                    span,
                )?;
                let all = self.view().all(component);
                self.entity_list(all, span)?
            }
            (Builtin::Pending, [Value::Timer(id)]) => {
                Value::Bool(self.state.agenda.get(*id).is_some())
            }
            (Builtin::Remaining, [Value::Timer(id)]) => {
                let due = self.state.agenda.get(*id).map_or(0, |pending| pending.due);
                Value::Duration((due - self.state.now()).max(0))
            }
            (Builtin::Print, [value]) => self.print(value, span).map(|()| Value::default())?,
            (_, [Value::Entity(entity), rest @ ..]) => {
                self.apply_to_entity(builtin, *entity, rest, span)?
            }
            _ => return Err(self.fault(span, "this built-in cannot take these arguments")),
        })
    }

    fn apply_to_entity(
        &mut self,
        builtin: Builtin,
        entity: EntityRef,
        rest: &[Value],
        span: &Span,
    ) -> Flow<Value> {
        match (builtin, rest) {
            (Builtin::Name, _) => {
                let entity = self.existing(entity, "name", span)?;
                let name = self.printed(&Value::Entity(entity), span)?;
                self.grow(name.len(), span)?;
                return Ok(Value::text(&name));
            }
            (Builtin::Children, _) => {
                let children = self.living_children(entity, "children", span)?;
                return self.entity_list(children, span);
            }
            (Builtin::Child, [Value::Text(part)]) => {
                let children = self.living_children(entity, "child", span)?;
                let found = children
                    .into_iter()
                    .find(|&child| self.view().name_ends_in(child, part));
                return Ok(Value::Entity(found.unwrap_or_default()));
            }
            (Builtin::SetParent, [Value::Entity(parent)]) => {
                self.existing(entity, "set_parent", span)?;
                self.set_parent(entity, *parent, span)?;
            }
            (Builtin::SetOrder, [Value::Int(order)]) => {
                self.existing(entity, "set_order", span)?;
                self.set_order(entity, *order);
            }
            (Builtin::CancelAll, _) => self.state.agenda.cancel_calls(entity, |_| true),
            _ => return Err(self.fault(span, "this built-in cannot take an entity")),
        }
        Ok(Value::default())
    }

    /// The entity, or the fault of giving `none` to a built-in.
    #[inline]
    pub(super) fn existing(
        &mut self,
        entity: EntityRef,
        builtin: &str,
        span: &Span,
    ) -> Flow<EntityRef> {
        if self.state.entities.exists(entity) {
            return Ok(entity);
        }
        Err(self.fault(span, format!("`{builtin}` was given `none`")))
    }

    fn living_children(
        &mut self,
        entity: EntityRef,
        builtin: &str,
        span: &Span,
    ) -> Flow<Vec<EntityRef>> {
        self.existing(entity, builtin, span)?;
        let mut children = Vec::new();
        self.state.entities.push_children(entity, &mut children);
        self.charge(children.len(), span)?;
        children.retain(|&child| self.state.entities.is_alive(child));
        Ok(children)
    }

    fn new_list(&mut self, elements: Vec<Value>, span: &Span) -> Flow<Value> {
        self.charge(elements.len(), span)?;
        self.grow((elements.len() + 1) * ELEMENT_BYTES, span)?;
        Ok(Value::list(elements))
    }

    fn entity_list(&mut self, entities: Vec<EntityRef>, span: &Span) -> Flow<Value> {
        self.new_list(entities.into_iter().map(Value::Entity).collect(), span)
    }

    fn group_list(&mut self, group: Group, span: &Span) -> Flow<Value> {
        let key = (group.first, group.count);
        if let Some(list) = self.work.groups.get(&key) {
            return Ok(list.clone());
        }
        let list = self.entity_list(group.members().collect(), span)?;
        self.work.groups.insert(key, list.clone());
        Ok(list)
    }
}
