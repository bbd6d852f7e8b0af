//! The `worldnav` command line.

fn main() -> std::process::ExitCode {
    worldnav::commands::main()
}
