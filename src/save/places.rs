//! Places in the files, as a save holds them and as it finds them again.

use std::collections::HashMap;

use super::envelope::checksum;
use super::snapshot::{File, SourceRange};
use crate::diagnostic::{FileId, SourceMap, Span};
use crate::program::Program;

/// Bytes of a place's text that its fingerprint covers.
const FINGERPRINTED: usize = 64;

fn fingerprint(sources: &SourceMap, span: Span) -> u32 {
    let words = sources
        .text(span)
        .bytes()
        .take_while(|byte| !b"\r\n".contains(byte));
    checksum(&words.take(FINGERPRINTED).collect::<Vec<u8>>()) as u32
}

/// What a save calls each file of a program, by `FileId`.
pub(super) fn files(program: &Program) -> Vec<File> {
    let sources = &program.sources;
    let mut folders = HashMap::new();
    for it in &program.mods {
        let root = &sources.file(it.span.file).name;
        let end = root.rfind('/').map_or(0, |slash| slash + 1);
        folders.insert(it.name(), &root[..end]);
    }
    let (mut files, mut own) = (Vec::new(), 0);
    for file in sources.files() {
        let Some(name) = file.mod_name.as_deref() else {
            files.push(File::Own(own));
            own += 1;
            continue;
        };
        let path = folders.get(name).and_then(|it| file.name.strip_prefix(it));
        let path = path.unwrap_or(&file.name);
        files.push(File::OfMod(name.to_owned(), path.to_owned()));
    }
    files
}

/// Takes what [`files`] gave.
pub(super) fn place(sources: &SourceMap, files: &[File], span: Span) -> SourceRange {
    SourceRange {
        file: files[span.file.0 as usize].clone(),
        start: sources.file(span.file).line_and_byte(span.start),
        end: sources.file(span.file).line_and_byte(span.end),
        fingerprint: fingerprint(sources, span),
    }
}

/// For each place the same text, if it is still there.
pub(super) fn spans(program: &Program, places: &[SourceRange]) -> Vec<Option<Span>> {
    let ids: HashMap<File, FileId> = files(program).into_iter().zip((0..).map(FileId)).collect();
    let span = |place: &SourceRange| {
        let id = *ids.get(&place.file)?;
        let file = program.sources.file(id);
        let span = Span::new(id, file.offset(place.start)?..file.offset(place.end)?);
        let is_text = file.text.get(span.range()).is_some();
        (is_text && fingerprint(&program.sources, span) == place.fingerprint).then_some(span)
    };
    places.iter().map(span).collect()
}
