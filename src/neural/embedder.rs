//! Turns texts into vectors, as sentence-transformers does.

use super::encoder::{Config, Encoder, add};
use super::files::{Files, Json};
use super::linear::ARITHMETIC;
use super::tokenizer::{END, START, Tokenizer};
use super::weights::Weights;
use crate::sandbox::Confined;
use anyhow::{Context, Result, ensure};
use rayon::{ThreadPool, prelude::*};
use serde::Deserialize;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sentence {
    max_seq_length: Option<usize>,
    do_lower_case: bool,
}

pub struct Embedder {
    tokenizer: Tokenizer,
    encoder: Encoder,
    most_tokens: usize,
    fingerprint: String,
    threads: ThreadPool,
    unusable: String,
}

impl Embedder {
    /// Starts threads, so the process must be confined first.
    pub fn load(files: Files, _: &Confined) -> Result<Self> {
        let (threads, unusable) = (super::threads()?, files.unusable());
        Self::read(files, threads).context(unusable)
    }

    fn read(files: Files, threads: ThreadPool) -> Result<Self> {
        let unusable = files.unusable();
        let (config, config_hash) = files.config.read::<Config>()?;
        config.check()?;
        files.modules.map_or(Ok(()), check_modules)?;
        files.pooling.map_or(Ok(()), check_pooling)?;
        let sentence =
            files.sentence.map(Json::read::<Sentence>).transpose()?.unwrap_or_default().0;
        let most_tokens = sentence.max_seq_length.unwrap_or(usize::MAX).min(config.most_tokens());
        ensure!(most_tokens > 2, "max_seq_length in sentence_bert_config.json is too small");
        ensure!(
            !sentence.do_lower_case,
            "do_lower_case in sentence_bert_config.json is unsupported"
        );

        let (weights, vocab_size) = (Weights::new(files.weights)?, config.vocab_size);
        let (tokenizer, encoder) = threads.join(
            || Tokenizer::load(files.tokenizer, vocab_size),
            || Encoder::load(config, weights),
        );
        let (tokenizer, encoder) = (tokenizer?, encoder?);
        let parts = [config_hash, most_tokens as u64, tokenizer.hash, encoder.weights.hash()];
        let fingerprint = hex::encode(Sha256::digest(format!("{ARITHMETIC} {parts:?}")));
        Ok(Self { tokenizer, encoder, most_tokens, fingerprint, threads, unusable })
    }

    /// Covers the settings, the tokenizer, every layer, and a sample of the vocabulary table.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn dimensions(&self) -> usize {
        self.encoder.config.hidden_size
    }

    /// A vector of length one for each text, the same whatever the other texts are.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let all = || texts.par_iter().map(|text| self.embed_one(text)).collect::<Result<_>>();
        self.threads.install(all).with_context(|| self.unusable.clone())
    }

    fn embed_one(&self, text: &str) -> Result<Vec<f32>> {
        let tokens = self.tokenizer.encode(text, self.most_tokens - 2);
        let states = self.encoder.encode(&[&[START], &tokens[..], &[END]].concat())?;
        // The sum points the same way as the mean.
        let mut sum = vec![0.0; self.dimensions()];
        states.chunks_exact(self.dimensions()).for_each(|row| add(&mut sum, row));
        let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
        ensure!(length.is_normal(), "model.safetensors is damaged: a vector has length {length}");
        Ok(sum.iter().map(|value| value / length).collect())
    }
}

/// A further step, such as a dense layer, would change every vector.
fn check_modules(file: Json) -> Result<()> {
    for module in file.read::<Vec<Value>>()?.0 {
        let step = module["type"].as_str().and_then(|path| path.rsplit('.').next());
        let known = matches!(step, Some("Transformer" | "Pooling" | "Normalize"));
        ensure!(known, "the step {} in modules.json is unsupported", module["type"]);
    }
    Ok(())
}

fn check_pooling(file: Json) -> Result<()> {
    let (settings, _) = file.read::<Map<String, Value>>()?;
    let mut modes =
        settings.iter().filter(|(key, on)| key.starts_with("pooling_mode") && *on != false);
    let mean =
        modes.next().is_some_and(|(key, on)| key == "pooling_mode_mean_tokens" || on == "mean");
    ensure!(mean && modes.next().is_none(), "1_Pooling/config.json must ask for the mean alone");
    Ok(())
}
