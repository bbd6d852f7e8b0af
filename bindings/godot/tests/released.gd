extends SceneTree
## Runs the yard in 3D and in 2D. It prints "passed" and exits with 0 if all is as it should be.

const MAX_FRAMES := 5000

var failures := 0


func _initialize() -> void:
	# Frames are not paced, so this leaves time to the threads that search and load.
	physics_frame.connect(func() -> void: OS.delay_msec(1))
	await physics_frame
	await check_3d()
	await check_2d()
	print("passed" if failures == 0 else "failed")
	quit(failures)


func expect(holds: bool, what: String) -> void:
	if not holds:
		failures += 1
		printerr("expected ", what)


func expect_cost(route: Dictionary, cost: float) -> void:
	expect(absf(route.get("cost", -1.0) - cost) < 0.01, "a cost of %f: %s" % [cost, route])


## Gives a list that fills with the waypoints that [param agent] reaches.
func watch_waypoints(agent: Node) -> Array:
	var corners := []
	var note := func(details: Dictionary) -> void: corners.append(details.position)
	agent.connect("waypoint_reached", note)
	return corners


## The way turns only at the door, and each corner is reached once.
func expect_waypoints(corners: Array, door: Variant, goal: Variant, cell: float) -> void:
	expect(corners.size() >= 2 and corners[-1] == goal, "a corner, then the goal: %s" % [corners])
	for corner: Variant in corners.slice(0, -1):
		var is_at_door: bool = corner.distance_to(door) < 2 * cell
		expect(is_at_door and corners.count(corner) == 1, "corners at the door: %s" % [corners])


## Waits for the end of a journey, and gives the least distance from [param door] on the way.
func travel(agent: Node, door: Variant) -> float:
	var nearest := INF
	for frame in MAX_FRAMES:
		await physics_frame
		nearest = minf(nearest, agent.get_parent().global_position.distance_to(door))
		if agent.is_navigation_finished():
			break
	return nearest


func check_3d() -> void:
	var yard: Node3D = load("res://yard.tscn").instantiate()
	root.add_child(yard)
	var world: WorldNav3D = yard.get_node("World")
	var agent: WorldNavAgent3D = yard.get_node("Guard/Agent")
	var guard: Node3D = agent.get_parent()
	var start := guard.position
	var far_door := Vector3(110.25, 3, -16.25)
	expect_cost(world.find_route(start, yard.GOAL), 21.5)

	var heard: Array[String] = []
	for name: String in ["path_changed", "target_reached", "navigation_finished"]:
		agent.connect(name, heard.append.bind(name))
	var corners := watch_waypoints(agent)
	expect(await travel(agent, far_door) < 0.25, "the guard to take the far door")
	expect_waypoints(corners, far_door, yard.GOAL, 0.5)
	expect(guard.position == yard.GOAL and agent.is_target_reached(), "an arrival")
	expect(heard.count("path_changed") >= 2, "a route and a reroute: %s" % [heard])
	expect(heard.slice(-2) == ["target_reached", "navigation_finished"], "signals: %s" % [heard])
	expect_cost(world.find_route(start, yard.GOAL), 16.5 + 5 * sqrt(2))

	# A signal's handler may call any node.
	var on_change := func() -> void: heard.append(str(world.find_route(start, yard.GOAL)))
	world.map_changed.connect(on_change)
	yard.get_node("Crate").size = Vector3(0.5, 0.5, 12)
	await world.map_changed
	expect(heard[-1] == str({}), "no route through a shut wall")
	agent.target_position = start
	await travel(agent, far_door)
	expect(not agent.is_target_reachable(), "the start to be out of reach")
	guard.position = Vector3(105, 3, -16)
	await agent.target_reached
	expect(guard.position == start, "a teleported guard to walk on")
	await physics_frame
	yard.free()


## Here a script moves the body, as it would with move_and_slide.
func check_2d() -> void:
	var world := WorldNav2D.new()
	world.folder = "res://yard"
	world.origin = Vector2(-100, 50)
	root.add_child(world)
	var centre := func(x: int, y: int) -> Vector2: return world.origin + Vector2(x + .5, y + .5) * 16
	var start: Vector2 = centre.call(2, 2)
	var goal: Vector2 = centre.call(45, 2)
	expect_cost(world.find_route(start, goal), 43 * 16)

	var body := Node2D.new()
	var agent := WorldNavAgent2D.new()
	var crate := WorldNavObstacle2D.new()
	body.position = start
	crate.position = centre.call(20, 2)
	agent.move_parent = false
	agent.velocity_computed.connect(func(velocity: Vector2) -> void: body.translate(velocity / 60))
	agent.target_position = goal
	body.add_child(agent)
	body.add_child(WorldNavAnchor2D.new())
	world.add_child(body)
	await agent.path_changed
	expect(agent.get_next_path_position().x > start.x, "a corner ahead")
	world.add_child(crate)
	await agent.path_changed
	var corners := watch_waypoints(agent)
	expect(await travel(agent, centre.call(20, 7)) < 8, "the body to take the far door")
	expect_waypoints(corners, centre.call(20, 7), goal, 16)
	expect(agent.is_target_reached() and body.position.distance_to(goal) <= 4, "an arrival in 2D")
	expect_cost(world.find_route(start, goal), (33 + 10 * sqrt(2)) * 16)

	crate.enabled = false
	await world.map_changed
	expect_cost(world.find_route(start, goal), 43 * 16)
	await physics_frame
	world.free()
