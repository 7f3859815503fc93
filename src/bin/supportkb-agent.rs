fn main() -> std::process::ExitCode {
    supportkb::agent_main()
}
