//! Fields and active states, in typed columns with a row for each attached component.
//!
//! A row stays where it is for as long as its component is attached.

use crate::program::{Column, ComponentId, Field, Program, StateId};
use crate::run::layout::{ChartLayout, Layout, StateSet};
use crate::value::{EntityRef, Value, Word};

/// One component of one entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Instance {
    pub entity: EntityRef,
    pub component: ComponentId,
    pub row: u32,
}

const NO_ROW: u32 = u32::MAX;

/// Who has one component.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    /// Each row's entity, or `NONE` for a free row.
    pub owners: Vec<EntityRef>,
    /// Each slot's row.
    pub(super) rows: Vec<u32>,
    free: Vec<u32>,
}

/// A global is a column with one row.
#[derive(Debug)]
pub(crate) struct Store {
    pub words: Vec<Vec<Word>>,
    pub objects: Vec<Vec<Value>>,
    pub tables: Vec<Table>,
}

fn put<T>(column: &mut Vec<T>, row: u32, value: T) {
    match column.get_mut(row as usize) {
        Some(cell) => *cell = value,
        None => column.push(value),
    }
}

impl Table {
    /// Each slot's row, which means something only for an existing entity with the component.
    #[inline]
    pub fn rows_by_slot(&self) -> &[u32] {
        &self.rows
    }

    /// The row of an entity, unless it lacks the component or has been removed.
    #[inline]
    pub fn row(&self, entity: EntityRef) -> Option<u32> {
        let row = *self.rows.get(entity.slot() as usize)?;
        (*self.owners.get(row as usize)? == entity).then_some(row)
    }
}

impl Store {
    pub fn new(program: &Program, layout: &Layout) -> Store {
        let mut store = Store {
            words: vec![Vec::new(); layout.word_columns as usize],
            objects: vec![Vec::new(); program.object_columns as usize],
            tables: vec![Table::default(); program.components.len()],
        };
        for global in program.names.globals.ids() {
            store.write(&program[global], 0, program[global].default.clone());
        }
        store
    }

    /// Gives an entity a row that holds the defaults. Also says how many bytes that took.
    pub fn add(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        layout: &Layout,
    ) -> (Instance, usize) {
        let table = &mut self.tables[component.index()];
        let row = table.free.pop().unwrap_or(table.owners.len() as u32);
        put(&mut table.owners, row, entity);
        let slot = entity.slot() as usize;
        let new_slots = (slot + 1).saturating_sub(table.rows.len());
        if new_slots > 1 {
            table.rows.resize(slot, NO_ROW);
        }
        put(&mut table.rows, slot as u32, row);

        let defaults = &layout.components[component.index()];
        for &(column, word) in &defaults.words {
            put(&mut self.words[column.index()], row, word);
        }
        for (column, value) in &defaults.objects {
            put(&mut self.objects[*column as usize], row, value.clone());
        }
        let bytes = new_slots * size_of::<u32>()
            + (defaults.words.len() + 1) * size_of::<Word>()
            + defaults.objects.len() * size_of::<Value>();
        (
            Instance {
                entity,
                component,
                row,
            },
            bytes,
        )
    }

    pub fn remove(&mut self, at: Instance, layout: &Layout) {
        let table = &mut self.tables[at.component.index()];
        table.owners[at.row as usize] = EntityRef::NONE;
        table.rows[at.entity.slot() as usize] = NO_ROW;
        table.free.push(at.row);
        for (column, _) in &layout.components[at.component.index()].objects {
            self.objects[*column as usize][at.row as usize] = Value::default();
        }
    }

    #[inline]
    pub fn instance(&self, entity: EntityRef, component: ComponentId) -> Option<Instance> {
        let row = self.tables[component.index()].row(entity)?;
        Some(Instance {
            entity,
            component,
            row,
        })
    }

    /// The instance in a row that is in use.
    #[inline]
    pub fn instance_in(&self, component: ComponentId, row: u32) -> Instance {
        let entity = self.tables[component.index()].owners[row as usize];
        Instance {
            entity,
            component,
            row,
        }
    }

    /// Every instance of a component, in no particular order.
    #[inline]
    pub fn instances(&self, component: ComponentId) -> impl Iterator<Item = Instance> {
        let rows = (0..).zip(&self.tables[component.index()].owners);
        let used = rows.filter(|(_, owner)| **owner != EntityRef::NONE);
        used.map(move |(row, &entity)| Instance {
            entity,
            component,
            row,
        })
    }

    #[inline]
    pub fn word(&self, column: Column, row: u32) -> Word {
        self.words[column.index()][row as usize]
    }

    #[inline]
    pub fn word_mut(&mut self, column: Column, row: u32) -> &mut Word {
        &mut self.words[column.index()][row as usize]
    }

    #[inline]
    pub fn read(&self, field: &Field, row: u32) -> Value {
        let (cell, row) = (field.cell as usize, row as usize);
        match field.ty.scalar() {
            Some(scalar) => Value::from_words(scalar, |part| self.words[cell + part][row]),
            None => self.objects[cell][row].clone(),
        }
    }

    /// The columns of words from a field's first on. They mean nothing for an object.
    #[inline]
    pub fn columns_of(&self, field: &Field) -> &[Vec<Word>] {
        self.words.get(field.cell as usize..).unwrap_or_default()
    }

    pub fn write(&mut self, field: &Field, row: u32, value: Value) {
        let cell = field.cell as usize;
        let Some(scalar) = field.ty.scalar() else {
            return put(&mut self.objects[cell], row, value);
        };
        for (column, word) in self.words[cell..][..scalar.width()]
            .iter_mut()
            .zip(value.words())
        {
            put(column, row, word);
        }
    }

    #[inline]
    fn active_word(&self, chart: &ChartLayout, row: u32, word: usize) -> Word {
        self.words[chart.active.index() + word][row as usize]
    }

    #[inline]
    pub fn is_active(&self, chart: &ChartLayout, row: u32, state: StateId) -> bool {
        self.active_word(chart, row, state.index() / 64) >> (state.0 % 64) & 1 != 0
    }

    #[inline]
    pub fn set_active(&mut self, chart: &ChartLayout, row: u32, state: StateId, active: bool) {
        let word = &mut self.words[chart.active.index() + state.index() / 64][row as usize];
        let bit = state.0 % 64;
        *word = *word & !(1 << bit) | Word::from(active) << bit;
    }

    #[inline]
    pub fn any_active(&self, chart: &ChartLayout, row: u32, among: &StateSet) -> bool {
        let is_any = |(word, bits): (usize, &Word)| self.active_word(chart, row, word) & bits != 0;
        match among.words.as_slice() {
            [only] => is_any((0, only)),
            words => words.iter().enumerate().any(is_any),
        }
    }

    /// The first active state that is not before `from`.
    #[inline]
    pub fn next_active(&self, chart: &ChartLayout, row: u32, from: StateId) -> Option<StateId> {
        let mut wanted = Word::MAX << (from.0 % 64);
        for word in from.index() / 64..chart.active_words {
            let bits = self.active_word(chart, row, word) & wanted;
            if bits != 0 {
                return Some((word * 64 + bits.trailing_zeros() as usize).into());
            }
            wanted = Word::MAX;
        }
        None
    }

    /// The last active state: in a chart without parallel states, the only active leaf.
    #[inline]
    pub fn last_active(&self, chart: &ChartLayout, row: u32) -> StateId {
        if chart.active_words == 1 {
            return StateId((self.active_word(chart, row, 0) | 1).ilog2());
        }
        let last = (0..chart.active_words).rev().find_map(|word| {
            let highest = self.active_word(chart, row, word).checked_ilog2()?;
            Some(word * 64 + highest as usize)
        });
        last.unwrap_or(0).into()
    }

    /// The active states after `above` and before `end`, parents first.
    pub fn active_between(
        &self,
        chart: &ChartLayout,
        row: u32,
        (above, end): (StateId, StateId),
    ) -> impl Iterator<Item = StateId> {
        let after = move |state: &StateId| self.next_active(chart, row, StateId(state.0 + 1));
        std::iter::successors(after(&above), after).take_while(move |&state| state < end)
    }
}
