//! Records, rows, prefabs and components as values, the keys of maps, and default arguments.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::json;
use worldloom::ErrorKind::{Binding, OutOfRange, Refused, UnknownName, WrongType};
use worldloom::{Entity, Event, Loss, Runtime, Serde, Telegram, Timing, WorldView};

use super::{refused, start};
use crate::support::lines;

pub(super) const WORLD: &str = r#"
enums.mood = ["calm", "wild"]
messages.Found.fields = { drop.type = "drop", by.type = "map<entity, int>" }
prefabs = { wolf.components.health = {}, rock = {} }
entities = { a.components.bag = {}, b.components.health = {}, c = {} }
functions.rake = { params = ["drops: list<drop>"], returns = "int", do = "return len(drops)" }

[records]
drop.fields = { item.type = "item", weight = { default = 1, min = 1, max = 9 } }
chest.fields = { label = { type = "string", required = true }, best.type = "drop", all.type = "list<drop>", open.type = "fn()" }

[tables.item]
fields = { price = 1, melts_to.type = "item", gives.type = "list<drop>", owner.type = "entity" }
rows.coin = {}
rows.pearl = { doc = "Rare.", price = 40, melts_to = "coin", gives = [{ item = "coin" }], owner = "b" }

[functions.price]
params = ["of: item", "times: int = 2", "extras: list<int> = [100]"]
returns = "int"
do = "print(times); return of.price * times + sum(extras)"

[components]
health.fields.hp = 5
keyed.fields.code = { type = "int", required = true }

[components.bag]
methods.rattle = "print('{self} rattles')"
methods.try = "let open = chest.open; open()"

[components.bag.fields]
mood.type = "mood"
held.type = "item"
drop.type = "drop"
chest = { type = "chest", default = { label = "old" } }
pet.type = "prefab<health>"
curse.type = "component"
counts.type = "map<item, int>"
kills.type = "map<prefab, int>"
slots.type = "map<int, item>"
grudges.type = "map<entity, int>"
"#;

#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
enum Item {
    Coin,
    Pearl,
}

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
struct Loot {
    item: Option<Item>,
    weight: u8,
}

const PEARLS: Loot = Loot {
    item: Some(Item::Pearl),
    weight: 3,
};

pub(super) fn shown(game: &mut Runtime, field: &str) -> String {
    game.command(format!("a get {field}")).unwrap().unwrap()
}

#[test]
fn a_name_is_a_string_and_none_takes_an_option() {
    let game = &mut start(WORLD);
    let a = game.entity("a").unwrap();
    for (field, name) in [("held", "pearl"), ("pet", "wolf"), ("curse", "health")] {
        let path = format!("bag.{field}");
        let sure = game.field::<String>(&path).unwrap();
        let optional = game.field::<Option<String>>(&path).unwrap();
        assert_eq!(game.get(a, optional), Ok(None));
        refused(game, WrongType, |game| game.get(a, sure));
        assert_eq!(game.iter(sure).unwrap().count(), 0);

        game.set(a, sure, name.to_owned()).unwrap();
        assert_eq!(game.get(a, optional), Ok(Some(name.to_owned())));
        assert_eq!(shown(game, field), name);
        game.set(a, optional, None).unwrap();
        assert_eq!(shown(game, field), "none");
    }
    refused(game, WrongType, |game| {
        game.field::<Option<String>>("bag.mood")
    });
}

#[test]
fn every_new_type_goes_through_serde() {
    #[derive(Debug, Deserialize, Serialize, PartialEq)]
    struct Bag {
        held: Option<Item>,
        drop: Loot,
        pet: Option<String>,
        curse: Option<String>,
        counts: BTreeMap<Item, i64>,
        kills: BTreeMap<String, i64>,
        slots: BTreeMap<i32, Option<Item>>,
        grudges: HashMap<Entity, i64>,
    }
    let game = &mut start(WORLD);
    let [a, b, c] = ["a", "b", "c"].map(|name| game.entity(name).unwrap());
    let mut bag = Bag {
        held: Some(Item::Coin),
        drop: PEARLS,
        pet: Some("wolf".to_owned()),
        curse: None,
        counts: [(Item::Pearl, 2)].into(),
        kills: [("rock".to_owned(), 1)].into(),
        slots: [(10, None), (-1, Some(Item::Coin)), (9, None)].into(),
        grudges: [(c, 1), (b, 2)].into(),
    };
    game.attach(a, "bag", &bag).unwrap();
    assert_eq!(game.extract::<Bag>(a, "bag").unwrap(), bag);
    assert_eq!(shown(game, "drop"), "drop(item: pearl, weight: 3)");
    assert_eq!(shown(game, "slots"), "{-1: coin, 9: none, 10: none}");
    assert_eq!(shown(game, "grudges"), "{b: 2, c: 1}");

    game.despawn(c).unwrap();
    refused(game, worldloom::ErrorKind::StaleHandle, |game| {
        game.attach(a, "bag", &bag)
    });
    bag.grudges.remove(&c);
    let save = game.save().unwrap();
    game.restore(&save, Loss::Refuse).unwrap();
    assert_eq!(game.extract::<Bag>(a, "bag").unwrap(), bag);

    let partly = json!({ "drop": { "weight": 2 }, "grudges": { "a": 7 } });
    game.attach(a, "bag", partly).unwrap();
    assert_eq!(shown(game, "drop"), "drop(item: none, weight: 2)");
    assert_eq!(shown(game, "grudges"), "{a: 7}");
}

#[test]
fn a_record_may_name_a_method_of_its_holder() {
    let game = &mut start(WORLD);
    let a = game.entity("a").unwrap();
    let chest = json!({ "chest": { "label": "", "open": "rattle" } });
    game.attach(a, "bag", chest).unwrap();
    game.call::<()>(a, "try", ()).unwrap();
    assert_eq!(lines(game), ["a rattles"]);
}

#[test]
fn values_that_do_not_fit_are_refused_with_their_place() {
    let game = &mut start(WORLD);
    let a = game.entity("a").unwrap();
    for (kind, given, why) in [
        (
            UnknownName,
            json!({ "held": "perl" }),
            "in `held`: there is no `item` called `perl`; did you mean `pearl`?",
        ),
        (
            UnknownName,
            json!({ "pet": "wulf" }),
            "no prefab `wulf`; did you mean `wolf`?",
        ),
        (
            WrongType,
            json!({ "pet": "rock" }),
            "`rock` has no `health`",
        ),
        (
            WrongType,
            json!({ "curse": "keyed" }),
            "`keyed.code` is required",
        ),
        (WrongType, json!({ "mood": null }), "type `mood`"),
        (WrongType, json!({ "drop": null }), "type `drop`"),
        (UnknownName, json!({ "drop": { "wieght": 1 } }), "`weight`?"),
        (OutOfRange, json!({ "drop": { "weight": 10 } }), "maximum"),
        (
            OutOfRange,
            json!({ "chest": { "label": "", "all": [{ "weight": 0 }] } }),
            "in `chest`: in `all`: 0 is below",
        ),
        (WrongType, json!({ "chest": {} }), "`label` needs a value"),
        (
            WrongType,
            json!({ "counts": { "none": 1 } }),
            "cannot be a key",
        ),
        (WrongType, json!({ "slots": { "x": null } }), "in `x`"),
        (
            UnknownName,
            json!({ "grudges": { "nobody": 1 } }),
            "`nobody`",
        ),
    ] {
        let told = refused(game, kind, |game| game.attach(a, "bag", given));
        assert!(told.contains(why), "{told}");
    }
}

#[test]
fn a_wrapped_type_is_a_field_like_any_other() {
    let game = &mut start(WORLD);
    let (a, drop) = (game.entity("a").unwrap(), game.field("bag.drop").unwrap());
    game.set(a, drop, Serde(PEARLS)).unwrap();
    assert!(game.iter(drop).unwrap().eq([(a, Serde(PEARLS))]));
    let heavy = Serde(Loot {
        weight: 10,
        ..PEARLS
    });
    refused(game, OutOfRange, |game| game.set(a, drop, heavy));
    refused(game, WrongType, |game| {
        game.field::<Serde<Loot>>("bag.slots")
    });

    for path in ["bag.drop", "bag.grudges"] {
        let why = refused(game, WrongType, |game| {
            game.field::<BTreeMap<String, i64>>(path)
        });
        assert!(why.ends_with("takes a `Serde<T>`"), "{why}");
    }
    // A game may leave the type of a key to be inferred.
    let counts = game.field::<BTreeMap<_, i64>>("bag.counts").unwrap();
    game.set(a, counts, [("coin".into(), 4)].into()).unwrap();
    assert_eq!(shown(game, "counts"), "{coin: 4}");
}

#[test]
fn tables_are_listed_and_read() {
    #[derive(Debug, Deserialize, PartialEq)]
    struct Cells {
        melts_to: Option<Item>,
        gives: Vec<Loot>,
        owner: Option<Entity>,
    }
    let game = &mut start(WORLD);
    let declared = game.world().clone();
    assert!(declared.tables().map(|it| it.name()).eq(["item"]));
    assert!(declared.records().map(|it| it.name()).eq(["drop", "chest"]));
    assert!(declared.table("mood").is_none());
    let (table, record) = (
        declared.table("item").unwrap(),
        declared.record("drop").unwrap(),
    );
    let rows = table.rows().map(|row| (row.name(), row.doc()));
    assert!(rows.eq([("coin", None), ("pearl", Some("Rare."))]));
    assert_eq!(table.fields().nth(2).unwrap().type_name(), "list<drop>");
    assert!(record.fields().map(|it| it.name()).eq(["item", "weight"]));

    let coin = Some(Item::Coin);
    let expected = Cells {
        melts_to: coin,
        gives: vec![Loot {
            item: coin,
            weight: 1,
        }],
        owner: game.entity("b").ok(),
    };
    assert_eq!(game.row("item", "pearl"), Ok(expected));
    assert_eq!(game.cell("item", "pearl", "price"), Ok(40));
    refused(game, WrongType, |game| {
        game.cell::<bool>("item", "coin", "price")
    });
    for [table, row, field] in [
        ["mood", "calm", "price"],
        ["iten", "coin", "price"],
        ["item", "none", "price"],
        ["item", "coin", "cost"],
    ] {
        refused(game, UnknownName, |game| {
            game.cell::<i64>(table, row, field)
        });
    }
}

#[test]
fn a_call_may_leave_out_arguments_that_have_defaults() {
    let game = &mut start(WORLD);
    assert_eq!(game.world().function("price").unwrap().arity(), 1..=3);
    assert_eq!(game.call(None, "price", (Item::Pearl,)), Ok(180));
    assert_eq!(game.call(None, "price", ("pearl", 1, [5])), Ok(45));
    let soon = Timing::after(std::time::Duration::ZERO);
    game.schedule(None, "price", ("coin",), soon).unwrap();
    game.step().unwrap();
    assert_eq!(lines(game), ["2", "1", "2"]);
    let why = refused(game, WrongType, |game| game.call::<()>(None, "price", ()));
    assert!(why.ends_with("which may end before `times`"), "{why}");
    refused(game, WrongType, |game| {
        game.call::<()>(None, "price", ("coin", 1, [1], 1))
    });
}

#[test]
fn a_watched_telegram_has_records_and_entity_keys() {
    let game = &mut start(WORLD);
    let by = BTreeMap::from([(game.entity("b").unwrap(), 2)]);
    game.watch("Found").unwrap();
    let found = Telegram::broadcast("Found").with_field("drop", PEARLS);
    game.send(&found.with_field("by", &by)).unwrap();
    let Some(Event::Telegram(seen)) = game.events().next() else {
        panic!("nothing was watched");
    };
    assert_eq!((seen.field("drop"), seen.field("by")), (Ok(PEARLS), Ok(by)));
    game.send(&seen).unwrap();
}

const HOSTED: &str = r#"
[functions]
weigh = { host = true, params = ["of: item", "n: int = 3"], returns = "drop" }
breed = { host = true, params = ["from: list<drop>"], returns = "prefab<health>" }
main = "print(weigh('pearl')); print(breed([])); print(breed([drop()]))"
"#;

#[test]
fn host_functions_take_and_give_the_new_types() {
    fn weigh(_: &mut (), world: &WorldView, of: String, n: i64) -> Serde<serde_json::Value> {
        let price: i64 = world.cell("item", &of, "price").unwrap();
        Serde(json!({ "item": of, "weight": price / 10 + n }))
    }
    let breed = |_: &mut (), from: Vec<Serde<Loot>>| from.first().map(|_| "rock".to_owned());
    let files = worldloom::Files::new()
        .with("w.toml", format!("include = ['host.toml']{WORLD}"))
        .with("host.toml", HOSTED);
    let world = worldloom::World::load_from(&files, "w.toml").unwrap();
    let builder = || Runtime::builder(&world, ()).bind("weigh", weigh);
    let game = &mut builder().bind("breed", breed).start().unwrap();
    let fault = game.call::<()>(None, "main", ()).unwrap_err().to_string();
    assert!(fault.contains("`rock` has no `health`"), "{fault}");
    assert_eq!(lines(game)[..2], ["drop(item: pearl, weight: 7)", "none"]);

    let mistyped = builder().bind("breed", |_: &mut (), _: Vec<i64>| None::<String>);
    let error = mistyped.start().unwrap_err();
    assert_eq!(error.kind(), Binding);
    let ending = "bound as `fn(list<int>) -> Option<String>`; a record takes a `Serde<T>`";
    assert!(error.to_string().ends_with(ending), "{error}");
}

#[test]
fn a_command_of_the_game_needs_types_of_its_own() {
    refused(&mut start(WORLD), Refused, |game| {
        game.register_command("camera", "film", |_: &mut (), _: Serde<Loot>| {})
    });
}

#[test]
fn records_that_share_their_lists_are_not_copied_without_end() {
    let mut text = "records.r0.fields.n = 0\n".to_owned();
    let mut body = "let v0 = r0()".to_owned();
    for level in 1..=6 {
        let below = level - 1;
        text += &format!("records.r{level}.fields.all.type = 'list<r{below}>'\n");
        body += &format!("; let v{level} = r{level}(all: [v{below} for i in 0..1000])");
    }
    text += &format!("functions.f = {{ returns = 'r6', do = '{body}; return v6' }}");
    let mut limits = worldloom::Limits::default();
    limits.steps = 100_000;
    let files = worldloom::Files::new().with("w.toml", text);
    let huge = worldloom::World::load_with_limits(&files, "w.toml", limits).unwrap();
    let result = Runtime::start(&huge)
        .unwrap()
        .call::<serde_json::Value>(None, "f", ());
    assert_eq!(result.unwrap_err().kind(), OutOfRange);
}

#[test]
fn every_shape_that_serde_has_is_written_as_json_would_have_it() {
    #[derive(Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Start {
        Health { hp: u128 },
        Held(Item),
        Bytes(u8, u8),
    }
    #[derive(Serialize)]
    struct Flat {
        #[serde(flatten)]
        rest: BTreeMap<&'static str, char>,
    }
    /// A number of serde_json's, in a game that has turned on `arbitrary_precision`.
    #[derive(Serialize)]
    #[serde(rename = "$serde_json::private::Number")]
    struct Number {
        digits: &'static str,
    }
    let game = &mut start(&format!(
        "{WORLD}bytes.type = 'list<int>'\nmark = ''\nload = 0.0\nby_text.type = 'map<string, int>'"
    ));
    let a = game.entity("a").unwrap();
    let wolf = game.spawn_with("wolf", None, Start::Health { hp: 2 });
    assert_eq!(
        game.extract(wolf.unwrap(), "health"),
        Ok(json!({ "hp": 2 }))
    );
    game.attach(a, "bag", Start::Held(Item::Coin)).unwrap();
    game.attach(a, "bag", Start::Bytes(1, 2)).unwrap();
    let rest = [("mark", 'x')].into();
    game.attach(a, "bag", Some(Flat { rest })).unwrap();
    let load = BTreeMap::from([("load", Number { digits: "0.5" })]);
    game.attach(a, "bag", load).unwrap();
    let by_text = BTreeMap::from([(7, Number { digits: "8" })]);
    let given = BTreeMap::from([("by_text", by_text)]);
    game.attach(a, "bag", given).unwrap();
    let all = ["held", "bytes", "mark", "load", "by_text"].map(|field| shown(game, field));
    assert_eq!(all, ["coin", "[1, 2]", "x", "0.5", "{7: 8}"]);

    let by_text = game
        .field::<Serde<serde_json::Value>>("bag.by_text")
        .unwrap();
    assert_eq!(game.get(a, by_text), Ok(Serde(json!({ "7": 8 }))));
    #[derive(Debug, Deserialize, PartialEq)]
    struct Numbered {
        by_text: BTreeMap<u8, u8>,
    }
    let by_text = [(7, 8)].into();
    assert_eq!(game.extract(a, "bag"), Ok(Numbered { by_text }));
}

#[test]
fn a_component_comes_back_whole_through_json() {
    let game = &mut start(WORLD);
    let a = game.entity("a").unwrap();
    let given =
        json!({ "slots": { "-1": "coin" }, "grudges": { "b": 2 }, "counts": { "pearl": 1 } });
    game.attach(a, "bag", given).unwrap();
    let (before, bag) = (game.save(), game.extract::<serde_json::Value>(a, "bag"));
    game.set_fields(a, "bag", bag.unwrap()).unwrap();
    assert_eq!(game.save(), before);
}
