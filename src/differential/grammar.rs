//! Random actions that are sure to type-check.
//!
//! In a production, `$name` stands for one of that rule's productions. Listing one twice makes it
//! twice as likely. A place rules out what it cannot have by banning words.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::generate::{DRAWS, EFFECTS, TELEGRAM};
use crate::value::Stream;

/// In the order that handlers may send them, so that every chain of telegrams ends.
pub(super) const MESSAGES: [&str; 3] = ["Ping", "Pong", "Tap"];

/// How many rules deep an expression may go on growing.
const DEEPEST: usize = 3;

/// Each rule's productions, from all the files. The rule `name_leaf`, if there is one, replaces `name` deep down.
static RULES: LazyLock<BTreeMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut rules: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let mut name = "";
    let files = [
        include_str!("grammar.txt"),
        include_str!("data_grammar.txt"),
        include_str!("behaviour_grammar.txt"),
    ];
    for line in files.into_iter().flat_map(str::lines) {
        match line.strip_prefix("    ") {
            Some(production) => rules.entry(name).or_default().push(production),
            None => name = line.trim_end_matches(':'),
        }
    }
    rules
});

pub(super) struct Dice(Stream);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(Stream::seeded(seed))
    }

    pub fn between(&mut self, low: usize, high: usize) -> usize {
        self.0.between(low as i64, high as i64) as usize
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.between(0, 99) < percent
    }

    pub fn production(&mut self, rule: &str) -> &'static str {
        self.pick(&RULES[rule])
    }

    pub fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.between(0, among.len() - 1)]
    }
}

/// What actions may say in one place.
#[derive(Clone)]
pub(super) struct Place {
    /// A production that holds any of these is not used.
    pub banned: Vec<&'static str>,
    pub component: &'static str,
    /// The component's states that can be active.
    pub states: Vec<&'static str>,
    pub messages: &'static [&'static str],
    /// How many entities `@crowd` has.
    pub crowd: usize,
    /// The kinds of trouble that this world has most of, so that each meets many members.
    pub favourites: [&'static str; 3],
}

impl Place {
    pub fn without(&self, words: &[&'static str]) -> Place {
        let mut place = self.clone();
        place.banned.extend(words);
        place
    }

    pub fn expand(&self, text: &str, dice: &mut Dice) -> String {
        self.expand_at(text, 0, dice)
    }

    fn expand_at(&self, text: &str, depth: usize, dice: &mut Dice) -> String {
        let mut pieces = text.split('$');
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end = piece.find(|letter: char| !letter.is_ascii_lowercase() && letter != '_');
            let (rule, rest) = piece.split_at(end.unwrap_or(piece.len()));
            expanded += &self.produce(rule, depth, dice);
            expanded += rest;
        }
        expanded
    }

    fn produce(&self, rule: &str, depth: usize, dice: &mut Dice) -> String {
        match rule {
            "component" => self.component.to_owned(),
            "state" => dice.pick(&self.states).to_owned(),
            "message" => dice.pick(self.messages).to_owned(),
            "size" => self.crowd.to_string(),
            "member" => dice.between(0, self.crowd - 1).to_string(),
            "digit" => dice.between(1, 9).to_string(),
            "condition" => {
                let guard = self.without(EFFECTS).without(DRAWS);
                guard.expand_at(dice.pick(&["$bool", "$seldom"]), 1, dice)
            }
            "filter" => {
                let mut guard = self.without(EFFECTS);
                guard.banned.retain(|word| !TELEGRAM.contains(word));
                guard.expand_at("$bool", 1, dice)
            }
            "trouble" if dice.chance(80) => match dice.pick(&self.favourites) {
                text if self.allows(text) => self.expand_at(text, depth + 1, dice),
                _ => "b += 1".to_owned(),
            },
            _ => {
                let is_deep = dice.between(1, DEEPEST) <= depth;
                let leaves = RULES.get(format!("{rule}_leaf").as_str());
                let choices = leaves.filter(|_| is_deep).unwrap_or(&RULES[rule]);
                let mut picks = (0..1_000).map(|_| dice.pick(choices));
                let text = picks.find(|text| self.allows(text));
                let text = text.unwrap_or_else(|| panic!("nothing is left of `${rule}`"));
                self.expand_at(text, depth + 1, dice)
            }
        }
    }

    pub fn allows(&self, text: &str) -> bool {
        let lacks_state = self.states.is_empty() && text.contains("$state");
        let sends = text.contains("$message") || text.contains("$telegram");
        let lacks_message = self.messages.is_empty() && sends
            || text.contains("Pong(") && !self.messages.contains(&"Pong");
        !(lacks_state || lacks_message || self.banned.iter().any(|word| text.contains(word)))
    }
}
