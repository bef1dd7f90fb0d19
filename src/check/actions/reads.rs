//! Whether a block reads anything of a running world, which an expression in the files may not.

use super::effects::{Effect, EffectKind};
use crate::builtins;
use crate::check::job::{Job, Role};
use crate::program::tree::{Head, LinkKind};
use crate::program::{Block, FieldId, Node, Owner, Program, types};
use crate::value::{EntityRef, Value};

/// The first such read of a block that could run as the world loads.
pub(super) fn first_read(program: &Program, job: &Job, block: &Block) -> Option<Effect> {
    let read = |what, span| Effect {
        kind: EffectKind::Reads(what),
        span,
    };
    match job.role {
        Role::Body(id) if program[id].host => {
            return Some(read("comes from the game", program[id].declared.span));
        }
        Role::Body(_) | Role::Value(_) | Role::Default(_) if job.context.component.is_none() => {}
        _ => return None,
    }
    let mut first = None;
    block.walk(|node| {
        let found = match node {
            Node::Head(head, span) => of_head(program, head).map(|what| read(what, span)),
            Node::Link { link, .. } => {
                of_link(program, &link.kind).map(|what| read(what, link.span))
            }
            Node::Write(..) | Node::Loop => None,
        };
        first = first.or(found);
    });
    first
}

/// Whether entities are equal, and how they print, depends on which of them exist.
const ENTITY: &str = "names an entity";

fn of_head(program: &Program, head: &Head) -> Option<&'static str> {
    match head {
        Head::Time | Head::Frame => Some("reads the time"),
        Head::Group(_) | Head::Member(..) => Some(ENTITY),
        Head::Literal(Value::Entity(entity)) if *entity != EntityRef::NONE => Some(ENTITY),
        Head::Constant(field) => of_field(program, *field),
        Head::Builtin(id, _) => {
            use builtins::Effect::{Clock, OwnEntity, World};
            matches!(builtins::row(*id).effect, OwnEntity | World | Clock)
                .then_some("asks about the world")
        }
        _ => None,
    }
}

fn of_link(program: &Program, link: &LinkKind) -> Option<&'static str> {
    match link {
        LinkKind::Field(field) => of_field(program, *field),
        LinkKind::Preset(_) => Some("reads a prefab"),
        LinkKind::Has(_) | LinkKind::Is(..) => Some("asks about an entity"),
        LinkKind::Call(call) => program[call.function?].component.map(|_| "calls a method"),
        _ => None,
    }
}

fn of_field(program: &Program, field: FieldId) -> Option<&'static str> {
    match program[field].owner {
        Owner::Global => Some("reads a global"),
        Owner::Component(_) | Owner::Message(_) => Some("reads a field"),
        _ => types::holds(program, &program[field].ty)
            .entities
            .then_some(ENTITY),
    }
}
