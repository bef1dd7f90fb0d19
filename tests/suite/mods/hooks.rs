//! Actions that mods add to a hook run as blocks of their own.

use worldloom::{Event, Files, Loader, Runtime};

const HOOKS: [&str; 11] = [
    "components.c.on_create",
    "components.c.on_attach",
    "components.c.states.a.enter",
    "components.c.states.a.update",
    "components.c.states.a.update_after",
    "components.c.fields.n.on_set",
    "globals.g.on_set",
    "components.c.on_reattach",
    "components.c.on_destroy",
    "components.c.states.a.exit",
    "components.c.on_detach",
];

/// Starts a world with a mod for each of some texts.
fn start(world: &str, mods: &[String]) -> Runtime {
    let mut files = Files::new().with("game/world.toml", world.to_owned());
    for (n, text) in mods.iter().enumerate() {
        files = files.with(
            &format!("mods/m{n}/mod.toml"),
            format!("mod = 'm{n}'\n{text}"),
        );
    }
    let loader = Loader::from_source(&files, "game/world.toml").mods_from(&files, "mods");
    Runtime::start(&loader.load().unwrap()).unwrap()
}

/// What was printed, and the file of each fault.
fn said(game: &mut Runtime) -> Vec<String> {
    let line = |event| match event {
        Event::Print(line) => Some(line),
        Event::Fault(fault) => fault.to_string().split(':').next().map(str::to_owned),
        _ => None,
    };
    game.events().filter_map(line).collect()
}

#[test]
fn each_block_has_its_own_locals_and_its_own_end() {
    for hook in HOOKS {
        let world = format!(
            "globals.g.default = 0
            components.c.fields.n.default = 0
            components.c.states.a.doc = 'The only state.'
            entities.e.components.c = {{}}
            {hook} = 'let v = 0; print(v); if v == 0 {{ return }}; print(-1)'"
        );
        let mods = [
            format!("add.{hook} = 'let v = [1]; print(v); print(v[world.g + 5]); print(-1)'"),
            format!("add.{hook} = 'let v = true; print(v)'"),
        ];
        let mut game = start(&world, &mods);
        game.step().unwrap();
        for line in ["e set n 1", "world set g 1", "e attach c", "e despawn"] {
            game.command(line).unwrap();
        }
        assert_eq!(
            said(&mut game),
            ["0", "[1]", "mods/m0/mod.toml", "true"],
            "{hook}"
        );
    }
}

#[test]
fn a_goto_waits_for_the_later_blocks() {
    for hook in ["enter", "update"] {
        let world = format!(
            "entities.e.components.c = {{}}
            components.c.initial = 'a'
            components.c.states.a.{hook} = 'goto b'
            components.c.states.b.enter = 'print(2)'"
        );
        let mut game = start(
            &world,
            &[format!("add.components.c.states.a.{hook} = 'print(1)'")],
        );
        game.step().unwrap();
        assert_eq!(said(&mut game), ["1", "2"], "{hook}");
    }
}

#[test]
fn a_write_in_an_added_update_wakes_an_always() {
    let world = "entities.e.components.c = {}
        [components.c]
        fields.n = 0
        initial = 'a'
        states.a = { update = 'print(frame)', always = { if = 'n == 2', to = 'b' } }
        states.b.enter = 'print(-1)'";
    let mut game = start(
        world,
        &["add.components.c.states.a.update = 'n += 1'".to_owned()],
    );
    for _ in 0..4 {
        game.step().unwrap();
    }
    assert_eq!(said(&mut game), ["1", "2", "-1"]);
}
