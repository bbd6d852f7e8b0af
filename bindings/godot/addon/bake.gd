extends SceneTree
## Bakes every WorldNav3D of some scenes, with no window:
##
##     godot --headless --script addons/worldnav/bake.gd -- res://level.tscn


func _initialize() -> void:
	await process_frame
	var files := OS.get_cmdline_user_args()
	if files.is_empty():
		printerr("usage: godot --headless --script addons/worldnav/bake.gd -- SCENE...")
		quit(2)
		return
	var is_done := true
	for file in files:
		is_done = await bake(file) and is_done
	quit(0 if is_done else 1)


func bake(file: String) -> bool:
	var scene := load(file) as PackedScene
	if scene == null:
		printerr(file, " is no scene")
		return false
	var level := scene.instantiate()
	level.process_mode = Node.PROCESS_MODE_DISABLED
	var worlds := level.find_children("*", "WorldNav3D")
	var folders := worlds.map(func(world: WorldNav3D) -> String: return world.folder)
	# A folder that is yet to be baked can't be opened.
	for world: WorldNav3D in worlds:
		world.folder = ""
	root.add_child(level)
	# A GridMap makes its colliders at the end of its first frame.
	await process_frame
	var is_done := not worlds.is_empty()
	if not is_done:
		printerr(file, " has no WorldNav3D")
	for index in worlds.size():
		var world: WorldNav3D = worlds[index]
		world.folder = folders[index]
		if world.bake():
			print(file, " is baked into ", world.folder)
		else:
			is_done = false
	level.free()
	return is_done
