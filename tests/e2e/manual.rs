//! The manual's links lead somewhere.

use std::path::Path;

fn anchors(page: &str) -> Vec<String> {
    let slug = |heading: &str| {
        heading
            .to_lowercase()
            .chars()
            .filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter))
            .collect::<String>()
            .replace(' ', "-")
    };
    page.lines()
        .filter(|line| line.starts_with('#'))
        .map(|line| slug(line.trim_start_matches('#').trim()))
        .collect()
}

#[test]
fn every_page_has_a_title_and_every_link_a_target() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (link, code) = (
        regex::Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap(),
        regex::Regex::new(r"(?s)```.*?```|`[^`\n]*`").unwrap(),
    );
    let (mut folders, mut broken, mut count) =
        (vec![root.to_owned(), root.join("docs")], Vec::new(), 0);
    while let Some(folder) = folders.pop() {
        for page in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            folders.extend((page.is_dir() && folder != root).then(|| page.clone()));
            if page.extension().is_none_or(|ending| ending != "md") {
                continue;
            }
            let text = std::fs::read_to_string(&page).unwrap();
            assert!(text.starts_with("# "), "{page:?}");
            for found in link.captures_iter(&code.replace_all(&text, "code")) {
                let target =
                    if found[1].is_empty() { page.clone() } else { folder.join(&found[1]) };
                let has = |anchor: &str| {
                    anchors(&std::fs::read_to_string(&target).unwrap())
                        .iter()
                        .any(|own| own == anchor)
                };
                count += 1;
                if !target.exists() || found.get(2).is_some_and(|anchor| !has(anchor.as_str())) {
                    broken.push(format!("{}: {}", page.display(), &found[0]));
                }
            }
        }
    }
    assert!(count > 100 && broken.is_empty(), "{broken:#?}");
}
