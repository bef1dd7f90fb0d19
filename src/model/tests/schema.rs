//! The schema accepts and refuses what the reader does.

use super::*;

#[test]
fn the_schema_agrees_with_the_reader() {
    let schema = crate::model::schema();
    assert_eq!(schema["$schema"], "http://json-schema.org/draft-07/schema#");
    let text = schema.to_string();
    assert!(!text.contains("Spanned") && !text.contains("null"));
    let validator = jsonschema::validator_for(schema).unwrap();
    for (text, is_sound) in [
        ("world = 'w'\ntick_rate = 30\ninclude = []", true),
        (
            "globals = { a = 1, b = { type = 'vec2', default = [1, 2] } }",
            true,
        ),
        (
            "components.c.states.s = { type = 'final', on.M = ['x', { to = 's' }] }",
            true,
        ),
        (
            "prefabs.p.children.c = { count = 2, components.c.x = [1] }",
            true,
        ),
        (
            "functions.f = { host = true }\ncomponents.c.methods.m = 'x'",
            true,
        ),
        (
            "tests.t.steps = [{ run = '1s' }]\n[[telegrams]]\nmessage = 'M'",
            true,
        ),
        ("tick_rate = 1001", false),
        ("format = 2", false),
        ("file = 2", false),
        ("prefabs.p.count = 2", false),
        ("components.c.methods.m.host = true", false),
        ("components.c.type = 'final'", false),
        ("components.c.states.s.on.M.too = 's'", false),
        ("entities.e.components.c = 1", false),
        ("[[schedules]]\nafter = '1s'", false),
    ] {
        let document: serde_json::Value = toml::from_str(text).unwrap();
        assert_eq!(validator.is_valid(&document), is_sound, "{text}");
        assert_eq!(read_toml(text).problems.is_empty(), is_sound, "{text}");
    }
}
