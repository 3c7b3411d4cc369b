fn main() -> std::process::ExitCode {
    persona_audit::run()
}
