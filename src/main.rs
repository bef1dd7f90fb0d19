//! The `worldloom` command.

fn main() -> std::process::ExitCode {
    worldloom::cli::main()
}
