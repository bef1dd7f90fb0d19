//! Where a value is while code is being written.

use super::Reg;
use crate::value::Word;

/// One word of a value. A constant gets a register only if an instruction comes to read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atom {
    Constant(Word),
    /// A local or a parameter.
    Named(Reg),
    /// A result that nothing else refers to, so the instruction that writes it may write elsewhere.
    Temporary(Reg),
}

impl Atom {
    pub const ZERO: Atom = Atom::Constant(0);
    pub const ONE: Atom = Atom::Constant(1);

    pub fn register(self) -> Option<Reg> {
        match self {
            Atom::Constant(_) => None,
            Atom::Named(reg) | Atom::Temporary(reg) => Some(reg),
        }
    }

    pub fn constant(self) -> Option<Word> {
        match self {
            Atom::Constant(word) => Some(word),
            Atom::Named(_) | Atom::Temporary(_) => None,
        }
    }

    /// The same word, for reading more than once.
    pub fn shared(self) -> Atom {
        self.register().map_or(self, Atom::Named)
    }
}

/// An evaluated expression. The words of a vector need not lie side by side.
#[derive(Clone, Debug, Default)]
pub(crate) struct Operand {
    pub atoms: Vec<Atom>,
    /// It is an object that this code counts as a holder of, and must release or pass on.
    /// Otherwise an object is borrowed from a local, a field or a constant.
    pub is_held: bool,
}

impl Operand {
    /// Consecutive registers that nothing else refers to.
    pub fn temporary(first: Reg, words: usize) -> Operand {
        (0..words)
            .map(|at| Atom::Temporary(first.plus(at)))
            .collect()
    }

    /// The same value, borrowed, for reading more than once.
    pub fn shared(&self) -> Operand {
        self.atoms.iter().map(|atom| atom.shared()).collect()
    }

    pub fn word(&self) -> Atom {
        self.atoms[0]
    }

    /// One part of a vector. A lone word stands for every part.
    pub fn part(&self, index: usize) -> Atom {
        match self.atoms[..] {
            [only] => only,
            _ => self.atoms[index],
        }
    }
}

impl From<Atom> for Operand {
    fn from(atom: Atom) -> Operand {
        [atom].into_iter().collect()
    }
}

impl FromIterator<Atom> for Operand {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Operand {
        Operand {
            atoms: atoms.into_iter().collect(),
            is_held: false,
        }
    }
}
