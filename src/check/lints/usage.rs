//! What a world's entities, actions, lines and tests make use of.

use std::collections::HashSet;

use crate::diagnostic::Span;
use crate::program::{
    Action, Block, Builtin, ComponentId, MessageId, Op, PrefabId, Program, Route, StateId, Target,
};

/// How one message is sent.
#[derive(Clone, Default)]
pub(super) struct Sending {
    /// The earliest place that sends it.
    pub first: Option<Span>,
    /// It is sent by some other way than a broadcast.
    pub is_addressed: bool,
    pub has_receipt: bool,
}

/// Verbs whose object some `command` interpolates, so that it could be anything.
#[derive(Default)]
pub(super) struct Open {
    pub send: bool,
    pub goto: bool,
    pub attach: bool,
    pub spawn: bool,
}

#[derive(Default)]
pub(super) struct Usage {
    /// By message.
    pub sendings: Vec<Sending>,
    /// By component: what its `listens` and its `listen` statements name.
    pub listens: Vec<Vec<MessageId>>,
    /// By component: for each `goto`, the state in which it is written and its target.
    pub gotos: Vec<Vec<(StateId, StateId)>>,
    /// Components that a `command` sends to a state whose name is interpolated.
    pub steered: HashSet<ComponentId>,
    /// Components of a declared entity or a prefab.
    pub placed: HashSet<ComponentId>,
    /// Components that may be attached during a run, requirements included.
    pub attached: HashSet<ComponentId>,
    /// Components that something else looks for or detaches.
    pub sought: HashSet<ComponentId>,
    pub spawned: HashSet<PrefabId>,
    pub open: Open,
}

impl Usage {
    pub fn of(program: &Program) -> Usage {
        let components = program.components.iter();
        let mut usage = Usage {
            sendings: vec![Sending::default(); program.messages.len()],
            listens: components.map(|it| it.listens.clone()).collect(),
            gotos: vec![Vec::new(); program.components.len()],
            ..Usage::default()
        };
        usage.note_templates(program);
        for block in &program.code.blocks {
            usage.note_block(program, block);
        }
        for telegram in &program.telegrams {
            let sending = usage.note_send(telegram.message, telegram.span);
            sending.is_addressed |= telegram.to.is_some();
            sending.has_receipt |= telegram.receipt;
        }
        usage.note_written_lines(program);
        let attached = program.with_requirements(usage.attached.drain());
        usage.attached.extend(attached);
        usage
    }

    pub fn may_attach(&self, component: ComponentId) -> bool {
        self.open.attach || self.attached.contains(&component)
    }

    /// Whether any entity of the world's own making could have a component.
    pub fn may_exist(&self, component: ComponentId) -> bool {
        self.placed.contains(&component) || self.may_attach(component)
    }

    pub fn note_send(&mut self, message: MessageId, span: Span) -> &mut Sending {
        let sending = &mut self.sendings[message.index()];
        sending.first = Some(sending.first.map_or(span, |first| first.min(span)));
        sending
    }

    fn note_templates(&mut self, program: &Program) {
        // Many templates share one list of parts.
        let mut seen = HashSet::new();
        for template in &program.templates {
            if seen.insert(template.parts.as_ptr()) {
                let parts = template.parts.iter();
                self.placed.extend(parts.map(|part| part.component));
            }
        }
    }

    fn note_block(&mut self, program: &Program, block: &Block) {
        let sought = block.ops.iter().filter_map(sought_by);
        self.sought
            .extend(sought.filter(|&id| Some(id) != block.component));
        for (action, span) in block.actions() {
            match (action, block.component) {
                (Action::Send(send), _) => {
                    let sending = self.note_send(send.message, span);
                    sending.is_addressed |= send.route != Route::Broadcast;
                    sending.has_receipt |= send.receipt;
                }
                (Action::Listen { message, on: true }, Some(owner)) => {
                    self.listens[owner.index()].push(*message);
                }
                (Action::Goto(Target::States(targets)), Some(owner)) => {
                    let edges = targets.iter().map(|&target| (block.state, target));
                    self.gotos[owner.index()].extend(edges);
                }
                (Action::Attach { component, .. }, _) => {
                    self.attached.insert(*component);
                }
                (Action::Spawn { prefab, .. }, _) => {
                    self.spawned.insert(*prefab);
                }
                (Action::Command { pieces }, _) => self.note_queued_line(program, pieces, span),
                _ => {}
            }
        }
    }
}

fn sought_by(op: &Op) -> Option<ComponentId> {
    match op {
        Op::Has { component, .. } => Some(*component),
        Op::Act(action) => match **action {
            Action::Detach { component, .. }
            | Action::Builtin {
                builtin: Builtin::All(component),
                ..
            } => Some(component),
            _ => None,
        },
        _ => None,
    }
}
