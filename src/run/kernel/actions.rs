//! The few actions that a kernel can do: calls, draws and delayed telegrams.

use super::blocks::{Attempt, Builder, Path};
use super::graph::NEVER;
use super::{Node, NodeId, Posting};
use crate::diagnostic::Span;
use crate::program::{Action, Binary, Block, Builtin, Callee, FieldId, Reg, Route, Send, Var};
use crate::run::Payload;
use crate::value::Scalar;

/// How deep the calls in one kernel may nest.
const MOST_CALLS: usize = 8;

impl Builder<'_> {
    pub(super) fn action(
        &mut self,
        action: &Action,
        block: &Block,
        span: Span,
        path: &mut Path,
    ) -> Attempt {
        Err(match action {
            Action::Call { callee, args, to } => return self.call(*callee, args, *to, path),
            Action::Send(send) => return self.post(send, block, span, path),
            Action::Builtin {
                builtin: builtin @ (Builtin::Random | Builtin::Chance),
                args,
                to,
            } => {
                return self.draw(*builtin, args, *to, path);
            }
            Action::Builtin {
                builtin: Builtin::Print,
                ..
            } => "prints",
            Action::Builtin { builtin, .. } if builtin.changes_world() => {
                "changes the tree or a timer"
            }
            Action::Builtin {
                builtin: Builtin::Pending | Builtin::Remaining,
                ..
            } => "reads a timer",
            Action::Move { .. }
            | Action::Load { .. }
            | Action::Edit { .. }
            | Action::Builtin { .. }
            | Action::Format { .. } => "uses text, a list or a map",
            Action::Command { .. } => "queues a command",
            Action::Schedule { .. } | Action::Cancel { .. } => "sets or cancels a timer",
            Action::Goto(_) => "changes state",
            Action::Listen { .. } | Action::Observe { .. } => "changes a subscription",
            Action::Attach { .. } | Action::Detach { .. } => "attaches or detaches",
            Action::Spawn { .. } | Action::Despawn { .. } => "spawns or despawns",
        })
    }

    /// The words of some values, in order.
    fn words(&mut self, vars: &[Var], path: &Path) -> Attempt<Vec<NodeId>> {
        if vars.iter().any(|var| !matches!(var, Var::Words(..))) {
            return Err("uses text, a list or a map");
        }
        Ok(vars
            .iter()
            .flat_map(|var| var.registers())
            .map(|register| self.get(path, register))
            .collect())
    }

    fn call(&mut self, callee: Callee, args: &[Var], to: Option<Var>, path: &mut Path) -> Attempt {
        let (entity, function) = match callee {
            Callee::Direct(function) => (self.this, &self.program[function]),
            Callee::Of(entity, function) => (self.get(path, entity), &self.program[function]),
            Callee::Value(_) | Callee::Print => return Err("calls a `fn` value"),
        };
        let body = &self.program[function.body];
        if function.host {
            return Err("calls a host function");
        } else if entity != self.own && body.changes_world {
            return Err("calls a method that changes another entity");
        } else if self.calls.contains(&function.body) || self.calls.len() == MOST_CALLS {
            return Err("nests its calls too deep");
        }
        let args = self.words(args, path)?;
        if let Some(component) = function.component {
            self.require(entity, component, path.mask);
        }
        let mut inside = path.clone();
        inside.registers.extend(
            body.params
                .iter()
                .flat_map(|param| param.registers())
                .zip(args),
        );
        self.calls.push(function.body);
        self.kernel.depth = self.kernel.depth.max(self.calls.len());
        let outer = std::mem::replace(&mut self.this, entity);
        let returned = self.follow(function.body, inside);
        self.this = outer;
        self.calls.pop();
        let Some(returned) = returned else {
            path.mask = NEVER;
            return Ok(());
        };
        let result = self.words(body.result.as_slice(), &returned)?;
        path.registers
            .extend(to.into_iter().flat_map(Var::registers).zip(result));
        (path.mask, path.written) = (returned.mask, returned.written);
        Ok(())
    }

    fn draw(
        &mut self,
        builtin: Builtin,
        args: &[Var],
        to: Option<Var>,
        path: &mut Path,
    ) -> Attempt {
        if self.this != self.own {
            return Err("draws another entity's random numbers");
        }
        let scalar = match args.first() {
            Some(&Var::Words(_, scalar)) => scalar,
            _ => Scalar::Float,
        };
        let words = self.words(args, path)?;
        let (arity, args) = (
            words.len(),
            [0, 1].map(|at| words.get(at).copied().unwrap_or(NEVER)),
        );
        let drawn = self.graph.add(Node::Draw {
            builtin,
            args,
            arity,
            scalar,
            mask: path.mask,
        });
        self.kernel.draws = true;
        path.registers
            .extend(to.into_iter().flat_map(Var::registers).zip([drawn]));
        Ok(())
    }

    /// A delayed telegram has no effect but to be queued, which can wait for the lane's place.
    fn post(&mut self, send: &Send, block: &Block, span: Span, path: &mut Path) -> Attempt {
        let (Route::Direct(to), Some(after), None) = (send.route, send.after, send.to) else {
            return Err("sends a telegram");
        };
        let has_range =
            |id: FieldId| self.program[id].min.is_some() || self.program[id].max.is_some();
        if !Payload::fits_inline(&self.program[send.message])
            || send.fields.iter().any(|field| has_range(field.0))
        {
            return Err("sends a telegram with large or ranged fields");
        }
        let mask = path.mask;
        let mut words = vec![NEVER; self.program[send.message].words as usize];
        for &(field, var) in &send.fields {
            let field = &self.program[field];
            for (cell, value) in (field.cell as usize..).zip(self.words(&[var], path)?) {
                words[cell] = value;
                if field.ty.holds_floats() {
                    self.graph.add(Node::Finite { value, mask });
                }
            }
        }
        let (to, delay, now) = (
            self.get(path, to),
            self.get(path, after),
            self.get(path, Reg::TIME),
        );
        let is_immediate = self.graph.binary(Binary::AtMostInt, delay, NEVER, mask);
        let immediate = self.graph.and(mask, is_immediate);
        self.graph.add(Node::Bail { mask: immediate });
        let due = self.graph.binary(Binary::AddInt, now, delay, mask);
        // A function sends as nobody.
        let sender = block.component.map_or(NEVER, |_| self.own);
        let (message, receipt) = (send.message, send.receipt);
        self.kernel.postings.push(Posting {
            mask,
            message,
            to,
            due,
            words,
            sender,
            receipt,
            span,
        });
        Ok(())
    }
}
