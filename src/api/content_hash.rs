//! Telling whether two worlds have the same rules.

use super::World;
use crate::line::{self, Letter};
use crate::program::Line;

impl World {
    /// A number that is equal for two worlds with the same rules, mods included, on any platform.
    ///
    /// Compare it before two players share a game, or before a replay. Whatever in the files could
    /// change a run changes it. Comments, layout, the format and the paths of files, `doc`, `allow`,
    /// tests, and the names and versions of mods do not. The order of declarations counts where a
    /// run could show it, as that of components, states, entities, rows and an enum's values does.
    ///
    /// It covers nothing that the game supplies, such as its functions and its
    /// [`Limits`](crate::Limits), and another release of this library may give another number. It
    /// finds accidents, and is no defence against a cheat.
    ///
    /// Each call reads the whole world, so keep the result.
    ///
    /// ```
    /// use worldloom::{Files, World};
    ///
    /// let hash = |text: &'static str| {
    ///     let files = Files::new().with("world.toml", text);
    ///     World::load_from(&files, "world.toml").map(|world| world.content_hash())
    /// };
    /// let short = hash("globals.gold = 5")?;
    /// assert_eq!(short, hash("globals.gold = { default = 5, doc = 'What is left.' }")?);
    /// assert_ne!(short, hash("globals.gold = 6")?);
    /// # Ok::<(), worldloom::Diagnostics>(())
    /// ```
    pub fn content_hash(&self) -> u64 {
        let commands = self.program.commands.iter().map(words);
        let commands: Vec<Vec<String>> = commands.filter(|words| !words.is_empty()).collect();
        self.program.digest(&commands)
    }
}

/// The words of a command as they are typed, quotes and all.
fn words(command: &Line) -> Vec<String> {
    let letters: Vec<Letter> = command.text.chars().map(Letter::Typed).collect();
    let typed = |letter: &Letter| match *letter {
        Letter::Typed(typed) => Some(typed),
        Letter::Data(..) => None,
    };
    let words = line::split(&letters).words.into_iter();
    words
        .map(|word| word.0.iter().filter_map(typed).collect())
        .collect()
}
