//! The trace, and which of its lines is behind what happens now.

use super::{Flow, Machine};
use crate::diagnostic::{Span, one_line};
use crate::run::{Cause, Happening, Output, Subject, TraceEntry, TraceKind, View};
use crate::value::EntityRef;

impl Machine<'_> {
    /// Adds a line to the trace, if there is one. It is the cause of what follows.
    #[inline]
    pub(super) fn trace(
        &mut self,
        kind: TraceKind,
        entity: EntityRef,
        span: &Span,
        text: impl FnOnce(View) -> String,
    ) -> Flow {
        self.trace_about(kind, entity, span, |view| (text(view), Subject::Nothing))
    }

    #[inline]
    pub(super) fn trace_about(
        &mut self,
        kind: TraceKind,
        entity: EntityRef,
        span: &Span,
        describe: impl FnOnce(View) -> (String, Subject),
    ) -> Flow {
        if self.state.outbox.tracing {
            self.cause =
                self.record(Happening::Traced(kind), entity, span, describe(self.view()))?;
        }
        Ok(())
    }

    /// Adds a line that is only a link, if those are wanted.
    #[inline]
    pub fn link(
        &mut self,
        happening: Happening,
        entity: EntityRef,
        span: &Span,
        describe: impl FnOnce(View) -> (String, Subject),
    ) -> Flow<Cause> {
        match self.state.outbox.linking {
            true => self.record(happening, entity, span, describe(self.view())),
            false => Ok(Cause::default()),
        }
    }

    /// Goes on from an earlier line, if one is known.
    #[inline]
    pub fn follow_from(&mut self, cause: Cause) {
        if cause != Cause::default() {
            self.cause = cause;
        }
    }

    #[cold]
    fn record(
        &mut self,
        happening: Happening,
        entity: EntityRef,
        span: &Span,
        (text, subject): (String, Subject),
    ) -> Flow<Cause> {
        let outbox = &mut self.state.outbox;
        outbox.lines = outbox.lines.saturating_add(outbox.linking.into());
        let id = Cause(outbox.lines);
        let entry = TraceEntry {
            happening,
            id,
            cause: self.cause,
            subject,
            frame: self.state.frame,
            entity: self.name_if_any(entity),
            text: one_line(&text),
            span: *span,
        };
        self.emit(Output::Trace(Box::new(entry)), span).map(|()| id)
    }
}
