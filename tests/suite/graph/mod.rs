//! `worldloom graph`. The tests in `.ci/pictures` also render what it writes.

mod picture;

use std::fs;

use picture::Picture;

use crate::support::chart::Chart;
use crate::support::dice::Dice;
use crate::support::{Finished, repository, worldloom};

const AWKWARD: &str = "tests/graphs/awkward.toml";
const BEHAVIOUR: &str = "tests/graphs/behaviour.toml";

fn try_graph(world: &str, of: &str, format: &str) -> Finished {
    worldloom(
        &repository(""),
        &["graph", world, "--of", of, "--format", format],
    )
}

fn graph(world: &str, of: &str, format: &str) -> String {
    let finished = try_graph(world, of, format);
    assert_eq!(finished.status, 0, "{finished:?}");
    finished.stdout
}

/// Draws a world that is given as the text of one file.
fn try_text(name: &str, text: &str, of: &str, format: &str) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    try_graph(path.to_str().unwrap(), of, format)
}

#[test]
fn each_subject_is_written_in_each_format() {
    for of in ["components", "messages", "guard"] {
        for format in ["mermaid", "dot"] {
            insta::assert_snapshot!(
                format!("{of}_{format}"),
                graph("worlds/outpost", of, format)
            );
        }
    }
    insta::assert_snapshot!(
        "game_messages",
        graph("examples/game/world", "messages", "mermaid")
    );
    insta::assert_snapshot!("awkward_mermaid", graph(AWKWARD, "node", "mermaid"));
    insta::assert_snapshot!("awkward_dot", graph(AWKWARD, "node", "dot"));
}

#[test]
fn scripts_scores_and_formulas_are_written_in_each_format() {
    for format in ["mermaid", "dot"] {
        let subjects = ["formulas", "messages", "mission", "fighter", "mired"];
        let drawn = subjects.map(|of| graph(BEHAVIOUR, of, format));
        insta::assert_snapshot!(format!("behaviour_{format}"), drawn.join("\n"));
    }
}

#[test]
fn a_component_called_formulas_keeps_its_name() {
    let world =
        "world = 'w'\nentities.e.components.formulas = {}\ncomponents.formulas.states.a = {}";
    let chart = try_text("w.toml", world, "formulas", "mermaid");
    assert!(chart.stdout.contains("stateDiagram"), "{chart:?}");
    assert!(chart.stderr.contains("`--of world.formulas`"), "{chart:?}");
    let formulas = try_text("w.toml", world, "world.formulas", "mermaid");
    assert!(formulas.stdout.contains("nothing to show"), "{formulas:?}");
}

#[test]
fn the_manuals_picture_is_up_to_date() {
    let saved = fs::read_to_string(repository("docs/images/chart.svg")).unwrap();
    assert!(
        saved.replace("\r\n", "\n") == graph("worlds/outpost", "guard", "svg"),
        "run `worldloom graph worlds/outpost --of guard --format svg > docs/images/chart.svg`"
    );
}

#[test]
fn every_shipped_graph_is_tidy() {
    let worlds = repository("worlds").read_dir().unwrap();
    let worlds = worlds.map(|entry| entry.unwrap().path());
    for world in worlds.chain(["examples/game/world", AWKWARD, BEHAVIOUR].map(repository)) {
        let world = world.to_str().unwrap();
        let components = Picture::read(&graph(world, "components", "svg"));
        let names = components
            .texts("text")
            .into_iter()
            .filter(|&it| it != "excludes");
        let charts: Vec<String> = names.map(|name| format!("components.{name}")).collect();
        assert!(!charts.is_empty());
        components.assert_tidy(world);
        for of in charts
            .iter()
            .map(String::as_str)
            .chain(["messages", "world.formulas"])
        {
            Picture::read(&graph(world, of, "svg")).assert_tidy(&format!("{world} {of}"));
        }
    }
}

#[test]
fn random_charts_are_tidy_and_nest_as_their_states_do() {
    for seed in 0..40 {
        let mut dice = Dice::new(seed);
        let chart = Chart::random(&mut dice);
        let drawn = try_text("world.toml", &chart.world(&mut dice), "chart", "svg");
        assert_eq!(drawn.status, 0, "seed {seed}: {}", drawn.stderr);
        let picture = Picture::read(&drawn.stdout);
        picture.assert_tidy(&format!("seed {seed}"));
        for (id, state) in chart.states.iter().enumerate().skip(1) {
            assert!(
                picture.state(state.parent).holds(picture.state(id)),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn text_stays_text_in_svg() {
    let chart = Picture::read(&graph(AWKWARD, "node", "svg"));
    let titles = chart.texts("title");
    for guard in [
        r#"'"quoted" & <b>bold</b>'"#,
        "'&amp; &#60; #35; #quot;'",
        r#""\\N \\l \\""#,
        "'␁␛��'",
    ] {
        assert!(
            titles.contains(&format!("end [s == {guard}]").as_str()),
            "{titles:?}"
        );
    }
    let messages = Picture::read(&graph(AWKWARD, "messages", "svg"));
    let doc = "end\n</title><script>alert(1)</script> ]]> \\G \"&lt;\" next␀�";
    assert!(messages.texts("title").contains(&doc));
    for rule in chart.texts("style")[0].trim().lines() {
        let mut selectors = rule.split_once('{').unwrap().0.split(',');
        assert!(
            selectors.all(|it| it.trim().starts_with(".wl-graph ")),
            "{rule}"
        );
    }
}

#[test]
fn a_long_guard_is_cut_and_given_whole_in_a_title() {
    let guard = ["frame > 12345"; 30].join(" and ");
    let world =
        format!("world = 'w'\ncomponents.c.states.a.after.1s = {{ if = '{guard}', to = 'a' }}");
    let picture = Picture::read(&try_text("world.toml", &world, "c", "svg").stdout);
    assert!(
        picture
            .texts("title")
            .contains(&format!("after 1s [{guard}]").as_str())
    );
    let shown = picture.texts("text").concat();
    assert!(shown.len() < 150 && shown.ends_with('…'), "{shown}");
}

#[test]
fn ron_and_saved_files_give_the_same_graph() {
    let toml = "world = 'w'\n[components.c.states.a.after.1s]\nto = 'a'\nif = \"\"\"\nframe > 1\n  or '\\u00e9' == ''\"\"\"\n";
    let ron = r#"(world: "w", components: {"c": (states: {"a": (after: {"1s": (to: "a", if: "frame > 1 or '\u{e9}' == ''")})})})"#;
    let plain = try_text("world.toml", toml, "c", "dot").stdout;
    assert!(plain.contains("[frame > 1 or 'é' == '']"), "{plain}");
    assert_eq!(try_text("world.ron", ron, "c", "dot").stdout, plain);
    let saved = format!("\u{feff}{}", toml.replace('\n', "\r\n"));
    assert_eq!(try_text("world.toml", &saved, "c", "dot").stdout, plain);
}

/// A method hides the built-in command of its name, for the graph and the lints as for the terminal.
#[test]
fn a_method_named_send_is_no_send() {
    let world = r#"
        world = "w"
        commands = ["a send Ping", "b send Pong"]
        messages = { Ping = {}, Pong = {} }
        components.ear = { on.Ping = "print('heard Ping')", on.Pong = "print('heard Pong')" }
        components.clerk.methods.send = { params = ["word: string"], do = "print('method {word}')" }
        entities.a.components = { ear = {}, clerk = {} }
        entities.b.components.ear = {}
    "#;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("world.toml"), world).unwrap();
    let output_of = |args: &[&str]| worldloom(folder.path(), args).stdout;

    let run = output_of(&["run", "world.toml", "--frames", "2"]);
    assert_eq!(run, "method Ping\nheard Pong\n");

    let check = output_of(&["check", "world.toml", "--format", "short"]);
    assert!(
        check.contains("`Ping` is handled but never sent"),
        "{check}"
    );
    assert!(!check.contains("Pong"), "{check}");

    let graph = try_text("world.toml", world, "messages", "mermaid").stdout;
    let sends: Vec<&str> = graph.lines().filter(|it| it.contains("\"send\"")).collect();
    let [send] = sends[..] else {
        panic!("{graph}");
    };
    let target = send.split_whitespace().last().unwrap();
    assert!(graph.contains(&format!("{target}>\"Pong\"]")), "{graph}");
}

#[test]
fn calls_and_commands_are_followed_but_not_tests() {
    let world = r#"
        world = "w"
        commands = ["it send B"]
        messages = { A = {}, B = {}, C = {} }
        globals.level = { default = 0, on_set = "outer()" }
        functions = { outer = "inner(); idle()", inner = "broadcast A; outer()", idle = "print(1)" }
        components.c = { on.A = "idle(); command('{self} send B')", on.B = "inner()" }
        entities.it.components.c = {}
        tests.t.steps = [{ do = "broadcast C" }, { expect = "true" }]
    "#;
    insta::assert_snapshot!(try_text("world.toml", world, "messages", "mermaid").stdout);
}

#[test]
fn loops_built_lists_and_records_are_looked_into() {
    let world = r#"
        world = "w"
        messages = { A = {}, B = {}, C = {} }
        records.pair.fields.n = 0
        functions.each = { returns = "int", do = "broadcast B; return 1" }
        functions.once = { returns = "int", do = "broadcast C; return 1" }
        entities.it.components.c = {}

        [components.c]
        initial = "a"
        on.B = "while true { broadcast A; goto b; break }"
        on.A = "print([each() for i in 0..2]); print(pair(n: once()))"
        states = { a = {}, b = {} }
    "#;
    let messages = try_text("world.toml", world, "messages", "mermaid").stdout;
    assert_eq!(messages.matches("broadcast").count(), 3, "{messages}");
    assert_eq!(messages.matches("calls").count(), 2, "{messages}");
    let chart = try_text("world.toml", world, "c", "mermaid").stdout;
    assert!(chart.contains("B<br>(goto)"), "{chart}");
}

#[test]
fn subjects_are_found_by_name() {
    let defaults = worldloom(&repository(""), &["graph", "worlds/outpost"]);
    assert_eq!(
        defaults.stdout,
        graph("worlds/outpost", "components", "mermaid")
    );
    for (wrong, hint) in [
        ("gaurd", "did you mean `guard`?"),
        ("mesages", "did you mean `messages`?"),
        ("zzz", "takes `components`, `messages`, `"),
    ] {
        let failed = try_graph("worlds/outpost", wrong, "svg");
        assert_eq!((failed.status, failed.stdout.as_str()), (2, ""));
        assert!(failed.stderr.contains(hint), "{failed:?}");
    }
    let hidden = try_graph(AWKWARD, "messages", "mermaid");
    assert!(
        hidden.stdout.contains("flowchart") && hidden.stderr.contains("--of components.messages")
    );
    assert!(graph(AWKWARD, "components.messages", "mermaid").contains("state \"only\""));
    assert_eq!(
        try_text("world.toml", "world = 1", "components", "svg").status,
        1
    );
}

/// A chain of states, each of which also leads back by `reach`.
fn chain(count: usize, reach: usize) -> String {
    let state = |at: usize| {
        let (next, back) = ((at + 1) % count, at.saturating_sub(reach));
        format!("states.s{at}.after = {{ 1s.to = 's{next}', 2s.to = 's{back}' }}\n")
    };
    let states: String = (0..count).map(state).collect();
    format!("world = 'w'\n[components.c]\ninitial = 's0'\n{states}")
}

#[test]
fn large_charts_are_drawn_and_huge_ones_refused_only_as_svg() {
    Picture::read(&try_text("world.toml", &chain(200, 3), "c", "svg").stdout).assert_tidy("chain");
    for world in [chain(3001, 1), chain(1000, 1000)] {
        let refused = try_text("world.toml", &world, "c", "svg");
        assert_eq!((refused.status, refused.stdout.as_str()), (2, ""));
        assert!(refused.stderr.contains("too large for SVG"), "{refused:?}");
        assert!(
            try_text("world.toml", &world, "c", "dot")
                .stdout
                .contains("s999")
        );
    }
}
