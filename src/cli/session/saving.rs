//! Saving, restoring and reloading a session's world.

use std::io::IsTerminal;
use std::path::Path;

use super::colon::Outcome;
use super::{SaveFile, Session, rescale};
use crate::cli::output::{Failure, counted, draw};
use crate::cli::stats::Stats;
use crate::diagnostic::one_line;
use crate::{Change, Diagnostics, Error, ErrorKind, Loss, Runtime, World};

impl Session<'_> {
    pub fn save(&self, path: &Path) -> Outcome {
        if self.is_halted() {
            return Err("the world has halted, so it cannot be saved".to_owned());
        }
        SaveFile::check_writable(path)?;
        self.runtime.save_to(path).map_err(|why| why.to_string())
    }

    pub fn restore(&mut self, save: &SaveFile, loss: Loss) -> Result<Outcome, Failure> {
        let refusal = match self.replace(|runtime| runtime.restore(&save.bytes, loss)) {
            Ok(changes) => {
                self.origin = self.runtime.frame();
                self.restart_pacer();
                return self.show_changes(&changes).map(Ok);
            }
            Err(refusal) => refusal,
        };
        let text = refusal.to_string();
        let mut lines = text.lines();
        let why = lines.next().unwrap_or_default();
        lines.try_for_each(|loss| self.reporter.remark(loss))?;
        let hint = match refusal.kind() {
            ErrorKind::Loss => "; add `--allow-loss` to go on without it",
            _ => "",
        };
        Ok(Err(format!("cannot restore `{}`: {why}{hint}", save.name)))
    }

    /// Loads the files now, and goes on under them.
    pub fn reload(&mut self) -> Result<Outcome, Failure> {
        let loaded = self.files.load()?;
        self.apply(loaded)
    }

    pub fn is_watching(&self) -> bool {
        self.files.is_watched
    }

    /// Takes up any edit. A broken one is part of writing a world, and does not count against the verdict.
    pub fn follow_edits(&mut self) -> Result<(), Failure> {
        let Some(loaded) = self.files.poll()? else {
            return Ok(());
        };
        self.reporter.sum_up()?;
        if let Err(why) = self.apply(loaded)? {
            self.reporter.remark(one_line(&why))?;
        }
        self.reporter.flush()
    }

    fn apply(&mut self, loaded: Result<World, Diagnostics>) -> Result<Outcome, Failure> {
        let refuse = |why: &str| Ok(Err(format!("not reloaded, so the old world stays: {why}")));
        let world = match loaded {
            Ok(world) => world,
            Err(diagnostics) => {
                let drawn = draw(&diagnostics, std::io::stderr().is_terminal());
                self.reporter.remark(drawn)?;
                return refuse("the files have errors");
            }
        };
        if self.is_halted() {
            return refuse("it has halted; `:restore` a save, and then `:reload`");
        }
        let old_rate = self.runtime.world().tick_rate();
        let changes = match self.change_world(&world, Loss::Allow) {
            Ok(changes) => changes,
            Err(why) => return refuse(&why),
        };
        self.origin = rescale(self.origin, old_rate, world.tick_rate());
        self.restart_pacer();
        let summary = match changes.len() {
            0 => "the state needed no change".to_owned(),
            count => counted(count, "change"),
        };
        let frame = self.runtime.frame();
        self.reporter
            .remark(format_args!("reloaded at frame {frame}: {summary}"))?;
        self.show_changes(&changes).map(Ok)
    }

    /// Goes on under another world, with any test's stand-ins and any recording.
    pub(super) fn change_world(
        &mut self,
        world: &World,
        loss: Loss,
    ) -> Result<Vec<Change>, String> {
        let world = self.start.prepare(world)?;
        let outbox = (self.recorder.as_mut()).map(|it| it.before_reload(&mut self.runtime.engine));
        let outcome = self.replace(|runtime| runtime.reload(&world, loss));
        if let Some((recorder, outbox)) = self.recorder.as_mut().zip(outbox) {
            recorder.after_reload(&mut self.runtime.engine, outbox);
        }
        outcome.map_err(|why| why.to_string())
    }

    /// A restore or a reload makes a new engine, which has counted nothing.
    fn replace(
        &mut self,
        replace: impl FnOnce(&mut Runtime) -> Result<Vec<Change>, Error>,
    ) -> Result<Vec<Change>, Error> {
        let Some(stats) = &mut self.stats else {
            return replace(&mut self.runtime);
        };
        stats.collect(&mut self.runtime.engine);
        let outcome = replace(&mut self.runtime);
        Stats::watch(&mut self.runtime.engine);
        outcome
    }

    /// The changes, and then whatever the new parts of the world did as they started.
    fn show_changes(&mut self, changes: &[Change]) -> Result<(), Failure> {
        let mut changes = changes.iter();
        changes.try_for_each(|change| self.reporter.remark(change))?;
        self.report(Ok(()))
    }
}
