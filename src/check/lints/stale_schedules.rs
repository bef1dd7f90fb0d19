//! A call that `enter` schedules and forgets, and that can `goto` once its state has been left.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::{Code, Problems, Span};
use crate::program::tree::{Deferred, Head, LinkKind, Schedule, Statement, Verb};
use crate::program::{BlockId, Component, ComponentId, Node, Program, StateId, Target};

/// Methods and transitions that all the searches may look at.
const MOST_STEPS: usize = 2_000_000;

/// What a block does to its own component.
#[derive(Default)]
struct Summary {
    calls: Vec<BlockId>,
    goto: Option<Span>,
    /// It has an `is`, with which it may make sure of the state.
    asks_state: bool,
}

/// A way to change state: where it is written, where it leads, and its block if it is a `goto`.
type Transition<'p> = (StateId, &'p Target, Option<BlockId>);

struct Search<'p> {
    program: &'p Program,
    summaries: HashMap<BlockId, Summary>,
    /// By component.
    transitions: Vec<Vec<Transition<'p>>>,
    steps_left: usize,
}

pub(super) fn stale_schedules(program: &Program, problems: &mut Problems) {
    let mut search = None;
    for block in program.components.iter().flat_map(enter_blocks) {
        let block = &program[block];
        let Some(owner) = block.component else {
            continue;
        };
        let mut forgotten = Vec::new();
        find_forgotten(&block.body.statements, &mut forgotten);
        for (schedule, span) in forgotten {
            let search = search.get_or_insert_with(|| Search::new(program));
            let Some(goto) = search.late_goto(owner, block.state, schedule) else {
                continue;
            };
            let state = &program[owner].state(block.state).declared.name;
            let key = schedule.every.as_ref().map_or("after", |_| "every");
            let fault = format!("this call can `goto` after `{state}` has been left");
            problems
                .report(Code::StaleSchedule, span, fault)
                .related(goto, "this runs whichever state is active by then")
                .help(format!(
                    "use the state's `{key}`, which stops when it is left, or keep the timer and \
                     `cancel` it in `exit`"
                ));
        }
    }
}

fn enter_blocks(component: &Component) -> impl Iterator<Item = BlockId> {
    let states = component.states.iter().filter(|it| it.parent.is_some());
    states.flat_map(|state| state.enter.blocks())
}

/// Each `schedule` whose timer is not kept.
fn find_forgotten<'p>(statements: &'p [Statement], found: &mut Vec<(&'p Schedule, Span)>) {
    for statement in statements {
        match statement {
            Statement::Do(term) => {
                if let Some(Head::Verb(verb)) = term.bare()
                    && let Verb::Schedule(schedule) = &**verb
                {
                    found.push((schedule, term.span()));
                }
            }
            Statement::If(branches, otherwise) => {
                for body in branches.iter().map(|it| &it.1).chain([otherwise]) {
                    find_forgotten(body, found);
                }
            }
            Statement::For(repetition) => find_forgotten(&repetition.body, found),
            Statement::While(_, body, _) => find_forgotten(body, found),
            _ => {}
        }
    }
}

impl<'p> Search<'p> {
    fn new(program: &'p Program) -> Search<'p> {
        let handled = |component: &'p Component| {
            let handlers = component.handlers();
            let moving = handlers.filter_map(|(from, it)| Some((from, it.target.as_ref()?, None)));
            moving.collect()
        };
        let mut search = Search {
            program,
            summaries: HashMap::new(),
            transitions: program.components.iter().map(handled).collect(),
            steps_left: MOST_STEPS,
        };
        for id in (0..program.blocks.len()).map(BlockId::from) {
            if let Some(owner) = program[id].component {
                search.summarise(id, owner);
            }
        }
        search
    }

    fn summarise(&mut self, id: BlockId, owner: ComponentId) {
        let (program, mut summary) = (self.program, Summary::default());
        program[id].walk(|node| match node {
            Node::Head(Head::Verb(verb), span) if let Verb::Goto(target) = &**verb => {
                summary.goto.get_or_insert(span);
                self.transitions[owner.index()].push((program[id].state, target, Some(id)));
            }
            Node::Link { link, bare, .. } => match (&link.kind, bare) {
                (LinkKind::Is(component, _), _) => summary.asks_state |= *component == owner,
                (LinkKind::Call(call), Some(Head::SelfEntity)) => {
                    let callee = call.function.map(|id| &program[id]);
                    let method = callee.filter(|it| it.component == Some(owner));
                    summary.calls.extend(method.map(|it| it.body));
                }
                _ => {}
            },
            _ => {}
        });
        self.summaries.insert(id, summary);
    }

    /// A `goto` that a scheduled call reaches without asking, if its state can be left before then.
    fn late_goto(
        &mut self,
        owner: ComponentId,
        state: StateId,
        schedule: &Schedule,
    ) -> Option<Span> {
        let Deferred::Call(receiver, call) = &schedule.call else {
            return None;
        };
        let method = &self.program[call.function?];
        if !receiver.is_own_entity() || method.component != Some(owner) {
            return None;
        }
        let (mut reached, mut waiting, mut goto) = (HashSet::new(), vec![method.body], None);
        while let Some(id) = waiting.pop() {
            self.steps_left = self.steps_left.checked_sub(1)?;
            let summary = self.summaries.get(&id)?;
            if reached.insert(id) && !summary.asks_state {
                goto = goto.or(summary.goto);
                waiting.extend(&summary.calls);
            }
        }
        let (component, transitions) = (&self.program[owner], &self.transitions[owner.index()]);
        self.steps_left = self.steps_left.checked_sub(transitions.len())?;
        let can_be_left = transitions.iter().any(|&(from, target, block)| {
            // A call that comes once is not late for its own `goto`.
            let is_own = schedule.every.is_none() && block.is_some_and(|it| reached.contains(&it));
            !is_own && leaves(component, state, from, target)
        });
        goto.filter(|_| can_be_left)
    }
}

/// Whether a transition that is written in `from` can be taken in `state`, and leads out of it.
fn leaves(component: &Component, state: StateId, from: StateId, target: &Target) -> bool {
    let is_within = |id: StateId| id == state || component.holds(state, id);
    let leads_out = match target {
        Target::States(targets) => !targets.iter().any(|&id| is_within(id)),
        Target::Previous => !component.holds(state, from),
    };
    leads_out && (is_within(from) || component.holds(from, state))
}
