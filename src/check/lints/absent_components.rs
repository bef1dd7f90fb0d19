//! Using a component of a declared entity that does not have it, when nothing attaches it.

use std::collections::{BTreeMap, HashSet};

use super::usage::Usage;
use crate::check::contents::find;
use crate::diagnostic::{Code, Problems, Span};
use crate::program::tree::{Call, Deferred, Head, LinkKind, Schedule, Verb};
use crate::program::{ComponentId, Node, Program};
use crate::value::Value;

pub(super) fn absent_components(program: &Program, usage: &Usage, problems: &mut Problems) {
    let (mut uses, mut asked) = (BTreeMap::new(), HashSet::new());
    for block in &program.blocks {
        block.walk(|node| {
            if let Node::Link { link, bare, .. } = node
                && let LinkKind::Has(component) | LinkKind::Is(component, _) = link.kind
            {
                asked.extend(bare.and_then(position).map(|entity| (entity, component)));
            } else if let Some((entity, component, span)) = used(program, node) {
                uses.insert(span, (entity, component));
            }
        });
    }
    for (span, (entity, component)) in uses {
        let Some((child, _)) = program.descend(&program.entities, entity).last() else {
            continue;
        };
        let has_it = find(&program[child.template].parts, component).is_some();
        // What asks first may be there for a mod, or for the game.
        if has_it || usage.may_attach(component) || asked.contains(&(entity, component)) {
            continue;
        }
        let (name, component) = (&child.declared.name, &program[component].declared.name);
        let fault = format!("`{name}` has no `{component}`, and nothing attaches one");
        problems
            .report(Code::AbsentComponent, span, fault)
            .related(child.declared.span, "it is declared here")
            .help(format!(
                "give it `{component}`, or ask with `has {component}` first if the game attaches it"
            ));
    }
}

/// That of the declared entity that a head names, or of the first of a `count`.
fn position(head: &Head) -> Option<u32> {
    match head {
        Head::Literal(Value::Entity(entity)) => Some(entity.slot()).filter(|&slot| slot > 0),
        Head::Member(group, _) if group.count > 0 => Some(group.first),
        _ => None,
    }
}

/// The declared entity and the component that a node faults without.
fn used(program: &Program, node: Node) -> Option<(u32, ComponentId, Span)> {
    let owner = |call: &Call| program[call.function?].component;
    let (entity, component, span) = match node {
        Node::Write(entity, field, span) => (entity.bare(), program[field].owner.component(), span),
        Node::Link { link, bare, .. } => match &link.kind {
            LinkKind::Call(call) => (bare, owner(call), link.span),
            other => (bare, program[other.field()?].owner.component(), link.span),
        },
        Node::Head(Head::Verb(verb), span) => match &**verb {
            Verb::Schedule(Schedule {
                call: Deferred::Call(entity, call),
                ..
            }) => (entity.bare(), owner(call), span),
            _ => return None,
        },
        _ => return None,
    };
    Some((position(entity?)?, component?, span))
}
