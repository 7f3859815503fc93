//! The modules' imports run one way.

use std::path::Path;

/// Each may use only those before it.
const ORDER: [&str; 17] = [
    "text", "wire", "web", "sandbox", "catalog", "neural", "policy", "oauth", "search", "store",
    "audit", "service", "measure", "report", "server", "agent", "ctl",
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
            "ctl" => &ORDER[..14],
            _ => &ORDER[..rank],
        };
        let text = source(&root.join(module));
        assert!(!text.is_empty(), "{module}");
        let words = path
            .captures_iter(&text)
            .flat_map(|found| found.get(1).unwrap().as_str().split([' ', '{', '}', ',', ':']));
        for used in words.filter(|word| ORDER.contains(word) && *word != module) {
            assert!(
                allowed.contains(&used) && (used != "web" || rank > 14),
                "{module} must not use {used}"
            );
        }
    }
    for module in source(&root.join("lib"))
        .lines()
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
    {
        assert!(ORDER.contains(&module) || module == "forgery", "give {module} its place");
    }
}

/// Without comments and tests.
fn code(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n")
}

fn found<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let pattern = regex::Regex::new(pattern).unwrap();
    pattern.captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

/// For each file or folder in `folder`, the neighbours that it uses. `mod` is one of them.
fn imports(folder: &Path, module: &str) -> Vec<(String, Vec<String>)> {
    let top = code(&folder.join("mod.rs"));
    let names =
        Vec::from_iter(found(r"mod (\w+);", &top).into_iter().filter(|name| *name != "tests"));
    // A name that the module passes on stands for the file that it comes from.
    let home = |word: &str| {
        let gives = |name: &&&str| {
            let lists = top.split(';').filter_map(|line| line.split_once(&format!("use {name}::")));
            **name == word
                || lists
                    .flat_map(|(_, list)| list.split([' ', '{', '}', ',', '\n']))
                    .any(|own| own == word)
        };
        names
            .iter()
            .find(|name| **name == word)
            .or(names.iter().find(gives))
            .map(|name| name.to_string())
    };
    let used_by = |name: &str| {
        let (path, mut used) = (folder.join(name), Vec::new());
        let is_folder = path.join("mod.rs").exists();
        let files: Vec<_> = match is_folder {
            true => path.read_dir().unwrap().map(|file| file.unwrap().path()).collect(),
            false => vec![path.with_extension("rs")],
        };
        for file in files.iter().filter(|file| !file.ends_with("tests.rs")) {
            let up = if is_folder && !file.ends_with("mod.rs") { "super::super" } else { "super" };
            let text = code(file);
            for list in found(&format!(r"\b(?:{up}|crate::{module})::(\w+|\{{[^;]*)"), &text) {
                let words = found(r"(?:^|[{,]\s*)(\w+)", list)
                    .into_iter()
                    .filter(|word| !["self", "super"].contains(word));
                used.extend(words.map(|word| home(word).unwrap_or("mod".to_owned())));
            }
        }
        (name.to_owned(), used.into_iter().filter(|other| other != name).collect())
    };
    let body = regex::Regex::new(r"\b(use|mod) [^;]*;").unwrap().replace_all(&top, "");
    let own = found(r"(\w+)(?:::|\(| \{)", &body).into_iter().filter_map(home).collect();
    names.iter().map(|name| used_by(name)).chain([("mod".to_owned(), own)]).collect()
}

#[test]
fn no_file_imports_itself_by_way_of_its_neighbours() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut folders, mut edges) = (Vec::from_iter(ORDER.map(|module| root.join(module))), 0);
    while let Some(folder) = folders.pop() {
        if !folder.join("mod.rs").exists() {
            continue;
        }
        folders.extend(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        let module = folder.strip_prefix(&root).unwrap().to_str().unwrap().replace('/', "::");
        let mut left = imports(&folder, &module);
        edges += left.iter().map(|(_, used)| used.len()).sum::<usize>();
        while let Some(at) =
            left.iter().position(|(_, used)| left.iter().all(|(name, _)| !used.contains(name)))
        {
            left.remove(at);
        }
        assert!(left.is_empty(), "a circle in {module}: {left:?}");
    }
    assert!(edges > 500, "only {edges} imports were found");
}
