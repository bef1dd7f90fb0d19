//! Files on disk. Nothing else in the library touches the file system.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::Source;

/// A folder on disk. Only regular files are read, so a pipe or a device cannot stall the loading.
#[derive(Clone, Debug)]
pub struct Folder {
    base: PathBuf,
    is_confined: bool,
}

impl Folder {
    /// Relative paths start from `base`, and may lead anywhere.
    pub fn new(base: impl Into<PathBuf>) -> Folder {
        Folder {
            base: PathBuf::from(".").join(base.into()),
            is_confined: false,
        }
    }

    /// Paths start from `base`, and neither `..` nor a link may lead out of it. Use this for mods.
    pub fn confined(base: impl Into<PathBuf>) -> Folder {
        Folder {
            is_confined: true,
            ..Folder::new(base)
        }
    }

    /// A source for a file on disk, and the file's path within it.
    pub(crate) fn around(file: &Path) -> (Folder, String) {
        if let Some(path) = file.to_str() {
            return (Folder::new(""), path.replace(MAIN_SEPARATOR, "/"));
        }
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        (
            Folder::new(file.parent().unwrap_or(file)),
            name.into_owned(),
        )
    }

    /// Where a path leads, with every link followed.
    fn locate(&self, path: &str) -> io::Result<PathBuf> {
        let written = self.base.join(path);
        if !self.is_confined {
            return written.canonicalize();
        }
        // A missing file is judged by its nearest folder, so that an error never tells a mod
        // which files exist outside.
        let base = self.base.canonicalize()?;
        let nearest = written.ancestors().find_map(|up| up.canonicalize().ok());
        if nearest.is_some_and(|real| real.starts_with(&base)) {
            return written.canonicalize();
        }
        let reason = "it is outside the world's folder";
        Err(io::Error::new(ErrorKind::PermissionDenied, reason))
    }
}

impl Source for Folder {
    fn read(&self, path: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
        let real = self.locate(path)?;
        // Asked before opening, since opening a pipe blocks.
        let metadata = fs::metadata(&real)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > max_bytes {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).unwrap_or(0));
        let mut capped = File::open(real)?.take(max_bytes.saturating_add(1));
        if capped.read_to_end(&mut bytes)? as u64 > max_bytes {
            return Err(ErrorKind::FileTooLarge.into());
        }
        Ok(bytes)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(self.locate(folder)?)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            match fs::metadata(entry.path()) {
                Ok(target) if target.is_dir() => names.push(name + "/"),
                Ok(target) if target.is_file() => names.push(name),
                // Pipes, devices and links that lead nowhere.
                _ => {}
            }
        }
        Ok(names)
    }

    fn identity(&self, path: &str) -> io::Result<String> {
        Ok(self.locate(path)?.to_string_lossy().into_owned())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::super::glob::expand;
    use super::*;

    /// A folder that holds `secret.toml`, and `mod/` with a file and three links.
    fn sample() -> tempfile::TempDir {
        let top = tempfile::tempdir().unwrap();
        let at = |path| top.path().join(path);
        fs::create_dir(at("mod")).unwrap();
        fs::write(at("secret.toml"), "secret").unwrap();
        fs::write(at("mod/a.toml"), "four").unwrap();
        symlink("a.toml", at("mod/same.toml")).unwrap();
        symlink("../secret.toml", at("mod/out.toml")).unwrap();
        symlink(".", at("mod/loop")).unwrap();
        top
    }

    #[test]
    fn a_confined_folder_refuses_every_way_out() {
        let top = sample();
        let confined = Folder::confined(top.path().join("mod"));
        let absolute = top.path().join("secret.toml");
        let absolute = absolute.to_str().unwrap();
        for path in ["../secret.toml", "../missing.toml", "out.toml", absolute] {
            let error = confined.read(path, 99).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::PermissionDenied, "{path}");
        }
        assert!(confined.list("..").is_err());
        assert_eq!(confined.read("same.toml", 99).unwrap(), b"four");
        let open = Folder::new(top.path().join("mod"));
        assert_eq!(open.read("out.toml", 99).unwrap(), b"secret");
    }

    #[test]
    fn links_share_an_identity_and_their_loops_end() {
        let top = sample();
        let folder = Folder::new(top.path().join("mod"));
        let identity = |path| folder.identity(path).unwrap();
        assert_eq!(identity("a.toml"), identity("loop/same.toml"));
        assert_eq!(expand(&folder, "", "**/a.*").unwrap().files, ["a.toml"]);
    }

    #[test]
    fn only_regular_files_within_the_cap_are_read() {
        let top = sample();
        let folder = Folder::new(top.path());
        let too_large = folder.read("mod/a.toml", 3).unwrap_err();
        assert_eq!(too_large.kind(), ErrorKind::FileTooLarge);
        assert!(folder.read("mod/a.toml", 4).is_ok());
        let error = folder.read("mod", 99).unwrap_err();
        assert_eq!(error.to_string(), "it is not a regular file");
    }
}
