//! The scripts that `test --replays` writes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files;
use super::finding::Finding;
use crate::cli::output::Failure;
use crate::cli::setup::Request;
use crate::diagnostic::one_line;

/// In letters, which take up to 4 of the 255 bytes that a file's name may have.
const LONGEST_STEM: usize = 60;

pub(super) struct Replays<'a> {
    folder: &'a Path,
    /// The names so far. They are in lower case, as some file systems tell no difference.
    taken: BTreeSet<String>,
}

impl<'a> Replays<'a> {
    pub fn new(folder: &'a Path) -> Replays<'a> {
        let taken = BTreeSet::new();
        Replays { folder, taken }
    }

    /// Gives the file, unless no run of the test is to blame.
    pub fn write(
        &mut self,
        request: &Request,
        finding: &Finding,
    ) -> Result<Option<PathBuf>, Failure> {
        let (Some(failure), Some(seed)) = (&finding.report.failure, finding.seed()) else {
            return Ok(None);
        };
        let name = finding.name();
        let file = self.folder.join(self.file_name(&name));
        let comments = [
            one_line(&format!("{name} failed: {}", failure.message)),
            one_line(&settings(finding, seed)),
            command(request, &name, seed, &file).replace(char::is_control, "?"),
        ];
        let comments = comments.map(|comment| format!("# {comment}"));
        let lines = comments.iter().chain(&finding.report.script);
        let text: String = lines.map(|line| format!("{line}\n")).collect();
        files::write(&file, text.as_bytes())?;
        Ok(Some(file))
    }

    fn file_name(&mut self, test: &str) -> String {
        let words = test.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let stem: String = words.join("-").chars().take(LONGEST_STEM).collect();
        let (mut name, mut number) = (format!("{stem}.txt"), 1);
        while !self.taken.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{stem}.{number}.txt");
        }
        name
    }
}

fn settings(finding: &Finding, seed: i64) -> String {
    let mut settings = vec![format!("seed {seed}")];
    settings.extend(finding.test.is_quiet.then(|| "quiet start".to_owned()));
    for &(function, _) in &finding.test.stand_ins {
        let name = finding.program.function_name(function);
        settings.push(format!("stand-in for {name}"));
    }
    settings.join(", ")
}

/// `--frames 0` runs no frames but those of the script.
fn command(request: &Request, test: &str, seed: i64, file: &Path) -> String {
    let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let path = |path: &Path| match path.to_string_lossy() {
        text if text.starts_with('-') => quoted(&format!("./{text}")),
        text => quoted(&text),
    };
    let mods = request.mods.iter().map(|it| format!(" --mod {}", path(it)));
    format!(
        "worldloom run {}{} --as-test={} --seed {seed} --script {} --frames 0",
        path(request.root.path()),
        mods.collect::<String>(),
        quoted(test),
        path(file),
    )
}
