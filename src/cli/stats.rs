//! `run --stats`: where the time of a run went.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::clock::Stopwatch;
use crate::diagnostic::{Location, Span};
use crate::program::{BlockId, Handler, Hook, Program, Reaction, State};
use crate::run::code::{CodeId, Purpose};
use crate::run::{Engine, Profile};

/// How many of the slowest pieces of code are shown, and the least share of the time that one has.
const MOST_SHOWN: usize = 10;
const NOTABLE_SHARE: f64 = 0.02;

#[derive(Default)]
pub(super) struct Stats {
    frames: u32,
    total: Duration,
    /// The longest frame, and its number.
    worst: (Duration, u64),
    /// By name, so that they outlast a reload: each component's time and transitions.
    components: BTreeMap<String, (Duration, u64)>,
    /// By its place and what it is: each piece of code's time, and whether it was compiled.
    code: BTreeMap<String, (Duration, bool)>,
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

impl Stats {
    /// Has an engine count from its next frame on.
    pub fn watch(engine: &mut Engine) {
        let stopwatch = Stopwatch::start();
        *engine.profile() = Some(Profile::new(
            &engine.code,
            Box::new(move || stopwatch.elapsed()),
        ));
    }

    pub fn add_frame(&mut self, number: u64, time: Duration) {
        self.frames = self.frames.saturating_add(1);
        self.total += time;
        self.worst = self.worst.max((time, number));
    }

    /// Takes over what an engine has counted. It then counts no more.
    pub fn collect(&mut self, engine: &mut Engine) {
        let Some(profile) = engine.profile().take() else {
            return;
        };
        let program = &engine.program;
        for (component, &count) in program
            .components
            .iter()
            .zip(&profile.transitions)
            .filter(|(_, count)| **count > 0)
        {
            self.components
                .entry(component.declared.name.clone())
                .or_default()
                .1 += count;
        }
        let nouns = nouns(program);
        for (id, time) in profile.times.into_iter().enumerate() {
            let Some(time) = time else { continue };
            let piece = self
                .code
                .entry(describe(engine, &nouns, id.into()))
                .or_default();
            piece.0 += time;
            piece.1 |= engine.code.native.is_compiled(id.into());
            if let Some(component) = engine.code.functions[id].component {
                self.components
                    .entry(program[component].declared.name.clone())
                    .or_default()
                    .0 += time;
            }
        }
    }

    pub fn report(&self) -> String {
        let (frames, (worst, at)) = (self.frames.max(1), self.worst);
        let (mean, worst) = (millis(self.total / frames), millis(worst));
        let mut lines = vec![format!(
            "{} frames: mean {mean:.3} ms, worst {worst:.3} ms (frame {at})",
            self.frames
        )];
        let width = self
            .components
            .keys()
            .map(|name| name.chars().count())
            .fold(9, usize::max);
        lines.push(format!(
            "{:width$} {:>9} {:>12}",
            "component", "ms/frame", "transitions"
        ));
        let (mut components, mut rest) = (Vec::from_iter(&self.components), self.total);
        components.sort_by_key(|(_, (time, _))| Reverse(*time));
        for (name, &(time, transitions)) in components {
            rest = rest.saturating_sub(time);
            lines.push(format!(
                "{name:width$} {:>9.3} {transitions:>12}",
                millis(time / frames)
            ));
        }
        lines.push(format!(
            "{:width$} {:>9.3}",
            "(other)",
            millis(rest / frames)
        ));
        lines.extend(self.report_code());
        lines.join("\n")
    }

    fn report_code(&self) -> Vec<String> {
        let mut code = Vec::from_iter(&self.code);
        code.retain(|(_, (time, _))| *time > self.total.mul_f64(NOTABLE_SHARE));
        code.sort_by_key(|(_, (time, _))| Reverse(*time));
        let mut lines = Vec::new();
        for (what, &(time, is_compiled)) in code.into_iter().take(MOST_SHOWN) {
            let share = (100.0 * time.div_duration_f64(self.total)).min(100.0);
            let how = if is_compiled {
                "compiled"
            } else {
                "interpreted"
            };
            lines.push(format!("{what}: {share:.0}% of the time, {how}"));
        }
        let compiled = self.code.values().filter(|piece| piece.1).count();
        let ran = self.code.len();
        lines.push(format!(
            "compiled to native code: {compiled} of the {ran} pieces that ran"
        ));
        lines
    }
}

/// What each block is, unless "actions" will do.
fn nouns(program: &Program) -> BTreeMap<BlockId, String> {
    let mut nouns = BTreeMap::new();
    for field in &program.fields {
        for (key, block) in field.follows.keyed() {
            nouns.insert(block, format!("`{}.{key}`", field.declared.name));
        }
    }
    let mut name = |block: Option<BlockId>, noun: &str| {
        nouns.extend(block.map(|block| (block, noun.to_owned())));
    };
    for component in &program.components {
        name(component.lasts, "`lasts`");
        for state in &component.states {
            name(state.script.as_ref().map(|it| it.block), "`script`");
            for block in state.modifiers.iter().flat_map(|it| it.blocks()) {
                name(Some(block), "a modifier");
            }
            for handler in state.handlers() {
                name(handler.score, "a `score`");
                name(handler.wait.and(handler.guard), "a `wait`");
            }
        }
    }
    nouns
}

/// "w.toml:4:1: `update` of `guard`"
fn describe(engine: &Engine, nouns: &BTreeMap<BlockId, String>, id: CodeId) -> String {
    let (program, function) = (&engine.program, engine.code.function(id));
    let component = function.component.map(|id| &program[id].declared);
    let (what, span) = match function.purpose {
        Purpose::Block => {
            let block = BlockId::from(id.index());
            let noun = nouns.get(&block).map_or("actions", String::as_str);
            (noun.to_owned(), Some(program[block].span))
        }
        Purpose::Update => ("`update`".to_owned(), None),
        Purpose::UpdateAfter => ("`update_after`".to_owned(), None),
        Purpose::Scan => ("`always`".to_owned(), None),
        Purpose::Telegram(message) => (format!("`on.{}`", program[message].declared.name), None),
        Purpose::Receipt(message) => (
            format!("`on_receipt.{}`", program[message].declared.name),
            None,
        ),
    };
    let place = Location::new(
        &program.sources,
        span.or(component.map(|it| it.span)).unwrap_or_default(),
    );
    let owner = component.map(|it| format!(" of `{}`", it.name));
    let mut text = format!("{place}: {what}{}", owner.unwrap_or_default());
    let states = function
        .component
        .iter()
        .flat_map(|&id| &program[id].states);
    let mut named = BTreeSet::from_iter(place.mod_name());
    for span in states.flat_map(|state| parts(program, state, function.purpose)) {
        if let Some(name) = &program.sources.file(span.file).mod_name
            && named.insert(name)
        {
            let place = Location::new(&program.sources, span);
            text += &format!(", with mod `{name}` at {place}");
        }
    }
    text
}

/// Where the parts are written that a state has in one of its component's joint pieces of code.
fn parts(program: &Program, state: &State, purpose: Purpose) -> Vec<Span> {
    let of_hook = |hook: Hook| hook.blocks().map(|block| program[block].span).collect();
    let of_handlers = |handlers: &[Handler]| handlers.iter().map(|it| it.span).collect();
    let of_reaction = |reactions: &[Reaction], message| {
        let found = reactions.iter().find(|it| it.message == message);
        found.map_or_else(Vec::new, |it| of_handlers(&it.handlers))
    };
    match purpose {
        Purpose::Block => Vec::new(),
        Purpose::Update => of_hook(state.update),
        Purpose::UpdateAfter => of_hook(state.update_after),
        Purpose::Scan => of_handlers(&state.always),
        Purpose::Telegram(message) => of_reaction(&state.on, message),
        Purpose::Receipt(message) => of_reaction(&state.on_receipt, message),
    }
}
