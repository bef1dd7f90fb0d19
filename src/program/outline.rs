//! A program as its files would lay it out: the names that an edit can reach below each key.

use super::{
    Children, ComponentId, Declared, EnumKind, FieldId, Handler, MessageId, Names, Owner, Program,
    Reaction, StateId, TemplateId,
};
use crate::value::{EnumId, FunctionId};

/// What a name on an edit's path stands for.
#[derive(Clone, Copy)]
pub(crate) enum Holder {
    World,
    /// An enum or a table.
    Enum(EnumId),
    /// A record or a message.
    Fields(Owner),
    Component(ComponentId),
    State(ComponentId, StateId),
    Entry(TemplateId),
    /// A row, or a component of an entry.
    Values(Owner),
    Plain,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// The names are the keys of a table.
    Keys,
    /// The same, but a key may be spelt in other ways.
    Delays,
    Elements,
}

pub(crate) struct Named<'a> {
    pub name: &'a str,
    pub declared: Option<&'a Declared>,
    pub holder: Holder,
}

/// The names below one key.
pub(crate) struct Section<'a> {
    /// `None` if they stand in the holder itself.
    pub key: Option<&'static str>,
    pub form: Form,
    pub names: Vec<Named<'a>>,
}

fn named(declared: &Declared, holder: Holder) -> Named<'_> {
    Named {
        name: &declared.name,
        declared: Some(declared),
        holder,
    }
}

fn section<'a>(
    key: impl Into<Option<&'static str>>,
    form: Form,
    names: impl IntoIterator<Item = Named<'a>>,
) -> Section<'a> {
    Section {
        key: key.into(),
        form,
        names: names.into_iter().collect(),
    }
}

/// The waits of a script have handlers that no key stands for.
fn is_written(handlers: &[Handler]) -> bool {
    handlers.is_empty() || handlers.iter().any(|handler| handler.wait.is_none())
}

impl Holder {
    pub fn sections(self, program: &Program) -> Vec<Section<'_>> {
        let outline = Outline(program);
        match self {
            Holder::World => outline.world(),
            Holder::Enum(id) => outline.enumeration(id),
            Holder::Fields(owner) => vec![section("fields", Form::Keys, outline.owned(owner))],
            Holder::Component(id) => outline.component(id),
            Holder::State(component, state) => outline.state(component, state),
            Holder::Entry(id) => outline.entry(id),
            Holder::Values(owner) => vec![section(None, Form::Keys, outline.owned(owner))],
            Holder::Plain => Vec::new(),
        }
    }
}

#[derive(Clone, Copy)]
struct Outline<'a>(&'a Program);

impl<'a> Outline<'a> {
    fn world(self) -> Vec<Section<'a>> {
        let (program, names) = (self.0, &self.0.names);
        let enums = |kind| {
            let ids = names.enums.ids().filter(|&id| program[id].kind == kind);
            Vec::from_iter(ids.map(|id| named(&program[id].declared, Holder::Enum(id))))
        };
        let owner = |owner| Some(named(program.fields_of(owner)?.0, Holder::Fields(owner)));
        let records = names.records.ids().map(Owner::Record).filter_map(owner);
        let messages = names.messages.ids().map(Owner::Message).filter_map(owner);
        let components = names.components.ids();
        let components = components.map(|id| named(&program[id].declared, Holder::Component(id)));
        let prefabs = program.prefabs.iter();
        let prefabs = prefabs.map(|it| named(&it.declared, Holder::Entry(it.template)));
        let tests = program.tests.iter();
        let tests = tests.map(|test| named(&test.declared, Holder::Plain));
        let tables = [
            ("enums", enums(EnumKind::Plain)),
            ("records", records.collect()),
            ("tables", enums(EnumKind::Table)),
            ("constants", self.fields(&names.constants)),
            ("globals", self.fields(&names.globals)),
            ("messages", messages.collect()),
            ("functions", self.functions(&names.functions)),
            ("components", components.collect()),
            ("prefabs", prefabs.collect()),
            ("entities", children(&program.entities)),
            ("tests", tests.collect()),
        ];
        Vec::from(tables.map(|(key, names)| section(key, Form::Keys, names)))
    }

    fn enumeration(self, id: EnumId) -> Vec<Section<'a>> {
        let declared = &self.0[id];
        let values = |holder| {
            let positions = declared.positions.ids();
            positions.map(move |at| named(&declared.values[at as usize], holder))
        };
        match declared.kind {
            EnumKind::Table => vec![
                section("fields", Form::Keys, self.fields(&declared.fields)),
                section("rows", Form::Keys, values(Holder::Values(Owner::Table(id)))),
            ],
            _ => vec![
                section("values", Form::Elements, values(Holder::Plain)),
                section(None, Form::Elements, values(Holder::Plain)),
            ],
        }
    }

    fn component(self, id: ComponentId) -> Vec<Section<'a>> {
        let component = &self.0[id];
        let others = |ids: &[ComponentId]| {
            let declarations = ids.iter().map(|&id| &self.0[id].declared);
            Vec::from_iter(declarations.map(|it| named(it, Holder::Plain)))
        };
        let mut sections = vec![
            section("fields", Form::Keys, self.fields(&component.fields)),
            section("methods", Form::Keys, self.functions(&component.methods)),
            section("provides", Form::Keys, self.events(&component.provides)),
            section("requires", Form::Elements, others(&component.requires)),
            section("excludes", Form::Elements, others(&component.excludes)),
            section("listens", Form::Elements, self.messages(&component.listens)),
        ];
        sections.extend(self.state(id, StateId::default()));
        sections
    }

    fn state(self, id: ComponentId, state: StateId) -> Vec<Section<'a>> {
        let component = &self.0[id];
        let Some(state) = component.states.get(state.index()) else {
            return Vec::new();
        };
        let inner = state.children.iter().chain(&state.histories);
        let inner = inner.map(|&it| named(&component.state(it).declared, Holder::State(id, it)));
        let timers = |repeats| {
            let all = state.timers.iter();
            let written = all.filter(move |it| it.repeats == repeats && is_written(&it.handlers));
            written.map(|timer| Named {
                name: &timer.key,
                declared: None,
                holder: Holder::Plain,
            })
        };
        vec![
            section("states", Form::Keys, inner),
            section("on", Form::Keys, self.events(&state.on)),
            section("on_receipt", Form::Keys, self.events(&state.on_receipt)),
            section("after", Form::Delays, timers(false)),
            section("every", Form::Delays, timers(true)),
        ]
    }

    fn entry(self, id: TemplateId) -> Vec<Section<'a>> {
        let template = &self.0[id];
        let components = template.parts.iter().map(|part| {
            let values = Holder::Values(Owner::Component(part.component));
            named(&self.0[part.component].declared, values)
        });
        vec![
            section("components", Form::Keys, components),
            section("children", Form::Keys, children(&template.children)),
            section("listens", Form::Elements, self.messages(&template.listens)),
        ]
    }

    fn owned(self, owner: Owner) -> Vec<Named<'a>> {
        let fields = self.0.fields_of(owner);
        fields.map_or(Vec::new(), |(_, fields)| self.fields(fields))
    }

    fn fields(self, fields: &Names<FieldId>) -> Vec<Named<'a>> {
        let field = |id: FieldId| named(&self.0[id].declared, Holder::Plain);
        fields.ids().map(field).collect()
    }

    fn functions(self, functions: &Names<FunctionId>) -> Vec<Named<'a>> {
        let function = |id: FunctionId| named(&self.0[id].declared, Holder::Plain);
        functions.ids().map(function).collect()
    }

    fn messages(self, ids: &[MessageId]) -> Vec<Named<'a>> {
        let message = |&id: &MessageId| named(&self.0[id].declared, Holder::Plain);
        ids.iter().map(message).collect()
    }

    fn events(self, reactions: &[Reaction]) -> Vec<Named<'a>> {
        let written = reactions.iter().filter(|it| is_written(&it.handlers));
        self.messages(&Vec::from_iter(written.map(|it| it.message)))
    }
}

fn children(children: &Children) -> Vec<Named<'_>> {
    let all = children.list.iter();
    all.map(|child| named(&child.declared, Holder::Entry(child.template)))
        .collect()
}
