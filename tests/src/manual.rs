//! Makes the Rust blocks of the manual doctests. Those of `docs/bevy.md` need Bevy, and are left to
//! its plugin's tests.

macro_rules! pages {
    ($($name:ident: $file:literal,)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../", $file))]
            mod $name {}
        )*
    };
}

pages! {
    readme: "README.md",
    baking: "docs/baking.md",
    cells: "docs/searches.md",
    changes: "docs/changes.md",
    debugging: "docs/debugging.md",
    geometry: "docs/geometry.md",
    queries: "docs/queries.md",
    streaming: "docs/streaming.md",
    tutorial: "docs/tutorial.md",
}
