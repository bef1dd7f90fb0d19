//! What a world's entities, actions, lines and tests make use of.

use std::collections::HashSet;

use crate::builtins::{self, Arguments};
use crate::diagnostic::Span;
use crate::line::{self, Intent};
use crate::program::tree::{Chosen, Head, LinkKind, Verb};
use crate::program::{
    Block, ComponentId, FieldId, MessageId, Node, PrefabId, Program, Route, StateId, Step, Target,
};
use crate::state::QueuedLine;
use crate::value::{EnumId, Type, Value};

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
    /// Components that something else looks for, modifies or detaches.
    pub sought: HashSet<ComponentId>,
    pub spawned: HashSet<PrefabId>,
    pub open: Open,
    /// Whether any field or parameter could be given one by a line.
    takes_prefabs: bool,
    takes_components: bool,
}

impl Usage {
    pub fn of(program: &Program) -> Usage {
        let components = program.components.iter();
        let mut usage = Usage {
            sendings: vec![Sending::default(); program.messages.len()],
            listens: components.map(|it| it.listens.clone()).collect(),
            gotos: vec![Vec::new(); program.components.len()],
            takes_prefabs: is_taken(program, EnumId::PREFABS),
            takes_components: is_taken(program, EnumId::COMPONENTS),
            ..Usage::default()
        };
        usage.note_templates(program);
        usage.note_values(program);
        usage.note_modifiers(program);
        for block in &program.blocks {
            usage.note_block(program, block);
        }
        for telegram in &program.telegrams {
            let sending = usage.note_send(telegram.message, telegram.span);
            sending.is_addressed |= telegram.to.is_some();
            sending.has_receipt |= telegram.receipt;
        }
        let steps = program.tests.iter().flat_map(|test| &test.steps);
        let tested = steps.flat_map(Step::lines);
        for line in program.commands.iter().chain(tested) {
            let queued = QueuedLine::typed(&line.text, None);
            usage.note_line(program, &queued, None, line.span);
        }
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

    fn note_send(&mut self, message: MessageId, span: Span) -> &mut Sending {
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

    /// A prefab or a component that a value names may be spawned or attached.
    fn note_values(&mut self, program: &Program) {
        let mut seen = HashSet::new();
        let mut note = |value: &Value| {
            value.visit(&mut seen, &mut |value| {
                self.spawned.extend(value.as_prefab());
                self.attached.extend(value.as_component());
            });
        };
        for field in &program.fields {
            field
                .cells
                .iter()
                .chain([&field.default])
                .for_each(&mut note);
        }
        let parts = program.templates.iter().flat_map(|it| it.parts.iter());
        let data = program.telegrams.iter().flat_map(|it| &it.data);
        let given = parts.flat_map(|part| part.values.iter()).chain(data);
        given.for_each(|given| note(&given.value));
        program
            .schedules
            .iter()
            .flat_map(|it| &it.args)
            .for_each(&mut note);
        for block in &program.blocks {
            block.walk(|node| {
                if let Node::Head(Head::Literal(value), _) = node {
                    note(value);
                }
            });
        }
    }

    fn note_modifiers(&mut self, program: &Program) {
        for (at, component) in program.components.iter().enumerate() {
            let modifiers = component.states.iter().flat_map(|it| &it.modifiers);
            let owners = modifiers.filter_map(|it| program[it.field].owner.component());
            self.sought.extend(owners.filter(|id| id.index() != at));
        }
    }

    fn note_block(&mut self, program: &Program, block: &Block) {
        block.walk(|node| {
            self.sought
                .extend(sought_by(program, node).filter(|&id| Some(id) != block.component))
        });
        for (verb, span) in block.verbs() {
            match (verb, block.component) {
                (Verb::Send(send), _) => {
                    let sending = self.note_send(send.message, span);
                    sending.is_addressed |= !matches!(send.route, Route::Broadcast);
                    sending.has_receipt |= send.receipt;
                }
                (Verb::Listen(message, true), Some(owner)) => {
                    self.listens[owner.index()].push(*message)
                }
                (Verb::Goto(Target::States(targets)), Some(owner)) => {
                    let edges = targets.iter().map(|&target| (block.state, target));
                    self.gotos[owner.index()].extend(edges);
                }
                (Verb::Attach(Chosen::Declared(component), ..), _) => {
                    self.attached.extend([component])
                }
                (Verb::Spawn(Chosen::Declared(prefab), ..), _) => self.spawned.extend([prefab]),
                (Verb::Command(fragments), own) => {
                    self.note_line(program, &line::queued_by(fragments), own, span)
                }
                _ => {}
            }
        }
    }

    fn note_line(
        &mut self,
        program: &Program,
        queued: &QueuedLine,
        own: Option<ComponentId>,
        span: Span,
    ) {
        for name in line::names_in_values(program, queued, own) {
            let prefab = program.names.prefabs.get(&name);
            self.spawned.extend(prefab.filter(|_| self.takes_prefabs));
            let component = program.names.components.get(&name);
            self.attached
                .extend(component.filter(|_| self.takes_components));
        }
        match line::intent(program, queued, own) {
            Some(Intent::Send(Some(message))) => self.note_send(message, span).is_addressed = true,
            Some(Intent::Broadcast(Some(message))) => _ = self.note_send(message, span),
            Some(Intent::Attach(Some(component))) => self.attached.extend([component]),
            Some(Intent::Spawn(Some(prefab))) => self.spawned.extend([prefab]),
            Some(Intent::Goto(Some((component, Some(state))))) => {
                self.gotos[component.index()].push((StateId::ROOT, state))
            }
            Some(Intent::Goto(Some((component, None)))) => self.steered.extend([component]),
            Some(Intent::Send(None) | Intent::Broadcast(None)) => self.open.send = true,
            Some(Intent::Attach(None)) => self.open.attach = true,
            Some(Intent::Spawn(None)) => self.open.spawn = true,
            Some(Intent::Goto(None)) => self.open.goto = true,
            Some(Intent::Anything) => {
                self.open = Open {
                    send: true,
                    goto: true,
                    attach: true,
                    spawn: true,
                };
            }
            None => {}
        }
    }
}

fn is_taken(program: &Program, set: EnumId) -> bool {
    fn holds(ty: &Type, set: EnumId) -> bool {
        match ty {
            Type::List(element) => holds(element, set),
            Type::Map(key, element) => holds(key, set) || holds(element, set),
            _ => ty.enumeration() == Some(set),
        }
    }
    let params = program.functions.iter().flat_map(|it| &it.params);
    let fields = program.fields.iter().map(|field| &field.ty);
    let mut types = fields.chain(params.map(|param| &param.ty));
    types.any(|ty| holds(ty, set))
}

fn sought_by(program: &Program, node: Node) -> Option<ComponentId> {
    match node {
        Node::Head(Head::Builtin(id, args), _)
            if let Arguments::Place = builtins::row(*id).arguments
                && let Head::Literal(Value::Int(field)) = *args.first()?.head =>
        {
            program[FieldId::from(field as usize)].owner.component()
        }
        Node::Head(Head::Component(component), _) => Some(*component),
        Node::Head(Head::Verb(verb), _)
            if let Verb::Detach(Chosen::Declared(component), _) = **verb =>
        {
            Some(component)
        }
        Node::Link { link, .. } if let LinkKind::Has(component) = link.kind => Some(component),
        _ => None,
    }
}
