//! Where handles come from, and what they read.

use serde::de::DeserializeOwned;

use super::{Arguments, Callable, Component, Global, Message, Prefab, ReturnType, State};
use crate::api::{Error, Runtime, ValueType, WorldView};

/// What a handle can read: a [`Runtime`], a [`WorldView`], or something of the game's that holds one.
pub trait AsView {
    /// The world as it is now.
    fn as_view(&self) -> WorldView<'_>;
}

impl<S> AsView for Runtime<S> {
    #[inline]
    fn as_view(&self) -> WorldView<'_> {
        self.view()
    }
}

impl AsView for WorldView<'_> {
    #[inline]
    fn as_view(&self) -> WorldView<'_> {
        *self
    }
}

impl<T: AsView + ?Sized> AsView for &T {
    #[inline]
    fn as_view(&self) -> WorldView<'_> {
        T::as_view(self)
    }
}

impl<T: AsView + ?Sized> AsView for &mut T {
    #[inline]
    fn as_view(&self) -> WorldView<'_> {
        T::as_view(self)
    }
}

/// The same methods, for a runtime and for a view.
macro_rules! lookups {
    () => {
        /// Finds a component, whose fields are to be read and written as a `T`.
        ///
        /// # Errors
        ///
        /// There is none; or `T` has a field that it lacks or that is of another type, or lacks one
        /// that is required.
        pub fn component<T: DeserializeOwned + 'static>(
            &self,
            name: &str,
        ) -> Result<Component<T>, Error> {
            Component::look_up(&self.scope(), name)
        }

        /// Finds a message, whose fields are to be sent and read as a `T`.
        ///
        /// # Errors
        ///
        /// As for a [component](Self::component).
        pub fn message<T: DeserializeOwned + 'static>(
            &self,
            name: &str,
        ) -> Result<Message<T>, Error> {
            Message::look_up(&self.scope(), name)
        }

        /// Finds a prefab, which is to be spawned with the values in a `T`.
        ///
        /// # Errors
        ///
        /// There is none; `T` has a component or a field that it lacks, or a field of another type; or
        /// a required field would have no value.
        pub fn prefab<T: DeserializeOwned + 'static>(
            &self,
            name: &str,
        ) -> Result<Prefab<T>, Error> {
            Prefab::look_up(&self.scope(), name)
        }

        /// Finds a component's state, written as `guard.alert` however deep it lies.
        ///
        /// # Errors
        ///
        /// There is none.
        pub fn state(&self, path: &str) -> Result<State, Error> {
            State::look_up(&self.scope(), path)
        }

        /// Finds a function, or a method written as `health.heal`, that takes `A` and gives `R`.
        ///
        /// # Errors
        ///
        /// There is none, or it takes or gives other types.
        pub fn callable<A: Arguments, R: ReturnType>(
            &self,
            path: &str,
        ) -> Result<Callable<A, R>, Error> {
            Callable::look_up(&self.scope(), path)
        }

        /// Finds a global or, if there is none of that name, a constant.
        ///
        /// # Errors
        ///
        /// There is neither, or `T` does not stand for its type.
        pub fn global_handle<T: ValueType>(&self, name: &str) -> Result<Global<T>, Error> {
            Global::look_up(&self.scope(), name)
        }
    };
}

/// Typed handles. Each is `Copy`, belongs to this runtime, and outlasts restores and reloads.
impl<S> Runtime<S> {
    lookups!();
}

/// Typed handles. They belong to the runtime that this is a view of.
impl WorldView<'_> {
    lookups!();
}
