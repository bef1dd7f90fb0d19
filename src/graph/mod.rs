//! Pictures of a checked world.

use std::fmt::Write;

use crate::program::{ComponentId, Program};

/// What a graph shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    /// What requires and excludes what.
    Components,
    /// Who sends which message to whom.
    Messages,
    /// A component's statechart.
    Chart(ComponentId),
}

/// One `<svg>` element, which may be inlined any number of times in a page.
pub(crate) fn svg(program: &Program, subject: Subject) -> String {
    let (class, names): (_, Vec<_>) = match subject {
        Subject::Components => (
            "component",
            program
                .components
                .iter()
                .map(|it| &it.declared.name)
                .collect(),
        ),
        Subject::Messages => (
            "message",
            program
                .messages
                .iter()
                .map(|it| &it.declared.name)
                .collect(),
        ),
        Subject::Chart(id) => (
            "state",
            program[id]
                .states
                .iter()
                .map(|it| &it.declared.name)
                .collect(),
        ),
    };
    let height = 40 * names.len() + 10;
    let mut text = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"wl-graph\" viewBox=\"0 0 200 {height}\" width=\"200\" height=\"{height}\">\
         <style>.wl-graph .shape{{fill:#fff;stroke:#555}}.wl-graph .state.active > .shape{{fill:#ffe9a8}}</style>"
    );
    for (id, name) in names.iter().enumerate() {
        let y = 40 * id + 10;
        let _ = write!(
            text,
            "<g class=\"{class}\" data-{class}=\"{id}\"><rect class=\"shape\" x=\"10\" y=\"{y}\" width=\"180\" height=\"30\"/><text x=\"20\" y=\"{}\">{name}</text></g>",
            y + 20
        );
    }
    text + "</svg>"
}
