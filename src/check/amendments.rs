//! The edits that mods make to a default, or to a prefab or an entity after all that it says itself.
//!
//! Those of an entry are judged where the entry is written. What comes of that is repeated wherever it is inherited.

use std::sync::Arc;

use super::contents::{self, Contents, find};
use super::edits::{self, change_value};
use super::given::{self, Change};
use super::names::words;
use super::patches::{self, Edit, Patch};
use super::values::{Setting, leaves_out};
use super::{Checker, paths};
use crate::diagnostic::{Code, Span};
use crate::model::{self, Entry, EntryEdit, Form, Text, ValueEdit, Verb};
use crate::program::{ComponentId, FieldId, Given, MessageId, Observed, Owner, Part, Reason};
use crate::value::Value;

/// An edit that has been judged.
pub(super) enum Step {
    Attach(ComponentId, Span),
    /// As `without` does.
    Drop(ComponentId),
    /// As if the entry had never written the component.
    Forget(ComponentId),
    Value(Change),
    /// As if the entry had never given the field anything.
    Erase(FieldId),
    Listens(Subscriptions<MessageId>),
    Observes(Subscriptions<Observed>),
}

pub(super) struct Subscriptions<T> {
    /// Those that were there go first.
    replaces: bool,
    edits: Vec<(Edit, T, Span)>,
}

/// One layer that is being amended.
pub(super) struct Amending<'l> {
    pub name: &'l str,
    /// What the entry inherits here.
    pub below: &'l Contents,
    pub contents: &'l mut Contents,
    /// Scratch space for [`contents::with_requirements`].
    pub present: &'l mut [bool],
    pub span: Span,
}

impl Amending<'_> {
    /// Judges and makes the edits, and gives what is to be repeated.
    pub fn judge<'a>(&mut self, checker: &mut Checker<'a>, edits: &'a [EntryEdit]) -> Vec<Step> {
        let mut steps = Vec::new();
        for edit in edits {
            let step = match edit {
                EntryEdit::Component(verb, name, values) => {
                    self.judge_component(checker, (*verb, name), values, &mut steps);
                    continue;
                }
                EntryEdit::Drop(name) => {
                    self.judge_drop(checker, name, &mut steps);
                    continue;
                }
                EntryEdit::Listens(verb, list) => {
                    Step::Listens(Subscriptions::read(*verb, list, |word, span| {
                        checker.find_message(word, span).exact()
                    }))
                }
                EntryEdit::Observes(verb, list) => {
                    Step::Observes(Subscriptions::read(*verb, list, |path, span| {
                        paths::read_observed(checker, path, span)
                    }))
                }
            };
            self.take(checker, step, &mut steps);
        }
        self.check_dropped(checker, edits);
        steps
    }

    /// Judged last, so that a component can be removed together with those that require it.
    fn check_dropped(&self, checker: &mut Checker, edits: &[EntryEdit]) {
        for edit in edits {
            if let EntryEdit::Drop(name) = edit
                && let Some(id) = name
                    .as_str()
                    .and_then(|it| checker.program.names.components.get(it))
            {
                contents::check_not_required(checker, &self.contents.parts, id, name.span);
            }
        }
    }

    fn take(&mut self, checker: &mut Checker, mut step: Step, steps: &mut Vec<Step>) {
        self.apply(checker, &step);
        if let Step::Value(change) = &mut step {
            change.patch.stop_judging();
        }
        steps.push(step);
    }

    /// The component that an edit names, if the entry has it or may gain it.
    fn find_component(
        &mut self,
        checker: &mut Checker,
        (verb, name): (Verb, &Text),
    ) -> Option<ComponentId> {
        let word = name.as_str()?;
        let found = checker.find_component(word, name.span).exact();
        self.contents.is_doubtful |= found.is_none() && verb != Verb::Change;
        let id = found?;
        if verb == Verb::Add || find(&self.contents.parts, id).is_some() {
            return Some(id);
        }
        if !self.contents.is_doubtful {
            let program = &checker.program;
            let own = self.contents.parts.iter();
            let own = own.map(|part| program[part.component].declared.name.as_str());
            let nearest = checker.problems.nearest(word, own);
            let message = format!("`{}` has no `{word}` to {}", self.name, verb.word());
            let problem = checker
                .problems
                .report(Code::InvalidEdit, name.span, message);
            problem.help = (verb == Verb::Change).then(|| "`add` gives it one".to_owned());
            problem.suggest(nearest);
        }
        None
    }

    fn judge_component<'a>(
        &mut self,
        checker: &mut Checker<'a>,
        (verb, name): (Verb, &Text),
        values: &'a [ValueEdit],
        steps: &mut Vec<Step>,
    ) {
        let Some(component) = self.find_component(checker, (verb, name)) else {
            return;
        };
        let is_new = find(&self.contents.parts, component).is_none();
        if verb == Verb::Add {
            self.take(checker, Step::Attach(component, name.span), steps);
        }
        for edit in values {
            let (word, span) = edit.name();
            let field = given::find_field(checker, Owner::Component(component), word, span).exact();
            if field.is_none() {
                self.contents.doubt(component);
            }
            let Some(field) = field.filter(|&id| !given::refuse_formula(checker, id, span)) else {
                continue;
            };
            let step = match edit {
                ValueEdit::Erase(_) => self.judge_erasure(checker, field, span),
                ValueEdit::Write(_, entry) if leaves_out(&checker.program, entry, field) => None,
                ValueEdit::Write(verb, entry) => {
                    let verb = if is_new { Verb::Declare } else { *verb };
                    let setting = Setting::in_entity(component);
                    let patch = patches::read_amendment(checker, verb, field, entry, setting);
                    let written = given_to(checker, &self.contents.parts, field).map(|it| it.span);
                    let span = entry.value.span;
                    let is_refused = patches::refuse_written(checker, &patch, written);
                    (!is_refused).then_some(Step::Value(Change { field, patch, span }))
                }
            };
            if let Some(step) = step {
                self.take(checker, step, steps);
            }
        }
    }

    fn judge_erasure(&self, checker: &mut Checker, field: FieldId, span: Span) -> Option<Step> {
        let place = |parts| given_to(checker, parts, field).map(|it| it.span);
        if place(&self.contents.parts) != place(&self.below.parts) {
            return Some(Step::Erase(field));
        }
        if self.contents.is_whole() {
            patches::report_unwritten(checker, self.name, field, span);
        }
        None
    }

    fn judge_drop(&mut self, checker: &mut Checker, name: &Text, steps: &mut Vec<Step>) {
        let Some(id) = self.find_component(checker, (Verb::Remove, name)) else {
            return;
        };
        let step = match written(&self.below.parts, id) {
            Some(_) => Step::Drop(id),
            None => Step::Forget(id),
        };
        self.take(checker, step, steps);
    }

    pub fn apply(&mut self, checker: &mut Checker, step: &Step) {
        if !checker.afford(self.contents.parts.len(), self.span) {
            return;
        }
        let is_sure = self.contents.is_whole();
        let mut parts = self.contents.parts.to_vec();
        match *step {
            Step::Attach(component, _) if written(&parts, component).is_some() => return,
            Step::Attach(component, span) => {
                let part = Part {
                    component,
                    reason: Reason::Written(span),
                    values: Arc::default(),
                };
                parts = self.replace(checker, parts, component, Some(part));
            }
            Step::Drop(id) => parts = self.replace(checker, parts, id, None),
            Step::Forget(id) => {
                let inherited = written(&self.below.parts, id).cloned();
                parts = self.replace(checker, parts, id, inherited);
            }
            Step::Value(ref change) => {
                change_value(checker, (self.name, is_sure), change, &mut parts);
            }
            Step::Erase(field) => {
                let owner = checker.program[field].owner.component();
                for part in parts.iter_mut().filter(|it| Some(it.component) == owner) {
                    let others = part.values.iter().filter(|it| it.field != field);
                    let inherited = given_to(checker, &self.below.parts, field);
                    let mut values: Vec<Given> = others.chain(inherited).cloned().collect();
                    values.sort_by_key(|it| it.field);
                    checker.afford(values.len(), self.span);
                    part.values = values.into();
                }
            }
            Step::Listens(ref it) => {
                it.apply(checker, is_sure, &mut self.contents.listens, |_, a, b| {
                    a == b
                });
            }
            Step::Observes(ref it) => {
                it.apply(
                    checker,
                    is_sure,
                    &mut self.contents.observes,
                    paths::is_same,
                );
            }
        }
        self.contents.parts = parts.into();
    }

    fn replace(
        &mut self,
        checker: &Checker,
        mut parts: Vec<Part>,
        component: ComponentId,
        new: Option<Part>,
    ) -> Vec<Part> {
        parts.retain(|it| it.component != component && matches!(it.reason, Reason::Written(_)));
        parts.extend(new);
        contents::with_requirements(&checker.program, parts, self.present)
    }
}

/// A component that is there for its own sake, and not only as another's requirement.
fn written(parts: &[Part], id: ComponentId) -> Option<&Part> {
    find(parts, id).filter(|part| matches!(part.reason, Reason::Written(_)))
}

fn given_to<'p>(checker: &Checker, parts: &'p [Part], field: FieldId) -> Option<&'p Given> {
    let values = &find(parts, checker.program[field].owner.component()?)?.values;
    let at = values.binary_search_by_key(&field, |it| it.field).ok()?;
    Some(&values[at])
}

impl<T: Copy> Subscriptions<T> {
    fn read(verb: Verb, list: &[Text], mut find: impl FnMut(&str, Span) -> Option<T>) -> Self {
        let edit = match verb {
            Verb::Remove => Edit::Remove,
            _ => Edit::Add,
        };
        let edits = words(list).filter_map(|(word, span)| Some((edit, find(word, span)?, span)));
        Subscriptions {
            replaces: verb == Verb::Change,
            edits: edits.collect(),
        }
    }

    fn apply(
        &self,
        checker: &mut Checker,
        is_sure: bool,
        list: &mut Arc<[T]>,
        is_same: fn(&Checker, T, T) -> bool,
    ) {
        if self.replaces {
            *list = Arc::default();
        }
        edits::edit_list(checker, is_sure, &self.edits, list, is_same);
    }
}

/// A field's default, after the edits that mods make to its parts.
pub(super) fn amend_default<'a>(
    checker: &mut Checker<'a>,
    id: FieldId,
    field: &'a Entry<Form<model::Field>>,
    mut value: Option<Value>,
) -> Option<Value> {
    let amended = checker.amendments.fields.get(&field.span);
    let mut written = field
        .value
        .get()
        .and_then(|it| Some(it.default.as_ref()?.span));
    let setting = Setting {
        component: checker.program[id].owner.component(),
        is_in_entity: false,
    };
    for (verb, entry) in amended.into_iter().flat_map(|it| &it.edits) {
        if leaves_out(&checker.program, entry, id) {
            continue;
        }
        let (mut patch, span) = (
            patches::read_amendment(checker, *verb, id, entry, setting),
            entry.value.span,
        );
        if given::refuse_formula(checker, id, span)
            || patches::refuse_written(checker, &patch, written.replace(span))
            || edits::refuse_following(checker, id, &patch, span)
        {
            continue;
        }
        if let Patch::Fill(..) = patch {
            patch.stop_judging();
        }
        value = patches::apply(checker, &patch, (id, Some(value?)), true);
    }
    value
}
