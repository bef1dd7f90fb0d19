//! Writing a save to a file.

use std::fs;
use std::path::Path;

use tempfile::tempdir;
use worldloom::{ErrorKind, Runtime};

use super::live;

fn game() -> Runtime {
    live("entities.a = {}").game
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let name = |entry: fs::DirEntry| entry.file_name().into_string().unwrap();
    let mut names: Vec<String> = entries.map(Result::unwrap).map(name).collect();
    names.sort();
    names
}

#[test]
fn the_old_file_is_replaced_and_never_written_to() {
    let (game, folder) = (game(), tempdir().unwrap());
    let (path, twin) = (folder.path().join("game.save"), folder.path().join("twin"));
    fs::write(&path, "old").unwrap();
    fs::hard_link(&path, &twin).unwrap();
    game.save_to(&path).unwrap();
    assert_eq!(fs::read(&path).unwrap(), game.save().unwrap());
    assert_eq!(fs::read(&twin).unwrap(), b"old");
    assert_eq!(names(folder.path()), ["game.save", "twin"]);
}

#[test]
fn a_draft_that_a_crash_left_is_not_in_the_way() {
    let (game, folder) = (game(), tempdir().unwrap());
    fs::write(folder.path().join(".worldloom-0.tmp"), "half").unwrap();
    game.save_to(folder.path().join("game.save")).unwrap();
    assert_eq!(names(folder.path()), [".worldloom-0.tmp", "game.save"]);
}

#[test]
fn no_number_of_old_drafts_stops_a_save() {
    let (game, folder) = (game(), tempdir().unwrap());
    for number in 0..1001 {
        fs::write(folder.path().join(format!(".worldloom-{number}.tmp")), "").unwrap();
    }
    let (path, plain) = (folder.path().join("game.save"), folder.path().join("plain"));
    game.save_to(&path).unwrap();
    fs::write(&plain, "").unwrap();
    let permissions = |path| fs::metadata(path).unwrap().permissions();
    assert_eq!(permissions(&path), permissions(&plain));
}

#[test]
fn a_failure_names_the_file_and_leaves_nothing_behind() {
    let (game, folder) = (game(), tempdir().unwrap());
    let locked = folder.path().join("locked");
    fs::write(&locked, "old").unwrap();
    let mut permissions = fs::metadata(&locked).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&locked, permissions).unwrap();
    fs::create_dir(folder.path().join("folder")).unwrap();
    // The last fails only at the rename, once the draft is written.
    for name in ["locked", "folder", "missing/game.save", &"long".repeat(100)] {
        let error = game.save_to(folder.path().join(name)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io);
        assert!(error.to_string().starts_with("cannot write `"), "{error}");
        assert_eq!(names(folder.path()), ["folder", "locked"]);
    }
    assert_eq!(fs::read(&locked).unwrap(), b"old");
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_permissions_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (game, folder) = (game(), tempdir().unwrap());
    let [link, real, circle] = ["link", "real", "circle"].map(|name| folder.path().join(name));
    symlink("real", &link).unwrap();
    game.save_to(&link).unwrap();
    assert_eq!(fs::read(&real).unwrap(), game.save().unwrap());

    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    game.save_to(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(
        fs::metadata(&real).unwrap().permissions().mode() & 0o777,
        0o600
    );

    symlink("circle", &circle).unwrap();
    assert_eq!(game.save_to(&circle).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(names(folder.path()), ["circle", "link", "real"]);
}
