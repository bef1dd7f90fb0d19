//! The smaller integers, the vectors of other crates, and a game's own types.

use std::collections::BTreeMap;
use std::fmt::Debug;

use serde::{Deserialize, Serialize};
use worldloom::ErrorKind::{Binding, OutOfRange, WrongType};
use worldloom::{CustomType, Runtime, SerdeType, ValueType};

use super::{refused, start};
use crate::support::world;

const WORLD: &str = r#"
enums.mood = ["calm", "wild"]
tables.item.rows.coin = {}
records.slot.fields = { item.type = "item", n = 1 }
globals = { n = 0, all.type = "list<int>", named.type = "map<string, int>" }
entities.a.components.c = {}
[components.c.fields]
n = 0
mood.type = "mood"
held.type = "item"
slots.type = "list<slot>"
at.type = "vec2"
up.type = "vec3"
"#;

#[track_caller]
fn assert_stored<T: ValueType + Clone + Debug + PartialEq>(field: &str, value: T, shown: &str) {
    let mut game = start(WORLD);
    let (a, handle) = (
        game.entity("a").unwrap(),
        game.field(&format!("c.{field}")).unwrap(),
    );
    game.set(a, handle, value.clone()).unwrap();
    assert_eq!(game.get(a, handle), Ok(value));
    assert_eq!(
        game.command(format!("a get {field}")).unwrap().unwrap(),
        shown
    );
}

#[test]
fn each_integer_holds_its_range_and_never_wraps() {
    macro_rules! check {
        ($($ty:ty)*) => {$(
            let game = &mut start(WORLD);
            let (a, n) = (game.entity("a").unwrap(), game.field::<$ty>("c.n").unwrap());
            let ends = [<$ty>::MIN as i128, <$ty>::MAX as i128];
            for number in ends.into_iter().flat_map(|end| [end - 1, end, end + 1]) {
                match (i64::try_from(number), <$ty>::try_from(number)) {
                    (Ok(_), Ok(fits)) => assert_stored("n", fits, &number.to_string()),
                    (Ok(wide), Err(_)) => {
                        game.set(a, game.field("c.n").unwrap(), wide).unwrap();
                        refused(game, OutOfRange, |game| game.get(a, n));
                    }
                    (Err(_), Ok(huge)) => drop(refused(game, OutOfRange, |game| game.set(a, n, huge))),
                    (Err(_), Err(_)) => {}
                }
            }
        )*};
    }
    check!(i8 i16 i32 isize u8 u16 u32 u64 usize);
}

/// None of this would compile if such a literal were an `i32`.
#[test]
fn a_literal_that_nothing_decides_is_an_i64() {
    let host = "functions.big = { host = true, returns = 'int' }";
    let builder = Runtime::builder(&world(&format!("{host}{WORLD}")), ());
    let mut game = builder.bind("big", |_: &mut ()| 1 << 40).start().unwrap();
    assert_eq!(game.call::<i64>(None, "big", ()), Ok(1 << 40));
    let (a, n) = (game.entity("a").unwrap(), game.field("c.n").unwrap());
    game.set(a, n, 5_000_000_000).unwrap();
    game.set_global("n", 5_000_000_000).unwrap();
    game.set_global("all", vec![5_000_000_000]).unwrap();
    game.set_global("named", BTreeMap::from([("a".into(), 5_000_000_000)]))
        .unwrap();
    assert_eq!(
        [game.get(a, n), game.global("n")],
        [Ok(5_000_000_000), Ok(5_000_000_000)]
    );
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Even(u8);

impl CustomType for Even {
    type Repr = u8;

    fn from_repr(number: u8) -> Result<Even, String> {
        let even = number.is_multiple_of(2).then_some(Even(number));
        even.ok_or_else(|| format!("{number} is odd"))
    }

    fn into_repr(self) -> u8 {
        self.0
    }
}

#[test]
fn a_custom_type_goes_wherever_its_representation_does() {
    assert_stored("n", Even(4), "4");
    let game = &mut start(WORLD);
    game.set_global("all", vec![Even(2)]).unwrap();
    game.set_global("n", 3).unwrap();
    assert_eq!(game.global("all"), Ok(vec![2]));
    assert_eq!(
        refused(game, OutOfRange, |game| game.global::<Even>("n")),
        "3 is odd"
    );
    refused(game, WrongType, |game| game.field::<Even>("c.mood"));
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mood {
    Wild,
    Calm,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Item {
    Coin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Slot {
    n: u8,
}

impl SerdeType for Mood {}
impl SerdeType for Item {}
impl SerdeType for Slot {}

#[test]
fn enums_and_structs_stand_for_enums_rows_and_records() {
    assert_stored("mood", Mood::Wild, "wild");
    assert_stored("held", Some(Item::Coin), "coin");
    assert_stored("held", None::<Item>, "none");
    assert_stored("slots", vec![Slot { n: 2 }], "[slot(item: none, n: 2)]");
    let game = &mut start(WORLD);
    let (a, held) = (
        game.entity("a").unwrap(),
        game.field::<Item>("c.held").unwrap(),
    );
    refused(game, WrongType, |game| game.get(a, held));
    refused(game, WrongType, |game| game.field::<Slot>("c.slots"));
    let why = game.field::<Mood>("c.held").unwrap_err().to_string();
    assert!(why.ends_with("there is no `item` called `wild`"), "{why}");
}

#[test]
fn a_closure_with_the_wrong_enum_is_not_bound() {
    let host = "functions.turn = { host = true, params = ['m: mood'], returns = 'mood' }";
    let builder = || Runtime::builder(&world(&format!("{host}{WORLD}")), ());
    let sound = builder().bind("turn", |_: &mut (), _: Mood| Mood::Wild);
    let turned = sound.start().unwrap().call(None, "turn", ("calm",));
    assert_eq!(turned, Ok(Mood::Wild));
    let wrong = builder().bind("turn", |_: &mut (), _: Option<Item>| Mood::Wild);
    let error = wrong.start().unwrap_err();
    assert_eq!(error.kind(), Binding);
    assert!(
        error
            .to_string()
            .contains("`fn(Option<Item>) -> Mood`; in `Item`: there is no"),
        "{error}"
    );
}

#[cfg(feature = "glam")]
#[test]
fn the_vectors_of_glam_are_vectors() {
    assert_stored("at", glam::vec2(1.0, 2.0), "(1.0, 2.0)");
    assert_stored("at", glam::dvec2(0.1, 2.0), "(0.1, 2.0)");
    assert_stored("up", glam::vec3(1.0, 2.0, 3.0), "(1.0, 2.0, 3.0)");
    assert_stored("up", glam::vec3a(1.0, 2.0, 3.0), "(1.0, 2.0, 3.0)");
    assert_stored("up", glam::dvec3(0.1, 2.0, 3.0), "(0.1, 2.0, 3.0)");
    let game = &mut start(WORLD);
    let (a, at) = (game.entity("a").unwrap(), game.field("c.at").unwrap());
    refused(game, OutOfRange, |game| game.set(a, at, glam::Vec2::NAN));
    refused(game, WrongType, |game| game.field::<glam::Vec3>("c.at"));
}

#[cfg(feature = "mint")]
#[test]
fn the_vectors_and_points_of_mint_are_vectors() {
    assert_stored("at", mint::Vector2 { x: 1.0_f32, y: 2.0 }, "(1.0, 2.0)");
    assert_stored("at", mint::Point2 { x: 0.1_f64, y: 2.0 }, "(0.1, 2.0)");
    assert_stored(
        "up",
        mint::Vector3::from([0.1_f64, 2.0, 3.0]),
        "(0.1, 2.0, 3.0)",
    );
    assert_stored(
        "up",
        mint::Point3::from([1.0_f32, 2.0, 3.0]),
        "(1.0, 2.0, 3.0)",
    );
}
