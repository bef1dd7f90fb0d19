//! The values that serde sees as a few numbers: vectors, durations, entities and timers.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::SeqDeserializer;

use super::misfit::Misfit;
use super::probe;
use super::reader::Reader;
use super::slot::{Atom, Kind, Never, Open, Slot};
use crate::api::Error;
use crate::value::Word;

/// No such value has more.
const MOST: usize = 6;

pub(super) const AXES: &[&str] = &["x", "y", "z"];

/// They may come in order, or by name.
pub(super) struct Parts {
    names: &'static [&'static str],
    are_floats: bool,
    words: [Word; MOST],
    /// A bit for each that has come.
    given: u8,
    next: usize,
}

fn misshapen() -> Error {
    Error::wrong_type("this has other parts than its type")
}

impl Parts {
    #[inline]
    pub fn of_vector(width: usize) -> Parts {
        Parts {
            names: &AXES[..width],
            are_floats: true,
            words: [0; MOST],
            given: 0,
            next: 0,
        }
    }

    /// For a struct of whole numbers.
    #[inline]
    pub fn of<T: DeserializeOwned>() -> Parts {
        Parts {
            names: probe::field_names::<T>(),
            are_floats: false,
            ..Parts::of_vector(0)
        }
    }

    #[inline]
    pub fn split<T: Serialize + DeserializeOwned>(whole: &T) -> Result<Parts, Error> {
        Parts::of::<T>().fill(whole)
    }

    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, Reader<'static>)> {
        let numbers = self.words.iter().map(|&word| Reader::Unsigned(word));
        self.names.iter().copied().zip(numbers)
    }

    #[inline]
    pub fn join<T: DeserializeOwned>(&self) -> Option<T> {
        let numbers = self.entries().map(|(_, number)| number);
        T::deserialize(SeqDeserializer::<_, Misfit>::new(numbers)).ok()
    }

    #[inline]
    pub fn floats<const N: usize>(&self) -> [f64; N] {
        std::array::from_fn(|at| f64::from_bits(self.words[at]))
    }
}

impl Slot for Parts {
    type Filled = Parts;
    type Open = Parts;

    fn atom(self, _: Atom) -> Result<Parts, Error> {
        Err(misshapen())
    }

    #[inline]
    fn open(self, _: Kind) -> Result<Parts, Error> {
        Ok(self)
    }
}

impl Open for Parts {
    type Filled = Parts;

    #[inline]
    fn name(&mut self, name: &str) -> Result<(), Error> {
        if self.names.get(self.next) != Some(&name) {
            let at = self.names.iter().position(|&part| part == name);
            self.next = at.ok_or_else(misshapen)?;
        }
        Ok(())
    }

    #[inline]
    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        if self.next >= self.names.len().min(MOST) {
            return Err(misshapen());
        }
        let is_float = self.are_floats;
        self.words[self.next] = Part { is_float }.fill(value)?;
        self.given |= 1 << self.next;
        self.next += 1;
        Ok(())
    }

    #[inline]
    fn close(self) -> Result<Parts, Error> {
        let is_whole = self.given.count_ones() as usize == self.names.len();
        is_whole.then_some(self).ok_or_else(misshapen)
    }
}

struct Part {
    is_float: bool,
}

impl Slot for Part {
    type Filled = Word;
    type Open = Never<Word>;

    #[inline]
    fn atom(self, atom: Atom) -> Result<Word, Error> {
        let word = match (atom, self.is_float) {
            (Atom::Int(number), false) => Word::try_from(number).ok(),
            (_, false) => None,
            (_, true) => float(atom).map(f64::to_bits),
        };
        word.ok_or_else(misshapen)
    }

    fn open(self, _: Kind) -> Result<Never<Word>, Error> {
        Err(misshapen())
    }
}

/// The float that an atom stands for, if any.
#[inline]
pub(super) fn float(atom: Atom) -> Option<f64> {
    match atom {
        Atom::Float(number) => Some(number),
        Atom::Int(number) => Some(number as f64),
        // This is what JSON makes of a float that is not finite.
        Atom::Nothing => Some(f64::NAN),
        _ => None,
    }
}
