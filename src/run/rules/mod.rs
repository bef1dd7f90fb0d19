//! The rules of running, a module for each. They call compiled functions, and know no instructions.

pub(crate) mod attach;
pub(crate) mod calls;
pub(crate) mod causes;
pub(crate) mod choice;
pub(crate) mod compact;
pub(crate) mod derived;
pub(crate) mod fields;
pub(super) mod frame;
pub(crate) mod greeting;
mod influence;
pub(crate) mod lasting;
pub(crate) mod messages;
pub(crate) mod modifiers;
pub(crate) mod moves;
pub(crate) mod near;
mod purge;
mod read_ahead;
pub(crate) mod removal;
pub(crate) mod resume;
pub(crate) mod scripts;
pub(crate) mod spawn;
mod start;
pub(crate) mod sweep;
pub(crate) mod text;
pub(crate) mod timers;
pub(super) mod tracing;
mod transition;
pub(crate) mod turn;
pub(crate) mod update;

use crate::program::StateId;
use crate::state::{Instance, regroup};
use crate::value::{EntityRef, Word};

/// What the rules keep while an operation is under way. It is empty between frames, and is kept so
/// that its memory is.
#[derive(Default)]
pub(super) struct Scratch {
    /// Stacks, of which each nested use takes the top.
    states: Vec<StateId>,
    choices: Vec<choice::Choice>,
    instances: Vec<Instance>,
    newborn: Vec<spawn::Newborn>,
    /// Restored entities are busy until their additions have started, as the newborn are.
    is_resuming: bool,
    /// The states to enter, while they are worked out.
    entries: Vec<StateId>,
    /// The domains of the choices so far, in order, each with its position among them.
    domains: Vec<(StateId, usize)>,
    /// Entities being removed, each with the parent that it was found under.
    leaving: Vec<(EntityRef, EntityRef)>,
    children: Vec<EntityRef>,
    text: String,
    /// Where the next compact telegrams were found to lead, the first of them last.
    recipients: Vec<Word>,
    /// What `near` has found, each after its distance.
    neighbours: Vec<(f64, EntityRef)>,
    /// The `times` of a field's modifiers.
    factors: Vec<f64>,
    derived: derived::Work,
    turns: turn::Turns,
    post: messages::Post,
    update: update::Progress,
    regroup: regroup::Scratch,
}

impl Scratch {
    /// Roughly the memory of what is waiting.
    pub fn bytes(&self) -> usize {
        self.turns.bytes()
    }
}
