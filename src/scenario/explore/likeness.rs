//! What must count when two states are compared: all that anything in a search could tell.

use std::collections::BTreeSet;

use crate::builtins::{self, Effect};
use crate::diagnostic::Span;
use crate::program::tree::{Head, Verb};
use crate::program::{
    Block, BlockId, ComponentId, Exploration, Node, Program, Scaled, Step, TemplateId,
};
use crate::run::View;
use crate::save::Lens;
use crate::state::{Origin, names};

/// What the actions of a world and of a search do, as far as their text shows.
#[derive(Default)]
pub(super) struct Habits {
    /// A place where each is read.
    pub time: Option<Span>,
    pub frame: Option<Span>,
    /// The components whose actions draw random numbers. `None` stands for all other actions.
    drawers: BTreeSet<Option<ComponentId>>,
    attaches: bool,
    changes_clocks: bool,
}

const CLOCK_CHANGES: [&str; 2] = ["pause", "set_speed"];

impl Habits {
    pub fn of(program: &Program, exploration: &Exploration) -> Habits {
        let steps = program.tests.iter().flat_map(|test| &test.steps);
        let mut of_tests: BTreeSet<BlockId> = steps.flat_map(Step::blocks).collect();
        let operands = of_tests.iter().flat_map(|&id| &program[id].operands);
        of_tests.extend(operands.map(|it| it.1).collect::<Vec<BlockId>>());
        let all = (0..program.blocks.len()).map(BlockId::from);
        let own = all.filter(|id| !of_tests.contains(id) && !program[*id].is_spent);

        let mut habits = Habits::default();
        for id in own.chain(exploration.blocks()) {
            habits.note_block(&program[id]);
        }
        for it in &exploration.moves {
            habits.attaches |= it.line.text.contains("attach");
            habits.changes_clocks |= CLOCK_CHANGES
                .iter()
                .any(|&word| it.line.text.contains(word));
        }
        let states = program.components.iter().flat_map(|it| &it.states);
        let mut scales = states.flat_map(|state| &state.scales);
        habits.changes_clocks |= scales.any(|scale| scale.clock != Scaled::World)
            || program.templates.iter().any(|it| it.own_clock);
        habits
    }

    fn note_block(&mut self, block: &Block) {
        block.walk(|node| match node {
            Node::Head(Head::Time, span) => self.time = self.time.or(Some(span)),
            Node::Head(Head::Frame, span) => self.frame = self.frame.or(Some(span)),
            Node::Head(Head::Builtin(id, _), _) => {
                let builtin = builtins::row(*id);
                self.changes_clocks |= CLOCK_CHANGES.contains(&builtin.name);
                self.drawers
                    .extend((builtin.effect == Effect::Draws).then_some(block.component));
            }
            Node::Head(Head::Verb(verb), _) => match **verb {
                Verb::Attach(..) => self.attaches = true,
                // A line can be made of anything.
                Verb::Command(_) => (self.attaches, self.changes_clocks) = (true, true),
                _ => {}
            },
            _ => {}
        });
    }

    /// Whether an entity that is or will be spawned could draw from its own stream.
    fn may_spawns_draw(&self, view: View) -> bool {
        let (program, entities) = (view.program, &view.state.entities);
        let draws = |component: ComponentId| self.drawers.contains(&Some(component));
        let mut waiting: Vec<TemplateId> = program.prefabs.iter().map(|it| it.template).collect();
        let mut seen = BTreeSet::new();
        while let Some(id) = waiting.pop() {
            if seen.insert(id) {
                waiting.extend(program[id].children.list.iter().map(|child| child.template));
            }
        }
        let mut parts = seen.iter().flat_map(|&id| program[id].parts.iter());
        let spawned = entities
            .iter()
            .filter(|&it| entities.record(it).origin.spawn != 0);
        let mut attached = spawned.flat_map(|entity| view.state.instances_of(entity));
        self.attaches
            || self.drawers.contains(&None)
            || parts.any(|part| draws(part.component))
            || attached.any(|at| draws(at.component))
    }

    pub fn lens(&self, view: View, exploration: &Exploration) -> Lens {
        let streams = !self.drawers.is_empty() && !exploration.ignores_random;
        let state = view.state;
        Lens {
            time: self.time.is_some(),
            frame: self.frame.is_some(),
            streams,
            spawned_streams: streams && self.may_spawns_draw(view),
            timer_order: self.changes_clocks || !state.clocks.is_shared(),
            ignored: exploration.ignored.clone(),
            named: named_spawns(view.program, exploration),
        }
    }
}

/// Those that a move names, as in `wolf#2 growl`.
fn named_spawns(program: &Program, exploration: &Exploration) -> Vec<Origin> {
    let is_between_names = |letter: char| letter.is_whitespace() || "@=,:'\"(){}".contains(letter);
    let words = exploration.moves.iter();
    let words = words.flat_map(|it| it.line.text.split(is_between_names));
    let words: BTreeSet<&str> = words.map(|word| word.trim_matches(['[', ']'])).collect();
    let roots = words.into_iter().filter_map(|word| word.split('/').next());
    roots
        .filter_map(|root| names::spawn_origin(program, root))
        .collect()
}
