//! A save as text for people to read. It needs none of the world's files.

use std::fmt::{self, Write};

use super::Checked;
use super::changes::{brief, spoken};
use super::snapshot::{
    self, Alarm, Component, Datum, Due, Entity, Expression, Field, Held, Keeper, Object, Part,
    Progress, Random, Route, Subscribers, Task, Topic,
};
use crate::run::Bounded;
use crate::value::{Clock, FRAME};

/// Bytes of text for each byte of the save, beyond a first mebibyte. A shared list prints each time.
const MOST_GROWTH: usize = 64;

struct Printer<'a> {
    saved: &'a Checked,
    clock: Clock,
    out: Bounded,
}

pub(crate) fn describe(saved: &Checked, size: usize) -> String {
    let mut printer = Printer {
        saved,
        clock: Clock {
            tick_rate: saved.snapshot.tick_rate,
        },
        out: Bounded {
            text: String::new(),
            limit: size.saturating_mul(MOST_GROWTH).saturating_add(1 << 20),
        },
    };
    if printer.all().is_err() {
        printer
            .out
            .text
            .push_str("…\nthe rest is too long to show\n");
    }
    // Names in a forged save could hold anything.
    printer.out.text.replace(
        |letter: char| letter.is_control() && letter != '\n',
        "\u{FFFD}",
    )
}

impl Printer<'_> {
    fn all(&mut self) -> fmt::Result {
        let (snapshot, catalog) = (&self.saved.snapshot, &self.saved.snapshot.catalog);
        let time = self.clock.format(snapshot.frame as i64 * FRAME);
        writeln!(
            self.out,
            "world {:?} at frame {} ({time}), tick rate {}",
            snapshot.world, snapshot.frame, snapshot.tick_rate
        )?;
        writeln!(
            self.out,
            "  format {}; `*` marks a value that the files did not give",
            self.saved.format
        )?;
        for it in &snapshot.mods {
            write!(self.out, "  mod {:?}", brief(&it.name))?;
            match &it.version {
                Some(version) => writeln!(self.out, ", version {:?}", brief(version))?,
                None => writeln!(self.out)?,
            }
        }
        if snapshot.clock != snapshot::Clock::real(snapshot.frame) {
            self.reading(snapshot.clock)?;
        }
        writeln!(self.out, "  timer IDs given: {}", snapshot.timer_ids)?;
        for prefab in catalog.prefabs.iter().filter(|prefab| prefab.spawns > 0) {
            writeln!(self.out, "  spawns of {}: {}", prefab.name, prefab.spawns)?;
        }
        self.heading("globals", snapshot.globals.len())?;
        self.fields("  ", &catalog.globals, &snapshot.globals)?;
        for (who, entity) in (1..).zip(&snapshot.entities) {
            self.entity(&self.saved.name(who), entity)?;
        }
        self.heading("subscriptions", snapshot.subscriptions.len())?;
        snapshot
            .subscriptions
            .iter()
            .try_for_each(|subscribers| self.subscribers(subscribers))?;
        self.heading("pending", snapshot.pending.len())?;
        let mut pending: Vec<&Due> = snapshot.pending.iter().collect();
        pending.sort_by_cached_key(|due| snapshot.time_left(due));
        pending.into_iter().try_for_each(|due| self.due(due))?;
        self.heading("commands", snapshot.commands.len())?;
        snapshot.commands.iter().try_for_each(|line| {
            let text: String = line.pieces.iter().map(|piece| piece.0.as_str()).collect();
            writeln!(self.out, "  {text:?}")
        })?;
        self.heading("random streams", 1)?;
        self.random("world", snapshot.random)?;
        (1..)
            .zip(&snapshot.entities)
            .try_for_each(|(who, entity)| self.random(&self.saved.name(who), entity.random))
    }

    fn heading(&mut self, heading: &str, items: usize) -> fmt::Result {
        if items == 0 {
            Ok(())
        } else {
            writeln!(self.out, "\n{heading}:")
        }
    }

    fn reading(&mut self, clock: snapshot::Clock) -> fmt::Result {
        let [rate, speed] = [clock.rate, clock.speed].map(|it| it as f64 / FRAME as f64);
        let time = self.clock.format(clock.reading);
        let switch = if clock.is_paused { ", paused" } else { "" };
        writeln!(
            self.out,
            "  clock: {time}, rate {rate}, speed {speed}{switch}"
        )
    }

    fn random(&mut self, owner: &str, random: Random) -> fmt::Result {
        let [stream, state] = random.generator.map(u64::from_le_bytes);
        writeln!(
            self.out,
            "  {owner}: {stream:016x}:{state:016x}, has spawned {}",
            random.offspring
        )
    }

    fn fields(&mut self, indent: &str, declared: &[Field], held: &[Held]) -> fmt::Result {
        declared.iter().zip(held).try_for_each(|(field, held)| {
            write!(self.out, "{indent}{}: {} = ", field.name, field.ty)?;
            self.value(held.value)?;
            writeln!(self.out, "{}", if held.is_given { "" } else { " *" })
        })
    }

    fn entity(&mut self, name: &str, entity: &Entity) -> fmt::Result {
        write!(self.out, "\n{name}")?;
        let parent = self.saved.name(entity.parent);
        if parent != name.rsplit_once('/').map_or("none", |(above, _)| above) {
            write!(self.out, ", under {parent}")?;
        }
        if entity.order != 0 {
            write!(self.out, ", order {}", entity.order)?;
        }
        let catalog = &self.saved.snapshot.catalog;
        if catalog.templates[self.saved.template(entity).index()].own_clock {
            write!(self.out, ", with its own clock")?;
        }
        writeln!(self.out)?;
        entity.clock.map_or(Ok(()), |clock| self.reading(clock))?;
        let components = &catalog.components;
        let mut parts: Vec<&Part> = entity.parts.iter().collect();
        parts.sort_by_key(|part| brief(&components[part.component as usize].name));
        parts.into_iter().try_for_each(|part| self.part(part))
    }

    fn part(&mut self, part: &Part) -> fmt::Result {
        let component = &self.saved.snapshot.catalog.components[part.component as usize];
        let states = |out: &mut Bounded, lead: &str, states: &[u32]| {
            let mut leads = std::iter::once(lead).chain(std::iter::repeat(", "));
            states.iter().try_for_each(|&state| {
                write!(
                    out,
                    "{}{}",
                    leads.next().unwrap_or(""),
                    component.state_name(state)
                )
            })?;
            writeln!(out)
        };
        write!(self.out, "  {}", component.name)?;
        states(&mut self.out, " is ", &part.active)?;
        for (keeper, remembered) in &part.memories {
            write!(self.out, "    {} remembers", component.state_name(*keeper))?;
            states(&mut self.out, " ", remembered)?;
        }
        self.fields("    ", &component.fields, &part.fields)?;
        for (state, progress) in &part.scripts {
            self.script(component, *state, progress)?;
        }
        part.faulty
            .iter()
            .try_for_each(|(field, it)| self.fault(field, *it))
    }

    fn script(&mut self, component: &Component, state: u32, progress: &Progress) -> fmt::Result {
        write!(
            self.out,
            "    the script of {} ",
            component.state_name(state)
        )?;
        let (wait, values) = match progress {
            Progress::Finished => return writeln!(self.out, "has finished"),
            Progress::Failed => return writeln!(self.out, "has failed"),
            Progress::Waiting(wait, values) => (&component.waits[*wait as usize], values),
        };
        write!(self.out, "is at `{}", spoken(&wait.wording))?;
        if let Some(label) = &wait.label {
            write!(self.out, " as {label}")?;
        }
        writeln!(self.out, "`, wait {} of {}", wait.position + 1, wait.count)?;
        wait.locals
            .iter()
            .zip(values)
            .try_for_each(|(local, &value)| {
                write!(self.out, "      {}: {} = ", local.name, local.ty)?;
                self.value(value)?;
                writeln!(self.out)
            })
    }

    fn fault(&mut self, field: &str, expression: Expression) -> fmt::Result {
        write!(self.out, "    {field} has a fault in ")?;
        match expression {
            Expression::Formula => writeln!(self.out, "its formula"),
            Expression::Min => writeln!(self.out, "its min"),
            Expression::Max => writeln!(self.out, "its max"),
            Expression::Modifier {
                source,
                component,
                state,
            } => {
                let component = &self.saved.snapshot.catalog.components[component as usize];
                let (source, state) = (self.saved.name(source), component.state_name(state));
                writeln!(
                    self.out,
                    "{source}'s modifier of {} in {state}",
                    component.name
                )
            }
        }
    }

    fn alarm(&mut self, component: &Component, alarm: Alarm) -> fmt::Result {
        let name = &component.name;
        let (timer, remark) = match alarm {
            Alarm::StateTimer(timer) => (timer, ""),
            Alarm::Retry(timer) => (timer, " asks for its period again"),
            Alarm::Wait(state) => {
                return write!(
                    self.out,
                    "`wait` of {name} in {}",
                    component.state_name(state)
                );
            }
            Alarm::Expiry => return write!(self.out, "`lasts` of {name}"),
        };
        let timer = &component.timers[timer as usize];
        let kind = if timer.repeats { "every" } else { "after" };
        let (key, state) = (&timer.key, component.state_name(timer.state));
        write!(
            self.out,
            "timer `{kind} {key}` of {name} in {state}{remark}"
        )
    }

    fn subscribers(&mut self, subscribers: &Subscribers) -> fmt::Result {
        let messages = &self.saved.snapshot.catalog.messages;
        match subscribers.topic {
            Topic::Listen(message) => write!(
                self.out,
                "  listening to {}:",
                messages[message as usize].name
            )?,
            Topic::Provide(message) => {
                write!(self.out, "  providing {}:", messages[message as usize].name)?
            }
            Topic::Observe(who) => write!(self.out, "  observing {}:", self.saved.name(who))?,
        }
        let mut members = subscribers.members.chunk_by(|a, b| a.0 == b.0);
        members.try_for_each(|holders| write!(self.out, " {}", self.saved.name(holders[0].0)))?;
        writeln!(self.out)
    }

    fn due(&mut self, due: &Due) -> fmt::Result {
        let (saved, catalog) = (self.saved, &self.saved.snapshot.catalog);
        write!(self.out, "  at {}", self.clock.format(due.time))?;
        match due.task.keeper() {
            Keeper::RealTime => write!(self.out, " of real time")?,
            keeper @ Keeper::Owner(who) => {
                if saved.snapshot.clock_of(keeper).follower() != saved.snapshot.clock.follower() {
                    write!(self.out, " on {}'s clock", saved.name(who))?;
                }
            }
        }
        self.out.write_str(": ")?;
        match &due.task {
            Task::Alarm {
                entity,
                component,
                alarm,
            } => {
                write!(self.out, "{}'s ", saved.name(*entity))?;
                self.alarm(&catalog.components[*component as usize], *alarm)?;
            }
            Task::Telegram(telegram) => {
                let message = &catalog.messages[telegram.message as usize];
                write!(self.out, "timer {}, ", telegram.id)?;
                self.named_values(&message.name, &message.fields, &telegram.fields)?;
                write!(self.out, " from {} to ", saved.name(telegram.sender))?;
                match telegram.route {
                    Route::Direct(to) => write!(self.out, "{}", saved.name(to))?,
                    Route::Broadcast => write!(self.out, "its listeners")?,
                    Route::Notify => write!(self.out, "its observers")?,
                    Route::Cascade(top) => {
                        write!(self.out, "{} and its descendants", saved.name(top))?
                    }
                }
                self.out.write_str(if telegram.receipt {
                    " with receipt"
                } else {
                    ""
                })?;
            }
            Task::Call(call) => {
                let owner = if call.entity == 0 {
                    "world".to_owned()
                } else {
                    saved.name(call.entity)
                };
                write!(
                    self.out,
                    "timer {}, {owner} {}",
                    call.id,
                    catalog.function_name(call.function)
                )?;
                self.values(["(", ")"], &call.args, ", ")?;
                call.every.map_or(Ok(()), |period| {
                    write!(self.out, " every {}", self.clock.format(period))
                })?;
            }
        }
        writeln!(self.out)
    }

    /// A record or a telegram.
    fn named_values(&mut self, name: &str, fields: &[Field], values: &[Datum]) -> fmt::Result {
        write!(self.out, "{name}(")?;
        for (at, (field, &value)) in fields.iter().zip(values).enumerate() {
            let lead = if at == 0 { "" } else { ", " };
            write!(self.out, "{lead}{}: ", field.name)?;
            self.value(value)?;
        }
        self.out.write_str(")")
    }

    /// `odd` stands before each value at an odd position, and a comma before the others.
    fn values(&mut self, [open, close]: [&str; 2], values: &[Datum], odd: &str) -> fmt::Result {
        self.out.write_str(open)?;
        for (at, &value) in values.iter().enumerate() {
            self.out.write_str(if at == 0 {
                ""
            } else if at % 2 == 1 {
                odd
            } else {
                ", "
            })?;
            self.value(value)?;
        }
        self.out.write_str(close)
    }

    fn value(&mut self, datum: Datum) -> fmt::Result {
        let snapshot = &self.saved.snapshot;
        match datum {
            Datum::Bool(flag) => write!(self.out, "{flag}"),
            Datum::Int(number) => write!(self.out, "{number}"),
            Datum::Float(number) => write!(self.out, "{number:?}"),
            Datum::Duration(units) => self.out.write_str(&self.clock.format(units)),
            Datum::Vec2([x, y]) => write!(self.out, "({x:?}, {y:?})"),
            Datum::Vec3([x, y, z]) => write!(self.out, "({x:?}, {y:?}, {z:?})"),
            Datum::Enum(id, at) => self.out.write_str(snapshot.catalog.value_name(id, at)),
            Datum::Entity(who) => self.out.write_str(&self.saved.name(who)),
            Datum::Timer(0) | Datum::Fn(None, _) | Datum::NoneOf(_) => self.out.write_str("none"),
            Datum::Timer(id) => write!(self.out, "timer {id}"),
            Datum::Fn(function, 0) => self
                .out
                .write_str(&snapshot.catalog.function_name(function)),
            Datum::Fn(function, who) => write!(
                self.out,
                "{} of {}",
                snapshot.catalog.function_name(function),
                self.saved.name(who)
            ),
            Datum::Object(at) => match &snapshot.objects[at as usize] {
                Object::Text(text) => write!(self.out, "{text:?}"),
                Object::List(list) => self.values(["[", "]"], list, ", "),
                Object::Map(entries) => self.values(["{", "}"], entries, ": "),
                Object::Record(id, values) => {
                    let record = &snapshot.catalog.records[*id as usize];
                    self.named_values(&record.name, &record.fields, values)
                }
            },
        }
    }
}
