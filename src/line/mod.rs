//! The grammar of terminal lines, for everything that reads one: the terminal, the lints, the graphs
//! and the editor.

mod choices;
mod intent;
mod words;

pub(crate) use choices::Choices;
pub(crate) use intent::{Intent, intent, names_in_values, queued_by};
pub(crate) use words::{Letter, Word, letters, split};

/// The built-in commands of the world or of an entity, each with what follows it. A function or a
/// method of the same name hides one.
pub(crate) fn built_in_commands(is_world: bool) -> &'static [(&'static str, &'static str)] {
    const ENTITY: &[(&str, &str)] = &[
        ("get", "ATTRIBUTE"),
        ("set", "ATTRIBUTE VALUE"),
        ("send", "MESSAGE FIELD=VALUE..."),
        ("goto", "COMPONENT STATE"),
        ("attach", "COMPONENT FIELD=VALUE..."),
        ("detach", "COMPONENT"),
        ("despawn", ""),
        ("show", ""),
        ("pause", ""),
        ("resume", ""),
        ("set_speed", "SPEED"),
        ("speed_of", ""),
        ("paused", ""),
    ];
    const WORLD: &[(&str, &str)] = &[
        ("get", "ATTRIBUTE"),
        ("set", "ATTRIBUTE VALUE"),
        ("broadcast", "MESSAGE FIELD=VALUE..."),
        ("spawn", "PREFAB COMPONENT.FIELD=VALUE..."),
        ("show", ""),
        ("entities", ""),
        ("schedules", ""),
        ("telegrams", ""),
        ("cancel", "ID"),
        ("pause", ""),
        ("resume", ""),
        ("set_speed", "SPEED"),
        ("speed_of", ""),
        ("paused", ""),
    ];
    if is_world { WORLD } else { ENTITY }
}
