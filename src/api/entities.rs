//! Finding, making, moving and changing entities.

use serde::Serialize;

use super::data::{self, Values};
use super::error::look_up;
use super::{Entity, Error, ErrorKind, Runtime};
use crate::diagnostic::Span;
use crate::program::{PrefabId, StateId, admission};
use crate::run::rules::{attach, moves, removal, spawn};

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
    prefab: &str,
    parent: impl Into<Option<Entity>>,
    values: impl Serialize,
) -> Result<Entity, Error> {
    let program = runtime.engine.program.clone();
    let parent = runtime.scope().reference_or_none(parent.into())?;
    let id = look_up(&program.names.prefabs, "prefab", prefab)?;
    let values = spawn_values(runtime, id, values)?;
    let height = program[program[id].template].children.height as usize;
    refuse(runtime.operate(|machine| Ok(spawn::parent_refusal(machine, parent, height)))?)?;
    // It may despawn itself at once, so its tag is taken while it is still there.
    let (entity, tag) = runtime.operate(|machine| {
        let entity = machine.spawn(id, &values, parent, &program[id].declared.span)?;
        Ok((entity, machine.state.entities.tag(entity)))
    })?;
    Ok(runtime.identities.entity(entity, tag))
}

fn spawn_values<S>(
    runtime: &Runtime<S>,
    prefab: PrefabId,
    given: impl Serialize,
) -> Result<Values, Error> {
    let (program, mut values) = (&runtime.engine.program, Values::new());
    for (name, fields) in data::members(&data::encode(given)?)? {
        let component = runtime.scope().component_id(name)?;
        if program[program[prefab].template]
            .parts
            .iter()
            .all(|part| part.component != component)
        {
            let why = format!("`{}` has no `{name}`", program[prefab].declared.name);
            return Err(Error::new(ErrorKind::MissingComponent, why));
        }
        values.extend(
            runtime
                .scope()
                .import_fields(&program[component].fields, fields)?,
        );
    }
    let refusal =
        admission::spawn_refusal(program, prefab, |id| values.iter().any(|it| it.0 == id));
    refusal.map_or(Ok(values), |why| Err(Error::new(ErrorKind::WrongType, why)))
}

pub(super) fn attach<S>(
    runtime: &mut Runtime<S>,
    entity: Entity,
    component: &str,
    fields: impl Serialize,
) -> Result<(), Error> {
    let (scope, id) = (runtime.scope(), runtime.scope().component_id(component)?);
    let (reference, declared) = (scope.reference(entity)?, &scope.view.program[id]);
    let (fields, span) = (data::encode(fields)?, declared.declared.span);
    let values = match runtime.has(entity, component)? {
        true => scope.import_fields(&declared.fields, &fields)?,
        false => scope.import_all_fields(&declared.fields, &fields)?,
    };
    refuse(attach::refusal(scope.view, reference, id))?;
    runtime.operate(|machine| machine.attach(reference, id, &values, &span))
}

pub(super) fn detach<S>(
    runtime: &mut Runtime<S>,
    entity: Entity,
    component: &str,
) -> Result<(), Error> {
    let (entity, id) = (
        runtime.scope().reference(entity)?,
        runtime.scope().component_id(component)?,
    );
    refuse(removal::detach_refusal(runtime.engine.view(), entity, id))?;
    let span = runtime.engine.program[id].declared.span;
    runtime.operate(|machine| removal::detach(machine, entity, id, &span))
}

pub(super) fn states<'r, S>(
    runtime: &'r Runtime<S>,
    entity: Entity,
    component: &str,
) -> Result<Vec<&'r str>, Error> {
    let (view, at) = (
        runtime.engine.view(),
        runtime
            .scope()
            .instance(entity, runtime.scope().component_id(component)?)?,
    );
    let name = |id: StateId| view.program[at.component].state(id).declared.name.as_str();
    Ok(view.active_states(at).map(name).collect())
}
