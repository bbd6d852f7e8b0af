//! The C header, by cbindgen.

use crate::{Result, is_public};
use cbindgen::{Builder, Config, DocumentationStyle, Language, RenameRule, Style};
use heck::ToSnakeCase;
use std::path::Path;
use syn::Item;

/// An item's name in Rust, and in C.
fn rename(item: &Item) -> Option<(String, String)> {
    let name = match item {
        Item::Const(item) if is_public(&item.vis) => {
            return Some((item.ident.to_string(), format!("WORLDNAV_{}", item.ident)));
        }
        Item::Struct(item) => item.ident.to_string(),
        Item::Enum(item) => item.ident.to_string(),
        Item::Type(item) => item.ident.to_string(),
        _ => return None,
    };
    let in_c = format!("worldnav_{}", name.to_snake_case());
    Some((name, in_c))
}

pub(crate) fn write(source: &Path, items: &[Item]) -> Result<String> {
    let mut config = Config {
        language: Language::C,
        header: Some(include_str!("../preamble.h").trim_end().into()),
        include_guard: Some("WORLDNAV_H".into()),
        no_includes: true,
        sys_includes: ["stdbool.h", "stddef.h", "stdint.h"].map(String::from).into(),
        cpp_compat: true,
        usize_is_size_t: true,
        style: Style::Type,
        documentation_style: DocumentationStyle::Cxx,
        tab_width: 4,
        ..Config::default()
    };
    config.enumeration.rename_variants = RenameRule::QualifiedScreamingSnakeCase;
    config.export.rename = items.iter().filter_map(rename).collect();
    let mut text = Vec::new();
    Builder::new().with_config(config).with_src(source).generate()?.write(&mut text);
    Ok(String::from_utf8(text)?)
}
