//! The scalar machine: runs one block for one entity.

use std::cell::Cell;

use super::{Flow, Machine, contain};
use crate::diagnostic::Span;
use crate::program::{Block, BlockId, Column, Op, Reg, Var};
use crate::run::layout::Step;
use crate::run::{Instance, Telegram};
use crate::value::{EntityRef, Value, Word};

/// What a block runs for.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    pub id: BlockId,
    pub block: &'s Block,
    /// Meaningless in a function or a test.
    pub at: Instance,
    pub telegram: Option<&'s Telegram>,
}

/// What must be put back when a block ends.
pub(super) struct Entered {
    id: BlockId,
    was_running: bool,
    has_objects: bool,
    outer_self: Word,
}

impl Machine<'_> {
    /// Runs a block of actions, if there is one. A fault ends only that block.
    #[inline(always)]
    pub fn run_actions(
        &mut self,
        id: Option<BlockId>,
        at: Instance,
        telegram: Option<&Telegram>,
    ) -> Flow {
        match id {
            Some(id) => contain(self.run(id, at, telegram)).map(drop),
            None => Ok(()),
        }
    }

    /// Runs a block, and gives the first word of its result.
    #[inline]
    pub(super) fn run(
        &mut self,
        id: BlockId,
        at: Instance,
        telegram: Option<&Telegram>,
    ) -> Flow<Word> {
        let block = &self.program[id];
        // A constant or a field, such as most timers' durations.
        match (block.ops.as_slice(), block.result) {
            ([Op::Copy { from, .. }], Some(Var::Words(..))) => return Ok(self.get(*from)),
            ([Op::Load { column, .. }], Some(Var::Words(..))) => {
                return Ok(self.state.store.word(*column, at.row));
            }
            _ => {}
        }
        let (outer_self, is_flat) = (self.get(Reg::SELF), self.layout.is_flat[id.index()]);
        let entered = (!is_flat).then(|| self.enter_block(id));
        let outcome = self.execute(&Scope {
            id,
            block,
            at,
            telegram,
        });
        let result = match block.result {
            Some(Var::Words(first, _)) => self.get(first),
            _ => 0,
        };
        match entered {
            Some(entered) => self.leave_block(entered),
            None => self.set(Reg::SELF, outer_self),
        }
        outcome.map(|()| result)
    }

    /// Runs a block that has no `self`, and gives its result.
    pub fn evaluate(&mut self, id: BlockId) -> Flow<Option<Value>> {
        let block = &self.program[id];
        let entered = self.enter_block(id);
        let outcome = self.execute(&Scope {
            id,
            block,
            at: Instance::default(),
            telegram: None,
        });
        let result = outcome.map(|()| block.result.map(|var| self.read(var)));
        self.leave_block(entered);
        result
    }

    /// Claims a block's registers, setting aside what they hold if it is already running.
    #[inline(always)]
    pub(super) fn enter_block(&mut self, id: BlockId) -> Entered {
        let was_running = std::mem::replace(&mut self.work.running[id.index()], true);
        if was_running {
            self.spill(id);
        }
        Entered {
            id,
            was_running,
            has_objects: !self.program[id].objects.is_empty(),
            outer_self: self.get(Reg::SELF),
        }
    }

    #[inline(always)]
    pub(super) fn leave_block(&mut self, entered: Entered) {
        self.set(Reg::SELF, entered.outer_self);
        if entered.was_running {
            return self.unspill(entered.id);
        }
        self.work.running[entered.id.index()] = false;
        if entered.has_objects {
            self.clear_objects(entered.id);
        }
    }

    #[inline(never)]
    fn clear_objects(&mut self, id: BlockId) {
        for slot in self.program[id].objects.clone() {
            self.work.objects[slot as usize] = Value::default();
        }
    }

    #[cold]
    fn spill(&mut self, id: BlockId) {
        let (block, work) = (&self.program[id], &mut *self.work);
        let words = &self.registers[block.words.start as usize..block.words.end as usize];
        work.spilled_words.extend(words.iter().map(Cell::get));
        let objects = &mut work.objects[block.objects.start as usize..block.objects.end as usize];
        work.spilled_objects
            .extend(objects.iter_mut().map(std::mem::take));
    }

    #[cold]
    fn unspill(&mut self, id: BlockId) {
        let (block, work) = (&self.program[id], &mut *self.work);
        let words = work
            .spilled_words
            .drain(work.spilled_words.len() - block.words.len()..);
        for (register, word) in block.words.clone().zip(words) {
            self.registers[register as usize].set(word);
        }
        let objects = work
            .spilled_objects
            .drain(work.spilled_objects.len() - block.objects.len()..);
        for (slot, object) in block.objects.clone().zip(objects) {
            work.objects[slot as usize] = object;
        }
    }

    /// Runs the ops of a block that has been entered.
    #[inline]
    pub(super) fn execute(&mut self, scope: &Scope) -> Flow {
        if self.work.profile.is_some() {
            self.execute_profiled(scope)
        } else {
            self.run_ops(scope)
        }
    }

    #[cold]
    fn execute_profiled(&mut self, scope: &Scope) -> Flow {
        let is_nested = self.this() != EntityRef::NONE;
        let owner = scope.block.component;
        let outer = self.work.profile.as_mut().and_then(|profile| {
            profile.account(owner).blocks += 1;
            // A function's time is its caller's.
            if owner.is_none() && is_nested {
                None
            } else {
                profile.switch(owner)
            }
        });
        let outcome = self.run_ops(scope);
        if is_nested && outer.is_some() {
            self.account_to(outer);
        }
        outcome
    }

    #[inline(never)]
    fn run_ops(&mut self, scope: &Scope) -> Flow {
        let (block, steps) = (scope.block, &*self.layout.steps[scope.id.index()]);
        if block.component.is_some() {
            self.set(Reg::SELF, scope.at.entity.0);
        }
        let mut next = 0;
        loop {
            let here = self.hurry(steps, scope, next);
            if let Some(&Step::Call { leaf }) = steps.get(here) {
                self.call_leaf(
                    &self.layout.leaf_calls[leaf as usize],
                    scope.at,
                    &block.spans[here],
                )?;
                next = here + 1;
                continue;
            }
            next = match block.ops.get(here) {
                None => return Ok(()),
                Some(Op::Act(action)) => self
                    .act(action, scope, &block.spans[here])
                    .map(|()| here + 1)?,
                Some(op) => self.compute(op, scope, here)?,
            };
        }
    }

    /// Runs one op in full, and gives the position of the next.
    ///
    /// Actions are left to the caller, so that this large frame is not on the stack while they nest.
    #[inline(never)]
    fn compute(&mut self, op: &Op, scope: &Scope, here: usize) -> Flow<usize> {
        let Scope {
            block,
            at,
            telegram,
            ..
        } = *scope;
        let registers = self.registers;
        let get = |register: Reg| registers[register.index()].get();
        let set = |register: Reg, word: Word| registers[register.index()].set(word);
        let span = || &block.spans[here];
        let mut next = here + 1;
        match *op {
            Op::Copy { to, from } => set(to, get(from)),
            Op::Unary { op, to, a } => match op.apply(get(a)) {
                Ok(word) => set(to, word),
                Err(why) => return Err(self.fault(span(), why.message())),
            },
            Op::Binary { op, to, a, b } => match op.apply(get(a), get(b)) {
                Ok(word) => set(to, word),
                Err(why) => return Err(self.fault(span(), why.message())),
            },
            Op::Jump { target } => next = target as usize,
            Op::Branch {
                condition,
                when,
                target,
            } => {
                if (get(condition) != 0) == when {
                    next = target as usize;
                }
            }
            Op::Repeat { target } => {
                self.charge(1, span())?;
                next = target as usize;
            }
            Op::Return => next = block.ops.len(),
            Op::Require {
                condition,
                otherwise,
            } => {
                if get(condition) == 0 {
                    return Err(self.fault(span(), otherwise));
                }
            }
            Op::Finite { value, field } => {
                if !f64::from_bits(get(value)).is_finite() {
                    return Err(self.not_finite(field, span()));
                }
            }
            Op::Load { to, column } => set(to, self.state.store.word(column, at.row)),
            Op::Store {
                column,
                from,
                finite,
            } => {
                self.store(column, at.row, get(from), finite, span)?;
            }
            Op::LoadGlobal { to, column } => set(to, self.state.store.word(column, 0)),
            Op::StoreGlobal {
                column,
                from,
                finite,
            } => {
                self.store(column, 0, get(from), finite, span)?;
            }
            Op::LoadOf { to, entity, column } => {
                let row = self.row_for(EntityRef(get(entity)), column, span)?;
                set(to, self.state.store.word(column, row));
            }
            Op::StoreOf {
                entity,
                column,
                from,
                finite,
            } => {
                let entity = EntityRef(get(entity));
                let row = self.row_for(entity, column, span)?;
                self.store(column, row, get(from), finite, span)?;
                self.wrote(entity, self.layout.columns[column.index()].field);
            }
            Op::LoadMessage { to, cell } => {
                set(
                    to,
                    telegram.map_or(0, |telegram| telegram.payload.words()[cell as usize]),
                );
            }
            Op::Sender { to } => set(to, telegram.map_or(0, |telegram| telegram.sender.0)),
            Op::Live { to, entity } => set(to, self.state.entities.live(EntityRef(get(entity))).0),
            Op::Has {
                to,
                entity,
                component,
            } => {
                let at = self.state.store.instance(EntityRef(get(entity)), component);
                set(to, at.is_some().into());
            }
            Op::Is {
                to,
                entity,
                component,
                state,
            } => {
                let at = self.instance(EntityRef(get(entity)), component, span())?;
                let chart = self.layout.chart(component);
                set(to, self.state.store.is_active(chart, at.row, state).into());
            }
            Op::IndexOf { to, entity } => {
                let entity = self.existing(EntityRef(get(entity)), "index", span())?;
                set(to, self.state.entities.status(entity).index.into());
            }
            Op::ParentOf { to, entity } => {
                let entity = self.existing(EntityRef(get(entity)), "parent", span())?;
                set(to, self.state.entities.parent(entity).0);
            }
            Op::Member { to, group, index } => match group.member(get(index) as i64) {
                Some(member) => set(to, member.0),
                None => {
                    return Err(self.no_index(get(index) as i64, group.count as usize, span()));
                }
            },
            Op::Act(_) => {}
        }
        Ok(next)
    }

    #[inline(always)]
    fn store<'s>(
        &mut self,
        column: Column,
        row: u32,
        word: Word,
        finite: bool,
        span: impl FnOnce() -> &'s Span,
    ) -> Flow {
        if finite && !f64::from_bits(word).is_finite() {
            return Err(self.not_finite(self.layout.columns[column.index()].field, span()));
        }
        *self.state.store.word_mut(column, row) = word;
        Ok(())
    }

    #[inline(always)]
    fn row_for<'s>(
        &mut self,
        entity: EntityRef,
        column: Column,
        span: impl FnOnce() -> &'s Span,
    ) -> Flow<u32> {
        let component = self.layout.columns[column.index()].component;
        let row = self.state.store.tables[component.index()].row(entity);
        row.ok_or_else(|| self.missing(entity, component, span()))
    }
}
