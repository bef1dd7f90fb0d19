//! Random statecharts keep a legal configuration, with balanced entries and exits.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use worldloom::Runtime;

use crate::support::chart::{Chart, Kind, MESSAGES};
use crate::support::dice::Dice;

/// Applies the `+s1` and `-s1` lines that the chart printed.
fn follow(chart: &Chart, lines: &[String], active: &mut BTreeSet<usize>) {
    for line in lines
        .iter()
        .filter(|line| !line.contains("transitions in one turn"))
    {
        let state: usize = line[2..].parse().unwrap_or_else(|_| panic!("{line}"));
        if line.starts_with('+') {
            assert!(
                active.contains(&chart.states[state].parent),
                "{line} outside its parent"
            );
            assert!(active.insert(state), "{line} twice");
        } else {
            assert!(active.remove(&state), "{line} while not active");
            assert!(
                !chart.children(state).any(|child| active.contains(&child)),
                "{line} before its children"
            );
        }
    }
}

fn assert_legal(chart: &Chart, active: &BTreeSet<usize>) {
    for &state in active {
        let children = chart.children(state).count();
        let wanted = if chart.states[state].kind == Kind::Parallel {
            children
        } else {
            children.min(1)
        };
        let found = chart
            .children(state)
            .filter(|child| active.contains(child))
            .count();
        assert_eq!(found, wanted, "children of s{state} in {active:?}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn configurations_stay_legal_and_balanced(seed: u64) {
        let mut dice = Dice::new(seed);
        let chart = Chart::random(&mut dice);
        let mut runtime = Runtime::start(&crate::support::world(&chart.world(&mut dice))).unwrap();
        let mut active = BTreeSet::from([0]);
        for _ in 0..40 {
            follow(&chart, &crate::support::lines(&mut runtime), &mut active);
            assert_legal(&chart, &active);
            let names: Vec<String> = active.iter().skip(1).map(|state| format!("s{state}")).collect();
            let shown = runtime.command("it show").unwrap().unwrap();
            prop_assert_eq!(shown.lines().next().unwrap(), format!("chart is {}", names.join(", ")));
            match dice.below(6) {
                0 => runtime.step().unwrap(),
                1 => drop(runtime.command(format!("it goto chart s{}", chart.any_state(&mut dice))).unwrap()),
                _ => drop(runtime.command(format!("it send M{}", dice.below(MESSAGES))).unwrap()),
            }
        }
        runtime.command("it despawn").unwrap();
        follow(&chart, &crate::support::lines(&mut runtime), &mut active);
        prop_assert_eq!(active, BTreeSet::from([0]));
    }
}
