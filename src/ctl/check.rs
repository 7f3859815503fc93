//! `supportkb check`: the policy and the catalogue as the server sees them, every problem at once.

use super::common::{Common, verdict};
use super::{check_links, open};
use crate::audit::Dictionary;
use crate::catalog::{Approved, lint};
use crate::oauth::KeySet;
use crate::policy::{Policy, Source};
use crate::report::{STALE_DAYS, counted, is_stale};
use crate::sandbox::Use;
use crate::store::{self, FileCache};
use crate::wire::{Profile, name_of};
use anyhow::Result;
use content::text::{self, one_line};
use content::{Level, Problem};
use jiff::Timestamp;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Exit with 1 on a warning too.
    #[arg(long)]
    strict: bool,
    /// List the articles that are served. --json always does.
    #[arg(long)]
    list: bool,
    /// Instead, compare every link and anchor with the live site, or with the built one in this folder.
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["strict", "list"])]
    links: Option<Option<PathBuf>>,
    /// Be the child of --links.
    #[arg(long, hide = true)]
    print_links: bool,
}

#[derive(Serialize)]
struct Report {
    /// The file that was read.
    policy: String,
    policy_digest: String,
    served: usize,
    /// For a person's approval.
    waiting: usize,
    /// Why the server would not start, if it would not.
    refusal: Option<String>,
    problems: Vec<Told>,
    fields_left_out: BTreeSet<String>,
    articles_without_link: usize,
    /// What would give them one.
    link_remedy: Option<&'static str>,
    /// Source pages with text that only their published site has.
    pages_with_holes: usize,
    articles: Vec<Served>,
    sources: Vec<Age>,
}

#[derive(Serialize)]
struct Age {
    name: String,
    /// None where it never was.
    pulled: Option<String>,
    age_seconds: Option<i64>,
}

/// A problem, with the id or the title of what it withholds.
#[derive(Serialize)]
struct Told {
    level: Level,
    file: String,
    line: usize,
    message: String,
}

#[derive(Serialize)]
struct Served {
    id: String,
    title: String,
    source: String,
    url: Option<String>,
    language: Option<String>,
    /// The same for all the translations of one article.
    family: String,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let policy = Policy::load(&common.policy)?;
    if arguments.print_links {
        return check_links::print_links(policy).map(|()| ExitCode::SUCCESS);
    } else if let Some(built) = &arguments.links {
        return check_links::run(&policy, built.as_deref(), common);
    }
    let policy = Arc::new(policy);

    Dictionary::of(&policy)?;
    let model = store::model_files(&policy, false)?;
    let keys = policy.jwks_file().map(|path| (Use::Reading.open(&path), path));
    let (confined, parser) = open::confine(&policy, &policy.data_dir())?;
    let (file_cache, now) =
        (FileCache::load(policy.clone(), (&confined, parser))?, Timestamp::now());
    let catalog = file_cache.catalog(now)?;
    let refusal = catalog.check_servable(&policy).err();
    let mut problems = catalog.problems().to_vec();
    problems.extend(findings(catalog.articles(), &file_cache, now));
    problems.extend(store::verify_index(&file_cache, &catalog, model)?);
    if let Some((file, path)) = keys
        && let Err(error) = file.map_err(Into::into).and_then(KeySet::read)
    {
        let message = format!(
            "the server would not start on HTTP without these keys ({error:#}); run `supportkb jwks refresh`"
        );
        problems.push(Problem::new(Level::Fault, &path.to_string_lossy(), 1, message));
    }
    let age = |source: &Source| {
        let pulled = store::last_pull(confined.data(), source);
        Age {
            name: source.name.as_str().to_owned(),
            pulled: pulled.map(|time| time.to_string()),
            age_seconds: pulled.map(|time| now.as_second() - time.as_second()),
        }
    };
    let sources = Vec::from_iter(policy.sources.iter().map(age));
    let stale =
        policy.sources.iter().filter(|one| is_stale(store::last_pull(confined.data(), one), now));
    let remedy =
        format!("this source was not pulled in the last {STALE_DAYS} days; run `supportkb pull`");
    problems
        .extend(stale.map(|source| Problem::new(Level::Warning, source.name.as_str(), 1, &remedy)));
    let unlinked = Vec::from_iter(catalog.articles().iter().filter(|one| !one.has_link()));
    let link_remedy = (!unlinked.is_empty()).then_some(match policy.data.url {
        None => "set data.url, as in \"https://help.example.org/{path}\", or give each a `url`",
        Some(_) => "give each a web address as its `url`, or use {id} in data.url for rows",
    });
    let needs_links = policy.tools.profile == Profile::Connector;
    if let (true, Some(first), Some(remedy)) = (needs_links, unlinked.first(), link_remedy) {
        let (count, id) = (lack_links(unlinked.len()), first.id.as_str());
        let message = format!(
            "{count} ({id} is the first), and a hosted assistant cites only links; {remedy}"
        );
        problems.push(Problem::new(Level::Warning, &first.source, first.line, message));
    }
    problems.sort();
    problems.dedup();
    let told = |one: &Problem| Told {
        level: one.level,
        file: one.file.clone(),
        line: one.line,
        message: one.told(true),
    };
    let served = |article: &Approved| Served {
        id: article.id.as_str().to_owned(),
        title: article.title.clone(),
        source: article.source.clone(),
        url: article.url.clone(),
        language: article.language.clone(),
        family: article.family().to_owned(),
    };
    let report = Report {
        policy: policy.file().display().to_string(),
        policy_digest: policy.digest().to_owned(),
        served: catalog.articles().len(),
        waiting: catalog.waiting,
        refusal: refusal.and_then(|error| error.to_string().lines().next().map(str::to_owned)),
        problems: problems.iter().map(told).collect(),
        fields_left_out: catalog.left_out.clone(),
        articles_without_link: unlinked.len(),
        // The warning has it then.
        link_remedy: link_remedy.filter(|_| !needs_links),
        pages_with_holes: catalog.articles().iter().filter(|one| lint::has_holes(one)).count(),
        articles: catalog.articles().iter().map(served).collect(),
        sources,
    };
    common.print(&report, |report| for_people(report, arguments.list))?;
    let failing = if arguments.strict { Level::Warning } else { Level::Risk };
    Ok(verdict(
        report.refusal.is_none() && report.problems.iter().all(|problem| problem.level > failing),
    ))
}

fn findings(articles: &[Approved], file_cache: &FileCache, now: Timestamp) -> Vec<Problem> {
    let mut by_file: Vec<&Approved> = articles.iter().collect();
    by_file.sort_by_key(|article| (&article.source, article.line));
    let mut problems = Vec::new();
    for neighbours in by_file.chunk_by(|left, right| left.source == right.source) {
        let source = std::cell::LazyCell::new(|| {
            file_cache.text_of(&neighbours[0].source).unwrap_or_default()
        });
        let lines = std::cell::LazyCell::new(|| source.lines().collect::<Vec<_>>());
        for (at, article) in neighbours.iter().enumerate() {
            let end = neighbours.get(at + 1).map_or(usize::MAX, |next| next.line);
            for finding in lint::findings(article, now.as_second()) {
                let line = finding.evidence.and_then(|evidence| {
                    let own = (article.line..end).zip(lines.iter().skip(article.line - 1));
                    own.into_iter().find(|(_, text)| text.contains(&evidence)).map(|(line, _)| line)
                });
                problems.push(Problem::new(
                    finding.level,
                    &article.source,
                    line.unwrap_or(article.line),
                    finding.message,
                ));
            }
        }
    }
    problems.extend(lint::near_duplicates(articles).into_iter().map(|(article, twin)| {
        let [id, other] = [article, twin].map(|one| one.id.as_str());
        let message = format!(
            "{id} is a near-duplicate of {other} ({}:{}); keep one, or make them differ",
            twin.source, twin.line
        );
        Problem::new(Level::Warning, &article.source, article.line, message)
    }));
    problems
}

fn lack_links(count: usize) -> String {
    format!("{} no link", counted(count as u64, "article has", "articles have"))
}

/// Many files that are ignored for one reason take one line.
fn problem_lines(problems: &[Told]) -> Vec<String> {
    const MAX_LISTED: usize = 3;
    let mut counts = BTreeMap::<&str, usize>::new();
    for problem in problems.iter().filter(|problem| problem.level == Level::Ignored) {
        *counts.entry(&problem.message).or_default() += 1;
    }
    let mut lines = Vec::new();
    for Told { level, file, line, message } in problems {
        let more = match counts.get_mut(&**message).filter(|_| *level == Level::Ignored) {
            Some(0) => continue,
            Some(count) if *count > MAX_LISTED => {
                format!(" ({} more like it; --json lists them)", std::mem::take(count) - 1)
            }
            _ => String::new(),
        };
        lines.push(
            format!("{}: {file}:{line}: {message}{more}", name_of(level)).replace('\n', "\\n"),
        );
    }
    lines
}

fn for_people(report: &Report, list: bool) -> String {
    let served = report.articles.iter().filter(|_| list);
    let mut lines: Vec<String> =
        served.map(|one| format!("served: {}: {}", one.id, one_line(&one.title, 200))).collect();
    lines.extend(problem_lines(&report.problems));
    if !report.fields_left_out.is_empty() {
        let names: Vec<String> =
            report.fields_left_out.iter().map(|name| one_line(name, 40)).collect();
        let names = names.join(", ");
        lines.push(format!(
            "Fields left out, unless data.extra_fields names them: {}",
            text::whole_words(&names, 4000)
        ));
    }
    lines.extend(
        report
            .link_remedy
            .map(|remedy| format!("{}; {remedy}.", lack_links(report.articles_without_link))),
    );
    lines.extend(report.sources.iter().filter_map(|Age { name, pulled, age_seconds }| {
        let age = match (*age_seconds)? / 3600 {
            ..=0 => "less than an hour".to_owned(),
            hours => counted(hours as u64, "hour", "hours"),
        };
        Some(format!("The source {name} was last pulled {age} ago, at {}.", pulled.as_ref()?))
    }));
    if report.pages_with_holes > 0 {
        let pages = counted(report.pages_with_holes as u64, "page lacks", "pages lack");
        lines.push(format!(
            "{pages} text that only the published site has; `supportkb pull` fetches that site."
        ));
    }
    if report.waiting > 0 {
        let waiting = counted(report.waiting as u64, "article waits", "articles wait");
        lines.push(format!("{waiting} for approval; run `supportkb review`."));
    }
    let count = |level| report.problems.iter().filter(|problem| problem.level == level).count();
    let [faults, risks, warnings, withheld, ignored] =
        [Level::Fault, Level::Risk, Level::Warning, Level::Withheld, Level::Ignored].map(count);
    lines.push(format!("Policy: {}", one_line(&report.policy, usize::MAX)));
    lines.push(format!(
        "The policy is valid. {} served; {withheld} withheld as unapproved, {faults} faulty, \
         {ignored} ignored; {}, {}.",
        counted(report.served as u64, "article is", "articles are"),
        counted(risks as u64, "risk", "risks"),
        counted(warnings as u64, "warning", "warnings"),
    ));
    lines.extend(
        report.refusal.iter().map(|refusal| format!("The server would not start: {refusal}")),
    );
    lines.join("\n")
}
