//! XML files as trees. Nothing is interpreted before a reader asks for it, so a part that a bake
//! doesn't use can't cause a refusal.

use super::error::{ImportError, Place, Result, ensure, fault};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::path::Path;
use std::rc::Rc;
use std::str::FromStr;

pub(super) const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug)]
pub(super) struct Element {
    pub(super) name: String,
    /// Of two with one name, the first counts.
    pub(super) attributes: Vec<(String, String)>,
    pub(super) children: Vec<Element>,
    pub(super) text: String,
    pub(super) file: Rc<Path>,
    place: Option<Place>,
}

impl Element {
    pub(super) fn new(name: &str, file: &Rc<Path>) -> Self {
        let (attributes, children, text) = Default::default();
        Self { name: name.into(), attributes, children, text, file: Rc::clone(file), place: None }
    }

    /// The root element of `text`, which came from `file`.
    pub(super) fn parse(text: &str, file: &Path) -> Result<Self> {
        let (file, mut reader) = (Rc::from(file), Reader::from_str(text));
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        let (mut open, mut place, mut offset) = (Vec::<Self>::new(), Place::START, 0);
        loop {
            let start = (reader.buffer_position() as usize).clamp(offset, text.len());
            (place, offset) = (place.after(&text.as_bytes()[offset..start]), start);
            let blame = |error: ImportError| error.at(place).in_file(&file);
            match (reader.read_event().map_err(|error| blame(invalid(error)))?, open.last_mut()) {
                (Event::Start(tag), _) => {
                    let attributes = attributes(&tag, open.len()).map_err(blame)?;
                    let empty = Self::new(tag.name().0, &file);
                    open.push(Self { attributes, place: Some(place), ..empty });
                }
                (Event::Text(text), Some(element)) => element.text += &*text,
                (Event::CData(text), Some(element)) => element.text += &*text,
                (Event::End(_), _) => match (open.pop(), open.last_mut()) {
                    (Some(child), Some(parent)) => parent.children.push(child),
                    (root, _) => return root.ok_or_else(|| blame(invalid("a stray end tag"))),
                },
                (Event::Eof, None) => return Err(blame(fault!("this is no XML; save it again"))),
                (Event::Eof, _) => {
                    return Err(blame(fault!("the file is cut short; save it again")));
                }
                _ => {}
            }
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub(super) fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let parse = |value: &str| {
            let (name, number) = (&self.name, value.trim().trim_end_matches(".0").parse());
            let error =
                || fault!("the {name}'s `{key}` is \"{value:.30}\", which is no number in range");
            number.map_err(|_| self.blame(error()))
        };
        self.get(key).map(parse).transpose()
    }

    /// Two numbers, each of which is zero if it is left out.
    pub(super) fn pair<T: FromStr + Default>(&self, [a, b]: [&str; 2]) -> Result<[T; 2]> {
        Ok([self.number(a)?.unwrap_or_default(), self.number(b)?.unwrap_or_default()])
    }

    pub(super) fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub(super) fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// Gives `error` this element's file and place, unless it has a file already.
    pub(super) fn blame(&self, error: ImportError) -> ImportError {
        let is_new = error.path().as_os_str().is_empty();
        error.at(self.place.filter(|_| is_new)).in_file(&self.file)
    }
}

fn attributes(tag: &BytesStart, depth: usize) -> Result<Vec<(String, String)>> {
    ensure!(depth < MAX_DEPTH, "groups are nested more than {MAX_DEPTH} deep");
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(invalid)?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(invalid)?;
        attributes.push((attribute.key.0.to_owned(), value.into_owned()));
    }
    Ok(attributes)
}

fn invalid(cause: impl std::fmt::Display) -> ImportError {
    fault!("this is no valid XML ({cause}); save it again")
}
