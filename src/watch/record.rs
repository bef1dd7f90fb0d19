//! What a load asked of the disk, and what it was told.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh64::xxh64;

use super::folders::WatchedFolders;
use crate::load::{Folder, Source};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Question {
    Read(String, u64),
    List(String),
    Identity(String),
}

/// A hash of what was given, or how it failed.
type Answer = Result<u64, io::ErrorKind>;

/// Each question is after the folder that its path starts from. One that had two answers in one
/// load is here twice, so the record is never confirmed.
#[derive(Default)]
pub(super) struct Record(BTreeSet<(PathBuf, Question, Answer)>);

impl Record {
    pub fn has_same_files(&self, other: &Record) -> bool {
        self.reads().eq(other.reads())
    }

    fn reads(&self) -> impl Iterator<Item = &(PathBuf, Question, Answer)> {
        let all = self.0.iter();
        all.filter(|(_, question, _)| matches!(question, Question::Read(..)))
    }
}

/// Notes one round of questions.
pub(super) struct Recorder<'a> {
    folders: RefCell<&'a mut WatchedFolders>,
    record: RefCell<Record>,
}

impl<'a> Recorder<'a> {
    pub fn new(folders: &'a mut WatchedFolders) -> Recorder<'a> {
        folders.begin_round();
        Recorder {
            folders: RefCell::new(folders),
            record: RefCell::default(),
        }
    }

    pub fn source<'r>(&'r self, base: &'r Path) -> Recorded<'r, 'a> {
        Recorded {
            recorder: self,
            base,
            folder: Folder::new(base),
        }
    }

    pub fn finish(self) -> Record {
        self.record.into_inner()
    }

    /// Whether the same questions still have the same answers.
    pub fn confirms(self, record: &Record) -> bool {
        for (base, question, _) in &record.0 {
            let source = self.source(base);
            match question {
                Question::Read(path, max_bytes) => drop(source.read(path, *max_bytes)),
                Question::List(folder) => drop(source.list(folder)),
                Question::Identity(path) => drop(source.identity(path)),
            }
        }
        self.finish().0 == record.0
    }
}

/// The disk as a source. Each path is watched before it is looked at, so no edit can slip between.
pub(super) struct Recorded<'r, 'a> {
    recorder: &'r Recorder<'a>,
    base: &'r Path,
    folder: Folder,
}

impl Recorded<'_, '_> {
    fn follow(&self, path: &str) {
        let mut folders = self.recorder.folders.borrow_mut();
        folders.follow(&self.base.join(path));
    }

    fn note<T>(
        &self,
        question: Question,
        given: io::Result<T>,
        hash: impl FnOnce(&T) -> u64,
    ) -> io::Result<T> {
        let answer = given.as_ref().map(hash).map_err(io::Error::kind);
        let mut record = self.recorder.record.borrow_mut();
        record.0.insert((self.base.to_owned(), question, answer));
        given
    }
}

impl Source for Recorded<'_, '_> {
    fn read(&self, path: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
        self.follow(path);
        let question = Question::Read(path.to_owned(), max_bytes);
        let bytes = self.folder.read(path, max_bytes);
        self.note(question, bytes, |bytes| xxh64(bytes, 0))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let whole = self.base.join(folder);
        self.recorder.folders.borrow_mut().follow_contents(&whole);
        let mut names = self.folder.list(folder);
        names.iter_mut().for_each(|names| names.sort_unstable());
        let hash = |names: &Vec<String>| xxh64(names.join("\0").as_bytes(), 0);
        self.note(Question::List(folder.to_owned()), names, hash)
    }

    fn identity(&self, path: &str) -> io::Result<String> {
        self.follow(path);
        let (question, identity) = (
            Question::Identity(path.to_owned()),
            self.folder.identity(path),
        );
        self.note(question, identity, |text| xxh64(text.as_bytes(), 0))
    }
}
