//! What has been worked out about one program, when it was first needed.

use std::any::TypeId;
use std::sync::{Arc, OnceLock};

use crate::api::convert::fit::Plan;
use crate::api::scope::Scope;
use crate::api::{Error, ValueType};
use crate::program::{FieldId, MessageId, Program};

#[derive(Default)]
pub(in crate::api) struct Checks {
    fields: Plans,
    pub(super) components: Plans,
    pub(super) messages: Plans,
    pub(super) prefabs: Plans,
    pub(super) functions: Plans,
    first_states: OnceLock<Vec<u32>>,
    headings: OnceLock<Vec<Heading>>,
}

/// The names of a message and of its fields, which its telegrams share.
#[derive(Clone)]
pub(in crate::api) struct Heading {
    pub message: Arc<str>,
    pub fields: Arc<[String]>,
}

impl Checks {
    /// The states of all components are counted together. This has where each component's begin.
    #[inline]
    pub fn first_states(&self, program: &Program) -> &[u32] {
        self.first_states.get_or_init(|| {
            let counts = program.components.iter().map(|it| it.states.len() as u32);
            let start = |next: &mut u32, count| Some(std::mem::replace(next, *next + count));
            counts.chain([0]).scan(0, start).collect()
        })
    }

    pub fn heading(&self, program: &Program, id: MessageId) -> &Heading {
        let headings = self.headings.get_or_init(|| {
            let headings = program.messages.iter().map(|message| Heading {
                message: message.declared.name.as_str().into(),
                fields: message.fields.names().map(str::to_owned).collect(),
            });
            headings.collect()
        });
        &headings[id.index()]
    }
}

/// For each declaration of one kind, the Rust types that have been found to fit it. Threads that
/// share a view add to it without a lock.
#[derive(Default)]
pub(super) struct Plans(OnceLock<Box<[Chain]>>);

type Chain = OnceLock<Box<Link>>;

struct Link {
    rust: TypeId,
    plan: Plan,
    next: Chain,
}

impl Plans {
    /// That of `T` for the declaration at a position among `count`.
    #[inline]
    pub fn get_or_check<T: 'static>(
        &self,
        (at, count): (usize, usize),
        check: impl Fn() -> Result<Plan, Error>,
    ) -> Result<&Plan, Error> {
        let chains = (self.0).get_or_init(|| (0..count).map(|_| Chain::new()).collect());
        let (rust, mut chain) = (TypeId::of::<T>(), &chains[at]);
        loop {
            let link = match chain.get() {
                Some(link) => link,
                None => extend(chain, rust, &check)?,
            };
            if link.rust == rust {
                return Ok(&link.plan);
            }
            chain = &link.next;
        }
    }
}

/// Gives another thread's link, if that came first.
#[cold]
fn extend<'c>(
    chain: &'c Chain,
    rust: TypeId,
    check: &dyn Fn() -> Result<Plan, Error>,
) -> Result<&'c Link, Error> {
    let (plan, next) = (check()?, Chain::new());
    Ok(chain.get_or_init(|| Box::new(Link { rust, plan, next })))
}

impl<'a> Scope<'a> {
    #[inline]
    pub fn checks(&self) -> &'a Checks {
        &self.identities.declarations.checks
    }

    /// Whether `T` stands for the type of a field, a global or a constant.
    #[inline]
    pub fn check_field<T: ValueType>(&self, id: FieldId) -> Result<&'a Plan, Error> {
        let (program, field) = (self.view.program, &self.view.program[id]);
        if T::SCALAR.is_some() && T::SCALAR == field.ty.scalar() {
            return Ok(&Plan::Unknown);
        }
        let check = || T::shape().check(program, &field.declared.name, &field.ty);
        (self.checks().fields).get_or_check::<T>((id.index(), program.fields.len()), check)
    }
}
