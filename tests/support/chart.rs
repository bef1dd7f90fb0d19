//! Random statecharts whose states print `+s1` on entry and `-s1` on exit.

use super::dice::Dice;

/// Its messages are `M0`, `M1` and so on.
pub const MESSAGES: usize = 4;

/// A state's `type`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// No `type`.
    Ordinary,
    /// `parallel`.
    Parallel,
    /// `final`.
    Final,
    /// `history` or `deep_history`.
    History(&'static str),
}

/// One state. Its name is `s` and its position.
#[derive(Debug)]
pub struct State {
    /// Its `type`.
    pub kind: Kind,
    /// Its parent's position.
    pub parent: usize,
    path: String,
}

/// The component itself, then its states, parents first.
#[derive(Debug)]
pub struct Chart {
    /// The states.
    pub states: Vec<State>,
}

impl Chart {
    /// A chart of up to four levels.
    pub fn random(dice: &mut Dice) -> Chart {
        let kind = if dice.one_in(5) {
            Kind::Parallel
        } else {
            Kind::Ordinary
        };
        let root = State {
            kind,
            parent: usize::MAX,
            path: "components.chart".into(),
        };
        let mut chart = Chart { states: vec![root] };
        chart.grow(0, 3, dice);
        chart
    }

    fn add(&mut self, parent: usize, kind: Kind) -> usize {
        let path = format!("{}.states.s{}", self.states[parent].path, self.states.len());
        self.states.push(State { kind, parent, path });
        self.states.len() - 1
    }

    fn grow(&mut self, parent: usize, levels: usize, dice: &mut Dice) {
        for _ in 0..=dice.below(3) {
            if levels > 0 && dice.one_in(2) {
                let child = self.add(
                    parent,
                    dice.pick(&[Kind::Ordinary, Kind::Ordinary, Kind::Parallel]),
                );
                self.grow(child, levels - 1, dice);
            } else {
                self.add(
                    parent,
                    if dice.one_in(5) {
                        Kind::Final
                    } else {
                        Kind::Ordinary
                    },
                );
            }
        }
        if parent > 0 && dice.one_in(2) {
            self.add(
                parent,
                Kind::History(dice.pick(&["history", "deep_history"])),
            );
        }
    }

    /// A state's children, history states aside.
    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let is_child =
            move |state: &State| state.parent == parent && !matches!(state.kind, Kind::History(_));
        (0..self.states.len()).filter(move |&id| is_child(&self.states[id]))
    }

    /// Any state but the component itself.
    pub fn any_state(&self, dice: &mut Dice) -> usize {
        1 + dice.below(self.states.len() - 1)
    }

    fn descendant(&self, mut state: usize, dice: &mut Dice) -> usize {
        loop {
            let children: Vec<usize> = self.children(state).collect();
            if children.is_empty() || dice.one_in(3) {
                return state;
            }
            state = dice.pick(&children);
        }
    }

    fn target(&self, dice: &mut Dice) -> String {
        let state = self.any_state(dice);
        if dice.one_in(6) {
            return "'previous'".into();
        }
        if self.states[state].kind != Kind::Parallel || dice.one_in(2) {
            return format!("'s{state}'");
        }
        let regions = self
            .children(state)
            .map(|region| format!("'s{}'", self.descendant(region, dice)));
        format!("[{}]", regions.collect::<Vec<_>>().join(", "))
    }

    fn handler(&self, guard: &str, dice: &mut Dice) -> String {
        let actions = match dice.below(8) {
            0 => format!("n += 1; goto s{}", self.any_state(dice)),
            1 => "n += 1; goto previous".into(),
            _ => "n += 1".into(),
        };
        let (target, reenter) = (self.target(dice), dice.one_in(3));
        format!("{{ if = '{guard}', to = {target}, reenter = {reenter}, do = '{actions}' }}")
    }

    fn state_table(&self, id: usize, dice: &mut Dice) -> Vec<String> {
        let state = &self.states[id];
        let mut lines = vec![format!("[{}]", state.path)];
        let children: Vec<usize> = self.children(id).collect();
        match state.kind {
            Kind::History(kind) => return vec![lines.remove(0), format!("type = '{kind}'")],
            Kind::Parallel => lines.push("type = 'parallel'".into()),
            Kind::Final => lines.push("type = 'final'".into()),
            Kind::Ordinary if children.is_empty() => {}
            Kind::Ordinary => {
                let child = dice.pick(&children);
                lines.push(format!("initial = 's{}'", self.descendant(child, dice)));
            }
        }
        if id == 0 {
            lines.push("fields.n = 0".into());
        } else {
            lines.push(format!(
                "enter = \"print('+s{id}')\"\nexit = \"print('-s{id}')\""
            ));
        }
        for message in 0..MESSAGES {
            if dice.one_in(3) {
                lines.push(format!(
                    "on.M{message} = {}",
                    self.handler("chance(0.8)", dice)
                ));
            }
        }
        if dice.one_in(6) {
            lines.push(format!("always = {}", self.handler("n % 7 == 3", dice)));
        }
        if dice.one_in(6) {
            lines.push(format!("after.'2 frames' = {}", self.handler("true", dice)));
        }
        if self.can_finish(id) && state.kind != Kind::Final {
            lines.push(format!("done = {}", self.handler("chance(0.5)", dice)));
        }
        lines
    }

    fn can_finish(&self, id: usize) -> bool {
        match self.states[id].kind {
            Kind::Final => true,
            Kind::Parallel => self.children(id).all(|region| self.can_finish(region)),
            _ => self
                .children(id)
                .any(|child| self.states[child].kind == Kind::Final),
        }
    }

    /// A world with random handlers on these states, and one entity, `it`.
    pub fn world(&self, dice: &mut Dice) -> String {
        let mut lines = vec!["world = 'chart'\nentities.it.components.chart = {}".to_owned()];
        lines.extend((0..MESSAGES).map(|message| format!("messages.M{message} = {{}}")));
        for id in 0..self.states.len() {
            lines.extend(self.state_table(id, dice));
        }
        lines.join("\n")
    }
}
