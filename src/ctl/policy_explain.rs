//! `supportkb policy explain`: what a server with this policy may do, in plain words.

use super::common::Common;
use super::policy_terms::{PUBLIC_OFFER, effective, query_trace};
use super::policy_warnings::warnings;
use crate::catalog::{LockMode, UrlPattern};
use crate::policy::{Limits, Line, OAuth, OnInvalid, Policy, Sink};
use crate::sandbox::Mode;
use crate::search::Scoring;
use crate::wire::{Operation, Prompt, Resource, name_of};
use anyhow::Result;
use content::text::one_line;
use serde_json::{Map, Value, json};
use std::path::Path;
use std::process::ExitCode;

pub fn run(policy: &Policy, common: &Common) -> Result<ExitCode> {
    let warnings = warnings(policy);
    let sections = [
        ("What it can read", reading(policy)),
        ("What `supportkb pull` fetches", pulling(policy)),
        ("What a client can do", offering(policy)),
        ("Bounds", bounds(policy)),
        ("When it answers", answering(policy)),
        ("What the agent sends to a language model", sending(policy)),
        ("Who can call", callers(policy)),
        ("What is logged", logging(policy)),
    ];
    let statements: Map<String, Value> =
        sections.iter().map(|(title, lines)| ((*title).to_owned(), json!(lines))).collect();
    let report = json!({ "digest": policy.digest(), "effective": effective(policy), "statements": statements, "warnings": warnings });
    common.print(&report, |_| {
        let block = |(title, lines): &(&str, Vec<String>)| {
            format!(
                "\n\n{title}{}",
                lines
                    .iter()
                    .map(|line| format!("\n- {}", one_line(line, usize::MAX)))
                    .collect::<String>()
            )
        };
        let last = if warnings.is_empty() {
            "\n\nNo risky choice was found.".to_owned()
        } else {
            block(&("Warnings", warnings.clone()))
        };
        format!(
            "{}\n{}{}{last}",
            policy.file().display(),
            policy.digest(),
            sections.iter().map(block).collect::<String>()
        )
    })?;
    Ok(ExitCode::SUCCESS)
}

fn listed(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}

fn real(path: &Path) -> String {
    path.canonicalize().as_deref().unwrap_or(path).display().to_string()
}

fn reading(policy: &Policy) -> Vec<String> {
    let data = &policy.data;
    let columns =
        data.columns.iter().map(|(field, name)| format!("\"{name}\" as {}", name_of(field)));
    let opened = [policy.file().to_owned()]
        .into_iter()
        .chain(policy.key_file())
        .chain(policy.dictionary())
        .chain(policy.search.model.iter().map(|model| policy.resolve(model)))
        .map(|path| real(&path));
    vec![
        format!(
            "Once confined, only {}. It cannot write there, run a program or open a connection.",
            real(&policy.data_dir())
        ),
        format!("Before confining, it opens: {}.", listed(opened)),
        format!(
            "Files that a separate process opens again for it, when they are replaced: {}.",
            listed(policy.log_file().into_iter().chain(policy.jwks_file()).map(|path| real(&path)))
        ),
        match policy.sandbox.mode {
            Mode::Required => "Where the kernel cannot enforce that, it refuses to start.",
            Mode::BestEffort => {
                "Where the kernel cannot enforce that, it serves anyway and logs the gap."
            }
        }
        .to_owned(),
        format!(
            "It serves approved articles for these audiences: {}. An article that names none \
         is public.",
            listed(&data.audiences)
        ),
        match data.lock {
LockMode::Off => "data.lock is off: an article needs no entry in approved.lock.",
LockMode::Articles => "An article is served only if approved.lock lists it, for no fewer readers than it \
                has now. Edits to a listed article go live.",
LockMode::Text => "An article is served only if approved.lock lists it, for no fewer readers than it \
                has now, with the digest of its very text.",
}.to_owned(),
"An article that may be private, such as one in a folder called drafts, is withheld until a person \
         approves it by name.".to_owned(),
format!( "An article that says nothing of approval is {}. Left out by data.exclude: {}.",
            match data.lock { _ if data.require_approval => "withheld", LockMode::Off => "served", _ => "served once the lock lists it", },
            listed(&data.exclude.lines)
        ),
        format!(
            "PDF and Word files are {}. Placeholders that it fills in pages: {}.",
            if data.documents { "read" } else { "left out" },
            listed(data.settings().variables.keys())
        ),
        "The articles' files are parsed in a separate worker, which can open none, within limits on time and memory.".to_owned(),
        format!(
            "Beside the known fields, it searches and serves: {}. Columns read as fields: {}.",
            listed(&data.extra_fields),
            listed(columns)
        ),
        format!(
            "Text without a byte order mark is {}. A date such as 01/02/2027 is {}.",
            data.encoding.0.name(),
            data.date_order
                .map_or("refused".to_owned(), |order| format!("read {}", name_of(order)))
        ),
        match data.url.as_ref().map(UrlPattern::as_str) {
            Some(url) => format!("An article with no link of its own links to {url} (data.url)."),
            None => "An article has a link only if it states one: data.url is not set.".to_owned(),
        },
        match data.generator.map(name_of) {
            Some(name) => format!("Where no file names a site generator, links follow \"{name}\" (data.generator)."),
            None => "Links follow the site generator that a file names, if any.".to_owned(),
        },
        match data.on_invalid {
            OnInvalid::Skip => {
                "A faulty article or file is withheld and logged, and the rest is served."
            }
            OnInvalid::Refuse => {
                "A faulty article or file stops it from starting. One that appears later is \
             withheld and logged."
            }
        }
        .to_owned(),
    ]
}

fn pulling(policy: &Policy) -> Vec<String> {
    let sources = policy.sources.iter().map(|source| format!("Source {}: the {} at {}, for {}, less these paths: {}. It fails past {} pages, {} MiB or {} minutes.", source.name.as_str(), name_of(source.kind), source.url.get(), source.audience.as_deref().unwrap_or("public"), listed(&source.exclude.lines), source.max_pages, source.max_mebibytes, source.max_minutes));
    let approval = match policy.data.lock {
        _ if policy.sources.is_empty() => "Nothing: the policy has no source.",
        LockMode::Text => "What is pulled waits for approval, as any file does.",
        _ => {
            "What a source shows to anonymous readers is served with no other approval, so whoever publishes \
              there decides what is served."
        }
    };
    sources.chain([approval.to_owned()]).collect()
}

fn offering(policy: &Policy) -> Vec<String> {
    let names = policy.tools.profile.names();
    let tools = policy.tools.allow.iter().map(|tool| {
        let effect = match tool.operation() {
            Operation::Search | Operation::SearchText => {
                "search the articles, and see a passage of each hit"
            }
            Operation::Read | Operation::ReadText | Operation::Fetch => {
                "read a whole article by its id"
            }
            Operation::Cite => {
                "check that a quote is in an article, and see the sentences around it"
            }
            Operation::Feedback => {
                "log that an answer helped, or was wrong, incomplete or outdated, with no free text"
            }
            Operation::EditDraft => "edit a private copy in memory, on stdio only",
            Operation::CreateDraft => "start a private draft in memory, on stdio only",
        };
        format!("Tool {}: {effect}.", name_of(tool))
    });
    let resources = policy.resources.allow.iter().map(|resource| match resource {
        Resource::Catalog => {
            format!("Resource {}: list every article that it may see.", names.catalog)
        }
        Resource::Article => format!(
            "Resource {}: read a whole article, and list ids by completion.",
            names.article_template()
        ),
        Resource::Stats => {
            format!("Resource {}: count documents and words, and name the longest.", names.stats)
        }
    });
    let prompts = policy.prompts.allow.iter().map(|prompt| match prompt {
        Prompt::Answer => "Prompt answer: search, and see the grounded section.".to_owned(),
        Prompt::Format => {
            "Prompt format: read a whole article, and list ids by completion.".to_owned()
        }
    });
    let server = &policy.server;
    let told =
        [server.name.as_ref().map(Line::as_str), server.description.as_ref().map(Line::as_str)];
    let told = told.into_iter().zip(["name", "description"]).filter_map(|(text, key)| {
        Some(format!("It is told the server's {key}: \"{}\" (server.{key}).", text?))
    });
    told.chain(tools)
        .chain(resources)
        .chain(prompts)
        .chain(["No other tool, resource or prompt is listed or callable.".to_owned()])
        .collect()
}

fn bounds(policy: &Policy) -> Vec<String> {
    let Limits {
        max_query_chars,
        default_results,
        max_results,
        max_request_bytes,
        max_reply_bytes,
        calls_per_minute,
        max_draft_bytes,
    } = &policy.limits;
    vec![
        format!("A query has at most {max_query_chars} characters."),
        format!(
            "A search lists {} hits by default, and at most {max_results}.",
            default_results.get().min(max_results.get())
        ),
        format!("A request has at most {max_request_bytes} bytes, and a reply {max_reply_bytes}."),
        format!("A client makes at most {calls_per_minute} calls in any minute."),
        format!(
            "Where drafts are allowed, a connection holds at most {max_draft_bytes} bytes of them."
        ),
    ]
}

fn answering(policy: &Policy) -> Vec<String> {
    let (search, thresholds) =
        (&policy.search, Scoring::defaults_of(policy).under(policy).thresholds);
    vec![
        format!(
            "The ranker is {}. A hit is listed from a score of {}, and the first is \
             grounded from {}.",
            name_of(search.ranker),
            thresholds.listed,
            thresholds.grounded
        ),
        format!(
            "A person must approve answers from articles tagged: {}.",
            listed(&search.review_tags)
        ),
        format!(
            "Synonyms: {}.",
            listed(search.synonyms.iter().map(|group| group.as_ref().join(" = ")))
        ),
        format!(
            "The language of an article that names none is {}.",
            search.language.map_or("guessed", |language| language.name())
        ),
    ]
}

fn sending(policy: &Policy) -> Vec<String> {
    let planning = "the question and the id of a grounded article, but no article's text, \
                    unless a person types /format in the chat";
    let modes = match policy.tools.cite().map(name_of) {
        Some(cite) => format!(
            "With --llm-url, since {cite} is allowed: the question, the hits with their passages, and \
             each article that the model reads. With --llm-mode pick: the question and the passages \
             of one search. With --llm-mode plan: {planning}."
        ),
        None => format!("With --llm-url, since citing is not allowed: {planning}."),
    };
    vec![
        "Without --llm-url: nothing. The server itself never calls a model's endpoint.".to_owned(),
        modes,
        "With --compose, also the text that it answers from.".to_owned(),
    ]
}

fn callers(policy: &Policy) -> Vec<String> {
    let http = &policy.http;
    let mut lines = vec![
        "On stdio: whoever starts the server or can open its socket, with all of its audiences."
            .to_owned(),
    ];
    lines.extend(policy.clients.iter().map(|client| {
        let quota = policy.quota_of(client);
        let end = client.expires.map(|day| format!(" Its last day is {}.", String::from(day))).unwrap_or_default();
        format!(
            "Over HTTP: {}, with its token, for {}, at {quota} calls a minute on each replica.{end}",
            client.name.as_str(),
            listed(&client.audiences)
        )
    }));
    lines.extend(policy.oauth.iter().flat_map(|oauth| signing_in(policy, oauth)));
    lines.extend(http.allow_anonymous.then(|| without_token(policy)));
    lines.push(match lines.len() {
        1 => "Over HTTP: nobody.".to_owned(),
        _ => format!(
            "HTTP accepts the hosts {}, and the origins {}. It holds at most {} \
             connections, and waits {} s for a slow client. /health needs no token, and /metrics {}.",
            listed(policy.hosts()),
            listed(&http.origins),
            http.max_connections,
            http.timeout_seconds,
            if http.metrics { "gives counts without one" } else { "is off" }
        ),
    });
    lines
}

fn without_token(policy: &Policy) -> String {
    if !policy.http.is_public() {
        return "Over HTTP, on loopback: anyone, for public.".to_owned();
    }
    format!(
        "Over HTTP: {PUBLIC_OFFER}, at {} calls a minute for each address on each replica. Only these \
         proxies may state a caller's address, which is never logged: {}.",
        policy.limits.calls_per_minute,
        listed(policy.http.proxies.iter().copied().map(String::from))
    )
}

fn signing_in(policy: &Policy, oauth: &OAuth) -> Vec<String> {
    let client =
        oauth.named_client().map_or("", |_| " (as its aud, or its client_id if it has no aud)");
    let tokens = format!(
        "Over HTTP: whoever has an unexpired token from {} for {}{client}, signed with a key in {}, at {} \
         calls a minute each on each replica. Its claim \"{}\" gives roles, and with none it gets nothing.",
        oauth.issuer.as_str(),
        oauth.token_audience(),
        real(&policy.resolve(&oauth.jwks_file)),
        policy.limits.calls_per_minute,
        oauth.claim
    );
    let roles = oauth.roles.iter().map(|role| {
        let offer = match &role.tools {
            Some(tools) => format!("only these tools: {}", listed(tools.iter().map(name_of))),
            None => "every tool, resource and prompt above".to_owned(),
        };
        let holders = match role.anyone {
            true => "anyone who has such a token".to_owned(),
            false => format!("the value \"{}\"", role.value()),
        };
        format!(
            "Role {}, for {holders}: {}, with {offer}.",
            role.name.as_str(),
            listed(&role.audiences)
        )
    });
    [tokens].into_iter().chain(roles).collect()
}

fn logging(policy: &Policy) -> Vec<String> {
    let log = &policy.log;
    let sink = match (log.sink, &log.path) {
        (Sink::File, Some(path)) => {
            format!("the file {}, with mode 0600", real(&policy.resolve(path)))
        }
        (Sink::Auto, _) => {
            "journald where it runs, else stderr or, for an agent that prints text on a terminal, \
             its user's supportkb/events.log"
                .to_owned()
        }
        (other, _) => name_of(other),
    };
    let lifetime = if log.key_file.is_some() {
        "with the key in log.key_file"
    } else {
        "with a new key at each start"
    };
    vec![
        format!("Events go to {sink}. While that fails, calls are refused."),
        "Of each call: time, run_id, seq, client, method, tool, resource or prompt, \
         outcome, article_ids with their digests, score, second_score and duration_us. Of a quote, never \
         its text, but the section_id. Of a person who signs in, a keyed hash (subject). Of a \
         refused token, the cause."
            .to_owned(),
        "Of each run: the version, the policy's digest, what the kernel enforces, its \
         address, counts of articles, and each faulty file."
            .to_owned(),
        format!("Of a query, never its text, but: {}.", query_trace(log)),
        format!("The hash, if there is one, is made {lifetime}."),
        format!(
            "Removed from a query first: {}.",
            listed(log.redact.iter().map(|rule| &rule.name))
        ),
    ]
}
