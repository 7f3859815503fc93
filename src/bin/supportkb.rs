fn main() -> std::process::ExitCode {
    supportkb::ctl_main()
}
