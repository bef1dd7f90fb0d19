//! Code for `time` and `dt`. While all clocks agree, each is a word at a fixed address.

use super::Lowerer;
use crate::run::code::{Atom, Reg};
use crate::state::{State, fixed};
use crate::value::{EntityRef, Word};

pub(super) fn time(lowerer: &mut Lowerer) -> Atom {
    read(
        lowerer,
        [fixed::TIME, fixed::TIME_DIFFERS],
        |state, entity| state.time_of(entity) as Word,
    )
}

pub(super) fn dt(lowerer: &mut Lowerer) -> Atom {
    if lowerer.has_dt && lowerer.out.this == Reg::THIS {
        return Atom::Named(Reg::DT);
    }
    read(lowerer, [fixed::DT, fixed::DT_DIFFERS], |state, entity| {
        state.dt(state.clock_of(entity).rate)
    })
}

fn read(
    lowerer: &mut Lowerer,
    [shared, differs]: [usize; 2],
    own: fn(&State, EntityRef) -> Word,
) -> Atom {
    let out = &mut lowerer.out;
    let (result, end) = (out.allocate(1), out.label());
    let mark = out.mark();
    let word = out.load(Atom::ZERO, shared);
    out.assign(result, word);
    let differs = out.load(Atom::ZERO, differs);
    out.jump_if(differs, false, end);
    out.begin_rare();
    let word = out.ask(&[], move |machine, _| Ok(own(machine.state, machine.this)));
    out.assign(result, word);
    out.land(end);
    out.rewind(mark);
    Atom::Temporary(result)
}
