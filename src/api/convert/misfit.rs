//! An [`Error`] on its way through serde.

use std::fmt::{self, Display};

use crate::api::Error;

#[derive(Debug)]
pub(in crate::api) struct Misfit(pub Error);

impl From<Error> for Misfit {
    fn from(error: Error) -> Misfit {
        Misfit(error)
    }
}

impl Misfit {
    #[cold]
    pub fn within(self, name: &str) -> Misfit {
        Misfit(self.0.within(name))
    }
}

impl Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Misfit {}

impl serde::ser::Error for Misfit {
    fn custom<T: Display>(why: T) -> Misfit {
        Misfit(Error::wrong_type(why))
    }
}

impl serde::de::Error for Misfit {
    fn custom<T: Display>(why: T) -> Misfit {
        Misfit(Error::wrong_type(why))
    }
}
