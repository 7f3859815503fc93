//! `supportkb init`: the shipped policy and sample data, which travel inside the executable.

use super::common::{Common, shell_word};
use super::site_url::{self, Proposal};
use super::{approve, check, open, publishing, pull, site_name};
use crate::catalog::UrlPattern;
use crate::policy::{Policy, Server, SourceUrl};
use crate::store::{self, LOCK_FILE};
use crate::terminal::{self, note};
use anyhow::{Context, Result, ensure};
use content::Format;
use include_dir::{Dir, include_dir};
use serde_json::json;

use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};

const POLICY: &str = include_str!("../../policy.toml");
const URL_EXAMPLE: &str = "# url = \"https://help.example.org/{path}\"  # gives each article a link; also {name}, {id}, {language}";
const NAMING: &str =
    "\n\nUnder [server] in the policy, check the name and say what the articles cover.";
static DATA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/data");

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write policy.toml and data/. A data/ that already has files is left as it is.
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Serve the help centre at this address: a page, a sitemap, an llms.txt, or a Zendesk help centre.
    #[arg(long, value_name = "URL", value_parser = |text: &str| SourceUrl::try_from(text.to_owned()))]
    from: Option<SourceUrl>,
    /// Be the child that reads the articles.
    #[arg(long, hide = true)]
    propose: bool,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    if arguments.propose {
        return terminal::print_json(&propose(&common.policy)).map(|()| ExitCode::SUCCESS);
    }
    let (policy, data) = (arguments.dir.join("policy.toml"), arguments.dir.join("data"));
    ensure!(
        policy.symlink_metadata().is_err(),
        "{} already exists; choose another folder, or move it away",
        policy.display()
    );
    // Samples must never be served among a team's own articles.
    let has_files = data.read_dir().is_ok_and(|mut files| files.next().is_some());
    let samples = !has_files && arguments.from.is_none();
    let has_documents = has_documents(&data, 0);
    let schema = super::policy::schema()?;
    let write = || -> std::io::Result<(Option<Proposal>, Server)> {
        std::fs::create_dir_all(&data)?;
        if samples {
            DATA.extract(&data)?;
            // It is there if one was built in the checkout.
            let _ = std::fs::remove_file(data.join(store::INDEX_FILE));
        }
        std::fs::write(policy.with_extension("schema.json"), &schema)?;

        let proposal = site_url::from_settings(&arguments.dir, &data)
            .or_else(|| has_files.then(|| from_articles(&policy))?);
        let source = arguments.from.as_ref().map(source_table).unwrap_or_default();
        let mut text = policy_text(proposal.as_ref(), samples) + &source;
        if let Some(generator) = site_url::generator(&arguments.dir, &data).filter(|_| has_files) {
            let line =
                format!("generator = {}  # whose rules links and anchors follow", json!(generator));
            text = text.replacen("\non_invalid", &format!("\n{line}\non_invalid"), 1);
        }
        if has_documents {
            text = text.replace("documents = false", "documents = true ");
        }
        let pattern = proposal.as_ref().map(|proposal| proposal.pattern.as_str());
        let server = match &arguments.from {
            Some(url) => site_name::of_site(url.get()),
            None if samples => Server::default(),
            None => site_name::of_folder(&arguments.dir, &data, pattern),
        };
        std::fs::write(&policy, with_server(&text, &server))?;
        Ok((proposal, server))
    };
    let (proposal, server) = write().with_context(|| {
        format!("cannot write in {}; choose another folder", arguments.dir.display())
    })?;

    if arguments.from.is_some() {
        return pull_and_check(policy, has_files, common);
    }
    let (wrote, question) = match samples {
        true => ("with sample articles in", "How do I download an invoice?"),
        false => ("for the articles already in", "YOUR QUESTION"),
    };
    let next =
        format!("supportkb-agent --policy {} --question \"{question}\"", shell_word(&policy)?);
    let link = proposal.as_ref().map_or(String::new(), |proposal| {
        format!("\n\nFor links, check this line in it:\n\n  {}", url_line(proposal, samples))
    });
    let naming = if samples { "" } else { NAMING };
    let lock = (!samples).then(|| first_lock(&policy, &data));
    let report = json!({ "lock": lock,
        "policy": policy.to_string_lossy(),
        "data": data.to_string_lossy(),
        "samples": samples,
        "server": server,
        "url": proposal.map(|proposal| proposal.pattern),
    });
    common.print(&report, |_| {
        let lock = lock.map_or(" ".to_owned(), |lock| format!("\n{lock}\n"));
        format!(
            "Wrote {}, {wrote} {}.{lock}Try:\n\n  {next}{link}{naming}",
            policy.display(),
            data.display()
        )
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Where the kernel cannot confine, the articles are not read and nothing is proposed.
fn from_articles(file: &Path) -> Option<Proposal> {
    let pattern: Option<UrlPattern> =
        publishing::ask_a_child(file, &["init", "--propose"], Stdio::null()).ok()?;
    Some(Proposal { pattern: pattern?, source: "the articles' own addresses", caveat: None })
}

/// The child's part. The policy is not written yet.
fn propose(file: &Path) -> Option<UrlPattern> {
    let policy = Policy::parse(policy_text(None, false).as_bytes(), file).ok()?;
    let versions = store::versions(&open::files(policy).ok()?, jiff::Timestamp::now());
    site_url::from_articles(versions.iter().map(|version| &*version.article))
}

/// What it says of the first lock. One that is there already is somebody's record, and is kept.
fn first_lock(policy: &Path, data: &Path) -> String {
    if data.join(LOCK_FILE).symlink_metadata().is_ok() {
        return format!(
            "{LOCK_FILE} is left as it is; `supportkb review` compares it with the articles."
        );
    }
    match Policy::load(policy).and_then(|policy| approve::approve(&policy, &[])) {
        Ok(outcome) => approve::summary(&outcome),
        Err(error) => {
            format!("Nothing is approved yet, since {error:#}. Run `supportkb approve --all`.")
        }
    }
}

fn has_documents(folder: &Path, depth: usize) -> bool {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).any(|entry| {
        let is_document =
            Format::of(&entry.file_name().to_string_lossy()).is_some_and(Format::is_document);
        is_document
            || (depth < 64
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
                && has_documents(&entry.path(), depth + 1))
    })
}

fn is_url_line(line: &str) -> bool {
    line.trim_start_matches("# ").starts_with("url =")
}

/// The shipped policy's own `url` is for the samples alone.
fn policy_text(proposal: Option<&Proposal>, samples: bool) -> String {
    let line = |line: &str| match proposal {
        Some(proposal) if is_url_line(line) => url_line(proposal, samples) + "\n",
        None if is_url_line(line) && !samples => format!("{URL_EXAMPLE}\n"),
        _ => format!("{line}\n"),
    };
    POLICY.lines().map(line).collect()
}

/// Each key that is proposed takes the place of its example.
fn with_server(policy: &str, server: &Server) -> String {
    let proposed = json!(server);
    let line = |line: &str| {
        let key = line.strip_prefix("# ").and_then(|example| example.split_once(" = "));
        match key.map(|(key, _)| (key, &proposed[key])) {
            Some((key, value)) if value.is_string() => format!("{key} = {value}\n"),
            _ => format!("{line}\n"),
        }
    };
    policy.lines().map(line).collect()
}

/// A pattern that would give false links today is written as a comment.
fn url_line(Proposal { pattern, source, caveat }: &Proposal, samples: bool) -> String {
    let line = format!("url = {}  # from {source}", json!(pattern));
    match caveat {
        _ if samples => format!("# {line}; for when dir holds that site's pages"),
        Some(caveat) => format!("# {line}; {caveat}"),
        None => line,
    }
}

fn source_table(url: &SourceUrl) -> String {
    let url = url.get();
    let is_zendesk = url.host_str().is_some_and(|host| host.ends_with(".zendesk.com"))
        || url.path().starts_with("/hc/");
    let kind = if is_zendesk && !url.path().contains('.') { "zendesk" } else { "website" };
    format!(
        "\n[[sources]]\n{:28}# `supportkb pull` keeps its articles in data/help/\nkind = \"{kind}\"\nurl = {}\n",
        "name = \"help\"",
        json!(url.as_str())
    )
}

/// The result is that of `check`, and the rest goes to stderr.
fn pull_and_check(file: PathBuf, has_files: bool, common: &Common) -> Result<ExitCode> {
    let (policy, flag) = (Policy::load(&file)?, format!("--policy {}", shell_word(&file)?));
    note(&format!("Wrote {}.", file.display()));
    if has_files {
        note(&first_lock(&file, &policy.data_dir()));
    }
    let pulled = pull::pull_all(&policy, &Vec::from_iter(&policy.sources))?;
    ensure!(
        pull::have_all_succeeded(&pulled),
        "correct its source if need be, then run `supportkb pull {flag}`"
    );
    pull::for_people(&pulled).lines().filter(|line| !line.starts_with("added")).for_each(note);
    check::run(&check::Arguments::default(), &Common { policy: file, json: common.json })?;
    note(&format!(
        "Try:\n\n  supportkb-agent {flag} \"YOUR QUESTION\"\n\nTo keep it fresh, run `supportkb pull {flag}`.{NAMING}"
    ));
    Ok(ExitCode::SUCCESS)
}
