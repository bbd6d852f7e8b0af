//! Godot's classes that are called by name. Bindings for all take many times as long to compile.

use godot::classes::{ClassDb, Engine};
use godot::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;
use worldnav::Filter;

pub(crate) fn is_editor() -> bool {
    // Each agent asks in every frame.
    static IS_EDITOR: LazyLock<bool> = LazyLock::new(|| Engine::singleton().is_editor_hint());
    *IS_EDITOR
}

/// Calls a method of one of Godot's singletons.
pub(crate) fn call(singleton: &str, method: &str, arguments: &[Variant]) -> Variant {
    let object = Engine::singleton().get_singleton(singleton);
    object.map_or_else(Variant::nil, |mut object| object.call(method, arguments))
}

/// A new object with these properties.
pub(crate) fn create<T: GodotClass + Inherits<Object>>(
    class: &str,
    properties: &[(&str, Variant)],
) -> Gd<T> {
    let mut object: Gd<T> = ClassDb::singleton().instantiate(class).to();
    for (name, value) in properties {
        object.upcast_mut::<Object>().set(*name, value);
    }
    object
}

/// Where a `res://` or `user://` path lies on the disk.
pub(crate) fn on_disk(path: &str) -> PathBuf {
    call("ProjectSettings", "globalize_path", vslice![path]).to_string().into()
}

/// What isn't a number becomes a NaN, which the library refuses by its name.
pub(crate) fn numbers(by_name: &VarDictionary) -> BTreeMap<String, f64> {
    let number = |value: Variant| value.try_to_relaxed().unwrap_or(f64::NAN);
    by_name.iter_shared().map(|(name, value)| (name.to_string(), number(value))).collect()
}

pub(crate) fn filter(closed: &PackedStringArray, costs: &VarDictionary) -> Filter {
    let mut filter = Filter::default();
    filter.closed.extend(closed.as_slice().iter().map(GString::to_string));
    filter.costs = numbers(costs);
    filter
}

/// Shows an error in Godot's debugger, with the node that it concerns.
pub(crate) fn report<T>(node: &Node, result: Result<T, impl std::fmt::Display>) -> Option<T> {
    result.inspect_err(|error| godot_error!("{}: {error}", node.get_name())).ok()
}
