//! Where each part of a program's state lies, worked out once for all its runs.

use std::sync::Arc;

use super::memory::Address;
use super::progress::Progress;
use super::telegram::SendSite;
use super::types::TypeId;
use crate::program::{ComponentId, FieldId, MessageId, StateId};
use crate::value::Word;

/// The first words of a row. Its active states, timers and fields follow.
pub(crate) mod row {
    /// The entity, or `NONE` in a free row.
    pub const OWNER: usize = 0;
    /// Only if the component has an `always`: its ID in the high half, and in the low half the
    /// entity's next row that has one.
    pub const NEXT_ALWAYS: usize = 1;
}

#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub components: Vec<RowLayout>,
    pub fields: Vec<FieldLayout>,
    /// For each message the tuple of its fields, and for each function that of its parameters.
    pub messages: Vec<TypeId>,
    pub parameters: Vec<TypeId>,
    pub records: Vec<TypeId>,
    pub returns: Vec<Option<TypeId>>,
    pub timers: Vec<TimerSite>,
    /// The statements that send compact telegrams.
    pub sends: Arc<Vec<SendSite>>,
    /// Those of all scripts.
    pub waits: Vec<WaitLayout>,
    /// For each template, for each of its parts, what it writes over the component's defaults.
    pub templates: Vec<Arc<[PartLayout]>>,
    /// For each template, the fields whose written values hold relative paths. It is empty if the
    /// world has no such path.
    pub wires: Vec<Box<[FieldId]>>,
    /// The row of the globals.
    pub globals: Address,
    /// Whether any component has a field that is [tended](RowLayout::tended).
    pub has_tended: bool,
    /// Whether any component has an `always`.
    pub has_always: bool,
    /// Whether an action may attach one that has.
    pub attaches_always: bool,
    /// For each message, whether any component provides it.
    pub provided: Vec<bool>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FieldLayout {
    pub ty: TypeId,
    /// Its first word in its row, its telegram or its record. For a table's field it is the address
    /// of a column, which is followed by one for each further part of a vector.
    pub offset: usize,
    /// Where its base is, which is the same unless it has modifiers.
    pub base: usize,
    /// Where a write goes, which is the same as that unless its range moves.
    pub stored: usize,
    /// If so, the first of two words that hold the range; or else 0.
    pub range: usize,
    /// The word that is set while it follows its default; or 0 if it never does.
    pub following: usize,
    /// `near` searches it.
    pub is_indexed: bool,
    /// That, or it is worked out, or something that is reads it: the rules must hear of a write.
    pub is_heeded: bool,
    /// A sleeping `always` reads it, so a write from outside its entity's turn must wake that.
    pub is_watched: bool,
}

#[derive(Debug, Default)]
pub(crate) struct RowLayout {
    /// What a new row holds. Its objects are constants.
    pub defaults: Vec<Word>,
    /// Which words are handles.
    pub handles: Vec<usize>,
    /// The word that holds the row's place in an update list. `None` if it never has work in a frame.
    pub listing: Option<usize>,
    /// Fields whose value may name a method, which must be bound to each new entity.
    pub unbound: Vec<FieldId>,
    /// The components that require this one, in order.
    pub dependents: Vec<ComponentId>,
    /// Fields that are worked out, or that `near` searches, and so need attention in a new row.
    pub tended: Vec<FieldId>,
    /// Each modifier, after its field and its state and by its position there, in order.
    pub modifiers: Vec<(FieldId, StateId, usize)>,
    /// Any of its states has a modifier or a `scales_time`; and any has a modifier for the parent.
    pub has_influence: bool,
    pub modifies_parent: bool,
    /// With `lasts`: its entry in [`Layout::timers`]. The word after its `valid_from` has the time.
    pub expiry: Option<usize>,
    pub chart: ChartLayout,
}

impl RowLayout {
    pub fn modifiers_of(&self, field: FieldId) -> &[(FieldId, StateId, usize)] {
        let later = &self.modifiers[self.modifiers.partition_point(|it| it.0 < field)..];
        &later[..later.partition_point(|it| it.0 == field)]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct WaitLayout {
    /// Its [`Progress`], with the flags.
    pub word: Word,
    /// The tuple of the locals that it keeps.
    pub locals: TypeId,
}

/// Words of a row, each after its offset.
pub(crate) type PartLayout = Arc<[(usize, Word)]>;

#[derive(Debug, Default)]
pub(crate) struct ChartLayout {
    /// The words of a row that have a bit for each active state. The component itself is always
    /// active, so one without states has none.
    pub active: std::ops::Range<usize>,
    pub states: Vec<StateLayout>,
    /// The words of a row that its scripts have.
    pub scripts: std::ops::Range<usize>,
    /// No state has a script, a modifier or a `scales_time`.
    pub is_plain: bool,
    pub has_parallel: bool,
    /// It has a history state or uses `previous`.
    pub remembers: bool,
    pub update: StateSet,
    pub update_after: StateSet,
    pub always: StateSet,
    /// States whose `always` is asked in every frame. The others sleep until a write wakes them.
    pub polled: StateSet,
    /// States whose `always` can come true while nothing else happens.
    pub timed: StateSet,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StateLayout {
    /// The word of a row below which this state's timers are cancelled. States that are never
    /// active together share one.
    pub valid_from: usize,
    /// Its first entry in [`Layout::timers`]. It has one for each of its timers, then one to retry
    /// each, and then one for its script.
    pub first_timer: usize,
    /// The word of its script's progress, which is shared in the same way, and its first entry in
    /// [`Layout::waits`].
    pub script: usize,
    pub first_wait: usize,
    /// In a chart without parallel or history states, the leaf that entering it ends in.
    pub default_leaf: StateId,
    /// `previous` is written in it.
    pub remembers_previous: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TimerKind {
    /// An `after` or an `every`, by its position among its state's.
    Handlers(usize),
    /// Such an `every`, whose period must be asked for again.
    Retry(usize),
    /// The `wait` that its state's script is at.
    Wait,
    /// The component's `lasts`.
    Expiry,
}

/// Something of a row that can be set for a time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimerSite {
    pub component: ComponentId,
    pub state: StateId,
    pub kind: TimerKind,
    /// As [`StateLayout::valid_from`].
    pub valid_from: usize,
}

/// Some states of one component.
#[derive(Debug, Default)]
pub(crate) struct StateSet {
    /// In order.
    pub states: Vec<StateId>,
    /// A bit for each, as in a row.
    bits: Vec<Word>,
}

impl FromIterator<StateId> for StateSet {
    fn from_iter<I: IntoIterator<Item = StateId>>(states: I) -> StateSet {
        let states: Vec<StateId> = states.into_iter().collect();
        let mut bits = vec![0; states.last().map_or(0, |last| last.index() / 64 + 1)];
        for state in &states {
            bits[state.index() / 64] |= 1 << (state.0 % 64);
        }
        StateSet { states, bits }
    }
}

impl StateSet {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    pub fn contains(&self, state: StateId) -> bool {
        self.states.binary_search(&state).is_ok()
    }
}

impl Layout {
    #[inline]
    pub fn chart(&self, component: ComponentId) -> &ChartLayout {
        &self.components[component.index()].chart
    }

    #[inline]
    pub fn field(&self, field: FieldId) -> FieldLayout {
        self.fields[field.index()]
    }

    #[inline]
    pub fn message(&self, message: MessageId) -> TypeId {
        self.messages[message.index()]
    }
}

/// The active states of one row.
#[derive(Clone, Copy)]
pub(crate) struct Active<'a>(&'a [Word]);

impl ChartLayout {
    #[inline]
    pub fn active<'a>(&self, words: &'a [Word], row: Address) -> Active<'a> {
        match &words[row + self.active.start..row + self.active.end] {
            [] => Active(&[1]),
            bits => Active(bits),
        }
    }

    /// Whether any script of a row is at a wait with one of the flags of [`Progress`].
    #[inline]
    pub fn is_waiting(&self, words: &[Word], row: Address, flag: Word) -> bool {
        let mut scripts = self.scripts.clone().step_by(Progress::WORDS);
        scripts.any(|offset| words[row + offset] & flag != 0)
    }

    /// For any state but the component itself.
    #[inline]
    pub fn set_active(&self, words: &mut [Word], row: Address, state: StateId, active: bool) {
        let word = &mut words[row + self.active.start + state.index() / 64];
        let bit = state.0 % 64;
        *word = *word & !(1 << bit) | Word::from(active) << bit;
    }
}

impl<'a> Active<'a> {
    #[inline]
    pub fn of(bits: &'a [Word]) -> Active<'a> {
        Active(bits)
    }

    #[inline]
    pub fn contains(self, state: StateId) -> bool {
        self.0[state.index() / 64] >> (state.0 % 64) & 1 != 0
    }

    #[inline]
    pub fn meets(self, set: &StateSet) -> bool {
        self.0
            .iter()
            .zip(&set.bits)
            .any(|(active, wanted)| active & wanted != 0)
    }

    /// The first that is not before `from`.
    #[inline]
    pub fn next(self, from: StateId) -> Option<StateId> {
        next_bit(self.0, from.index()).map(StateId::from)
    }

    /// The last: in a chart without parallel states, the innermost.
    #[inline]
    pub fn last(self) -> StateId {
        let mut words = self.0.iter().enumerate().rev();
        let last = words.find_map(|(at, word)| Some(at * 64 + word.checked_ilog2()? as usize));
        last.unwrap_or(0).into()
    }

    /// Those after `above` and before `end`, parents first.
    pub fn between(self, above: StateId, end: StateId) -> impl Iterator<Item = StateId> + use<'a> {
        let within = Active(&self.0[..self.0.len().min(end.index().div_ceil(64))]);
        let after = move |state: &StateId| within.next(StateId(state.0 + 1));
        std::iter::successors(after(&above), after).take_while(move |&state| state < end)
    }
}

/// The position of the first bit that is set, from one on.
#[inline]
pub(crate) fn next_bit(bits: &[Word], from: usize) -> Option<usize> {
    let mut at = from / 64;
    let mut word = bits.get(at)? & Word::MAX << (from % 64);
    while word == 0 {
        at += 1;
        word = *bits.get(at)?;
    }
    Some(at * 64 + word.trailing_zeros() as usize)
}
