//! Following a world with its trace on, and keeping as much as a page can hold.

use std::collections::{BTreeMap, VecDeque};

use super::entities::{Followed, MOST_FOLLOWED};
use super::pending::Waiting;
use super::quotes::{Quotes, shorten};
use super::recording::{Component, Condition, Delivery, Event, Link, Recording};
use super::writes::Writes;
use crate::diagnostic::Span;
use crate::program::Program;
use crate::run::{Engine, Happening, Outbox, Output, StandIns, Subject, TraceEntry, TraceKind};
use crate::state::{Cause, Incident};

/// Roughly the bytes of a recording at which the run is cut.
const MOST_BYTES: usize = 8 << 20;
/// Roughly what an event takes in the page, beside its text and its entity's name.
const BYTES_PER_EVENT: usize = 90;

#[derive(Default)]
pub(crate) struct Recorder {
    seed: u64,
    /// `None` until a frame has been noted.
    first_frame: Option<u64>,
    followed: Followed,
    waiting: Waiting,
    places: Quotes,
    events: Vec<Event>,
    writes: Writes,
    /// The places of the handlers that each of this frame's deliveries took.
    handlers: BTreeMap<Cause, Vec<Span>>,
    /// What is behind the next fault, and the line of the last command.
    fault: Cause,
    command: Cause,
    bytes: usize,
    problems: u64,
    has_dropped_events: bool,
    /// It was full when another frame was to run.
    is_cut: bool,
    /// From before a reload in the present frame: the output, and the names of those that spawned.
    earlier: (VecDeque<Output>, Vec<String>),
}

fn recording(mut recorder: Recorder, engine: &Engine) -> Recording {
    let (program, frame) = (&engine.program, engine.state.frame());
    let mut notices = Vec::new();
    if let Some(halt) = &engine.state.halt {
        let event = recorder.incident("halt", program, halt, engine.outbox.provenance.halt);
        recorder.events.push(event);
        notices.push(format!(
            "The world halted in frame {frame}: it {}.",
            halt.message
        ));
    } else if recorder.has_dropped_events || recorder.is_cut {
        let partly = if recorder.has_dropped_events {
            ", whose last events are left out"
        } else {
            ""
        };
        notices.push(format!(
            "A page holds about {} MiB of a run, so this one is cut at frame {frame}{partly}.",
            MOST_BYTES >> 20
        ));
    }
    if recorder.followed.left_out > 0 {
        let left_out = recorder.followed.left_out;
        notices.push(format!("A page follows {MOST_FOLLOWED} entities at a time, so {left_out} and their events are left out."));
    }
    Recording {
        world: program.name.clone(),
        tick_rate: program.clock.tick_rate,
        seed: recorder.seed.to_string(),
        first_frame: recorder.first_frame.unwrap_or(frame),
        last_frame: frame,
        notices,
        problems: recorder.problems,
        components: components(program),
        messages: program
            .messages
            .iter()
            .map(|message| message.declared.name.clone())
            .collect(),
        globals: recorder.followed.globals,
        clock: recorder.followed.clock,
        entities: recorder.followed.all,
        events: recorder.events,
        writes: recorder.writes.all,
        names: recorder.writes.names.into_iter().collect(),
        pending: recorder.waiting.all,
        places: recorder.places.into_list(),
    }
}

fn components(program: &Program) -> Vec<Component> {
    let described = program.components.iter().map(|component| Component {
        name: component.declared.name.clone(),
        doc: component.declared.doc.clone(),
        states: component
            .states
            .iter()
            .map(|state| (state.declared.name.clone(), state.children.is_empty()))
            .collect(),
    });
    described.collect()
}

impl Recorder {
    /// Takes over the output of an engine that has not started, or has just been restored.
    pub fn new(engine: &mut Engine, seed: u64) -> Recorder {
        let outbox = &mut engine.outbox;
        (outbox.tracing, outbox.linking) = (true, true);
        (outbox.reports_spawns, outbox.is_recorded) = (true, true);
        Recorder {
            seed,
            ..Recorder::default()
        }
    }

    /// Notes a frame that is over, and gives whether there is room for another.
    pub fn end_frame(&mut self, engine: &mut Engine) -> bool {
        if !self.is_cut {
            self.note_frame(engine);
            self.is_cut = self.is_full();
        }
        !self.is_cut
    }

    /// A reload makes a new engine, with other references. Gives what [`Self::after_reload`] needs.
    pub fn before_reload(&mut self, engine: &mut Engine) -> Outbox {
        let mut outputs = VecDeque::new();
        engine.take_output(&mut outputs);
        for output in outputs {
            match output {
                Output::Spawned(entity, _) if engine.state.entities.exists(entity) => {
                    self.earlier.1.push(engine.view().name(entity));
                }
                Output::Spawned(..) => {}
                other => self.earlier.0.push_back(other),
            }
        }
        self.take_writes(engine);
        std::mem::take(&mut engine.outbox)
    }

    pub fn after_reload(&mut self, engine: &mut Engine, mut outbox: Outbox) {
        let successors = self.followed.rebind(engine.view());
        outbox.provenance.rebind(engine.view(), &successors);
        engine.outbox = outbox;
        self.waiting.forget(engine.state.frame());
    }

    /// Notes the last frame.
    pub fn finish(mut self, engine: &mut Engine) -> Recording {
        if !self.is_cut {
            self.note_frame(engine);
        }
        recording(self, engine)
    }

    fn room(&self) -> usize {
        let parts = self.followed.bytes + self.waiting.bytes + self.writes.bytes;
        MOST_BYTES.saturating_sub(self.bytes + parts)
    }

    fn is_full(&self) -> bool {
        self.room() == 0
    }

    fn take_writes(&mut self, engine: &mut Engine) {
        let room = self.room();
        let context = (&self.followed, &mut self.places);
        self.has_dropped_events |= !self.writes.take(engine, context, room);
    }

    fn note_frame(&mut self, engine: &mut Engine) {
        let (mut outputs, names) = std::mem::take(&mut self.earlier);
        engine.take_output(&mut outputs);
        self.handlers = std::mem::take(&mut engine.outbox.provenance.handlers);
        let view = engine.view();
        let spawned = outputs.iter().filter_map(|output| match output {
            Output::Spawned(entity, _) => Some(*entity),
            _ => None,
        });
        let newcomers = if self.first_frame.is_none() {
            self.first_frame = Some(view.state.frame());
            view.state.entities.by_age()
        } else {
            let earlier = names.iter().filter_map(|name| view.find(name));
            earlier.chain(spawned).collect()
        };
        self.followed.admit(view, newcomers);
        for output in outputs {
            if let Some(mut event) = self.event(view.program, output) {
                event.frame = view.state.frame();
                self.keep(event);
            }
        }
        self.take_writes(engine);
        let (places, has_changed) = (&mut self.places, engine.state.changed_since_update);
        self.followed
            .note_frame(&mut engine.machine(&mut StandIns), places);
        // A machine is taken to change the world, which would keep it from coming to rest.
        engine.state.changed_since_update = has_changed;
        self.waiting
            .note_frame(engine.view(), &self.followed, places);
        let mut provenance = std::mem::take(&mut engine.outbox.provenance);
        provenance.follow(engine.view(), self.followed.references().map(|it| it.0));
        engine.outbox.provenance = provenance;
    }

    fn keep(&mut self, event: Event) {
        if self.is_full() {
            self.has_dropped_events = true;
            return;
        }
        self.bytes +=
            event.text.len() + event.entity.as_ref().map_or(0, String::len) + BYTES_PER_EVENT;
        self.bytes += (event.delivery.as_ref()).map_or(0, |it| it.label.len() + BYTES_PER_EVENT);
        self.events.push(event);
    }

    fn event(&mut self, program: &Program, output: Output) -> Option<Event> {
        let plain = |kind: &str, text: &str| Event {
            kind: kind.to_owned(),
            text: shorten(text),
            ..Event::default()
        };
        Some(match output {
            Output::Print(line) => plain("print", &line),
            Output::Reply {
                outcome: Ok(reply), ..
            } => plain("reply", &reply?),
            Output::Reply {
                line,
                span,
                outcome: Err(why),
            } => {
                self.problems += 1;
                let text = format!("the command `{}` failed: {why}", shorten(&line));
                Event {
                    text,
                    cause: Link::to(self.command),
                    place: span.and_then(|span| self.place(program, span)),
                    ..plain("fault", "")
                }
            }
            Output::Fault(fault) => self.incident("fault", program, &fault, self.fault),
            Output::Trace(entry) => self.traced(program, *entry)?,
            Output::Telegram(_) | Output::Spawned(..) | Output::Despawned(..) => return None,
            Output::Entered(..) | Output::Left(..) => return None,
        })
    }

    fn place(&mut self, program: &Program, span: Span) -> Option<usize> {
        self.places.note_if_any(&program.sources, span)
    }

    fn incident(
        &mut self,
        kind: &str,
        program: &Program,
        incident: &Incident,
        cause: Cause,
    ) -> Event {
        self.problems += 1;
        Event {
            frame: incident.frame,
            kind: kind.to_owned(),
            text: incident.message.clone(),
            cause: Link::to(cause),
            entity: incident.entity.clone(),
            place: self.place(program, incident.span),
            ..Event::default()
        }
    }

    fn traced(&mut self, program: &Program, mut entry: TraceEntry) -> Option<Event> {
        let kind = match entry.happening {
            Happening::Traced(kind) => kind.to_string(),
            Happening::Send => "send".to_owned(),
            Happening::Schedule => "schedule".to_owned(),
            Happening::StateTimer => "timer".to_owned(),
            Happening::Condition => "condition".to_owned(),
            Happening::Command => {
                self.command = entry.id;
                "command".to_owned()
            }
            Happening::Fault => {
                self.fault = entry.cause;
                return None;
            }
        };
        let is_left_out = |name: &String| !self.followed.covers(name);
        let is_drop = entry.happening == Happening::Traced(TraceKind::Drop);
        if !is_drop && entry.entity.as_ref().is_some_and(is_left_out) {
            return None;
        }
        self.waiting.origins.link(&mut entry);
        let mut event = Event {
            frame: entry.frame,
            kind,
            text: shorten(&entry.text),
            id: Some(entry.id.0),
            cause: Link::to(entry.cause),
            place: self.place(program, entry.span),
            entity: entry.entity,
            ..Event::default()
        };
        match entry.subject {
            Subject::Nothing | Subject::Wait(..) | Subject::Lasts(_) => {}
            Subject::Telegram(id) => event.message = Some(id.0),
            Subject::States(id, states) => {
                event.states = Some((id.0, states.iter().map(|state| state.0).collect()));
            }
            Subject::Delivery {
                message,
                label,
                sender,
                is_receipt,
            } => {
                if is_receipt {
                    event.kind = "receipt".to_owned();
                }
                let handlers = self.handlers.remove(&entry.id).unwrap_or_default();
                let note = |span| self.places.note(&program.sources, span);
                event.message = Some(message.0);
                event.delivery = Some(Delivery {
                    label: shorten(&label),
                    sender,
                    handlers: handlers.into_iter().map(note).collect(),
                });
            }
            Subject::Condition { causes, is_partial } => {
                event.condition = Some(Condition {
                    causes: causes.into_iter().filter_map(Link::to).collect(),
                    partial: is_partial,
                });
            }
        }
        Some(event)
    }
}
