fn main() -> std::process::ExitCode {
    supportkb::server_main()
}
