//! Noting what a program declares.

use indexmap::IndexSet;

use crate::program::{Children, Component, FieldId, Names, Observed, Program, TemplateId};
use crate::run::View;
use crate::save::snapshot::{self, Catalog};

pub(super) fn catalog(view: View) -> Catalog {
    let program = view.program;
    let mut templates = Templates {
        program,
        distinct: IndexSet::new(),
        known: vec![None; program.templates.len()],
    };
    let prefabs = program
        .prefabs
        .iter()
        .zip(&view.state.entities.spawns_by_prefab)
        .map(|(prefab, spawns)| snapshot::Prefab {
            name: prefab.declared.name.clone(),
            template: templates.note(prefab.template),
            spawns: spawns.count,
        });
    let prefabs = prefabs.collect();
    let top = snapshot::Template {
        children: templates.children(&program.entities),
        ..snapshot::Template::default()
    };
    let messages = program.messages.iter().map(|message| snapshot::Message {
        name: message.declared.name.clone(),
        fields: fields(program, &message.fields),
    });
    let functions = program.functions.iter().map(|function| snapshot::Function {
        component: function.component.map(|id| id.0),
        name: function.declared.name.clone(),
    });
    Catalog {
        enums: program
            .enums
            .iter()
            .map(|declared| declared.values.iter().map(|it| it.name.clone()).collect())
            .collect(),
        globals: fields(program, &program.names.globals),
        messages: messages.collect(),
        components: program
            .components
            .iter()
            .map(|declared| component(program, declared))
            .collect(),
        functions: functions.collect(),
        templates: templates.distinct.into_iter().chain([top]).collect(),
        prefabs,
    }
}

fn fields(program: &Program, fields: &Names<FieldId>) -> Vec<snapshot::Field> {
    let field = |id: FieldId| snapshot::Field {
        name: program[id].declared.name.clone(),
        ty: program.type_name(&program[id].ty),
    };
    fields.ids().map(field).collect()
}

fn component(program: &Program, component: &Component) -> snapshot::Component {
    let timers = (0..).zip(&component.states).flat_map(|(state, declared)| {
        declared
            .timers
            .iter()
            .map(move |timer| snapshot::StateTimer {
                state,
                repeats: timer.repeats,
                key: timer.key.clone(),
            })
    });
    snapshot::Component {
        name: component.declared.name.clone(),
        fields: fields(program, &component.fields),
        states: component.states[1..]
            .iter()
            .map(|state| state.declared.name.clone())
            .collect(),
        timers: timers.collect(),
        listens: component.listens.iter().map(|id| id.0).collect(),
        provides: component
            .provides
            .iter()
            .map(|reaction| reaction.message.0)
            .collect(),
    }
}

/// Templates that differ only in their values are noted once.
struct Templates<'p> {
    program: &'p Program,
    distinct: IndexSet<snapshot::Template>,
    known: Vec<Option<u32>>,
}

impl Templates<'_> {
    fn note(&mut self, id: TemplateId) -> u32 {
        if let Some(known) = self.known[id.index()] {
            return known;
        }
        let template = &self.program[id];
        let noted = snapshot::Template {
            components: template.parts.iter().map(|part| part.component.0).collect(),
            order: template.order,
            listens: template.listens.iter().map(|id| id.0).collect(),
            observes: template
                .observes
                .iter()
                .filter_map(|entry| match entry {
                    Observed::Declared(group) => Some([group.first, group.count, group.stride]),
                    Observed::Relative(_) => None,
                })
                .collect(),
            children: self.children(&template.children),
        };
        *self.known[id.index()].insert(self.distinct.insert_full(noted).0 as u32)
    }

    fn children(&mut self, children: &Children) -> Vec<snapshot::Child> {
        let noted = children.list.iter().map(|child| snapshot::Child {
            name: child.declared.name.clone(),
            count: child.count,
            template: self.note(child.template),
        });
        noted.collect()
    }
}
