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
