//! A hash of a program's rules, which is the same however they were written.
//!
//! Every type is taken apart by a full pattern, so a new field or variant does not compile until it
//! is said here whether it counts. An ID stands for the name of what it leads to, or else for the
//! thing itself, because the numbers shift with tests and with the order of reading.

mod actions;
mod declarations;
mod values;

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::Arc;

use xxhash_rust::xxh64::xxh64;

use super::Program;
use crate::diagnostic::Span;

impl Program {
    /// `commands` holds the words of each of its commands, since only `line/` can split those.
    pub fn digest(&self, commands: &[Vec<String>]) -> u64 {
        let mut digest = Digest {
            program: self,
            bytes: Vec::new(),
            known: HashMap::new(),
            shows_prefab_order: false,
        };
        digest.hash_of(|digest| {
            self.count(digest);
            commands.count(digest);
            if digest.shows_prefab_order {
                self.prefab_values.values.count(digest);
            }
        })
    }
}

/// Something that is a part of the rules.
trait Counts {
    /// What it writes never starts with all that another value of its type writes.
    fn count(&self, digest: &mut Digest);
}

struct Digest<'a> {
    program: &'a Program,
    /// What has been written for each of the hashes that are being made, the outermost first.
    bytes: Vec<u8>,
    /// The hashes of what may be reached many times, by its type and address.
    known: HashMap<(TypeId, usize), u64>,
    /// A map has prefabs for keys, and so lists them as they are declared.
    shows_prefab_order: bool,
}

impl Digest<'_> {
    fn word(&mut self, word: u64) {
        self.bytes.extend(word.to_le_bytes());
    }

    fn hash_of(&mut self, write: impl FnOnce(&mut Self)) -> u64 {
        let start = self.bytes.len();
        write(self);
        let hash = xxh64(&self.bytes[start..], 0);
        self.bytes.truncate(start);
        hash
    }

    /// Counts something that the program holds, and reads it only the first time.
    fn shared<T: Counts + ?Sized + 'static>(&mut self, item: &T) {
        let address = std::ptr::from_ref(item).cast::<u8>().addr();
        let key = (TypeId::of::<T>(), address);
        let known = self.known.get(&key).copied();
        let hash = known.unwrap_or_else(|| self.hash_of(|digest| item.count(digest)));
        self.known.insert(key, hash);
        self.word(hash);
    }

    fn in_order<T: Counts>(&mut self, items: impl ExactSizeIterator<Item = T>) {
        items.len().count(self);
        items.for_each(|item| item.count(self));
    }

    fn in_any_order<T: Counts>(&mut self, items: &[T]) {
        let hash = |item: &T| self.hash_of(|digest| item.count(digest));
        let mut hashes: Vec<u64> = items.iter().map(hash).collect();
        hashes.sort_unstable();
        hashes.count(self);
    }
}

/// Lists all the fields of structs: those that count, then the lists whose order does not, and then
/// those that do not count at all.
macro_rules! structs {
    ($($name:ident {
        $($field:ident),* $(; in any order: $($set:ident),*)? $(; not: $($other:ident),*)?
    })*) => {$(
        impl Counts for $name {
            fn count(&self, digest: &mut Digest) {
                let $name { $($field,)* $($($set,)*)? $($($other: _,)*)? } = self;
                $($field.count(digest);)*
                $($(digest.in_any_order($set);)*)?
            }
        }
    )*};
}
use structs;

/// Lists all the variants of enums, with all that each holds.
macro_rules! enums {
    ($($name:ident $(<$parameter:ident>)? {
        $($variant:ident $(($($part:ident),*))? $({ $($field:ident),* })?),*
    })*) => {$(
        impl$(<$parameter: Counts>)? Counts for $name$(<$parameter>)? {
            fn count(&self, digest: &mut Digest) {
                match self {$(
                    $name::$variant $(($($part),*))? $({ $($field),* })? => {
                        stringify!($variant).count(digest);
                        $($($part.count(digest);)*)?
                        $($($field.count(digest);)*)?
                    }
                )*}
            }
        }
    )*};
}
use enums;

/// Says what stands for a value of each of some types. It may read the program.
macro_rules! stand_ins {
    ($program:ident; $($value:ident: $name:ty => $stand_in:expr,)*) => {$(
        impl Counts for $name {
            fn count(&self, digest: &mut Digest) {
                let ($value, $program) = (*self, digest.program);
                $stand_in.count(digest);
            }
        }
    )*};
}
use stand_ins;

impl Counts for u64 {
    fn count(&self, digest: &mut Digest) {
        digest.word(*self);
    }
}

stand_ins! {
    _program;
    flag: bool => u64::from(flag),
    number: u32 => u64::from(number),
    number: usize => number as u64,
    number: i64 => number as u64,
    // The bits of a NaN differ between platforms.
    number: f64 => (!number.is_nan()).then_some(number.to_bits()),
}

/// No place counts.
impl Counts for Span {
    fn count(&self, _: &mut Digest) {}
}

impl Counts for str {
    fn count(&self, digest: &mut Digest) {
        self.len().count(digest);
        digest.bytes.extend(self.as_bytes());
    }
}

impl Counts for String {
    fn count(&self, digest: &mut Digest) {
        self.as_str().count(digest);
    }
}

impl<T: Counts> Counts for [T] {
    fn count(&self, digest: &mut Digest) {
        digest.in_order(self.iter());
    }
}

impl<T: Counts> Counts for Vec<T> {
    fn count(&self, digest: &mut Digest) {
        self.as_slice().count(digest);
    }
}

impl<A: Counts, B: Counts> Counts for (A, B) {
    fn count(&self, digest: &mut Digest) {
        self.0.count(digest);
        self.1.count(digest);
    }
}

impl<T: Counts + ?Sized> Counts for &T {
    fn count(&self, digest: &mut Digest) {
        T::count(self, digest);
    }
}

impl<T: Counts> Counts for Box<T> {
    fn count(&self, digest: &mut Digest) {
        T::count(self, digest);
    }
}

impl<T: Counts + ?Sized + 'static> Counts for Arc<T> {
    fn count(&self, digest: &mut Digest) {
        digest.shared::<T>(self);
    }
}

/// Something of the program's that many may lead to.
struct Shared<'a, T>(&'a T);

impl<T: Counts + 'static> Counts for Shared<'_, T> {
    fn count(&self, digest: &mut Digest) {
        digest.shared(self.0);
    }
}

enums! {
    Option<T> { None, Some(value) }
}
