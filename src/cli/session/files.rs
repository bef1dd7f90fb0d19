//! Loading a session's world, at first and again.

use crate::cli::output::Failure;
use crate::cli::setup::{Request, Setup};
use crate::cli::signals::uninterrupted;
use crate::{Diagnostics, Watcher, World};

type Loaded = Result<World, Diagnostics>;

pub(super) struct Files {
    pub request: Request,
    pub is_watched: bool,
    /// The watcher, and what it watches.
    watch: Option<(Watcher, Setup)>,
}

impl Files {
    pub fn new(request: Request, is_watched: bool) -> Files {
        Files {
            request,
            is_watched,
            watch: None,
        }
    }

    /// The request is worked out anew, as an edit may change a mod's `base` or its `needs`.
    pub fn load(&mut self) -> Result<Loaded, Failure> {
        let setup = match self.request.setup() {
            Ok(setup) => setup,
            Err(diagnostics) => return Ok(Err(diagnostics)),
        };
        Ok(match &mut self.watch {
            Some((watcher, watched)) if *watched == setup => watcher.load(),
            _ if self.is_watched => {
                let watcher = uninterrupted(|| setup.watcher())?;
                self.watch.insert((watcher, setup)).0.load()
            }
            _ => setup.load(),
        })
    }

    /// As [`Watcher::defer`].
    pub fn defer(&mut self) {
        if let Some((watcher, _)) = &mut self.watch {
            watcher.defer();
        }
    }

    pub fn is_settled(&self) -> bool {
        (self.watch.as_ref()).is_some_and(|(watcher, _)| watcher.is_settled())
    }

    /// Loads the world if it is watched and has been edited.
    pub fn poll(&mut self) -> Result<Option<Loaded>, Failure> {
        let Some((watcher, watched)) = &mut self.watch else {
            return Ok(None);
        };
        match watcher.poll() {
            Some(_) if self.request.setup().as_ref() != Ok(watched) => self.load().map(Some),
            loaded => Ok(loaded),
        }
    }
}
