//! Finds the figures and names that an editor may have made up.

use std::collections::HashSet;

use unicode_segmentation::UnicodeSegmentation;

/// The words that an editor was given as facts.
pub(super) struct Given(HashSet<String>);

/// A line without the number of its item or heading, which states nothing.
fn statement(line: &str) -> &str {
    let line = line.trim_start_matches([' ', '\t', '#']);
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(". ").or(rest.strip_prefix(") ")).unwrap_or(line)
}

impl Given {
    pub fn new<'t>(texts: impl Iterator<Item = &'t str>) -> Self {
        let lines = texts.flat_map(str::lines).map(statement);
        Self(lines.flat_map(str::unicode_words).map(str::to_lowercase).collect())
    }

    /// The words of this text that were not given, and have a digit, an underscore or a capital
    /// that no sentence's start explains. Each is listed once.
    pub fn lacks(&self, text: &str) -> Vec<String> {
        let mut lacking: Vec<String> = Vec::new();
        for sentence in text.lines().map(statement).flat_map(str::unicode_sentences) {
            for (n, word) in sentence.unicode_words().enumerate() {
                let is_particular = word.contains(|c: char| c.is_numeric() || c == '_')
                    || word.chars().skip(usize::from(n == 0)).any(char::is_uppercase);
                if is_particular
                    && !self.0.contains(&word.to_lowercase())
                    && !lacking.iter().any(|known| known == word)
                {
                    lacking.push(word.into());
                }
            }
        }
        lacking
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_figures_and_names_are_listed_and_plain_words_are_not() {
        let given =
            Given::new(["7. Sam stops checkout for 15 minutes.", "We use Redis"].into_iter());
        for (text, lacking) in [
            ("8. Then ask Sam to flush REDIS within 15 minutes. Keep it.", &[][..]),
            ("Keep it for 7 days, then 7 more, and tell Priya.", &["7", "Priya"]),
            ("- Set `max_age` to 2.5 in S3", &["max_age", "2.5", "S3"]),
            ("旧数据库保留30天", &["30"]),
        ] {
            assert_eq!(given.lacks(text), lacking, "{text}");
        }
    }
}
