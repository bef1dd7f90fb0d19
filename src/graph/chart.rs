//! A component's states and transitions.

use std::collections::{BTreeMap, BTreeSet};

use super::model::{Graph, Line, Node, Role};
use super::text::{cut, flat, literal};
use crate::program::tree::Verb;
use crate::program::{
    BlockId, Component, ComponentId, Handler, Program, Reaction, State, StateId, Target,
};

/// How much of a handler's actions is shown inside its state.
const ACTION_LETTERS: usize = 24;

/// A state's node has the state's own index.
struct Chart<'a> {
    program: &'a Program,
    graph: Graph,
    /// The `previous` marker of each state that has one.
    previous: BTreeMap<usize, usize>,
}

pub(super) fn graph(program: &Program, id: ComponentId) -> Graph {
    let component = &program[id];
    let mut graph = Graph::new(&program.name, &component.declared.name, true);
    for (at, state) in component.states.iter().enumerate() {
        let declared = state
            .parent
            .map_or(&component.declared, |_| &state.declared);
        graph.add(Node {
            parent: state.parent.map(StateId::index),
            ..Node::declared(Role::State(at.into(), state.kind), declared)
        });
    }
    let mut chart = Chart {
        program,
        graph,
        previous: BTreeMap::new(),
    };
    for (at, state) in component.states.iter().enumerate() {
        chart.defaults(at, state);
        chart.state(at, state);
    }
    chart.outside_states(component);
    chart.graph
}

impl Chart<'_> {
    fn marker(&mut self, role: Role, name: &str, parent: usize) -> usize {
        self.graph.add(Node {
            parent: Some(parent),
            ..Node::new(role, name)
        })
    }

    fn defaults(&mut self, at: usize, state: &State) {
        if state.initial.is_empty() {
            return;
        }
        let from = match state.kind.is_history() {
            true => at,
            false => self.marker(Role::Initial, "initial", at),
        };
        for target in &state.initial {
            self.graph.edge(from, target.index(), Line::Default);
        }
    }

    fn state(&mut self, at: usize, state: &State) {
        for (word, reactions) in [("", &state.on), ("receipt of ", &state.on_receipt)] {
            for reaction in reactions {
                self.reaction(at, word, reaction);
            }
        }
        for timer in &state.timers {
            let word = if timer.repeats { "every" } else { "after" };
            self.handlers(at, &format!("{word} {}", timer.key), &timer.handlers);
        }
        self.handlers(at, "always", &state.always);
        self.handlers(at, "done", &state.done);
        self.gotos(at, "enter", state.enter);
        self.gotos(at, "exit", state.exit);
        self.gotos(at, "update", state.update);
        self.gotos(at, "update_after", state.update_after);
    }

    /// What may run in any state leads from the component itself.
    fn outside_states(&mut self, component: &Component) {
        let (program, root) = (self.program, StateId::ROOT.index());
        for reaction in &component.provides {
            self.reaction(root, "provides ", reaction);
        }
        self.gotos(root, "on_attach", component.on_attach);
        self.gotos(root, "on_detach", component.on_detach);
        self.gotos(root, "on_destroy", component.on_destroy);
        for method in component.methods.ids().map(|id| &program[id]) {
            self.gotos(
                root,
                &format!("{}()", method.declared.name),
                Some(method.body),
            );
        }
        for field in component.fields.ids().map(|id| &program[id]) {
            self.gotos(root, &format!("set {}", field.declared.name), field.on_set);
        }
    }

    fn reaction(&mut self, at: usize, word: &str, reaction: &Reaction) {
        let message = &self.program[reaction.message].declared.name;
        self.handlers(at, &format!("{word}{message}"), &reaction.handlers);
    }

    fn source(&self, block: BlockId) -> String {
        literal(&self.program.sources, self.program[block].span)
    }

    fn handlers(&mut self, at: usize, trigger: &str, handlers: &[Handler]) {
        for (position, handler) in handlers.iter().enumerate() {
            let label = match handler.guard {
                Some(guard) => format!("{trigger} [{}]", self.source(guard)),
                None if position > 0 => format!("{trigger} [else]"),
                None => trigger.to_owned(),
            };
            let actions = handler.actions.map(|block| statements(&self.source(block)));
            let with_actions = |most| match &actions {
                Some(actions) => format!("{label} / {}", cut(actions, most)),
                None => label.clone(),
            };
            let whole = with_actions(usize::MAX);
            if let Some(target) = &handler.target {
                self.transition(at, target, Line::Transition, &label, &whole);
            } else {
                let node = &mut self.graph.nodes[at];
                node.notes.push(with_actions(ACTION_LETTERS));
                node.details.push(whole);
            }
            self.gotos(at, &label, handler.actions);
        }
    }

    fn gotos(&mut self, at: usize, label: &str, block: Option<BlockId>) {
        let program = self.program;
        let mut drawn = BTreeSet::new();
        for (verb, _) in block.into_iter().flat_map(|id| program[id].verbs()) {
            let Verb::Goto(target) = verb else {
                continue;
            };
            let states = match target {
                Target::States(states) => states.as_slice(),
                Target::Previous => &[],
            };
            if drawn.insert(states) {
                self.transition(at, target, Line::Goto, label, &format!("{label} / goto"));
            }
        }
    }

    fn transition(&mut self, from: usize, target: &Target, line: Line, label: &str, whole: &str) {
        let targets = match target {
            Target::States(states) => states.iter().map(|state| state.index()).collect(),
            Target::Previous => vec![self.previous_of(from)],
        };
        for to in targets {
            let edge = self.graph.edge(from, to, line);
            edge.labels.push(label.to_owned());
            edge.details.push(whole.to_owned());
        }
    }

    fn previous_of(&mut self, state: usize) -> usize {
        if let Some(&marker) = self.previous.get(&state) {
            return marker;
        }
        let beside = self.graph.nodes[state].parent.unwrap_or(state);
        let marker = self.marker(Role::Marker, "previous", beside);
        self.previous.insert(state, marker);
        marker
    }
}

/// Actions on one line, with a semicolon where a line ended.
fn statements(actions: &str) -> String {
    let lines = actions.lines().map(flat).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("; ")
}
