//! Reading a world's `commands` before it runs, against the entities as declared.

use super::command::{Directory, Reader};
use crate::diagnostic::{Code, Problems, one_line};
use crate::program::{ComponentId, Program};
use crate::run::{QueuedLine, View};
use crate::value::EntityRef;

/// Each warning costs a search for the nearest name.
const MOST_WARNINGS: usize = 100;

/// Warns of lines that would fail in the world as declared. The program must have no errors.
pub(crate) fn check_commands(program: &Program, problems: &mut Problems) {
    let reader = Reader {
        program,
        directory: program,
    };
    let failures = program.commands.iter().filter_map(|line| {
        let why = reader.read(&QueuedLine::typed(&line.text, None)).err()?;
        Some((line.span, one_line(&why)))
    });
    for (span, why) in failures.take(MOST_WARNINGS) {
        problems
            .report(Code::BadCommand, span, why)
            .help("the line fails unless what it names is spawned, attached or registered first");
    }
}

impl Directory for Program {
    fn find(&self, name: &str) -> Option<EntityRef> {
        let found = self.find_path(&self.entities, name)?;
        (!found.is_list).then(|| EntityRef::declared(found.group.first))
    }

    fn components(&self, entity: EntityRef) -> Vec<ComponentId> {
        let entry = self.descend(&self.entities, entity.slot()).last();
        let parts = entry
            .iter()
            .flat_map(|(it, _)| self[it.template].parts.iter());
        parts.map(|part| part.component).collect()
    }

    fn some_names(&self) -> Vec<String> {
        let positions = 1..=self.entities.size.min(View::SUGGESTED_NAMES as u64) as u32;
        let names = positions.map(|position| {
            let mut name = String::new();
            self.append_path(&mut name, &self.entities, position);
            name
        });
        names.collect()
    }

    /// Which IDs are given out is known only in a run.
    fn has_timer(&self, id: u64) -> bool {
        id > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::SourceMap;
    use crate::limits::Limits;
    use crate::load::Files;
    use crate::{check, model};

    #[test]
    fn only_lines_that_cannot_be_read_are_warned_of() {
        let text = "world = 'w'
            commands = ['@wolf[1]/tail set hp 2', 'wolf[1]/tial show', 'wolf[0] get hp']
            components.body.fields.hp = 1
            entities.wolf = { count = 2, children.tail.components.body = {} }";
        let files = Files::new().with("w.toml", text);
        let (mut sources, mut problems) = (SourceMap::default(), Problems::default());
        let limits = Limits::default();
        let loaded = model::read(&files, "w.toml", &limits, &mut sources, &mut problems);
        let program = check::check(&loaded, sources, &limits, &mut problems);
        check_commands(&program, &mut problems);

        let mut found = problems.into_vec();
        found.retain(|problem| problem.code == Code::BadCommand);
        let messages: Vec<&str> = found.iter().map(|it| it.message.as_str()).collect();
        assert_eq!(
            messages,
            [
                "there is no entity `wolf[1]/tial`; did you mean `wolf[1]/tail`?",
                "`wolf[0]` has no attribute `hp`"
            ]
        );
    }
}
