//! Facts about the declarations that many actions ask for, each worked out once.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::check::given::is_given;
use crate::program::{ComponentId, FieldId, Program, TemplateId};

pub(super) struct Catalog<'p> {
    program: &'p Program,
    /// Whether the first component requires the second, for each pair that has been asked about.
    answers: BTreeMap<(ComponentId, ComponentId), bool>,
    search: Option<Search>,
    required_fields: BTreeMap<ComponentId, Vec<FieldId>>,
    open_fields: BTreeMap<TemplateId, Vec<FieldId>>,
    open_below: Option<Vec<Option<FieldId>>>,
}

/// A walk through one component's requirements that goes only as far as it has been asked to.
struct Search {
    start: ComponentId,
    found: BTreeSet<ComponentId>,
    waiting: VecDeque<ComponentId>,
}

impl<'p> Catalog<'p> {
    pub fn new(program: &'p Program) -> Self {
        Catalog {
            program,
            answers: BTreeMap::new(),
            search: None,
            required_fields: BTreeMap::new(),
            open_fields: BTreeMap::new(),
            open_below: None,
        }
    }

    /// Whether `start` is `wanted`, or requires it, directly or not.
    pub fn reaches(&mut self, start: ComponentId, wanted: ComponentId) -> bool {
        self.search.take_if(|search| search.start != start);
        let search = self.search.get_or_insert_with(|| Search {
            start,
            found: BTreeSet::from([start]),
            waiting: VecDeque::from([start]),
        });
        let answer = loop {
            if search.found.contains(&wanted) {
                break true;
            }
            let Some(&next) = search.waiting.front() else {
                break false;
            };
            match self.answers.get(&(next, wanted)) {
                Some(true) => break true,
                Some(false) if search.waiting.len() == 1 => break false,
                _ => search.waiting.pop_front(),
            };
            for &required in &self.program[next].requires {
                if search.found.insert(required) {
                    search.waiting.push_back(required);
                }
            }
        };
        self.answers.insert((start, wanted), answer);
        answer
    }

    pub fn required_fields(&mut self, component: ComponentId) -> &[FieldId] {
        self.required_fields.entry(component).or_insert_with(|| {
            let fields = self.program[component].fields.ids();
            fields.filter(|&it| self.program[it].required).collect()
        })
    }

    /// The required fields to which a template's own entity gives no value.
    pub fn open_fields(&mut self, template: TemplateId) -> &[FieldId] {
        if !self.open_fields.contains_key(&template) {
            let mut open = Vec::new();
            for part in self.program[template].parts.iter() {
                let required = self.required_fields(part.component).iter();
                open.extend(required.filter(|&&field| !is_given(&part.values, field)));
            }
            self.open_fields.insert(template, open);
        }
        &self.open_fields[&template]
    }

    /// A required field that is left open in a template or in one of its descendants.
    pub fn open_field_within(&mut self, template: TemplateId) -> Option<FieldId> {
        if self.open_below.is_none() {
            self.open_below = Some(self.spread_open_fields());
        }
        self.open_below.as_ref()?[template.index()]
    }

    fn spread_open_fields(&mut self) -> Vec<Option<FieldId>> {
        let templates = &self.program.templates;
        let mut parents = vec![Vec::new(); templates.len()];
        let mut open = Vec::with_capacity(templates.len());
        for (at, template) in templates.iter().enumerate() {
            for child in &template.children.list {
                if child.count != Some(0) {
                    parents[child.template.index()].push(at);
                }
            }
            open.push(self.open_fields(at.into()).first().copied());
        }
        let mut waiting: Vec<usize> = (0..open.len()).filter(|&at| open[at].is_some()).collect();
        while let Some(child) = waiting.pop() {
            for &parent in &parents[child] {
                if open[parent].is_none() {
                    open[parent] = open[child];
                    waiting.push(parent);
                }
            }
        }
        open
    }
}
