//! Fields that take the bare name of a constant or of a required component.

use super::requirements::Requirements;
use crate::diagnostic::{Code, Problems};
use crate::program::Program;

pub(super) fn hidden_names(program: &Program, problems: &mut Problems) {
    let mut requirements = Requirements::new(program);
    for field in &program.fields {
        let Some(owner) = field.owner.component() else {
            continue;
        };
        let name = &field.declared.name;
        // A field may be named after its own component, as `speed.speed` is.
        let namesake = program.names.components.get(name).filter(|&id| id != owner);
        let required = namesake.filter(|&id| requirements.brings(owner, id) == Some(true));
        let (kind, hidden) = match (required, program.names.constants.get(name)) {
            (Some(component), _) => ("required component", &program[component].declared),
            (None, Some(constant)) => ("constant", &program[constant].declared),
            (None, None) => continue,
        };
        let fault = format!("field `{name}` hides the {kind} `{name}`");
        let owner = &program[owner].declared.name;
        problems
            .report(Code::HiddenName, field.declared.span, fault)
            .related(hidden.span, format!("the {kind} is declared here"))
            .help(format!(
                "in the actions of `{owner}`, `{name}` always means the field; rename one of them"
            ));
    }
}
