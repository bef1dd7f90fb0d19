//! The faults in the working out of fields that have been reported already.

use super::Rebuild;
use crate::program::{BlockId, FieldId, Reading};
use crate::save::snapshot::{Expression, Part};
use crate::state::Instance;
use crate::value::EntityRef;

/// Any that no longer faults is forgotten when the world resumes.
pub(super) fn fill_faulty(rebuild: &mut Rebuild, at: Instance, part: &Part) {
    let (program, mut found) = (rebuild.program, Vec::new());
    let fields = &program[at.component].fields;
    for (name, expression) in &part.faulty {
        let renamed = || {
            fields
                .ids()
                .find(|&id| program[id].declared.was.contains(name))
        };
        let field = fields.get(name).or_else(renamed);
        found.extend(field.and_then(|id| successor(rebuild, at, id, *expression)));
    }
    found.sort_unstable();
    found.dedup();
    for (reading, fault) in found {
        let known = &mut rebuild.machine.state.faulty;
        known.get_or_default((at.row, reading)).push(fault);
    }
}

fn successor(
    rebuild: &Rebuild,
    at: Instance,
    id: FieldId,
    expression: Expression,
) -> Option<(Reading, (EntityRef, BlockId))> {
    let follows = rebuild.program[id].follows;
    let block = match expression {
        Expression::Formula => follows.formula,
        Expression::Min => follows.min,
        Expression::Max => follows.max,
        Expression::Modifier {
            source,
            component,
            state,
        } => {
            let matched = rebuild.matches.components[component as usize].as_ref()?;
            let state = rebuild.program[matched.id].state(matched.states[state as usize]?);
            let (source, mut all) = (rebuild.entity(source), state.modifiers.iter());
            let modifier =
                all.find(|it| it.field == id && it.is_for_parent == (source != at.entity));
            return Some((Reading::modified(id), (source, modifier?.blocks().next()?)));
        }
    };
    Some((Reading::base(id), (at.entity, block?)))
}
