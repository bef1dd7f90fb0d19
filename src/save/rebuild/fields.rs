//! What each field holds under the new files.

use super::Rebuild;
use crate::diagnostic::Span;
use crate::program::{Field, FieldId, TemplateId};
use crate::run::Flow;
use crate::run::rules::fields;
use crate::save::changes::brief;
use crate::save::given::is_as_given;
use crate::save::matching::{Fields, Retyping, Source};
use crate::save::snapshot::{self, Held, Part, Who};
use crate::state::Instance;
use crate::value::Value;

/// The saved fields of a component, or the globals.
#[derive(Clone, Copy)]
struct Saved<'s> {
    who: Who,
    declared: &'s [snapshot::Field],
    held: &'s [Held],
}

fn clamped(field: &Field, value: Value) -> Value {
    field.passed_bound(&value).cloned().unwrap_or(value)
}

impl<'a> Rebuild<'a> {
    pub(super) fn fill_globals(&mut self) -> Flow {
        let (snapshot, fields) = (self.snapshot, &self.matches.globals);
        let saved = Saved {
            who: 0,
            declared: &snapshot.catalog.globals,
            held: &snapshot.globals,
        };
        for &(id, source) in &fields.sources {
            self.fill_field(
                saved,
                self.machine.view().globals(),
                (id, source),
                &self.program[id].default,
            )?;
        }
        self.report_dropped(saved, "world", fields);
        Ok(())
    }

    pub(super) fn fill_fields(
        &mut self,
        who: Who,
        at: Instance,
        template: TemplateId,
        part: &Part,
        fields: &Fields,
    ) -> Flow {
        let component = &self.snapshot.catalog.components[part.component as usize];
        let saved = Saved {
            who,
            declared: &component.fields,
            held: &part.fields,
        };
        let givens = self.givens.of(template, at.component);
        for (&(id, source), given) in fields.sources.iter().zip(givens.iter()) {
            match (given, source) {
                (Some(given), _) => self.fill_field(saved, at, (id, source), given)?,
                // The new files give this required field nothing, so it keeps what it can.
                (None, Source::Saved { at: position, .. }) => {
                    let held = Held {
                        is_given: false,
                        ..saved.held[position]
                    };
                    self.carry_field(who, at, (id, source), held, &self.program[id].default)?;
                }
                (None, Source::New) => {
                    self.fill_field(saved, at, (id, source), &self.program[id].default)?
                }
            }
        }
        self.report_dropped(saved, &component.name, fields);
        Ok(())
    }

    /// Fills a component that the entity did not have.
    pub(super) fn give_fields(&mut self, at: Instance, template: TemplateId) -> Flow {
        let givens = self.givens.of(template, at.component);
        let mut fields = self.program[at.component].fields.ids().zip(givens.iter());
        fields.try_for_each(|(id, given)| {
            self.store(at, id, given.unwrap_or(&self.program[id].default).clone())
        })
    }

    fn store(&mut self, at: Instance, id: FieldId, value: Value) -> Flow {
        let value = clamped(&self.program[id], value);
        fields::initialise(
            &mut self.machine,
            at,
            id,
            value,
            &mut self.importer,
            &Span::default(),
        )
    }

    fn path(&self, id: FieldId) -> String {
        let owner = self.program[id]
            .owner
            .component()
            .map_or("world", |owner| &self.program[owner].declared.name);
        format!("`{owner}.{}`", self.program[id].declared.name)
    }

    fn fill_field(
        &mut self,
        saved: Saved,
        at: Instance,
        (id, source): (FieldId, Source),
        given: &Value,
    ) -> Flow {
        let Source::Saved { at: position, .. } = source else {
            self.changed(saved.who, format!("{} is new", self.path(id)));
            return self.store(at, id, given.clone());
        };
        self.carry_field(saved.who, at, (id, source), saved.held[position], given)
    }

    fn carry_field(
        &mut self,
        who: Who,
        at: Instance,
        (id, source): (FieldId, Source),
        held: Held,
        given: &Value,
    ) -> Flow {
        let field = &self.program[id];
        let retyping = match source {
            Source::Saved { ty, .. } => ty,
            Source::New => Retyping::Other,
        };
        let kept = (retyping != Retyping::Other)
            .then(|| self.values.fit(held.value, &field.ty))
            .flatten();
        if retyping == Retyping::Widened {
            let ty = self.program.type_name(&field.ty);
            self.changed(who, format!("{} is now a `{ty}`", self.path(id)));
        }
        match kept {
            _ if held.is_given => {
                if !kept
                    .is_some_and(|kept| is_as_given(self.machine.view(), at.entity, &kept, given))
                {
                    self.changed(
                        who,
                        format!("{} takes its new value from the files", self.path(id)),
                    );
                }
                self.store(at, id, given.clone())
            }
            Some(kept) => {
                if field.passed_bound(&kept).is_some() {
                    self.changed(
                        who,
                        format!("{} is clamped to its new range", self.path(id)),
                    );
                }
                fields::restore(
                    &mut self.machine,
                    at,
                    id,
                    &clamped(field, kept),
                    &mut self.importer,
                    &Span::default(),
                )
            }
            None => {
                let ty = self.program.type_name(&field.ty);
                self.lost(
                    who,
                    format!(
                        "the value of {}, which does not fit the type `{ty}`",
                        self.path(id)
                    ),
                );
                self.store(at, id, given.clone())
            }
        }
    }

    fn report_dropped(&mut self, saved: Saved, owner: &str, fields: &Fields) {
        for &at in &fields.dropped {
            self.lost(
                saved.who,
                format!(
                    "the field `{}.{}`, which is no longer declared",
                    brief(owner),
                    brief(&saved.declared[at].name)
                ),
            );
        }
    }
}
