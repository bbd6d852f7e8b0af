//! Gives the named pieces of a file, such as layers and objects, their terrains.

use super::error::{Result, fault};
use super::flat::KEEP;
use super::text;
use std::collections::{BTreeMap, BTreeSet};
use wildmatch::WildMatchPattern;

/// Stands where a terrain's name could, for "leave this piece out".
pub(super) const IGNORE: &str = "ignore";

/// `*` stands for any text. `?` is a letter like any other.
type Pattern = WildMatchPattern<'*', '\0'>;

/// A table from patterns to terrains, and the names that it has been asked about.
pub(super) struct NameTable<'a> {
    /// The patterns as written and as compiled, with their terrains.
    entries: Vec<(&'a str, Pattern, &'a str)>,
    seen: BTreeSet<String>,
}

impl<'a> NameTable<'a> {
    pub(super) fn new(table: &'a BTreeMap<String, String>) -> Self {
        let entries = table.iter().map(|(pattern, terrain)| {
            (pattern.as_str(), Pattern::new_case_insensitive(pattern), terrain.as_str())
        });
        Self { entries: entries.collect(), seen: BTreeSet::new() }
    }

    /// The terrain of the longest pattern that fits one of `names`.
    pub(super) fn terrain(&mut self, names: &[&str]) -> Option<&'a str> {
        self.seen.extend(names.iter().filter(|name| !name.is_empty()).map(|&name| name.to_owned()));
        let fits = |pattern: &Pattern| names.iter().any(|name| pattern.matches(name));
        let entries = self.entries.iter().filter(|(_, pattern, _)| fits(pattern));
        let &(.., terrain) = entries.max_by_key(|(written, ..)| written.len())?;
        Some(if terrain == KEEP { IGNORE } else { terrain })
    }

    /// A plain name that nothing has is a typing error, which would leave walls open. A pattern
    /// may fit nothing in one file of many, so that is only noted.
    pub(super) fn check_all_found(&self, key: &str, notes: &mut Vec<String>) -> Result<()> {
        let garbled = self.seen.iter().find(|name| text::is_garbled(name));
        let garbled = garbled.map(|name| format!("the name {name:?} {}", text::NOT_UTF8));
        for (written, pattern, _) in &self.entries {
            if self.seen.iter().any(|name| pattern.matches(name)) {
                continue;
            }
            if !written.contains('*') {
                let known: Vec<_> = self.seen.iter().take(20).collect();
                let hint = garbled.map(|hint| format!(", and {hint}")).unwrap_or_default();
                return Err(fault!(
                    "`{key}` names {written:?}, which the file doesn't have; it has {known:?}{hint}"
                ));
            }
            notes.push(format!("no name fits the pattern {written:?} of `{key}`"));
        }
        notes.extend(garbled.map(|hint| format!("warning: {hint}, if `{key}` is to find it")));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        for (pattern, name, fits) in [
            ("walls", "Walls", true),
            ("wall", "walls", false),
            ("wall?", "walls", false),
            ("*water*", "Deep Water.001", true),
            ("ÜBER*", "übergang", true),
            ("a*b*c", "a-c-b", false),
            ("ab*ba", "aba", false),
        ] {
            let table = BTreeMap::from([(pattern.to_owned(), "road".to_owned())]);
            assert_eq!(NameTable::new(&table).terrain(&[name]).is_some(), fits, "{pattern} {name}");
        }
    }
}
