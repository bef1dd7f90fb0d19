//! How long loading takes beside parsing alone, and how it grows with its input.
//!
//! `cargo bench --bench loading [-- WORD]` runs the comparisons whose names hold `WORD`, and fails
//! if one misses its target. Each measurement has a process of its own, so that none inherits
//! another's heap. Memory is measured on Linux only.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use worldloom::{Files, Loader, World};

/// Loading may take this many times as long as parsing.
const PARSING_TARGET: f64 = 3.0;
/// Ten times the input may cost this many times as much.
const GROWTH_TARGET: f64 = 15.0;
/// The best of this many counts.
const ROUNDS: usize = 5;

/// A value to be written in either format.
enum Data {
    /// Numbers, quoted text and lists of them are spelt alike in both.
    Literal(String),
    Table(Vec<(String, Data)>),
}

fn literal(value: impl std::fmt::Debug) -> Data {
    Data::Literal(format!("{value:?}"))
}

fn table<K: Into<String>>(pairs: impl IntoIterator<Item = (K, Data)>) -> Data {
    let owned = pairs.into_iter().map(|(key, value)| (key.into(), value));
    Data::Table(owned.collect())
}

impl Data {
    /// As a TOML file. Tables under `path` get headers down to the second level.
    fn toml(&self, path: &[&str]) -> String {
        let Data::Table(pairs) = self else {
            return self.inline_toml();
        };
        let write = |(key, value): &(String, Data)| match (path, value) {
            ([], Data::Table(_)) => value.toml(&[key]),
            ([section], _) => format!("[{section}.{key}]\n{}", value.toml(&[section, key])),
            _ => format!("{key} = {}\n", value.inline_toml()),
        };
        pairs.iter().map(write).collect()
    }

    fn inline_toml(&self) -> String {
        match self {
            Data::Literal(text) => text.clone(),
            Data::Table(pairs) => {
                let write =
                    |(key, value): &(String, Data)| format!("{key} = {}", value.inline_toml());
                let pairs: Vec<String> = pairs.iter().map(write).collect();
                format!("{{ {} }}", pairs.join(", "))
            }
        }
    }

    fn ron(&self) -> String {
        match self {
            Data::Literal(text) => text.clone(),
            Data::Table(pairs) => {
                let write = |(key, value): &(String, Data)| format!("{key}: {}", value.ron());
                let pairs: Vec<String> = pairs.iter().map(write).collect();
                format!("({})", pairs.join(",\n"))
            }
        }
    }
}

/// A generated world, and how many diagnostics it must give.
struct Input {
    data: Data,
    mods: Vec<Data>,
    diagnostics: usize,
}

/// Written-out entities. In a faulty world every tenth has a misspelt name.
fn entities(count: usize, is_faulty: bool) -> Input {
    let entity = |index: usize| {
        let fault = (is_faulty && index.is_multiple_of(10)).then_some(index / 10 % 3);
        let spelt = |kind, right, wrong| if fault == Some(kind) { wrong } else { right };
        let place = [(index % 997) as f64 / 4.0, (index % 613) as f64];
        let mut values = vec![
            (spelt(0, "hp", "hpp"), literal(index % 100)),
            ("at", literal(place)),
        ];
        if index.is_multiple_of(5) {
            let friend = format!("{}{}", spelt(1, "e", "ee"), index * 7 % count);
            values.push(("friend", literal(friend)));
        }
        let keys = table([
            ("extends", literal(spelt(2, "wolf", "wlof"))),
            ("components", table([("body", table(values))])),
        ]);
        (format!("e{index}"), keys)
    };
    let fields = table([
        (
            "hp",
            table([("default", literal(10)), ("max", literal(100))]),
        ),
        ("at", table([("type", literal("vec2"))])),
        ("friend", table([("type", literal("entity"))])),
    ]);
    let hunger = table([
        ("fields", table([("level", literal(0))])),
        ("update", literal("level += 1")),
    ]);
    let wolf = table([("components", table([("hunger", Data::Table(Vec::new()))]))]);
    let data = table([
        ("world", literal("entities")),
        (
            "components",
            table([("body", table([("fields", fields)])), ("hunger", hunger)]),
        ),
        ("prefabs", table([("wolf", wolf)])),
        ("entities", table((0..count).map(entity))),
    ]);
    let diagnostics = if is_faulty { count / 10 } else { 0 };
    Input {
        data,
        mods: Vec::new(),
        diagnostics,
    }
}

/// Prefabs in chains of seven, with an entity of each. The first of a chain has 45 components;
/// each later one inherits them all and overrides six. In a faulty world each misspells one.
fn rules(prefabs: usize, is_faulty: bool) -> Input {
    let kinds = prefabs * 3 / 10;
    let component = |index: usize| {
        let fields = [
            ("amount", literal(index)),
            ("rate", literal(0.5)),
            ("label", literal("none")),
        ];
        let keys = table([
            ("fields", table(fields)),
            ("update", literal("if amount < 100 { amount += 1 }")),
        ]);
        (format!("part{index}"), keys)
    };
    let prefab = |index: usize| {
        let (chain, level) = (index / 7, index % 7);
        let slots = if level == 0 {
            0..45
        } else {
            level * 6..level * 6 + 6
        };
        let parts = slots.clone().map(|slot| {
            let stem = if is_faulty && slot == slots.start {
                "prat"
            } else {
                "part"
            };
            let values = [
                ("amount", literal(index + slot)),
                ("rate", literal(slot as f64 / 8.0)),
            ];
            (
                format!("{stem}{}", (chain * 11 + slot) % kinds),
                table(values),
            )
        });
        let base = (level > 0).then(|| ("extends", literal(format!("unit{}", index - 1))));
        let keys = base.into_iter().chain([("components", table(parts))]);
        (format!("unit{index}"), table(keys))
    };
    let entity = |index: usize| {
        let keys = table([("extends", literal(format!("unit{index}")))]);
        (format!("e{index}"), keys)
    };
    let data = table([
        ("world", literal("rules")),
        ("components", table((0..kinds).map(component))),
        ("prefabs", table((0..prefabs).map(prefab))),
        ("entities", table((0..prefabs).map(entity))),
    ]);
    let diagnostics = if is_faulty { prefabs } else { 0 };
    Input {
        data,
        mods: Vec::new(),
        diagnostics,
    }
}

/// One prefab that extends many. Each base adds a component, a subscription and a child, and gives
/// a value to a component and a child that they all share.
fn bases(count: usize) -> Input {
    let empty = || Data::Table(Vec::new());
    let base = |index: usize| {
        let components = table([
            (format!("part{index}"), empty()),
            (
                "body".to_owned(),
                table([(format!("f{index}"), literal(1))]),
            ),
        ]);
        let shared_child = table([("components", table([(format!("part{index}"), empty())]))]);
        let children = table([
            (format!("limb{index}"), empty()),
            ("head".to_owned(), shared_child),
        ]);
        let keys = table([
            ("components", components),
            ("listens", literal(format!("M{index}"))),
            ("children", children),
        ]);
        (format!("base{index}"), keys)
    };
    let names: Vec<String> = (0..count).map(|index| format!("base{index}")).collect();
    let all = ("all".to_owned(), table([("extends", literal(names))]));
    let fields = table((0..count).map(|index| (format!("f{index}"), literal(0))));
    let body = ("body".to_owned(), table([("fields", fields)]));
    let parts = (0..count).map(|index| (format!("part{index}"), empty()));
    let message = |index| (format!("M{index}"), table([("host", literal(true))]));
    let data = table([
        ("world", literal("bases")),
        ("messages", table((0..count).map(message))),
        ("components", table(parts.chain([body]))),
        ("prefabs", table((0..count).map(base).chain([all]))),
        (
            "entities",
            table([("it", table([("extends", literal("all"))]))]),
        ),
    ]);
    Input {
        data,
        mods: Vec::new(),
        diagnostics: 0,
    }
}

/// Prefabs that nothing uses, which is a warning each.
fn warnings(count: usize) -> Input {
    let prefab = |index: usize| (format!("unit{index}"), table([("order", literal(index))]));
    let data = table([
        ("world", literal("warnings")),
        ("prefabs", table((0..count).map(prefab))),
    ]);
    Input {
        data,
        mods: Vec::new(),
        diagnostics: count,
    }
}

/// Mods of 50 edits each, for a world that has five prefabs for each of them. In a faulty set one
/// removes a field that the world reads, which has to be traced to it.
fn mods(count: usize, is_faulty: bool) -> Input {
    let at = |path: &str, value| {
        path.rsplit('.')
            .fold(value, |inner, key| table([(key, inner)]))
    };
    let one = |index: usize| {
        let each = |edit: &dyn Fn(usize) -> (String, Data)| table((0..10).map(edit));
        let values = |n: usize, field: &str, value| {
            let unit = format!("unit{}", (index * 5 + n) % (count * 5));
            (unit, at(&format!("components.body.{field}"), value))
        };
        let name = |n: usize| format!("m{index}_{n}");
        let body = table([
            ("fields", each(&|n| (name(n), literal(n)))),
            (
                "methods",
                each(&|n| (format!("do_{}", name(n)), literal("hp += 1"))),
            ),
        ]);
        let added = table([
            ("components", at("body", body)),
            ("prefabs", each(&|n| values(n, "drops", literal([name(n)])))),
        ]);
        let changed = each(&|n| values(n, if n < 5 { "hp" } else { "pace" }, literal(index)));
        let row = |n: usize| format!("row{}", index * 10 + n);
        let rows = at("loot.rows", literal((0..10).map(row).collect::<Vec<_>>()));
        let mut removed = vec![("tables", rows)];
        if is_faulty && index == count / 3 {
            removed.push(("components", at("body.fields", literal(["age"]))));
        }
        table([
            ("mod", literal(format!("m{index}"))),
            ("remove", table(removed)),
            ("change", at("prefabs", changed)),
            ("add", added),
        ])
    };
    let empty = || Data::Table(Vec::new());
    let fields = table([
        ("hp", literal(1)),
        ("pace", literal(1)),
        ("age", literal(0)),
        ("drops", at("type", literal("list<string>"))),
    ]);
    let body = table([("fields", fields), ("update", literal("age += 1"))]);
    let unit = |index| (format!("unit{index}"), at("components.body", empty()));
    let rows = table((0..=count * 10).map(|index| (format!("row{index}"), empty())));
    let data = table([
        ("world", literal("modded")),
        ("allow", literal("unused-prefab")),
        ("components", at("body", body)),
        ("tables", at("loot.rows", rows)),
        ("prefabs", table((0..count * 5).map(unit))),
    ]);
    Input {
        data,
        mods: (0..count).map(one).collect(),
        diagnostics: usize::from(is_faulty),
    }
}

/// A kind of world, at its full size.
struct Workload {
    name: &'static str,
    size: usize,
    generate: fn(usize) -> Input,
    /// The size at which it is compared with parsing alone, if it is.
    parsed_size: Option<usize>,
}

const WORKLOADS: [Workload; 8] = [
    Workload {
        name: "mods",
        size: 200,
        generate: |size| mods(size, false),
        parsed_size: None,
    },
    Workload {
        name: "mods, one of them faulty",
        size: 200,
        generate: |size| mods(size, true),
        parsed_size: None,
    },
    Workload {
        name: "entities",
        size: 100_000,
        generate: |size| entities(size, false),
        parsed_size: Some(100_000),
    },
    Workload {
        name: "misspelt entities",
        size: 100_000,
        generate: |size| entities(size, true),
        parsed_size: None,
    },
    Workload {
        name: "prefabs",
        size: 4_000,
        generate: |size| rules(size, false),
        parsed_size: Some(400),
    },
    Workload {
        name: "misspelt prefabs",
        size: 4_000,
        generate: |size| rules(size, true),
        parsed_size: None,
    },
    Workload {
        name: "bases",
        size: 20_000,
        generate: bases,
        parsed_size: None,
    },
    Workload {
        name: "warnings",
        size: 100_000,
        generate: warnings,
        parsed_size: None,
    },
];

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    /// Zero where the system does not tell.
    peak_bytes: f64,
}

/// The number at a position after `label` in one of Linux's files about this process, or zero.
fn process_figure(file: &str, label: &str, position: usize) -> f64 {
    let text = std::fs::read_to_string(format!("/proc/self/{file}")).unwrap_or_default();
    let after = text.split_once(label).map_or("", |(_, after)| after);
    let word = after.split_whitespace().nth(position);
    word.and_then(|word| word.parse().ok()).unwrap_or(0.0)
}

/// What `work` costs, less the time that other programs kept it from a processor.
#[expect(clippy::disallowed_methods, reason = "a benchmark's result is a time")]
fn measure<T>(work: impl FnOnce() -> T) -> (T, Cost) {
    let waited = || process_figure("schedstat", "", 1) / 1e9;
    let peak = || process_figure("status", "VmHWM:", 0) * 1024.0;
    let (peak_before, waited_before, start) = (peak(), waited(), Instant::now());
    let result = work();
    let seconds = start.elapsed().as_secs_f64() - (waited() - waited_before);
    let peak_bytes = peak() - peak_before;
    (
        result,
        Cost {
            seconds,
            peak_bytes,
        },
    )
}

/// Loads a world and prints its diagnostics, a line each, to memory.
fn load(loader: &Loader) -> (Option<World>, String) {
    let loaded = loader.load();
    let printed = loaded
        .as_ref()
        .map_or_else(|all| all, World::warnings)
        .to_string();
    (loaded.ok(), printed)
}

/// The measuring process. It prints the cost, and the number of diagnostics.
fn work(task: &str, path: &str) {
    let text = std::fs::read_to_string(path).expect("the input can be read");
    let (diagnostics, cost) = if task == "parse" {
        let (parsed, cost) = measure(|| toml::from_str::<toml::Table>(&text));
        (usize::from(parsed.is_err()), cost)
    } else {
        let root = if path.ends_with("ron") {
            "world.ron"
        } else {
            "world.toml"
        };
        let files = Files::new().with(root, text);
        let (mut loader, mods) = (
            Loader::from_source(&files, root),
            Path::new(path).with_file_name("mods"),
        );
        if mods.exists() {
            loader = loader.mods(mods);
        }
        let ((_world, printed), cost) = measure(|| load(&loader));
        (printed.lines().count(), cost)
    };
    println!("{} {} {diagnostics}", cost.seconds, cost.peak_bytes);
}

/// An input on disk.
struct Sample {
    _folder: tempfile::TempDir,
    root: PathBuf,
    megabytes: f64,
    diagnostics: usize,
}

impl Sample {
    fn new(input: &Input, format: &str) -> Sample {
        let folder = tempfile::tempdir().expect("a folder can be made");
        let mut bytes = 0;
        let mut write = |home: &Path, stem: &str, data: &Data| {
            let text = match format {
                "ron" => data.ron(),
                _ => data.toml(&[]),
            };
            let path = home.join(stem).with_extension(format);
            bytes += text.len();
            std::fs::create_dir_all(home).expect("a folder can be made");
            std::fs::write(&path, text).expect("a file can be written");
            path
        };
        let root = write(folder.path(), "world", &input.data);
        for (index, data) in input.mods.iter().enumerate() {
            write(&folder.path().join(format!("mods/{index}")), "mod", data);
        }
        Sample {
            _folder: folder,
            root,
            megabytes: bytes as f64 / 1e6,
            diagnostics: input.diagnostics,
        }
    }

    fn cost_of(&self, task: &str) -> Cost {
        let mut command = Command::new(std::env::current_exe().expect("this program has a path"));
        command.args(["--measure", task]).arg(&self.root);
        let output = command.output().expect("this program can be started");
        let printed = String::from_utf8_lossy(&output.stdout);
        let figures: Vec<f64> = printed.split_whitespace().flat_map(str::parse).collect();
        let [seconds, peak_bytes, diagnostics] = figures[..] else {
            panic!("no figures: {}", String::from_utf8_lossy(&output.stderr));
        };
        assert_eq!(
            diagnostics as usize, self.diagnostics,
            "wrong number of diagnostics"
        );
        Cost {
            seconds,
            peak_bytes,
        }
    }
}

/// The best cost of each of two tasks. They take turns, so that a slow spell hits both.
fn best_costs(tasks: [(&Sample, &str); 2]) -> [Cost; 2] {
    let round = || tasks.map(|(sample, task)| sample.cost_of(task));
    let mut best = round();
    for _ in 1..ROUNDS {
        for (best, cost) in best.iter_mut().zip(round()) {
            best.seconds = best.seconds.min(cost.seconds);
            best.peak_bytes = best.peak_bytes.min(cost.peak_bytes);
        }
    }
    best
}

/// Prints a ratio, and gives whether it meets its target.
fn judge(what: &str, [base, measured]: [f64; 2], unit: &str, target: f64) -> bool {
    let ratio = measured / base;
    let is_met = ratio <= target;
    let verdict = if is_met { "ok" } else { "MISSED" };
    println!(
        "  {what:<6} {base:7.1} -> {measured:7.1} {unit} {ratio:6.2}x, at most {target}x: {verdict}"
    );
    is_met
}

fn milliseconds(costs: [Cost; 2]) -> [f64; 2] {
    costs.map(|cost| cost.seconds * 1e3)
}

fn compare_with_parsing(workload: &Workload, size: usize) -> bool {
    let sample = Sample::new(&(workload.generate)(size), "toml");
    println!(
        "{size} {} ({:.1} MB): parsing -> loading",
        workload.name, sample.megabytes
    );
    let costs = best_costs([(&sample, "parse"), (&sample, "load")]);
    judge("time", milliseconds(costs), "ms", PARSING_TARGET)
}

fn compare_sizes(workload: &Workload, format: &str) -> bool {
    let sizes = [workload.size / 10, workload.size];
    let [small, large] = sizes.map(|size| Sample::new(&(workload.generate)(size), format));
    println!(
        "{} -> {} {} in {format} ({:.1} MB)",
        sizes[0], sizes[1], workload.name, large.megabytes
    );
    let costs = best_costs([(&small, "load"), (&large, "load")]);
    let is_quick = judge("time", milliseconds(costs), "ms", GROWTH_TARGET);
    if !cfg!(target_os = "linux") {
        return is_quick;
    }
    let megabytes = costs.map(|cost| cost.peak_bytes / 1e6);
    judge("memory", megabytes, "MB", GROWTH_TARGET) && is_quick
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, task, path] = &arguments[..]
        && flag == "--measure"
    {
        work(task, path);
        return ExitCode::SUCCESS;
    }
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let word = arguments.iter().find(|word| !word.starts_with('-'));
    let is_chosen = |workload: &&Workload| word.is_none_or(|word| workload.name.contains(word));
    let mut are_met = true;
    for workload in WORKLOADS.iter().filter(is_chosen) {
        if let Some(size) = workload.parsed_size {
            are_met &= compare_with_parsing(workload, size);
        }
        for format in ["toml", "ron"] {
            are_met &= compare_sizes(workload, format);
        }
    }
    ExitCode::from(u8::from(!are_met))
}
