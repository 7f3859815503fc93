//! The risky choices in a policy.

use crate::catalog::LockMode;
use crate::policy::{Limits, Policy, QueryLogging, Ranker, Sink};
use crate::sandbox::Mode;
use crate::search::Scoring;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub fn warnings(policy: &Policy) -> Vec<String> {
    let (log, search, limits, usual) =
        (&policy.log, &policy.search, &policy.limits, Limits::default());
    let data = policy.data_dir().canonicalize().ok();
    let holds_policy = data
        .as_ref()
        .zip(policy.file().canonicalize().ok())
        .is_some_and(|(data, file)| file.starts_with(data));
    let has_mode = |path: Option<&Path>, bits: u32| {
        path.and_then(|path| path.metadata().ok()).is_some_and(|found| found.mode() & bits != 0)
    };
    let quotas = policy
        .clients
        .iter()
        .filter_map(|client| client.calls_per_minute)
        .chain([limits.calls_per_minute]);
    let is_high = |bound: usize, usual: usize| bound > 10 * usual;
    let risks = [
        (
            policy.data.lock == LockMode::Off && !policy.data.require_approval,
            "data.lock is off: any file that lands in data.dir is served unless it is marked or doubted. \
             Run `supportkb approve --all`, and set lock = \"articles\".",
        ),
        (
            policy.sandbox.mode == Mode::BestEffort,
            "sandbox.mode is best-effort: the server may run unconfined.",
        ),
        (
            log.path.is_some() && policy.log_file().is_none(),
            "log.path is not used, since log.sink is not \"file\".",
        ),
        (data.is_none(), "data.dir does not exist here: the server would not start."),
        (
            holds_policy,
            "data.dir holds the policy itself, so it is probably too wide: all that it \
             holds can be read.",
        ),
        (
            has_mode(data.as_deref(), 0o002) || has_mode(Some(policy.file()), 0o002),
            "Any user of this host can change data.dir or the policy.",
        ),
        (
            policy.data.audiences.iter().any(|audience| audience != "public"),
            "data.audiences is not only public, and every client on stdio sees all of it.",
        ),
        (
            !policy.data.extra_fields.is_empty(),
            "data.extra_fields are served: check that none is internal.",
        ),
        (
            policy.tools.allow.iter().any(|tool| tool.operation().is_draft()),
            "Draft tools are allowed: a model can propose text, which a person must review \
             before applying.",
        ),
        (
            search.ranker == Ranker::Overlap,
            "The overlap ranker grounds any shared word, and is wrong more often than right.",
        ),
        (
            search.grounded_score.is_some_and(|score| {
                score.get() < Scoring::defaults_of(policy).thresholds.grounded
            }),
            "search.grounded_score is under its default: more answers will be wrong.",
        ),
        (
            log.query == QueryLogging::Keywords,
            "log.query is keywords: names can survive in the log.",
        ),
        (
            log.query == QueryLogging::CatalogWords
                && policy.data.audiences.iter().any(|audience| audience != "public"),
            "log.query is catalog_words: whoever reads the log sees single words of articles that are not public.",
        ),
        (
            log.dictionary.is_some(),
            "log.dictionary is set: most words of a question reach the log, and so can a name that is also a word.",
        ),
        (
            has_mode(policy.dictionary().as_deref(), 0o002),
            "Any user of this host can add names to log.dictionary, and so have them logged.",
        ),
        (
            log.query > QueryLogging::Omit && log.redact.is_empty(),
            "There is no redaction rule: addresses and numbers in a query reach its trace.",
        ),
        (
            log.sink == Sink::Stderr,
            "log.sink is stderr: the program that starts the server decides whether the \
             log is kept.",
        ),
        (
            log.sink == Sink::File
                && log.path.iter().any(|path| {
                    policy.resolve(path).metadata().is_ok_and(|found| !found.is_file())
                }),
            "log.path is not a regular file: the events may be kept nowhere.",
        ),
        (
            log.key_file.is_some(),
            "Whoever has log.key_file and the log can test a guess at a question.",
        ),
        (
            has_mode(policy.key_file().as_deref(), 0o004),
            "Any user of this host can read log.key_file.",
        ),
        (
            policy.http.is_public(),
            "http.proxies makes this a public help centre: anyone can read and copy every article \
             that names no audience, or names public.",
        ),
        (
            policy
                .roles()
                .iter()
                .any(|role| role.anyone && role.audiences.iter().any(|one| one != "public")),
            "A role for anyone reads articles that are not public: check who can get an account \
             at the provider.",
        ),
        (
            policy.http.allow_anonymous && !policy.http.is_public(),
            "http.allow_anonymous lets in any process of this host without a token, and \
             anyone behind a local proxy.",
        ),
        (
            policy
                .clients
                .iter()
                .filter_map(|client| client.expires)
                .any(|day| day.end() <= jiff::Timestamp::now()),
            "A client's token has expired, so that client is refused.",
        ),
        (
            policy
                .jwks_file()
                .is_some_and(|file| has_mode(Some(&file), 0o002) || has_mode(file.parent(), 0o002)),
            "Any user of this host can replace oauth.jwks_file, and so sign in as anyone.",
        ),
        (
            policy.oauth.is_some() && log.key_file.is_none(),
            "Without log.key_file, a person's hash changes at each restart and differs between replicas.",
        ),
        (!policy.http.origins.is_empty(), "http.origins lets web pages call the server."),
        (
            policy.http.origins.iter().any(|origin| {
                origin.contains('*') || !(origin.contains("://") || origin == "null")
            }),
            "An entry of http.origins matches no page; write each in full, as \"https://app.example.org\".",
        ),
        (
            quotas.into_iter().any(|quota| is_high(quota.get(), usual.calls_per_minute.get())),
            "calls_per_minute is over ten times its default: the catalogue can be copied quickly.",
        ),
        (
            is_high(limits.max_query_chars.get(), usual.max_query_chars.get())
                || is_high(limits.max_request_bytes.get(), usual.max_request_bytes.get()),
            "A bound on requests is over ten times its default: one call can hold the server up.",
        ),
        (
            is_high(limits.max_results.get(), usual.max_results.get())
                || is_high(limits.max_reply_bytes.get(), usual.max_reply_bytes.get()),
            "A bound on replies is over ten times its default: hosts may refuse them.",
        ),
    ];
    risks
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, warning)| warning.to_owned())
        .collect()
}
