//! What a load asked of the disk, and what it was told.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::path::Path;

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

/// A question that had two answers in one load is here twice, so the record is never confirmed.
#[derive(Default)]
pub(super) struct Record(BTreeSet<(Question, Answer)>);

impl Record {
    pub fn has_same_files(&self, other: &Record) -> bool {
        self.reads().eq(other.reads())
    }

    fn reads(&self) -> impl Iterator<Item = &(Question, Answer)> {
        let is_read = |(question, _): &&(Question, Answer)| matches!(question, Question::Read(..));
        self.0.iter().filter(is_read)
    }
}

/// The disk as a source. Each path is watched before it is looked at, so no edit can slip between.
pub(super) struct Recorder<'a> {
    base: &'a Path,
    folder: Folder,
    folders: RefCell<&'a mut WatchedFolders>,
    record: RefCell<Record>,
}

impl<'a> Recorder<'a> {
    pub fn new(base: &'a Path, folders: &'a mut WatchedFolders) -> Recorder<'a> {
        folders.begin_round();
        Recorder {
            base,
            folder: Folder::new(base),
            folders: RefCell::new(folders),
            record: RefCell::default(),
        }
    }

    pub fn finish(self) -> Record {
        self.record.into_inner()
    }

    /// Whether the same questions still have the same answers.
    pub fn confirms(self, record: &Record) -> bool {
        for (question, _) in &record.0 {
            match question {
                Question::Read(path, max_bytes) => drop(self.read(path, *max_bytes)),
                Question::List(folder) => drop(self.list(folder)),
                Question::Identity(path) => drop(self.identity(path)),
            }
        }
        self.finish().0 == record.0
    }

    fn note<T>(
        &self,
        question: Question,
        given: io::Result<T>,
        hash: impl FnOnce(&T) -> u64,
    ) -> io::Result<T> {
        let answer = given.as_ref().map(hash).map_err(io::Error::kind);
        self.record.borrow_mut().0.insert((question, answer));
        given
    }
}

impl Source for Recorder<'_> {
    fn read(&self, path: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
        self.folders.borrow_mut().follow(&self.base.join(path));
        let question = Question::Read(path.to_owned(), max_bytes);
        let bytes = self.folder.read(path, max_bytes);
        self.note(question, bytes, |bytes| xxh64(bytes, 0))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let whole = self.base.join(folder);
        self.folders.borrow_mut().follow_contents(&whole);
        let mut names = self.folder.list(folder);
        names.iter_mut().for_each(|names| names.sort_unstable());
        let hash = |names: &Vec<String>| xxh64(names.join("\0").as_bytes(), 0);
        self.note(Question::List(folder.to_owned()), names, hash)
    }

    fn identity(&self, path: &str) -> io::Result<String> {
        self.folders.borrow_mut().follow(&self.base.join(path));
        let (question, identity) = (
            Question::Identity(path.to_owned()),
            self.folder.identity(path),
        );
        self.note(question, identity, |text| xxh64(text.as_bytes(), 0))
    }
}
