//! Which components an entity has under the new files.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::{Rebuild, Survivor, alarms, charts, faults, fields};
use crate::diagnostic::Span;
use crate::program::{ComponentId, TemplateId};
use crate::run::Flow;
use crate::run::rules::spawn;
use crate::save::changes::brief;
use crate::save::lineage::Successor;
use crate::save::snapshot::{Entity, Thing, Who};

/// The same for all entities that have the same templates and had the same components.
struct Plan {
    /// In component order.
    components: Vec<ComponentId>,
    added: Vec<ComponentId>,
    /// For each saved part, why it is dropped, if it is.
    drops: Vec<Option<&'static str>>,
}

pub(super) fn fill_components(rebuild: &mut Rebuild) -> Flow {
    let mut plans: HashMap<(TemplateId, TemplateId, Vec<u32>), Rc<Plan>> = HashMap::new();
    let mut key = (TemplateId(0), TemplateId(0), Vec::new());
    for (who, saved) in (1..).zip(&rebuild.snapshot.entities) {
        let Some(survivor) = rebuild.survivors[who as usize] else {
            continue;
        };
        (key.0, key.1) = (survivor.successor.old, survivor.successor.new);
        key.2.clear();
        key.2.extend(saved.parts.iter().map(|part| part.component));
        let plan = match plans.get(&key) {
            Some(known) => known.clone(),
            None => {
                let old = &rebuild.snapshot.catalog.templates[key.0.index()];
                rebuild
                    .machine
                    .charge(old.components.len(), &Span::default())?;
                let plan = Rc::new(plan(rebuild, &key.2, survivor.successor));
                plans.entry(key.clone()).or_insert(plan).clone()
            }
        };
        fill_entity(rebuild, who, saved, survivor, &plan)?;
    }
    Ok(())
}

fn plan(rebuild: &Rebuild, saved: &[u32], successor: Successor) -> Plan {
    let (program, matches) = (rebuild.program, rebuild.matches);
    let old = rebuild.snapshot.catalog.templates[successor.old.index()]
        .components
        .iter();
    let old: BTreeSet<ComponentId> = old.filter_map(|&id| matches.component(id)).collect();
    let new: BTreeSet<ComponentId> = program[successor.new]
        .parts
        .iter()
        .map(|part| part.component)
        .collect();
    let had: BTreeSet<ComponentId> = saved
        .iter()
        .filter_map(|&id| matches.component(id))
        .collect();

    // What was attached while running comes first, as it would refuse a later attach. What the
    // files have always given cannot be in conflict with it, unless they now say so.
    let kept = new.iter().filter(|id| had.contains(id));
    let attached = had
        .iter()
        .filter(|id| !old.contains(id) && !new.contains(id));
    let given = new.iter().filter(|id| !old.contains(id));
    let mut components = BTreeSet::new();
    for &wanted in kept.chain(attached).chain(given) {
        if components.contains(&wanted) {
            continue;
        }
        let needed = program.requirements_unless([wanted], |id| components.contains(&id));
        let is_there =
            |id: &ComponentId| components.contains(id) || needed.binary_search(id).is_ok();
        if !needed
            .iter()
            .any(|&id| program[id].excludes.iter().any(is_there))
        {
            components.extend(needed);
        }
    }
    let drop = |&id: &u32| match matches.component(id) {
        Some(id) if components.contains(&id) => None,
        Some(id) if old.contains(&id) && !new.contains(&id) => {
            Some("which the files no longer give")
        }
        Some(_) => Some("which another component now excludes"),
        None => Some("which is no longer declared"),
    };
    Plan {
        drops: saved.iter().map(drop).collect(),
        added: components.difference(&had).copied().collect(),
        components: components.into_iter().collect(),
    }
}

fn fill_entity(
    rebuild: &mut Rebuild,
    who: Who,
    saved: &Entity,
    survivor: Survivor,
    plan: &Plan,
) -> Flow {
    let (entity, template, span) = (survivor.entity, survivor.successor.new, Span::default());
    rebuild
        .machine
        .state
        .reserve_components(entity, plan.components.len());
    for (part, drop) in saved.parts.iter().zip(&plan.drops) {
        let name = brief(&rebuild.snapshot.catalog.components[part.component as usize].name);
        match (drop, &rebuild.matches.components[part.component as usize]) {
            (None, Some(matched)) => {
                let at =
                    spawn::add_component(&mut rebuild.machine, entity, matched.id, &[], &span)?;
                fields::fill_fields(rebuild, who, at, template, part, &matched.fields)?;
                charts::fill_chart(rebuild, who, at, part, matched)?;
                alarms::follow_lasts(rebuild, who, part, matched.id);
                faults::fill_faulty(rebuild, at, part);
            }
            (why, _) => rebuild.lost(
                who,
                format!("the component `{name}`, {}", why.unwrap_or_default()),
                [
                    Thing::Component(part.component),
                    Thing::Part(survivor.successor.old.0, part.component),
                ],
            ),
        }
    }
    for &id in &plan.added {
        let at = spawn::add_component(&mut rebuild.machine, entity, id, &[], &span)?;
        fields::give_fields(rebuild, at, template)?;
        rebuild.changed(
            who,
            format!(
                "the component `{}` is attached",
                rebuild.program[id].declared.name
            ),
        );
        rebuild.additions_to(who).components.push(id);
    }
    Ok(())
}
