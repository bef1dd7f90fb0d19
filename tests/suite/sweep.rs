//! `worldloom sweep`, through the binary.

use std::fs;

use quick_xml::events::Event;
use tempfile::TempDir;

use crate::support::{Finished, repository, worldloom};

const WORLD: &str = r#"world = "w"
tick_rate = 10
globals = { total = 0, sides = 6, label = "x", zero = 0, risk = 0.0, delay = { default = "1s", type = "duration" } }
entities.die.components.die = {}
prefabs.pip.components.die = {}
functions.bump = { returns = "int", do = "world.total += 1; return 1" }
functions.spin = { returns = "bool", do = "for i in 0..1000000000 { let n = i }; return true" }

[components.die]
fields.pauses = { type = "list<duration>" }
every.1s = """
world.total += random(1, world.sides)
print('rolled')
if chance(world.risk) { print(1 / world.zero) }
"""
"#;

struct Place(TempDir);

impl Place {
    fn new() -> Place {
        let place = Place(tempfile::tempdir().unwrap());
        place.write("w.toml", WORLD);
        place
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The arguments are parted by `|`, or by a space before `--`.
    fn call(&self, flags: &str) -> Finished {
        let line = format!("sweep|w.toml {flags}").replace(" --", "|--");
        worldloom(self.0.path(), &line.split('|').collect::<Vec<_>>())
    }

    fn sweep(&self, flags: &str) -> String {
        let ran = self.call(flags);
        assert_eq!((ran.status, ran.stderr.as_str()), (0, ""), "{flags}");
        ran.stdout
    }

    /// What `run` has in `world.total` after some time.
    fn replay(&self, seed: &str, time: &str) -> Finished {
        self.write("s.txt", &format!(":run {time}s\nworld get total\n:quit"));
        let args = ["run", "w.toml", "--script", "s.txt", "--seed", seed];
        worldloom(self.0.path(), &args)
    }

    fn rows(&self, name: &str) -> Vec<Vec<String>> {
        let mut reader = csv::Reader::from_path(self.0.path().join(name)).unwrap();
        let rows = reader.records().map(Result::unwrap);
        rows.map(|row| row.iter().map(str::to_owned).collect())
            .collect()
    }
}

#[test]
fn each_row_is_what_run_gives_for_its_seed_and_time() {
    let place = Place::new();
    place.sweep("--seeds=4 --until=world.total >= 12 --every=2s --measure=world.total --csv=r.csv");
    let rows = place.rows("r.csv");
    assert!(rows.len() > 4 && rows[0][..2] == ["0", "2"]);
    for (at, row) in rows.iter().enumerate() {
        let replayed = place.replay(&row[0], &row[1]).stdout;
        assert_eq!(replayed.lines().last(), Some(&*row[2]));
        let is_last = rows.get(at + 1).is_none_or(|next| next[0] != row[0]);
        assert_eq!(row[2].parse::<i64>().unwrap() >= 12, is_last);
    }
}

#[test]
fn the_bytes_are_the_same_on_any_number_of_threads_and_without_native_code() {
    let outputs = ["--jobs=1", "--jobs=2", "--jobs=7 --no-jit"].map(|flags| {
        let place = Place::new();
        let printed = place.sweep(&format!(
            "--seeds=150 --until=world.total > 30 --vary=globals.sides=2,20,6 --every=3s \
             --measure=world.total / 7.0 --measure=world.total % 2 == 0 \
             --csv=out/r.csv --plot=out/p.svg {flags}"
        ));
        [printed, place.read("out/r.csv"), place.read("out/p.svg")]
    });
    assert!(outputs[0] == outputs[1] && outputs[0] == outputs[2]);
}

#[test]
fn rows_stay_in_order_when_the_threads_must_wait_for_the_writer() {
    let place = Place::new();
    place.sweep("--seeds=300 --until=world.total > 0 --for=1h --every=100ms --jobs=3 --csv=r.csv");
    let rows = place.rows("r.csv");
    let seeds: Vec<u32> = rows.iter().map(|row| row[0].parse().unwrap()).collect();
    assert_eq!(seeds, Vec::from_iter((0..3000).map(|row| row / 10)));
}

#[test]
fn the_plot_in_the_manual_is_what_is_drawn() {
    let (place, outpost) = (Place::new(), repository("worlds/outpost"));
    let flags = "--seeds=200|--for=30s|--until=world.wolves_beaten == 2|--plot=p.svg\
        |--vary=prefabs.wolf.components.health.hp=8,14,20|--measure=@bram.guard is down";
    let mut args = vec!["sweep", outpost.to_str().unwrap()];
    args.extend(flags.split('|'));
    let ran = worldloom(place.0.path(), &args);
    assert_eq!(ran.status, 0, "{ran:?}");
    let shown = fs::read_to_string(repository("docs/images/sweep.svg")).unwrap();
    assert_eq!(place.read("p.svg"), shown);
}

#[test]
fn the_figures_are_those_of_the_rows() {
    let place = Place::new();
    let printed = place.sweep(
        "--seeds=21 --for=9s --measure=world.total --measure=world.total * 1s \
         --measure=time > 0s --csv=r.csv",
    );
    let rows = place.rows("r.csv");
    let mut totals: Vec<u32> = rows.iter().map(|row| row[2].parse().unwrap()).collect();
    totals.sort_unstable();
    let mean = (f64::from(totals.iter().sum::<u32>()) / 0.21).round() / 100.0;
    let [min, p5, p25, median, p75, p95, max] = [0, 1, 5, 10, 15, 19, 20].map(|at| totals[at]);
    assert!(min < max);
    let expected = format!(
        "21 runs
  world.total: mean {mean}, min {min}, p5 {p5}, p25 {p25}, median {median}, p75 {p75}, p95 {p95}, max {max}
  world.total * 1s: mean {mean}s, min {min}s, p5 {p5}s, p25 {p25}s, median {median}s, p75 {p75}s, p95 {p95}s, max {max}s
  time > 0s:
    true 100.0% (84.5% to 100.0%), 21 runs
"
    );
    assert_eq!(printed, expected);
}

#[test]
fn a_share_has_its_wilson_interval() {
    let place = Place::new();
    place.sweep(
        "--seeds=10 --for=1s --vary=globals.sides=1000000 --measure=world.total --csv=r.csv",
    );
    let first = &place.rows("r.csv")[0][3];
    let printed = place.sweep(&format!(
        "--seeds=10 --for=1s --vary=globals.sides=1000000 --measure=world.total == {first}"
    ));
    let shares =
        "    false  90.0% (59.6% to 98.2%), 9 runs\n    true   10.0% (1.8% to 40.4%), 1 run\n";
    assert!(printed.ends_with(shares), "{printed}");
}

#[test]
fn values_of_every_kind_are_varied_after_the_mods() {
    let place = Place::new();
    let text = "mod = 'z'\nchange.globals.label = 'modded'\nchange.globals.total = -5";
    place.write("z.toml", text);
    place.sweep(
        "--seeds=1 --for=0s --mod=z.toml --csv=r.csv --vary=globals.label=\"a, b\",it's \
         --vary=entities.die.components.die.pauses=[1s, 250ms],[] \
         --vary=globals.delay.default=1.5s --vary=globals.zero=-3 \
         --measure=world.label --measure=@die.die.pauses --measure=-world.delay --measure=world.total",
    );
    let expected = r#"seed,globals.label,entities.die.components.die.pauses,globals.delay.default,globals.zero,time,world.label,@die.die.pauses,-world.delay,world.total
0,"a, b","[1s, 250ms]",1.5s,-3,0,"a, b","[1s, 0.25s]",-1.5,-5
0,"a, b",[],1.5s,-3,0,"a, b",[],-1.5,-5
0,it's,"[1s, 250ms]",1.5s,-3,0,it's,"[1s, 0.25s]",-1.5,-5
0,it's,[],1.5s,-3,0,it's,[],-1.5,-5
"#;
    assert_eq!(place.read("r.csv"), expected);
}

#[test]
fn text_stays_text_in_a_spreadsheet() {
    let place = Place::new();
    let texts = ["-2", "+A1", "@SUM(A1)", " =1", "007", "1e5", "3/4", "TRUE"];
    let values = texts.map(|text| format!("'{text}'")).join(",");
    place.sweep(&format!(
        "--seeds=1 --for=0s --vary=globals.label={values} --csv=r.csv \
         --measure=world.label --measure='=' + world.label"
    ));
    let rows = place.rows("r.csv");
    assert_eq!(rows.len(), texts.len());
    for (row, text) in rows.iter().zip(texts) {
        let guarded = format!("'{text}");
        assert_eq!(*row, ["0", &guarded, "0", &guarded, &format!("'={text}")]);
    }
}

#[test]
fn mishaps_are_counted_with_seeds_that_replay_them() {
    let place = Place::new();
    place.write("w.toml", &WORLD.replace("risk = 0.0", "risk = 0.2"));
    let ran = place.call("--seeds=12 --for=3s --until=world.total > 9 --measure=1 --csv=r.csv");
    assert_eq!(ran.status, 1);
    let mut faulted = Vec::new();
    for row in place.rows("r.csv") {
        let has_faulted = place.replay(&row[0], &row[1]).status == 1;
        assert_eq!(row[2].is_empty(), has_faulted);
        faulted.extend(has_faulted.then(|| row[0].clone()));
    }
    let (count, seeds, first) = (faulted.len(), faulted.join(", "), &faulted[0]);
    let told = format!("  {count} runs faulted: seeds {seeds}\n    seed {first}: w.toml:14:");
    assert!(ran.stdout.contains(&told), "{}", ran.stdout);

    let place = Place::new();
    let unfinished = place.sweep("--seeds=11 --for=1s --until=false");
    let told = "11 runs met `--for` first: seeds 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, ...\n";
    assert!(unfinished.ends_with(told), "{unfinished}");
    for (flags, told) in [
        ("--until=spin()", "1 run halted: seed 0"),
        ("--measure=1 / world.zero", "seed 0: --measure:1:"),
    ] {
        let ran = place.call(&format!("--seeds=1 --for=1s {flags}"));
        assert!(ran.status == 1 && ran.stdout.contains(told), "{ran:?}");
    }
}

#[test]
fn a_wrong_call_gets_status_2_and_writes_nothing() {
    let place = Place::new();
    place.write("r.csv", "kept");
    let many = (0..101)
        .map(|it| it.to_string())
        .collect::<Vec<_>>()
        .join(",");
    for (flags, told) in [
        ("--measure=1 + world.totl", "--measure:1:11"),
        ("--measure=random(1, 2)", "may not draw random numbers"),
        ("--measure=bump()", "may not change the world"),
        ("--measure=", "--measure"),
        ("--until=world.total", "--until:1:1"),
        ("--vary=globals.sids=1", "did you mean `sides`"),
        (
            "--vary=prefabs.pip.components.die.pauses=[],[many]",
            "--vary:1:",
        ),
        ("--vary=a b=1", "--vary:1:"),
        ("--vary=tick_rate=5", "tick_rate"),
        ("--vary=globals.sides", "a path, `=` and values"),
        ("--vary=globals.sides=1,,2", "value 2 is empty"),
        ("--vary=globals.sides=1,[2", "lacks its closing `]`"),
        ("--vary=globals.sides=1 --vary=globals.sides=2", "twice"),
        ("--for=10", "needs a unit"),
        ("--every=0s", "at least one frame"),
        ("--seeds=0", "--seeds"),
        ("--seeds=18446744073709551615", "10000000 runs"),
        ("--for=1000000h", "frames, which is the limit"),
        ("--for=9h --every=100ms", "rows for one run"),
        (&format!("--vary=a={many} --vary=b={many}"), "combinations"),
        ("--measure=1 --plot=w.toml", "would write SVG"),
        ("--measure=1 --plot=r.csv/p.svg", "cannot write"),
        ("--plot=p.svg", "nothing to draw"),
    ] {
        let ran = place.call(&format!("--csv=r.csv {flags}"));
        assert_eq!((ran.status, ran.stdout.as_str()), (2, ""), "{flags}");
        assert!(ran.stderr.contains(told), "{flags}: {}", ran.stderr);
        assert_eq!(place.read("r.csv"), "kept");
    }
    assert_eq!(place.call("--csv=w.toml").status, 2);
    assert_eq!(place.read("w.toml"), WORLD);
    place.write("w.toml", "world = 'w'\nentities.e.extends = 'nothing'");
    assert_eq!(place.call("--measure=1").status, 1);
}

#[test]
fn a_plot_is_well_formed_with_titled_axes_and_a_legend() {
    let place = Place::new();
    for (flags, x_title) in [("", "globals.label"), (" --every=1s", "time (seconds)")] {
        place.sweep(&format!(
            "--seeds=9 --for=4s --vary=globals.label=<b>&\u{1},c --plot=p.svg \
             --measure=world.total --measure=world.label --measure=1e308 --measure=0{flags}"
        ));
        let svg = place.read("p.svg");
        let mut reader = quick_xml::Reader::from_str(&svg);
        while reader.read_event().unwrap() != Event::Eof {}
        for part in [
            x_title,
            "world.total",
            "share of runs (%)",
            "&lt;b&gt;&amp;␁",
        ] {
            assert!(svg.contains(&format!(">{part}</text>")), "{part}: {svg}");
        }
        let panels = svg.matches("class=\"title\"").count();
        assert_eq!(svg.matches("class=\"legend\"").count(), panels);
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_rows_so_far() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let place = Place::new();
    let mut child = Command::new(env!("CARGO_BIN_EXE_worldloom"))
        .current_dir(place.0.path())
        .args(["sweep", "w.toml", "--seeds=3", "--for=1000h", "--csv=r.csv"])
        .args(["--vary=globals.zero=0,1", "--until=world.zero == 0"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "globals.zero = 0: 3 runs");
    let id = child.id().to_string();
    Command::new("kill").args(["-INT", &id]).status().unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.stderr, b"interrupted after 3 of 6 runs\n");
    assert_eq!(ended.status.code(), Some(1));
    let rows = "seed,globals.zero,time\n0,0,0\n1,0,0\n2,0,0\n";
    assert_eq!(place.read("r.csv"), rows);
}
