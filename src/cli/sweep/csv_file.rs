//! The rows of `--csv`.

use std::fs::File;

use super::files::Destination;
use super::plan::Plan;
use super::statistics::decimal;
use super::trial::{Cell, Run};
use crate::cli::output::Failure;

/// A duration prints to the microsecond.
const DECIMALS_OF_A_SECOND: usize = 6;

pub(super) struct CsvFile {
    destination: Destination,
    writer: csv::Writer<File>,
}

impl CsvFile {
    /// Writes the header.
    pub fn begin(destination: Destination, plan: &Plan) -> Result<CsvFile, Failure> {
        let mut writer = csv::Writer::from_writer(destination.emptied()?);
        let mut header = vec!["seed"];
        header.extend(plan.variations.iter().map(|it| it.path.as_str()));
        header.push("time");
        header.extend(plan.measures.iter().map(String::as_str));
        (writer.write_record(header)).map_err(|why| destination.failure(why))?;
        Ok(CsvFile {
            destination,
            writer,
        })
    }

    pub fn add(&mut self, plan: &Plan, combination: usize, run: &Run) -> Result<(), Failure> {
        let mut lead = vec![run.seed.to_string()];
        lead.extend(plan.choices(combination).iter().map(|it| field(&it.cell)));
        for row in run.earlier.iter().chain([&run.last]) {
            let time = Cell::Seconds(plan.seconds_at(row.frame));
            let rest: Vec<String> = [&time].into_iter().chain(&row.cells).map(field).collect();
            let written = self.writer.write_record(lead.iter().chain(&rest));
            written.map_err(|why| self.destination.failure(why))?;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), Failure> {
        (self.writer.flush()).map_err(|why| self.destination.failure(why))
    }
}

fn field(cell: &Cell) -> String {
    match cell {
        Cell::Missing => String::new(),
        Cell::Bool(flag) => flag.to_string(),
        Cell::Int(number) => number.to_string(),
        Cell::Float(number) => format!("{number:?}"),
        Cell::Seconds(seconds) => decimal(*seconds, DECIMALS_OF_A_SECOND),
        Cell::Text(text) if could_be_misread(text) => format!("'{text}"),
        Cell::Text(text) => text.clone(),
    }
}

/// Whether a spreadsheet could take some text for a formula, a number, a date or a truth value.
/// One that starts with an apostrophe counts too, so that taking one off always gives the text back.
fn could_be_misread(text: &str) -> bool {
    let (bare, is_digit) = (text.trim(), |letter: char| letter.is_ascii_digit());
    let is_in_number = |letter: char| is_digit(letter) || " .,:/+-eE%$".contains(letter);
    text.starts_with(['\t', '\r', '\n', '\''])
        || bare.starts_with(['=', '+', '-', '@'])
        || (bare.contains(is_digit) && bare.chars().all(is_in_number))
        || ["true", "false"]
            .iter()
            .any(|it| bare.eq_ignore_ascii_case(it))
}
