//! Reading a running world: names, states, and values as they print.

use std::fmt::{self, Write};

use super::Subject;
use crate::diagnostic::Span;
use crate::program::{ComponentId, FieldId, Program, Route, StateId, TemplateId, Wait};
use crate::state::layout::TimerKind;
use crate::state::{
    Callee, Cause, Envelope, Exporter, Instance, Job, Layout, Progress, State, Telegram, TypeId,
    Waiting, list, names,
};
use crate::value::{EntityRef, FnRef, FunctionId, Key, Value, Word};

/// Bytes of a value that a message, a listing or a trace shows.
const SHOWN: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub program: &'a Program,
    pub layout: &'a Layout,
    pub state: &'a State,
}

/// A telegram outside a running world, with the values of all its fields in order.
pub(crate) type Dispatch = Telegram<Vec<Value>>;

/// A scheduled call outside a running world.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    /// `None` for `print`.
    pub function: Option<FunctionId>,
    /// Whose method it is, or `NONE`.
    pub entity: EntityRef,
    pub args: Vec<Value>,
    pub every: Option<i64>,
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Task {
    Telegram(Dispatch),
    Call(Call),
}

/// Something that has a timer ID.
#[derive(Clone, Debug)]
pub(crate) struct Pending {
    pub id: u64,
    pub due: i64,
    /// Orders it among things that are due at the same time.
    pub number: u64,
    /// Whose clock `due` is on, as [`Waiting::keeper`].
    pub keeper: EntityRef,
    pub task: Task,
}

/// Something pending, with how it stands on its clock.
pub(crate) struct Upcoming {
    pub pending: Pending,
    /// Below zero if it is overdue.
    pub left: i64,
    /// As [`State::next_rate`].
    pub rate: i64,
}

/// Text that refuses to grow past a length. Shared lists can print far larger than they are.
pub(crate) struct Bounded {
    pub text: String,
    pub limit: usize,
}

impl Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        let room = self.limit.saturating_sub(self.text.len());
        self.text.push_str(&more[..more.floor_char_boundary(room)]);
        if more.len() > room {
            Err(fmt::Error)
        } else {
            Ok(())
        }
    }
}

impl<'a> View<'a> {
    pub const SUGGESTED_NAMES: usize = 2_000;

    /// What an existing entity was made from.
    pub fn template(&self, entity: EntityRef) -> TemplateId {
        names::template(self.program, self.state.entities.record(entity).origin)
    }

    pub fn name_if_any(&self, entity: EntityRef) -> Option<String> {
        let entities = &self.state.entities;
        entities
            .exists(entity)
            .then(|| names::full_name(self.program, entities.record(entity).origin))
    }

    /// `none` for an entity that has been removed.
    pub fn name(&self, entity: EntityRef) -> String {
        self.name_if_any(entity)
            .unwrap_or_else(|| "none".to_owned())
    }

    /// The entity with a full name, unless it has been removed.
    pub fn find(&self, name: &str) -> Option<EntityRef> {
        names::find(self.program, &self.state.entities, name)
    }

    /// An existing entity's components, in component order.
    pub fn components(&self, entity: EntityRef) -> Vec<ComponentId> {
        let mut components: Vec<ComponentId> = self
            .state
            .instances_of(entity)
            .map(|at| at.component)
            .collect();
        components.sort_unstable();
        components
    }

    /// The row of the globals, which belongs to no entity.
    pub fn globals(&self) -> Instance {
        Instance {
            row: self.layout.globals as u32,
            ..Instance::default()
        }
    }

    /// Where a field of an entity is, unless it lacks the component; or a global.
    pub fn holder(&self, entity: EntityRef, field: FieldId) -> Option<Instance> {
        match self.program[field].owner.component() {
            Some(component) => self.state.instance(entity, component),
            None => Some(self.globals()),
        }
    }

    #[inline]
    pub fn read(&self, at: Instance, field: FieldId, exporter: &mut Exporter) -> Value {
        let field = &self.layout.fields[field.index()];
        exporter.value(
            self.state,
            &self.state.heap.words()[at.address() + field.offset..],
            field.ty,
        )
    }

    /// What was last written to a field. Between operations that is its base.
    pub fn read_stored(&self, at: Instance, field: FieldId, exporter: &mut Exporter) -> Value {
        let field = &self.layout.fields[field.index()];
        exporter.value(
            self.state,
            &self.state.heap.words()[at.address() + field.stored..],
            field.ty,
        )
    }

    /// A field or a global, if it is there, with as much as this many elements of its value.
    pub fn field(&self, entity: EntityRef, field: FieldId, elements: usize) -> Option<Value> {
        Some(self.read(
            self.holder(entity, field)?,
            field,
            &mut Exporter::limited(elements),
        ))
    }

    /// The same as it prints, cut short if it is huge.
    pub fn show_field(&self, entity: EntityRef, field: FieldId) -> String {
        self.show(&self.field(entity, field, SHOWN).unwrap_or_default())
    }

    /// The same for the words of any value.
    pub fn show_words(&self, words: &[Word], ty: TypeId) -> String {
        self.show(&Exporter::limited(SHOWN).value(self.state, words, ty))
    }

    /// A delayed telegram or a scheduled call, with its values.
    pub fn pending(&self, waiting: &Waiting, exporter: &mut Exporter) -> Pending {
        let heap = &self.state.heap;
        let task = match &waiting.job {
            Job::Telegram(envelope) => Task::Telegram(self.open(envelope, exporter)),
            Job::Call(call) => {
                let (function, args) = match call.callee {
                    Callee::Print(ref value) => (None, vec![Value::clone(value)]),
                    Callee::Function(id, arguments) => {
                        let tuple = self.layout.parameters[id.index()];
                        (
                            Some(id),
                            exporter.members(
                                self.state,
                                list::elements(heap, arguments, tuple),
                                tuple,
                            ),
                        )
                    }
                };
                Task::Call(Call {
                    function,
                    entity: call.entity,
                    args,
                    every: call.every,
                    span: call.span,
                    cause: call.cause,
                })
            }
        };
        Pending {
            id: waiting.id,
            due: waiting.due,
            number: waiting.number,
            keeper: waiting.keeper,
            task,
        }
    }

    /// All of those, in the order that they will happen.
    pub fn all_pending(&self, exporter: &mut Exporter) -> Vec<Pending> {
        let jobs = self.state.timers.jobs();
        let mut all: Vec<Pending> = jobs
            .map(|waiting| self.pending(&waiting, exporter))
            .collect();
        all.sort_unstable_by_key(|pending| (pending.due, pending.number));
        all
    }

    /// The same, soonest first at the present rates. Those whose clocks stand still come last.
    pub fn upcoming(&self, exporter: &mut Exporter) -> Vec<Upcoming> {
        let timed = |pending: Pending| Upcoming {
            left: pending
                .due
                .saturating_sub(self.state.time_of(pending.keeper)),
            rate: self.state.next_rate(pending.keeper),
            pending,
        };
        let mut all: Vec<Upcoming> = self.all_pending(exporter).into_iter().map(timed).collect();
        let scaled = |a: &Upcoming, b: &Upcoming| i128::from(a.left) * i128::from(b.rate.max(1));
        all.sort_unstable_by(|a, b| {
            let order = (a.rate == 0).cmp(&(b.rate == 0));
            order
                .then_with(|| scaled(a, b).cmp(&scaled(b, a)))
                .then(a.pending.number.cmp(&b.pending.number))
        });
        all
    }

    /// The state timers that are set, of the rows that are wanted, each with whose it is.
    #[cfg(any(feature = "cli", test))]
    pub fn state_timers(
        &self,
        is_wanted: impl Fn(u32) -> bool,
    ) -> impl Iterator<Item = (crate::state::StateAlarm, Instance)> {
        let (layout, words) = (self.layout, self.state.heap.words());
        let mut found = Vec::new();
        self.state.timers.visit_alarms(layout, words, |alarm| {
            if is_wanted(alarm.row) {
                let component = layout.timers[alarm.timer].component;
                found.push((alarm, Instance::at(words, component, alarm.row)));
            }
        });
        found.into_iter()
    }

    fn open(&self, envelope: &Envelope, exporter: &mut Exporter) -> Dispatch {
        let (heap, tuple) = (&self.state.heap, self.layout.message(envelope.message));
        envelope.with_payload(exporter.members(
            self.state,
            envelope.payload.words(heap, tuple),
            tuple,
        ))
    }

    /// As [`View::show_telegram`].
    pub(super) fn show_envelope(&self, envelope: &Envelope) -> String {
        self.show_telegram(&self.open(envelope, &mut Exporter::unlimited()))
    }

    /// As [`View::show_call`], with the words of the arguments.
    pub(super) fn show_function_call(&self, function: FunctionId, words: &[Word]) -> String {
        let tuple: TypeId = self.layout.parameters[function.index()];
        self.show_call(
            Some(function),
            &Exporter::unlimited().members(self.state, words, tuple),
        )
    }

    /// Every entity in tree order, each with how many it has above it.
    pub fn tree(&self) -> Vec<(EntityRef, usize)> {
        let (mut found, mut children) = (Vec::new(), Vec::new());
        let mut waiting = vec![(EntityRef::NONE, 0)];
        while let Some((entity, level)) = waiting.pop() {
            found.extend((level > 0).then(|| (entity, level - 1)));
            self.state.push_children(entity, &mut children);
            waiting.extend(children.drain(..).rev().map(|child| (child, level + 1)));
        }
        found
    }

    /// Names to compare a misspelt one with. Of a `count` only the first, so that a crowd does
    /// not push out everyone after it.
    pub fn some_names(&self) -> Vec<String> {
        let entities = &self.state.entities;
        let firsts = entities
            .iter()
            .filter(|&entity| entities.status(entity).index == 0);
        // By age, since a restore changes the slots and must not change a suggestion.
        let mut firsts: Vec<(u64, EntityRef)> = firsts
            .map(|entity| (entities.age(entity), entity))
            .collect();
        if firsts.len() > View::SUGGESTED_NAMES {
            firsts.select_nth_unstable(View::SUGGESTED_NAMES);
            firsts.truncate(View::SUGGESTED_NAMES);
        }
        firsts.sort_unstable();
        firsts
            .into_iter()
            .map(|(_, entity)| self.name(entity))
            .collect()
    }

    /// The active states, parents first, without the component itself.
    pub fn active_states(&self, at: Instance) -> impl Iterator<Item = StateId> + use<'a> {
        let end = self.program[at.component].state(StateId::ROOT).end;
        self.state
            .active(self.layout, at)
            .between(StateId::ROOT, end)
    }

    /// Writes a value as it prints.
    pub fn write(&self, out: &mut Bounded, value: &Value) -> fmt::Result {
        match value {
            Value::Bool(flag) => write!(out, "{flag}"),
            Value::Int(number) => write!(out, "{number}"),
            Value::Float(number) => write!(out, "{number:?}"),
            Value::Duration(units) => out.write_str(&self.program.clock.format(*units)),
            Value::Vec2([x, y]) => write!(out, "({x:?}, {y:?})"),
            Value::Vec3([x, y, z]) => write!(out, "({x:?}, {y:?}, {z:?})"),
            Value::Enum(id, at) => out.write_str(&self.program[*id].values[*at as usize].name),
            Value::Entity(entity) => out.write_str(&self.name(*entity)),
            Value::Timer(0) | Value::Fn(FnRef { function: None, .. }) => out.write_str("none"),
            Value::Timer(id) => write!(out, "{id}"),
            Value::Fn(FnRef {
                function: Some(id), ..
            }) => out.write_str(&self.program[*id].declared.name),
            Value::Text(text) => out.write_str(text),
            Value::List(list) => {
                out.write_char('[')?;
                for (at, element) in list.iter().enumerate() {
                    out.write_str(if at == 0 { "" } else { ", " })?;
                    self.write(out, element)?;
                }
                out.write_char(']')
            }
            Value::Map(map) => {
                out.write_char('{')?;
                // A scheduled `print` keeps its value while entities are removed.
                let entries = map.iter().filter(|(key, _)| !self.is_removed(key));
                for (at, (key, element)) in entries.enumerate() {
                    out.write_str(if at == 0 { "" } else { ", " })?;
                    self.write(out, &key.to_value())?;
                    out.write_str(": ")?;
                    self.write(out, element)?;
                }
                out.write_char('}')
            }
            Value::Record(id, values) => {
                let record = &self.program[*id];
                write!(out, "{}(", record.declared.name)?;
                for (at, (name, value)) in record.fields.names().zip(values.iter()).enumerate() {
                    write!(out, "{}{name}: ", if at == 0 { "" } else { ", " })?;
                    self.write(out, value)?;
                }
                out.write_char(')')
            }
        }
    }

    /// Whether a key is an entity that has been removed, so that its entry has gone.
    pub fn is_removed(&self, key: &Key) -> bool {
        matches!(key.to_value(), Value::Entity(entity) if !self.state.entities.exists(entity))
    }

    /// A value as it prints, cut short if it is huge.
    pub fn show(&self, value: &Value) -> String {
        let mut out = Bounded {
            text: String::new(),
            limit: SHOWN,
        };
        if self.write(&mut out, value).is_err() {
            out.text.push('…');
        }
        out.text
    }

    /// `Hit(damage: 5)`.
    pub fn show_telegram(&self, telegram: &Dispatch) -> String {
        let message = &self.program[telegram.message];
        let fields = message.fields.names().zip(&telegram.payload);
        let fields = fields.map(|(name, value)| format!("{name}: {}", self.show(value)));
        match fields.collect::<Vec<String>>().as_slice() {
            [] => message.declared.name.clone(),
            fields => format!("{}({})", message.declared.name, fields.join(", ")),
        }
    }

    /// `after 3s in alert`, for an entry of [`Layout::timers`].
    pub fn show_state_timer(&self, timer: usize) -> String {
        let site = self.layout.timers[timer];
        let state = self.program[site.component].state(site.state);
        let what = match site.kind {
            TimerKind::Handlers(index) | TimerKind::Retry(index) => {
                let timer = &state.timers[index];
                format!(
                    "{} {}",
                    if timer.repeats { "every" } else { "after" },
                    timer.key
                )
            }
            TimerKind::Wait => "wait".to_owned(),
            TimerKind::Expiry => "lasts".to_owned(),
        };
        format!("{what} in {}", state.declared.name)
    }

    /// What the trace's lines about an entry of [`Layout::timers`] have in common.
    pub fn timer_subject(&self, timer: usize) -> Subject {
        let site = self.layout.timers[timer];
        match site.kind {
            TimerKind::Wait => Subject::Wait(site.component, site.state),
            TimerKind::Expiry => Subject::Lasts(site.component),
            _ => Subject::States(site.component, vec![site.state]),
        }
    }

    /// Where an entry of [`Layout::timers`] that is set for a row is written.
    pub fn state_timer_span(&self, timer: usize, at: Instance) -> Span {
        let site = self.layout.timers[timer];
        let (component, state) = (
            &self.program[site.component],
            self.program[site.component].state(site.state),
        );
        let span = match site.kind {
            TimerKind::Handlers(index) | TimerKind::Retry(index) => Some(state.timers[index].span),
            TimerKind::Wait => self.wait(at, site.state).map(|wait| wait.span),
            TimerKind::Expiry => component.lasts.map(|block| self.program[block].span),
        };
        span.unwrap_or(state.declared.span)
    }

    /// The locals that the script of an active state keeps, in the order of its wait's.
    pub fn kept(&self, at: Instance, state: StateId, exporter: &mut Exporter) -> Vec<Value> {
        let script = self.program[at.component].state(state).script.as_ref();
        let Some(Progress::Waiting(position)) =
            script.map(|_| self.state.progress(self.layout, at, state))
        else {
            return Vec::new();
        };
        let (heap, place) = (
            &self.state.heap,
            self.layout.chart(at.component).states[state.index()],
        );
        let tuple = self.layout.waits[place.first_wait + position].locals;
        let locals = heap.words()[at.address() + place.script + Progress::LOCALS];
        exporter.members(self.state, list::elements(heap, locals, tuple), tuple)
    }

    /// The wait that the script of an active state is at, if any.
    pub fn wait(&self, at: Instance, state: StateId) -> Option<&'a Wait> {
        let script = self.program[at.component].state(state).script.as_ref()?;
        match self.state.progress(self.layout, at, state) {
            Progress::Waiting(position) => script.waits.get(position),
            _ => None,
        }
    }

    /// `Hit(damage: 5) from wolf to alice`.
    pub fn show_dispatch(&self, telegram: &Dispatch) -> String {
        let to = self.show_route(telegram.route);
        format!(
            "{} from {} to {to}",
            self.show_telegram(telegram),
            self.name(telegram.sender)
        )
    }

    /// Whom a telegram goes to, as it reads after "to".
    pub fn show_route(&self, route: Route<EntityRef>) -> String {
        match route {
            Route::Direct(entity) => self.name(entity),
            Route::Broadcast => "its listeners".to_owned(),
            Route::Notify => "its observers".to_owned(),
            Route::Cascade(entity) => format!("{} and its descendants", self.name(entity)),
        }
    }

    /// `health.heal(5)`, or without a function `print(5)`.
    pub fn show_call(&self, function: Option<FunctionId>, args: &[Value]) -> String {
        let name = function.map_or("print".to_owned(), |id| self.program.function_name(id));
        let args: Vec<String> = args.iter().map(|arg| self.show(arg)).collect();
        format!("{name}({})", args.join(", "))
    }
}
