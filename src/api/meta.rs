//! Reading what a world declares.

use std::fmt;
use std::ops::RangeInclusive;

use super::World;
use crate::diagnostic::Location;
use crate::program::{
    ComponentId, Declared, EnumKind, FieldId, MessageId, Names, PrefabId, Program, StateId,
    StateKind,
};
use crate::value::{EnumId, FunctionId, RecordId};

/// A name as a `&str`, or an ID as a `usize`.
///
/// IDs hold within one [`World`], and may change when its files do.
#[expect(private_bounds, reason = "the trait is sealed")]
pub trait NameOrId: Finds {}

impl NameOrId for &str {}
impl NameOrId for usize {}

trait Finds {
    fn find<T: Copy + From<usize>>(self, names: &Names<T>, count: usize) -> Option<T>;
}

impl Finds for &str {
    fn find<T: Copy + From<usize>>(self, names: &Names<T>, _: usize) -> Option<T> {
        names.get(self)
    }
}

impl Finds for usize {
    fn find<T: Copy + From<usize>>(self, _: &Names<T>, count: usize) -> Option<T> {
        (self < count).then(|| self.into())
    }
}

/// Declares a view of one declared thing, with what they all have.
macro_rules! meta {
    ($(#[$doc:meta])* $name:ident($id:ty), |$program:ident, $key:pat_param| $declared:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'w>(&'w Program, $id);

        impl<'w> $name<'w> {
            fn declared(&self) -> &'w Declared {
                let $name($program, $key) = *self;
                &$declared
            }

            /// Its name.
            pub fn name(&self) -> &'w str {
                &self.declared().name
            }

            /// Its `doc`.
            pub fn doc(&self) -> Option<&'w str> {
                self.declared().doc.as_deref()
            }

            /// Where it is declared.
            pub fn location(&self) -> Location {
                Location::new(&self.0.sources, self.declared().span)
            }
        }

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.name()).finish()
            }
        }
    };
}

meta! {
    /// A declared component.
    ComponentMeta(ComponentId), |program, id| program[id].declared
}
meta! {
    /// A declared field of a component, a message, a record or a table, or a global.
    FieldMeta(FieldId), |program, id| program[id].declared
}
meta! {
    /// A declared function or method.
    FunctionMeta(FunctionId), |program, id| program[id].declared
}
meta! {
    /// A declared message.
    MessageMeta(MessageId), |program, id| program[id].declared
}
meta! {
    /// A declared prefab.
    PrefabMeta(PrefabId), |program, id| program[id].declared
}
meta! {
    /// A declared record.
    RecordMeta(RecordId), |program, id| program[id].declared
}
meta! {
    /// A declared table.
    TableMeta(EnumId), |program, id| program[id].declared
}
meta! {
    /// A declared row of a table. [`Runtime::row`](crate::Runtime::row) reads its cells.
    RowMeta((EnumId, u32)), |program, (table, at)| program[table].values[at as usize]
}
meta! {
    /// A declared state.
    StateMeta((ComponentId, StateId)), |program, (owner, id)| program[owner].state(id).declared
}

/// What the files declare.
impl World {
    /// Every component, in the order in which they update, which is also that of their IDs.
    pub fn components(&self) -> impl ExactSizeIterator<Item = ComponentMeta<'_>> {
        (0..self.program.components.len()).map(|id| ComponentMeta(&self.program, id.into()))
    }

    /// A component, by its name or its ID.
    ///
    /// ```
    /// let world = worldloom::World::load("worlds/outpost/world.toml")?;
    /// let health = world.component("health").unwrap();
    /// assert!(health.fields().any(|field| field.name() == "hp" && field.type_name() == "int"));
    /// assert_eq!(world.component(health.id()).unwrap().name(), "health");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn component(&self, key: impl NameOrId) -> Option<ComponentMeta<'_>> {
        let program = &self.program;
        Some(ComponentMeta(
            program,
            key.find(&program.names.components, program.components.len())?,
        ))
    }

    /// Every message, in written order.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = MessageMeta<'_>> {
        self.program
            .names
            .messages
            .ids()
            .map(|id| MessageMeta(&self.program, id))
    }

    /// A message, by its name or its ID.
    pub fn message(&self, key: impl NameOrId) -> Option<MessageMeta<'_>> {
        let program = &self.program;
        Some(MessageMeta(
            program,
            key.find(&program.names.messages, program.messages.len())?,
        ))
    }

    /// Every prefab, in written order.
    pub fn prefabs(&self) -> impl ExactSizeIterator<Item = PrefabMeta<'_>> {
        self.program
            .names
            .prefabs
            .ids()
            .map(|id| PrefabMeta(&self.program, id))
    }

    /// A prefab, by its name or its ID.
    pub fn prefab(&self, key: impl NameOrId) -> Option<PrefabMeta<'_>> {
        let program = &self.program;
        Some(PrefabMeta(
            program,
            key.find(&program.names.prefabs, program.prefabs.len())?,
        ))
    }

    /// Every function that is no method, in written order.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = FunctionMeta<'_>> {
        self.program
            .names
            .functions
            .ids()
            .map(|id| FunctionMeta(&self.program, id))
    }

    /// A function by its name, or a function or a method by its ID.
    pub fn function(&self, key: impl NameOrId) -> Option<FunctionMeta<'_>> {
        let program = &self.program;
        Some(FunctionMeta(
            program,
            key.find(&program.names.functions, program.functions.len())?,
        ))
    }

    /// Every record, in written order.
    pub fn records(&self) -> impl ExactSizeIterator<Item = RecordMeta<'_>> {
        let ids = self.program.names.records.ids();
        ids.map(|id| RecordMeta(&self.program, id))
    }

    /// A record, by its name.
    pub fn record(&self, name: &str) -> Option<RecordMeta<'_>> {
        let id = self.program.names.records.get(name)?;
        Some(RecordMeta(&self.program, id))
    }

    /// Every table, in written order.
    pub fn tables(&self) -> impl Iterator<Item = TableMeta<'_>> {
        let names = self.program.names.enums.names();
        names.filter_map(|name| self.table(name))
    }

    /// A table, by its name.
    pub fn table(&self, name: &str) -> Option<TableMeta<'_>> {
        let id = self.program.names.enums.get(name)?;
        (self.program[id].kind == EnumKind::Table).then(|| TableMeta(&self.program, id))
    }

    /// Every global, in written order.
    pub fn globals(&self) -> impl ExactSizeIterator<Item = FieldMeta<'_>> {
        fields(&self.program, &self.program.names.globals)
    }
}

fn fields<'w>(
    program: &'w Program,
    names: &'w Names<FieldId>,
) -> impl ExactSizeIterator<Item = FieldMeta<'w>> {
    names.ids().map(move |id| FieldMeta(program, id))
}

impl<'w> ComponentMeta<'w> {
    /// Its ID, for [`World::component`]. They count from 0.
    pub fn id(&self) -> usize {
        self.1.index()
    }

    /// The components that it requires directly.
    pub fn requires(&self) -> impl ExactSizeIterator<Item = ComponentMeta<'w>> + use<'w> {
        let program = self.0;
        program[self.1]
            .requires
            .iter()
            .map(move |&id| ComponentMeta(program, id))
    }

    /// The components that it excludes, or that exclude it.
    pub fn excludes(&self) -> impl ExactSizeIterator<Item = ComponentMeta<'w>> + use<'w> {
        let program = self.0;
        program[self.1]
            .excludes
            .iter()
            .map(move |&id| ComponentMeta(program, id))
    }

    /// Its fields, in written order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = FieldMeta<'w>> + use<'w> {
        fields(self.0, &self.0[self.1].fields)
    }

    /// Its methods, in written order.
    pub fn methods(&self) -> impl ExactSizeIterator<Item = FunctionMeta<'w>> + use<'w> {
        let program = self.0;
        program[self.1]
            .methods
            .ids()
            .map(move |id| FunctionMeta(program, id))
    }

    /// Its states at every depth, parents first.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateMeta<'w>> + use<'w> {
        let ComponentMeta(program, owner) = *self;
        (1..program[owner].states.len()).map(move |id| StateMeta(program, (owner, id.into())))
    }

    /// The broadcasts in its `listens`.
    pub fn listens(&self) -> impl ExactSizeIterator<Item = MessageMeta<'w>> + use<'w> {
        let program = self.0;
        program[self.1]
            .listens
            .iter()
            .map(move |&id| MessageMeta(program, id))
    }
}

impl FieldMeta<'_> {
    /// Its type, as an author writes it: `int`, `list<entity>`.
    pub fn type_name(&self) -> String {
        self.0.type_name(&self.0[self.1].ty)
    }

    /// Whether each use must give it a value.
    pub fn is_required(&self) -> bool {
        self.0[self.1].required
    }

    /// Whether it has a `formula`, and so cannot be written or given a value.
    pub fn has_formula(&self) -> bool {
        self.0[self.1].follows.formula.is_some()
    }
}

impl<'w> FunctionMeta<'w> {
    /// Its ID, for [`World::function`]. They count from 0, over functions and methods.
    pub fn id(&self) -> usize {
        self.1.index()
    }

    /// The name and the type of each parameter.
    pub fn params(&self) -> impl ExactSizeIterator<Item = (&'w str, String)> + use<'w> {
        let program = self.0;
        program[self.1]
            .params
            .iter()
            .map(move |param| (param.name.as_str(), program.type_name(&param.ty)))
    }

    /// How many arguments it can be given. Parameters that are left out have their defaults.
    pub fn arity(&self) -> RangeInclusive<usize> {
        self.0[self.1].arity()
    }

    /// The type of its result, if it has one.
    pub fn returns(&self) -> Option<String> {
        self.0[self.1]
            .returns
            .as_ref()
            .map(|ty| self.0.type_name(ty))
    }

    /// Whether the game supplies it.
    pub fn is_host(&self) -> bool {
        self.0[self.1].host
    }
}

impl<'w> MessageMeta<'w> {
    /// Its ID, for [`World::message`]. They count from 0.
    pub fn id(&self) -> usize {
        self.1.index()
    }

    /// Its fields, in written order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = FieldMeta<'w>> + use<'w> {
        fields(self.0, &self.0[self.1].fields)
    }

    /// Whether it says that the game sends or watches it.
    pub fn is_host(&self) -> bool {
        self.0[self.1].host
    }
}

impl<'w> PrefabMeta<'w> {
    /// Its ID, for [`World::prefab`]. They count from 0.
    pub fn id(&self) -> usize {
        self.1.index()
    }

    /// The prefabs that it extends directly.
    pub fn extends(&self) -> impl ExactSizeIterator<Item = PrefabMeta<'w>> + use<'w> {
        let program = self.0;
        program[self.1]
            .extends
            .iter()
            .map(move |&id| PrefabMeta(program, id))
    }

    /// The components that an instance starts with: inherited and required ones too.
    pub fn components(&self) -> impl ExactSizeIterator<Item = ComponentMeta<'w>> + use<'w> {
        let program = self.0;
        program[program[self.1].template]
            .parts
            .iter()
            .map(move |part| ComponentMeta(program, part.component))
    }
}

impl<'w> RecordMeta<'w> {
    /// Its fields, in written order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = FieldMeta<'w>> + use<'w> {
        fields(self.0, &self.0[self.1].fields)
    }
}

impl<'w> TableMeta<'w> {
    /// The fields that each row has a cell for, in written order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = FieldMeta<'w>> + use<'w> {
        fields(self.0, &self.0[self.1].fields)
    }

    /// Its rows, in written order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = RowMeta<'w>> + use<'w> {
        let TableMeta(program, table) = *self;
        let positions = program[table].positions.ids();
        positions.map(move |at| RowMeta(program, (table, at)))
    }
}

impl<'w> StateMeta<'w> {
    /// The state that it lies directly in, unless that is the component.
    pub fn parent(&self) -> Option<StateMeta<'w>> {
        let StateMeta(program, (owner, id)) = *self;
        let parent = program[owner]
            .state(id)
            .parent
            .filter(|&parent| parent != StateId::ROOT)?;
        Some(StateMeta(program, (owner, parent)))
    }

    /// Its `type`, unless it is an ordinary state: `parallel`, `final`, `history` or `deep_history`.
    pub fn type_name(&self) -> Option<&'static str> {
        let StateMeta(program, (owner, id)) = *self;
        match program[owner].state(id).kind {
            StateKind::Ordinary => None,
            StateKind::Parallel => Some("parallel"),
            StateKind::Final => Some("final"),
            StateKind::History => Some("history"),
            StateKind::DeepHistory => Some("deep_history"),
        }
    }
}
