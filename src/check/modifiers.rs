//! `modifies`, `modifies_parent` and `scales_time`.

use super::charts::{self, Chart};
use super::examples::example;
use super::job::{Context, Role};
use super::values::{self, Setting};
use super::{Checker, given};
use crate::diagnostic::Code;
use crate::model::{self, Entry, Raw, Spanned};
use crate::program::{FieldId, Modifier, Owner, Scale, Scaled, StateId};
use crate::value::{FASTEST, Type};

pub(super) fn read_influence<'a>(checker: &mut Checker<'a>, chart: &Chart<'a>, id: StateId) {
    let Some(written) = chart.states[id.index()].behaviour else {
        return;
    };
    let mut modifiers = Vec::new();
    for (table, is_for_parent) in [(written.modifies, false), (written.modifies_parent, true)] {
        for entry in table {
            let component = checker.find_component(&entry.name, entry.span).exact();
            let Some((component, fields)) = component.zip(entry.value.get()) else {
                continue;
            };
            for entry in fields {
                let field = given::find_field(
                    checker,
                    Owner::Component(component),
                    &entry.name,
                    entry.span,
                );
                let read = |field| {
                    read_modifier(checker, (field, is_for_parent), entry, chart.context(id))
                };
                modifiers.extend(field.exact().and_then(read));
            }
        }
    }
    modifiers.sort_by_key(|it| (it.field, it.is_for_parent));
    let scales = written.scales_time.and_then(Spanned::get).into_iter();
    let scales = scales.flat_map(|it| {
        [
            (Scaled::World, &it.world),
            (Scaled::Own, &it.own),
            (Scaled::Parent, &it.parent),
        ]
    });
    let scales = scales
        .filter_map(|(clock, written)| read_scale(checker, clock, written.as_ref()?))
        .collect();
    let state = charts::state_mut(checker, chart, id);
    (state.modifiers, state.scales) = (modifiers, scales);
}

fn read_modifier<'a>(
    checker: &mut Checker<'a>,
    (field, is_for_parent): (FieldId, bool),
    entry: &'a Entry<model::Modifier>,
    context: Context,
) -> Option<Modifier> {
    let (written, ty) = (entry.value.get()?, checker.program[field].ty.clone());
    if !is_sound(checker, entry, written, &ty) {
        return None;
    }
    checker.program.fields[field.index()].is_modified = true;
    // An int is rounded only once, at the end.
    let summand = if ty == Type::Int { &Type::Float } else { &ty };
    let amounts = [
        (&written.set, &ty),
        (&written.add, summand),
        (&written.percent, &Type::Float),
        (&written.times, &Type::Float),
    ];
    let [set, add, percent, times] = amounts.map(|(amount, ty)| {
        Some(checker.queue_amount(amount.as_ref()?, ty, Role::Derived(ty.clone()), context))
    });
    let guard = written.guard.as_ref();
    let guard = guard.map(|text| checker.queue_text(text, Role::Derived(Type::Bool), context));
    Some(Modifier {
        field,
        span: entry.span,
        is_for_parent,
        guard,
        set,
        add,
        percent,
        times,
    })
}

/// Reports amounts that are missing, or that do not suit the field.
fn is_sound(
    checker: &mut Checker,
    entry: &Entry<model::Modifier>,
    written: &model::Modifier,
    ty: &Type,
) -> bool {
    let name = &entry.name;
    let amounts = [
        ("add", &written.add),
        ("percent", &written.percent),
        ("times", &written.times),
    ];
    let number = amounts
        .into_iter()
        .find_map(|(key, amount)| Some((key, amount.as_ref()?.span)));
    let is_number = matches!(ty, Type::Int | Type::Float | Type::Duration | Type::Unknown);
    let (span, message, help) = match (number, &written.set) {
        (None, None) if entry.value.has_unknown_key => return false,
        (None, None) => {
            let sample = example(&checker.program.sources, entry.span, "{ add = 1 }");
            (
                entry.span,
                format!("this modifier of `{name}` changes nothing"),
                format!("give it `add`, `percent`, `times` or `set`, as in `{sample}`"),
            )
        }
        (Some((key, span)), _) if !is_number => (
            span,
            format!("`{name}` is `{}`, so it cannot take `{key}`", checker.program.type_name(ty)),
            "`add`, `percent` and `times` are for `int`, `float` and `duration`; `set` is for any type".to_owned(),
        ),
        _ => return true,
    };
    checker
        .problems
        .report(Code::InvalidModifier, span, message)
        .help(help);
    false
}

fn read_scale<'a>(
    checker: &mut Checker<'a>,
    clock: Scaled,
    written: &'a Spanned<Raw>,
) -> Option<Scale> {
    let value = values::read_value(checker, written, &Type::Float, Setting::default())?;
    let factor = f64::from_bits(value.words()[0]);
    if (0.0..=FASTEST).contains(&factor) {
        // Without the sign of a negative zero, factors sort as their bits do.
        return Some(Scale {
            clock,
            factor: factor.abs(),
        });
    }
    let message = format!("time can be scaled by 0 to {FASTEST}, but this is {factor}");
    checker
        .problems
        .report(Code::OutOfRange, written.span, message);
    None
}
