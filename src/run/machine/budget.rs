//! The limits on steps, depth and memory.

use super::{Flow, Machine, Stop};
use crate::diagnostic::Span;
use crate::run::state::Meter;

/// Shared values make an exact running total costly. So growth is only added up, and the world is
/// measured when the sum passes the limit.
#[derive(Default)]
pub(super) struct Memory {
    at_most: u64,
    /// Keeps a world that stays just under the limit from being measured at every step.
    next_measure: u64,
}

impl Machine<'_> {
    /// Counts steps against this frame's allowance.
    #[inline]
    pub fn charge(&mut self, steps: usize, span: &Span) -> Flow {
        self.steps_left = self.steps_left.saturating_sub_unsigned(steps as u64);
        if self.steps_left < 0 {
            Err(self.out_of_steps(span))
        } else {
            Ok(())
        }
    }

    /// The most elements or bytes that may still be handled.
    pub(super) fn allowance(&self) -> usize {
        usize::try_from(self.steps_left.max(0)).unwrap_or(usize::MAX)
    }

    #[cold]
    pub(super) fn out_of_steps(&mut self, span: &Span) -> Stop {
        let limit = self.limits.steps_for(self.state.entities.count);
        self.halt(
            span,
            format!("passed the limit of {limit} steps in one frame"),
        )
    }

    /// Faults if no further turn or call may be opened.
    #[inline]
    pub(super) fn check_depth(&mut self, span: &Span) -> Flow {
        if self.depth < self.limits.call_depth {
            Ok(())
        } else {
            Err(self.too_deep(span))
        }
    }

    #[cold]
    fn too_deep(&mut self, span: &Span) -> Stop {
        let limit = self.limits.call_depth;
        self.fault(
            span,
            format!("passed the limit of {limit} nested turns and calls"),
        )
    }

    /// Notes growth that the next [`Machine::grow`] will judge, while a value is out of its place
    /// and could not be measured.
    #[inline]
    pub(super) fn grow_unchecked(&mut self, bytes: usize) {
        let memory = &mut self.work.memory;
        memory.at_most = memory.at_most.saturating_add(bytes as u64);
    }

    /// Notes that the world may hold this many more bytes.
    #[inline]
    pub fn grow(&mut self, bytes: usize, span: &Span) -> Flow {
        self.grow_unchecked(bytes);
        if self.work.memory.at_most <= self.limits.memory {
            Ok(())
        } else {
            self.measure(bytes, span)
        }
    }

    #[cold]
    fn measure(&mut self, coming: usize, span: &Span) -> Flow {
        if self.work.memory.at_most < self.work.memory.next_measure {
            return Ok(());
        }
        let mut meter = Meter::default();
        self.state.measure(&mut meter);
        self.work.measure(&mut meter);
        let (held, limit) = ((meter.bytes + coming) as u64, self.limits.memory);
        self.work.memory = Memory {
            at_most: held,
            next_measure: held + limit / 16,
        };
        if held > limit {
            return Err(self.halt(span, format!("passed the limit of {limit} bytes of memory")));
        }
        Ok(())
    }
}
