//! The limits on running: each ends in a fault or a halt that names it, on a small stack.

use worldloom::{ErrorKind, Limits, Runtime};

use crate::support::{lines, world, world_with};

/// The stack that no content may overflow.
const STACK: usize = if cfg!(debug_assertions) {
    2 << 20
} else {
    1 << 20
};

/// The events of frame 0 and of one command, run on the promised stack.
fn on_small_stack(toml: String, command: &'static str) -> Vec<String> {
    let run = move || {
        let mut runtime = Runtime::start(&world(&toml)).unwrap();
        let reply = runtime.command(command).unwrap();
        lines(&mut runtime).into_iter().chain(reply).collect()
    };
    std::thread::Builder::new()
        .stack_size(STACK)
        .spawn(run)
        .unwrap()
        .join()
        .unwrap()
}

fn assert_one_fault(events: &[String], words: &str) {
    let faults: Vec<_> = events
        .iter()
        .filter(|line| line.contains("fault:"))
        .collect();
    assert!(
        faults.len() == 1 && faults[0].contains(words),
        "{events:#?}"
    );
}

/// The halt that a function of this body ends in.
fn halt_of(body: &str, change: impl FnOnce(&mut Limits)) -> String {
    let mut limits = Limits::default();
    change(&mut limits);
    let toml = format!(
        "messages.Ping = {{}}
         globals.kept = {{ type = 'list<string>' }}
         components.echo.on.Ping = 'send Ping to self'
         entities.echo.components.echo = {{}}
         prefabs.imp = {{}}
         functions.go = '''{body}'''"
    );
    let mut runtime = Runtime::start(&world_with(&toml, limits)).unwrap();
    let halt = runtime.command("world go").unwrap_err();
    assert_eq!(halt.kind(), ErrorKind::Halted);
    assert_eq!(runtime.step(), Err(halt.clone()));
    assert!(
        runtime.entity("echo").is_ok(),
        "a halted world can be inspected"
    );
    halt.to_string()
}

#[test]
fn calls_nest_128_deep() {
    let toml = "globals.depth = 0
        functions.dive = 'world.depth += 1; dive()'
        commands = ['world dive']";
    let events = on_small_stack(toml.into(), "world get depth");
    assert_one_fault(&events, "128 nested turns and calls");
    assert_eq!(events.last().unwrap(), "128");
}

#[test]
fn a_call_that_is_a_turn_counts_once_however_much_it_settles() {
    let toml = "commands = ['link[0] pull']
        globals.depth = 0
        entities.link = { count = 200, components.link = {} }
        [components.link]
        methods.pull = 'world.depth += 1; goto taut'
        type = 'parallel'
        states.other = {}
        states.rope.initial = 'slack'
        states.rope.states.slack = {}
        states.rope.states.taut.always = { to = 'pulling' }
        states.rope.states.pulling.enter = '@link[index(self) + 1].link.pull()'";
    let events = on_small_stack(toml.into(), "world get depth");
    assert_one_fault(&events, "128 nested turns and calls");
    assert_eq!(events.last().unwrap(), "128");
}

#[test]
fn a_formula_at_the_deepest_turn_fits_the_stack() {
    let toml = "commands = ['link[0] pull']
        globals.depth = 0
        entities.link = { count = 200, components.link = {} }
        [functions.count]
        params = ['n: int']
        returns = 'int'
        do = 'if n == 0 { return 0 }; return count(n - 1) + 1'
        [components.link]
        fields.level = 0
        fields.rank = { type = 'int', formula = 'count(level)' }
        methods.pull = 'level = 126; world.depth += rank // 126; goto taut'
        initial = 'slack'
        states.slack = {}
        states.taut.enter = '@link[index(self) + 1].link.pull()'";
    let events = on_small_stack(toml.into(), "world get depth");
    assert_one_fault(&events, "128 nested turns and calls");
    assert_eq!(events.last().unwrap(), "128");
}

#[test]
fn spawns_attaches_and_greetings_nest_no_deeper() {
    let spawns = "prefabs.cell.components.cell = {}
        components.cell.states.alive.enter = 'spawn cell'";
    assert_one_fault(
        &on_small_stack(spawns.into(), "world spawn cell"),
        "128 nested",
    );
    let attaches = "entities.host = { count = 200 }
        components.rot.states.wet.enter = 'attach rot to @host[index(self) + 1]'";
    assert_one_fault(
        &on_small_stack(attaches.into(), "host[0] attach rot"),
        "128 nested",
    );
    let greetings = "messages.Hello = {}
        entities.host = { count = 130, components.host = {} }
        components.host.methods.join = 'listen Hello'
        components.host.provides.Hello = { if = 'index(self) == index(listener) + 1', do = 'join()' }";
    assert_one_fault(
        &on_small_stack(greetings.into(), "host[0] join"),
        "128 nested",
    );
}

#[test]
fn entities_nest_64_deep_and_all_can_be_removed() {
    let toml = "commands = ['world pile']
        prefabs.box = {}
        functions.pile = 'let top: entity = none; for i in 0..100 { top = spawn box under top }'";
    let events = on_small_stack(toml.into(), "box#64 show");
    assert_one_fault(&events, "64 nested entities");
    let mut runtime = Runtime::start(&world(toml)).unwrap();
    assert!(runtime.entity("box#65").is_err());
    runtime.command("box#1 despawn").unwrap();
    assert_eq!(runtime.command("world entities"), Ok(None));
}

#[test]
fn long_chains_of_operators_and_requirements_need_no_stack() {
    let sum = format!(
        "functions.sum = 'let x = frame; print(x{})'",
        " + 1".repeat(20_000)
    );
    assert_eq!(on_small_stack(sum, "world sum"), ["20000"]);
    let chain: String = (0..5_000)
        .map(|n| format!("components.c{n}.requires = 'c{}'\n", n + 1))
        .collect();
    let toml = chain + "components.c5000.on_attach = 'print(self)'\nentities.e = {}";
    assert_eq!(on_small_stack(toml, "e attach c0"), ["e"]);
}

#[test]
fn nesting_limits_can_be_lowered_but_not_raised() {
    let toml = "globals.depth = 0\nfunctions.dive = 'world.depth += 1; dive()'";
    for (asked, reached) in [(10, "10"), (100_000, "128")] {
        let mut limits = Limits::default();
        limits.call_depth = asked;
        let mut runtime = Runtime::start(&world_with(toml, limits)).unwrap();
        let fault = runtime.command("world dive").unwrap_err();
        assert_eq!(fault.kind(), ErrorKind::Fault);
        assert_eq!(
            runtime.command("world get depth").unwrap().unwrap(),
            reached
        );
    }
}

#[test]
fn endless_work_halts_at_the_limit_on_steps() {
    for body in [
        "for i in 0..9_000_000_000_000 { }",
        "send Ping to @echo",
        "let s = \"x\"; for i in 0..64 { s = s + s }",
        "let a = [1, 1, 1, 1]; let b = [a, a, a, a]; for i in 0..999 { print([b, b, b, b]) }",
        "for i in 0..999_999 { despawn none; command(\"world go\") }",
    ] {
        let halt = halt_of(body, |limits| limits.steps = 10_000);
        assert!(
            halt.starts_with("world.toml:") && halt.contains("steps"),
            "{body}: {halt}"
        );
    }
}

#[test]
fn too_many_entities_halt() {
    let halt = halt_of("for i in 0..100 { spawn imp }", |limits| {
        limits.entities = 50
    });
    assert!(
        halt.starts_with("world.toml:6:") && halt.contains("50 entities"),
        "{halt}"
    );
}

#[test]
fn values_queues_and_unread_output_count_as_memory() {
    for statement in [
        "world.kept.push(\"{i}\")",
        "send Ping to @echo after 1h",
        "print(i)",
        "spawn imp",
    ] {
        let body = format!("for i in 0..100_000 {{ {statement} }}");
        let halt = halt_of(&body, |limits| limits.memory = 100_000);
        assert!(
            halt.contains("100000 bytes of memory"),
            "{statement}: {halt}"
        );
    }
}

#[test]
fn memory_that_is_given_back_does_not_count() {
    let mut limits = Limits::default();
    limits.memory = 100_000;
    let toml = "functions.churn = 'for i in 0..20_000 { let words = [\"{i}\", \"x\"] }'";
    let mut runtime = Runtime::start(&world_with(toml, limits)).unwrap();
    assert_eq!(runtime.command("world churn"), Ok(None));
}
