//! Makes the Rust blocks of the manual doctests. Those of `docs/bevy.md` need Bevy, and are left to
//! its plugin's tests.

macro_rules! pages {
    ($($name:ident: $file:literal,)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../", $file))]
            mod $name {}
        )*

        #[test]
        fn every_page_with_rust_is_listed() {
            let docs = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
            for entry in docs.read_dir().unwrap().map(Result::unwrap) {
                let page = format!("docs/{}", entry.file_name().display());
                let text = std::fs::read_to_string(entry.path()).unwrap_or_default();
                let is_listed = ["docs/bevy.md", $($file),*].contains(&page.as_str());
                assert!(is_listed || !text.contains("```rust"), "{page} is not compiled");
                assert!(!text.contains("```rust,ignore"), "{page} has a block that is ignored");
            }
        }
    };
}

pages! {
    readme: "README.md",
    agents: "docs/agents.md",
    baking: "docs/baking.md",
    cells: "docs/cells.md",
    changes: "docs/changes.md",
    crowds: "docs/crowds.md",
    debugging: "docs/debugging.md",
    frame: "docs/frame.md",
    geometry: "docs/geometry.md",
    queries: "docs/queries.md",
    streaming: "docs/streaming.md",
    tutorial: "docs/tutorial.md",
}
