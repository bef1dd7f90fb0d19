//! Terminal lines from the game, and the game's own commands.

use worldloom::ErrorKind::{Command, Refused};
use worldloom::{Entity, ErrorKind, Event, Line, Runtime};

use super::{refused, start};
use crate::support::{lines, world};

const WORLD: &str = r#"
messages.Say.fields = { text = "", loud = false }
entities.a.components.c = {}
[components.c]
fields = { hp = 1, title = "" }
on.Say = "print('{msg.text}|{msg.loud}')"
methods.pair = { params = ["x: string", "y: string"], returns = "string", do = "return x + '|' + y" }
methods.count = { params = ["xs: list<string>"], returns = "int", do = "return len(xs)" }
methods.fail = "hp = 1 // (hp - hp)"
"#;

fn reply<S>(game: &mut Runtime<S>, line: impl Into<Line>) -> String {
    game.command(line).unwrap().unwrap_or_default()
}

#[test]
fn a_line_runs_now_or_at_the_end_of_the_next_frame() {
    let game = &mut start(WORLD);
    assert_eq!(game.command("a set hp 5"), Ok(None));
    refused(game, Command, |game| game.command("a set hp x"));
    for line in ["a set hp 6", "a frob", "a get hp"] {
        game.queue_command(line).unwrap();
    }
    assert_eq!(reply(game, "a get hp"), "5");
    game.step().unwrap();
    let outcome = |event| match event {
        Event::Reply(reply) => (reply.line, reply.result.ok()),
        other => panic!("{other:?}"),
    };
    let expected = [
        ("a frob".into(), None),
        ("a get hp".into(), Some("6".into())),
    ];
    assert_eq!(game.events().map(outcome).collect::<Vec<_>>(), expected);
}

#[test]
fn a_fault_in_a_line_is_its_error_and_an_event() {
    let mut game = start(WORLD);
    assert_eq!(game.command("a fail").unwrap_err().kind(), ErrorKind::Fault);
    assert!(matches!(game.events().next(), Some(Event::Fault(it)) if it.location.line() == 9));
}

#[test]
fn a_players_text_stays_one_argument() {
    let game = &mut start(WORLD);
    let quotes = ["'", "\"", "'a b'", "it's \"so\""];
    let brackets = ["[", ")", "[a, b]", "{hp}"];
    let others = [
        "",
        " ",
        "a b",
        "#",
        "a # b",
        "x=",
        "x loud=true",
        "\\",
        "none",
        "a\r\na despawn\n",
    ];
    for text in quotes.into_iter().chain(brackets).chain(others) {
        assert_eq!(
            reply(game, Line::new("a pair").arg(text).arg(text)),
            format!("{text}|{text}")
        );
        assert_eq!(reply(game, Line::new("a count").arg(text)), "1", "{text}");
        game.command(Line::new("a send Say text=").arg(text))
            .unwrap();
        assert_eq!(lines(game), [format!("{text}|false")]);
        game.queue_command(Line::new("a set title").arg(text))
            .unwrap();
        game.step().unwrap();
        assert_eq!(reply(game, "a get title"), text);
    }
    game.command(Line::new("a set hp").arg(7)).unwrap();
    assert_eq!(reply(game, "a get hp"), "7");
    refused(game, Command, |game| {
        game.command(Line::new("a send Say").arg("loud=true"))
    });
}

#[test]
fn the_games_commands_take_typed_arguments() {
    let mut game = Runtime::builder(&world(WORLD), Vec::new()).start().unwrap();
    let follow = |followed: &mut Vec<Entity>, who: Entity, gaps: Vec<f64>| {
        followed.push(who);
        gaps.iter().sum::<f64>()
    };
    game.register_command("camera", "follow", follow).unwrap();
    game.register_command("a", "wave", |_: &mut _| true)
        .unwrap();
    game.register_command("world", "quit", |_: &mut _| Err::<(), _>("not now"))
        .unwrap();
    assert_eq!(reply(&mut game, "camera follow a 1 2.5"), "3.5");
    assert_eq!(
        [reply(&mut game, "a wave"), reply(&mut game, "a get hp")],
        ["true", "1"]
    );
    for (line, why) in [
        ("world quit", "not now"),
        ("camera follow", "takes 2 arguments"),
        ("camera follow b", "`b`"),
        ("camera folow a", "did you mean `follow`?"),
        ("camera", "write it as"),
    ] {
        let told = refused(&mut game, Command, |game| game.command(line));
        assert!(told.contains(why), "{told}");
    }
    assert_eq!(game.host(), &[game.entity("a").unwrap()]);
    game.register_command("a", "wave", |_: &mut _| false)
        .unwrap();
    assert!(game.unregister_object("camera") && !game.unregister_object("camera"));
    assert_eq!(reply(&mut game, "a wave"), "false");
    assert!(game.unregister("a", "wave") && !game.unregister("a", "wave"));
    refused(&mut game, Command, |game| game.command("a wave"));
}

#[test]
fn the_games_attributes_are_there_for_the_worlds_own_commands() {
    let set = |zoom: &mut f64, to: f64| (to > 0.0).then(|| *zoom = to).ok_or("too small");
    let builder = Runtime::builder(
        &world("commands = ['camera set zoom 2', 'camera twice']"),
        1.0,
    )
    .register_attribute("camera", "zoom", |zoom| *zoom, set)
    .register_command("camera", "twice", |zoom: &mut f64| *zoom *= 2.0);
    let game = &mut builder.start().unwrap();
    assert_eq!(
        refused(game, Command, |game| game.command("camera set zoom 0")),
        "too small"
    );
    for line in [
        "camera set zoom NaN",
        "camera set zoom",
        "camera get zoom 1",
        "camera get zom",
    ] {
        refused(game, Command, |game| game.command(line));
    }
    assert_eq!(
        [reply(game, "camera get zoom"), reply(game, "camera show")],
        ["4.0", "zoom = 4.0"]
    );
    assert!(game.unregister("camera", "zoom"));
    refused(game, Command, |game| game.command("camera set zoom 1"));
}

#[test]
fn a_name_that_nobody_could_type_is_refused() {
    let game = &mut start(WORLD);
    for name in ["", "a b", "#a", ":a", "it's", "f(", "get"] {
        refused(game, Refused, |game| {
            game.register_command("camera", name, |_: &mut ()| {})
        });
    }
    assert!(!game.unregister_object("camera"));
}
