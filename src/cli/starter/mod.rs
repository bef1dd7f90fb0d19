//! `worldloom new`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::output::{Failure, Output, Verdict};

const WORLD: &str = include_str!("world.toml");

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The folder, which is made if it is not there
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

/// The folder's name, with `_` for whatever a name cannot hold.
fn world_name(folder: &Path) -> String {
    let folder = folder.canonicalize().unwrap_or_default();
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let name = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
    if crate::syntax::is_name(&name) {
        name
    } else {
        "my_world".to_owned()
    }
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let folder = &arguments.folder;
    let cannot = |path: &Path, error: io::Error| {
        Failure::Call(format!("cannot make `{}`: {error}", path.display()))
    };
    fs::create_dir_all(folder).map_err(|error| cannot(folder, error))?;
    let files = [
        (
            folder.join("world.toml"),
            WORLD.replace("NAME", &world_name(folder)),
        ),
        (
            folder.join("world.schema.json"),
            format!("{:#}\n", crate::model::schema()),
        ),
    ];
    if let Some((taken, _)) = files
        .iter()
        .find(|(path, _)| path.symlink_metadata().is_ok())
    {
        return Err(Failure::Call(format!(
            "`{}` is already there",
            taken.display()
        )));
    }
    for (path, text) in &files {
        let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
        written.map_err(|error| cannot(path, error))?;
    }
    let root = files[0].0.display();
    output.remark(format_args!(
        "made `{root}`; give it to `worldloom run`, `check` or `test`"
    ))?;
    Ok(Verdict::Fine)
}
