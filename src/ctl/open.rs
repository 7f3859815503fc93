//! What the commands that read articles share: they confine themselves first, as the server does.

use crate::measure::questions::{Question, Unparsed};
use crate::neural::Files;
use crate::policy::Policy;
use crate::report::counted;
use crate::sandbox::{self, Confined, Grants};
use crate::service::AudienceView;
use crate::store::{self, FileCache, Opened, Parser};
use crate::terminal::note;
use anyhow::{Context, Result, ensure};
use content::Level;
use content::text::{one_line, words};
use std::fs::File;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

pub fn confine(policy: &Policy, folder: &Path) -> Result<(Confined, Parser)> {
    let parser = Parser::start(policy)?;
    let confined = sandbox::enter(folder, policy.sandbox.mode, &Grants::default())?;
    confined.enforcement().not_enforced.iter().for_each(|gap| note(&format!("warning: {gap}")));
    Ok((confined, parser))
}

/// Every file, read afresh.
pub fn files(policy: Policy) -> Result<FileCache> {
    let (confined, parser) = confine(&policy, &policy.data_dir())?;
    Ok(FileCache::load(Arc::new(policy), (&confined, parser))?)
}

/// The articles that a server would serve now. `with_model` loads it whatever the policy's ranker.
pub fn view(policy: Policy, with_model: bool) -> Result<AudienceView> {
    let model = store::model_files(&policy, with_model)?;
    let (confined, parser) = confine(&policy, &policy.data_dir())?;
    view_in(Arc::new(policy), (&confined, parser), model)
}

pub fn view_in(
    policy: Arc<Policy>,
    (confined, parser): (&Confined, Parser),
    model: Option<Files>,
) -> Result<AudienceView> {
    let listing = store::list(confined, &policy)?;
    let (file_cache, mut segment_cache) =
        Opened::new(policy.clone(), (confined, parser), listing, model)?.load()?;
    let catalog = file_cache.catalog(jiff::Timestamp::now())?;
    catalog.check_servable(&policy)?;
    file_cache.index_problem.iter().for_each(|problem| note(&format!("warning: {problem}")));
    if let count @ 1.. = catalog.count(Level::Fault) {
        note(&format!("warning: {}; `supportkb check` says why", faulty(count)));
    }
    let mut told = segment_cache.meanings.is_none();
    segment_cache.cover(catalog.articles(), &mut |done, total| {
        if done > 0 && total > 100 && !std::mem::replace(&mut told, true) {
            note(&format!("Embedding {total} texts; `supportkb index` would keep them."));
        }
        ControlFlow::Continue(())
    })?;
    AudienceView::new(policy, &catalog.by_audience()[0], &segment_cache)
}

/// The questions to measure by, and the lines of those that are among the phrasings, which prove nothing.
/// It warns of each question that no server could get right.
pub fn questions(file: &Unparsed, view: &AudienceView) -> Result<(Vec<Question>, Vec<usize>)> {
    let is_id = |id: &str| matches!(view.article(id), Ok(Some(_)));
    let questions = file.parse(view.policy.data.encoding.0, is_id)?;
    for Question { line, text, relevant, .. } in &questions {
        for id in relevant.iter().filter(|id| !is_id(id)) {
            let id = one_line(id, 80);
            note(&format!(
                "warning: line {line} names {id}, which is not a served article, so it \
                 counts as missed; correct the id"
            ));
        }
        if text.chars().count() > view.policy.limits.max_query_chars.get() {
            note(&format!(
                "warning: line {line} is over limits.max_query_chars, so it counts as unanswered"
            ));
        }
    }
    let mut phrasings = rustc_hash::FxHashSet::default();
    for article in view.searcher().articles.iter() {
        phrasings.extend(article?.phrasings().map(|(text, _)| words::plain(text)));
    }
    let (copied, fresh): (Vec<_>, Vec<_>) =
        questions.into_iter().partition(|one| phrasings.contains(&words::plain(&one.text)));
    ensure!(
        !fresh.is_empty(),
        "every question is also among the articles' phrasings, so none proves anything; add questions that are not"
    );
    if !copied.is_empty() {
        note(&format!(
            "{} set apart, since a question that is among the articles' phrasings proves nothing.",
            counted(copied.len() as u64, "question is", "questions are")
        ));
    }
    Ok((fresh, copied.iter().map(|one| one.line).collect()))
}

/// It has to be opened before confining. The ending keeps a slip from emptying another file.
pub fn output_file(path: Option<&Path>, format: &str) -> Result<Option<File>> {
    let create = |path: &Path| {
        ensure!(
            path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(format)),
            "--{format} needs a name that ends in .{format}"
        );
        File::create(path)
            .with_context(|| format!("cannot write {}; choose another file", path.display()))
    };
    path.map(create).transpose()
}

/// A share, written as 0.3, 30 or 30%.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let (number, percent) = text.strip_suffix('%').map_or((text, false), |number| (number, true));
    match number.trim().replace(',', ".").parse::<f64>() {
        _ if text == "1" => Err("1 is ambiguous; write 1% or 100%"),
        Ok(share) if !percent && (0.0..=1.0).contains(&share) => Ok(share),
        Ok(percent) if (0.0..=100.0).contains(&percent) => Ok(percent / 100.0),
        _ => Err("expected a share such as 0.3 or 30%"),
    }
}

pub fn faulty(count: usize) -> String {
    counted(count as u64, "faulty article or file is", "faulty articles or files are") + " withheld"
}
