//! Components and prefabs that nothing names.
//!
//! What only an unused thing uses is not reported: it shares that thing's cause.

use std::collections::HashSet;

use super::usage::Usage;
use crate::diagnostic::{Code, Problems};
use crate::program::{ComponentId, PrefabId, Program};

pub(super) fn unused_components(program: &Program, usage: &Usage, problems: &mut Problems) {
    let required = program.components.iter().flat_map(|it| &it.requires);
    let required: HashSet<&ComponentId> = required.collect();
    for (at, component) in program.components.iter().enumerate() {
        let id = ComponentId::from(at);
        if usage.may_exist(id) || required.contains(&id) || usage.sought.contains(&id) {
            continue;
        }
        let fault = format!("component `{}` is never used", component.declared.name);
        problems
            .report(Code::UnusedComponent, component.declared.span, fault)
            .help("give it to an entity or a prefab, `attach` it, or remove it");
    }
}

pub(super) fn unused_prefabs(program: &Program, usage: &Usage, problems: &mut Problems) {
    let of_prefabs = program.prefabs.iter().flat_map(|it| &it.extends);
    let of_templates = program.templates.iter().flat_map(|it| it.extends.iter());
    let extended: HashSet<&PrefabId> = of_prefabs.chain(of_templates).collect();
    for (at, prefab) in program.prefabs.iter().enumerate() {
        let id = PrefabId::from(at);
        if usage.open.spawn || usage.spawned.contains(&id) || extended.contains(&id) {
            continue;
        }
        let fault = format!("prefab `{}` is never used", prefab.declared.name);
        problems
            .report(Code::UnusedPrefab, prefab.declared.span, fault)
            .help("use it, remove it, or write `allow = [\"unused-prefab\"]` if only the game spawns it");
    }
}
