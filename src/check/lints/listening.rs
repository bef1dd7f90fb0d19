//! Handlers for broadcasts that no entity with their component listens to.
//!
//! One entity that hears is enough: the others may be deaf on purpose.

use std::collections::{BTreeMap, HashSet};

use super::usage::Usage;
use crate::diagnostic::{Code, Problems, Span};
use crate::program::{ComponentId, MessageId, Program};

/// Subscriptions and handlers that may be compared before the pass gives up, and warns of nothing.
const MOST_COMPARISONS: usize = 10_000_000;

/// The broadcasts that one component handles and is not yet known to hear, each with its place.
type Unheard = BTreeMap<MessageId, Span>;

pub(super) fn unheard_broadcasts(program: &Program, usage: &Usage, problems: &mut Problems) {
    let audience = Audience::of(program, usage);
    let ids = (0..program.components.len()).map(ComponentId::from);
    let suspects = ids.map(|id| suspects(program, usage, &audience, id));
    let unheard = without_heard(program, usage, suspects.collect()).unwrap_or_default();
    for (component, unheard) in program.components.iter().zip(unheard) {
        for (message, span) in unheard {
            let (owner, name) = (&component.declared.name, &program[message].declared.name);
            let fault =
                format!("`{name}` is only broadcast, and no entity with `{owner}` listens to it");
            problems
                .report(Code::NotListening, span, fault)
                .help(format!("add `{name}` to the `listens` of `{owner}`"));
        }
    }
}

/// Which messages are listened to, whoever the entity is.
#[derive(Default)]
struct Audience {
    by_anything: HashSet<MessageId>,
    /// By a component that could be attached to any entity.
    by_newcomer: HashSet<MessageId>,
}

impl Audience {
    fn of(program: &Program, usage: &Usage) -> Audience {
        let mut audience = Audience::default();
        for template in &program.templates {
            audience.by_anything.extend(&template.listens);
        }
        for (at, listens) in usage.listens.iter().enumerate() {
            audience.by_anything.extend(listens);
            if usage.may_attach(at.into()) {
                audience.by_newcomer.extend(listens);
            }
        }
        audience
    }
}

/// What a component can hear only through an entity or a prefab that has it.
fn suspects(program: &Program, usage: &Usage, audience: &Audience, id: ComponentId) -> Unheard {
    let mut unheard = Unheard::new();
    if usage.open.send || !usage.may_exist(id) {
        return unheard;
    }
    let within_reach = if usage.may_attach(id) {
        &audience.by_anything
    } else {
        &audience.by_newcomer
    };
    for reaction in program[id].states.iter().flat_map(|state| &state.on) {
        let (message, sending) = (reaction.message, &usage.sendings[reaction.message.index()]);
        let is_only_broadcast =
            sending.first.is_some() && !sending.is_addressed && !program[message].host;
        if is_only_broadcast && !within_reach.contains(&message) {
            let first = unheard.entry(message).or_insert(reaction.span);
            *first = reaction.span.min(*first);
        }
    }
    for message in &usage.listens[id.index()] {
        unheard.remove(message);
    }
    unheard
}

/// Strikes out what some template hears. `None` if that takes too long.
fn without_heard(
    program: &Program,
    usage: &Usage,
    mut unheard: Vec<Unheard>,
) -> Option<Vec<Unheard>> {
    let mut comparisons_left = MOST_COMPARISONS;
    let mut seen = HashSet::new();
    for template in &program.templates {
        let components = || template.parts.iter().map(|part| part.component.index());
        let is_new = seen.insert((template.parts.as_ptr(), &template.listens));
        if !is_new {
            continue;
        }
        comparisons_left = comparisons_left.checked_sub(template.parts.len())?;
        if components().all(|at| unheard[at].is_empty()) {
            continue;
        }
        let mut heard: HashSet<MessageId> = template.listens.iter().copied().collect();
        for at in components() {
            let cost = usage.listens[at].len() + unheard[at].len();
            comparisons_left = comparisons_left.checked_sub(cost)?;
            heard.extend(&usage.listens[at]);
        }
        for at in components() {
            unheard[at].retain(|message, _| !heard.contains(message));
        }
    }
    Some(unheard)
}
