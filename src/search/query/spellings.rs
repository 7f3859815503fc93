//! Tells which of a query's terms a token of an article stands for.

use crate::search::index::tokens::Token;

#[derive(Clone, Copy)]
pub struct Spelling {
    /// The number of its term.
    pub term: usize,
    pub token: Token,
    /// What a match is worth, up to 1.
    pub quality: f32,
    /// Any key of the token's family matches.
    pub is_family: bool,
}

pub struct Spellings {
    /// In the order of their terms.
    pub all: Vec<Spelling>,
    /// Their families, sorted, each with its spelling's number.
    families: Vec<(u32, usize)>,
    /// Turns nearly every other token away with one look.
    sieve: [bool; 1024],
}

impl Spellings {
    pub fn new(all: Vec<Spelling>) -> Self {
        let mut families = Vec::from_iter(all.iter().map(|one| one.token.family()).zip(0..));
        families.sort_unstable();
        let mut sieve = [false; 1024];
        families.iter().for_each(|(family, _)| sieve[*family as usize % 1024] = true);
        Self { all, families, sieve }
    }

    /// Visits the numbers of the spellings that `token` has.
    pub fn visit(&self, token: Token, mut visit: impl FnMut(usize)) {
        let family = token.family();
        if !self.sieve[family as usize % 1024] || token.is_grammar() {
            return;
        }
        let start = self.families.partition_point(|(own, _)| *own < family);
        for (_, number) in self.families[start..].iter().take_while(|(own, _)| *own == family) {
            let spelling = &self.all[*number];
            if spelling.is_family || spelling.token.is_key_of(token) {
                visit(*number);
            }
        }
    }
}
