//! Measuring what a world holds.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Entities, LinePiece, QueuedLine, Task, Telegram, WorldState};
use crate::run::Output;
use crate::value::{Key, Value};

/// Adds up memory, counting what is shared once.
#[derive(Default)]
pub(crate) struct Meter {
    pub bytes: usize,
    /// Addresses of shared objects that have been counted. Only the total leaves here.
    seen: HashSet<usize>,
}

impl Meter {
    fn is_new<T: ?Sized>(&mut self, object: &Arc<T>) -> bool {
        Arc::strong_count(object) == 1 || self.seen.insert(Arc::as_ptr(object).cast::<u8>().addr())
    }

    fn text(&mut self, text: &Arc<str>) {
        if self.is_new(text) {
            self.bytes += text.len();
        }
    }

    /// Counts what a value holds beside itself.
    pub fn value(&mut self, value: &Value) {
        match value {
            Value::Text(text) => self.text(text),
            Value::List(list) if self.is_new(list) => self.values(list),
            Value::Map(map) if self.is_new(map) => {
                self.bytes += map.len() * size_of::<(Key, Value)>();
                for (key, element) in map.iter() {
                    if let Key::Text(text) = key {
                        self.text(text);
                    }
                    self.value(element);
                }
            }
            _ => {}
        }
    }

    pub fn values(&mut self, values: &[Value]) {
        self.bytes += size_of_val(values);
        values.iter().for_each(|value| self.value(value));
    }

    pub fn telegram(&mut self, telegram: &Telegram) {
        self.bytes += telegram.payload.bytes();
        telegram
            .payload
            .objects()
            .iter()
            .for_each(|value| self.value(value));
    }

    fn line(&mut self, line: &QueuedLine) {
        self.bytes += size_of::<QueuedLine>() + size_of_val(line.pieces.as_slice());
        for piece in &line.pieces {
            match piece {
                LinePiece::Text(text) => self.text(text),
                LinePiece::Data(value, printed) => {
                    self.bytes += printed.len();
                    self.value(value);
                }
            }
        }
    }
}

impl WorldState {
    pub fn measure(&self, meter: &mut Meter) {
        meter.bytes += self.entities.statuses.len() * Entities::BYTES_EACH;
        meter.bytes += self.shapes.bytes() + self.agenda.bytes() + self.subscriptions.bytes();
        for table in &self.store.tables {
            meter.bytes +=
                size_of_val(table.rows.as_slice()) + size_of_val(table.owners.as_slice());
        }
        for column in &self.store.words {
            meter.bytes += size_of_val(column.as_slice());
        }
        self.store
            .objects
            .iter()
            .for_each(|column| meter.values(column));
        for pending in self.agenda.tasks() {
            match &pending.task {
                Task::Telegram(dispatch) => meter.telegram(&dispatch.telegram),
                Task::Call(call) => meter.values(&call.args),
            }
        }
        self.commands.iter().for_each(|line| meter.line(line));
        for output in &self.outbox.unread {
            meter.bytes += output.bytes();
            if let Output::Telegram(dispatch) = output {
                meter.telegram(&dispatch.telegram);
            }
        }
    }
}
