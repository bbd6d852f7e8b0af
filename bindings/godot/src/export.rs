//! Has every export carry the project's baked worlds, which are no resources to Godot.

use crate::engine;
use godot::classes::{EditorExportPlugin, EditorPlugin, IEditorExportPlugin, IEditorPlugin};
use godot::prelude::*;
use std::collections::BTreeSet;
use std::io;
use worldnav::nav_stream::World;

/// Godot adds it to the editor by itself.
#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct WorldNavEditorPlugin {
    export: Option<Gd<WorldNavExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for WorldNavEditorPlugin {
    fn enter_tree(&mut self) {
        let export = self.export.insert(WorldNavExportPlugin::new_gd()).clone();
        self.base_mut().add_export_plugin(&export);
    }

    fn exit_tree(&mut self) {
        if let Some(export) = self.export.take() {
            self.base_mut().remove_export_plugin(&export);
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
struct WorldNavExportPlugin {
    added: BTreeSet<String>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for WorldNavExportPlugin {
    fn get_name(&self) -> GString {
        "worldnav".into()
    }

    fn export_begin(&mut self, _: PackedStringArray, _: bool, _: GString, _: u32) {
        self.added.clear();
        if let Err(error) = self.add_worlds("res://", false) {
            godot_error!("the baked worlds can't be exported: {error}");
        }
    }

    /// A preset's own filter may name the same files.
    fn export_file(&mut self, path: GString, _: GString, _: PackedStringArray) {
        if self.added.contains(&path.to_string()) {
            self.base_mut().skip();
        }
    }

    // Godot asks for these three only of a plugin that says it customises.
    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

impl WorldNavExportPlugin {
    /// It passes over the folders that Godot does. `folder` ends in a slash.
    fn add_worlds(&mut self, folder: &str, is_in_world: bool) -> io::Result<()> {
        let on_disk = engine::on_disk(folder);
        if on_disk.join(".gdignore").exists() {
            return Ok(());
        }
        let is_in_world = is_in_world || World::open(&on_disk).is_ok();
        let mut entries = on_disk.read_dir()?.collect::<Result<Vec<_>, _>>()?;
        entries.sort_by_key(|entry| entry.file_name());
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{folder}{name}");
            if entry.path().is_dir() && !name.starts_with('.') {
                self.add_worlds(&format!("{path}/"), is_in_world)?;
            } else if is_in_world && name.ends_with(".bin") {
                let bytes = PackedByteArray::from(std::fs::read(entry.path())?);
                self.base_mut().add_file(&path, &bytes, false);
                self.added.insert(path);
            }
        }
        Ok(())
    }
}
