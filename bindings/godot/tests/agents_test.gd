extends "res://suite.gd"
## Agents and their orders.

const WEST := Vector3(-10.1, 0, 0.3)
const DECK := Vector3(15.3, 2, 0.4)


func test_the_same_target_counts_again_once_the_body_is_moved() -> void:
	bake_court()
	var agent := add_agent(WEST, {max_speed = 10})
	var body: Node3D = agent.get_parent()
	var heard := listen(agent, ["target_reached"])
	for stops: bool in [false, false, true]:
		body.position = WEST + Vector3(0.1, 0, 1)
		if stops:
			agent.stop()
		agent.target_position = WEST
		expect(not agent.is_navigation_finished(), "a journey")
		await agent.target_reached
		expect_near(body.position, WEST)
	for frame in 20:
		agent.target_position = WEST
		await frames(1)
	expect(heard.size() == 3, "one arrival for each journey: %s" % [heard])


func test_it_keeps_up_with_a_target_that_is_set_in_every_frame() -> void:
	bake_court()
	var agent := add_agent(Vector3(-19, 0, 5), {max_speed = 5})
	var body: Node3D = agent.get_parent()
	var heard := listen(agent, ["path_changed"])
	var runner := Vector3(-12, 0, 5)
	agent.target_position = runner
	await agent.path_changed
	var idle := 0
	for frame in 360:
		var before := body.position
		runner.x += 4.0 / 60
		agent.target_position = runner
		await frames(1)
		idle += int(body.position == before)
	expect(idle < 10 and heard.size() > 1, "it to run on, not stand for %d frames" % idle)
	expect_near(body.position, runner, 2)


func test_it_stands_while_it_is_disabled() -> void:
	bake_court()
	var agent := add_agent(WEST, {target_position = DECK, max_speed = 6})
	var body: Node3D = agent.get_parent()
	var heard := listen(agent, ["stuck"])
	await agent.path_changed
	await frames(10)
	body.process_mode = Node.PROCESS_MODE_DISABLED
	var before := body.position
	await frames(300)
	body.process_mode = Node.PROCESS_MODE_INHERIT
	await frames(2)
	expect_near(body.position, before, 0.21)
	await finish(agent)
	expect_near(body.position, DECK)
	expect(heard.is_empty(), "no signal")


func test_a_target_in_a_wall_is_reached_and_one_off_the_world_is_not() -> void:
	bake_court()
	var agent := add_agent(WEST, {target_position = Vector3(-0.2, 0, 0), max_speed = 10})
	await finish(agent)
	expect(agent.is_target_reached(), "an arrival")
	expect_near(agent.get_parent().position, Vector3(-1, 0, 0), 0.35)
	agent.partial_path = true
	agent.target_position = Vector3(-90, 0, 0)
	await finish(agent)
	expect(not agent.is_target_reachable(), "no way")
	expect_near(agent.get_parent().position, Vector3(-19.5, 0, 0), 0.35)


func test_one_outside_the_world_finishes_and_sets_off_when_it_is_moved_in() -> void:
	bake_court()
	var agent := add_agent(Vector3(-90, 0, 0), {name = "Refused", target_position = WEST})
	await agent.navigation_finished
	expect(agent.is_navigation_finished() and not agent.is_target_reachable(), "no way")
	agent.get_parent().position = WEST + Vector3.BACK
	await agent.target_reached


func test_a_capsule_stays_where_it_is_put_and_climbs_smoothly() -> void:
	bake_court()
	var start := Vector3(3.07, 1, 0.31)
	var body: CharacterBody3D = add(CharacterBody3D.new(), {position = start})
	add(CollisionShape3D.new(), {shape = CapsuleShape3D.new()}, body)
	var agent: WorldNavAgent3D = add(WorldNavAgent3D.new(), {turn_parent = true}, body)
	await frames(30)
	expect_near(body.position, start)
	expect_near(-body.basis.z, Vector3.FORWARD)
	agent.target_facing = Vector3.BACK
	agent.target_position = DECK
	while not agent.is_navigation_finished():
		var before := body.position.y
		await frames(1)
		expect(absf(body.position.y - before) < 0.025, "no step at %s" % body.position)
	expect_near(body.position, DECK + Vector3.UP)
	expect_near(-body.basis.z, Vector3.BACK)


func test_a_sliding_capsule_gets_onto_a_ramp_from_its_side() -> void:
	bake_court()
	var body := CharacterBody3D.new()
	body.set_script(load("res://guard.gd"))
	add(body, {position = Vector3(9, 1.5, 4)})
	add(CollisionShape3D.new(), {shape = CapsuleShape3D.new()}, body)
	var agent: WorldNavAgent3D = add(WorldNavAgent3D.new(), {move_parent = false}, body)
	agent.velocity_computed.connect(Callable(body, "_on_agent_velocity_computed"))
	var heard := listen(agent, ["stuck"])
	agent.target_position = DECK
	await finish(agent)
	expect_near(body.position, DECK + Vector3.UP, 0.15)
	expect(heard.is_empty(), "it never to stick")


func test_a_saved_scene_keeps_its_orders() -> void:
	var level := Node3D.new()
	var orders := {
		Zero = func(it: Node) -> void: it.target_position = Vector3.ZERO,
		Deck = func(it: Node) -> void: it.target_position = DECK,
		Patrol = func(it: Node) -> void: it.patrol([WEST, DECK], 2),
		Chaser = func(it: Node) -> void: it.chase_target = level.get_node("Deck"),
		Stopped = func(it: Node) -> void: it.target_position = DECK
	}
	for name: String in orders:
		var agent: Node = add(WorldNavAgent3D.new(), {name = name}, level)
		agent.owner = level
		orders[name].call(agent)
	level.get_node("Stopped").stop()
	var scene := PackedScene.new()
	scene.pack(level)
	ResourceSaver.save(scene, "user://orders.tscn")
	var copy: Node = load("user://orders.tscn").instantiate()
	for name: String in orders:
		expect(copy.get_node(name).has_target == (name != "Stopped"), "the order of " + name)
	expect(copy.get_node("Deck").target_position == DECK, "the target")
	expect(copy.get_node("Chaser").chase_target == copy.get_node("Deck"), "the quarry")
	level.free()
	copy.free()


func test_it_patrols_chases_and_flees() -> void:
	bake_court()
	var guard := add_agent(WEST, {max_speed = 8})
	var round := PackedVector3Array([Vector3(-5, 0, 5), Vector3(-5, 0, -5)])
	guard.patrol(round)
	for leg in 3:
		await guard.target_reached
		expect_near(guard.get_parent().position, round[leg % 2])
	guard.go_to_nearest([Vector3(1.5, 0, 0), Vector3(-9, 0, 5)])
	await finish(guard)
	expect_near(guard.get_parent().position, Vector3(-9, 0, 5))
	guard.flee(Vector3(-8, 0, 5), 6)
	await finish(guard)
	expect(guard.get_parent().position.distance_to(Vector3(-8, 0, 5)) > 5.5, "a flight")
	var dog := add_agent(DECK, {max_speed = 20, chase_target = guard})
	await dog.target_reached
	expect_near(dog.get_parent().position, guard.get_parent().position, 1.2)
	guard.get_parent().queue_free()
	await dog.target_lost
	expect(dog.chase_target == null and not dog.has_target, "the chase to be over")


func test_a_group_forms_a_line() -> void:
	bake_court()
	var squad := [0, 1, 2].map(func(it: int) -> Node: return add_agent(WEST + Vector3(it, 0, 0)))
	expect(world.send_group(squad, Vector3(-16, 0, 0), "line", 2, Vector3.LEFT), "an order")
	expect(not squad[0].is_navigation_finished(), "a journey")
	var places := []
	for agent: Node in squad:
		await finish(agent)
		places.append(agent.get_parent().position)
	places.sort_custom(func(a: Vector3, b: Vector3) -> bool: return a.z < b.z)
	for index in 3:
		expect_near(places[index], Vector3(-16, 0, 2 * index - 2), 0.3)


func test_a_save_brings_back_places_and_orders() -> void:
	bake_court()
	var agent := add_agent(WEST, {target_position = DECK, max_speed = 8})
	var crate: Node = add(WorldNavObstacle3D.new(), {position = Vector3(-15, 0, 0)})
	var body: Node3D = agent.get_parent()
	await until(func() -> bool: return body.position.x > -5, "a walk")
	var saved_at := body.position
	var save := world.save_state()
	agent.target_position = WEST
	crate.position.x = -12
	await finish(agent)
	var newcomer := add_agent(Vector3(-15, 0, 5), {target_position = Vector3(-15, 0, -5)})
	await frames(10)
	expect(world.load_state(save), "a load")
	expect_near(body.position, saved_at)
	await finish(agent)
	await finish(newcomer)
	expect_near(body.position, DECK)
	expect_near(newcomer.get_parent().position, Vector3(-15, 0, -5))
	expect(world.queries().get_closest_point(crate.position, 0.1) == null, "the crate to block")
