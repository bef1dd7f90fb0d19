//! The inner loop of the scalar machine. It calls nothing and never faults.

use std::cell::Cell;

use super::Machine;
use super::scalar::Scope;
use crate::program::{Binary, Column, Unary};
use crate::run::layout::{Near, Step, WINDOW, with_quick_operators};
use crate::value::{EntityRef, Word};

#[inline(always)]
fn is_finite(word: Word) -> bool {
    f64::from_bits(word).is_finite()
}

impl Machine<'_> {
    /// Runs steps from `next` until one needs its op run in full, and gives that one's position.
    /// At the end of the block that is past its last.
    #[inline(always)]
    pub(super) fn hurry(&mut self, steps: &[Step], scope: &Scope, mut next: usize) -> usize {
        let first = scope.block.words.start as usize;
        if let Some(window) = self
            .registers
            .get(first..)
            .and_then(<[Cell<Word>]>::first_chunk)
        {
            self.run_steps(steps, window, scope, &mut next);
        }
        next
    }

    #[inline(always)]
    fn run_steps(
        &mut self,
        steps: &[Step],
        window: &[Cell<Word>; WINDOW],
        scope: &Scope,
        next: &mut usize,
    ) -> Option<()> {
        let get = |register: Near| window[usize::from(register)].get();
        let set = |register: Near, word: Word| window[usize::from(register)].set(word);
        let (columns, tables) = (
            self.state.store.words.as_mut_slice(),
            &self.state.store.tables,
        );
        let row = scope.at.row;
        let row_of =
            |entity: EntityRef, component: u16| tables.get(usize::from(component))?.row(entity);
        macro_rules! cell {
            ($column:expr, $row:expr) => {
                *columns.get_mut($column.index())?.get_mut($row as usize)?
            };
        }
        macro_rules! run {
            (unary: $($unary:ident)*; binary: $($binary:ident)*; branch: $($test:ident $branch:ident),*;) => {
                loop {
                    match *steps.get(*next)? {
                        Step::General | Step::Call { .. } => return None,
                        Step::Return => *next = steps.len(),
                        Step::Copy { to, from } => set(to, get(from)),
                        Step::Jump { target } => {
                            *next = target as usize;
                            continue;
                        }
                        Step::Repeat { target } => {
                            self.steps_left = Some(self.steps_left - 1).filter(|&left| left >= 0)?;
                            *next = target as usize;
                            continue;
                        }
                        Step::Branch { condition, when, target } => {
                            if (get(condition) != 0) == when {
                                *next = target as usize;
                                continue;
                            }
                        }
                        Step::Require { condition } => (get(condition) != 0).then_some(())?,
                        Step::Finite { value } => is_finite(get(value)).then_some(())?,
                        Step::Load { to, column } => set(to, cell!(column, row)),
                        Step::Store { from, column } => cell!(column, row) = get(from),
                        Step::StoreFinite { from, column } => {
                            cell!(column, row) = Some(get(from)).filter(|&word| is_finite(word))?;
                        }
                        Step::LoadGlobal { to, column } => set(to, cell!(column, 0)),
                        Step::StoreGlobal { from, finite, column } => {
                            cell!(column, 0) = Some(get(from)).filter(|&word| !finite || is_finite(word))?;
                        }
                        Step::LoadOf { to, entity, component, column } => {
                            let row = row_of(EntityRef(get(entity)), component)?;
                            set(to, cell!(Column(column.into()), row));
                        }
                        Step::LoadOfSelf { to, component, column } => {
                            set(to, cell!(column, row_of(scope.at.entity, component)?));
                        }
                        Step::StoreOfSelf { from, finite, component, column } => {
                            let word = Some(get(from)).filter(|&word| !finite || is_finite(word))?;
                            cell!(Column(column.into()), row_of(scope.at.entity, component)?) = word;
                        }
                        Step::LoadMessage { to, cell } => {
                            set(to, *scope.telegram?.payload.words().get(cell as usize)?);
                        }
                        Step::Live { to, entity } => set(to, self.state.entities.live(EntityRef(get(entity))).0),
                        Step::IndexOfSelf { to } => set(to, self.state.entities.status(scope.at.entity).index.into()),
                        $(Step::$unary(to, a) => set(to, Unary::$unary.apply(get(a)).ok()?),)*
                        $(Step::$binary(to, a, b) => set(to, Binary::$binary.apply(get(a), get(b)).ok()?),)*
                        $(Step::$branch(test) => {
                            let holds = Binary::$test.apply(get(test.a), get(test.b)).ok()?;
                            set(test.to, holds);
                            if (holds != 0) == test.when {
                                *next = usize::from(test.target);
                                continue;
                            }
                            *next += 1;
                        })*
                    }
                    *next += 1;
                }
            };
        }
        with_quick_operators!(run)
    }
}
