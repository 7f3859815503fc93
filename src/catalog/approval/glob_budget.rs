//! Bounds the patterns that data files can have the server compile.

use crate::catalog::patterns::Patterns;
use content::FolderRule;

const MAX_PATTERN_BYTES: usize = 1 << 10;
const MAX_FILE_BYTES: usize = 32 << 10;
const MAX_TOTAL_BYTES: usize = 256 << 10;
/// However short a pattern is, it costs about as much as one of this length.
const LEAST_BYTES: usize = 32;

#[derive(Default)]
pub struct GlobBudget {
    spent: usize,
}

impl GlobBudget {
    /// The patterns of each of one file's rules, or why they are refused, with the remedy.
    pub fn compile(&mut self, rules: &[FolderRule]) -> Result<Vec<Option<Patterns>>, &'static str> {
        let lines = || rules.iter().flat_map(FolderRule::patterns);
        let bytes: usize = lines().map(|line| line.len().max(LEAST_BYTES)).sum();
        if lines().any(|line| line.len() > MAX_PATTERN_BYTES) {
            return Err("one of its patterns is over the limit of 1 KiB; shorten it");
        } else if bytes > MAX_FILE_BYTES {
            return Err(
                "it is over the limit of 1,024 patterns or 32 KiB of them; name folders, not files",
            );
        } else if self.spent + bytes > MAX_TOTAL_BYTES {
            return Err(
                "the data folder's settings are over the limit of 8,192 patterns or 256 KiB of them in all; remove some",
            );
        }
        self.spent += bytes;
        let compiled = |rule: &FolderRule| {
            (!rule.patterns().is_empty()).then(|| Patterns::new(rule.patterns())).transpose()
        };
        rules
            .iter()
            .map(compiled)
            .collect::<Result<_, _>>()
            .or(Err("one of its patterns is not valid; correct it"))
    }
}

#[cfg(test)]
mod tests {
    use super::GlobBudget;
    use content::{FolderRule, Reach};

    fn fits(budget: &mut GlobBudget, lengths: &[usize]) -> bool {
        let lines = lengths.iter().map(|length| "a".repeat(*length)).collect();
        budget
            .compile(&[FolderRule { reach: Reach::Patterns(lines), markings: Vec::new() }])
            .is_ok()
    }

    #[test]
    fn each_limit_holds_to_the_byte() {
        let (mut budget, whole_file) = (GlobBudget::default(), [1024; 32]);
        assert!(!fits(&mut budget, &[1025]) && !fits(&mut budget, &[1; 1025]));
        assert!((0..8).all(|_| fits(&mut budget, &whole_file)));
        assert!(!fits(&mut budget, &[1]));
    }
}
