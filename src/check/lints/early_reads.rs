//! Using a component of `self` while its `attach` still waits for the turn to settle.

use std::collections::{BTreeMap, HashSet};

use super::requirements::Requirements;
use crate::diagnostic::{Code, Problems, Span};
use crate::program::{Action, Block, Callee, ComponentId, Holder, Op, Place, Program, Reg};

struct EarlyRead {
    component: ComponentId,
    attach: Span,
    read: Span,
}

pub(super) fn early_reads(program: &Program, problems: &mut Problems) {
    let column_owners = column_owners(program);
    let mut requirements = Requirements::new(program);
    for block in &program.code.blocks {
        let Some(owner) = block.component else {
            continue;
        };
        for early in find_in(block, |op| used_on_self(program, &column_owners, op)) {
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

/// Follows each `attach` for as long as it is certain that the ops can run after it.
fn find_in(block: &Block, used: impl Fn(&Op) -> Option<ComponentId>) -> Vec<EarlyRead> {
    let mut found = Vec::new();
    let mut waiting = BTreeMap::new();
    let mut joins = HashSet::new();
    // Past the end of an `if` that attaches, another `if` may be testing for the opposite.
    let mut has_joined = false;
    for (at, (op, &span)) in block.ops.iter().zip(&block.spans).enumerate() {
        has_joined = !waiting.is_empty() && (has_joined || joins.contains(&at));
        match op {
            Op::Jump { .. } | Op::Return => waiting.clear(),
            Op::Branch { target, .. } => {
                joins.insert(*target as usize);
                if has_joined {
                    waiting.clear();
                }
            }
            Op::Has { component, .. } => {
                waiting.remove(component);
            }
            Op::Act(action)
                if let Action::Attach {
                    entity: Reg::SELF,
                    component,
                    ..
                } = **action =>
            {
                waiting.insert(component, span);
            }
            _ => {
                let early = used(op).and_then(|component| waiting.remove_entry(&component));
                found.extend(early.map(|(component, attach)| EarlyRead {
                    component,
                    attach,
                    read: span,
                }));
            }
        }
    }
    found
}

/// The component of `self` without which an op would fault.
fn used_on_self(
    program: &Program,
    column_owners: &[Option<ComponentId>],
    op: &Op,
) -> Option<ComponentId> {
    const SELF: Holder = Holder::Entity(Reg::SELF);
    match *op {
        Op::LoadOf { entity, column, .. } | Op::StoreOf { entity, column, .. } => {
            column_owners[column.index()].filter(|_| entity == Reg::SELF)
        }
        Op::Is {
            entity, component, ..
        } => (entity == Reg::SELF).then_some(component),
        Op::Act(ref action) => match **action {
            Action::Load {
                holder: SELF,
                field,
                ..
            }
            | Action::Edit {
                place: Place::Field(SELF, field),
                ..
            } => program[field].owner.component(),
            Action::Call {
                callee: Callee::Of(Reg::SELF, method),
                ..
            } => program[method].component,
            _ => None,
        },
        _ => None,
    }
}

/// By column of words, the component whose field it holds.
fn column_owners(program: &Program) -> Vec<Option<ComponentId>> {
    let mut owners = vec![None; program.word_columns as usize];
    for field in &program.fields {
        if let (Some(owner), Some(scalar)) = (field.owner.component(), field.ty.scalar()) {
            owners[field.cell as usize..][..scalar.width()].fill(Some(owner));
        }
    }
    owners
}
