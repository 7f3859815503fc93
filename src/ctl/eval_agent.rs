//! `supportkb eval --llm-url`: puts each question to the agent. That runs as a program of its own,
//! since it needs the network and this command confines itself.

use super::common::progress;
use crate::measure::questions::Question;
use crate::measure::{Answered, Trial};
use crate::service::AudienceView;
use crate::wire::{LlmMode, Usage, name_of};
use anyhow::{Context, Result};
use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::json;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

#[derive(clap::Args)]
#[group(id = "model")]
pub struct Arguments {
    /// Also measure the agent with the model at this OpenAI-compatible base URL. The gates judge it.
    #[arg(long, value_name = "URL", requires = "llm_model")]
    llm_url: Option<String>,
    /// The model's name at that URL.
    #[arg(long, value_name = "NAME", requires = "llm_url")]
    llm_model: Option<String>,
    /// What the model does.
    #[arg(long, value_enum, value_name = "MODE", default_value_t, requires = "llm_url")]
    llm_mode: LlmMode,
    /// How long to wait for each reply of the model.
    #[arg(long, value_name = "SECONDS", default_value_t = 120, requires = "llm_url")]
    timeout: u64,
}

/// A model, and what it cost for each question on average.
#[derive(Serialize)]
pub struct Cost {
    pub name: String,
    mode: LlmMode,
    model_calls: f64,
    tool_calls: f64,
    prompt_tokens: f64,
    completion_tokens: f64,
    /// How many answers rest on a verified quote.
    quoted: usize,
    /// For how many questions the model gave nothing usable.
    failed: usize,
}

pub struct Agent {
    name: String,
    mode: LlmMode,
    questions: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
    progress: ProgressBar,
}

impl Agent {
    /// Call it before confining. The agent ends when its input closes.
    pub fn start(arguments: &Arguments, policy: &Path) -> Result<Option<Self>> {
        let Arguments { llm_url: Some(url), llm_model: Some(name), llm_mode, timeout } = arguments
        else {
            return Ok(None);
        };
        let program = std::env::current_exe()?.with_file_name("supportkb-agent");
        let mut child = Command::new(&program)
            .args(["--measure", &format!("--llm-url={url}"), &format!("--llm-model={name}")])
            .args(["--llm-mode", &name_of(llm_mode), "--timeout", &timeout.to_string(), "--policy"])
            .arg(policy)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| {
                format!("cannot run {}; install it beside this program", program.display())
            })?;
        let (questions, answers) =
            child.stdin.take().zip(child.stdout.take()).context("the agent has no pipes")?;
        let (answers, progress) = (BufReader::new(answers).lines(), progress("questions"));
        Ok(Some(Self { name: name.clone(), mode: *llm_mode, questions, answers, progress }))
    }

    pub fn trials<'a>(
        mut self,
        view: &AudienceView,
        questions: &'a [Question],
    ) -> Result<(Vec<Trial<'a>>, Cost)> {
        self.progress.set_length(questions.len() as u64);
        let mut answers = Vec::new();
        for Question { text, line, .. } in questions {
            let answer = match text.chars().count() > view.policy.limits.max_query_chars.get() {
                true => Some(Answered::default()),
                false => self.ask(text),
            };
            answers.push(answer.with_context(|| {
                format!("the agent stopped at the question on line {line}; its message is above")
            })?);
            self.progress.inc(1);
        }
        self.progress.finish_and_clear();
        let mean = |spent: fn(&Usage) -> u64| {
            answers.iter().map(|one| spent(&one.usage) as f64).sum::<f64>() / answers.len() as f64
        };
        let cost = Cost {
            name: self.name,
            mode: if view.policy.tools.cite().is_some() { self.mode } else { LlmMode::Plan },
            model_calls: mean(|usage| usage.model_calls),
            tool_calls: mean(|usage| usage.tool_calls),
            prompt_tokens: mean(|usage| usage.prompt_tokens),
            completion_tokens: mean(|usage| usage.completion_tokens),
            quoted: answers.iter().filter(|one| one.grounded_by == "quote").count(),
            failed: answers.iter().filter(|one| one.plan_rejected.is_some()).count(),
        };
        let trials =
            questions.iter().zip(&answers).map(|(question, answer)| answer.trial(view, question));
        Ok((trials.collect(), cost))
    }

    fn ask(&mut self, question: &str) -> Option<Answered> {
        writeln!(self.questions, "{}", json!(question)).ok()?;
        serde_json::from_str(&self.answers.next()?.ok()?).ok()
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            name,
            mode,
            model_calls,
            tool_calls,
            prompt_tokens,
            completion_tokens,
            quoted,
            failed,
        } = self;
        write!(
            output,
            "For each question, {name} in {} mode took {model_calls:.1} model calls, {tool_calls:.1} tool calls, \
             {prompt_tokens:.0} prompt tokens and {completion_tokens:.0} completion tokens.\n\
             Answers that rest on a verified quote: {quoted}. Questions where it gave nothing usable: {failed}.",
            name_of(mode)
        )
    }
}
