//! The imports of the crates and of their modules run one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Each may use only those before it.
const ORDER: [&str; 20] = [
    "terminal",
    "files",
    "wire",
    "web",
    "sandbox",
    "diagnostics",
    "catalog",
    "neural",
    "policy",
    "oauth",
    "search",
    "store",
    "audit",
    "service",
    "measure",
    "report",
    "pull",
    "server",
    "agent",
    "ctl",
];
const REQUIRED: &str =
    "rmcp tokio serde serde_json toml schemars landlock tracing tracing-journald assert_cmd";
/// What the readers and the root may both name. None of them reads an article's format for the root.
const SHARED_WITH_READERS: &str =
    "anyhow content jiff regex rustc-hash serde serde_json toml unicode-normalization";

type Module = Vec<String>;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => {
            Vec::from_iter(path.extension().is_some_and(|own| own == "rs").then(|| path.into()))
        }
    }
}

/// Without comments and tests.
fn code(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n")
}

/// Every path in `text` that starts with one of `starts`, with its braces multiplied out.
fn paths(text: &str, starts: &str) -> Vec<Module> {
    let pattern = format!(r"(?-u:\b)((?:{starts})(?:::[a-zA-Z0-9_]+)*)(?:::\{{([^;]*)\}};)?");
    let mut found = Vec::new();
    for path in regex::Regex::new(&pattern).unwrap().captures_iter(text) {
        let ends = path.get(2).map_or("", |ends| ends.as_str()).trim_end_matches([',', '\n', ' ']);
        for end in ends.split(',') {
            let steps = path[1].split("::").chain(end.trim().split("::"));
            found.push(steps.filter(|step| !step.is_empty()).map(str::to_owned).collect());
        }
    }
    found
}

/// Which module of the crate in `folder` uses which. A name that a module passes on stands for the
/// file that it comes from.
fn imports(folder: &str) -> BTreeSet<(Module, Module)> {
    let folder = root().join(folder);
    let module = |file: &PathBuf| -> Module {
        let path = file.strip_prefix(&folder).unwrap().with_extension("");
        let steps = path.iter().map(|step| step.to_str().unwrap().to_owned());
        steps.filter(|step| step != "mod" && step != "lib").collect()
    };
    let sources = BTreeMap::from_iter(files(&folder).iter().map(|file| (module(file), code(file))));
    let mut passed_on = BTreeMap::new();
    for (module, text) in &sources {
        for line in text.split(';').filter_map(|line| line.split_once("pub").map(|(_, rest)| rest))
        {
            let Some((_, list)) = line.split_once(" use ") else { continue };
            for path in paths(&format!("{list};"), "^[a-z_]+") {
                let name = [&module[..], &path[path.len() - 1..]].concat();
                passed_on.insert(name, [&module[..], &path].concat());
            }
        }
    }
    let mut found = BTreeSet::new();
    for (module, text) in sources.iter().filter(|(module, _)| !module.contains(&"tests".into())) {
        for path in paths(text, "crate|super").into_iter().filter(|path| path.len() > 1) {
            let ups = path.iter().take_while(|step| *step == "super").count();
            let base = if ups > 0 { &module[..module.len() - ups] } else { &[] };
            let mut used = [base, &path[ups.max(1)..]].concat();
            while !sources.contains_key(&used) {
                match passed_on.get(&used) {
                    Some(home) => used = home.clone(),
                    None => drop(used.pop()),
                }
            }
            found.insert((module.clone(), used));
        }
    }
    found
}

#[test]
fn imports_run_one_way() {
    let rank = |module: &Module| {
        ORDER.iter().position(|name| Some(*name) == module.first().map(|own| &**own))
    };
    for (user, used) in imports("src") {
        if user.first().is_none_or(|name| name == "forgery" || name == "fuzz") {
            continue;
        }
        let (own, other) = (rank(&user).expect("a place in ORDER"), rank(&used).unwrap());
        let allowed = match &*user[0] {
            "agent" => &ORDER[..4],
            "ctl" => &ORDER[..17],
            _ => &ORDER[..own],
        };
        let may_connect = used[0] != "web" || ["agent", "ctl", "pull"].contains(&&*user[0]);
        let may_connect =
            may_connect && (used[0] != "pull" || ["ctl", "pull"].contains(&&*user[0]));
        assert!(
            own == other || (allowed.contains(&ORDER[other]) && may_connect),
            "{user:?} uses {used:?}"
        );
    }
}

#[test]
fn no_file_or_folder_imports_itself_by_way_of_its_neighbours() {
    for (folder, least) in [("src", 500), ("crates/readers/src", 150), ("crates/content/src", 20)] {
        // Between the two neighbours under which each import starts and ends.
        let neighbours = |(user, used): (Module, Module)| {
            let shared = user.iter().zip(&used).take_while(|(left, right)| left == right).count();
            Some((user.get(..=shared)?.to_vec(), used.get(..=shared)?.to_vec()))
        };
        let all = imports(folder);
        assert!(all.len() > least, "only {} imports were found in {folder}", all.len());
        let mut left = BTreeSet::from_iter(all.into_iter().filter_map(neighbours));
        loop {
            let (before, users) =
                (left.len(), BTreeSet::from_iter(left.iter().map(|(user, _)| user.clone())));
            left.retain(|(_, used)| users.contains(used));
            if left.len() == before {
                break;
            }
        }
        assert!(left.is_empty(), "a circle in {folder}: {left:?}");
    }
}

fn dependencies(manifest: &str, tables: &[&str]) -> BTreeSet<String> {
    let text = std::fs::read_to_string(root().join(manifest)).unwrap();
    let manifest = serde_json::json!(text.parse::<toml::Table>().unwrap());
    let tables = tables.iter().filter_map(|table| manifest.pointer(table)?.as_object());
    tables.flat_map(|table| table.keys().cloned()).collect()
}

#[test]
fn each_required_package_is_in_the_root_manifest_and_in_use() {
    let linux = r#"/target/cfg(target_os = "linux")/dependencies"#;
    let named = dependencies("Cargo.toml", &["/dependencies", "/dev-dependencies", linux]);
    for package in REQUIRED.split(' ') {
        assert!(named.contains(package), "{package} has left Cargo.toml");
        let folder = root().join(if package == "assert_cmd" { "tests/e2e" } else { "src" });
        let path = format!("{}::", package.replace('-', "_"));
        assert!(
            files(&folder).iter().any(|file| code(file).contains(&path)),
            "{package} is not used"
        );
    }
}

#[test]
fn the_root_names_no_readers_library_and_the_readers_name_only_content() {
    let [own, readers, content] =
        ["Cargo.toml", "crates/readers/Cargo.toml", "crates/content/Cargo.toml"]
            .map(|manifest| dependencies(manifest, &["/dependencies"]));
    assert_eq!(Vec::from_iter(own.intersection(&readers).cloned()).join(" "), SHARED_WITH_READERS);
    assert!(!readers.contains("supportkb") && !content.contains("readers"));
}
