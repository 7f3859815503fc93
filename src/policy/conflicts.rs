//! The rules between keys, and those between the policy and the files that it names.

use super::clients::ClientName;
use super::keys::{Keys, QueryLogging, Ranker, Sink};
use super::sources::SourceKind;
use super::views::{self, MAX_ROLE_VIEWS};
use crate::wire::name_of;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

/// A rule that is broken.
pub(super) struct Conflict {
    /// The key to blame, as in `clients.0`.
    pub key: String,
    pub remedy: String,
}

type Checked = Result<(), Conflict>;

fn refuse(is_wrong: bool, key: &str, remedy: &str) -> Checked {
    if is_wrong { Err(Conflict { key: key.to_owned(), remedy: remedy.to_owned() }) } else { Ok(()) }
}

pub(super) fn between_keys(keys: &Keys, sets_default_results: bool) -> Checked {
    let (limits, search, log) = (&keys.limits, &keys.search, &keys.log);
    refuse(
        keys.data.dir.as_os_str().is_empty(),
        "data.dir",
        "data.dir is empty; name the folder of the articles",
    )?;
    let names = keys.tools.profile.names();
    for tool in &keys.tools.allow {
        let own = names.tools().map(name_of).collect::<Vec<_>>().join(", ");
        let (name, profile) = (name_of(tool), name_of(keys.tools.profile));
        refuse(
            !names.tools().any(|own| own == *tool),
            "tools.allow",
            &format!(
                "the profile \"{profile}\" has no {name}; allow one of {own}, or set tools.profile"
            ),
        )?;
    }
    refuse(
        sets_default_results && limits.default_results.get() > limits.max_results.get(),
        "limits.default_results",
        "default_results is over max_results; lower it, or raise max_results",
    )?;
    let scores = search.listed_score.zip(search.grounded_score);
    refuse(
        scores.is_some_and(|(listed, grounded)| listed.get() > grounded.get()),
        "search.listed_score",
        "listed_score is over grounded_score; lower it to grounded_score or less",
    )?;
    refuse(
        search.ranker == Ranker::Hybrid && search.model.is_none(),
        "search.ranker",
        "this ranker needs search.model, and a build with the cargo feature `semantic`; \
         `supportkb model fetch` gets one and prints the line",
    )?;
    refuse(
        keys.http.hosts.is_empty(),
        "http.hosts",
        "http.hosts is empty; name the host that clients use",
    )?;
    refuse(
        !keys.http.proxies.is_empty() && !keys.http.allow_anonymous,
        "http.proxies",
        "http.proxies is only for callers without a token; remove it, or set allow_anonymous = true \
         to offer the public articles to everyone",
    )?;
    refuse(
        log.sink == Sink::File && log.path.is_none(),
        "log.sink",
        "this sink needs a file; add path = \"logs/mcp-calls.log\"",
    )?;
    refuse(
        log.dictionary.is_some() && log.query != QueryLogging::CatalogWords,
        "log.dictionary",
        "only query = \"catalog_words\" uses a dictionary; set that, or remove this line",
    )?;
    sources(keys)?;
    clients(keys)?;
    roles(keys)
}

fn sources(keys: &Keys) -> Checked {
    for (at, source) in keys.sources.iter().enumerate() {
        let key = format!("sources.{at}");
        refuse(
            keys.sources[..at].iter().any(|other| other.variable("") == source.variable("")),
            &key,
            "an earlier source has this name; give each its own",
        )?;
        refuse(
            source.kind == SourceKind::Confluence && source.audience.is_none(),
            &key,
            "Confluence does not say who may read a space; add an audience, such as \"staff\" or \"public\"",
        )?;
    }
    Ok(())
}

fn clients(keys: &Keys) -> Checked {
    for (at, client) in keys.clients.iter().enumerate() {
        let (key, mut earlier) = (format!("clients.{at}"), keys.clients[..at].iter());
        refuse(
            earlier.any(|other| {
                other.name == client.name || other.token_sha256 == client.token_sha256
            }),
            &key,
            "an earlier client has this name or this token; give each its own",
        )?;
        audiences(keys, &client.audiences, &key, "client")?;
    }
    Ok(())
}

fn roles(keys: &Keys) -> Checked {
    for (at, role) in keys.roles().iter().enumerate() {
        let key = format!("oauth.roles.{at}");
        let earlier = keys.roles()[..at].iter().map(|other| &other.name);
        let mut taken = earlier.chain(keys.clients.iter().map(|client| &client.name));
        refuse(
            taken.any(|name| *name == role.name)
                || role.name.as_str().contains(ClientName::BETWEEN_ROLES),
            &key,
            "the log could not tell this role from another caller; give it a name of its own, without +",
        )?;
        refuse(
            role.anyone && role.value.is_some(),
            &key,
            "this role is for anyone who signs in, so its value would be ignored; remove one of the two",
        )?;
        audiences(keys, &role.audiences, &key, "role")?;
        for tool in role.tools.iter().flatten() {
            let remedy = format!(
                "this role's tool {} is not in tools.allow; add it there, or remove it here",
                name_of(tool)
            );
            refuse(!keys.tools.allow.contains(tool), &key, &remedy)?;
        }
    }
    refuse(
        views::of(keys).is_none(),
        "oauth.roles",
        &format!(
            "these roles combine into over {MAX_ROLE_VIEWS} sets of audiences; use fewer audiences"
        ),
    )
}

fn audiences(keys: &Keys, own: &[String], key: &str, owner: &str) -> Checked {
    own.iter().try_for_each(|audience| {
        let remedy = format!(
            "this {owner}'s audience \"{audience}\" is not in data.audiences; add it there, or set \
             the {owner}'s audiences"
        );
        refuse(!keys.data.audiences.contains(audience), key, &remedy)
    })
}

/// The policy's paths, resolved.
pub(super) struct Files<'a> {
    pub policy: &'a Path,
    pub data: &'a Path,
    pub log: Option<&'a Path>,
    pub key: Option<&'a Path>,
    pub dictionary: Option<&'a Path>,
    pub jwks: Option<&'a Path>,
}

pub(super) fn between_files(files: &Files) -> Checked {
    let data = destination(files.data);
    let is_in_data =
        |path: Option<&Path>| path.is_some_and(|path| destination(path).starts_with(&data));
    refuse(
        is_in_data(files.key),
        "log.key_file",
        "the key would be served as data; move it out of data.dir",
    )?;
    refuse(
        is_in_data(files.dictionary),
        "log.dictionary",
        "the word list would be served as data; move it out of data.dir",
    )?;
    refuse(
        is_in_data(files.log),
        "log.path",
        "the log would be served as data; move it out of data.dir",
    )?;
    refuse(
        files.log.is_some_and(|log| log.is_symlink() && !log.exists()),
        "log.path",
        "this link leads nowhere yet, so the log could end up anywhere; name the file itself",
    )?;
    refuse(
        is_in_data(files.jwks),
        "oauth.jwks_file",
        "whoever writes articles could then sign anyone in; move it out of data.dir",
    )?;
    refuse(
        [Some(files.policy), files.key, files.jwks, files.dictionary]
            .into_iter()
            .any(|file| are_one(file, files.log)),
        "log.path",
        "events would be written into the policy, a key or the word list; give the log a file of its own",
    )?;
    refuse(
        [Some(files.policy), files.key].into_iter().any(|file| are_one(file, files.jwks)),
        "oauth.jwks_file",
        "the keys would replace the policy or log.key_file; give them a file of their own",
    )
}

/// Where a path will lead once its missing folders have been made.
fn destination(path: &Path) -> PathBuf {
    let start = std::env::current_dir().unwrap_or_default();
    path.components().fold(start, |mut reached, step| {
        match step {
            Component::ParentDir => drop(reached.pop()),
            _ => reached.push(step),
        }
        reached.canonicalize().unwrap_or(reached)
    })
}

fn are_one(left: Option<&Path>, right: Option<&Path>) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
    left.map(destination).zip(right.map(destination)).is_some_and(|(left, right)| {
        left == right || identity(&left).is_some_and(|own| Some(own) == identity(&right))
    })
}
