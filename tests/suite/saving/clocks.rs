//! Clocks, and what is set on them.

use super::{NOTHING, live, unbroken};

#[test]
fn readings_rates_speeds_and_pauses_go_on() {
    let told = unbroken(
        r#"
        entities.director = { own_clock = true, components.direct = {} }
        entities.cart.children.rider.components.ride = {}
        components.ride.every.2s = "print('{time} {dt} {real_time}')"
        components.mud = { lasts = "1s", scales_time.self = 0.5 }
        [components.direct]
        script = """
        set_speed(2.0); set_speed(@cart, 0.5); wait 2s
        pause(); wait 2s
        resume(); attach mud to @cart; wait 2s
        set_parent(@'cart/rider', self); wait 2s
        print('{speed_of()} {speed_of(@cart)}')
        """
        "#,
        8,
    );
    assert_eq!(told, ["2s 1.0 2s", "4s 1.0 7s", "2.0 0.5"]);
}

#[test]
fn a_change_of_speed_still_waits_for_the_next_frame() {
    let mut live = live("entities.e = {}\nfunctions.peek = 'print(dt)'");
    live.ask("world set_speed 3");
    assert_eq!(live.edit(&[]), NOTHING);
    live.ask("world peek");
    assert_eq!(live.run(1), ["1.0"]);
    live.ask("world peek");
    assert_eq!(live.run(0), ["3.0"]);
}

const SENDERS: &str = r#"
    entities.hill.children.cart.children.rider.components.call = {}
    entities.hill.children.cart.components.mud = {}
    entities.hill.components.wind = {}
    entities.ghost = { own_clock = true, components.call = {} }
    components.mud.scales_time.self = 0.25
    components.wind.scales_time.world = 2
    components.call.on_attach = "schedule say('{self}') after 7s"
    functions.say = { params = ["who: string"], do = "print('{who} {real_time}')" }
"#;

#[test]
fn time_passes_on_from_a_parent_that_is_despawned_while_slowed() {
    let text = format!(
        "{SENDERS}
         functions.cull = \"despawn @'hill/cart'; despawn @ghost\"
         schedules = [{{ call = 'cull', after = '4s' }}]"
    );
    assert_eq!(unbroken(&text, 9), ["hill/cart/rider 5s", "ghost 7s"]);
}

#[test]
fn and_from_entities_that_an_edit_removes() {
    let mut live = live(SENDERS);
    live.run(2);
    live.edit(&[("entities.hill.children", "# "), ("entities.ghost", "# ")]);
    assert_eq!(live.run(9), ["hill/cart/rider 5s", "ghost 7s"]);
}

#[test]
fn what_is_overdue_on_a_paused_clock_stays_so() {
    let told = unbroken(
        r#"
        entities.menu = { own_clock = true, components.menu = {}, children.kid.components.kid = {} }
        components.menu.script = "pause(); wait 4s; resume()"
        components.kid.on_attach = "schedule late() after 1900ms"
        components.kid.after.1500ms = "set_parent(self, none); despawn self"
        functions.late = "print(real_time)"
        "#,
        7,
    );
    assert_eq!(told, ["5s"]);
}

#[test]
fn timers_that_come_level_go_by_when_they_were_set() {
    let told = unbroken(
        r#"
        entities.first.components.slow = {}
        entities.second.components.quick = {}
        components.slow = { after.6s = "print(self)", after.2s = "set_speed(self, 2.0)" }
        components.quick.after.4s = "print(self)"
        "#,
        5,
    );
    assert_eq!(told, ["first", "second"]);
}

#[test]
fn having_had_a_clock_leaves_no_trace() {
    let text = "entities.a.children.b.components.c = {}\ncomponents.c.every.3s = 'print(time)'";
    let [plain, touched] =
        ["", "a pause; a resume; a/b set_speed 2; a/b set_speed 1"].map(|lines| {
            let mut live = live(text);
            live.ask(lines);
            live.run(4);
            (live.game.save().unwrap(), live.game.state_hash().unwrap())
        });
    assert_eq!(plain, touched);
}

#[test]
fn own_clock_can_be_gained_and_lost() {
    let mut live = live(
        "entities.e = { own_clock = false, components.c = {} }
         components.c.every.2s = 'print(\"{time} {real_time}\")'",
    );
    live.ask("world pause");
    assert_eq!(live.run(3), NOTHING);
    assert_eq!(
        live.edit(&[("= false", "= true")]),
        ["changed: `own_clock` is now true (`e`)"]
    );
    assert_eq!(live.run(3), ["2s 5s"]);
    live.edit(&[("= true", "= false")]);
    assert_eq!(live.run(3), NOTHING);
    live.ask("world resume");
    assert_eq!(live.run(1), ["4s 10s"]);
}

#[test]
fn a_new_child_starts_at_its_parents_reading() {
    let mut live = live("components.c.on_attach = 'print(time)'\n[entities.e]\n# here");
    live.ask("e set_speed 0.5");
    live.run(3);
    live.edit(&[("# here", "children.kid.components.c = {}")]);
    assert_eq!(live.run(0), ["1.5s"]);
}

#[test]
fn an_edited_scale_counts_from_the_next_frame() {
    let mut live = live(
        "entities.e.components.c = {}
         components.c = { scales_time.self = 0.5, update = 'print(time)' }",
    );
    assert_eq!(live.run(1), ["0.5s"]);
    assert_eq!(live.edit(&[("0.5", "3")]), NOTHING);
    assert_eq!(live.run(1), ["3.5s"]);
    live.edit(&[("scales_time.self = 3,", "")]);
    assert_eq!(live.run(1), ["4.5s"]);
}

#[test]
fn another_tick_rate_keeps_readings_and_speeds() {
    let mut live = live(
        "entities.e.components.c = {}
         components.c.after.3s = 'print(\"{time} {real_time}\")'",
    );
    live.ask("world set_speed 2; e set_speed 0.25");
    live.run(3);
    live.edit(&[("tick_rate = 1", "tick_rate = 10")]);
    assert_eq!(live.run(40), ["3s 6s"]);
}

#[test]
fn what_a_slower_tick_rate_brings_together_keeps_its_order() {
    let mut live = live(
        "entities = { late.components.a = {}, soon.components.b = {} }
         components = { a.after.900ms = 'print(self)', b.after.500ms = 'print(self)' }",
    );
    live.edit(&[("tick_rate = 1", "tick_rate = 10")]);
    live.run(1);
    live.edit(&[("tick_rate = 10", "tick_rate = 1")]);
    assert_eq!(live.run(1), ["soon", "late"]);
}

#[test]
fn an_every_without_a_sound_period_goes_on_asking() {
    let text = "entities.e.components.c = {}
         [components.c]
         fields.gap = '0s'
         every.gap = 'print(time)'
         after.3s = 'gap = 2s'";
    assert_eq!(unbroken(text, 8), ["6s", "8s"]);

    let mut live = live(text);
    live.run(1);
    live.edit(&[("every.gap", "every.4s")]);
    assert_eq!(live.run(8), ["5s", "9s"]);
}
