//! Components, their states and their handlers.

use serde::Deserialize;

use super::form::ShortForm;
use super::{Field, Form, Method, Modifiers, OneOrMany, Raw, ScalesTime, Spanned, Table, Text};

/// Of these, the first whose guard holds is taken.
pub(crate) type Handlers = OneOrMany<Form<Handler>>;

/// The keys that a component shares with a state: it is the outermost one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Behaviour<'a> {
    pub initial: &'a OneOrMany<String>,
    pub update: Option<&'a Text>,
    pub update_after: Option<&'a Text>,
    pub on: &'a Table<Handlers>,
    pub on_receipt: &'a Table<Handlers>,
    pub after: &'a Table<Handlers>,
    pub every: &'a Table<Handlers>,
    pub always: &'a Handlers,
    pub done: &'a Handlers,
    pub script: Option<&'a Text>,
    pub failed: &'a Handlers,
    pub modifies: &'a Modifiers,
    pub modifies_parent: &'a Modifiers,
    pub scales_time: Option<&'a Spanned<ScalesTime>>,
}

/// Adds the keys of [`Behaviour`] to a declaration. `#[serde(flatten)]` would lose their spans.
macro_rules! with_behaviour {
    ($(#[$attribute:meta])* struct $name:ident { $($own:tt)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
        #[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct $name {
            /// A note for readers.
            pub doc: Option<Text>,
            /// An earlier name, or a list of them, so that old saves still find it.
            pub was: OneOrMany<String>,
            $($own)*
            /// The state or states inside it that are entered by default.
            pub initial: OneOrMany<String>,
            /// The states inside it. No two in one component share a name.
            pub states: Table<State>,
            /// Actions that run each frame, before the entity's children update.
            pub update: Option<Text>,
            /// Actions that run each frame, after the entity's children update.
            pub update_after: Option<Text>,
            /// Handlers for telegrams, by message. They can read `msg` and `sender`.
            pub on: Table<Handlers>,
            /// Handlers for the receipts of telegrams that this entity sent, by message.
            pub on_receipt: Table<Handlers>,
            /// Handlers that fire once, this long after entry: `after.3s`, `after."1.5s"`.
            pub after: Table<Handlers>,
            /// Handlers that fire again and again while it is active: `every.1s`.
            pub every: Table<Handlers>,
            /// Handlers that are taken as soon as their `if` holds. Each needs `to`.
            pub always: Handlers,
            /// Handlers for when a final child is entered, every parallel region has finished, or
            /// its script has ended.
            pub done: Handlers,
            /// Actions that start when it is entered, and can `wait`. It may have no states inside it.
            pub script: Option<Text>,
            /// Handlers for when its script has a fault. Without them, `done` is tried.
            pub failed: Handlers,
            /// How it changes the fields of its entity while it is active, by component and field.
            pub modifies: Modifiers,
            /// The same for the fields of its entity's parent.
            pub modifies_parent: Modifiers,
            /// How many times as fast some clocks run while it is active.
            pub scales_time: Option<Box<Spanned<ScalesTime>>>,
        }

        impl $name {
            pub fn behaviour(&self) -> Behaviour<'_> {
                Behaviour {
                    initial: &self.initial,
                    update: self.update.as_ref(),
                    update_after: self.update_after.as_ref(),
                    on: &self.on,
                    on_receipt: &self.on_receipt,
                    after: &self.after,
                    every: &self.every,
                    always: &self.always,
                    done: &self.done,
                    script: self.script.as_ref(),
                    failed: &self.failed,
                    modifies: &self.modifies,
                    modifies_parent: &self.modifies_parent,
                    scales_time: self.scales_time.as_deref(),
                }
            }
        }
    };
}

with_behaviour! {
    /// Data and behaviour that an entity can have. It is also the outermost of its states.
    struct Component {
        /// Components that are attached before it, if the entity lacks them.
        pub requires: OneOrMany<String>,
        /// Components that cannot be on the same entity.
        pub excludes: OneOrMany<String>,
        /// Its data. The terminal can get and set each field.
        pub fields: Table<Form<Field>>,
        /// What it can be asked to do.
        pub methods: Table<Form<Method>>,
        /// Messages whose broadcasts its entity receives.
        pub listens: OneOrMany<String>,
        /// Handlers that greet whoever starts listening, by message. They can read `listener`.
        pub provides: Table<Handlers>,
        /// Actions that fill in its own fields, before any `on_attach`.
        pub on_create: Option<Text>,
        /// Actions that run when it joins an entity.
        pub on_attach: Option<Text>,
        /// Actions that run when it is attached to an entity that already has it.
        pub on_reattach: Option<Text>,
        /// How long it stays before it is detached: a duration, or an expression that gives one.
        #[cfg_attr(feature = "cli", schemars(with = "Option<String>"))]
        pub lasts: Option<Spanned<Raw>>,
        /// Actions that run when it leaves an entity.
        pub on_detach: Option<Text>,
        /// Actions that run when its entity is despawned, while all of it is still there.
        pub on_destroy: Option<Text>,
        /// `parallel` makes all of its top states active at once.
        #[serde(rename = "type")]
        pub kind: Option<Spanned<ComponentKind>>,
    }
}

with_behaviour! {
    /// One state of a component's state machine.
    struct State {
        /// Left out for an ordinary state.
        #[serde(rename = "type")]
        pub kind: Option<Spanned<StateKind>>,
        /// Actions that run when it is entered.
        pub enter: Option<Text>,
        /// Actions that run when it is exited.
        pub exit: Option<Text>,
    }
}

/// How a component's top states relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum ComponentKind {
    /// All of them are active at once.
    Parallel,
}

/// A state that is not an ordinary one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum StateKind {
    /// All of its children are active at once.
    Parallel,
    /// Entering it finishes its parent.
    Final,
    /// As a target, the children of its parent that were last active.
    History,
    /// As a target, the innermost states of its parent that were last active.
    DeepHistory,
}

/// What to do about an event. Its actions alone may stand for it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Handler {
    /// It is taken only if this holds. A guard changes nothing and prints nothing.
    #[serde(rename = "if")]
    pub guard: Option<Text>,
    /// A number or an expression. Of the handlers that hold, the one with the highest is taken.
    pub score: Option<Spanned<Raw>>,
    /// The state to go to, states in different parallel regions, or `previous`.
    pub to: OneOrMany<String>,
    /// Actions that run between the exits and the entries.
    #[serde(rename = "do")]
    pub actions: Option<Text>,
    /// Whether its own state is exited and entered again when the targets lie inside it.
    pub reenter: Option<Spanned<bool>>,
    /// Whether taking it stops a cascade.
    pub consume: Option<Spanned<bool>>,
}

impl ShortForm for Handler {
    type Short = String;

    fn from_short(actions: Text) -> Handler {
        Handler {
            actions: Some(actions),
            ..Handler::default()
        }
    }
}
