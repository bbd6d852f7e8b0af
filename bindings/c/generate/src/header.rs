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
    let mut config = Config::default();
    config.language = Language::C;
    config.header = Some(include_str!("../preamble.h").trim_end().into());
    config.include_guard = Some("WORLDNAV_H".into());
    config.no_includes = true;
    config.sys_includes = ["stdbool.h", "stddef.h", "stdint.h"].map(String::from).into();
    config.cpp_compat = true;
    config.usize_is_size_t = true;
    config.style = Style::Type;
    config.documentation_style = DocumentationStyle::Cxx;
    config.tab_width = 4;
    config.enumeration.rename_variants = RenameRule::QualifiedScreamingSnakeCase;
    config.export.rename = items.iter().filter_map(rename).collect();
    let mut text = Vec::new();
    Builder::new().with_config(config).with_src(source).generate()?.write(&mut text);
    Ok(String::from_utf8(text)?)
}
