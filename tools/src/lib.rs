//! The worldnav command line: bake, query, inspect and view navigation worlds.
