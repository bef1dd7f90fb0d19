//! Completion. A made-up word is put at the cursor and the text around it is mended until it
//! parses. The compiler then says among which names it looked for that word.

mod action;
mod edits;
mod repair;
mod surroundings;

use std::ops::Range;
use std::path::Path;

use gen_lsp_types::{CompletionItem, CompletionItemKind, TextEdit};
use indexmap::IndexMap;

use super::analysis::{Analysis, Depth};
use super::discovery::folder_of_mod;
use super::documents::{Overlay, name_of, real_path};
use super::index::{Index, unquoted};
use super::keys::{self, KeyOrValue};
use super::lines::Lines;
use super::symbols::Symbol;
use super::workspace::Workspace;
use crate::check::{Kind, Namespace};
use crate::diagnostic::Span;
use crate::limits::Limits;
use crate::load::{self, Format};
use crate::program::Program;
use crate::program::outline::Named;
use crate::syntax::{all_words, is_name, is_verb};
use crate::value::Type;
use crate::{model, mods};
use edits::EditPlace;
use repair::Gap;

const PROBE: &str = "qz9cursor7probe";
/// The built-in types whose values are written by name.
const NAMING_TYPES: [&str; 2] = ["prefab", "component"];

struct Item {
    kind: CompletionItemKind,
    detail: String,
    doc: String,
}

/// By label. Of two with one label, the first hides the second.
#[derive(Default)]
struct Items(IndexMap<String, Item>);

pub(super) fn complete(
    workspace: &Workspace,
    real: &Path,
    offset: usize,
) -> Option<Vec<CompletionItem>> {
    let (root, document) = (workspace.root_of(real)?, workspace.documents.get(real)?);
    let format = Format::of(&document.path)?;
    let gap = Gap::new(document.content(), offset, format)?;
    for text in gap.mended_texts() {
        let mut items = Items::default();
        let parsed = gap.parse(&text).ok()?;
        let probe = text.find(PROBE)?;
        let place = keys::locate(&parsed.root, probe)?;
        let path = keys::path_to(&parsed.root, probe);
        let mut source = Overlay::new(&workspace.documents);
        source.trials.insert(real.to_owned(), text.clone());
        let mut fixed = Items::default();
        fixed.add_fixed(&place);
        if path.is_empty() {
            fixed.0.retain(match model::is_mod(&source, root) {
                true => |key: &String, _: &mut Item| !model::is_for_worlds_only(key),
                false => |key: &String, _: &mut Item| !model::is_mod_key(key),
            });
        }
        let is_flag = matches!(&place, KeyOrValue::Value(shapes) if shapes.is_flag());
        let is_key = matches!(place, KeyOrValue::Key { .. });
        // A row has its cells beside its fixed keys.
        let is_open = matches!(&place, KeyOrValue::Key { table, .. } if table.is_open());
        let edit = EditPlace::new(&path, is_key);
        // A list at an enum names its values, though the schema cannot tell it from a list of keys.
        if edit.is_some_and(EditPlace::lists_enum_values) {
            fixed.0.clear();
        }
        if names_a_mod(&path, is_key) {
            items.add_mods(&source, root);
        } else if fixed.0.is_empty() || is_open {
            let mut worlds = Analysis::all(&source, root, Depth::Indexed);
            if let Some(world) = worlds.find(|it| it.file_id(real).is_some()) {
                items.add_from(&world, edit, &gap);
            }
        }
        items.0.extend(fixed.0);
        if items.0.is_empty() && format == Format::Toml {
            items.add_tables(&place);
        }
        if !items.0.is_empty() {
            let range =
                Lines::new(document.content(), document.has_mark()).range(gap.start..offset);
            let entries = items.0.into_iter().enumerate().map(|(at, (label, item))| {
                let needs_quotes = !is_flag && gap.needs_quotes(&label, is_key);
                let new_text = if needs_quotes {
                    format!("\"{label}\"")
                } else {
                    label.clone()
                };
                CompletionItem {
                    label,
                    kind: Some(item.kind),
                    detail: Some(item.detail),
                    documentation: Some(item.doc.into()),
                    sort_text: Some(format!("{at:06}")),
                    text_edit: Some(TextEdit::new(range, new_text).into()),
                    ..CompletionItem::default()
                }
            });
            return Some(entries.collect());
        }
    }
    None
}

/// Texts that parse and keep one word, though they may leave out what follows it. Each comes with
/// where the word starts in it.
pub(super) fn mended_around(
    text: &str,
    word: Range<usize>,
    format: Format,
) -> Vec<(String, usize)> {
    let gap = Gap::new(text, word.start, format);
    let restore_word = |mended: String| {
        let start = mended.find(PROBE)?;
        Some((mended.replacen(PROBE, &text[word.clone()], 1), start))
    };
    let mended = gap.iter().flat_map(Gap::mended_texts);
    mended.filter_map(restore_word).collect()
}

fn names_a_mod(path: &[&str], is_key: bool) -> bool {
    match path {
        ["with"] => is_key,
        ["needs" | "after" | "before" | "excludes"] => !is_key,
        _ => false,
    }
}

impl Items {
    fn add_word(&mut self, label: &str, kind: CompletionItemKind, detail: &str, doc: &str) {
        let item = Item {
            kind,
            detail: detail.to_owned(),
            doc: doc.to_owned(),
        };
        self.0.entry(label.to_owned()).or_insert(item);
    }

    fn add_words<'a>(
        &mut self,
        words: impl IntoIterator<Item = &'a str>,
        kind: CompletionItemKind,
        detail: &str,
    ) {
        for word in words {
            self.add_word(word, kind, detail, "");
        }
    }

    fn add_symbols<'a>(&mut self, symbols: impl Iterator<Item = &'a Symbol>) {
        for symbol in symbols.filter(|it| is_name(&it.name) && it.name != PROBE) {
            let doc = symbol.doc.as_deref().unwrap_or("");
            self.add_word(&symbol.name, item_kind(symbol.kind), &symbol.summary(), doc);
        }
    }

    /// The keys and words that the format fixes.
    fn add_fixed(&mut self, place: &KeyOrValue) {
        match place {
            KeyOrValue::Key {
                table, siblings, ..
            } => {
                // TOML can come back to a table or a list of tables.
                let is_given = |key: &str| {
                    let given = siblings.iter().find(|pair| pair.key == key);
                    given.is_some_and(|it| match &it.value.kind {
                        load::Kind::Table(_) => false,
                        load::Kind::List(items) => !items.iter().any(|item| item.is_header),
                        _ => true,
                    })
                };
                for (key, doc) in table.keys().filter(|(key, _)| !is_given(key)) {
                    self.add_word(key, CompletionItemKind::Property, "key", doc);
                }
            }
            KeyOrValue::Value(shapes) if shapes.is_flag() => {
                self.add_words(["true", "false"], CompletionItemKind::Keyword, "")
            }
            KeyOrValue::Value(shapes) => {
                for (word, doc) in shapes.words() {
                    self.add_word(word, CompletionItemKind::Keyword, "", doc);
                }
            }
        }
    }

    /// Where a key declares a name: the declarations beside it, to which TOML can come back.
    fn add_tables(&mut self, place: &KeyOrValue) {
        if let KeyOrValue::Key { siblings, .. } = place {
            let tables = siblings
                .iter()
                .filter(|it| matches!(it.value.kind, load::Kind::Table(_)));
            let names = tables
                .map(|pair| &*pair.key)
                .filter(|&name| is_name(name) && name != PROBE);
            self.add_words(names, CompletionItemKind::Property, "declared in this file");
        }
    }

    /// The other mods that lie beside one.
    fn add_mods(&mut self, source: &Overlay, root: &str) {
        let Some(folder) = folder_of_mod(root).parent().map(name_of) else {
            return;
        };
        let found = mods::search(source, &folder, &Limits::default(), &[]);
        let others = found
            .iter()
            .filter(|it| real_path(&it.root) != real_path(root));
        self.add_words(
            others.filter_map(|it| it.name.as_deref()),
            CompletionItemKind::Module,
            "mod",
        );
    }

    fn add_from(&mut self, world: &Analysis, edit: Option<EditPlace>, gap: &Gap) {
        let existing = edit.and_then(|edit| edit.existing(&world.program));
        if let Some(names) = &existing {
            self.add_existing(world, names);
        }
        if existing.is_none() || edit.is_some_and(EditPlace::takes_new_names) {
            self.add_names(world, gap);
        }
    }

    fn add_existing(&mut self, world: &Analysis, names: &[Named]) {
        let Some(index) = &world.index else { return };
        for named in names.iter().filter(|it| it.name != PROBE) {
            let place = named
                .declared
                .map(|it| unquoted(&world.program.sources, it.span));
            match place.and_then(|span| index.meanings(span).next()) {
                Some(id) => self.add_symbols([index.symbol(id)].into_iter()),
                None => self.add_word(named.name, CompletionItemKind::Property, "key", ""),
            }
        }
    }

    fn add_names(&mut self, world: &Analysis, gap: &Gap) {
        let may_start_statement = gap.may_start_statement();
        let Some(index) = &world.index else { return };
        for miss in index.misses.iter().filter(|miss| miss.name == PROBE) {
            self.add_namespace(&world.program, index, miss.among);
            if miss.among == Namespace::Keywords {
                let opens_statement =
                    |word: &str| is_verb(word) || matches!(word, "let" | "for" | "return");
                let words =
                    all_words().filter(|word| may_start_statement || !opens_statement(word));
                self.add_words(words, CompletionItemKind::Keyword, "");
                if may_start_statement {
                    self.add_words(
                        ["while", "break", "continue"],
                        CompletionItemKind::Keyword,
                        "",
                    );
                }
                if is_in_script(&world.program, miss.span) {
                    self.add_words(
                        may_start_statement.then_some("wait"),
                        CompletionItemKind::Keyword,
                        "",
                    );
                    if gap.follows_word("wait") {
                        self.add_words(["until", "for"], CompletionItemKind::Keyword, "");
                    }
                }
            }
        }
        // A key that names a child may be meant for one that is inherited.
        for (&among, names) in &index.symbols.namespaces {
            if matches!(among, Namespace::Entities(Some(_))) && names.contains_key(PROBE) {
                self.add_namespace(&world.program, index, among);
            }
        }
    }

    fn add_namespace(&mut self, program: &Program, index: &Index, among: Namespace) {
        let symbols = &index.symbols;
        let members = symbols
            .namespaces
            .get(&among)
            .into_iter()
            .flat_map(IndexMap::values);
        self.add_symbols(members.map(|&id| index.symbol(id)));
        match among {
            Namespace::Required(own) => {
                let required = program.with_requirements([own]).into_iter();
                let found = required
                    .flat_map(|id| symbols.find(Namespace::Components, &program[id].declared.name));
                self.add_symbols(found.map(|&id| index.symbol(id)));
            }
            Namespace::AnyEntity => {
                self.add_symbols(symbols.all.iter().filter(|it| it.kind == Kind::Entity))
            }
            Namespace::Types => {
                let simple = Type::SIMPLE.map(|(name, _)| name).into_iter();
                let others = ["list", "map", "fn"].into_iter().chain(NAMING_TYPES);
                self.add_words(simple.chain(others), CompletionItemKind::Keyword, "type");
            }
            Namespace::CallableTypes => {
                self.add_words(NAMING_TYPES, CompletionItemKind::Keyword, "type")
            }
            Namespace::Field(id) => {
                let field = &program[id];
                let found = symbols.find(Namespace::of(field.owner), &field.declared.name);
                self.add_symbols(found.iter().map(|&id| index.symbol(id)));
            }
            Namespace::Builtins => self.add_words(
                crate::builtins::names(),
                CompletionItemKind::Function,
                "built-in",
            ),
            Namespace::Words(words) => self.add_words(
                words.iter().copied(),
                CompletionItemKind::Keyword,
                "built-in",
            ),
            _ => {}
        }
    }
}

fn is_in_script(program: &Program, word: Span) -> bool {
    let states = program.components.iter().flat_map(|it| &it.states);
    let mut scripts = states.filter_map(|state| Some(program[state.script.as_ref()?.block].span));
    scripts
        .any(|script| script.file == word.file && (script.start..script.end).contains(&word.start))
}

fn item_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Method => CompletionItemKind::Method,
        Kind::Function | Kind::Test => CompletionItemKind::Function,
        Kind::Field | Kind::Column => CompletionItemKind::Field,
        Kind::Global | Kind::Parameter => CompletionItemKind::Variable,
        Kind::Component => CompletionItemKind::Class,
        Kind::Entity => CompletionItemKind::Value,
        Kind::Enum | Kind::Table => CompletionItemKind::Enum,
        Kind::EnumValue | Kind::Row | Kind::State => CompletionItemKind::EnumMember,
        Kind::Constant => CompletionItemKind::Constant,
        Kind::Prefab | Kind::Record => CompletionItemKind::Struct,
        Kind::Message => CompletionItemKind::Event,
    }
}
