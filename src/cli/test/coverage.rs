//! Which states, handlers and methods the tests reached.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::Subject;
use crate::cli::junit::Suite;
use crate::cli::roots;
use crate::diagnostic::{Location, Span, counted, one_line};
use crate::program::{ComponentId, Handler, Program, Reaction, State, StateId};

/// For each place of one world, how many tests reached it.
pub(super) type Tally = BTreeMap<Span, usize>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    State,
    Handler,
    Method,
}

impl Kind {
    const ALL: [Kind; 3] = [Kind::State, Kind::Handler, Kind::Method];

    pub fn noun(self) -> &'static str {
        match self {
            Kind::State => "state",
            Kind::Handler => "handler",
            Kind::Method => "method",
        }
    }
}

pub(super) struct Item {
    pub kind: Kind,
    pub name: String,
    pub place: Location,
    tests: usize,
    /// It is not only part of a world whose mod is being tested.
    is_wanted: bool,
}

#[derive(Serialize)]
pub(super) struct Count {
    reached: usize,
    total: usize,
}

/// By real file and then by place, since a world is loaded again for each of its mods.
#[derive(Default)]
pub(super) struct Coverage(BTreeMap<PathBuf, BTreeMap<(u32, Kind), Item>>);

impl Coverage {
    pub fn add(&mut self, subject: &Subject, tally: &Tally) {
        let program = &subject.world.program;
        let mut real_files = BTreeMap::new();
        for (kind, name, span) in items(program) {
            let place = Location::new(&program.sources, span);
            let is_wanted = subject.includes(&place);
            let file = (real_files.entry(span.file)).or_insert_with(|| roots::real(place.file()));
            let of_file = self.0.entry(file.clone()).or_default();
            let item = of_file.entry((span.start, kind)).or_insert(Item {
                kind,
                name,
                place,
                tests: 0,
                is_wanted,
            });
            item.tests += tally.get(&span).copied().unwrap_or(0);
            item.is_wanted |= is_wanted;
        }
    }

    fn by_file(&self) -> impl Iterator<Item = Vec<&Item>> {
        let files = self.0.values();
        files.map(|items| items.values().filter(|item| item.is_wanted).collect())
    }

    pub fn unreached(&self) -> impl Iterator<Item = &Item> {
        self.by_file().flatten().filter(|item| item.tests == 0)
    }

    pub fn count(&self, kind: Kind) -> Count {
        let of_kind = self.by_file().flatten().filter(|item| item.kind == kind);
        Count::of(of_kind.map(|item| item.tests))
    }

    /// What was not reached, and then the counts.
    pub fn lines(&self) -> Vec<String> {
        let line = |item: &Item| {
            let (place, noun, name) = (&item.place, item.kind.noun(), &item.name);
            one_line(&format!("{place}: no test reached the {noun} `{name}`"))
        };
        let [states, handlers, methods] = Kind::ALL.map(|kind| {
            let Count { reached, total } = self.count(kind);
            format!("{reached} of {}", counted(total, kind.noun()))
        });
        let counts = format!("reached {states}, {handlers} and {methods}");
        self.unreached().map(line).chain([counts]).collect()
    }

    pub fn suite(&self) -> Suite {
        let properties = Kind::ALL.into_iter().flat_map(|kind| {
            let (Count { reached, total }, noun) = (self.count(kind), kind.noun());
            [("reached", reached), ("total", total)]
                .map(|(part, count)| (format!("{noun}s.{part}"), count.to_string()))
        });
        Suite {
            name: "(coverage)".to_owned(),
            cases: Vec::new(),
            properties: properties.collect(),
            output: self.lines(),
        }
    }

    pub fn lcov(&self) -> String {
        let records = self.by_file().flat_map(|items| record(&items));
        records.map(|line| line + "\n").collect()
    }
}

impl Count {
    fn of(tests: impl Iterator<Item = usize>) -> Count {
        let (mut reached, mut total) = (0, 0);
        for count in tests {
            reached += usize::from(count > 0);
            total += 1;
        }
        Count { reached, total }
    }
}

/// The lines of LCOV for one file. A line counts as its least reached item, so that it hides none.
fn record(items: &[&Item]) -> Vec<String> {
    let Some(first) = items.first() else {
        return Vec::new();
    };
    let mut record = vec!["TN:".to_owned()];
    record.push(format!("SF:{}", one_line(first.place.file())));
    let methods = || items.iter().filter(|item| item.kind == Kind::Method);
    record.extend(methods().map(|it| format!("FN:{},{}", it.place.line(), it.name)));
    record.extend(methods().map(|it| format!("FNDA:{},{}", it.tests, it.name)));
    let Count { reached, total } = Count::of(methods().map(|it| it.tests));
    record.extend([format!("FNF:{total}"), format!("FNH:{reached}")]);

    let mut lines = BTreeMap::new();
    for item in items {
        let tests = lines.entry(item.place.line()).or_insert(item.tests);
        *tests = item.tests.min(*tests);
    }
    record.extend(
        lines
            .iter()
            .map(|(line, tests)| format!("DA:{line},{tests}")),
    );
    let Count { reached, total } = Count::of(lines.into_values());
    record.extend([format!("LF:{total}"), format!("LH:{reached}")]);
    record.push("end_of_record".to_owned());
    record
}

/// All that a test could reach. A history state is never entered, and a wait is no written handler.
fn items(program: &Program) -> Vec<(Kind, String, Span)> {
    let mut items = Vec::new();
    for (id, component) in program.components.iter().enumerate() {
        for (position, state) in component.states.iter().enumerate() {
            let is_root = StateId::from(position) == StateId::ROOT;
            let name = program.state_name(ComponentId::from(id), position.into());
            let provides = if is_root {
                &component.provides[..]
            } else {
                &[]
            };
            for (key, handlers) in handler_lists(program, state, provides) {
                let written = handlers.iter().filter(|handler| handler.wait.is_none());
                items.extend(written.map(|it| (Kind::Handler, format!("{name}.{key}"), it.span)));
            }
            if !is_root && !state.kind.is_history() {
                items.push((Kind::State, name, state.declared.span));
            }
        }
        for method in component.methods.ids() {
            let name = program.function_name(method);
            items.push((Kind::Method, name, program[method].declared.span));
        }
    }
    items
}

/// Each with its key, such as `on.Knock`.
fn handler_lists<'a>(
    program: &Program,
    state: &'a State,
    provides: &'a [Reaction],
) -> Vec<(String, &'a [Handler])> {
    let mut lists: Vec<(String, &[Handler])> = vec![
        ("always".to_owned(), &state.always),
        ("done".to_owned(), &state.done),
        ("failed".to_owned(), &state.failed),
    ];
    for (key, reactions) in [
        ("on", &state.on[..]),
        ("on_receipt", &state.on_receipt[..]),
        ("provides", provides),
    ] {
        for reaction in reactions {
            let message = &program[reaction.message].declared.name;
            lists.push((format!("{key}.{message}"), &reaction.handlers));
        }
    }
    for timer in &state.timers {
        let key = if timer.repeats { "every" } else { "after" };
        lists.push((format!("{key}.{}", timer.key), &timer.handlers));
    }
    lists
}
