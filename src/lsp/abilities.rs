//! What the editor says that it can do, and what the server may offer it in return.

use serde_json::{Value, json};

/// Unless it lists others, an editor knows only the kinds of the protocol's first version.
const LAST_EARLY_KIND: u64 = 18;
/// `Variable`, as a `SymbolKind` and as a `CompletionItemKind`.
const VARIABLE_SYMBOL: u8 = 13;
const VARIABLE_ITEM: u8 = 6;

#[derive(Clone, Copy, Default)]
pub(super) struct Capabilities {
    /// It can be asked to report changes on disk.
    pub can_watch: bool,
    /// It takes code actions that hold edits. Without that it takes only commands.
    pub takes_fixes: bool,
    prepares_renames: bool,
    has_later_symbols: bool,
    has_later_items: bool,
}

impl Capabilities {
    pub fn new(capabilities: &Value) -> Capabilities {
        let watching = &capabilities["workspace"]["didChangeWatchedFiles"];
        let text = &capabilities["textDocument"];
        Capabilities {
            can_watch: watching["dynamicRegistration"] == true,
            takes_fixes: text["codeAction"]["codeActionLiteralSupport"].is_object(),
            prepares_renames: text["rename"]["prepareSupport"] == true,
            has_later_symbols: text["documentSymbol"]["symbolKind"]["valueSet"].is_array(),
            has_later_items: text["completion"]["completionItemKind"]["valueSet"].is_array(),
        }
    }

    /// The server's capabilities.
    pub fn offer(self) -> Value {
        let fixes = match self.takes_fixes {
            true => json!({ "codeActionKinds": ["quickfix"] }),
            false => json!(false),
        };
        let renames = match self.prepares_renames {
            true => json!({ "prepareProvider": true }),
            false => json!(true),
        };
        json!({
            "textDocumentSync": { "openClose": true, "change": 2, "save": true },
            "completionProvider": { "triggerCharacters": [".", "@", "/"] },
            "codeActionProvider": fixes,
            "renameProvider": renames,
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentSymbolProvider": true,
        })
    }

    pub fn fit_symbols(self, symbols: Value) -> Value {
        match self.has_later_symbols {
            true => symbols,
            false => with_early_kinds(symbols, VARIABLE_SYMBOL),
        }
    }

    pub fn fit_completions(self, items: Value) -> Value {
        match self.has_later_items {
            true => items,
            false => with_early_kinds(items, VARIABLE_ITEM),
        }
    }
}

fn with_early_kinds(mut list: Value, stand_in: u8) -> Value {
    for entry in list.as_array_mut().into_iter().flatten() {
        if entry["kind"].as_u64() > Some(LAST_EARLY_KIND) {
            entry["kind"] = stand_in.into();
        }
    }
    list
}
