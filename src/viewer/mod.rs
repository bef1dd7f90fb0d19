//! A run as one page that works offline: a recording, the graphs, and the script that shows them.

mod clocks;
mod entities;
mod origins;
mod pending;
mod quotes;
mod recorder;
mod recording;
mod writes;

use std::fmt::Write;

pub(crate) use recorder::Recorder;
pub(crate) use recording::Recording;

use crate::graph::{self, Subject};
use crate::program::{ComponentId, Program};

/// Bytes of drawings in a page. Charts that come after these are left out.
const MOST_DRAWN: usize = 4 << 20;

/// They share one scope, in this order.
const SCRIPTS: [&str; 11] = [
    include_str!("page/dom.js"),
    include_str!("page/run.js"),
    include_str!("page/clocks.js"),
    include_str!("page/story.js"),
    include_str!("page/drawings.js"),
    include_str!("page/history.js"),
    include_str!("page/entity.js"),
    include_str!("page/sequence.js"),
    include_str!("page/lists.js"),
    include_str!("page/address.js"),
    include_str!("page/main.js"),
];

/// The whole page. Text from the world reaches it only as JSON, or escaped within the graphs.
pub(crate) fn page(program: &Program, recording: &Recording) -> String {
    // With no `<` in it, the data can neither end its element nor open a comment.
    let data = serde_json::to_string(recording)
        .unwrap_or_default()
        .replace('<', "\\u003c");
    let fill = |slot: &str| match slot {
        "style" => include_str!("page/page.css").to_owned(),
        "graphs" => drawings(program),
        "data" => data.clone(),
        _ => SCRIPTS.concat(),
    };
    let mut parts = include_str!("page/page.html").split("{{");
    let mut page = parts.next().unwrap_or_default().to_owned();
    for (slot, rest) in parts.filter_map(|part| part.split_once("}}")) {
        page += &fill(slot);
        page += rest;
    }
    page
}

fn drawings(program: &Program) -> String {
    let components = (0..program.components.len()).map(ComponentId::from);
    let charts = components.filter(|&id| program[id].states.len() > 1);
    let charts = charts.map(|id| (format!("chart-{}", id.0), Subject::Chart(id)));
    let overviews = [
        ("components", Subject::Components),
        ("messages", Subject::Messages),
    ];
    let has_formulas = !program.derivations.order.is_empty();
    let formulas = has_formulas.then(|| ("formulas".to_owned(), Subject::Formulas));
    let mut text = String::new();
    for (name, subject) in overviews
        .map(|(name, subject)| (name.to_owned(), subject))
        .into_iter()
        .chain(formulas)
        .chain(charts)
    {
        if text.len() > MOST_DRAWN {
            break;
        }
        // Writing to a string cannot fail.
        let _ = writeln!(
            text,
            "<template id=\"graph-{name}\">{}</template>",
            graph::svg(program, subject)
        );
    }
    text
}
