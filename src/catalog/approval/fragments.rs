//! Which files are only parts of pages. Served alone, one would escape the restrictions of its page.

use content::{Format, Marking, ParsedFile, Standing, Wanted, paths};
use std::collections::{BTreeMap, BTreeSet};

const FOLDERS: [&str; 6] =
    ["snippets", "includes", "partials", "fragments", "reusables", "transclusions"];

/// These may hold pages too, so only a file with no heading at all is a fragment there.
const VAGUER_FOLDERS: [&str; 7] =
    ["common", "shared", "reusable", "reuse", "snippet", "include", "partial"];

/// `find` gives the file that a page means by a name. `former` are those that were fragments: one
/// does not become an article because its page has gone.
pub fn fragments<'a>(
    files: impl Iterator<Item = (&'a str, &'a ParsedFile)> + Clone,
    find: impl Fn(&Wanted) -> Option<&'a str>,
    former: &'a BTreeSet<String>,
) -> BTreeSet<String> {
    // For each file that some page names, whether one of those pages is no draft.
    let mut named = BTreeMap::from_iter(former.iter().map(|file| (file.as_str(), true)));
    for (file, parsed) in files.clone().filter(|(_, parsed)| parsed.articles.len() <= 1) {
        let markings = || parsed.articles.iter().flat_map(|draft| &draft.markings);
        let included = markings().filter_map(|marking| match marking {
            Marking::Includes(partial) => Some(partial.as_str()),
            _ => None,
        });
        let mentioned = parsed.mentions.iter().filter_map(&find);
        for partial in included.chain(mentioned).filter(|partial| *partial != file) {
            *named.entry(partial).or_default() |=
                !markings().any(|one| matches!(one, Marking::Unapproved(_)));
        }
    }
    let is_fragment = |(file, parsed): &(&str, &ParsedFile)| {
        let is_in =
            |folders: &[&str]| paths::split(file).0.split('/').any(|name| folders.contains(&name));
        let is_stored_as_one = || is_in(&FOLDERS);
        match parsed.standing {
            Standing::Titled => named.contains_key(file) && is_stored_as_one(),
            // It may well be a page, which a draft must not be able to hide.
            Standing::Headed => named.get(file) == Some(&true) || is_stored_as_one(),
            Standing::Bare => {
                named.contains_key(file)
                    || is_stored_as_one()
                    || (is_in(&VAGUER_FOLDERS) && Format::of(file) == Some(Format::Markdown))
            }
        }
    };
    files.filter(is_fragment).map(|(file, _)| file.to_owned()).collect()
}
