//! Runs every world under `tests/cases/run`. `tests/cases/README.md` explains their marks.

use std::path::Path;

use crate::support::{files_under, marks, repository, worldloom};

fn judge(case: &Path, text: &str, command: &str) -> Result<(), String> {
    let mut args: Vec<&str> = command.split_whitespace().collect();
    args.push(case.file_name().unwrap().to_str().unwrap());
    let run = worldloom(case.parent().unwrap(), &args);
    let (wanted, errors) = (marks(text, '>'), marks(text, '!'));
    let got: Vec<&str> = run.stdout.lines().collect();
    if got != wanted {
        return Err(format!("wanted {wanted:#?}\ngot {got:#?}\n{}", run.stderr));
    }
    if let Some(missing) = errors.iter().find(|&error| !run.stderr.contains(error)) {
        return Err(format!("standard error lacks {missing:?}:\n{}", run.stderr));
    }
    if run.status != i32::from(!errors.is_empty()) {
        return Err(format!("exit status {}:\n{}", run.status, run.stderr));
    }
    Ok(())
}

#[test]
fn every_case_gives_what_its_marks_say() {
    let (mut judged, mut failures) = (0, Vec::new());
    for case in files_under(&repository("tests/cases/run")) {
        let text = std::fs::read_to_string(&case).unwrap();
        if let Some(command) = marks(&text, '$').first() {
            judged += 1;
            let failure = judge(&case, &text, command).err();
            failures.extend(failure.map(|why| format!("{}: {why}", case.display())));
        }
    }
    assert!(judged > 0, "no case was found");
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
