use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

/// All that decides what a file becomes in a stored index.
const ANALYSER: [&str; 4] = ["crates", "src/catalog", "src/search", "src/store"];

fn main() -> std::io::Result<()> {
    // `supportkb init` embeds this folder.
    println!("cargo::rerun-if-changed=data");
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        println!("cargo::error=supportkb needs Linux for its sandbox: use WSL 2 or a Linux host.");
    }
    // Taken from the sources, so that nobody has to remember to change it.
    let mut fingerprint = DefaultHasher::new();
    for path in ANALYSER.into_iter().chain(["Cargo.lock"]) {
        println!("cargo::rerun-if-changed={path}");
        add(Path::new(path), &mut fingerprint)?;
    }
    println!("cargo::rustc-env=ANALYSER_FINGERPRINT={:016x}", fingerprint.finish());
    Ok(())
}

fn add(path: &Path, fingerprint: &mut DefaultHasher) -> std::io::Result<()> {
    if path.is_file() {
        std::fs::read(path)?.hash(fingerprint);
        return Ok(());
    }
    let mut files =
        path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.sort();
    files.iter().try_for_each(|file| add(file, fingerprint))
}
