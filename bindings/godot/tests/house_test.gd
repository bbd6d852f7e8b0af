extends "res://suite.gd"
## The sample, as it was baked with no window.


func test_the_guard_waits_for_the_door_and_climbs_the_stairs() -> void:
	var house: Node3D = load("res://house.tscn").instantiate()
	house.position = Vector3(30, 4, -7)
	add(house)
	expect(house.get_node("World").folder == "res://house.worldnav", "the baked world to open")
	var guard: CharacterBody3D = house.get_node("Guard")
	var heard := listen(house.agent, ["stuck"])
	house.agent.target_position = house.to_global(Vector3(8.3, 2.5, 2.1))
	while house.get_node("Door").enabled:
		expect(guard.position.x < -2, "the guard to stay outside")
		await frames(1)
	await until(house.agent.is_target_reached, "the guard to arrive")
	expect_near(guard.position, Vector3(8.3, 3.5, 2.1), 0.15)
	expect(heard.is_empty() and guard.is_on_floor(), "a smooth walk")
