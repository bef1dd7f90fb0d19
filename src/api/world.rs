//! Loading a world.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::check::{self, Mentions};
use crate::diagnostic::{Diagnostics, Problem, Problems, SourceMap};
use crate::limits::Limits;
use crate::load::{Folder, Source};
use crate::lower::lower;
use crate::model;
use crate::program::Program;
use crate::run::Engine;
use crate::run::code::Code;
use crate::terminal;

/// A world's files, checked and compiled.
///
/// It never changes and is cheap to clone. Any number of [`Runtime`](crate::Runtime)s can run it.
#[derive(Clone)]
pub struct World {
    pub(crate) program: Arc<Program>,
    pub(crate) code: Arc<Code>,
    pub(crate) limits: Limits,
    warnings: Arc<Diagnostics>,
}

/// What a world's files come to, whether or not they have errors.
pub(crate) struct Compiled {
    pub program: Program,
    pub problems: Vec<Problem>,
    /// There is no error, so the program may be run.
    pub is_sound: bool,
}

impl Compiled {
    pub fn new(source: &dyn Source, root: &str, limits: &Limits, mentions: &Mentions) -> Compiled {
        let (mut sources, mut problems) = (SourceMap::default(), Problems::default());
        let loaded = model::read(source, root, limits, &mut sources, &mut problems);
        let program = check::check_noting(&loaded, sources, limits, &mut problems, mentions);
        let is_sound = problems.errors() == 0;
        if is_sound {
            check::lint(&program, &mut problems);
            terminal::check_commands(&program, &mut problems);
        }
        let problems = check::without_allowed(&loaded, problems);
        Compiled {
            program,
            problems,
            is_sound,
        }
    }
}

impl World {
    /// Loads a root file and its includes from disk. `path` is the file itself, not its folder.
    ///
    /// # Errors
    ///
    /// Every problem in the files, if any is an error.
    pub fn load(path: impl AsRef<Path>) -> Result<World, Diagnostics> {
        let (folder, root) = Folder::around(path.as_ref());
        World::load_from(&folder, &root)
    }

    /// Loads a root file and its includes from any source.
    ///
    /// # Errors
    ///
    /// Every problem in the files, if any is an error.
    pub fn load_from(source: &dyn Source, root: &str) -> Result<World, Diagnostics> {
        World::load_with_limits(source, root, Limits::default())
    }

    /// As [`World::load_from`], with other limits. They also hold for its runtimes.
    ///
    /// # Errors
    ///
    /// Every problem in the files, if any is an error.
    pub fn load_with_limits(
        source: &dyn Source,
        root: &str,
        limits: Limits,
    ) -> Result<World, Diagnostics> {
        let limits = limits.attainable();
        let Compiled {
            program,
            problems,
            is_sound,
        } = Compiled::new(source, root, &limits, &Mentions::default());
        let diagnostics = Diagnostics::new(&program.sources, &problems);
        if !is_sound {
            return Err(diagnostics);
        }
        Ok(World {
            code: Arc::new(lower(&program, &limits)),
            program: Arc::new(program),
            limits,
            warnings: Arc::new(diagnostics),
        })
    }

    /// One with no entities yet.
    pub(crate) fn engine(&self) -> Engine {
        Engine::new(self.program.clone(), self.code.clone(), self.limits)
    }

    /// The root file's `world`, or empty text if it has none.
    pub fn name(&self) -> &str {
        &self.program.name
    }

    /// Frames per second.
    pub fn tick_rate(&self) -> u32 {
        self.program.clock.tick_rate
    }

    /// What looks like a mistake, but did not stop it from loading.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
