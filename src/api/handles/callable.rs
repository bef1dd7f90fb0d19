//! A handle to a method or a function, with its types.

use super::Number;
use crate::api::convert::fit::Plan;
use crate::api::convert::shape::Shape;
use crate::api::scope::Scope;
use crate::api::{Entity, Error, Runtime, Timer, Timing, ValueType, calls};
use crate::program::{Param, Program};
use crate::value::{FunctionId, Value};

handle! {
    /// A method or a function, found once by [`Runtime::callable`], that takes the tuple `A` and
    /// gives an `R`.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// # let text = "entities.alice.components.health = {}\n[components.health]\nfields.hp = 10
    /// # methods.heal = { params = ['by: int'], returns = 'int', do = 'hp += by; return hp' }";
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// # let mut game = Runtime::start(&world)?;
    /// let heal = game.callable::<(u8,), i64>("health.heal")?;
    /// let alice = game.entity("alice")?;
    /// assert_eq!(heal.call(&mut game, alice, (5,))?, 15);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    Callable<A = (), R = ()>
}

/// The arguments of a [`Callable`]: `()`, or a tuple of up to twelve [`ValueType`]s. It may end before
/// the parameters that have defaults.
#[expect(private_bounds, reason = "the trait is sealed")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of `worldloom::ValueType`s",
    note = "write one argument as `(i64,)`, and none as `()`"
)]
pub trait Arguments: Tuple {}

impl<A: Tuple> Arguments for A {}

trait Tuple: 'static {
    fn shapes() -> Vec<Shape>;

    /// There is a parameter for each, of a type that it fits.
    fn write(
        self,
        params: &[Param],
        plan: &Plan,
        scope: &Scope,
        into: &mut Vec<Value>,
    ) -> Result<(), Error>;
}

macro_rules! tuples {
    ($(($($ty:ident $at:tt),*))*) => {$(
        impl<$($ty: ValueType),*> Tuple for ($($ty,)*) {
            fn shapes() -> Vec<Shape> {
                vec![$($ty::shape()),*]
            }

            #[inline]
            fn write(self, _params: &[Param], _plan: &Plan, _scope: &Scope, _into: &mut Vec<Value>) -> Result<(), Error> {
                $(
                    let value = self.$at.write_planned(&_params[$at].ty, _plan.part($at), _scope);
                    _into.push(value.map_err(|error| error.within(&_params[$at].name))?);
                )*
                Ok(())
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11)
}

/// The result of a [`Callable`]: a [`ValueType`], or `()` to ignore any.
#[expect(private_bounds, reason = "the trait is sealed")]
pub trait ReturnType: Received {}

impl<R: Received> ReturnType for R {}

trait Received: Sized + 'static {
    fn wanted() -> Option<Shape>;

    fn receive(result: Option<&Value>, scope: &Scope) -> Result<Self, Error>;
}

impl Received for () {
    fn wanted() -> Option<Shape> {
        None
    }

    fn receive(_: Option<&Value>, _: &Scope) -> Result<(), Error> {
        Ok(())
    }
}

impl<T: ValueType> Received for T {
    fn wanted() -> Option<Shape> {
        Some(T::shape())
    }

    #[inline]
    fn receive(result: Option<&Value>, scope: &Scope) -> Result<T, Error> {
        T::read(result.ok_or_else(no_result)?, scope)
    }
}

fn no_result() -> Error {
    Error::wrong_type("it has no result, which takes `()`")
}

fn check(
    program: &Program,
    id: FunctionId,
    arguments: &[Shape],
    result: Option<Shape>,
) -> Result<Plan, Error> {
    let function = &program[id];
    if !function.arity().contains(&arguments.len()) {
        return Err(calls::miscounted(program, id));
    }
    let within = |error: Error| error.within(&program.function_name(id));
    if let Some(shape) = result {
        let ty = function.returns.as_ref().ok_or_else(no_result);
        ty.and_then(|ty| shape.check(program, "returns", ty))
            .map_err(within)?;
    }
    let pairs = arguments.iter().zip(&function.params);
    let plans = pairs.map(|(shape, param)| shape.check(program, &param.name, &param.ty));
    plans
        .collect::<Result<_, _>>()
        .map(Plan::Parts)
        .map_err(within)
}

impl<A: Arguments, R: ReturnType> Callable<A, R> {
    pub(super) fn look_up(scope: &Scope, path: &str) -> Result<Callable<A, R>, Error> {
        let id = calls::function_id(scope.view.program, path)?;
        let members = &scope.identities.declarations.functions;
        let handle = Callable::new(Number::new(scope, members, id.0));
        handle.find(scope).map(|_| handle)
    }

    #[inline]
    fn find<'a>(self, scope: &Scope<'a>) -> Result<(FunctionId, &'a Plan), Error> {
        let (program, members) = (scope.view.program, &scope.identities.declarations.functions);
        let id = FunctionId(self.number.id(scope, members, "function")?);
        let check = || check(program, id, &A::shapes(), R::wanted());
        let place = (id.index(), program.functions.len());
        Ok((
            id,
            scope
                .checks()
                .functions
                .get_or_check::<(A, R)>(place, check)?,
        ))
    }

    #[inline]
    fn prepare(self, entity: Option<Entity>, arguments: A) -> impl calls::Prepare {
        move |scope: &Scope, into: &mut Vec<Value>| {
            let (id, plan) = self.find(scope)?;
            let entity = calls::receiver(scope, id, entity)?;
            arguments.write(&scope.view.program[id].params, plan, scope, into)?;
            Ok((id, entity))
        }
    }

    /// As [`Runtime::call`]: calls an entity's method, or with `None` a function.
    #[inline]
    pub fn call<S>(
        self,
        runtime: &mut Runtime<S>,
        entity: impl Into<Option<Entity>>,
        arguments: A,
    ) -> Result<R, Error> {
        let result = calls::call(runtime, self.prepare(entity.into(), arguments))?;
        R::receive(result.as_ref(), &runtime.scope())
    }

    /// As [`Runtime::schedule`].
    pub fn schedule<S>(
        self,
        runtime: &mut Runtime<S>,
        entity: impl Into<Option<Entity>>,
        arguments: A,
        timing: Timing,
    ) -> Result<Timer, Error> {
        calls::schedule(runtime, self.prepare(entity.into(), arguments), timing)
    }
}
