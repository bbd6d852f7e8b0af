//! What the properties, classes and names of a Tiled map say about walking.

use super::document;
use crate::import::job::Job;
use crate::import::text;
use crate::import::xml::Element;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const COLLISION_PROPERTIES: [&str; 7] =
    ["collides", "collide", "collision", "collidable", "collider", "solid", "blocked"];
/// Classes may have members of other classes. So many levels of them are looked through.
const MAX_NESTING: usize = 3;

/// What the properties of a layer, tile or object say.
#[derive(Clone, Default)]
pub(super) struct Said {
    /// Whether it collides, and the property that says so.
    pub(super) collides: Option<(bool, String)>,
    pub(super) terrain: Option<String>,
}

impl Said {
    pub(super) fn or(self, other: Self) -> Self {
        Self { collides: self.collides.or(other.collides), terrain: self.terrain.or(other.terrain) }
    }
}

pub(super) struct Properties<'a> {
    collision: Vec<&'a str>,
    /// What the members of each class say by default.
    classes: BTreeMap<String, Said>,
    /// The file that defines the classes.
    pub(super) project: Option<PathBuf>,
}

impl<'a> Properties<'a> {
    pub(super) fn new(job: &mut Job<'a>) -> Self {
        let given = job.config.collision_properties.as_ref();
        let collision = given.map_or(COLLISION_PROPERTIES.into(), |names| {
            names.0.iter().map(String::as_str).collect()
        });
        let mut properties =
            Self { collision, classes: BTreeMap::new(), project: find_project(job.path) };
        match properties.project.as_deref().map(|path| document::read(path, "project")) {
            Some(Ok(project)) => properties.define(&project),
            Some(Err(error)) => job
                .notes
                .push(format!("warning: the defaults of its classes are left out ({error})")),
            None => {}
        }
        properties
    }

    fn define(&mut self, project: &Element) {
        // Before Tiled 1.9, classes were object types, in a file of their own.
        let older = project.get("objecttypesfile").filter(|name| !name.is_empty());
        let older = older
            .and_then(|name| document::read(&text::resolve(&project.file, name), "project").ok());
        let definitions =
            project.children.iter().chain(older.iter().flat_map(|older| &older.children));
        for _ in 0..MAX_NESTING {
            let named = definitions
                .clone()
                .filter_map(|class| Some((class.get("name")?.into(), self.of(class))));
            self.classes = named.collect();
        }
    }

    /// None if no project defines the class.
    pub(super) fn of_class(&self, class: &str) -> Option<Said> {
        self.classes.get(class).cloned()
    }

    /// An object lists its own properties before those of its template.
    pub(super) fn of(&self, owner: &Element) -> Said {
        let lists = owner.all("properties").chain([owner]);
        lists.map(|list| self.of_list(list)).fold(Said::default(), Said::or)
    }

    fn of_list(&self, list: &Element) -> Said {
        let (mut own, mut nested) = (Said::default(), Said::default());
        for property in list.all("property") {
            let name = property.get("name").unwrap_or_default().trim();
            let value =
                property.get("value").or(property.get("default")).unwrap_or(&property.text).trim();
            let is = |wanted: &&str| name.eq_ignore_ascii_case(wanted);
            let defaults = property.get("propertytype").and_then(|class| self.of_class(class));
            nested = nested.or(self.of(property)).or(defaults.unwrap_or_default());
            if value.is_empty() || matches!(property.get("type"), Some("color" | "file" | "object"))
            {
                continue;
            }
            let is_false = ["false", "no"].iter().any(|word| value.eq_ignore_ascii_case(word))
                || value.parse() == Ok(0.0);
            if self.collision.iter().any(is) || is(&"walkable") {
                // Of properties that disagree, the one that blocks counts.
                own.collides =
                    own.collides.max(Some((is_false == is(&"walkable"), name.to_lowercase())));
            } else if is(&"terrain") && matches!(property.get("type"), None | Some("string")) {
                own.terrain.get_or_insert(value.into());
            }
        }
        own.or(nested)
    }
}

/// The nearest project in the map's folder or above it.
fn find_project(map: &Path) -> Option<PathBuf> {
    text::folder_of(map).canonicalize().ok()?.ancestors().find_map(|folder| {
        let files = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
        let project = files.filter(|path| text::ending(path) == "tiled-project").min();
        project.or(Some(folder.join("objecttypes.xml")).filter(|path| path.is_file()))
    })
}

/// Tiled 1.9 wrote `class` where the versions before and after it write `type`.
pub(super) fn class_of(element: &Element) -> &str {
    let named = element.attributes.iter().filter(|(key, _)| key == "type" || key == "class");
    named.map(|(_, class)| class.as_str()).find(|class| !class.is_empty()).unwrap_or_default()
}

/// Whether the name of a layer or a class says that it collides, or that it doesn't.
pub(super) fn name_collides(name: &str) -> Option<bool> {
    // In `DecorNoCollide` a capital begins each word.
    let mut spaced = String::new();
    for letter in name.trim().chars() {
        let begins_word = letter.is_uppercase() && spaced.ends_with(char::is_lowercase);
        spaced.extend(begins_word.then_some(' ').into_iter().chain([letter]));
    }
    let name = spaced.to_lowercase();
    if ["wall", "walls", "blocked", "solid"].contains(&name.as_str()) {
        return Some(true);
    }
    let (start, stem) = ["collision", "collid", "obstacle"]
        .iter()
        .find_map(|stem| Some((name.find(stem)?, stem)))?;
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphabetic())
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect()
    };
    let (before, after) = (words(&name[..start]), words(&name[start + stem.len()..]).concat());
    let denies = |word: &String| {
        ["no", "non", "not", "un", "without", "ignore", "disable", "disabled"]
            .contains(&word.as_str())
    };
    let is_off = ["off", "none", "free", "less", "false", "disabled"]
        .iter()
        .any(|word| after.ends_with(word));
    Some(!before.last().is_some_and(denies) && !is_off)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_can_deny_collision() {
        for name in [
            "Collision",
            "Piano collider",
            "Collision No. 2",
            "Walls",
            "TreeCollision",
            "SnowObstacles",
        ] {
            assert_eq!(name_collides(name), Some(true), "{name}");
        }
        for name in [
            "No Collision",
            "NoCollision",
            "DecorNoCollide",
            "deco_no_collision",
            "Non-Collidable",
            "Collision (off)",
        ] {
            assert_eq!(name_collides(name), Some(false), "{name}");
        }
        assert_eq!(name_collides("Wallpaper"), None);
    }
}
