//! Reading a save, and finding out whether one can be written.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, is_separator};

use crate::cli::roots::leads_to_world_file;
use crate::cli::signals::uninterrupted;
use crate::load::Folder;
use crate::save::create_draft;
use crate::{Limits, Source};

pub(in crate::cli) struct SaveFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl SaveFile {
    /// Reads only a regular file, so that a pipe or a device cannot stall it.
    pub fn read(path: &Path) -> Result<SaveFile, String> {
        let name = path.display().to_string();
        let most = Limits::default().attainable().memory;
        let (folder, file) = Folder::around(path);
        match folder.read(&file, most) {
            Ok(bytes) => Ok(SaveFile { name, bytes }),
            Err(why) if why.kind() == ErrorKind::FileTooLarge => Err(format!(
                "cannot read `{name}`: it is larger than the memory limit of {} MiB",
                most >> 20
            )),
            Err(why) => Err(format!("cannot read `{name}`: {why}")),
        }
    }

    /// Why a save could not go there, as far as can be told without writing one.
    pub fn check_writable(path: &Path) -> Result<(), String> {
        probe(path).map_err(|why| format!("cannot write `{}`: {why}", path.display()))
    }
}

fn probe(path: &Path) -> io::Result<()> {
    let refuse = |why| Err(io::Error::other(why));
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if leads_to_world_file(path) {
        return refuse("`.toml` and `.ron` are for worlds; end a save's name with `.save`, say");
    }
    match fs::metadata(&target) {
        Ok(old) if !old.is_file() => return refuse("it is not a regular file"),
        Ok(old) if old.permissions().readonly() => return refuse("it is read-only"),
        Err(why) if why.kind() != ErrorKind::NotFound => return Err(why),
        _ if path.to_string_lossy().ends_with(is_separator) => return refuse("it names a folder"),
        _ => {}
    }
    // A save is written beside its file first, so it is the folder that has to allow it.
    uninterrupted(|| create_draft(&target).map(drop))
}
