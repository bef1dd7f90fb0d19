//! What records hold of each other: no cycles, and nothing without bound.

use super::Checker;
use crate::diagnostic::Code;
use crate::digraph::Dependencies;
use crate::program::types::{self, Holds};
use crate::program::{FieldId, Program};
use crate::value::{RecordId, Type};

/// The most values that a record may be made of, with those of the records in its fields.
const MOST_VALUES: usize = 65_536;

#[derive(Clone, Copy, Default)]
struct Extent {
    levels: usize,
    values: usize,
}

/// A field that would make a record endless or too large loses its type.
pub(super) fn check_records(checker: &mut Checker) {
    for cycle in graph(&checker.program).cycles() {
        let name = |id: usize| checker.program.records[id].declared.name.as_str();
        let (first, round) = (name(cycle.members[0]), cycle.describe(name));
        let message = format!("record `{first}` contains itself, in a cycle: {round}");
        checker
            .problems
            .report(Code::RecordCycle, cycle.span(), message)
            .help("for a tree or a graph, use a table: a cell may name any row");
        let is_member = |id: RecordId| cycle.members.binary_search(&id.index()).is_ok();
        for &member in &cycle.members {
            forget_types(checker, member.into(), is_member);
        }
    }
    let mut extents = vec![Extent::default(); checker.program.records.len()];
    for id in graph(&checker.program)
        .order()
        .into_iter()
        .map(RecordId::from)
    {
        let (program, limit) = (&checker.program, checker.limits.nesting);
        let (mut whole, mut holds) = (Extent::default(), Holds::default());
        for ty in program[id].fields.ids().map(|field| &program[field].ty) {
            let inner = extent(ty, &extents);
            whole.levels = whole.levels.max(inner.levels + 1);
            whole.values += inner.values;
            holds = holds.and(types::holds(program, ty));
        }
        if whole.levels > limit || whole.values > MOST_VALUES {
            let declared = &program[id].declared;
            let message = format!(
                "record `{}` nests more than {limit} deep, or is made of more than {MOST_VALUES} values",
                declared.name
            );
            checker.problems.report(Code::Limit, declared.span, message);
            forget_types(checker, id, |_| true);
            whole = Extent::default();
        }
        extents[id.index()] = whole;
        checker.program.records[id.index()].holds = holds;
    }
}

fn extent(ty: &Type, records: &[Extent]) -> Extent {
    match ty {
        Type::Record(id) => records[id.index()],
        Type::List(element) | Type::Map(_, element) => Extent {
            levels: 1 + extent(element, records).levels,
            values: 1,
        },
        _ => Extent {
            levels: 0,
            values: 1,
        },
    }
}

fn graph(program: &Program) -> Dependencies {
    let mut graph = Dependencies::new(program.records.len());
    for (id, record) in program.records.iter().enumerate() {
        for field in record.fields.ids().map(|field| &program[field]) {
            if let Type::Record(inner) = field.ty.innermost() {
                graph.add(id, inner.index(), field.declared.span);
            }
        }
    }
    graph
}

/// Takes the type from each field of a record that holds one of some others.
fn forget_types(checker: &mut Checker, id: RecordId, is_chosen: impl Fn(RecordId) -> bool) {
    for field in checker.program[id].fields.ids().collect::<Vec<FieldId>>() {
        let ty = &mut checker.program.fields[field.index()].ty;
        if matches!(*ty.innermost(), Type::Record(inner) if is_chosen(inner)) {
            *ty = Type::Unknown;
        }
    }
}
