extends "res://suite.gd"
## Baking, changes and queries.

const WEST := Vector3(-5, 0, -4)
const EAST := Vector3(3, 0, -4)


func length(queries: WorldNavQueries3D, from := WEST, to := EAST) -> float:
	var path := queries.find_path(from, to)
	return path.length if path.status == "found" else INF


func test_every_kind_of_shape_is_baked() -> void:
	var hill := HeightMapShape3D.new()
	hill.map_width = 3
	hill.map_depth = 3
	hill.map_data = [0, 0, 0, 1, 1, 1, 2, 2, 2]
	add_collider(hill, Vector3(-10, 0, 0)).scale = Vector3(4, 1, 4)
	add(CSGBox3D.new(), {size = Vector3(4, 4, 4), use_collision = true})
	var drum := CylinderShape3D.new()
	drum.radius = 2
	drum.height = 4
	add_collider(drum, Vector3(5, 0, 0))
	add_box(Vector3(10, 0, 0), Vector3(4, 4, 4)).scale.x = -1
	var tiles := MeshLibrary.new()
	var tile := BoxShape3D.new()
	tile.size = Vector3(2, 2, 2)
	tiles.create_item(0)
	tiles.set_item_shapes(0, [tile, Transform3D.IDENTITY])
	var grid: GridMap = add(GridMap.new(), {mesh_library = tiles, position = Vector3(14, 0, -2)})
	for cell in 4:
		grid.set_cell_item(Vector3i(cell & 1, 0, cell >> 1), 0)
	var slab := BoxMesh.new()
	slab.size = Vector3(4, 4, 4)
	add(MeshInstance3D.new(), {mesh = slab, position = Vector3(25, 0, 0)})
	await frames(2)
	bake()
	expect_near(world.queries().get_ground_point(Vector3(-10, 5, 2)), Vector3(-10, 1.5, 2), 0.05)
	for x: int in [0, 5, 10, 16]:
		# A solid has no floor inside, so a point there is meant for its top.
		expect_near(world.queries().get_closest_point(Vector3(x, 0.1, 0)), Vector3(x, 2, 0))
	expect(world.queries().get_closest_point(Vector3(25, 2, 0)) == null, "no mesh")
	world.collect = 0
	world.bake()
	expect_near(world.queries().get_closest_point(Vector3(25, 2, 0)), Vector3(25, 2, 0))
	expect(world.queries().get_closest_point(Vector3(5, 2, 0)) == null, "no collider")


func test_an_empty_scene_is_refused() -> void:
	world = add(WorldNav3D.new(), {name = "Refused"})
	expect(not world.bake() and not world.is_open(), "no bake")


func test_profiles_have_their_own_bodies_and_costs() -> void:
	add_box(Vector3(-5, -0.5, 0), Vector3(10, 1, 3))
	add_box(Vector3(5, -0.5, 0), Vector3(10, 1, 3)).set_meta("worldnav_terrain", "mud")
	var profiles: Array[WorldNavProfile] = [WorldNavProfile.new(), WorldNavProfile.new()]
	profiles[0].name = "cart"
	profiles[0].radius = 2
	profiles[1].terrain_costs = {mud = 3}
	bake({profiles = profiles})
	var path := world.queries().find_path(Vector3(-5, 0, 0), Vector3(5, 0, 0))
	expect(absf(path.cost - 20) < 0.5 and absf(path.length - 10) < 0.01, "mud: %s" % path)
	expect(world.queries("cart").get_closest_point(Vector3.ZERO) == null, "no room for a cart")


func test_the_world_goes_along_with_its_level() -> void:
	position = Vector3(100, 5, 0)
	bake_court()
	add(WorldNavObstacle3D.new(), {position = Vector3(0, 1, -5), size = Vector3(1, 2, 2)})
	var agent := add_agent(WEST, {max_speed = 10, target_position = to_global(EAST)})
	await agent.path_changed
	await frames(5)
	var heard := listen(world, ["map_changed"])
	for frame in 180:
		position.z += 0.3
		rotate_y(0.01)
		await frames(1)
	expect_near(agent.get_parent().position, EAST)
	expect(heard.is_empty(), "what rides along to change nothing")
	expect(length(world.queries(), to_global(WEST), to_global(EAST)) > 18, "the far door")


func test_areas_and_links_heed_tags() -> void:
	bake_court()
	add(WorldNavArea3D.new(), {tag = "gate", position = Vector3(0, 1, -5), size = Vector3(1, 2, 2)})
	var ends := {start_position = WEST, end_position = Vector3(15, 2, 0), tag = "rope", cost = 1}
	var link: Node = add(WorldNavLink3D.new(), ends)
	var thief := add_agent(WEST, {closed_tags = ["gate", "rope"], wait_at_links = true})
	var links := func() -> Variant: return world.queries().find_path(WEST, ends.end_position).links
	await until(links, "a link")
	expect(length(world.queries()) < 9 and length(thief.queries()) > 18, "a gate for some")
	thief.closed_tags = []
	thief.target_position = Vector3(16, 2, 0)
	var details: Dictionary = await thief.link_reached
	expect(details.owner == link, "the link's node")
	expect_near(details.link_exit_position, ends.end_position, 0.2)
	thief.finish_link()
	await finish(thief)
	expect_near(thief.get_parent().position, Vector3(16, 2, 0))


func test_geometry_comes_moves_and_goes() -> void:
	for x: int in [-5, 5]:
		add_box(Vector3(x, -0.5, -4), Vector3(6, 1, 10))
	var bridge: WorldNavGeometry3D = add(WorldNavGeometry3D.new(), {enabled = false})
	add_box(Vector3(0, -0.1, -4), Vector3(5, 0.2, 2), bridge)
	bake()
	var agent := add_agent(WEST, {target_position = EAST, max_speed = 10})
	await agent.navigation_finished
	bridge.enabled = true
	await agent.target_reached
	bridge.position.z = 3
	await until(func() -> bool: return length(world.queries()) > 9, "a longer way")
	expect(length(world.queries()) < 12, "the bridge elsewhere")
	bridge.free()
	await until(func() -> bool: return length(world.queries()) == INF, "no way")


func test_queries_answer_in_the_level() -> void:
	bake_court()
	var queries := world.queries()
	var hit := queries.raycast(Vector3(-5, 0, 0), Vector3(3, 0, 0))
	expect(not hit.clear and hit.normal == Vector3.LEFT, "the wall: %s" % hit)
	expect_near(queries.get_closest_wall(Vector3(-3, 0, 0)).position, Vector3(-0.5, 0, 0), 0.3)
	expect(queries.find_nearest(WEST, [Vector3(-15, 0, 5), EAST]).goal == 1, "the nearer goal")
	var points := queries.get_random_points(WEST, 2, 20, 1) + queries.get_points_within(WEST, 2)
	var is_near := func(point: Vector3) -> bool: return point.distance_to(WEST) < 2.3
	expect(points.size() > 100 and Array(points).all(is_near), "points nearby")
	var path: Dictionary = await queries.request_path(WEST, EAST).answered
	expect(path == queries.find_path(WEST, EAST), "the same path later: %s" % path)
	await frames(1)
	var flow := queries.create_field(Vector3(-15, 0, -4)).sample(WEST)
	expect(flow.direction.x < -0.9 and absf(flow.cost - 10) < 2, "a flow: %s" % flow)
	var request := queries.request_path(WEST, EAST)
	world.free()
	expect((await request.answered).is_empty(), "an end to the wait")


func test_it_draws_itself_on_demand() -> void:
	bake_court()
	world.debug_draw = 1
	var is_drawn := func() -> bool:
		var views := world.get_children(true)
		return views.size() > 0 and views[0].get_aabb().size.x > 38
	await until(is_drawn, "a drawing")
	expect(world.get_child(0, true).get_aabb().end.y > 2, "the deck")
	world.debug_draw = 0
	await frames(3)
	expect(world.get_child_count(true) == 0, "no drawing")


func test_2d_has_links_queries_and_drawing() -> void:
	var flat: WorldNav2D = add(WorldNav2D.new(), {folder = "res://yard", debug_draw = 1})
	var ends := {start_position = Vector2(40, 168), end_position = Vector2(600, 168), cost = 16}
	add(WorldNavLink2D.new(), ends)
	add(WorldNavArea2D.new(), {tag = "door", position = Vector2(328, 40)})
	var body: Node2D = add(Node2D.new(), {position = Vector2(30, 100)})
	var goal := Vector2(650.5, 150.25)
	var agent: Node = add(WorldNavAgent2D.new(), {target_position = goal, turn_parent = true}, body)
	await agent.link_crossed
	await finish(agent)
	expect_near(body.position, goal, 0.001)
	expect_near(body.transform.x, (goal - ends.end_position).normalized(), 0.2)
	var queries := flat.queries()
	expect(queries.raycast(Vector2(300, 40), Vector2(360, 40)).clear, "an open door")
	queries.closed_tags = ["door"]
	expect(not queries.raycast(Vector2(300, 40), Vector2(360, 40)).clear, "a closed door")
	expect(flat.get_child(0, true).mesh.get_surface_count() == 2, "a drawing")
	expect(flat.get_marker("start") == Vector2(40, 40), "a marker")
