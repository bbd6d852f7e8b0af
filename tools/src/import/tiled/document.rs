//! Tiled's files, as XML or as JSON. Both become the elements that the TMX reference describes.

use crate::import::error::{ImportError, Result, ensure, fault};
use crate::import::text;
use crate::import::xml::{Element, MAX_DEPTH};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

/// Values stay text until they are needed, so a layer's tiles are never a tree of numbers.
type Fields<'a> = BTreeMap<String, &'a RawValue>;

/// Reads a map, a tileset, a template or a project. JSON's root is given the name `name`.
pub(super) fn read(path: &Path, name: &str) -> Result<Element> {
    let text = text::read_text(path)?;
    let root = match text.trim_start().chars().next() {
        None => Err(fault!("the file is empty")),
        Some('{') => parse(&text).and_then(|json| Json(&path.into()).element(name, json, 0)),
        Some('<') => Element::parse(&text, path),
        Some(other) => {
            Err(fault!("XML or JSON can't begin with {other:?}; save the file again in Tiled"))
        }
    };
    root.map_err(|error| error.in_file(path))
}

/// Reads the file that the attribute `key` of `owner` names.
pub(super) fn read_named(owner: &Element, key: &str, name: &str) -> Result<Element> {
    let path = text::resolve(&owner.file, owner.get(key).unwrap_or_default());
    let root = read(&path, name).and_then(|root| {
        if root.name == name { Ok(root) } else { Err(root.blame(fault!("this is no {name}"))) }
    });
    root.map_err(|error| {
        owner.blame(fault!(
            "a {name} that it uses can't be read ({error}); put that file in its place, or embed \
             the {name} in the map"
        ))
    })
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, ImportError> {
    serde_json::from_str(json)
        .map_err(|error| fault!("this is no valid Tiled JSON ({error}); save it again in Tiled"))
}

/// Makes elements of the JSON of one file.
struct Json<'a>(&'a Rc<Path>);

impl Json<'_> {
    fn element(&self, name: &str, json: &RawValue, depth: usize) -> Result<Element> {
        ensure!(depth < MAX_DEPTH, "groups are nested more than {MAX_DEPTH} deep");
        let mut element = Element::new(name, self.0);
        for (key, value) in parse::<Fields>(json.get())? {
            self.add_field(&mut element, &key, value, depth + 1)?;
        }
        match name {
            "layer" => self.finish_layer(&mut element),
            "tile" => {
                let size = [("width", "imagewidth"), ("height", "imageheight")];
                let size = size.iter().filter_map(|&(key, own)| Some((key, element.get(own)?)));
                element.children.push(self.leaf("image", size.collect()));
            }
            _ => {}
        }
        Ok(element)
    }

    fn add_field(
        &self,
        element: &mut Element,
        key: &str,
        value: &RawValue,
        depth: usize,
    ) -> Result<()> {
        let (text, children) = (value.get(), &mut element.children);
        match (key, text.as_bytes()[0]) {
            ("data", b'[') => element.text = text[1..text.len() - 1].into(),
            ("data", b'"') => element.text = parse(text)?,
            ("polygon" | "polyline", b'[') => {
                let points = parse::<Vec<Fields>>(text)?;
                let along =
                    |point: &Fields, axis| point.get(axis).map_or("0", |it| it.get()).to_owned();
                let points: Vec<_> =
                    points.iter().map(|it| along(it, "x") + "," + &along(it, "y")).collect();
                children.push(self.leaf(key, vec![("points", &points.join(" "))]));
            }
            ("ellipse" | "capsule" | "point", b't') | ("text", b'{') => {
                children.push(self.leaf(key, Vec::new()))
            }
            ("properties" | "members", b'[') => {
                let mut list = self.leaf("properties", Vec::new());
                list.children = self.elements("property", text, depth)?;
                children.push(list);
            }
            // The members of a class, and all properties before Tiled 1.2, are plain pairs.
            ("properties" | "value", b'{') => {
                ensure!(depth < MAX_DEPTH, "properties are nested more than {MAX_DEPTH} deep");
                let mut list = self.leaf("properties", Vec::new());
                for (name, value) in parse::<Fields>(text)? {
                    let mut property = self.leaf("property", vec![("name", &name)]);
                    self.add_field(&mut property, "value", value, depth + 1)?;
                    list.children.push(property);
                }
                children.push(list);
            }
            // Before Tiled 1.2, tiles and their properties were two tables by id.
            ("tiles" | "tileproperties", b'{') => {
                for (id, value) in parse::<Fields>(text)? {
                    let mut tile = self.leaf("tile", Vec::new());
                    match key {
                        "tiles" => tile = self.element("tile", value, depth)?,
                        _ => self.add_field(&mut tile, "properties", value, depth + 1)?,
                    }
                    tile.attributes.push(("id".into(), id));
                    children.push(tile);
                }
            }
            ("layers" | "tilesets" | "tiles" | "objects" | "chunks" | "propertyTypes", b'[') => {
                children.extend(self.elements(&key[..key.len() - 1], text, depth)?);
            }
            ("objectgroup" | "tileoffset" | "grid" | "object" | "tileset", b'{') => {
                children.push(self.element(key, value, depth)?);
            }
            (_, b'{' | b'[') => {}
            (_, b'n') if !matches!(key, "x" | "y" | "width" | "height") => {}
            (_, b'"') => element.attributes.push((key.to_lowercase(), parse(text)?)),
            _ => element.attributes.push((key.to_lowercase(), text.into())),
        }
        Ok(())
    }

    fn elements(&self, name: &str, list: &str, depth: usize) -> Result<Vec<Element>> {
        parse::<Vec<&RawValue>>(list)?
            .into_iter()
            .map(|item| self.element(name, item, depth))
            .collect()
    }

    fn leaf(&self, name: &str, attributes: Vec<(&str, &str)>) -> Element {
        let mut element = Element::new(name, self.0);
        element.attributes =
            attributes.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        element
    }

    /// In JSON, a layer's `type` is its kind, and it holds its data itself.
    fn finish_layer(&self, layer: &mut Element) {
        let kind = layer.get("type").unwrap_or("tilelayer").to_owned();
        layer.attributes.retain(|(key, _)| key != "type");
        if kind != "tilelayer" {
            layer.name = kind;
            return;
        }
        let [encoding, compression] = ["encoding", "compression"].map(|key| layer.get(key));
        let attributes = vec![
            ("encoding", encoding.unwrap_or("csv")),
            ("compression", compression.unwrap_or("")),
        ];
        let mut data = self.leaf("data", attributes);
        data.text = std::mem::take(&mut layer.text);
        data.children = layer.children.extract_if(.., |child| child.name == "chunk").collect();
        layer.children.push(data);
    }
}
