//! Writes `include/worldnav.h` and the C# declarations from the source of the C ABI.
//!
//! With `--check` it writes nothing, and fails if either is stale.

mod csharp;
mod header;

use std::error::Error;
use std::fs;
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The items of every module, in the order of the files' names.
fn read_items(folder: &Path) -> Result<Vec<syn::Item>> {
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    files.sort();
    let mut items = Vec::new();
    for file in files {
        items.extend(syn::parse_file(&fs::read_to_string(file)?)?.items);
    }
    Ok(items)
}

fn is_public(visibility: &syn::Visibility) -> bool {
    matches!(visibility, syn::Visibility::Public(_))
}

fn main() -> Result<()> {
    let only_checks = std::env::args().any(|argument| argument == "--check");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let items = read_items(&folder.join("src"))?;
    let outputs = [
        ("include/worldnav.h", header::write(&folder.join("src/lib.rs"), &items)?),
        ("../unity/Package/Core/Native.g.cs", csharp::write(&items)),
    ];
    for (name, text) in outputs {
        let path = folder.join(name);
        if !only_checks {
            fs::write(path, text)?;
        } else if fs::read_to_string(path)? != text {
            return Err(format!("{name} is stale: in bindings/c, run `cargo generate-abi`").into());
        }
    }
    Ok(())
}
