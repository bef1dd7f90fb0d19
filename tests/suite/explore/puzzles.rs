//! Puzzles whose answers are known.

use super::{assert_says, explored, moves};

#[test]
fn the_towers_of_hanoi_take_two_to_the_n_less_one() {
    let world = r#"
globals.pegs = { type = "list<list<int>>", default = [[4, 3, 2, 1], [], []] }
functions.shift.params = ["a: int", "b: int"]
functions.shift.do = """
let pile = world.pegs[a]
let onto = world.pegs[b]
if len(pile) == 0 or len(onto) > 0 and onto[len(onto) - 1] <= pile[len(pile) - 1] { return }
let disc = world.pegs[a].pop()
world.pegs[b].push(disc)
"""
"#;
    let step = "explore = ['world shift {0|1|2} {0|1|2}']";
    let run = explored(world, &format!("{step}\ngoal = 'len(world.pegs[2]) == 4'"));
    assert_says(
        &run,
        0,
        "explored 81 states; the shortest way to the goal is 15 moves",
    );
}

#[test]
fn jugs_of_three_and_five_measure_four_but_those_of_two_and_six_do_not() {
    let jugs = |small: u32, large: u32, wanted: u32| {
        let world = format!(
            "globals = {{ a = 0, b = 0 }}
            functions.pour = {{ params = ['sign: int'], do = '''
            let amount = if sign > 0 {{ min(world.a, {large} - world.b) }} else {{ -min(world.b, {small} - world.a) }}
            world.a -= amount; world.b += amount''' }}"
        );
        let moves = format!(
            "'world set a {{0|{small}}}', 'world set b {{0|{large}}}', 'world pour {{1|-1}}'"
        );
        explored(
            &world,
            &format!("explore = [{moves}]\ngoal = 'world.b == {wanted}'"),
        )
    };
    assert_says(&jugs(3, 5, 4), 0, "is 6 moves");
    assert_says(&jugs(2, 6, 3), 1, "it holds in none of 8 states");
}

#[test]
fn the_ferryman_needs_seven_crossings_and_can_lose_in_one() {
    let world = r#"
enums.who = ["man", "wolf", "goat", "cabbage"]
globals.across = { type = "map<who, bool>", default = { man = false, wolf = false, goat = false, cabbage = false } }
functions.is_eaten.returns = "bool"
functions.is_eaten.do = """
let goat = world.across['goat']
return goat != world.across['man'] and (goat == world.across['wolf'] or goat == world.across['cabbage'])
"""
functions.row.params = ["cargo: who"]
functions.row.do = """
let side = world.across['man']
if is_eaten() or world.across[cargo] != side { return }
world.across['man'] = not side
world.across[cargo] = not side
"""
"#;
    let step = "explore = ['world row {man|wolf|goat|cabbage}']";
    let all = "len([it for it in keys(world.across) if world.across[it]]) == 4";
    let run = explored(world, &format!("{step}\nnever = '{all}'"));
    assert_says(&run, 1, "is 7 moves");
    assert_eq!(
        moves(&run.stdout)[..3],
        ["world row goat", "world row man", "world row wolf"]
    );
    let run = explored(world, &format!("{step}\ngoal = '{all}'"));
    assert_eq!(moves(&run.stdout), ["world row man"]);
}
