//! Saying what to load.

use std::fmt;
use std::path::Path;

use super::world::{Compiled, World};
use crate::check::Mentions;
use crate::diagnostic::Diagnostics;
use crate::limits::Limits;
use crate::load::{Folder, Source};
use crate::mods::Given;

/// Loads a world together with its mods.
///
/// No mod can read outside its own folder, and the limits count the world and all its mods together.
///
/// ```
/// use worldloom::{Files, Loader};
///
/// let files = Files::new()
///     .with("game.toml", "world = 'shore'\nglobals.lives = 3")
///     .with("mods/easy/mod.toml", "mod = 'easy'\nchange.globals.lives = 9")
///     .with("mods/typo/mod.toml", "mod = 'typo'\nchange.globals.livez = 1");
///
/// let mut loader = Loader::from_source(&files, "game.toml").mods_from(&files, "mods");
/// let world = loop {
///     match loader.load() {
///         Ok(world) => break world,
///         Err(problems) if problems.mods_at_fault().is_empty() => return Err(problems),
///         Err(problems) => {
///             for name in problems.mods_at_fault() {
///                 loader = loader.without(name);
///             }
///         }
///     }
/// };
/// assert_eq!(world.mods().map(|it| it.name()).collect::<Vec<_>>(), ["easy"]);
/// # Ok(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Loader<'a> {
    world: Place<'a>,
    mods: Vec<Place<'a>>,
    pub(super) without: Vec<String>,
    pub(super) limits: Limits,
    /// The tools do, but a game may make a blank world from an empty file.
    pub(crate) refuses_empty_root: bool,
    /// The world is to take snippets.
    #[cfg(feature = "cli")]
    pub(crate) keeps_declarations: bool,
}

#[derive(Clone)]
enum Place<'a> {
    OnDisk(Folder, String),
    InSource(&'a dyn Source, String),
}

impl Place<'_> {
    fn on_disk(path: &Path) -> Self {
        let (folder, path) = Folder::around(path);
        Place::OnDisk(folder, path)
    }

    fn given(&self) -> Given<'_> {
        match self {
            Place::OnDisk(source, path) => Given {
                source,
                source_id: 0,
                path,
            },
            Place::InSource(source, path) => Given {
                source: *source,
                source_id: std::ptr::from_ref(*source).addr(),
                path,
            },
        }
    }
}

impl<'a> Loader<'a> {
    /// For the world whose root file is at this path on disk.
    pub fn new(path: impl AsRef<Path>) -> Loader<'a> {
        Loader::of(Place::on_disk(path.as_ref()))
    }

    /// For the world whose root file is at this path in a source.
    pub fn from_source(source: &'a dyn Source, root: &str) -> Loader<'a> {
        Loader::of(Place::InSource(source, root.to_owned()))
    }

    fn of(world: Place<'a>) -> Loader<'a> {
        Loader {
            world,
            mods: Vec::new(),
            without: Vec::new(),
            limits: Limits::default().attainable(),
            refuses_empty_root: false,
            #[cfg(feature = "cli")]
            keeps_declarations: false,
        }
    }

    /// Adds the mod whose root file is at this path on disk, or all the mods in this folder and
    /// below it, in order of name. Where mods do not say otherwise, they load in the order given.
    pub fn mods(mut self, path: impl AsRef<Path>) -> Loader<'a> {
        self.mods.push(Place::on_disk(path.as_ref()));
        self
    }

    /// As [`Loader::mods`], from any source. To be searched, it has to provide [`Source::list`].
    pub fn mods_from(mut self, source: &'a dyn Source, path: &str) -> Loader<'a> {
        self.mods.push(Place::InSource(source, path.to_owned()));
        self
    }

    /// Leaves a mod out, by its name or by what [`Diagnostics::mods_at_fault`] calls it.
    pub fn without(mut self, name: impl Into<String>) -> Loader<'a> {
        self.without.push(name.into());
        self
    }

    /// Sets other limits. They also hold for the world's runtimes.
    pub fn limits(mut self, limits: Limits) -> Loader<'a> {
        self.limits = limits.attainable();
        self
    }

    /// Reads, checks and compiles the files as they are now.
    ///
    /// # Errors
    ///
    /// Every problem in the files, if any is an error.
    pub fn load(&self) -> Result<World, Diagnostics> {
        #[cfg(feature = "cli")]
        if self.keeps_declarations {
            return super::snippets::load(self);
        }
        Compiled::new(self, &Mentions::default()).into_world(self.limits)
    }

    pub(super) fn root(&self) -> (&dyn Source, &str) {
        let Given { source, path, .. } = self.world.given();
        (source, path)
    }

    pub(super) fn given_mods(&self) -> Vec<Given<'_>> {
        self.mods.iter().map(Place::given).collect()
    }
}

impl fmt::Debug for Loader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mods: Vec<&str> = self.mods.iter().map(|it| it.given().path).collect();
        f.debug_struct("Loader")
            .field("root", &self.root().1)
            .field("mods", &mods)
            .field("without", &self.without)
            .finish_non_exhaustive()
    }
}
