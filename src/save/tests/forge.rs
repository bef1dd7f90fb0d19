//! Seeded changes to a save.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::save::snapshot::Snapshot;
use crate::value::{FRAME, Stream};

fn below(dice: &mut Stream, count: usize) -> usize {
    dice.between(0, count as i64 - 1) as usize
}

fn pick<T: Clone>(dice: &mut Stream, choices: &[T]) -> T {
    choices[below(dice, choices.len())].clone()
}

pub(super) fn bytes(body: &[u8], dice: &mut Stream) -> Vec<u8> {
    let mut body = body.to_vec();
    for _ in 0..=below(dice, 2) {
        let at = below(dice, body.len());
        match below(dice, 6) {
            0 => body[at] = below(dice, 256) as u8,
            1 => body[at] = below(dice, 12) as u8,
            2 => body[at] ^= 1 << below(dice, 8),
            3 => drop(body.remove(at)),
            // The greatest numbers of 32 and 64 bits.
            4 => drop(body.splice(at..=at, [0xFF, 0xFF, 0xFF, 0xFF, 0x0F])),
            _ => drop(body.splice(at..=at, [0xFF; 9].into_iter().chain([1]))),
        }
    }
    body
}

/// Changes a few numbers, lists and values, keeping to what the format can hold.
pub(super) fn fields(true_one: &Json, dice: &mut Stream) -> Snapshot {
    loop {
        let mut forged = true_one.clone();
        for _ in 0..=below(dice, 3) {
            change_within(&mut forged, dice);
        }
        if let Ok(snapshot) = Snapshot::deserialize(&forged) {
            return snapshot;
        }
    }
}

fn extreme(dice: &mut Stream) -> Json {
    let signed = [
        i64::MIN,
        -1,
        i64::MAX,
        1 << 62,
        (1 << 62) / FRAME,
        1000,
        1 << 24,
    ];
    match below(dice, 6) {
        0 => json!(pick(dice, &signed)),
        1 => json!(pick(dice, &[u64::MAX, u32::MAX.into(), 1 << 31])),
        _ => json!(below(dice, 12)),
    }
}

fn datum(dice: &mut Stream) -> Json {
    let kind = pick(
        dice,
        &[
            "Int", "Float", "Duration", "Entity", "Timer", "Object", "Fn", "Enum", "NoneOf",
        ],
    );
    match kind {
        "Fn" | "Enum" => json!({ kind: [below(dice, 8), below(dice, 8)] }),
        _ => json!({ kind: extreme(dice) }),
    }
}

fn change_within(value: &mut Json, dice: &mut Stream) {
    match value {
        // A variant, which is most often a value.
        Json::Object(fields) if fields.len() == 1 && below(dice, 3) == 0 => *value = datum(dice),
        Json::Object(fields) => {
            let at = below(dice, fields.len());
            change_within(fields.values_mut().nth(at).unwrap(), dice);
        }
        Json::Array(list) if list.is_empty() => {
            let (state, other) = (below(dice, 7), below(dice, 7));
            let choices = [
                json!(state),
                json!([state, other]),
                json!([state, [other]]),
                datum(dice),
            ];
            list.push(pick(dice, &choices));
        }
        Json::Array(list) => {
            let (at, other) = (below(dice, list.len()), below(dice, list.len()));
            match below(dice, 12) {
                0 => drop(list.remove(at)),
                1 => list.insert(at, list[at].clone()),
                2 => list.swap(at, other),
                3 => list.clear(),
                _ => change_within(&mut list[at], dice),
            }
        }
        Json::String(_) => {
            let names = [
                "",
                "int",
                "ship",
                "lookout",
                "moored",
                "course",
                "buoy",
                "tower",
                "Notify",
                "é\n",
                "crate",
                "ware",
                "silk",
                "sloop",
                "hook",
                "list<crate>",
                "drill",
                "shanty",
                "most",
                "Time",
                "Finished",
                "Expiry",
                "RealTime",
            ];
            *value = json!(pick(dice, &names));
        }
        Json::Bool(flag) => *flag = !*flag,
        Json::Number(_) if below(dice, 12) == 0 => *value = Json::Null,
        Json::Number(_) | Json::Null => *value = extreme(dice),
    }
}
