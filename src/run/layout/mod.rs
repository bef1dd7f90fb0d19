//! Tables derived from a program once, so that running looks nothing up twice.

mod chart;
mod leaves;
mod steps;
mod watch;

pub(crate) use chart::{ChartLayout, StateSet};
pub(crate) use leaves::LeafCall;
pub(crate) use steps::{Near, Step, WINDOW, with_quick_operators};
pub(crate) use watch::Watch;

use crate::program::{Column, ComponentId, FieldId, Owner, Program, StateId};
use crate::value::{Type, Value, Word};

#[derive(Debug)]
pub(crate) struct Layout {
    /// Off only in the tests that show that no optimisation changes a run.
    pub is_optimised: bool,
    /// For each block, its steps.
    pub steps: Vec<Box<[Step]>>,
    pub leaf_calls: Vec<LeafCall>,
    /// For each block, whether it only computes with words, so that nothing can enter it again.
    pub is_flat: Vec<bool>,
    pub components: Vec<ComponentLayout>,
    /// What each of the program's word columns holds.
    pub columns: Vec<ColumnUse>,
    /// Those, and then the columns that hold active states, tickets and seats.
    pub word_columns: u32,
    pub timers: Vec<TimerSite>,
    /// For each field, who must hear of a write from outside its entity's turn.
    watches: Vec<Watch>,
    /// For each block, whether it writes its own entity's fields that a sleeping `always` reads.
    pub stirs: Vec<bool>,
    /// For each message, whether any component provides it.
    pub provided: Vec<bool>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ColumnUse {
    pub field: FieldId,
    /// Meaningless for a global.
    pub component: ComponentId,
}

/// One `after` or `every`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimerSite {
    pub component: ComponentId,
    pub state: StateId,
    /// Its position among its state's timers.
    pub index: usize,
    pub ticket: Column,
}

#[derive(Debug)]
pub(crate) struct ComponentLayout {
    /// Each of its columns, with what a new row holds there.
    pub words: Vec<(Column, Word)>,
    pub objects: Vec<(u32, Value)>,
    /// Fields whose default may name a method, which must be bound to each new entity.
    pub unbound: Vec<FieldId>,
    pub chart: ChartLayout,
}

impl Layout {
    pub fn new(program: &Program) -> Layout {
        Layout::build(program, true)
    }

    /// A layout with no batching, no sleeping and no shortcuts.
    #[cfg(test)]
    pub fn plain(program: &Program) -> Layout {
        Layout::build(program, false)
    }

    fn build(program: &Program, is_optimised: bool) -> Layout {
        let watching = watch::Watching::new(program);
        let mut layout = Layout {
            is_optimised,
            steps: Vec::new(),
            leaf_calls: Vec::new(),
            is_flat: Vec::new(),
            components: Vec::new(),
            columns: vec![ColumnUse::default(); program.word_columns as usize],
            word_columns: program.word_columns,
            timers: Vec::new(),
            watches: Vec::new(),
            stirs: Vec::new(),
            provided: vec![false; program.messages.len()],
        };
        for reaction in program
            .components
            .iter()
            .flat_map(|component| &component.provides)
        {
            layout.provided[reaction.message.index()] = true;
        }
        for id in 0..program.components.len() {
            let component = layout.lay_out(program, id.into(), &watching);
            layout.components.push(component);
        }
        for (id, field) in program.fields.iter().enumerate() {
            let component = match field.owner {
                Owner::Component(component) => component,
                Owner::Global => ComponentId::default(),
                Owner::Message(_) | Owner::Constant => continue,
            };
            for part in 0..field.ty.scalar().map_or(0, |scalar| scalar.width()) {
                let column = field.cell as usize + part;
                layout.columns[column] = ColumnUse {
                    field: id.into(),
                    component,
                };
            }
        }
        (layout.watches, layout.stirs) = watching.finish(program, &layout);
        let mut leaves = leaves::Leaves::new(program);
        layout.steps = program
            .code
            .blocks
            .iter()
            .map(|block| steps::lower(block, &layout, &mut leaves))
            .collect();
        layout.leaf_calls = leaves.calls;
        let blocks = program.code.blocks.iter().zip(&layout.steps);
        layout.is_flat = blocks
            .map(|(block, steps)| is_optimised && steps::is_flat(block, steps))
            .collect();
        layout
    }

    fn lay_out(
        &mut self,
        program: &Program,
        id: ComponentId,
        watching: &watch::Watching,
    ) -> ComponentLayout {
        let first_hidden = self.word_columns;
        let chart = ChartLayout::new(program, id, watching, self);
        let hidden = (first_hidden..self.word_columns).map(|column| (Column(column), 0));
        let mut component = ComponentLayout {
            words: hidden.collect(),
            objects: Vec::new(),
            unbound: Vec::new(),
            chart,
        };
        for field_id in program[id].fields.ids() {
            let field = &program[field_id];
            match field.ty.scalar() {
                Some(scalar) => {
                    let words = field.default.words().into_iter().take(scalar.width());
                    component
                        .words
                        .extend((field.cell..).map(Column).zip(words));
                }
                None => component.objects.push((field.cell, field.default.clone())),
            }
            if matches!(field.ty.innermost(), Type::Fn(_)) {
                component.unbound.push(field_id);
            }
        }
        component
    }

    /// Reserves consecutive columns, and gives the first.
    fn add_columns(&mut self, count: usize) -> Column {
        let first = Column(self.word_columns);
        self.word_columns += count as u32;
        first
    }

    #[inline]
    pub fn watch(&self, field: FieldId) -> Watch {
        self.watches[field.index()]
    }

    #[inline]
    pub fn chart(&self, component: ComponentId) -> &ChartLayout {
        &self.components[component.index()].chart
    }
}
