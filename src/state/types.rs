//! The table of types, which says how each is laid out in words.

use std::collections::HashMap;
use std::ops::Index;

use crate::program::Program;
use crate::value::{RecordId, Scalar, Type, id};

/// A map keyed by an enum is an array, if one word has a bit for each key.
const MOST_ARRAY_KEYS: usize = 64;

id! {
    /// An entry of [`Types`].
    TypeId
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Scalar(Scalar),
    Text,
    List(TypeId),
    /// An entry for each value of an enum, and a bit for each that is a key.
    ArrayMap {
        key: TypeId,
        value: TypeId,
        keys: usize,
    },
    /// Each entry is a hash (0 if it is empty), a key and a value.
    HashMap {
        key: TypeId,
        value: TypeId,
        /// The type of its list of keys.
        key_list: TypeId,
    },
    /// Values side by side: the fields of a record or a telegram, or the arguments of a call.
    Tuple(Option<RecordId>, Box<[TypeId]>),
}

#[derive(Clone, Debug)]
pub(crate) struct TypeInfo {
    pub kind: Kind,
    /// The words of one value. That of an object is its handle.
    pub width: usize,
    /// For an object: the words of one entry, and which of them are handles.
    pub stride: usize,
    pub handles: Box<[usize]>,
}

impl TypeInfo {
    #[inline]
    pub fn is_object(&self) -> bool {
        !matches!(self.kind, Kind::Scalar(_))
    }

    #[inline]
    pub fn is_keyed_by_entity(&self) -> bool {
        matches!(
            self.kind,
            Kind::HashMap {
                key: Types::ENTITY,
                ..
            }
        )
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Types {
    all: Vec<TypeInfo>,
    by_kind: HashMap<Kind, TypeId>,
    by_record: HashMap<RecordId, TypeId>,
}

impl Index<TypeId> for Types {
    type Output = TypeInfo;

    #[inline]
    fn index(&self, id: TypeId) -> &TypeInfo {
        &self.all[id.index()]
    }
}

impl Types {
    pub const TEXT: TypeId = TypeId(0);
    pub const ENTITY: TypeId = TypeId(1);
    pub const ENTITY_LIST: TypeId = TypeId(2);

    pub fn new() -> Types {
        let mut types = Types {
            all: Vec::new(),
            by_kind: HashMap::new(),
            by_record: HashMap::new(),
        };
        types.add(Kind::Text);
        let entity = types.add(Kind::Scalar(Scalar::Entity));
        types.add(Kind::List(entity));
        types
    }

    pub fn intern(&mut self, ty: &Type, program: &Program) -> TypeId {
        let kind = match ty {
            Type::List(element) => Kind::List(self.intern(element, program)),
            Type::Map(written, value) => {
                let (key, value) = (self.intern(written, program), self.intern(value, program));
                match written.enumeration() {
                    Some(id) if program[id].values.len() <= MOST_ARRAY_KEYS => {
                        let keys = program[id].values.len();
                        Kind::ArrayMap { key, value, keys }
                    }
                    _ => Kind::HashMap {
                        key,
                        value,
                        key_list: self.add(Kind::List(key)),
                    },
                }
            }
            Type::Record(id) => return self.record(*id, program),
            _ => ty.scalar().map_or(Kind::Text, Kind::Scalar),
        };
        self.add(kind)
    }

    fn record(&mut self, id: RecordId, program: &Program) -> TypeId {
        if let Some(&known) = self.by_record.get(&id) {
            return known;
        }
        let fields = program[id].fields.ids();
        let members = fields.map(|field| self.intern(&program[field].ty, program));
        let members = members.collect();
        let ty = self.add(Kind::Tuple(Some(id), members));
        self.by_record.insert(id, ty);
        ty
    }

    pub fn tuple<'t>(
        &mut self,
        members: impl IntoIterator<Item = &'t Type>,
        program: &Program,
    ) -> TypeId {
        let members = members.into_iter().map(|ty| self.intern(ty, program));
        let members = members.collect();
        self.add(Kind::Tuple(None, members))
    }

    /// The members of a tuple, each with the position of its first word.
    pub fn members(&self, tuple: TypeId) -> impl Iterator<Item = (TypeId, usize)> {
        let members = match &self[tuple].kind {
            Kind::Tuple(_, members) => &members[..],
            _ => &[],
        };
        self.side_by_side(members, 0)
    }

    fn side_by_side(
        &self,
        members: &[TypeId],
        first: usize,
    ) -> impl Iterator<Item = (TypeId, usize)> {
        members.iter().scan(first, |next, &id| {
            Some((id, std::mem::replace(next, *next + self[id].width)))
        })
    }

    fn add(&mut self, kind: Kind) -> TypeId {
        if let Some(&known) = self.by_kind.get(&kind) {
            return known;
        }
        let (first, members): (usize, &[TypeId]) = match &kind {
            Kind::Scalar(_) | Kind::Text => (0, &[]),
            Kind::List(value) | Kind::ArrayMap { value, .. } => (0, &[*value]),
            Kind::HashMap { key, value, .. } => (1, &[*key, *value]),
            Kind::Tuple(_, members) => (0, members),
        };
        let objects = self.side_by_side(members, first);
        let objects = objects.filter(|(id, _)| self[*id].is_object());
        let info = TypeInfo {
            width: match kind {
                Kind::Scalar(scalar) => scalar.width(),
                _ => 1,
            },
            stride: first + members.iter().map(|&id| self[id].width).sum::<usize>(),
            handles: objects.map(|(_, offset)| offset).collect(),
            kind: kind.clone(),
        };
        self.all.push(info);
        let id = TypeId::from(self.all.len() - 1);
        self.by_kind.insert(kind, id);
        id
    }
}
