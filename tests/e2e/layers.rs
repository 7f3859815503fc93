//! The modules' imports run one way.

use std::path::Path;

/// Each may use only those before it.
const ORDER: [&str; 15] = [
    "text", "wire", "web", "sandbox", "catalog", "neural", "policy", "search", "store", "audit",
    "service", "measure", "server", "agent", "ctl",
];

fn source(path: &Path) -> String {
    match path.read_dir() {
        Ok(files) => files.map(|file| source(&file.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path.with_extension("rs")).unwrap_or_default(),
    }
}

#[test]
fn imports_run_one_way() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let path = regex::Regex::new(r"(?:crate|super::super)::(\w+|\{[^;]*)").unwrap();
    for (rank, module) in ORDER.into_iter().enumerate() {
        let allowed = match module {
            "agent" => &ORDER[..3],
            "ctl" => &ORDER[..12],
            _ => &ORDER[..rank],
        };
        let text = source(&root.join(module));
        assert!(!text.is_empty(), "{module}");
        let words = path
            .captures_iter(&text)
            .flat_map(|found| found.get(1).unwrap().as_str().split([' ', '{', '}', ',', ':']));
        for used in words.filter(|word| ORDER.contains(word) && *word != module) {
            assert!(
                allowed.contains(&used) && (used != "web" || rank > 12),
                "{module} must not use {used}"
            );
        }
    }
    for module in source(&root.join("lib"))
        .lines()
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
    {
        assert!(ORDER.contains(&module), "give {module} its place");
    }
}
