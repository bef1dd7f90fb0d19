//! Noting declarations as the state comes to refer to them.
//!
//! Where several are referred to at once they are noted by name, so that their numbers do not
//! follow the order of the files.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexSet;

use crate::diagnostic::Span;
use crate::program::{
    Children, ComponentId, EnumKind, FieldId, MessageId, Observed, Owner, PrefabId, Program,
    Reason, StateId, TemplateId, Until,
};
use crate::run::View;
use crate::save::given::starts_at_first;
use crate::save::matching::outline;
use crate::save::snapshot::{self, Catalog, Datum, Holder, Set, Thing};
use crate::value::{EnumId, FunctionId, RecordId, Type, Value};

/// Some fields by name, each after its position in the files.
type Sorted = Rc<[(usize, FieldId)]>;

struct NotedComponent {
    number: u32,
    /// For each state that has been noted, its number and that of its first timer.
    states: Vec<Option<(u32, u32)>>,
    waits: IndexSet<(StateId, usize)>,
}

pub(super) struct Cataloguer<'p> {
    program: &'p Program,
    catalog: Catalog,
    fields: BTreeMap<Owner, Sorted>,
    enums: BTreeMap<EnumId, (u32, IndexSet<u32>)>,
    records: IndexSet<RecordId>,
    messages: IndexSet<MessageId>,
    functions: IndexSet<FunctionId>,
    prefabs: IndexSet<PrefabId>,
    components: Vec<Option<NotedComponent>>,
    /// Templates that differ only in their values are noted once.
    distinct: IndexSet<snapshot::Template>,
    templates: Vec<Option<u32>>,
}

/// Gives the number of something, and whether it has only now been given one.
fn number<T: std::hash::Hash + Eq>(noted: &mut IndexSet<T>, id: T) -> (u32, bool) {
    let (number, is_new) = noted.insert_full(id);
    (number as u32, is_new)
}

/// Takes the components out of each `prefab<..>`. They are asked of each value, not of the type.
fn without_demands(ty: &str) -> String {
    let mut pieces = ty.split("prefab<");
    let first = pieces.next();
    let rest = pieces.map(|piece| piece.split_once('>').map_or(piece, |split| split.1));
    let pieces: Vec<&str> = first.into_iter().chain(rest).collect();
    pieces.join("prefab")
}

fn describe(program: &Program, name: &str, ty: &Type) -> snapshot::Field {
    snapshot::Field {
        name: name.to_owned(),
        ty: without_demands(&program.type_name(ty)),
    }
}

impl From<Until> for snapshot::Until {
    fn from(until: Until) -> snapshot::Until {
        match until {
            Until::Time => snapshot::Until::Time,
            Until::Condition => snapshot::Until::Condition,
            Until::Telegram(..) => snapshot::Until::Message,
        }
    }
}

impl<'p> Cataloguer<'p> {
    /// Starts with the globals, the prefabs that have been spawned and the declared entities.
    pub fn new(view: View<'p>) -> Cataloguer<'p> {
        let program = view.program;
        let mut it = Cataloguer {
            program,
            catalog: Catalog::default(),
            fields: BTreeMap::new(),
            enums: BTreeMap::new(),
            records: IndexSet::new(),
            messages: IndexSet::new(),
            functions: IndexSet::new(),
            prefabs: IndexSet::new(),
            components: program.components.iter().map(|_| None).collect(),
            distinct: IndexSet::new(),
            templates: vec![None; program.templates.len()],
        };
        it.catalog.globals = it.describe_fields(Owner::Global);
        let spawns = |id: PrefabId| view.state.entities.spawns_by_prefab[id.index()].count;
        let all = program.names.prefabs.ids();
        it.prefabs = all.filter(|&id| spawns(id) > 0).collect();
        it.prefabs.sort_by_key(|&id| &program[id].declared.name);
        for id in it.prefabs.clone() {
            let prefab = snapshot::Prefab {
                name: program[id].declared.name.clone(),
                template: it.template(program[id].template),
                spawns: spawns(id),
            };
            it.catalog.prefabs.push(prefab);
        }
        let top = snapshot::Template {
            children: it.children(&program.entities),
            ..snapshot::Template::default()
        };
        it.catalog.templates = it.distinct.drain(..).chain([top]).collect();
        it
    }

    pub fn finish(self) -> Catalog {
        self.catalog
    }

    /// A field with a formula is no part of the state.
    pub fn by_name(&mut self, owner: Owner) -> Sorted {
        let program = self.program;
        let sorted = self.fields.entry(owner).or_insert_with(|| {
            let names = program.fields_of(owner).map(|it| it.1);
            let ids = names.unwrap_or(&program.names.globals).ids();
            let mut fields: Vec<(usize, FieldId)> = ids.enumerate().collect();
            fields.retain(|&(_, id)| program[id].follows.formula.is_none());
            fields.sort_unstable_by_key(|&(_, id)| &program[id].declared.name);
            fields.into()
        });
        sorted.clone()
    }

    fn describe_fields(&mut self, owner: Owner) -> Vec<snapshot::Field> {
        let program = self.program;
        let field = |&(_, id): &(usize, FieldId)| {
            describe(program, &program[id].declared.name, &program[id].ty)
        };
        self.by_name(owner).iter().map(field).collect()
    }

    /// A value of an enum, a row, a prefab or a component.
    pub fn value(&mut self, id: EnumId, position: u32) -> Datum {
        let (declared, enums) = (&self.program[id], &mut self.catalog.enums);
        let (set, values) = self.enums.entry(id).or_insert_with(|| {
            let set = match declared.kind {
                EnumKind::Plain | EnumKind::Table => Set::Named(declared.declared.name.clone()),
                EnumKind::Prefabs => Set::Prefabs,
                EnumKind::Components => Set::Components,
            };
            let values = Vec::new();
            enums.push(snapshot::Enum { set, values });
            (enums.len() as u32 - 1, IndexSet::new())
        });
        if position == 0 && declared.has_none() {
            return Datum::NoneOf(*set);
        }
        let (at, is_new) = number(values, position);
        if is_new {
            let name = declared.values[position as usize].name.clone();
            enums[*set as usize].values.push(name);
        }
        Datum::Enum(*set, at)
    }

    /// The type of a record that has these values.
    pub fn record(&mut self, id: RecordId, values: &[Value]) -> u32 {
        let (at, is_new) = number(&mut self.records, id);
        if is_new {
            let record = snapshot::Record {
                name: self.program[id].declared.name.clone(),
                fields: self.describe_fields(Owner::Record(id)),
                firsts: Vec::new(),
                message: self.program[id].message.map(|it| self.message(it)),
            };
            self.catalog.records.push(record);
        }
        for (saved, &(position, field)) in (0..).zip(self.by_name(Owner::Record(id)).iter()) {
            let noted = &self.catalog.records[at as usize].firsts;
            if let Value::Enum(set, 0) = values[position]
                && starts_at_first(self.program, &self.program[field])
                && let Err(place) = noted.binary_search_by_key(&saved, |first| first.0)
            {
                let first = (saved, self.value(set, 0));
                self.catalog.records[at as usize]
                    .firsts
                    .insert(place, first);
            }
        }
        at
    }

    pub fn message(&mut self, id: MessageId) -> u32 {
        let (at, is_new) = number(&mut self.messages, id);
        if is_new {
            let message = snapshot::Message {
                name: self.program[id].declared.name.clone(),
                fields: self.describe_fields(Owner::Message(id)),
            };
            self.catalog.messages.push(message);
        }
        at
    }

    fn messages(&mut self, ids: impl Iterator<Item = MessageId>) -> Vec<u32> {
        let (program, mut ids) = (self.program, ids.collect::<Vec<MessageId>>());
        ids.sort_unstable_by_key(|&id| &program[id].declared.name);
        ids.into_iter().map(|id| self.message(id)).collect()
    }

    pub fn function(&mut self, id: FunctionId) -> u32 {
        let (at, is_new) = number(&mut self.functions, id);
        if is_new {
            let declared = &self.program[id];
            let function = snapshot::Function {
                component: declared.component.map(|owner| self.component(owner)),
                name: declared.declared.name.clone(),
            };
            self.catalog.functions.push(function);
        }
        at
    }

    /// One that has been spawned.
    pub fn prefab(&self, id: PrefabId) -> u32 {
        self.prefabs.get_index_of(&id).unwrap_or_default() as u32
    }

    pub fn component(&mut self, id: ComponentId) -> u32 {
        if let Some(noted) = &self.components[id.index()] {
            return noted.number;
        }
        let (declared, number) = (&self.program[id], self.catalog.components.len() as u32);
        let component = snapshot::Component {
            name: declared.declared.name.clone(),
            fields: self.describe_fields(Owner::Component(id)),
            states: Vec::new(),
            timers: self.timers(id, StateId::ROOT, 0),
            waits: Vec::new(),
            has_lasts: declared.lasts.is_some(),
            listens: self.messages(declared.listens.iter().copied()),
            provides: self.messages(declared.provides.iter().map(|it| it.message)),
        };
        self.catalog.components.push(component);
        let mut states = vec![None; declared.states.len()];
        states[0] = Some((0, 0));
        self.components[id.index()] = Some(NotedComponent {
            number,
            states,
            waits: IndexSet::new(),
        });
        number
    }

    fn timers(&self, owner: ComponentId, id: StateId, state: u32) -> Vec<snapshot::StateTimer> {
        let timers = self.program[owner].state(id).timers.iter();
        let timers = timers.map(|timer| snapshot::StateTimer {
            state,
            repeats: timer.repeats,
            key: timer.key.clone(),
            duration: timer.known_duration(self.program),
        });
        timers.collect()
    }

    /// Gives the number of a state, and that of its first timer.
    fn note_state(&mut self, owner: ComponentId, id: StateId) -> (u32, u32) {
        let at = self.component(owner) as usize;
        let noted = self.components[owner.index()].as_ref();
        if let Some(known) = noted.and_then(|noted| noted.states[id.index()]) {
            return known;
        }
        let number = self.catalog.components[at].states.len() as u32 + 1;
        let timers = self.timers(owner, id, number);
        let saved = &mut self.catalog.components[at];
        let numbers = (number, saved.timers.len() as u32);
        let name = &self.program[owner].state(id).declared.name;
        saved.states.push(name.clone());
        saved.timers.extend(timers);
        if let Some(noted) = &mut self.components[owner.index()] {
            noted.states[id.index()] = Some(numbers);
        }
        numbers
    }

    pub fn state(&mut self, owner: ComponentId, id: StateId) -> u32 {
        self.note_state(owner, id).0
    }

    /// Their numbers, sorted.
    pub fn states(&mut self, owner: ComponentId, ids: impl Iterator<Item = StateId>) -> Vec<u32> {
        let (declared, mut ids) = (&self.program[owner], ids.collect::<Vec<StateId>>());
        ids.sort_unstable_by_key(|&id| &declared.state(id).declared.name);
        let mut numbers: Vec<u32> = ids.into_iter().map(|id| self.state(owner, id)).collect();
        numbers.sort_unstable();
        numbers
    }

    /// Takes its position in its state.
    pub fn timer(&mut self, owner: ComponentId, state: StateId, position: usize) -> u32 {
        self.note_state(owner, state).1 + position as u32
    }

    /// Takes its position in its script.
    pub fn wait(&mut self, owner: ComponentId, id: StateId, position: usize) -> Option<u32> {
        let (program, state) = (self.program, self.state(owner, id));
        let noted = self.components[owner.index()].as_mut()?;
        let (at, is_new) = number(&mut noted.waits, (id, position));
        if is_new {
            let all = &program[owner].state(id).script.as_ref()?.waits;
            let wait = &all[position];
            let locals = wait.locals.iter();
            let wait = snapshot::Wait {
                state,
                position: position as u32,
                count: all.len() as u32,
                outline: outline(all),
                label: wait.label.clone(),
                wording: wait.wording.clone(),
                is_unique: all.iter().filter(|it| it.wording == wait.wording).count() == 1,
                until: wait.until.into(),
                locals: locals
                    .map(|it| describe(program, &it.name, &it.ty))
                    .collect(),
            };
            self.catalog.components[noted.number as usize]
                .waits
                .push(wait);
        }
        Some(at)
    }

    fn template(&mut self, id: TemplateId) -> u32 {
        if let Some(known) = self.templates[id.index()] {
            return known;
        }
        let (program, template) = (self.program, &self.program[id]);
        let mut parts: Vec<ComponentId> = template.parts.iter().map(|it| it.component).collect();
        parts.sort_unstable_by_key(|&id| &program[id].declared.name);
        let mut noted = snapshot::Template {
            components: parts.into_iter().map(|id| self.component(id)).collect(),
            order: template.order,
            own_clock: template.own_clock,
            listens: self.messages(template.listens.iter().copied()),
            children: self.children(&template.children),
            ..snapshot::Template::default()
        };
        for &entry in &template.observes {
            match entry {
                Observed::Declared(it) => noted.observes.push([it.first, it.count, it.stride]),
                Observed::Relative(path) => {
                    let path = (program[path].up as u32, program[path].down.clone());
                    noted.observes_relatives.push(path);
                }
            }
        }
        noted.observes.sort_unstable();
        noted.observes_relatives.sort_unstable();
        *self.templates[id.index()].insert(number(&mut self.distinct, noted).0)
    }

    fn children(&mut self, children: &Children) -> Vec<snapshot::Child> {
        let noted = children.list.iter().map(|child| snapshot::Child {
            name: child.declared.name.clone(),
            count: child.count,
            template: self.template(child.template),
        });
        noted.collect()
    }

    /// All that has been noted, and where each is written. What stands for several comes for each.
    pub fn things(&mut self) -> Vec<(Thing, Span)> {
        let (program, mut things) = (self.program, self.things_of_templates());
        let mut holders = vec![(Holder::World, Owner::Global)];
        for (&id, (set, positions)) in &self.enums {
            for (at, &position) in (0..).zip(positions) {
                let value = &program[id].values[position as usize];
                things.push((Thing::Value(*set, at), value.span));
            }
        }
        for (at, &id) in (0..).zip(&self.records) {
            holders.push((Holder::Record(at), Owner::Record(id)));
        }
        for (at, &id) in (0..).zip(&self.messages) {
            things.push((Thing::Message(at), program[id].declared.span));
            holders.push((Holder::Message(at), Owner::Message(id)));
        }
        for (at, &id) in (0..).zip(&self.functions) {
            things.push((Thing::Function(at), program[id].declared.span));
        }
        for (at, &id) in (0..).zip(&self.prefabs) {
            things.push((Thing::Prefab(at), program[id].declared.span));
        }
        for id in program.names.components.ids() {
            let Some(noted) = &self.components[id.index()] else {
                continue;
            };
            things.push((Thing::Component(noted.number), program[id].declared.span));
            holders.push((Holder::Component(noted.number), Owner::Component(id)));
            for (state, numbers) in program[id].states.iter().zip(&noted.states).skip(1) {
                let thing = numbers.map(|(number, _)| Thing::State(noted.number, number));
                things.extend(thing.map(|thing| (thing, state.declared.span)));
            }
        }
        for (holder, owner) in holders {
            for (at, &(_, id)) in (0..).zip(self.by_name(owner).iter()) {
                things.push((Thing::Field(holder, at), program[id].declared.span));
            }
        }
        things
    }

    fn things_of_templates(&self) -> Vec<(Thing, Span)> {
        let top = self.catalog.templates.len() as u32 - 1;
        let (mut things, mut parents) = (Vec::new(), vec![(top, &self.program.entities)]);
        for (template, &number) in self.program.templates.iter().zip(&self.templates) {
            let Some(number) = number else { continue };
            parents.push((number, &template.children));
            for part in template.parts.iter() {
                if let Reason::Written(span) = part.reason
                    && let Some(component) = &self.components[part.component.index()]
                {
                    things.push((Thing::Part(number, component.number), span));
                }
            }
        }
        for (number, children) in parents {
            for (at, child) in (0..).zip(&children.list) {
                things.push((Thing::Child(number, at), child.declared.span));
            }
        }
        things
    }
}
