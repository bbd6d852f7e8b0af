@tool
extends EditorPlugin
## Opens the sample in the editor, presses Bake and saves. It prints "passed" if all is well.


func _ready() -> void:
	if "press-bake" in OS.get_cmdline_user_args():
		print("passed" if await press_bake() else "failed")
		get_tree().quit()


func frames(count: int) -> void:
	for frame in count:
		await get_tree().physics_frame


func press_bake() -> bool:
	while EditorInterface.get_resource_filesystem().is_scanning():
		await frames(1)
	await frames(10)
	EditorInterface.open_scene_from_path("res://house.tscn")
	await frames(10)
	var house := EditorInterface.get_edited_scene_root()
	var world: WorldNav3D = house.get_node("World")
	var start: Vector3 = house.get_node("Guard").position
	var was_open := world.is_open()
	world.bake_button.call()
	await frames(60)
	EditorInterface.save_scene_as("res://house.tscn", false)
	var saved := FileAccess.get_file_as_string("res://house.tscn")
	var facts := [
		not was_open and world.is_open(),
		world.queries().find_path(start, Vector3(8, 2.5, 2)).status == "unreachable",
		world.get_child(0, true).mesh.get_surface_count() > 0,
		house.get_node("Guard").position == start,
		'folder = "res://house.worldnav"' in saved and "saved_order" in saved,
		not "process_physics_priority" in saved and not "ArrayMesh" in saved,
	]
	print(facts)
	return not false in facts
