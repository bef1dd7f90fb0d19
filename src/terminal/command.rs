//! Reading a line into a command. Nothing here changes the world.

use std::cell::Cell;

use super::argument::Receiver;
use super::offered;
use crate::diagnostic::unknown;
use crate::line::{self, Word};
use crate::program::{
    Component, ComponentId, FieldId, MessageId, Names, PrefabId, Program, Route, StateId,
    admission, lookup,
};
use crate::run::Offer;
use crate::state::QueuedLine;
use crate::value::{EntityRef, FunctionId, Type, Value, speed_from};

/// The entities that a line can name.
pub(super) trait Directory {
    fn find(&self, name: &str) -> Option<EntityRef>;
    fn components(&self, entity: EntityRef) -> Vec<ComponentId>;
    /// Names to suggest. They need not be all.
    fn some_names(&self) -> Vec<String>;
    /// Whether a timer ID has been given out.
    fn has_timer(&self, id: u64) -> bool;
}

pub(super) type Values = Vec<(FieldId, Value)>;

/// A command whose entity is `NONE` is the world's.
pub(super) enum Command {
    Call(EntityRef, FunctionId, Vec<Value>),
    Get(EntityRef, FieldId),
    Set(EntityRef, FieldId, Value),
    Send(Route<EntityRef>, MessageId, Values),
    Goto(EntityRef, ComponentId, StateId),
    Attach(EntityRef, ComponentId, Values),
    Detach(EntityRef, ComponentId),
    Despawn(EntityRef),
    Spawn(PrefabId, Values),
    Show(EntityRef),
    Entities,
    Schedules,
    Telegrams,
    Cancel(Value),
    SetPaused(EntityRef, bool),
    /// In millionths.
    SetSpeed(EntityRef, i64),
    SpeedOf(EntityRef),
    Paused(EntityRef),
    /// A closure of the game, by its position among the offers.
    Offered(usize, Vec<Value>),
    /// The attributes of one of the game's objects.
    ShowOffered(Vec<usize>),
}

pub(super) struct Reader<'a> {
    pub program: &'a Program,
    pub directory: &'a dyn Directory,
    pub offers: &'a [Offer],
    /// The fields of the records that it has read. A short word can stand for very many.
    pub record_fields: Cell<usize>,
}

fn look_up<T: Copy>(names: &Names<T>, word: Word, start: &str) -> Result<T, String> {
    let name = word.text();
    names
        .get(&name)
        .ok_or_else(|| unknown(start, &name, names.names()))
}

/// What a command is given to.
pub(super) struct Object {
    name: String,
    pub entity: EntityRef,
    pub components: Vec<ComponentId>,
}

impl<'a> Reader<'a> {
    pub fn new(program: &'a Program, directory: &'a dyn Directory, offers: &'a [Offer]) -> Self {
        Reader {
            program,
            directory,
            offers,
            record_fields: Cell::new(0),
        }
    }

    /// `None` for a line with no words.
    pub fn read(&self, line: &QueuedLine) -> Result<Option<Command>, String> {
        let letters = line::letters(line);
        let words = line::split(&letters).whole()?;
        let Some((object, rest)) = words.split_first() else {
            return Ok(None);
        };
        if let Some(command) = offered::offered(self, &object.text(), rest) {
            return command.map(Some);
        }
        let object = self.object(object.text())?;
        let Some((verb, arguments)) = rest.split_first() else {
            return Err(format!(
                "a command must follow `{0}`, as in `{0} show`",
                object.name
            ));
        };
        let verb = verb.text();
        let command = match self.function(&object, &verb)? {
            Some(function) => self.call(&object, function, arguments),
            None => self.built_in(&object, &verb, arguments),
        };
        command.map(Some)
    }

    /// The function or method that a command names, if any.
    pub fn function(&self, object: &Object, verb: &str) -> Result<Option<FunctionId>, String> {
        match object.entity {
            EntityRef::NONE => Ok(self.program.names.functions.get(verb)),
            _ => lookup::member(self.program, &object.components, verb, |component| {
                &component.methods
            }),
        }
    }

    pub fn object(&self, name: String) -> Result<Object, String> {
        if name == "world" {
            return Ok(Object {
                name,
                entity: EntityRef::NONE,
                components: Vec::new(),
            });
        }
        let entity = self.entity(&name)?;
        Ok(Object {
            name,
            entity,
            components: self.directory.components(entity),
        })
    }

    pub fn entity(&self, name: &str) -> Result<EntityRef, String> {
        let name = name.strip_prefix('@').unwrap_or(name);
        self.directory.find(name).ok_or_else(|| {
            let first = format!("{name}[0]");
            if self.directory.find(&first).is_some() {
                return format!("`{name}` has a `count`; name one of them, such as `{first}`");
            }
            let names = self.directory.some_names();
            unknown(
                "there is no entity",
                name,
                names
                    .iter()
                    .chain(self.offers.iter().map(|offer| &offer.object))
                    .map(String::as_str)
                    .chain(["world"]),
            )
        })
    }

    /// Each member's name, bare and in full.
    pub fn member_names<T: Copy>(
        &self,
        components: &[ComponentId],
        members: fn(&Component) -> &Names<T>,
    ) -> Vec<String> {
        let mut names = Vec::new();
        for component in components.iter().map(|&id| &self.program[id]) {
            for name in members(component).names() {
                names.extend([
                    name.to_owned(),
                    format!("{}.{name}", component.declared.name),
                ]);
            }
        }
        names
    }

    fn field_among(
        &self,
        components: &[ComponentId],
        owner: &str,
        name: &str,
    ) -> Result<FieldId, String> {
        lookup::member(self.program, components, name, |component| {
            &component.fields
        })?
        .ok_or_else(|| {
            let names = self.member_names(components, |component| &component.fields);
            unknown(
                &format!("`{owner}` has no attribute"),
                name,
                names.iter().map(String::as_str),
            )
        })
    }

    pub fn attribute(&self, object: &Object, name: &str) -> Result<FieldId, String> {
        let globals = &self.program.names.globals;
        match object.entity {
            EntityRef::NONE => globals
                .get(name)
                .ok_or_else(|| unknown("`world` has no attribute", name, globals.names())),
            _ => self.field_among(&object.components, &object.name, name),
        }
    }

    fn call(&self, object: &Object, id: FunctionId, words: &[Word]) -> Result<Command, String> {
        let function = &self.program[id];
        let receiver = function
            .component
            .map(|component| (object.entity, component));
        let usage = || {
            format!(
                "{}({})",
                function.declared.name,
                self.program.parameter_list(id)
            )
        };
        let (params, needed) = (function.signature().params, *function.arity().start());
        let mut args = self.arguments(&params, needed, words, receiver, usage)?;
        args.extend(self.program.default_arguments(id, args.len()));
        Ok(Command::Call(object.entity, id, args))
    }

    fn built_in(&self, object: &Object, verb: &str, words: &[Word]) -> Result<Command, String> {
        let (program, entity) = (self.program, object.entity);
        let usage = self.usage(object, verb)?;
        let component =
            |word: Word| look_up(&program.names.components, word, "there is no component");
        Ok(match (verb, words) {
            ("get", &[name]) => Command::Get(entity, self.attribute(object, &name.text())?),
            ("set", &[name, value]) => {
                let id = self.attribute(object, &name.text())?;
                let receiver = program[id].owner.component().map(|owner| (entity, owner));
                Command::Set(entity, id, self.field_value(value, &program[id], receiver)?)
            }
            ("send", [name, values @ ..]) => self.telegram(Route::Direct(entity), *name, values)?,
            ("broadcast", [name, values @ ..]) => self.telegram(Route::Broadcast, *name, values)?,
            ("goto", &[name, state]) => {
                let (id, name) = (component(name)?, name.text());
                if !object.components.contains(&id) {
                    return Err(format!("`{}` has no `{name}`", object.name));
                }
                let start = format!("`{name}` has no state");
                Command::Goto(
                    entity,
                    id,
                    look_up(&program[id].state_names, state, &start)?,
                )
            }
            ("attach", [name, values @ ..]) => {
                let id = component(*name)?;
                let values = self
                    .named_values(values, |field| self.field_among(&[id], &name.text(), field))?;
                if !object.components.contains(&id) {
                    admission::unfilled(program, program[id].fields.ids(), &values)
                        .map_or(Ok(()), Err)?;
                }
                Command::Attach(entity, id, values)
            }
            ("detach", &[name]) => Command::Detach(entity, component(name)?),
            ("spawn", [name, values @ ..]) => self.spawn(*name, values)?,
            ("cancel", &[id]) => Command::Cancel(self.argument(id, &Type::Timer, None)?),
            ("set_speed", &[speed]) => {
                let [speed, ..] = self.argument(speed, &Type::Float, None)?.words();
                Command::SetSpeed(entity, speed_from(f64::from_bits(speed))?)
            }
            ("pause", []) => Command::SetPaused(entity, true),
            ("resume", []) => Command::SetPaused(entity, false),
            ("speed_of", []) => Command::SpeedOf(entity),
            ("paused", []) => Command::Paused(entity),
            ("despawn", []) => Command::Despawn(entity),
            ("show", []) => Command::Show(entity),
            ("entities", []) => Command::Entities,
            ("schedules", []) => Command::Schedules,
            ("telegrams", []) => Command::Telegrams,
            _ => {
                return Err(format!(
                    "write it as `{}`",
                    format!("{} {verb} {usage}", object.name).trim_end()
                ));
            }
        })
    }

    /// What follows a built-in command of an object.
    fn usage(&self, object: &Object, verb: &str) -> Result<&'static str, String> {
        let built_in = line::built_in_commands(object.entity == EntityRef::NONE);
        let found = built_in.iter().find(|(name, _)| *name == verb);
        found.map(|(_, usage)| *usage).ok_or_else(|| {
            let own = match object.entity {
                EntityRef::NONE => self
                    .program
                    .names
                    .functions
                    .names()
                    .map(str::to_owned)
                    .collect(),
                _ => self.member_names(&object.components, |component| &component.methods),
            };
            let names = own
                .iter()
                .map(String::as_str)
                .chain(built_in.iter().map(|(name, _)| *name));
            unknown(&format!("`{}` has no command", object.name), verb, names)
        })
    }

    fn telegram(
        &self,
        route: Route<EntityRef>,
        name: Word,
        words: &[Word],
    ) -> Result<Command, String> {
        let id = look_up(&self.program.names.messages, name, "there is no message")?;
        let fields = &self.program[id].fields;
        let start = format!("`{}` has no field", name.text());
        let find = |field: &str| {
            fields
                .get(field)
                .ok_or_else(|| unknown(&start, field, fields.names()))
        };
        let values = self.named_values(words, find)?;
        admission::unfilled(self.program, fields.ids(), &values)
            .map_or(Ok(Command::Send(route, id, values)), Err)
    }

    fn spawn(&self, name: Word, words: &[Word]) -> Result<Command, String> {
        let id = look_up(&self.program.names.prefabs, name, "there is no prefab")?;
        let parts = self.program[self.program[id].template].parts.iter();
        let components: Vec<ComponentId> = parts.map(|part| part.component).collect();
        let values = self.named_values(words, |field| {
            self.field_among(&components, &name.text(), field)
        })?;
        admission::spawn_refusal(self.program, id, |id| values.iter().any(|it| it.0 == id))
            .map_or(Ok(Command::Spawn(id, values)), Err)
    }

    /// Words of the form `damage=5`.
    fn named_values(
        &self,
        words: &[Word],
        find: impl Fn(&str) -> Result<FieldId, String>,
    ) -> Result<Values, String> {
        let mut values = Values::new();
        for word in words {
            let Some((name, value)) = word.split_once(&['=']) else {
                return Err(format!("write `{}` as FIELD=VALUE", word.text()));
            };
            let id = find(&name.text())?;
            if values.iter().any(|(earlier, _)| *earlier == id) {
                return Err(format!("`{}` is given twice", name.text()));
            }
            // A method is bound to its entity when the value is stored.
            let field = &self.program[id];
            let receiver: Receiver = field
                .owner
                .component()
                .map(|owner| (EntityRef::NONE, owner));
            values.push((id, self.field_value(value, field, receiver)?));
        }
        Ok(values)
    }
}
