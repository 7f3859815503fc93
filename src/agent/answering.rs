//! Search, read, then answer or abstain. An answer rests on the server's verdict, or on a quote
//! that the server verified.

use super::answer::{Answer, Citation, Grounded, Grounds, Outcome, abstention};
use super::client::{Client, VerifiedQuote};
use super::finding::Finding;
use super::guard;
use super::llm::Llm;
use super::modes::pick;
use super::modes::plan::{self, Found};
use super::modes::read::Research;
use super::reading::{self, Read, Spot};
use crate::wire::{Hit, LlmMode, Tool, Usage, name_of};
use anyhow::Result;
use content::text::Language;

/// A model that reads is shown more hits than a person, as far as the policy allows.
const HITS_FOR_A_MODEL: usize = 5;

/// What a conversation is about, for a follow-up question.
pub struct Topic {
    pub id: String,
    pub title: String,
    pub text: String,
    /// The last few questions.
    pub questions: Vec<String>,
}

pub struct Agent {
    pub client: Client,
    pub llm: Option<Llm>,
    pub mode: LlmMode,
    pub compose: bool,
}

impl Agent {
    pub async fn answer(&self, question: &str, topic: Option<&Topic>) -> Result<Answer> {
        let (client, names) = (&self.client, self.client.names);
        let may_read = self.mode != LlmMode::Plan && client.tool(names.cite).is_some();
        let reader = self.llm.as_ref().filter(|_| may_read);
        let earlier = topic.map(|topic| &topic.questions[..]).unwrap_or_default();
        let mut found = self.search(question, topic, reader.map(|_| HITS_FOR_A_MODEL)).await?;
        if let Some(llm) = self.llm.as_ref().filter(|_| !may_read) {
            plan::plan(llm, client, question, earlier, &mut found).await?;
        }
        let mut research = Research::new(client, &found.hits);
        let finding = match reader {
            Some(llm) => Some(self.consult(llm, &mut research, question, earlier).await?),
            None => None,
        };
        let mut steps: Vec<Tool> = [vec![names.search; found.searches], research.steps].concat();
        if let Some(Finding::Failed(reason)) = finding {
            client.narrate(reason);
            found.plan_rejected = Some(reason);
        }
        let mut grounded = match finding {
            Some(Finding::Quote(verified)) => {
                steps.push(names.read);
                found.rewritten_query = None;
                self.by_quote(verified, &research.seen).await?
            }
            None | Some(Finding::Failed(_)) if found.is_grounded() => {
                steps.push(names.read);
                self.by_score(found.hits.remove(0)).await?
            }
            _ => None,
        };
        if let Some(grounded) = &mut grounded {
            self.word(question, grounded).await?;
        }
        let tool_calls = client.calls.take();
        let usual = client.usual_language.get().unwrap_or(Language::ENGLISH);
        let language = Language::evident(question, usual).unwrap_or(usual);
        Ok(Answer {
            language,
            question: question.to_owned(),
            tools: client.tools.iter().map(|tool| tool.name.to_string()).collect(),
            selected_tool: steps.iter().map(name_of).collect::<Vec<_>>().join(" -> "),
            rewritten_query: found.rewritten_query.filter(|_| grounded.is_some()),
            plan_rejected: found.plan_rejected,
            usage: self.llm.as_ref().map(|llm| Usage { tool_calls, ..llm.usage.take() }),
            outcome: grounded.map_or_else(
                || abstention(language, found.hits),
                |found| Outcome::Grounded(found.into()),
            ),
        })
    }

    /// With the user's own words, then with the title of the article that they follow up on.
    async fn search(
        &self,
        question: &str,
        topic: Option<&Topic>,
        limit: Option<usize>,
    ) -> Result<Found> {
        let hits = self.client.search(question, limit).await?;
        let mut found = Found { hits, searches: 1, ..Found::default() };
        if let Some(topic) = topic.filter(|topic| {
            !found.is_grounded()
                && guard::is_about(question, &format!("{}, {}", topic.title, topic.text))
        }) {
            let query = format!("{} {question}", topic.title);
            found.try_query(&self.client, query, |hit| hit.id == topic.id).await?;
        }
        Ok(found)
    }

    async fn consult(
        &self,
        llm: &Llm,
        research: &mut Research<'_>,
        question: &str,
        earlier: &[String],
    ) -> Result<Finding> {
        if self.mode == LlmMode::Read {
            return research.run(llm, question, earlier).await;
        }
        let finding = pick::pick(llm, &self.client, question, &research.seen).await?;
        research
            .steps
            .extend(matches!(finding, Finding::Quote(_)).then_some(self.client.names.cite));
        Ok(finding)
    }

    async fn by_score(&self, hit: Hit) -> Result<Option<Grounded>> {
        let spot = Spot {
            id: &hit.id,
            language: hit.language.as_deref(),
            section_id: &hit.section_id,
            words: &hit.passage,
        };
        let Some(read) = reading::read(&self.client, &spot).await? else { return Ok(None) };
        let mut found = grounded(hit.id, read, Grounds::Score);
        (found.score, found.needs_human_review) = (hit.score, hit.needs_human_review);
        (found.citation.section, found.citation.page) = (hit.section, hit.page);
        found.citation.url = hit.url.or(found.citation.url);
        Ok(Some(found))
    }

    async fn by_quote(&self, verified: VerifiedQuote, seen: &[Hit]) -> Result<Option<Grounded>> {
        let cited = verified.into_inner();
        let (id, language) = (&*cited.article_id, cited.language.as_deref());
        // A quote may run past the end of its section, or lie in the title or the summary.
        let mut places =
            vec![(&*cited.section_id, &*cited.quote), ("", &cited.quote), (&cited.section_id, "")];
        places.dedup();
        for (section_id, words) in places {
            let read =
                reading::read(&self.client, &Spot { id, language, section_id, words }).await?;
            let Some(mut read) = read.filter(|read| read.origin.digest == cited.digest) else {
                continue;
            };
            // A heading further up may say "What never to do".
            let own = read.answer.text.lines().next().unwrap_or_default();
            let above = cited
                .context
                .lines()
                .skip(1)
                .filter(|line| !line.is_empty())
                .take_while(|line| line.starts_with('#') && *line != own);
            let above: String = above
                .filter(|line| !read.answer.text.contains(line))
                .map(|line| format!("{line}\n\n"))
                .collect();
            read.answer.text.insert_str(0, &above);
            let scores = seen.iter().filter(|hit| hit.id == id).map(|hit| hit.score);
            let mut found = grounded(id.to_owned(), read, Grounds::Quote);
            (found.score, found.needs_human_review) =
                (scores.fold(0.0, f64::max), cited.needs_human_review);
            (found.citation.section, found.citation.page) = (cited.section, cited.page);
            found.citation.url = cited.url;
            (found.citation.quote, found.citation.context) =
                (Some(cited.quote), Some(cited.context));
            return Ok(Some(found));
        }
        Ok(None)
    }

    /// With --compose, the model's wording takes the place of the article's if it passes the guard.
    async fn word(&self, question: &str, found: &mut Grounded) -> Result<()> {
        let Some(llm) = self.llm.as_ref().filter(|_| self.compose) else { return Ok(()) };
        self.client.narrate("asking the model to word the answer");
        let wording = llm.compose(question, &found.answer).await?;
        match guard::check(&wording, &found.answer, &found.article_id) {
            Ok(()) => found.answer = wording,
            Err(reason) => found.compose_rejected = Some(reason),
        }
        found.composed = Some(found.compose_rejected.is_none());
        Ok(())
    }
}

fn grounded(
    article_id: String,
    Read { origin, answer, warnings, text }: Read,
    grounded_by: Grounds,
) -> Grounded {
    Grounded {
        article_id,
        score: 0.0,
        title: origin.title,
        text,
        answer: answer.text,
        warnings,
        continues: answer.is_cut,
        citation: Citation {
            source: origin.source,
            digest: origin.digest,
            section: None,
            url: origin.url,
            page: None,
            quote: None,
            context: None,
        },
        grounded_by,
        needs_human_review: origin.needs_human_review,
        composed: None,
        compose_rejected: None,
    }
}
