//! A world's own tests.

use serde::Deserialize;

use super::{List, Raw, Spanned, Text};

/// A scenario, played on a fresh world after frame 0.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(deny_unknown_fields)]
pub(crate) struct Test {
    /// A note for readers.
    pub doc: Option<Text>,
    /// What to do and what to expect, in order.
    pub steps: List<Step>,
}

/// One step of a test: `do`, `run`, `expect`, `printed`, `explore`, or `command` with an optional `reply`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Step {
    /// Actions to run now, between frames.
    #[serde(rename = "do")]
    pub actions: Option<Text>,
    /// How long to run, such as `"3s"`, rounded up to whole frames.
    #[cfg_attr(feature = "cli", schemars(with = "Option<String>"))]
    pub run: Option<Spanned<Raw>>,
    /// An expression that must hold.
    pub expect: Option<Text>,
    /// A line that must have been printed since the last one that matched.
    pub printed: Option<Text>,
    /// A terminal line to run now.
    pub command: Option<Text>,
    /// What `command` must reply.
    pub reply: Option<Text>,
    /// Console lines to try in every order. `{a|b}` stands for each of some choices.
    pub explore: Option<List<String>>,
    /// For `explore`: an expression that some moves must make true, from every state.
    pub goal: Option<Text>,
    /// For `explore`: an expression that no moves may make true.
    pub never: Option<Text>,
    /// For `explore`: what two states may differ in and still be the same, such as `world.turns`,
    /// `health.hp`, `@hero.health.hp` or `random`.
    pub ignore: Option<List<String>>,
    /// For `explore`: the most states to meet before giving up. The default is 100,000.
    pub max_states: Option<Spanned<i64>>,
}
