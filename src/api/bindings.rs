//! Everything that the game lends to a world, kept by name, and how the machine reaches it.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::closure::{Closure, Outcome};
use super::convert::data::{self, Data, Values};
use super::error::look_up;
use super::identities::Identities;
use super::scope::{Scope, for_a_frame};
use super::{Entity, Error, ErrorKind};
use crate::diagnostic::Location;
use crate::limits::Limits;
use crate::program::{MessageId, Program};
use crate::run::{Host, Offer, Role, View};
use crate::value::{EntityRef, FunctionId, Type, Value, Word};

type Provider<S> = dyn FnMut(&mut S, Entity) -> Option<Result<Data, Error>> + Send;

pub(super) struct Bindings<S> {
    /// Host functions with no closure run their `do`.
    pub has_stand_ins: bool,
    function_names: BTreeMap<String, usize>,
    functions: Vec<Closure<S>>,
    /// For each function of the program, its closure.
    pub bound: Vec<Option<usize>>,
    pub providers: BTreeMap<String, Box<Provider<S>>>,
    pub watched: BTreeSet<String>,
    /// The game's terminal commands and attributes, and the closure of each.
    pub offers: Vec<Offer>,
    offered: Vec<Closure<S>>,
    /// Those of the last call, kept so that their memory is.
    arguments: Vec<Value>,
}

impl<S> Bindings<S> {
    pub fn new() -> Bindings<S> {
        Bindings {
            has_stand_ins: false,
            function_names: BTreeMap::new(),
            functions: Vec::new(),
            bound: Vec::new(),
            providers: BTreeMap::new(),
            watched: BTreeSet::new(),
            offers: Vec::new(),
            offered: Vec::new(),
            arguments: Vec::new(),
        }
    }

    pub fn bind(&mut self, name: &str, closure: Closure<S>) {
        self.function_names
            .insert(name.to_owned(), self.functions.len());
        self.functions.push(closure);
    }

    pub fn provide<T: Serialize>(
        &mut self,
        message: &str,
        mut provider: impl FnMut(&mut S, Entity) -> Option<T> + Send + 'static,
    ) {
        let encoding =
            move |state: &mut S, listener: Entity| provider(state, listener).map(data::encode);
        self.providers
            .insert(message.to_owned(), Box::new(encoding));
    }

    /// Adds a command or a side of an attribute, in place of any that has its names.
    pub fn offer(
        &mut self,
        (object, name): (&str, &str),
        role: Role,
        closure: Closure<S>,
    ) -> Result<(), Error> {
        let signature = closure.shapes.own_signature().ok_or_else(|| {
            let why = format!(
                "the world declares no types for `{object} {name}`, so it cannot have a `Serde<T>` or an `Option<String>`"
            );
            Error::new(ErrorKind::Refused, why)
        })?;
        let offer = Offer {
            object: object.to_owned(),
            name: name.to_owned(),
            role,
            signature,
        };
        if let Some(why) = offer.refusal() {
            return Err(Error::new(ErrorKind::Refused, why));
        }
        self.withdraw(|old| old.object == object && old.name == name && old.role == role);
        self.offers.push(offer);
        self.offered.push(closure);
        Ok(())
    }

    /// Gives whether there was any.
    pub fn withdraw(&mut self, is_chosen: impl Fn(&Offer) -> bool) -> bool {
        let (before, mut chosen) = (self.offers.len(), self.offers.iter().map(&is_chosen));
        self.offered.retain(|_| chosen.next() != Some(true));
        self.offers.retain(|offer| !is_chosen(offer));
        self.offers.len() < before
    }

    /// The functions that the game has bound and a program does not ask for.
    pub fn strays(&self, program: &Program) -> Vec<Error> {
        let functions = self.function_names.keys().map(|name| {
            let function = &program[look_up(&program.names.functions, "function", name)?];
            let why = format!("`{name}` is bound by the game, but does not have `host = true`");
            let place = Location::new(&program.sources, function.declared.span);
            function
                .host
                .then_some(())
                .ok_or_else(|| Error::new(ErrorKind::Binding, why).at(place))
        });
        functions.filter_map(Result::err).collect()
    }

    /// What `bound` is for a program, and each host function that is missing or mistyped.
    pub fn link(&self, program: &Program) -> (Vec<Option<usize>>, Vec<Error>) {
        let (mut bound, mut errors) = (vec![None; program.functions.len()], Vec::new());
        for id in program.names.functions.ids().filter(|&id| program[id].host) {
            let (name, declared) = (&program[id].declared.name, program[id].signature());
            let written = || program.type_name(&Type::Fn(Arc::new(declared.clone())));
            bound[id.index()] = self.function_names.get(name).copied();
            let why = match bound[id.index()].map(|at| &self.functions[at].shapes) {
                None if self.has_stand_ins => continue,
                None => format!(
                    "the game has not bound the host function `{name}`, a `{}`",
                    written()
                ),
                Some(offered) if offered.fit(program, &declared) => continue,
                Some(offered) => {
                    let types = declared.params.iter().chain(&declared.returns);
                    let pairs = offered.params.iter().chain(&offered.returns).zip(types);
                    let mut complaints =
                        pairs.filter_map(|(shape, ty)| shape.complaint(program, ty));
                    format!(
                        "`{name}` is declared as `{}`, but bound as `{}`{}",
                        written(),
                        offered.name(program),
                        complaints.next().unwrap_or_default()
                    )
                }
            };
            let place = Location::new(&program.sources, program[id].declared.span);
            errors.push(Error::new(ErrorKind::Binding, why).at(place));
        }
        (bound, errors)
    }

    /// For each message, whether it is watched.
    pub fn watch_list(&self, program: &Program) -> Vec<bool> {
        let messages = program.messages.iter();
        messages
            .map(|message| self.watched.contains(&message.declared.name))
            .collect()
    }
}

/// The game, for the length of one frame or call.
pub(super) struct Game<'a, 'l, S> {
    pub state: &'a mut S,
    pub bindings: &'a mut Bindings<S>,
    pub identities: &'a Identities,
    /// Its `steps` fall as arguments are copied, so that a loop of calls cannot copy for ever.
    pub limits: Limits,
    /// What the game lends for this frame.
    pub lent: Option<&'l mut dyn Any>,
}

impl<S> Host for Game<'_, '_, S> {
    fn call(&mut self, function: FunctionId, words: &[Word], view: View) -> Outcome {
        let at = self.bindings.bound[function.index()].ok_or("it is not bound")?;
        self.limits = for_a_frame(self.limits, view);
        let scope = Scope::new(view, self.identities, &self.limits);
        let returns = view.program[function].returns.as_ref();
        let (heap, args) = (&view.state.heap, &mut self.bindings.arguments);
        let members = heap
            .types()
            .members(view.layout.parameters[function.index()]);
        args.clear();
        let copied = scope.copy(|exporter| {
            args.extend(members.map(|(ty, at)| exporter.value(view.state, &words[at..], ty)))
        });
        copied.map_err(|error| error.to_string())?;
        let game = (&mut *self.state, self.lent.as_deref_mut());
        let outcome = (self.bindings.functions[at].run)(game, args, returns, &scope);
        args.clear();
        self.limits.steps = scope.allowance();
        outcome
    }

    fn provides(&self, message: &str) -> bool {
        self.bindings.providers.contains_key(message)
    }

    fn greet(
        &mut self,
        message: MessageId,
        listener: EntityRef,
        view: View,
    ) -> Result<Option<Values>, String> {
        let (message, scope) = (
            &view.program[message],
            Scope::new(view, self.identities, &self.limits),
        );
        let provider = self.bindings.providers.get_mut(&message.declared.name);
        let greeting = provider.and_then(|provider| provider(self.state, scope.existing(listener)));
        let values = greeting.map(|data| scope.import_all_fields(&message.fields, &data?));
        values.transpose().map_err(|error| error.to_string())
    }

    fn offers(&self) -> &[Offer] {
        &self.bindings.offers
    }

    fn take_up(&mut self, offer: usize, args: &[Value], view: View) -> Outcome {
        (self.bindings.offered[offer].run)(
            (self.state, self.lent.as_deref_mut()),
            args,
            self.bindings.offers[offer].signature.returns.as_ref(),
            &Scope::new(view, self.identities, &self.limits),
        )
    }
}
