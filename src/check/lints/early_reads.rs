//! Using a component of `self` while its `attach` still waits for the turn to settle.

use std::collections::BTreeMap;

use super::requirements::Requirements;
use crate::diagnostic::{Code, Problems, Span};
use crate::program::tree::{Chosen, Head, LinkKind, Source, Statement, Term, Verb};
use crate::program::{ComponentId, FieldId, Node, Program, Until, Wait};

struct EarlyRead {
    component: ComponentId,
    attach: Span,
    read: Span,
}

pub(super) fn early_reads(program: &Program, problems: &mut Problems) {
    let mut requirements = Requirements::new(program);
    for block in &program.blocks {
        let Some(owner) = block.component else {
            continue;
        };
        let script = program[owner].state(block.state).script.as_ref();
        let mut search = Search {
            program,
            waits: script.map_or(&[], |script| &script.waits),
            found: Vec::new(),
            waiting: BTreeMap::new(),
            has_joined: false,
        };
        search.statements(&block.body.statements);
        for early in search.found {
            if requirements.brings(owner, early.component) != Some(false) {
                continue;
            }
            let name = &program[early.component].declared.name;
            let fault = format!("`{name}` is used before it has been attached");
            problems
                .report(Code::EarlyRead, early.read, fault)
                .related(early.attach, "this waits until the turn settles")
                .help(format!(
                    "give its values in `attach {name}(...)`, or move this to its `on_attach`"
                ));
        }
    }
}

/// Follows each `attach` for as long as it is certain that what comes next can run after it.
struct Search<'p> {
    program: &'p Program,
    /// Those of the script of the block's state.
    waits: &'p [Wait],
    found: Vec<EarlyRead>,
    waiting: BTreeMap<ComponentId, Span>,
    /// Past the end of an `if` that attaches, another `if` may be testing for the opposite.
    has_joined: bool,
}

impl Search<'_> {
    fn forget(&mut self) {
        self.waiting.clear();
        self.has_joined = false;
    }

    fn fork(&mut self) {
        if self.has_joined {
            self.forget();
        }
    }

    /// Statements that may be skipped.
    fn branch(&mut self, body: &[Statement]) {
        self.fork();
        self.statements(body);
        self.has_joined = !self.waiting.is_empty();
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::If(branches, otherwise) => {
                    for (at, (condition, body)) in branches.iter().enumerate() {
                        self.term(condition);
                        self.branch(body);
                        if at + 1 < branches.len() || !otherwise.is_empty() {
                            self.forget();
                        }
                    }
                    self.statements(otherwise);
                }
                Statement::For(repetition) => {
                    match &repetition.source {
                        Source::List(list) => self.term(list),
                        Source::Range(from, until) => {
                            [from, until].into_iter().for_each(|end| self.term(end))
                        }
                    }
                    self.branch(&repetition.body);
                }
                Statement::While(condition, body, _) => {
                    self.term(condition);
                    self.branch(body);
                }
                Statement::Break | Statement::Continue => self.forget(),
                Statement::Return(value) => {
                    value.iter().for_each(|value| self.term(value));
                    self.forget();
                }
                Statement::Wait(position, delay) => {
                    delay.iter().for_each(|delay| self.term(delay));
                    // A condition is first asked at once. After that the turn may have settled.
                    let (program, wait) = (self.program, &self.waits[*position]);
                    if let (Until::Condition, Some(guard)) = (wait.until, wait.guard) {
                        self.nodes(|visit| program[guard].walk(visit));
                    }
                    self.forget();
                }
                simple => self.nodes(|visit| simple.walk(visit)),
            }
        }
    }

    fn term(&mut self, term: &Term) {
        self.nodes(|visit| term.walk(visit));
    }

    fn nodes<'a>(&mut self, walk: impl Fn(&mut dyn FnMut(Node<'a>))) {
        walk(&mut |node| {
            if matches!(node, Node::Head(Head::If(..) | Head::Logic { .. }, _)) {
                self.fork();
            }
        });
        walk(&mut |node| self.node(node));
    }

    fn node(&mut self, node: Node) {
        let owner = |field: FieldId| self.program[field].owner.component();
        let (used, read) = match node {
            Node::Head(Head::Verb(verb), span) => {
                if let Verb::Attach(Chosen::Declared(component), _, entity) = &**verb
                    && entity.is_own_entity()
                {
                    self.has_joined &= !self.waiting.is_empty();
                    self.waiting.insert(*component, span);
                }
                return;
            }
            Node::Write(entity, field, span) if entity.is_own_entity() => (owner(field), span),
            Node::Link { link, bare, .. } => match (&link.kind, bare) {
                (LinkKind::Has(component), _) => {
                    self.waiting.remove(component);
                    return;
                }
                (LinkKind::Field(field) | LinkKind::Base(field), Some(Head::SelfEntity)) => {
                    (owner(*field), link.span)
                }
                (LinkKind::Is(component, _), Some(Head::SelfEntity)) => {
                    (Some(*component), link.span)
                }
                (LinkKind::Call(call), Some(Head::SelfEntity)) => (
                    call.function.and_then(|id| self.program[id].component),
                    link.span,
                ),
                _ => return,
            },
            _ => return,
        };
        let early = used.and_then(|component| self.waiting.remove_entry(&component));
        self.found
            .extend(early.map(|(component, attach)| EarlyRead {
                component,
                attach,
                read,
            }));
    }
}
