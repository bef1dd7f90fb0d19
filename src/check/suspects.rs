//! The names that errors have left in doubt. A command line with none of them can still be judged.

use std::collections::HashSet;

use super::Checker;
use crate::diagnostic::Code;
use crate::program::{ComponentId, FieldId, Names, Program, TemplateId};
use crate::value::Type;

/// `None` if any name may be missing, or if sizes and types cannot be relied on.
pub(super) fn names_in_doubt(checker: &mut Checker) -> Option<HashSet<String>> {
    if checker.problems.errors() == 0 || checker.program.commands.is_empty() {
        return Some(HashSet::new());
    }
    // Each of these may have cost a declaration, or cut one short.
    let is_grave = |code| {
        use Code::*;
        matches!(code, Limit | RecordCycle | RequiresCycle | DuplicateName)
            || matches!(code, InvalidName | MissingMod)
    };
    let has_grave = (checker.problems.as_mut_slice().iter()).any(|it| is_grave(it.code));
    if has_grave || checker.doubts.top_level {
        return None;
    }
    let (program, doubts) = (&checker.program, &checker.doubts);
    let has_doubtful_types = !(doubts.enums.is_empty()
        && doubts.records.is_empty()
        && doubts.tables.is_empty()
        && !program
            .records
            .iter()
            .any(|it| has_unknown(program, &it.fields)));
    let is_unsure = |ty: &Type| is_unknown(ty) || has_doubtful_types && is_declared(ty);

    let mut names: HashSet<&String> = HashSet::new();
    let has_unsure = |fields: &Names<FieldId>| fields.ids().any(|id| is_unsure(&program[id].ty));
    let fields = program.fields.iter().filter(|it| is_unsure(&it.ty));
    names.extend(fields.map(|it| &it.declared.name));
    for (id, message) in program.messages.iter().enumerate() {
        if doubts.messages.contains(&id.into()) || has_unsure(&message.fields) {
            names.insert(&message.declared.name);
        }
    }
    for (id, function) in program.functions.iter().enumerate() {
        let has_unsure = function.params.iter().any(|it| is_unsure(&it.ty));
        if doubts.functions.contains(&id.into()) || has_unsure {
            names.insert(&function.declared.name);
        }
    }
    let is_damaged = |id: ComponentId| doubts.components.contains(&id);
    let components = program.names.components.ids().filter(|&id| is_damaged(id));
    names.extend(components.map(|id| &program[id].declared.name));

    let is_doubtful = |id: TemplateId| {
        doubts.templates.contains(&id)
            || doubts.contents.contains(&id)
            || program[id].parts.iter().any(|part| {
                is_damaged(part.component) || doubts.values.contains(&(id, part.component))
            })
    };
    let doubtful: Vec<bool> = (0..program.templates.len())
        .map(|id| is_doubtful(id.into()))
        .collect();
    let families = program.templates.iter().map(|it| &it.children);
    let children = families.chain([&program.entities]).flat_map(|it| &it.list);
    let children = children.map(|it| (&it.declared, it.template));
    let prefabs = program.prefabs.iter().map(|it| (&it.declared, it.template));
    let entries = children.chain(prefabs).filter(|it| doubtful[it.1.index()]);
    names.extend(entries.map(|(declared, _)| &declared.name));
    Some(names.into_iter().cloned().collect())
}

fn has_unknown(program: &Program, fields: &Names<FieldId>) -> bool {
    fields.ids().any(|id| is_unknown(&program[id].ty))
}

fn is_unknown(ty: &Type) -> bool {
    holds(ty, |ty| *ty == Type::Unknown)
}

fn is_declared(ty: &Type) -> bool {
    holds(ty, |ty| matches!(ty, Type::Enum(_) | Type::Record(_)))
}

fn holds(ty: &Type, test: fn(&Type) -> bool) -> bool {
    match ty {
        Type::List(element) => holds(element, test),
        Type::Map(key, element) => holds(key, test) || holds(element, test),
        Type::Fn(it) => it
            .params
            .iter()
            .chain(&it.returns)
            .any(|ty| holds(ty, test)),
        _ => test(ty),
    }
}
