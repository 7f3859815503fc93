//! A conversation. Its history is in memory only, since it holds questions.

use super::answer::Outcome;
use super::answering::{Agent, Topic};
use super::guard;
use super::render::{Format, render};
use crate::terminal::{self, harmless};
use crate::wire::{Tool, named};
use anyhow::{Context as _, Result, bail};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};
use tokio::sync::{mpsc, oneshot};

const REMEMBERED_QUESTIONS: usize = 3;
const HELP: &str = "Ask a question. @ID attaches an article, /format ID lays one out, /new changes \
    the subject, and /quit or Ctrl-D leaves. Tab completes ids.";
const FEEDBACK_OFFER: &str =
    "Tell the editors, if you like: /helped, /wrong, /incomplete or /outdated.";
const COMMANDS: [&str; 8] =
    ["/format ", "/help", "/helped", "/incomplete", "/new", "/outdated", "/quit", "/wrong"];

#[derive(Default)]
struct Conversation {
    topic: Option<Topic>,
    /// The article of the last answer, until the user has reported on it.
    unreported: Option<String>,
}

/// What the editor's thread asks of the conversation. It waits for the reply.
enum Input {
    Line(String, oneshot::Sender<()>),
    Complete { for_prompt: bool, start: String, ids: oneshot::Sender<Vec<String>> },
}

pub async fn chat(agent: &Agent, format: Format, opening: Option<&str>) -> Result<()> {
    terminal::note(HELP);
    let mut conversation = Conversation::default();
    if let Some(question) = opening {
        take_turn(agent, question, format, &mut conversation).await?;
    }
    let (sender, mut inputs) = mpsc::channel(1);
    let editor = tokio::task::spawn_blocking(move || edit(sender));
    while let Some(input) = inputs.recv().await {
        match input {
            Input::Line(line, done) => {
                if let Err(error) = take_turn(agent, &line, format, &mut conversation).await {
                    terminal::note(&format!("{error:#}"));
                }
                let _ = done.send(());
            }
            Input::Complete { for_prompt, start, ids } => {
                let _ =
                    ids.send(agent.client.complete(for_prompt, &start).await.unwrap_or_default());
            }
        }
    }
    editor.await?
}

async fn take_turn(
    agent: &Agent,
    line: &str,
    format: Format,
    Conversation { topic, unreported }: &mut Conversation,
) -> Result<()> {
    if let Some(outcome) = line.strip_prefix('/').and_then(named) {
        let id = unreported
            .as_ref()
            .context("there is no new answer to report on; ask a question first")?;
        agent.client.report(id, outcome).await?;
        *unreported = None;
        terminal::note("Recorded.");
        return Ok(());
    }
    match line.split_once(' ').unwrap_or((line, "")) {
        ("/format", id) if !id.trim().is_empty() => {
            return lay_out(agent, id.trim().trim_start_matches('@')).await;
        }
        ("/new", _) => {
            *topic = None;
            return Ok(());
        }
        (command, _) if command.starts_with('/') => bail!(HELP),
        _ => {}
    }
    let (mentions, words): (Vec<&str>, Vec<&str>) =
        line.split_whitespace().partition(|word| word.len() > 1 && word.starts_with('@'));
    for mention in mentions {
        let id = mention[1..].trim_end_matches([',', '.', '?', '!', ':', ';']).replace("%20", " ");
        let page = agent.client.resource(&id).await?;
        let cut = if page.next_offset.is_some() { "\n[…]" } else { "" };
        let review = if page.origin.needs_human_review {
            "\n\nA person must approve an answer from it."
        } else {
            ""
        };
        terminal::print(&format!(
            "{}\n\n{}{cut}{review}\n\nAttached: {id} ({})",
            page.origin.title, page.result, page.origin.source
        ))?;
        *topic =
            Some(Topic { id, title: page.origin.title, text: page.result, questions: Vec::new() });
    }
    if words.is_empty() {
        return Ok(());
    }
    *unreported = None;
    let answer = agent.answer(&words.join(" "), topic.as_ref()).await?;
    terminal::print(&render(&answer, format)?)?;
    if let Outcome::Grounded(found) = answer.outcome {
        *unreported = Some(found.article_id.clone());
        if agent.client.tool(Tool::ReportAnswer).is_some() {
            terminal::note(FEEDBACK_OFFER);
        }
        let mut questions = topic.take().map(|topic| topic.questions).unwrap_or_default();
        questions.push(answer.question);
        questions.drain(..questions.len().saturating_sub(REMEMBERED_QUESTIONS));
        *topic =
            Some(Topic { id: found.article_id, title: found.title, text: found.text, questions });
    }
    Ok(())
}

/// Without a model, the prompt itself is the result, to paste where there is one.
async fn lay_out(agent: &Agent, id: &str) -> Result<()> {
    let prompt = agent.client.format_prompt(id).await?;
    let Some(llm) = &agent.llm else { return terminal::print(&prompt) };
    let Some(page) = agent.client.read(id, serde_json::json!({})).await? else {
        bail!("{id} has been withdrawn")
    };
    let layout = llm.write("Reply with the Markdown alone.", &prompt).await?;
    let faithful = guard::check(&layout, &format!("{}\n\n{}", page.origin.title, page.result), id);
    let whole = || {
        guard::check(&page.result, &layout, id)
            .map_err(|_| "it leaves part of the article out".to_owned())
    };
    match faithful.and_then(|()| whole()) {
        Ok(()) => terminal::print(&layout),
        Err(reason) => {
            terminal::print(&format!("{}\n\nThe model's layout was refused: {reason}", page.result))
        }
    }
}

fn edit(inputs: mpsc::Sender<Input>) -> Result<()> {
    let config =
        Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
    let mut editor: Editor<Ids, DefaultHistory> = Editor::with_config(config)?;
    editor.set_helper(Some(Ids(inputs.clone())));
    loop {
        match editor.readline("> ").map(|line| line.trim().to_owned()) {
            Ok(line) if matches!(&*line, "/quit" | "/exit") => return Ok(()),
            Ok(line) => {
                let (done, answered) = oneshot::channel();
                inputs.blocking_send(Input::Line(line, done)).ok();
                answered.blocking_recv()?;
            }
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(error.into()),
        }
    }
}

struct Ids(mpsc::Sender<Input>);

impl Completer for Ids {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        end: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..end];
        let mention = typed.rsplit(' ').next().and_then(|word| word.strip_prefix('@'));
        let (for_prompt, start) = match (typed.strip_prefix("/format "), mention) {
            (_, Some(start)) => (false, start),
            (Some(start), _) => (true, start),
            _ => {
                return Ok((
                    0,
                    COMMANDS
                        .into_iter()
                        .filter(|name| name.starts_with(typed))
                        .map(str::to_owned)
                        .collect(),
                ));
            }
        };
        let (ids, found) = oneshot::channel();
        self.0
            .blocking_send(Input::Complete { for_prompt, start: start.replace("%20", " "), ids })
            .ok();
        let typable = |id: String| harmless(&if for_prompt { id } else { id.replace(' ', "%20") });
        Ok((
            end - start.len(),
            found.blocking_recv().unwrap_or_default().into_iter().map(typable).collect(),
        ))
    }
}

impl rustyline::hint::Hinter for Ids {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Ids {}
impl rustyline::validate::Validator for Ids {}
impl rustyline::Helper for Ids {}
