//! States, as a component and as events.

use bevy_app::FixedUpdate;
use bevy_ecs::prelude::*;
use serde::Deserialize;
use worldloom::Loss;
use worldloom::bevy::{ActiveStates, Entered, Left, WorldloomPlugin, WorldloomSystems};

use crate::game::{Game, assert_logged_once, logged, plugin};

const POST: &str = "
entities.ada.components.guard = {}
entities.bob = {}
prefabs.sentry.components.guard = {}

[components.guard]
fields.hp = 10
initial = 'calm'
states.calm = { initial = 'walk', states = { walk = {}, rest = {} } }
states.startled.always = { to = 'alert' }
states.alert = {}
";

#[derive(Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Guard {
    Calm,
    Walk,
    Startled,
    Alert,
}

#[derive(Resource, Default)]
struct Told(Vec<String>);

fn note(mut told: ResMut<Told>, name: &Name, sign: char, state: Guard) {
    told.0.push(format!("{sign}{name} {state:?}"));
}

fn observed(plugin: WorldloomPlugin, text: &str) -> Game {
    let entered = |it: On<Entered<Guard>>, names: Query<&Name>, told: ResMut<Told>| {
        note(told, names.get(it.entity).unwrap(), '+', it.state);
    };
    let left = |it: On<Left<Guard>>, names: Query<&Name>, told: ResMut<Told>| {
        note(told, names.get(it.entity).unwrap(), '-', it.state);
    };
    let mut game = Game::new(plugin.states::<Guard>("guard"), &[("world.toml", text)]);
    game.app
        .init_resource::<Told>()
        .add_observer(entered)
        .add_observer(left);
    game.started()
}

/// One whose first states have been told.
fn post() -> Game {
    let mut game = observed(plugin(), POST);
    assert_eq!(told(&mut game), "+ada Calm, +ada Walk");
    game
}

/// What observers have heard by the end of another frame.
fn told(game: &mut Game) -> String {
    game.frames(1);
    std::mem::take(&mut game.ecs().resource_mut::<Told>().0).join(", ")
}

fn goto(game: &mut Game, name: &str, state: &str) {
    let entity = game.runtime().entity(name).unwrap();
    game.runtime().goto(entity, "guard", state).unwrap();
}

fn active(game: &mut Game, name: &str) -> Option<Vec<Guard>> {
    let states = game.get::<ActiveStates<Guard>>(name)?;
    Some(states.iter().copied().collect())
}

#[test]
fn a_state_that_lasts_less_than_a_frame_is_heard_of() {
    let mut game = post();
    game.take::<Entered<Guard>>();
    goto(&mut game, "ada", "startled");
    assert_eq!(
        told(&mut game),
        "-ada Walk, -ada Calm, +ada Startled, -ada Startled, +ada Alert"
    );
    let ada = game.twin("ada");
    let entered = game.take::<Entered<Guard>>().into_iter();
    let entered: Vec<_> = entered.map(|it| (it.entity, it.state)).collect();
    assert_eq!(entered, [(ada, Guard::Startled), (ada, Guard::Alert)]);
    assert_eq!(game.take::<Left<Guard>>().len(), 3);

    let states = game.get::<ActiveStates<Guard>>("ada").unwrap();
    assert_eq!(states.innermost(), Some(&Guard::Alert));
    assert!(states.contains(&Guard::Alert) && !states.contains(&Guard::Startled));
}

#[test]
fn so_is_one_of_frame_0() {
    let text = POST.replace("initial = 'calm'", "initial = 'startled'");
    let mut game = observed(plugin(), &text);
    assert_eq!(told(&mut game), "+ada Startled, -ada Startled, +ada Alert");
}

#[test]
fn the_component_counts_as_changed_only_when_a_state_of_its_type_has() {
    #[derive(Resource, Default)]
    struct Changes(usize);
    fn count(changed: Query<(), Changed<ActiveStates<Guard>>>, mut changes: ResMut<Changes>) {
        changes.0 += changed.iter().count();
    }
    let text = POST.replace("rest = {}", "rest = {}, sleep = {}");
    let mut game = observed(plugin(), &text);
    game.app
        .init_resource::<Changes>()
        .add_systems(FixedUpdate, count.after(WorldloomSystems::Step));
    let changes = |game: &mut Game| {
        game.frames(3);
        std::mem::take(&mut game.ecs().resource_mut::<Changes>().0)
    };
    assert_eq!(changes(&mut game), 1);
    goto(&mut game, "ada", "rest");
    assert_eq!(changes(&mut game), 1);
    assert_eq!(active(&mut game, "ada").unwrap(), [Guard::Calm]);

    goto(&mut game, "ada", "sleep");
    game.command("ada set hp 3");
    game.edit("world.toml", &text);
    assert_eq!(changes(&mut game), 0);
}

#[test]
fn states_come_and_go_with_their_component_and_their_entity() {
    let mut game = post();
    game.command("bob attach guard");
    game.command("ada detach guard");
    assert_eq!(
        told(&mut game),
        "+bob Calm, +bob Walk, -ada Walk, -ada Calm"
    );
    assert_eq!(active(&mut game, "ada"), None);
    assert_eq!(
        active(&mut game, "bob").unwrap(),
        [Guard::Calm, Guard::Walk]
    );

    game.command("bob despawn");
    assert_eq!(told(&mut game), "-bob Walk, -bob Calm");
    let brief = game.runtime().spawn("sentry").unwrap();
    game.runtime().despawn(brief).unwrap();
    assert_eq!(told(&mut game), "");
}

#[test]
fn going_back_and_reloading_tell_only_the_difference() {
    let mut game = post();
    let save = game.runtime().save().unwrap();
    let snapshot = game.runtime().snapshot().unwrap();
    let alert = |game: &mut Game| {
        goto(game, "ada", "alert");
        assert_eq!(told(game), "-ada Walk, -ada Calm, +ada Alert");
    };
    alert(&mut game);
    game.runtime().roll_back(&snapshot).unwrap();
    assert_eq!(told(&mut game), "-ada Alert, +ada Calm, +ada Walk");
    alert(&mut game);
    game.runtime().restore(&save, Loss::Refuse).unwrap();
    assert_eq!(told(&mut game), "-ada Alert, +ada Calm, +ada Walk");

    game.edit("world.toml", POST);
    assert_eq!(told(&mut game), "");
    game.edit("world.toml", "entities.ada = {}");
    assert_eq!(told(&mut game), "-ada Walk, -ada Calm");
    assert_eq!(active(&mut game, "ada"), None);
    game.edit("world.toml", POST);
    assert_eq!(told(&mut game), "+ada Calm, +ada Walk");
}

#[test]
fn events_that_the_game_takes_are_made_up_for() {
    let mut game = post();
    goto(&mut game, "ada", "startled");
    game.runtime().events().for_each(drop);
    assert!(game.runtime().unwatch_states("guard"));
    assert_eq!(told(&mut game), "-ada Walk, -ada Calm, +ada Alert");

    goto(&mut game, "ada", "startled");
    assert_eq!(
        told(&mut game),
        "-ada Alert, +ada Startled, -ada Startled, +ada Alert"
    );
    game.command("ada despawn");
    game.runtime().events().for_each(drop);
    assert_eq!(told(&mut game), "-ada Alert");
}

#[test]
fn an_observer_of_one_entity_finds_its_mirrors_and_may_despawn_it() {
    #[derive(Component, Deserialize, PartialEq)]
    struct Health {
        hp: i64,
    }
    fn fall(it: On<Entered<Guard>>, all: Query<&Health>, mut commands: Commands) {
        if all.get(it.entity).unwrap().hp == 0 {
            commands.entity(it.entity).despawn();
        }
    }
    let plugin = plugin().mirror::<Health>("guard").states::<Guard>("guard");
    let mut game = Game::start(plugin, POST);
    let ada = game.twin("ada");
    game.ecs().entity_mut(ada).observe(fall);
    game.command("ada set hp 0");
    goto(&mut game, "ada", "startled");
    game.frames(2);
    assert_eq!(game.names(), ["bob"]);
    assert!(game.runtime().entity("ada").is_err());
}

#[test]
fn a_string_takes_every_state_and_parallel_ones_keep_their_order() {
    let text = "
    entities.ada.components.body = {}
    [components.body]
    type = 'parallel'
    states.legs = { initial = 'stand', states = { stand = {}, run = {} } }
    states.arms = { initial = 'hang', states.hang = {} }
    ";
    let mut game = Game::start(plugin().states::<String>("body"), text);
    let ada = game.runtime().entity("ada").unwrap();
    game.runtime().goto(ada, "body", "run").unwrap();
    game.frames(1);
    let states = game.get::<ActiveStates<String>>("ada").unwrap();
    assert_eq!(
        Vec::from_iter(states.iter()),
        ["legs", "run", "arms", "hang"]
    );
}

#[test]
fn a_type_that_does_not_fit_is_logged_once() {
    #[derive(Deserialize, Clone, PartialEq)]
    enum Capital {
        Calm,
    }
    #[derive(Deserialize, Clone, PartialEq)]
    #[serde(rename_all = "snake_case")]
    enum Lenient {
        #[serde(alias = "walk", alias = "stroll")]
        Moving,
        #[serde(other)]
        Other,
    }
    let plugin = plugin()
        .states::<Capital>("guard")
        .states::<Lenient>("guard")
        .states::<u8>("guard")
        .states::<Guard>("gaurd")
        .states::<Lenient>("second");
    let mut game = Game::start(plugin, POST);
    game.frames(3);
    assert_logged_once("there is no state `Calm`");
    assert_logged_once("`u8`: it has a value for none of them");
    assert_logged_once("did you mean `guard`?");
    assert_logged_once("`second` are not shown");
    assert_eq!(logged("ERROR"), 4);
}
