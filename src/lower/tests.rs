//! How tight the code is.

use crate::run::code::Op;
use crate::{Files, World};

const WORLD: &str = "
world = 'w'
functions.twice = { params = ['n: int'], returns = 'int', do = 'return n * 2' }
[components.subject]
fields = { n = 0, x = 0.0, at.type = 'vec2' }
";

/// The instructions of some actions, with the one that returns.
fn ops(actions: &str) -> Vec<Op> {
    let text = format!("{WORLD}on_attach = \"\"\"\n{actions}\n\"\"\"");
    let world = World::load_from(&Files::new().with("w.toml", text), "w.toml").unwrap();
    let hook = world.program.components[0].on_attach;
    let block = hook.blocks().next().unwrap();
    let range = &world.code.function(block.into()).ops;
    world.code.ops[range.start as usize..range.end as usize].to_vec()
}

#[test]
fn results_are_written_where_they_are_wanted() {
    for (actions, count) in [
        ("x += 30", 2),
        ("x = at.y", 3),
        ("let v = at * 2; v += v", 7),
        ("let a = twice(n); a = twice(a)", 5),
        ("if not (n > 1 and n < 5) { n = 0 }", 6),
    ] {
        let ops = ops(actions);
        assert_eq!(ops.len(), count, "{actions}: {ops:#?}");
    }
}

#[test]
fn an_update_reads_dt_for_free() {
    let length = |actions: &str| {
        let text = format!("{WORLD}update = '{actions}'");
        let world = World::load_from(&Files::new().with("w.toml", text), "w.toml").unwrap();
        let update = world.code.components[0].update.unwrap();
        world.code.function(update).ops.len()
    };
    // Each clock has its own `dt`, so the product cannot be folded.
    assert_eq!(length("x += 30 * dt"), length("x += 30") + 1);
}

#[test]
fn long_chains_stay_flat() {
    const LENGTH: usize = 20_000;
    assert_eq!(ops(&format!("n = 0{}", " + 1".repeat(LENGTH))).len(), 2);
    let text = format!("print(name(self){})", " + 'a'".repeat(LENGTH));
    assert!(ops(&text).len() < 10, "{}", ops(&text).len());
}
