//! Gives the named pieces of a file, such as layers and objects, their terrains.

use super::error::{Result, fault};
use super::flat::KEEP;
use std::collections::{BTreeMap, BTreeSet};

/// Stands where a terrain's name could, for "leave this piece out".
pub(super) const IGNORE: &str = "ignore";

/// A table from patterns to terrains, and the names that it has been asked about.
pub(super) struct NameTable<'a> {
    table: &'a BTreeMap<String, String>,
    seen: BTreeSet<String>,
}

impl<'a> NameTable<'a> {
    pub(super) fn new(table: &'a BTreeMap<String, String>) -> Self {
        Self { table, seen: BTreeSet::new() }
    }

    /// The terrain of the longest pattern that fits one of `names`.
    pub(super) fn terrain(&mut self, names: &[&str]) -> Option<&'a str> {
        self.seen.extend(names.iter().filter(|name| !name.is_empty()).map(|&name| name.to_owned()));
        let fits = |pattern: &str| names.iter().any(|name| matches(pattern, name));
        let entries = self.table.iter().filter(|(pattern, _)| fits(pattern));
        let (_, terrain) = entries.max_by_key(|(pattern, _)| pattern.len())?;
        Some(if terrain == KEEP { IGNORE } else { terrain })
    }

    /// A plain name that nothing has is a typing error, which would leave walls open.
    pub(super) fn check_all_found(&self, key: &str) -> Result<()> {
        let is_found = |pattern: &str| self.seen.iter().any(|name| matches(pattern, name));
        match self.table.keys().find(|pattern| !pattern.contains('*') && !is_found(pattern)) {
            Some(missing) => {
                let known: Vec<_> = self.seen.iter().take(20).collect();
                Err(fault!(
                    "`{key}` names {missing:?}, which the file doesn't have; it has {known:?}"
                ))
            }
            None => Ok(()),
        }
    }
}

/// Whether `name` fits `pattern`, in which `*` stands for any text. Case doesn't count.
pub(super) fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    let mut parts = pattern.split('*');
    let Some(rest) = name.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    let rest = parts.try_fold(rest, |rest, part| rest.split_once(part).map(|(_, after)| after));
    rest.is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        for (pattern, name, fits) in [
            ("walls", "Walls", true),
            ("wall", "walls", false),
            ("*water*", "Deep Water.001", true),
            ("a*b*c", "a-c-b", false),
            ("ab*ba", "aba", false),
        ] {
            assert_eq!(matches(pattern, name), fits, "{pattern} {name}");
        }
    }
}
