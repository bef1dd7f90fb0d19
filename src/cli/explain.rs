//! `worldloom explain`, which prints a section of the manual.

use super::output::{Failure, Output, Verdict};
use crate::diagnostic::{Code, did_you_mean, nearest};

const MANUAL: &str = include_str!("../../docs/diagnostics.md");

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A diagnostic's code, such as unknown-state. Left out, every code is listed
    code: Option<String>,
}

/// A code's section, with its examples indented rather than fenced.
pub(super) fn explanation(code: Code) -> String {
    let heading = format!("### {}", code.name());
    let (mut text, mut in_example) = (String::new(), false);
    for line in MANUAL.lines().skip_while(|line| *line != heading).skip(1) {
        if line.starts_with("```") {
            in_example = !in_example;
        } else if in_example {
            text += &format!("{}\n", format!("    {line}").trim_end());
        } else if line.starts_with('#') {
            break;
        } else {
            text += &format!("{line}\n");
        }
    }
    text.trim_matches('\n').to_owned()
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let mut names = Code::ALL.iter().map(|code| code.name());
    let Some(name) = &arguments.code else {
        return names
            .try_for_each(|name| output.result(name))
            .map(|()| Verdict::Fine);
    };
    let Some(code) = Code::named(name) else {
        let hint =
            nearest(name, names).map_or("`worldloom explain` lists them".to_owned(), did_you_mean);
        return Err(Failure::Call(format!("there is no code `{name}`; {hint}")));
    };
    output.result(format_args!(
        "{}[{name}]\n\n{}",
        code.severity(),
        explanation(code)
    ))?;
    Ok(Verdict::Fine)
}
