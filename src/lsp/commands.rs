//! The names in terminal lines, and in `@'wolf#1'`. These are read against a running world, so this
//! can only say what each word may mean: a word with several meanings gets a mention for each.

use std::sync::LazyLock;

use super::index::unquoted;
use crate::check::{Mention, Namespace, Record};
use crate::diagnostic::Span;
use crate::line::{self, Letter};
use crate::program::{Component, ComponentId, FieldId, Names, Program, Step, TemplateId};
use crate::value::{RecordId, Type};

/// The names of the built-in commands of an entity, and of the world.
static VERBS: LazyLock<[Vec<&str>; 2]> = LazyLock::new(|| {
    [false, true].map(|is_world| {
        line::built_in_commands(is_world)
            .iter()
            .map(|command| command.0)
            .collect()
    })
});

pub(super) fn add_mentions(program: &Program, record: &mut Record) {
    let steps = program.tests.iter().flat_map(|test| &test.steps);
    let mut tested: Vec<_> = steps.flat_map(Step::lines).collect();
    // The choices of one move share its literal.
    tested.dedup_by_key(|line| line.span);
    let written = program
        .commands
        .iter()
        .chain(tested)
        .map(|line| (line.span, None));
    let mut reader = LineReader {
        program,
        own: None,
        uses: &mut record.uses,
    };
    for &literal in &record.entity_names {
        reader.entity(Word::inside(program, literal));
    }
    for (literal, own) in written.chain(record.commands.iter().copied()) {
        reader.own = own;
        reader.line(&Word::inside(program, literal).words());
    }
}

/// A stretch of a line, as it is written in the file.
#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    span: Span,
}

impl<'a> Word<'a> {
    /// What stands between the quotes of a literal.
    fn inside(program: &'a Program, literal: Span) -> Word<'a> {
        let span = unquoted(&program.sources, literal);
        let text = program.sources.text(span);
        Word { text, span }
    }

    fn part(self, start: usize, end: usize) -> Word<'a> {
        let base = self.span.start as usize;
        Word {
            text: &self.text[start..end],
            span: Span::new(self.span.file, base + start..base + end),
        }
    }

    fn split_once(self, separators: &[char]) -> Option<(Word<'a>, Word<'a>)> {
        let at = self.text.find(separators)?;
        Some((self.part(0, at), self.part(at + 1, self.text.len())))
    }

    fn trimmed(self) -> Word<'a> {
        let is_padding = |letter: char| letter.is_whitespace() || "\\\"'@".contains(letter);
        let start = self.text.len() - self.text.trim_start_matches(is_padding).len();
        self.part(
            start,
            self.text.trim_end_matches(is_padding).len().max(start),
        )
    }

    /// The parts that the terminal would find in it.
    fn parts(
        self,
        split: impl for<'w> Fn(&'w [Letter<'w>]) -> Option<Vec<line::Word<'w>>>,
    ) -> Option<Vec<Word<'a>>> {
        let (mut offsets, letters): (Vec<usize>, Vec<Letter>) = self
            .text
            .char_indices()
            .map(|(at, letter)| (at, Letter::Typed(letter)))
            .unzip();
        offsets.push(self.text.len());
        let ranges = split(&letters)?
            .into_iter()
            .map(|part| part.within(&letters));
        Some(
            ranges
                .map(|range| self.part(offsets[range.start], offsets[range.end]))
                .collect(),
        )
    }

    fn words(self) -> Vec<Word<'a>> {
        let words = self.parts(|letters| Some(line::split(letters).words));
        words.into_iter().flatten().map(Word::trimmed).collect()
    }

    /// What stands between the commas inside a pair of brackets, which may not be closed yet.
    fn elements(self, open: char, close: char) -> Option<Vec<Word<'a>>> {
        self.parts(|letters| {
            let word = line::Word(letters);
            word.elements(open, close).or_else(|| {
                let (mut elements, last) = word.unfinished(open)?;
                elements.push(last);
                Some(elements)
            })
        })
    }
}

struct LineReader<'a> {
    program: &'a Program,
    /// The component whose actions queue the line.
    own: Option<ComponentId>,
    uses: &'a mut Vec<Mention>,
}

impl LineReader<'_> {
    fn note(&mut self, among: Namespace, word: Word) {
        self.uses.push(Mention::new(among, word.text, word.span));
    }

    fn look_up<T: Copy>(&mut self, among: Namespace, names: &Names<T>, word: Word) -> Option<T> {
        self.note(among, word);
        names.get(word.text)
    }

    fn component(&mut self, word: Word) -> Option<ComponentId> {
        self.look_up(Namespace::Components, &self.program.names.components, word)
    }

    fn parts(&self, template: TemplateId) -> Vec<ComponentId> {
        self.program[template]
            .parts
            .iter()
            .map(|part| part.component)
            .collect()
    }

    fn line(&mut self, words: &[Word]) -> Option<()> {
        let (program, (&object, rest)) = (self.program, words.split_first()?);
        let is_world = object.text == "world";
        self.note(Namespace::Words(&["world"]), object);
        let components = match object.text {
            "world" => Vec::new(),
            "{self}" => program.with_requirements(self.own),
            _ => self
                .entity(object)
                .map(|it| self.parts(it))
                .unwrap_or_default(),
        };
        let (&verb, arguments) = rest.split_first()?;
        let built_in = VERBS[usize::from(is_world)].as_slice();
        self.note(Namespace::Words(built_in), verb);
        let is_own = |&id: &ComponentId| program[id].methods.get(verb.text).is_some();
        let function = if is_world {
            self.look_up(Namespace::Functions, &program.names.functions, verb)
        } else if built_in.contains(&verb.text) && !components.iter().any(is_own) {
            None
        } else {
            self.member(&components, verb, Namespace::Methods, |it| &it.methods)
        };
        let Some(function) = function.map(|id| &program[id]) else {
            return self.built_in((!is_world).then_some(&components), verb.text, arguments);
        };
        // A last parameter that is a list takes the remaining words.
        let last = function
            .params
            .last()
            .filter(|it| matches!(it.ty, Type::List(_)));
        let params = function.params.iter().chain(last.into_iter().cycle());
        for (param, &word) in params.zip(arguments) {
            self.value(word, &param.ty, function.component);
        }
        Some(())
    }

    /// `components` is `None` for the world.
    fn built_in(
        &mut self,
        components: Option<&[ComponentId]>,
        verb: &str,
        arguments: &[Word],
    ) -> Option<()> {
        let (program, (&name, rest)) = (self.program, arguments.split_first()?);
        match verb {
            "get" | "set" => {
                let field = match components {
                    None => self.look_up(Namespace::Globals, &program.names.globals, name),
                    Some(components) => self.field(components, name),
                };
                self.field_value(field?, *rest.first()?);
            }
            "send" | "broadcast" => {
                let id = self.look_up(Namespace::Messages, &program.names.messages, name)?;
                self.named_values(rest, |reader, field| {
                    reader.look_up(Namespace::Payload(id), &program[id].fields, field)
                });
            }
            "goto" => {
                let id = self.component(name)?;
                self.note(Namespace::States(id), *rest.first()?);
            }
            "attach" | "detach" => {
                let id = self.component(name)?;
                self.named_values(rest, |reader, field| reader.field(&[id], field));
            }
            "spawn" => {
                let id = self.look_up(Namespace::Prefabs, &program.names.prefabs, name)?;
                let components = self.parts(program[id].template);
                self.named_values(rest, |reader, field| reader.field(&components, field));
            }
            _ => {}
        }
        Some(())
    }

    /// Follows `fort/bell`, `wolf[2]` or `wolf#1/tail`.
    fn entity(&mut self, path: Word) -> Option<TemplateId> {
        if path.text.starts_with('{') {
            self.descendants(path);
            return None;
        }
        let (program, mut parent) = (self.program, None);
        let mut rest = Some(path);
        while let Some(path) = rest.filter(|rest| !rest.text.is_empty()) {
            let segment;
            (segment, rest) = path
                .split_once(&['/'])
                .map_or((path, None), |(first, rest)| (first, Some(rest)));
            let name = segment
                .split_once(&['[', '#'])
                .map_or(segment, |(name, _)| name);
            parent = Some(if segment.text.contains('#') {
                program[self.look_up(Namespace::Prefabs, &program.names.prefabs, name)?].template
            } else {
                self.note(Namespace::Entities(parent), name);
                let siblings = parent.map_or(&program.entities, |id| &program[id].children);
                program.find_path(siblings, name.text)?.template
            });
        }
        parent
    }

    /// The children in `{e}/arm/hand`, which may be those of any entity.
    fn descendants(&mut self, path: Word) {
        let start = path.text.rfind('}').unwrap_or(path.text.len());
        let mut rest = path.part(start, path.text.len());
        while let Some((_, below)) = rest.split_once(&['/']) {
            let name = below.split_once(&['/', '[']).map_or(below, |it| it.0);
            self.note(Namespace::AnyEntity, name);
            rest = below;
        }
    }

    fn field(&mut self, components: &[ComponentId], word: Word) -> Option<FieldId> {
        self.member(components, word, Namespace::Fields, |it| &it.fields)
    }

    /// `hp` or `health.hp`. If none of `components` has it, it may be of one that is attached later.
    fn member<T: Copy>(
        &mut self,
        components: &[ComponentId],
        word: Word,
        among: fn(ComponentId) -> Namespace,
        members: fn(&Component) -> &Names<T>,
    ) -> Option<T> {
        let program = self.program;
        if let Some((owner, name)) = word.split_once(&['.']) {
            let id = self.component(owner)?;
            return self.look_up(among(id), members(&program[id]), name);
        }
        let has_it = |&id: &ComponentId| members(&program[id]).get(word.text).is_some();
        let mut owners = components.to_vec();
        if !owners.iter().any(has_it) {
            owners.extend(program.names.components.ids().filter(has_it));
        }
        let found = owners
            .into_iter()
            .filter_map(|id| self.look_up(among(id), members(&program[id]), word));
        found.collect::<Vec<T>>().first().copied()
    }

    fn named_values(&mut self, words: &[Word], find: impl Fn(&mut Self, Word) -> Option<FieldId>) {
        for &word in words {
            let pair = word.split_once(&['=']);
            let field = find(self, pair.map_or(word, |(name, _)| name));
            if let Some((field, (_, value))) = field.zip(pair) {
                self.field_value(field, value);
            }
        }
    }

    fn field_value(&mut self, id: FieldId, word: Word) {
        let field = &self.program[id];
        self.value(word, &field.ty, field.owner.component());
    }

    /// `drop(item: coin, weight: 5)`
    fn record(&mut self, word: Word, id: RecordId, receiver: Option<ComponentId>) {
        let (program, end) = (self.program, word.text.len());
        let open = word.text.find('(').unwrap_or(end);
        self.note(Namespace::Types, word.part(0, open).trimmed());
        for entry in word.part(open, end).elements('(', ')').unwrap_or_default() {
            let (name, value) = entry.split_once(&[':', '=']).unzip();
            let name = name.unwrap_or(entry).trimmed();
            let field = self.look_up(Namespace::Members(id), &program[id].fields, name);
            if let Some((field, value)) = field.zip(value) {
                self.value(value, &program[field].ty, receiver);
            }
        }
    }

    fn value(&mut self, word: Word, ty: &Type, receiver: Option<ComponentId>) {
        let word = word.trimmed();
        match ty {
            _ if let Some(id) = ty.enumeration() => self.note(Namespace::of_values(id), word),
            Type::Record(id) => self.record(word, *id, receiver),
            Type::Entity => {
                self.entity(word);
            }
            Type::Fn(_) => {
                let owner =
                    receiver.filter(|&id| self.program[id].methods.get(word.text).is_some());
                self.note(Namespace::of_callee(owner), word);
            }
            Type::List(element) => {
                for word in word.elements('[', ']').unwrap_or_else(|| vec![word]) {
                    self.value(word, element, receiver);
                }
            }
            Type::Map(key, element) => {
                let entries = word.elements('{', '}').unwrap_or_default().into_iter();
                for (name, value) in entries.filter_map(|it| it.split_once(&[':', '='])) {
                    self.value(name, key, receiver);
                    self.value(value, element, receiver);
                }
            }
            _ => {}
        }
    }
}
