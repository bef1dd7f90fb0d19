//! Finding, making, moving and changing entities.

use serde::Serialize;

use super::error::look_up;
use super::handles::Finds;
use super::scope::Scope;
use super::{Entity, Error, ErrorKind, Runtime};
use crate::diagnostic::Span;
use crate::program::{ComponentId, PrefabId, Program, StateId, admission, lineage};
use crate::run::rules::{attach, moves, removal, spawn};
use crate::state::Instance;

fn refuse(refusal: Option<String>) -> Result<(), Error> {
    refusal.map_or(Ok(()), |why| Err(Error::new(ErrorKind::Refused, why)))
}

pub(super) fn set_parent<S>(
    runtime: &mut Runtime<S>,
    entity: Entity,
    parent: impl Into<Option<Entity>>,
) -> Result<(), Error> {
    let scope = runtime.scope();
    let (entity, parent) = (
        scope.reference(entity)?,
        scope.reference_or_none(parent.into())?,
    );
    let span = Span::default();
    refuse(runtime.operate(|machine| moves::refusal(machine, entity, parent, &span))?)?;
    runtime.operate(|machine| moves::set_parent(machine, entity, parent, &span))
}

pub(super) fn spawn_with<S>(
    runtime: &mut Runtime<S>,
    prefab: impl Finds<PrefabId>,
    parent: Option<Entity>,
    given: &impl Serialize,
) -> Result<Entity, Error> {
    runtime.with_buffers(|runtime, buffers| {
        let (scope, values) = (runtime.scope(), &mut buffers.fields);
        let (program, parent) = (scope.view.program, scope.reference_or_none(parent)?);
        let (id, plan) = prefab.find(&scope)?;
        scope.import_components((id, plan), given, values)?;
        let is_given = |id| values.iter().any(|it| it.0 == id);
        // A handle's check has been through the children, which take no values.
        let refusal = match plan.members() {
            Some(_) => admission::left_open(program, id, is_given),
            None => admission::spawn_refusal(program, id, is_given),
        };
        refusal.map_or(Ok(()), |why| Err(Error::wrong_type(why)))?;
        let height = program[program[id].template].children.height as usize;
        let span = program[id].declared.span;
        refuse(runtime.operate(|machine| Ok(spawn::parent_refusal(machine, parent, height)))?)?;
        // It may despawn itself at once, so its tag is taken while it is still there.
        let (entity, tag) = runtime.operate(|machine| {
            let entity = machine.spawn(id, values, parent, &span)?;
            Ok((entity, machine.state.entities.tag(entity)))
        })?;
        Ok(runtime.identities.entity(entity, tag))
    })
}

/// One of a prefab's components, by name.
pub(super) fn part_of(
    program: &Program,
    prefab: PrefabId,
    name: &str,
) -> Result<ComponentId, Error> {
    let component = look_up(&program.names.components, "component", name)?;
    let found = lineage::position(program, prefab, component).map(|_| component);
    found.ok_or_else(|| {
        let why = format!("`{}` has no `{name}`", program[prefab].declared.name);
        Error::new(ErrorKind::MissingComponent, why)
    })
}

pub(super) fn attach<S>(
    runtime: &mut Runtime<S>,
    entity: Entity,
    component: impl Finds<ComponentId>,
    fields: &impl Serialize,
) -> Result<(), Error> {
    runtime.with_buffers(|runtime, buffers| {
        let (scope, values) = (runtime.scope(), &mut buffers.fields);
        let (id, plan) = component.find(&scope)?;
        let (entity, component) = (scope.reference(entity)?, &scope.view.program[id]);
        scope.import_fields((&component.fields, plan), None, fields, values)?;
        if scope.view.state.instance(entity, id).is_none() {
            scope.check_filled(&component.fields, values)?;
        }
        refuse(attach::refusal(scope.view, entity, id))?;
        let span = component.declared.span;
        runtime.operate(|machine| machine.attach(entity, id, values, &span))
    })
}

pub(super) fn detach<S>(
    runtime: &mut Runtime<S>,
    entity: Entity,
    id: ComponentId,
) -> Result<(), Error> {
    let entity = runtime.scope().reference(entity)?;
    refuse(removal::detach_refusal(runtime.engine.view(), entity, id))?;
    let span = runtime.engine.program[id].declared.span;
    runtime.operate(|machine| removal::detach(machine, entity, id, &span))
}

pub(super) fn states<'a>(
    scope: &Scope<'a>,
    entity: Entity,
    component: ComponentId,
) -> Result<Vec<&'a str>, Error> {
    let (view, at) = (scope.view, scope.instance(entity, component)?);
    let name = |id: StateId| view.program[component].state(id).declared.name.as_str();
    Ok(view.active_states(at).map(name).collect())
}

pub(super) fn goto<S>(runtime: &mut Runtime<S>, at: Instance, state: StateId) -> Result<(), Error> {
    let span = runtime.engine.program[at.component]
        .state(state)
        .declared
        .span;
    runtime.with_buffers(|runtime, buffers| {
        buffers.states.push(state);
        runtime.operate(|machine| machine.goto_all(at, &mut buffers.states, &span))
    })
}
