//! What each field holds under the new files.

use super::Rebuild;
use super::notes::Note;
use crate::diagnostic::Span;
use crate::program::{Field, FieldId, TemplateId, types};
use crate::run::Flow;
use crate::run::rules::fields;
use crate::save::changes::brief;
use crate::save::given::{Likeness, starts_at_first};
use crate::save::matching::{Fields, Retyping, Source};
use crate::save::snapshot::{self, Held, Holder, Part, Thing, Who};
use crate::state::Instance;
use crate::value::Value;

/// The saved fields of a component, or the globals.
#[derive(Clone, Copy)]
struct Saved<'s> {
    who: Who,
    holder: Holder,
    declared: &'s [snapshot::Field],
    held: &'s [Held],
}

/// A range that moves is left until the world has resumed, since it may be narrow until then.
fn passed_bound<'f>(field: &'f Field, value: &Value) -> Option<&'f Value> {
    field
        .passed_bound(value)
        .filter(|_| !field.follows.has_bounds())
}

fn clamped(field: &Field, value: Value) -> Value {
    passed_bound(field, &value).cloned().unwrap_or(value)
}

pub(super) fn fill_globals(rebuild: &mut Rebuild) -> Flow {
    let (snapshot, fields) = (rebuild.snapshot, &rebuild.matches.globals);
    let saved = Saved {
        who: 0,
        holder: Holder::World,
        declared: &snapshot.catalog.globals,
        held: &snapshot.globals,
    };
    for &(id, source) in &fields.sources {
        fill_field(
            rebuild,
            saved,
            rebuild.machine.view().globals(),
            (id, source),
            Some(&rebuild.program[id].default),
        )?;
    }
    report_dropped(rebuild, saved, "world", fields);
    Ok(())
}

pub(super) fn fill_fields(
    rebuild: &mut Rebuild,
    who: Who,
    at: Instance,
    template: TemplateId,
    part: &Part,
    fields: &Fields,
) -> Flow {
    let component = &rebuild.snapshot.catalog.components[part.component as usize];
    let saved = Saved {
        who,
        holder: Holder::Component(part.component),
        declared: &component.fields,
        held: &part.fields,
    };
    let givens = rebuild.givens.of(template, at.component);
    for (&field, &given) in fields.sources.iter().zip(givens.iter()) {
        fill_field(rebuild, saved, at, field, given)?;
    }
    report_dropped(rebuild, saved, &component.name, fields);
    Ok(())
}

/// Fills a component that the entity did not have.
pub(super) fn give_fields(rebuild: &mut Rebuild, at: Instance, template: TemplateId) -> Flow {
    let givens = rebuild.givens.of(template, at.component);
    let mut fields = rebuild.program[at.component]
        .fields
        .ids()
        .zip(givens.iter());
    fields.try_for_each(|(id, &given)| store(rebuild, at, id, given))
}

/// Gives a field what the files do. In a new row, one that is worked out needs nothing.
fn store(rebuild: &mut Rebuild, at: Instance, id: FieldId, given: Option<&Value>) -> Flow {
    let field = &rebuild.program[id];
    if field.follows.formula.is_some() || given.is_none() && field.follows.default.is_some() {
        return Ok(());
    }
    let mut value = clamped(field, given.unwrap_or(&field.default).clone());
    let has_paths = !rebuild.program.relatives.is_empty();
    if has_paths && types::holds(rebuild.program, &rebuild.program[id].ty).entities {
        fields::follow_paths(
            &mut rebuild.machine,
            &mut value,
            at.entity,
            &Span::default(),
        )?;
    }
    fields::initialise(
        &mut rebuild.machine,
        at,
        id,
        value,
        &mut rebuild.importer,
        &Span::default(),
    )
}

fn fill_field(
    rebuild: &mut Rebuild,
    saved: Saved,
    at: Instance,
    (id, source): (FieldId, Source),
    given: Option<&Value>,
) -> Flow {
    let has_formula = rebuild.program[id].follows.formula.is_some();
    match source {
        Source::New if has_formula => Ok(()),
        Source::New => {
            rebuild.changed(saved.who, format!("{} is new", rebuild.path(id)));
            store(rebuild, at, id, given)
        }
        Source::Saved { at: position, .. } if has_formula => {
            let (who, path) = (saved.who, rebuild.path(id));
            match saved.held[position].is_given {
                true => rebuild.changed(who, format!("{path} now has a formula")),
                false => rebuild.lost(
                    who,
                    format!("the value of {path}, which now has a formula"),
                    None,
                ),
            }
            Ok(())
        }
        Source::Saved { at: position, ty } => carry_field(
            rebuild,
            saved.who,
            at,
            (id, ty),
            saved.held[position],
            given,
        ),
    }
}

fn carry_field(
    rebuild: &mut Rebuild,
    who: Who,
    at: Instance,
    (id, retyping): (FieldId, Retyping),
    held: Held,
    given: Option<&Value>,
) -> Flow {
    let field = &rebuild.program[id];
    let kept = match retyping {
        Retyping::Other => Err(Note::Unfit),
        _ => rebuild.values.fit(held.value, &field.ty),
    };
    let ty = |rebuild: &Rebuild| rebuild.program.type_name(&field.ty);
    if retyping == Retyping::Widened {
        let text = format!("{} is now a `{}`", rebuild.path(id), ty(rebuild));
        rebuild.changed(who, text);
    }
    // Coming first in an enum does not make a value one that the files give.
    let is_unwritten = starts_at_first(rebuild.program, field)
        && given.is_some_and(|it| std::ptr::eq(it, &field.default));
    // A required field that the new files give nothing keeps what it can.
    let is_offered = given.is_some() || field.follows.default.is_some();
    if held.is_given && is_offered && !(is_unwritten && retyping == Retyping::Same) {
        let (view, comparer) = (rebuild.machine.view(), &mut rebuild.comparer);
        let pair = kept
            .as_ref()
            .ok()
            .filter(|kept| !kept.notes.has_loss())
            .zip(given);
        match pair.map(|(kept, given)| comparer.compare(view, at.entity, id, &kept.value, given)) {
            Some(Likeness::Reordered) => {}
            Some(Likeness::Same) => {
                store(rebuild, at, id, given)?;
                rebuild.ranged.note(rebuild.machine.view(), at, id);
                return Ok(());
            }
            Some(Likeness::Different) | None => {
                let text = format!("{} takes its new value from the files", rebuild.path(id));
                rebuild.changed(who, text);
                return store(rebuild, at, id, given);
            }
        }
    }
    let kept = match kept {
        Ok(kept) => kept,
        Err(why) => {
            let (path, ty) = (rebuild.path(id), ty(rebuild));
            let text = format!("the value of {path}, which does not fit the type `{ty}`");
            rebuild.lost(who, text, why.cause());
            return store(rebuild, at, id, given);
        }
    };
    rebuild.tell(who, &kept.notes, |rebuild| rebuild.path(id));
    if passed_bound(field, &kept.value).is_some() {
        let text = format!("{} is clamped to its new range", rebuild.path(id));
        rebuild.changed(who, text);
    }
    fields::restore(
        &mut rebuild.machine,
        at,
        id,
        &clamped(field, kept.value),
        &mut rebuild.importer,
        &Span::default(),
    )?;
    rebuild.ranged.note(rebuild.machine.view(), at, id);
    Ok(())
}

fn report_dropped(rebuild: &mut Rebuild, saved: Saved, owner: &str, fields: &Fields) {
    for &at in &fields.dropped {
        rebuild.lost(
            saved.who,
            format!(
                "the field `{}.{}`, which is no longer declared",
                brief(owner),
                brief(&saved.declared[at].name)
            ),
            [Thing::Field(saved.holder, at as u32)],
        );
    }
}
