//! What events say of entities, components, states and fields.

use std::fmt;
use std::sync::Arc;

use super::{Entity, Field};
use crate::program::{ComponentId, FieldId, Program, StateId};
use crate::state::{self, names};

/// Where an entity came from, from [`Runtime::origin`](crate::Runtime::origin).
#[derive(Clone)]
pub struct Origin {
    pub(super) program: Arc<Program>,
    pub(super) origin: state::Origin,
}

impl Origin {
    /// The entity's full name.
    pub fn name(&self) -> String {
        names::full_name(&self.program, self.origin)
    }

    /// The prefab that it was spawned from, or else the last that it extends, as `prefab_of` gives.
    pub fn prefab(&self) -> Option<&str> {
        let &prefab = names::prefabs(&self.program, &self.origin).last()?;
        Some(&self.program[prefab].declared.name)
    }
}

/// A component that an entity has gained or lost.
#[derive(Clone)]
pub struct Attachment {
    pub(super) program: Arc<Program>,
    pub(super) entity: Entity,
    pub(super) component: ComponentId,
}

impl Attachment {
    /// Whose it is. The entity may have been removed since.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The component's name.
    pub fn component(&self) -> &str {
        &self.program[self.component].declared.name
    }
}

/// A state that an entity's component has entered or left.
#[derive(Clone)]
pub struct StateChange {
    pub(super) owner: Attachment,
    pub(super) state: StateId,
}

impl StateChange {
    /// Whose it is. The entity may have been removed since.
    pub fn entity(&self) -> Entity {
        self.owner.entity()
    }

    /// The component's name.
    pub fn component(&self) -> &str {
        self.owner.component()
    }

    /// The state's name.
    pub fn state(&self) -> &str {
        let component = &self.owner.program[self.owner.component];
        &component.state(self.state).declared.name
    }
}

/// A field of an entity that has a new value.
#[derive(Clone)]
pub struct FieldChange {
    pub(super) owner: Attachment,
    pub(super) id: FieldId,
    pub(super) handle: Field<()>,
}

impl FieldChange {
    /// Whose it is.
    pub fn entity(&self) -> Entity {
        self.owner.entity()
    }

    /// The component's name.
    pub fn component(&self) -> &str {
        self.owner.component()
    }

    /// The field's name, without the component's.
    pub fn field(&self) -> &str {
        &self.owner.program[self.id].declared.name
    }

    /// Whether it is this field. That is quicker than comparing names.
    pub fn is<T>(&self, field: Field<T>) -> bool {
        self.handle.is(field)
    }
}

/// Compares and shows a type by what its methods give.
macro_rules! known_by {
    ($name:ident: $($method:ident),*) => {
        impl PartialEq for $name {
            fn eq(&self, other: &$name) -> bool {
                $(self.$method() == other.$method())&&*
            }
        }

        impl Eq for $name {}

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name))
                    $(.field(stringify!($method), &self.$method()))*
                    .finish()
            }
        }
    };
}
known_by!(Origin: name, prefab);
known_by!(Attachment: entity, component);
known_by!(StateChange: entity, component, state);
known_by!(FieldChange: entity, component, field);
