//! Text files as lines of words, with errors that say where.

use crate::import::read_text;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// The largest scenario or patch file.
const MAX_BYTES: u64 = 256 << 20;

/// Why a scenario can't be read. The text names the file, and the line if there is one.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ScenarioError(String);

pub(super) struct Text {
    pub(super) path: PathBuf,
    content: String,
}

/// A line that is neither blank nor a comment.
pub(super) struct Line<'a> {
    path: &'a Path,
    pub(super) number: usize,
    pub(super) words: Vec<&'a str>,
}

impl Text {
    pub(super) fn read(path: &Path) -> Result<Self, ScenarioError> {
        let mut text = Self { path: path.to_owned(), content: String::new() };
        if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
            return Err(text.error(format!("the file is larger than {} MB", MAX_BYTES >> 20)));
        }
        text.content = read_text(path).map_err(|error| ScenarioError(error.to_string()))?;
        Ok(text)
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        (1..).zip(self.content.lines()).filter_map(|(number, line)| {
            let words: Vec<_> = line.split_whitespace().collect();
            let comment = words.first()?.starts_with('#');
            (!comment).then_some(Line { path: &self.path, number, words })
        })
    }

    pub(super) fn error(&self, cause: impl Display) -> ScenarioError {
        ScenarioError(format!("{}: {cause}", self.path.display()))
    }
}

impl Line<'_> {
    /// Whether the first word is `keyword`, in any case.
    pub(super) fn is(&self, keyword: &str) -> bool {
        self.words[0].eq_ignore_ascii_case(keyword)
    }

    /// Requires exactly `count` words, laid out as `form` shows.
    pub(super) fn expect(&self, count: usize, form: &str) -> Result<(), ScenarioError> {
        match self.words.len() {
            found if found == count => Ok(()),
            found => Err(self.error(format!("expected {count} fields ({form}), found {found}"))),
        }
    }

    pub(super) fn whole<T: FromStr>(&self, index: usize, name: &str) -> Result<T, ScenarioError> {
        let word = self.word(index, name)?;
        let fault = |_| self.error(format!("{name} is `{word:.40}`, not a whole number in range"));
        word.parse().map_err(fault)
    }

    pub(super) fn decimal(&self, index: usize, name: &str) -> Result<f64, ScenarioError> {
        let word = self.word(index, name)?;
        let number = word.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| self.error(format!("{name} is `{word:.40}`, not a number like 12.5")))
    }

    pub(super) fn error(&self, cause: impl Display) -> ScenarioError {
        ScenarioError(format!("{}: line {}: {cause}", self.path.display(), self.number))
    }

    fn word(&self, index: usize, name: &str) -> Result<&str, ScenarioError> {
        self.words.get(index).copied().ok_or_else(|| self.error(format!("{name} is missing")))
    }
}
