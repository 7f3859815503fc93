//! What a model is told: the instructions, and what it may call, read and ask for.

use crate::policy::{Access, Policy};
use crate::service::{IN_NOTES, coverage};
use crate::wire::{
    CiteArguments, CiteReply, CreateArguments, DraftReply, EditArguments, FeedbackArguments,
    FeedbackReply, FetchArguments, Fetched, Operation, Prompt, QueryArguments, ReadArguments,
    ReadReply, Resource, Results, SearchArguments, SearchReply, TextPage, Tool, name_of,
};
use content::text::MIN_QUOTE_CHARS;
use rmcp::model::{
    self, Implementation, JsonObject, PromptArgument, ResourceTemplate, ServerCapabilities,
    ToolAnnotations,
};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use std::sync::Arc;

/// Programs know the server by `name`, and people by `title`.
pub fn server_info(policy: &Policy) -> Implementation {
    let mut info = Implementation::new("supportkb", env!("CARGO_PKG_VERSION"));
    info.title = policy.server.name.as_ref().map(|name| name.as_str().to_owned());
    info
}

pub fn capabilities(access: &Access) -> ServerCapabilities {
    let (resources, prompts) = (access.resources(), access.prompts());
    let mut all = ServerCapabilities::builder()
        .enable_tools()
        .enable_prompts()
        .enable_completions()
        .enable_resources()
        .enable_resources_subscribe()
        .enable_resources_list_changed()
        .build();
    all.resources.take_if(|_| resources.is_empty());
    all.prompts.take_if(|_| prompts.is_empty());
    all.completions
        .take_if(|_| !resources.contains(&Resource::Article) && !prompts.contains(&Prompt::Format));
    all
}

pub fn templates(policy: &Policy, access: &Access) -> Vec<ResourceTemplate> {
    let article = ResourceTemplate::new(policy.tools.profile.names().article_template(), "article")
        .with_description("An article's text. If a last item has `next`, read that URI for more.")
        .with_mime_type("text/plain");
    access.resources().contains(&Resource::Article).then_some(article).into_iter().collect()
}

pub fn prompts(access: &Access) -> Vec<model::Prompt> {
    let describe = |prompt: &Prompt| {
        let (about, argument) = match prompt {
            Prompt::Answer => (
                "Answer a question from an approved article, or say that there is none.",
                "question",
            ),
            Prompt::Format => ("Lay a document out as tidy Markdown.", "doc_id"),
        };
        model::Prompt::new(
            name_of(prompt),
            Some(about),
            Some(vec![PromptArgument::new(argument).with_required(true)]),
        )
    };
    access.prompts().iter().map(describe).collect()
}

pub fn tools(policy: &Policy, access: &Access, with_drafts: bool) -> Vec<model::Tool> {
    let usable = access.tools().filter(|tool| with_drafts || !tool.operation().is_draft());
    usable.map(|tool| describe(tool, policy, access)).collect()
}

fn describe(tool: Tool, policy: &Policy, access: &Access) -> model::Tool {
    let (limits, operation) = (&policy.limits, tool.operation());
    let most = limits.max_results.get();
    let usual = limits.default_results.get().min(most);
    let advice = match access.cite() {
        Some(cite) => format!(
            "If none answers, reword in the articles' words and language. Any hit may answer, \
             `grounded` or not: read its section, then call {}.",
            name_of(cite)
        ),
        None => "Answer only from a hit whose `grounded` is true.".to_owned(),
    };
    let cite = format!(
        "Check that a quote of at least {MIN_QUOTE_CHARS} characters is in an approved article, in \
         any of its translations. Call it before you answer, with the sentences that answer, and \
         answer only when `status` is `verified`."
    );
    let search = |most: usize| {
        format!(
            "Search the approved articles with a question of at most {} characters. {}Lists up to \
             {most} hits, best first. {advice}",
            limits.max_query_chars.get(),
            coverage(&policy.server)
        )
    };
    let read = "Read one approved article by its id, or only one section or translation of it. A long body comes in pages.";
    let (search, search_as_text) = (search(most), format!("{} {IN_NOTES}", search(usual)));
    let (title, description, mut input, output) = match operation {
        Operation::Search => {
            ("Search articles", &*search, schema::<SearchArguments>(), schema::<SearchReply>())
        }
        Operation::SearchText => {
            ("Search articles", &*search_as_text, schema::<QueryArguments>(), schema::<Results>())
        }
        Operation::Fetch => (
            "Read an article",
            "Read one approved article by an id from a search. A long one comes in parts, and a \
             note in brackets at the end gives the id of the rest.",
            schema::<FetchArguments>(),
            schema::<Fetched>(),
        ),
        Operation::Read => {
            ("Read an article", read, schema::<ReadArguments>(), schema::<ReadReply>())
        }
        Operation::ReadText => {
            ("Read a document", read, schema::<ReadArguments>(), schema::<TextPage>())
        }
        Operation::Cite => {
            ("Verify a quote", &*cite, schema::<CiteArguments>(), schema::<CiteReply>())
        }
        Operation::Feedback => (
            "Report on an answer",
            "Tell the article's editors what the user said of an answer from it. Call it only when \
             the user says so, and once for each answer. It takes no free text.",
            schema::<FeedbackArguments>(),
            schema::<FeedbackReply>(),
        ),
        Operation::EditDraft => (
            "Edit a draft",
            "Replace some text in your private draft of a document. Nothing is saved: give \
             the diff to a person.",
            schema::<EditArguments>(),
            schema::<DraftReply>(),
        ),
        Operation::CreateDraft => (
            "Create a draft",
            "Start a private draft of a new document. Nothing is saved: give the diff to a person.",
            schema::<CreateArguments>(),
            schema::<DraftReply>(),
        ),
    };
    if operation == Operation::Search {
        input["properties"]["limit"]["default"] = usual.into();
    }
    if tool == policy.tools.profile.names().search && access.cite().is_some() {
        input["properties"]["query"]["description"] =
            "The question, or the words that an article would use. There is no query syntax."
                .into();
    }
    if let Some(properties) = input["properties"].as_object_mut()
        && let Some(id) = properties.shift_remove("article_id")
    {
        let own_name = policy.tools.profile.names().id;
        properties.shift_insert(0, own_name.to_owned(), id);
        input["required"][0] = own_name.into();
    }
    let reads = !operation.is_draft() && operation != Operation::Feedback;
    let hints = ToolAnnotations::new()
        .read_only(reads)
        .destructive(false)
        .idempotent(reads)
        .open_world(false);
    // A host shows its model the tools of all its servers in one list.
    let owner = policy.server.name.as_ref().map(|name| format!("{}: ", name.as_str()));
    model::Tool::new(name_of(tool), owner.unwrap_or_default() + description, input)
        .with_title(title)
        .with_raw_output_schema(Arc::new(output))
        .with_annotations(hints)
}

/// Some hosts refuse a `$schema` key, a reference, a format such as `uint32` or a null default.
fn schema<T: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| (settings.meta_schema, settings.inline_subschemas) = (None, true))
        .with_transform(RecursiveTransform(|schema: &mut Schema| {
            for key in ["format", "title", "default"] {
                schema.remove(key);
            }
        }));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("type".to_owned(), "object".into());
    std::mem::take(schema.ensure_object())
}
