//! Test results as JUnit XML, in the dialect that CI systems share.

use std::io;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

/// One world's tests.
#[derive(Default)]
pub(super) struct Suite {
    pub name: String,
    pub cases: Vec<Case>,
    /// Names and values.
    pub properties: Vec<(String, String)>,
    /// Lines for people to read.
    pub output: Vec<String>,
}

pub(super) struct Case {
    pub name: String,
    /// The file to look at.
    pub file: String,
    pub time: Duration,
    pub outcome: Outcome,
    /// Lines for people to read. Jenkins's schema allows a case no properties.
    pub output: Vec<String>,
}

pub(super) enum Outcome {
    Passed,
    Failed(Explanation),
    /// The world did not load, so its tests are unknown.
    Unloaded(Explanation),
}

pub(super) struct Explanation {
    pub message: String,
    pub details: String,
}

/// Without the characters that XML 1.0 has no way to write.
fn legal(text: &str) -> String {
    let is_legal =
        |letter: &char| matches!(letter, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..);
    text.chars().filter(is_legal).collect()
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}

/// The attributes of a suite, or of them all.
fn summary<'a>(name: &str, cases: impl Iterator<Item = &'a Case>) -> [(&'static str, String); 5] {
    let (mut tests, mut failures, mut errors, mut time) = (0_usize, 0, 0, Duration::ZERO);
    for case in cases {
        tests += 1;
        failures += usize::from(matches!(case.outcome, Outcome::Failed(_)));
        errors += usize::from(matches!(case.outcome, Outcome::Unloaded(_)));
        time += case.time;
    }
    [
        ("name", legal(name)),
        ("tests", tests.to_string()),
        ("failures", failures.to_string()),
        ("errors", errors.to_string()),
        ("time", seconds(time)),
    ]
}

pub(super) fn report(suites: &[Suite]) -> io::Result<Vec<u8>> {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let summary = summary("worldloom", suites.iter().flat_map(|suite| &suite.cases));
    writer
        .create_element("testsuites")
        .with_attributes(summary.iter().map(|(key, value)| (*key, value.as_str())))
        .write_inner_content(|writer| {
            suites
                .iter()
                .try_for_each(|suite| write_suite(writer, suite))
        })?;
    let mut bytes = writer.into_inner();
    bytes.push(b'\n');
    Ok(bytes)
}

fn write_suite(writer: &mut Writer<Vec<u8>>, suite: &Suite) -> io::Result<()> {
    let summary = summary(&suite.name, suite.cases.iter());
    // Jenkins's schema refuses a file on a case, and allows one on a suite.
    let first = suite.cases.first().map(|case| &case.file);
    let shared = first.filter(|&file| suite.cases.iter().all(|case| case.file == *file));
    let file = shared.map(|file| legal(file));
    writer
        .create_element("testsuite")
        .with_attributes(file.as_deref().map(|file| ("file", file)))
        .with_attributes(summary.iter().map(|(key, value)| (*key, value.as_str())))
        .with_attribute(("skipped", "0"))
        .write_inner_content(|writer| {
            write_properties(writer, &suite.properties)?;
            let mut cases = suite.cases.iter();
            cases.try_for_each(|case| write_case(writer, &suite.name, case))?;
            write_output(writer, &suite.output)
        })
        .map(drop)
}

fn write_properties(writer: &mut Writer<Vec<u8>>, all: &[(String, String)]) -> io::Result<()> {
    if all.is_empty() {
        return Ok(());
    }
    let write_each = |writer: &mut Writer<Vec<u8>>| {
        all.iter().try_for_each(|(name, value)| {
            let attributes = [("name", name.as_str()), ("value", value.as_str())];
            let element = writer.create_element("property");
            element.with_attributes(attributes).write_empty().map(drop)
        })
    };
    let element = writer.create_element("properties");
    element.write_inner_content(write_each).map(drop)
}

fn write_output(writer: &mut Writer<Vec<u8>>, lines: &[String]) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    let (element, text) = (
        writer.create_element("system-out"),
        legal(&lines.join("\n")),
    );
    element.write_text_content(BytesText::new(&text)).map(drop)
}

fn write_case(writer: &mut Writer<Vec<u8>>, suite: &str, case: &Case) -> io::Result<()> {
    let element = writer.create_element("testcase").with_attributes([
        ("name", legal(&case.name).as_str()),
        ("classname", legal(suite).as_str()),
        ("time", seconds(case.time).as_str()),
    ]);
    let problem = match &case.outcome {
        Outcome::Passed if case.output.is_empty() => return element.write_empty().map(drop),
        Outcome::Passed => None,
        Outcome::Failed(explanation) => Some(("failure", "test", explanation)),
        Outcome::Unloaded(explanation) => Some(("error", "load", explanation)),
    };
    let explain = |writer: &mut Writer<Vec<u8>>| {
        if let Some((tag, kind, explanation)) = problem {
            writer
                .create_element(tag)
                .with_attribute(("message", legal(&explanation.message).as_str()))
                .with_attribute(("type", kind))
                .write_text_content(BytesText::new(&legal(&explanation.details)))?;
        }
        write_output(writer, &case.output)
    };
    element.write_inner_content(explain).map(drop)
}
