//! Files that tools leave beside the real ones.

use content::text::pattern;
use regex::Regex;
use std::sync::LazyLock;

/// Dropbox, Nextcloud, ownCloud, Syncthing, Seafile, Obsidian, Google Drive and git.
static CONFLICT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\([^()]*(conflicted copy|copie en conflit|case conflict|sync conflict|sfconflict|",
        r"in konflikt stehende kopie|copia en conflicto)[^()]*\)|\[conflict\]|[._](sync-)?conflict-[0-9]{8}-|",
        r"(?-i:[._](BACKUP|BASE|LOCAL|REMOTE)[._][0-9]+\.)",
    ))
});
/// These are ordinary names too, so they count only beside the file that they would be a copy of.
static COPY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?:Copy of|Copie de) (.+)|(.+?)(?: \([0-9]{1,2}\)|(?: -)? (?:[Cc]opy|[Cc]opie)(?: [0-9]+| \([0-9]+\))?|",
        r"-(?:DESKTOP|LAPTOP)-[A-Z0-9]+(?:-[0-9]+)?|\.(?:bak|old|orig|backup|tmp)))(\.\w+)$",
    ))
});

pub fn is_a_tools_own(name: &str) -> bool {
    name.starts_with(['.', '~', '#'])
        || name.ends_with('~')
        || matches!(name, "__MACOSX" | "node_modules")
}

pub fn is_conflict_copy(name: &str) -> bool {
    name.contains(['(', '[', '_', '-']) && CONFLICT.is_match(name)
}

/// The name of the file that this one may be a copy of.
pub fn original_of(name: &str) -> Option<String> {
    // Most names cannot match, and a start then does without compiling the pattern.
    let may_be_one = name.contains([' ', '-']) || name.matches('.').count() > 1;
    let found = (may_be_one && COPY.is_match(name)).then(|| COPY.captures(name))??;
    Some([found.get(1).or(found.get(2))?.as_str(), &found[3]].concat())
}

/// By its path. A search index or a list for robots repeats the site's pages, or says nothing.
pub fn is_a_sites_own(file: &str) -> bool {
    static OWN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i-u)(^|/)((package(-lock)?|npm-shrinkwrap|composer|bower|[tj]sconfig[\w.-]*|([\w.-]+[.-])?manifest|openapi|swagger|",
            r"page-data|app-data|([\w-]+[.-])?(search|lunr|fuse)([._-]?(index|data|docs?|plus)[\w.-]*)|search)\.json|",
            r"(robots|llms(-full|-small)?|humans|security|(app-)?ads|requirements([-_](dev|docs?|tests?))?|cmakelists|ofl|[\w.-]+\.license)\.txt)$",
        ))
    });
    let is_a_copy =
        || file.split('/').any(|folder| matches!(folder, "_sources" | "_static" | "_next"));
    let may_be_one = file.ends_with(".txt") || file.ends_with(".json");
    may_be_one && (is_a_copy() || OWN.is_match(file))
}
