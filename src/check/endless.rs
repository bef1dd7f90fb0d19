//! Cycles of `always` handlers that are certain to go round for ever.

use std::collections::HashSet;

use super::job::Job;
use crate::diagnostic::{Code, Problems};
use crate::digraph::{Cycle, Dependencies, describe_round};
use crate::program::{BlockId, Component, Handler, Program, StateId, StateKind, Target};

/// The `always` that is taken whenever some leaf is active.
#[derive(Clone, Copy)]
struct Forced<'a> {
    /// The leaf, or the state above it that has the handler.
    source: StateId,
    handler: &'a Handler,
    /// A leaf that is active afterwards.
    next: StateId,
}

pub(super) fn check_always_cycles(program: &Program, jobs: &[Job], problems: &mut Problems) {
    for component in &program.components {
        if component.states.iter().all(|state| state.always.is_empty()) {
            continue;
        }
        let ways_out = ways_out(component);
        let forced: Vec<Option<Forced>> = (0..component.states.len())
            .map(|leaf| forced_from(component, leaf.into(), &ways_out))
            .collect();
        let mut graph = Dependencies::new(forced.len());
        for (leaf, step) in forced.iter().enumerate() {
            if let Some(step) = step {
                graph.add(leaf, step.next.index(), step.handler.span);
            }
        }
        let gotos = Gotos::new(program, component, jobs);
        for cycle in graph.cycles() {
            let steps = cycle.members.iter().filter_map(|&leaf| forced[leaf]);
            if !steps.into_iter().any(|step| gotos.may_interrupt(step)) {
                report(component, &cycle, problems);
            }
        }
    }
}

fn report(component: &Component, cycle: &Cycle, problems: &mut Problems) {
    let leaves = cycle.steps.iter();
    let names = leaves.map(|&(leaf, _)| component.states[leaf].declared.name.as_str());
    let message = format!("`always` goes round for ever: {}", describe_round(names));
    problems
        .report(Code::AlwaysCycle, cycle.span(), message)
        .help("give one of these handlers an `if`, or use `after` to wait");
}

/// For each state, how many states inside it have an `always` that may leave it.
fn ways_out(component: &Component) -> Vec<usize> {
    let mut counts = vec![0; component.states.len()];
    for id in (0..component.states.len()).map(StateId::from) {
        for above in component.ancestors(id) {
            counts[above.index()] += usize::from(may_leave(component, id, above));
        }
    }
    counts
}

/// Whether an `always` of `source` may lead out of its region of `above`.
fn may_leave(component: &Component, source: StateId, above: StateId) -> bool {
    let stays = |&target: &StateId| {
        let mut around = component.ancestors(source).take_while(|&id| id != above);
        around.any(|id| component.holds(id, target))
    };
    let mut handlers = component.state(source).always.iter();
    handlers.any(|handler| match &handler.target {
        Some(Target::States(targets)) => !targets.iter().all(stays),
        _ => true,
    })
}

fn forced_from<'a>(
    component: &'a Component,
    leaf: StateId,
    ways_out: &[usize],
) -> Option<Forced<'a>> {
    if !component.state(leaf).children.is_empty() {
        return None;
    }
    let mut upwards = std::iter::once(leaf).chain(component.ancestors(leaf));
    let source = upwards.find(|&id| !component.state(id).always.is_empty())?;
    let handler = component.state(source).always.first()?;
    let (None, Some(Target::States(targets))) = (handler.guard, &handler.target) else {
        return None;
    };
    // A handler in another region could win over this one.
    let has_rival = component.ancestors(leaf).any(|above| {
        let own = component.holds(above, source) && may_leave(component, source, above);
        component.state(above).kind == StateKind::Parallel
            && ways_out[above.index()] > usize::from(own)
    });
    let next = default_leaf(component, *targets.first()?)?;
    (!has_rival).then_some(Forced {
        source,
        handler,
        next,
    })
}

/// A leaf that entering a state is sure to enter.
fn default_leaf(component: &Component, mut id: StateId) -> Option<StateId> {
    loop {
        let state = component.state(id);
        if state.kind.is_history() {
            return None;
        }
        match state.initial.first().or(state.children.first()) {
            Some(&below) => id = below,
            None => return Some(id),
        }
    }
}

/// Finds actions that may ask for a `goto`, which is taken before any `always`.
struct Gotos<'a> {
    component: &'a Component,
    jobs: &'a [Job<'a>],
    /// `goto`, and the names of methods that use it.
    words: HashSet<&'a str>,
    /// A script in a parallel region has one, and may be waiting beside any cycle.
    is_in_region: bool,
}

impl<'a> Gotos<'a> {
    fn new(program: &'a Program, component: &'a Component, jobs: &'a [Job<'a>]) -> Gotos<'a> {
        let mut gotos = Gotos {
            component,
            jobs,
            words: HashSet::from(["goto"]),
            is_in_region: false,
        };
        let methods = component.methods.ids().map(|id| &program[id]);
        let movers = methods.filter(|method| gotos.is_in(method.body));
        let names: Vec<&str> = movers.map(|method| &*method.declared.name).collect();
        gotos.words.extend(names);
        let is_parallel = |id| component.state(id).kind == StateKind::Parallel;
        let mut states = (0..component.states.len()).map(StateId::from);
        gotos.is_in_region =
            states.any(|id| gotos.is_in_script(id) && component.ancestors(id).any(is_parallel));
        gotos
    }

    fn is_in(&self, block: BlockId) -> bool {
        let text = self.jobs[block.index()].text.unwrap_or("");
        let mut words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.any(|word| self.words.contains(word))
    }

    fn is_in_script(&self, state: StateId) -> bool {
        let script = self.component.state(state).script.as_ref();
        script.is_some_and(|script| self.is_in(script.block))
    }

    fn may_interrupt(&self, step: Forced) -> bool {
        let component = self.component;
        let above = component.ancestors(step.next);
        let passed = above.filter(|&id| id == step.source || !component.holds(id, step.source));
        let hooks = passed.chain([step.next]).flat_map(|id| {
            let state = component.state(id);
            state.enter.blocks().chain(state.exit.blocks())
        });
        let mut blocks = hooks.chain(step.handler.actions);
        self.is_in_region || self.is_in_script(step.next) || blocks.any(|block| self.is_in(block))
    }
}
