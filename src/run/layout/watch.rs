//! What each `always` depends on, so that one that reads only its own entity can sleep.

use super::Layout;
use crate::program::{
    Action, Block, BlockId, Builtin, Callee, ComponentId, FieldId, Holder, Op, Place, Program, Reg,
    State, StateId, Target, Var,
};
use crate::value::{Scalar, Value};

/// Whose sleeping `always` reads a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Watch {
    #[default]
    Nobody,
    /// Only its own component's.
    Own,
    Others,
}

/// Facts about each block that include what it calls.
pub(super) struct Watching {
    callees: Vec<Vec<BlockId>>,
    callers: Vec<Vec<BlockId>>,
    looks_outside: Vec<bool>,
    reads_clock: Vec<bool>,
    /// Where `goto previous` is written, sorted.
    previous_sites: Vec<(ComponentId, StateId)>,
}

/// Marks the blocks that can be reached from some, along edges.
fn spread(from: impl IntoIterator<Item = BlockId>, edges: &[Vec<BlockId>]) -> Vec<bool> {
    let mut marked = vec![false; edges.len()];
    let mut waiting: Vec<BlockId> = from.into_iter().collect();
    while let Some(block) = waiting.pop() {
        if !std::mem::replace(&mut marked[block.index()], true) {
            waiting.extend(&edges[block.index()]);
        }
    }
    marked
}

fn blocks_with(program: &Program, test: impl Fn(&Op) -> bool) -> impl Iterator<Item = BlockId> {
    let blocks = program.code.blocks.iter().enumerate();
    blocks
        .filter(move |(_, block)| block.ops.iter().any(&test))
        .map(|(id, _)| id.into())
}

fn guards(state: &State) -> impl Iterator<Item = BlockId> {
    state.always.iter().filter_map(|handler| handler.guard)
}

impl Watching {
    pub fn new(program: &Program) -> Watching {
        let blocks = &program.code.blocks;
        let callees: Vec<Vec<BlockId>> = blocks.iter().map(|b| callees(program, b)).collect();
        let mut callers = vec![Vec::new(); blocks.len()];
        let mut previous_sites = Vec::new();
        for (id, block) in blocks.iter().enumerate() {
            for callee in &callees[id] {
                callers[callee.index()].push(id.into());
            }
            if block
                .actions()
                .any(|(action, _)| *action == Action::Goto(Target::Previous))
            {
                previous_sites.extend(block.component.map(|component| (component, block.state)));
            }
        }
        previous_sites.sort_unstable();
        Watching {
            looks_outside: spread(
                blocks_with(program, |op| looks_outside(program, op)),
                &callers,
            ),
            reads_clock: spread(
                blocks_with(program, |op| reads_clock(program, op)),
                &callers,
            ),
            callees,
            callers,
            previous_sites,
        }
    }

    pub fn goes_to_previous(&self, component: ComponentId) -> impl Iterator<Item = StateId> {
        let first = self
            .previous_sites
            .partition_point(|site| site.0 < component);
        let sites = self.previous_sites[first..].iter();
        sites
            .take_while(move |site| site.0 == component)
            .map(|site| site.1)
    }

    pub fn reads_clock(&self, state: &State) -> bool {
        guards(state).any(|guard| self.reads_clock[guard.index()])
    }

    pub fn must_poll(&self, state: &State) -> bool {
        self.reads_clock(state) || guards(state).any(|guard| self.looks_outside[guard.index()])
    }

    /// Gives [`Layout::watches`] and [`Layout::stirs`].
    pub fn finish(&self, program: &Program, layout: &Layout) -> (Vec<Watch>, Vec<bool>) {
        let mut sleepers = Vec::new();
        for (component, tables) in program.components.iter().zip(&layout.components) {
            let states = component.states.iter().enumerate();
            let sleeping = states.filter(|(id, _)| !tables.chart.polled.contains((*id).into()));
            sleepers.extend(sleeping.flat_map(|(_, state)| guards(state)));
        }
        let reached = spread(sleepers, &self.callees);
        let blocks = || {
            program
                .code
                .blocks
                .iter()
                .enumerate()
                .filter(|(id, _)| reached[*id])
        };
        let calls = blocks()
            .flat_map(|(id, block)| self.callees[id].iter().map(move |&callee| (block, callee)));
        let crossings =
            calls.filter(|(block, callee)| block.component != program[*callee].component);
        let is_foreign = spread(crossings.map(|(_, callee)| callee), &self.callees);

        let mut watches = vec![Watch::Nobody; program.fields.len()];
        for (id, block) in blocks() {
            for field in block.ops.iter().filter_map(|op| field_read(layout, op)) {
                let is_own = !is_foreign[id] && program[field].owner.component() == block.component;
                let watch = if is_own { Watch::Own } else { Watch::Others };
                watches[field.index()] = watches[field.index()].max(watch);
            }
        }
        let stirs = |op: &Op| {
            own_field_written(layout, op).is_some_and(|id| watches[id.index()] != Watch::Nobody)
        };
        let stirs = spread(blocks_with(program, stirs), &self.callers);
        (watches, stirs)
    }
}

fn callees(program: &Program, block: &Block) -> Vec<BlockId> {
    let called = block.actions().filter_map(|(action, _)| match action {
        Action::Call {
            callee: Callee::Direct(id) | Callee::Of(_, id),
            ..
        } => Some(program[*id].body),
        _ => None,
    });
    called.collect()
}

fn field_read(layout: &Layout, op: &Op) -> Option<FieldId> {
    match op {
        Op::Load { column, .. } | Op::LoadOf { column, .. } => {
            Some(layout.columns[column.index()].field)
        }
        Op::Act(action) => match **action {
            Action::Load { field, .. } => Some(field),
            _ => None,
        },
        _ => None,
    }
}

fn own_field_written(layout: &Layout, op: &Op) -> Option<FieldId> {
    match op {
        Op::Store { column, .. } => Some(layout.columns[column.index()].field),
        Op::Act(action) => match **action {
            Action::Edit {
                place: Place::Field(Holder::Own, field),
                ..
            } => Some(field),
            _ => None,
        },
        _ => None,
    }
}

/// Whether the result may change with time alone. A host function's may change at any moment.
fn reads_clock(program: &Program, op: &Op) -> bool {
    let mut reads = false;
    op.for_each_read(|register| reads |= register == Reg::FRAME || register == Reg::TIME);
    let Op::Act(action) = op else {
        return reads;
    };
    match &**action {
        Action::Builtin {
            builtin: Builtin::Remaining,
            ..
        } => true,
        Action::Call {
            callee: Callee::Direct(id),
            ..
        } => reads || program[*id].host,
        _ => reads,
    }
}

/// Whether the result may depend on anything but its own entity's fields and states.
fn looks_outside(program: &Program, op: &Op) -> bool {
    match op {
        Op::LoadOf { entity, .. }
        | Op::Has { entity, .. }
        | Op::Is { entity, .. }
        | Op::IndexOf { entity, .. } => *entity != Reg::SELF,
        Op::LoadGlobal { .. } | Op::Live { .. } | Op::ParentOf { .. } => true,
        Op::Act(action) => action_looks_outside(program, action),
        _ => false,
    }
}

fn action_looks_outside(program: &Program, action: &Action) -> bool {
    // Comparing entities depends on which have been removed.
    let holds_no_entity = |var: &Var| match *var {
        Var::Words(_, scalar) => !matches!(scalar, Scalar::Entity | Scalar::Fn),
        Var::Constant(at) => matches!(program.code.constants[at as usize], Value::Text(_)),
        Var::Local(_) | Var::Temporary(_) => false,
    };
    match action {
        Action::Move { .. }
        | Action::Edit {
            place: Place::Local(_),
            ..
        } => false,
        Action::Load { holder, .. } => !matches!(holder, Holder::Own | Holder::Entity(Reg::SELF)),
        Action::Call { callee, .. } => {
            !matches!(callee, Callee::Direct(_) | Callee::Of(Reg::SELF, _))
        }
        Action::Builtin { builtin, args, .. } => match builtin {
            Builtin::List | Builtin::Element | Builtin::Before | Builtin::Len | Builtin::Keys => {
                false
            }
            Builtin::Equal | Builtin::Contains => !args.iter().any(holds_no_entity),
            _ => true,
        },
        _ => true,
    }
}
