//! Calling functions and methods.

use super::scalar::Scope;
use super::{Flow, Machine};
use crate::diagnostic::Span;
use crate::program::{BlockId, Callee, ComponentId, Function, Reg, Var};
use crate::run::layout::LeafCall;
use crate::run::{Instance, TraceKind, View};
use crate::value::{EntityRef, FnRef, FunctionId, Scalar, Value};

/// A call's arguments: still in the caller's registers, or already values.
#[derive(Clone, Copy)]
enum Arguments<'v> {
    Registers(&'v [Var]),
    Values(&'v [Value]),
}

impl Machine<'_> {
    /// One component of an entity, or a fault.
    #[inline]
    pub(super) fn instance(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        span: &Span,
    ) -> Flow<Instance> {
        let at = self.state.store.instance(entity, component);
        at.ok_or_else(|| self.missing(entity, component, span))
    }

    /// The function that a callee names (`None` for `print`), and whose method it is.
    pub(super) fn resolve(
        &mut self,
        callee: Callee,
        span: &Span,
    ) -> Flow<(Option<FunctionId>, Option<Instance>)> {
        let (function, entity) = match callee {
            Callee::Print => return Ok((None, None)),
            Callee::Direct(function) => (function, self.this()),
            Callee::Of(entity, function) => (function, self.entity_in(entity)),
            Callee::Value(first) => match self.read(Var::Words(first, Scalar::Fn)) {
                Value::Fn(FnRef {
                    function: Some(function),
                    entity,
                }) => (function, entity),
                _ => return Err(self.fault(span, "cannot call `none`")),
            },
        };
        Ok((Some(function), self.receiver(function, entity, span)?))
    }

    fn receiver(
        &mut self,
        function: FunctionId,
        entity: EntityRef,
        span: &Span,
    ) -> Flow<Option<Instance>> {
        let component = self.program[function].component;
        component
            .map(|component| self.instance(entity, component, span))
            .transpose()
    }

    /// A call from the host, the terminal or the agenda. `entity` is ignored for a function.
    pub fn call(
        &mut self,
        function: FunctionId,
        entity: EntityRef,
        args: &[Value],
        span: &Span,
    ) -> Flow<Option<Value>> {
        self.trace(TraceKind::Call, entity, span, |view| {
            view.show_call(Some(function), args)
        })?;
        let at = self.receiver(function, entity, span)?;
        self.invoke(function, at, Arguments::Values(args), span)
    }

    /// A call in an action.
    #[inline]
    pub(super) fn call_from_code(
        &mut self,
        callee: Callee,
        args: &[Var],
        to: Option<Var>,
        scope: &Scope,
        span: &Span,
    ) -> Flow {
        if let Callee::Direct(function) = callee
            && let Function {
                host: false,
                body: id,
                ..
            } = self.program[function]
            && !self.work.running[id.index()]
            && self.layout.is_optimised
        {
            return self.call_plainly(id, args, to, scope.at, span);
        }
        self.call_in_full(callee, args, to, span)
    }

    #[inline(always)]
    pub(super) fn call_leaf(&mut self, call: &LeafCall, at: Instance, span: &Span) -> Flow {
        self.check_depth(span)?;
        self.charge(1, span)?;
        call.arguments
            .iter()
            .for_each(|&(to, from)| self.set(to, self.get(from)));
        self.execute(&Scope {
            id: call.body,
            block: &self.program[call.body],
            at,
            telegram: None,
        })?;
        call.results
            .iter()
            .for_each(|&(to, from)| self.set(to, self.get(from)));
        Ok(())
    }

    /// A function, or a method of the running component. The caller's entity is already busy if
    /// that could change it, so this is never a turn.
    fn call_plainly(
        &mut self,
        id: BlockId,
        args: &[Var],
        to: Option<Var>,
        at: Instance,
        span: &Span,
    ) -> Flow {
        self.check_depth(span)?;
        self.charge(1, span)?;
        let block = &self.program[id];
        let entered = self.enter_block(id);
        block
            .params
            .iter()
            .zip(args)
            .for_each(|(&param, &arg)| self.transfer(param, arg));
        self.depth += 1;
        let outcome = self.execute(&Scope {
            id,
            block,
            at,
            telegram: None,
        });
        self.depth -= 1;
        if let (Ok(()), Some(to), Some(result)) = (outcome, to, block.result) {
            self.transfer(to, result);
        }
        self.leave_block(entered);
        outcome
    }

    #[inline(never)]
    fn call_in_full(&mut self, callee: Callee, args: &[Var], to: Option<Var>, span: &Span) -> Flow {
        let (Some(function), at) = self.resolve(callee, span)? else {
            return args.iter().try_for_each(|&arg| {
                let value = self.read(arg);
                self.print(&value, span)
            });
        };
        let result = if self.program[function].host
            || self.work.running[self.program[function].body.index()]
        {
            // Its parameters may be the very registers that hold the arguments.
            let values: Vec<Value> = args.iter().map(|&arg| self.read(arg)).collect();
            self.invoke(function, at, Arguments::Values(&values), span)
        } else {
            self.invoke(function, at, Arguments::Registers(args), span)
        };
        // An entity in an update turn will not settle after it, and only calls that it makes on
        // itself are known to `Layout::stirs`.
        if let Some(at) = at
            && !matches!(callee, Callee::Direct(_) | Callee::Of(Reg::SELF, _))
            && self.layout.stirs[self.program[function].body.index()]
            && self.is_busy(at.entity)
        {
            self.wake(at.entity);
        }
        if let (Some(to), Some(value)) = (to, result?) {
            self.write(to, value);
        }
        Ok(())
    }

    fn invoke(
        &mut self,
        function: FunctionId,
        at: Option<Instance>,
        args: Arguments,
        span: &Span,
    ) -> Flow<Option<Value>> {
        self.check_depth(span)?;
        if let Some(at) = at
            && self.program[self.program[function].body].changes_world
            && !self.is_busy(at.entity)
        {
            let outer = self.cause;
            if self.depth > 0 {
                let name = |view: View| view.program.function_name(function);
                self.trace(TraceKind::Call, at.entity, span, name)?;
            }
            let result = self.turn(at.entity, span, |machine| {
                machine.run_body(function, at, args, span)
            });
            self.cause = outer;
            return result;
        }
        if let Some(at) = at.filter(|_| self.program[self.program[function].body].changes_world) {
            self.touch(at.entity);
        }
        self.charge(1, span)?;
        self.depth += 1;
        let result = self.run_body(function, at.unwrap_or_default(), args, span);
        self.depth -= 1;
        result
    }

    fn run_body(
        &mut self,
        id: FunctionId,
        at: Instance,
        args: Arguments,
        span: &Span,
    ) -> Flow<Option<Value>> {
        let function = &self.program[id];
        if let Arguments::Values(values) = args
            && function.host
            && self.host.supplies(id)
        {
            return self.call_host(id, values, span);
        }
        let block = &self.program[function.body];
        let entered = self.enter_block(function.body);
        match args {
            Arguments::Registers(args) => {
                block
                    .params
                    .iter()
                    .zip(args)
                    .for_each(|(&param, &arg)| self.transfer(param, arg));
            }
            Arguments::Values(values) => {
                block
                    .params
                    .iter()
                    .zip(values)
                    .for_each(|(&param, v)| self.write(param, v.clone()));
            }
        }
        let outcome = self.execute(&Scope {
            id: function.body,
            block,
            at,
            telegram: None,
        });
        let result = outcome.map(|()| block.result.map(|var| self.read(var)));
        self.leave_block(entered);
        result
    }

    fn call_host(
        &mut self,
        function: FunctionId,
        args: &[Value],
        span: &Span,
    ) -> Flow<Option<Value>> {
        let outcome = self.ask_host(|host, view| host.call(function, args, view));
        self.welcome(outcome.iter().flatten());
        outcome.map_err(|why| {
            let name = &self.program[function].declared.name;
            self.fault(span, format!("`{name}` failed: {why}"))
        })
    }
}
