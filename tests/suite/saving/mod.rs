//! Saving, restoring and reloading, as a game does them.

mod bytes;
mod checksums;
mod clocks;
mod components;
mod entities;
mod fields;
mod files;
mod fixtures;
mod handles;
mod host;
mod merging;
mod modifiers;
mod named_values;
mod pending;
mod records;
mod relatives;
mod scripts;
mod states;
mod timers;

use worldloom::{Change, ErrorKind, Loss, Runtime};

use crate::support::{lines, world};

const NOTHING: [&str; 0] = [];

/// A running world of one TOML file, which can be edited.
struct Live {
    game: Runtime,
    text: String,
}

/// Starts a world at one frame a second, and drops the events of frame 0.
fn live(toml: &str) -> Live {
    let text = format!("tick_rate = 1\n{toml}");
    let mut game = Runtime::start(&world(&text)).unwrap();
    game.events().for_each(drop);
    Live { game, text }
}

/// Gives the events of some frames, having checked that a restore or a reload at any of them changes nothing.
#[track_caller]
fn unbroken(toml: &str, frames: u32) -> Vec<String> {
    let (mut straight, mut told) = (live(toml), Vec::new());
    let (mut reloaded, mut restored) = (live(toml).game, Vec::new());
    let world = straight.game.world().clone();
    for frame in 0..frames {
        let save = straight.game.save().unwrap();
        let (game, changes) = Runtime::builder(&world, ())
            .restore(&save, Loss::Refuse)
            .unwrap();
        assert_eq!(changes, [], "at frame {frame}");
        assert_eq!(reloaded.reload(&world, Loss::Refuse).unwrap(), []);
        restored.push(game);
        let wanted = straight.run(1);
        for game in restored.iter_mut().chain([&mut reloaded]) {
            assert!(game.save().unwrap() == save, "they differ at frame {frame}");
            game.step().unwrap();
            assert_eq!(lines(game), wanted, "after frame {frame}");
            assert_eq!(
                game.checksum(),
                straight.game.checksum(),
                "after frame {frame}"
            );
        }
        told.extend(wanted);
    }
    told
}

impl Live {
    /// Replaces pieces of the file, reloads, and gives the changes.
    ///
    /// It also checks what holds for every edit: a loss is refused unless allowed, and then nothing
    /// has changed; restoring a save does the same as reloading; and no change is made twice.
    #[track_caller]
    fn edit(&mut self, edits: &[(&str, &str)]) -> Vec<String> {
        for (old, new) in edits {
            assert!(self.text.contains(old), "there is no `{old}`");
            self.text = self.text.replace(old, new);
        }
        let (game, new) = (&mut self.game, world(&self.text));
        let save = game.save().unwrap();
        game.events().for_each(drop);
        let restored = Runtime::builder(&new, ()).restore(&save, Loss::Allow);
        let (restored, changes) = restored.unwrap();

        let mut loss = Loss::Refuse;
        if let Some(first) = changes.iter().find(|change| change.is_loss()) {
            let refusal = game.reload(&new, loss).unwrap_err();
            assert_eq!(refusal.kind(), ErrorKind::Loss);
            assert!(refusal.to_string().contains(&first.to_string()));
            assert_eq!(game.save().unwrap(), save);
            assert_eq!(game.events().count(), 0);
            loss = Loss::Allow;
        }
        assert_eq!(game.reload(&new, loss).unwrap(), changes);
        assert_eq!(game.save(), restored.save());
        assert_eq!(game.checksum(), restored.checksum());
        assert_eq!(game.reload(&new, Loss::Refuse).unwrap(), []);
        changes.iter().map(Change::to_string).collect()
    }

    /// Runs terminal lines, separated by `;`, and gives their replies in the same way.
    #[track_caller]
    fn ask(&mut self, lines: &str) -> String {
        let replies = lines
            .split(';')
            .map(|line| self.game.command(line).unwrap());
        replies.flatten().collect::<Vec<String>>().join("; ")
    }

    /// Runs frames, and gives the events that have not been read.
    fn run(&mut self, frames: u32) -> Vec<String> {
        (0..frames).for_each(|_| self.game.step().unwrap());
        lines(&mut self.game)
    }

    /// Every entity's name, oldest first.
    fn names(&self) -> Vec<String> {
        let entities = self.game.entities().into_iter();
        entities.map(|it| self.game.name(it).unwrap()).collect()
    }
}
