//! Handlers that can never run, because an earlier one in their list always does.

use std::collections::HashMap;

use crate::builtins::{self, Effect};
use crate::diagnostic::{Code, Problems};
use crate::program::tree::{Head, LinkKind};
use crate::program::{Block, Handler, Node, Program, State, Target};

const MESSAGE: &str = "this handler is never taken";

pub(super) fn hidden_handlers(program: &Program, problems: &mut Problems) {
    for component in &program.components {
        let provided = component.provides.iter().map(|it| it.handlers.as_slice());
        let lists = component.states.iter().flat_map(State::handler_lists);
        for list in lists.chain(provided).filter(|list| list.len() > 1) {
            check_list(program, list, problems);
        }
    }
}

fn check_list(program: &Program, list: &[Handler], problems: &mut Problems) {
    let mut earlier_guards = HashMap::new();
    for (at, handler) in list.iter().enumerate() {
        // With nothing to go back to, a handler that leads to `previous` does not hold.
        let may_lapse = handler.target == Some(Target::Previous) || handler.wait.is_some();
        let can_hide = !may_lapse && handler.score.is_none();
        let Some(guard) = handler.guard.map(|id| &program[id]) else {
            if let Some(next) = list.get(at + 1).filter(|_| can_hide) {
                problems
                    .report(Code::HiddenHandler, next.span, MESSAGE)
                    .related(handler.span, "this one has no `if`, so it always holds")
                    .help("give the earlier handler an `if`, or move it to the end of the list");
                return;
            }
            continue;
        };
        let text = program.sources.text(guard.span);
        if let Some(&earlier) = earlier_guards.get(text) {
            problems
                .report(Code::HiddenHandler, handler.span, MESSAGE)
                .related(earlier, "this one has the same `if`")
                .help("change one `if`, or join the earlier handler and this one");
        } else if can_hide && !may_draw(guard) {
            earlier_guards.insert(text, handler.span);
        }
    }
}

/// Whether asking again could give another answer.
fn may_draw(guard: &Block) -> bool {
    let mut draws = false;
    guard.walk(|node| {
        draws |= match node {
            Node::Head(Head::Builtin(id, _), _) => builtins::row(*id).effect == Effect::Draws,
            Node::Link { link, .. } => matches!(link.kind, LinkKind::Call(_)),
            _ => false,
        }
    });
    draws
}
