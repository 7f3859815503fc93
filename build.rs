fn main() {
    // `supportkb init` embeds this folder.
    println!("cargo::rerun-if-changed=data");
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        println!("cargo::error=supportkb needs Linux for its sandbox: use WSL 2 or a Linux host.");
    }
}
