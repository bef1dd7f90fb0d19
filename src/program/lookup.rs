//! Finding members by the names that the terminal and the game give.

use std::sync::Arc;

use super::{Component, ComponentId, Names, Program};
use crate::diagnostic::{one_of, unknown};
use crate::value::{EntityRef, FnRef, Signature, Type, Value};

/// A field or a method of one of some components, by its bare name or as `health.hp`.
pub(crate) fn member<T: Copy>(
    program: &Program,
    components: &[ComponentId],
    name: &str,
    members: fn(&Component) -> &Names<T>,
) -> Result<Option<T>, String> {
    let (owner, bare) = name
        .split_once('.')
        .map_or((None, name), |(c, m)| (Some(c), m));
    let components = components.iter().map(|&id| &program[id]);
    let found: Vec<(&str, T)> = components
        .filter(|component| owner.is_none_or(|owner| component.declared.name == owner))
        .filter_map(|c| Some((c.declared.name.as_str(), members(c).get(bare)?)))
        .collect();
    if found.len() > 1 {
        let full: Vec<String> = found
            .iter()
            .map(|(owner, _)| format!("{owner}.{bare}"))
            .collect();
        return Err(format!(
            "`{bare}` could be {}",
            one_of(full.iter().map(String::as_str))
        ));
    }
    Ok(found.first().map(|(_, member)| *member))
}

/// A `fn` value by name: a method of the receiver, or else a function.
pub(crate) fn function_value(
    program: &Program,
    name: &str,
    signature: &Signature,
    receiver: Option<(EntityRef, ComponentId)>,
) -> Result<Value, String> {
    let functions = &program.names.functions;
    let methods = receiver.map(|(entity, component)| (entity, &program[component].methods));
    let method = methods.and_then(|(entity, methods)| Some((methods.get(name)?, entity)));
    let Some((function, entity)) = method.or(functions.get(name).map(|id| (id, EntityRef::NONE)))
    else {
        let methods = methods.into_iter().flat_map(|(_, methods)| methods.names());
        return Err(unknown(
            "there is no function or method",
            name,
            methods.chain(functions.names()),
        ));
    };
    if program[function].signature() != *signature {
        let wanted = program.type_name(&Type::Fn(Arc::new(signature.clone())));
        return Err(format!("`{name}` is not a `{wanted}`"));
    }
    Ok(Value::Fn(FnRef {
        function: Some(function),
        entity,
    }))
}
