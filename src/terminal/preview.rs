//! Reading a world's `commands` before it runs, against the entities as declared and as the
//! earlier lines leave them.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::command::{Command, Directory, Reader};
use crate::diagnostic::{Code, Problems, one_line};
use crate::program::tree::{Chosen, Verb};
use crate::program::{ComponentId, PrefabId, Program, TemplateId};
use crate::run::View;
use crate::state::QueuedLine;
use crate::value::EntityRef;

/// Each failure costs a search for the nearest name.
const MOST_FAILURES: usize = 100;

/// Warns of lines that would fail. Those with a word among `suspects`, which are the names that
/// errors have left in doubt, are passed over.
pub(crate) fn check_commands(
    program: &Program,
    suspects: &HashSet<String>,
    problems: &mut Problems,
) {
    if program.commands.is_empty() {
        return;
    }
    let mut preview = Preview::new(program, problems.errors() == 0);
    let lines = program.commands.iter().filter(|line| {
        let mut words = line
            .text
            .split(|it: char| !it.is_alphanumeric() && it != '_');
        !words.any(|word| suspects.contains(word))
    });
    let failures = lines.filter_map(|line| {
        let queued = QueuedLine::typed(&line.text, None);
        let why = preview.follow(&queued).err()?;
        Some((line.span, why, preview.reads_after_attaching(&queued)))
    });
    for (span, why, is_excused) in failures.take(MOST_FAILURES) {
        if !is_excused {
            problems
                .report(Code::BadCommand, span, one_line(&why))
                .help(
                    "correct the line, or spawn, attach or register what it names before it runs",
                );
        }
    }
}

/// The entities that a line may find. All that are spawned from one template count as one, whose
/// position comes after the declared entities.
struct Preview<'a> {
    program: &'a Program,
    /// How many of each prefab there may be.
    spawned: HashMap<PrefabId, u64>,
    /// The components of each entity that a line has changed, by position.
    changed: HashMap<u32, Vec<ComponentId>>,
    /// What actions attach, requirements included.
    attachable: Vec<ComponentId>,
    /// Every entity is taken to have all of `attachable`.
    assumes_attached: bool,
}

impl Preview<'_> {
    fn new(program: &Program, is_sound: bool) -> Preview<'_> {
        let (mut spawned, mut attached) = (HashMap::new(), Vec::new());
        // A statement with an error may be a `spawn` or an `attach` of anything.
        let (mut spawns_any, mut attaches_any) = (!is_sound, !is_sound);
        for (verb, _) in program.blocks.iter().flat_map(|block| block.verbs()) {
            match verb {
                Verb::Spawn(Chosen::Declared(prefab), ..) => {
                    spawned.insert(*prefab, u64::MAX);
                }
                Verb::Spawn(Chosen::Value(_), ..) => spawns_any = true,
                Verb::Attach(Chosen::Declared(component), ..) => attached.push(*component),
                Verb::Attach(Chosen::Value(_), ..) => attaches_any = true,
                _ => {}
            }
        }
        if spawns_any {
            spawned.extend(program.names.prefabs.ids().map(|id| (id, u64::MAX)));
        }
        if attaches_any {
            attached = program.names.components.ids().collect();
        }
        Preview {
            program,
            spawned,
            changed: HashMap::new(),
            attachable: program.with_requirements(attached),
            assumes_attached: false,
        }
    }

    fn read(&self, line: &QueuedLine) -> Result<Option<Command>, String> {
        Reader::new(self.program, self, &[]).read(line)
    }

    /// Reads a line, and remembers what it makes.
    fn follow(&mut self, line: &QueuedLine) -> Result<(), String> {
        match self.read(line)? {
            Some(Command::Spawn(prefab, _)) => {
                let count = self.spawned.entry(prefab).or_default();
                *count = count.saturating_add(1);
            }
            Some(Command::Attach(entity, component, _)) => {
                let all = self.components(entity).into_iter().chain([component]);
                let all = self.program.with_requirements(all);
                self.changed.insert(entity.slot(), all);
            }
            Some(Command::Detach(entity, component)) => {
                let mut rest = self.components(entity);
                rest.retain(|&id| id != component);
                self.changed.insert(entity.slot(), rest);
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether a line would do if an action had attached something first.
    fn reads_after_attaching(&mut self, line: &QueuedLine) -> bool {
        self.assumes_attached = true;
        let reads = self.read(line).is_ok();
        self.assumes_attached = false;
        reads
    }

    /// The template of `wolf#1` or of `wolf#1/tail`.
    fn find_spawned(&self, name: &str) -> Option<TemplateId> {
        let (prefab, number, template) = self.program.find_in_spawn(name)?;
        (1..=*self.spawned.get(&prefab)?)
            .contains(&number)
            .then_some(template)
    }

    fn template_at(&self, position: u32) -> Option<TemplateId> {
        let declared = &self.program.entities;
        match u64::from(position).checked_sub(declared.size + 1) {
            Some(template) => Some(TemplateId::from(template as usize)),
            None => Some(self.program.descend(declared, position).last()?.0.template),
        }
    }
}

impl Directory for Preview<'_> {
    fn find(&self, name: &str) -> Option<EntityRef> {
        let declared = &self.program.entities;
        if let Some(template) = self.find_spawned(name) {
            let position = declared.size + 1 + template.index() as u64;
            return Some(EntityRef::declared(position.try_into().ok()?));
        }
        let found = self.program.find_path(declared, name)?;
        (!found.is_list).then(|| EntityRef::declared(found.group.first))
    }

    fn components(&self, entity: EntityRef) -> Vec<ComponentId> {
        let mut components: BTreeSet<ComponentId> = BTreeSet::new();
        if let Some(changed) = self.changed.get(&entity.slot()) {
            components.extend(changed);
        } else if let Some(template) = self.template_at(entity.slot()) {
            let parts = self.program[template].parts.iter();
            components.extend(parts.map(|part| part.component));
        }
        if self.assumes_attached {
            components.extend(&self.attachable);
        }
        components.into_iter().collect()
    }

    fn some_names(&self) -> Vec<String> {
        let declared = &self.program.entities;
        let positions = 1..=declared.size.min(View::SUGGESTED_NAMES as u64) as u32;
        let names = positions.map(|position| {
            let mut name = String::new();
            self.program.append_path(&mut name, declared, position);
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
        check_commands(&program, &HashSet::new(), &mut problems);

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
