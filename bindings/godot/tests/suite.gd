extends Node3D
## What the tests share. Each runs as a level of its own.

const MAX_FRAMES := 2000

var failures := 0
var world: WorldNav3D


func expect(holds: bool, what: String) -> void:
	if not holds:
		failures += 1
		printerr("expected ", what)


func expect_near(found: Variant, wanted: Variant, within := 0.02) -> void:
	var is_near: bool = found != null and found.distance_to(wanted) <= within
	expect(is_near, "%s, not %s" % [wanted, found])


func frames(count: int) -> void:
	for frame in count:
		await get_tree().physics_frame


func until(holds: Callable, what: String) -> void:
	for frame in MAX_FRAMES:
		await frames(1)
		if holds.call():
			return
	expect(false, what)


func finish(agent: Node) -> void:
	await until(agent.is_navigation_finished, "a journey to end")


## Gives a list that fills with the names of the signals as they are emitted.
func listen(agent: Node, names: Array) -> Array:
	var heard := []
	for name: String in names:
		agent.connect(name, heard.append.bind(name))
	return heard


func add(node: Node, properties := {}, parent: Node = self) -> Variant:
	for name: String in properties:
		node.set(name, properties[name])
	parent.add_child(node)
	return node


func add_collider(shape: Shape3D, at: Vector3, parent: Node = self) -> StaticBody3D:
	var body: StaticBody3D = add(StaticBody3D.new(), {position = at}, parent)
	add(CollisionShape3D.new(), {shape = shape}, body)
	return body


func add_box(at: Vector3, size: Vector3, parent: Node = self) -> StaticBody3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return add_collider(shape, at, parent)


func add_agent(at: Vector3, properties := {}) -> WorldNavAgent3D:
	return add(WorldNavAgent3D.new(), properties, add(Node3D.new(), {position = at}))


func bake(properties := {}) -> void:
	world = add(WorldNav3D.new(), properties)
	expect(world.bake(), "a bake")


## A floor from -20 to 20 and -8 to 8. A wall at x = 0 has doors round z = -5 and z = 5, and a ramp
## leads up to a deck that is 2 high round (15, 0).
func bake_court() -> void:
	add_box(Vector3(0, -0.5, 0), Vector3(40, 1, 16))
	for piece: Vector2 in [Vector2(-7, 2), Vector2(0, 8), Vector2(7, 2)]:
		add_box(Vector3(0, 1.5, piece.x), Vector3(1, 3, piece.y))
	add_box(Vector3(15, 1, 0), Vector3(4, 2, 4))
	var ramp := ConvexPolygonShape3D.new()
	for z: int in [-2, 2]:
		ramp.points += PackedVector3Array([Vector3(0, 0, z), Vector3(8, 0, z), Vector3(8, 2, z)])
	add_collider(ramp, Vector3(5, 0, 0))
	bake()
