//! The keys that describe the world or a file as a whole.

use super::Checker;
use super::names::words;
use crate::diagnostic::{Code, Severity, Span};
use crate::model::WorldFile;

impl Checker<'_> {
    pub(super) fn read_settings(&mut self) {
        if let Some(root) = self.files.last() {
            self.read_root(root);
        }
        for (name, span) in self.files.iter().flat_map(|file| words(&file.allow)) {
            self.check_allowed(name, span);
        }
    }

    fn read_root(&mut self, root: &WorldFile) {
        if let Some(name) = root.world.as_ref().and_then(|name| name.as_str()) {
            self.program.name = name.to_owned();
        }
        if let Some(&seed) = root.seed.as_ref().and_then(|seed| seed.get()) {
            self.program.seed = seed.cast_unsigned();
        }
        if let Some(&rate) = root.tick_rate.as_ref().and_then(|rate| rate.get()) {
            // Reading has refused a rate that is out of range.
            self.program.clock.tick_rate = rate as u32;
        }
    }

    fn check_allowed(&mut self, name: &str, span: Span) {
        let is_warning = |code: &Code| code.severity() == Severity::Warning;
        match Code::named(name) {
            Some(code) if is_warning(&code) => {}
            Some(_) => {
                let message = format!("`{name}` is an error, and only warnings can be allowed");
                self.problems.report(Code::InvalidValue, span, message);
            }
            None => {
                let warnings = Code::ALL.iter().copied().filter(is_warning).map(Code::name);
                let message = format!("unknown warning `{name}`");
                self.problems
                    .report_unknown(Code::InvalidAllow, span, message, name, warnings);
            }
        }
    }
}
