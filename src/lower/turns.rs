//! Code that gives another entity a turn by itself, for a telegram or a call, when that entity is
//! free and nobody is looking on. Every other case is left to the rules.

use super::{Lowerer, fields, statements};
use crate::program::MessageId;
use crate::run::Stop;
use crate::run::code::{Atom, Label, Op, Operand};
use crate::run::rules::turn;
use crate::value::{EntityRef, Type};

/// With more components than this that handle a message, the rules find an entity's own sooner.
const MOST_RECEIVERS: usize = 6;

/// Writes a turn and then jumps to `end`. Where the rules must decide, it goes on instead.
///
/// With `may_fault` the turn settles after a fault too, before the fault goes on outwards.
pub(super) fn take(
    lowerer: &mut Lowerer,
    entity: Atom,
    (may_fault, end): (bool, Label),
    write: impl FnOnce(&mut Lowerer),
) {
    let out = &mut lowerer.out;
    let (mark, refused, faulted) = (out.mark(), out.label(), out.label());
    let entity = out.register(entity);
    out.emit(Op::BeginTurn {
        entity,
        depth: out.depth,
        target: refused.0,
    });
    let outer = may_fault.then(|| out.begin_catch(faulted, false));
    write(lowerer);
    lowerer.out.rewind(mark);
    if let Some(outer) = outer {
        lowerer.out.end_catch(outer);
    }
    let target = end.0;
    lowerer.out.emit(Op::EndTurn { entity, target });
    finish(lowerer, Atom::Named(entity), None);
    lowerer.out.jump(end);
    if may_fault {
        lowerer.out.land(faulted);
        finish(lowerer, Atom::Named(entity), Some(Stop::Fault));
        // This is never reached. Going on instead would lead from a fault back into any loop around
        // the turn, and native code refuses a loop that forgets what was proved before it.
        statements::leave(lowerer, &[]);
    }
    lowerer.out.land(refused);
    lowerer.out.begin_rare();
}

fn finish(lowerer: &mut Lowerer, entity: Atom, stop: Option<Stop>) {
    lowerer.out.begin_rare();
    lowerer.out.depth += 1;
    lowerer.out.perform(&[entity], move |machine, args| {
        let [entity] = machine.arguments(args);
        turn::finish(machine, EntityRef(entity))?;
        stop.map_or(Ok(()), Err)
    });
    lowerer.out.depth -= 1;
}

/// Writes the delivery of a telegram as [`take`] does, unless its message does not suit that.
pub(super) fn deliver(
    lowerer: &mut Lowerer,
    (message, to): (MessageId, Atom),
    sender: Atom,
    values: &[(Operand, &Type)],
    end: Label,
) {
    let receivers = &lowerer.out.code.receivers[message.index()][0];
    if receivers.len() > MOST_RECEIVERS {
        return;
    }
    let functions = receivers.iter().map(|it| Some((it.component, it.single?)));
    let Some(functions) = functions.collect::<Option<Vec<_>>>() else {
        return;
    };
    let watched = lowerer.out.label();
    lowerer.out.emit(Op::JumpIfWatched {
        message,
        target: watched.0,
    });
    take(lowerer, to, (false, end), |lowerer| {
        let mut arguments = vec![None, Some(sender)];
        for (value, ty) in values {
            // A handler may write where an object was borrowed from.
            let value = lowerer.out.retain(value.shared(), ty);
            arguments.extend(value.atoms.into_iter().map(Some));
        }
        for (component, function) in functions {
            let (mark, lacks) = (lowerer.out.mark(), lowerer.out.label());
            let row = Atom::Named(fields::row(lowerer, (to, false), component, false));
            lowerer.out.jump_if(row, false, lacks);
            arguments[0] = Some(row);
            lowerer.out.call((function, false), to, &arguments, 1);
            lowerer.out.land(lacks);
            lowerer.out.rewind(mark);
        }
    });
    lowerer.out.land(watched);
    lowerer.out.begin_rare();
}
