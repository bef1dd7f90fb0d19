//! Where values are kept, and the handing out of a block's registers.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::program::{Code, Reg, Slot, Var};
use crate::value::{Scalar, Type, Value, Word};

/// The most words that one value takes.
pub(super) const WIDEST: usize = 3;

/// One word of a value. A constant gets a register only if an op comes to read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Atom {
    Constant(Word),
    /// A local, or one of the machine's own registers.
    Named(Reg),
    /// A result that nothing else refers to, so the op that writes it may write elsewhere.
    Temporary(Reg),
}

impl Atom {
    pub const ZERO: Atom = Atom::Constant(0);

    pub fn register(self) -> Option<Reg> {
        match self {
            Atom::Constant(_) => None,
            Atom::Named(reg) | Atom::Temporary(reg) => Some(reg),
        }
    }
}

/// An evaluated expression. The words of a vector need not lie side by side.
#[derive(Clone, Copy, Debug)]
pub(super) enum Operand {
    Words(Scalar, [Atom; WIDEST]),
    Object(Var),
}

impl Operand {
    /// What an expression without a value gives. No sound tree reads it.
    pub const NOTHING: Operand = Operand::Words(Scalar::Int, [Atom::Named(Reg::SELF); WIDEST]);

    pub fn from_parts(scalar: Scalar, mut part: impl FnMut(usize) -> Atom) -> Operand {
        let mut atoms = [Atom::ZERO; WIDEST];
        for (index, atom) in atoms.iter_mut().enumerate().take(scalar.width()) {
            *atom = part(index);
        }
        Operand::Words(scalar, atoms)
    }

    pub fn single(scalar: Scalar, atom: Atom) -> Operand {
        Operand::from_parts(scalar, |_| atom)
    }

    pub fn named(var: Var) -> Operand {
        Operand::held_in(var, Atom::Named)
    }

    pub fn temporary(var: Var) -> Operand {
        Operand::held_in(var, Atom::Temporary)
    }

    fn held_in(var: Var, atom: fn(Reg) -> Atom) -> Operand {
        match var {
            Var::Words(reg, scalar) => Operand::from_parts(scalar, |part| atom(reg.plus(part))),
            object => Operand::Object(object),
        }
    }

    pub fn atoms(&self) -> &[Atom] {
        match self {
            Operand::Words(scalar, atoms) => &atoms[..scalar.width()],
            Operand::Object(_) => &[],
        }
    }

    /// One part of a vector. A lone word stands for every part.
    pub fn part(&self, index: usize) -> Atom {
        match self.atoms() {
            [only] => *only,
            atoms => atoms.get(index).copied().unwrap_or(Atom::ZERO),
        }
    }

    pub fn word(&self) -> Atom {
        self.part(0)
    }
}

/// Hands out registers from the end of the program's files, and takes them back as a stack.
pub(super) struct Registers<'a> {
    code: &'a mut Code,
    first_word: u32,
    first_object: u32,
    /// Each as its width and its first register. A slot has a width of zero.
    in_use: Vec<(usize, u32)>,
    /// By width.
    free: [Vec<u32>; WIDEST + 1],
    constants: BTreeMap<Vec<Word>, Reg>,
}

impl<'a> Registers<'a> {
    pub fn new(code: &'a mut Code) -> Self {
        Registers {
            first_word: code.words.len() as u32,
            first_object: code.objects,
            code,
            in_use: Vec::new(),
            free: Default::default(),
            constants: BTreeMap::new(),
        }
    }

    /// The words, and the slots, that have been handed out.
    pub fn ranges(&self) -> (Range<u32>, Range<u32>) {
        let words = self.first_word..self.code.words.len() as u32;
        (words, self.first_object..self.code.objects)
    }

    fn take(&mut self, width: usize) -> u32 {
        let first = match self.free[width].pop() {
            Some(first) => first,
            None if width == 0 => {
                self.code.objects += 1;
                self.code.objects - 1
            }
            None => self.append(&[0; WIDEST][..width]).0,
        };
        self.in_use.push((width, first));
        first
    }

    fn append(&mut self, words: &[Word]) -> Reg {
        let first = Reg::from(self.code.words.len());
        self.code.words.extend(words);
        first
    }

    pub fn words(&mut self, width: usize) -> Reg {
        Reg(self.take(width))
    }

    pub fn slot(&mut self) -> Slot {
        Slot(self.take(0))
    }

    pub fn local(&mut self, ty: &Type) -> Var {
        match ty.scalar() {
            Some(scalar) => Var::Words(self.words(scalar.width()), scalar),
            None => Var::Local(self.slot()),
        }
    }

    pub fn temporary(&mut self, ty: &Type) -> Var {
        match self.local(ty) {
            Var::Local(slot) => Var::Temporary(slot),
            words => words,
        }
    }

    pub fn mark(&self) -> usize {
        self.in_use.len()
    }

    /// Takes back all that has been handed out since the mark.
    pub fn release(&mut self, mark: usize) {
        for (width, first) in self.in_use.drain(mark..).rev() {
            self.free[width].push(first);
        }
    }

    /// Consecutive registers that hold these words for ever.
    pub fn constant_words(&mut self, words: &[Word]) -> Reg {
        if let Some(&reg) = self.constants.get(words) {
            return reg;
        }
        let reg = self.append(words);
        self.constants.insert(words.to_vec(), reg);
        reg
    }

    pub fn of(&mut self, atom: Atom) -> Reg {
        match atom {
            Atom::Constant(word) => self.constant_words(&[word]),
            Atom::Named(reg) | Atom::Temporary(reg) => reg,
        }
    }

    pub fn constant(&mut self, value: &Value, ty: &Type) -> Operand {
        if let Some(scalar) = ty.scalar() {
            return Operand::Words(scalar, value.words().map(Atom::Constant));
        }
        self.code.constants.push(value.clone());
        Operand::Object(Var::Constant(self.code.constants.len() as u32 - 1))
    }

    /// An operand's value, if it is known now.
    pub fn known(&self, operand: &Operand) -> Option<Value> {
        match *operand {
            Operand::Object(Var::Constant(at)) => self.code.constants.get(at as usize).cloned(),
            Operand::Object(_) => None,
            Operand::Words(scalar, atoms) => {
                let mut words = [0; WIDEST];
                for (word, atom) in words.iter_mut().zip(atoms) {
                    let Atom::Constant(known) = atom else {
                        return None;
                    };
                    *word = known;
                }
                Some(Value::from_words(scalar, |part| words[part]))
            }
        }
    }
}
