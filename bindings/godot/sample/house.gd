extends Node3D
## A guard waits for the door, walks in and climbs the stairs. Click to send it elsewhere.

@onready var agent: WorldNavAgent3D = $Guard/Agent


func _ready() -> void:
	if not $World.is_open():
		$World.bake()
	agent.target_reached.connect(func() -> void: print("arrived at ", $Guard.position))
	get_tree().create_timer(1.0, false, true).timeout.connect(open_door)


func open_door() -> void:
	$Door.enabled = false
	$Door/Leaf.use_collision = false
	$Door.hide()


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click == null or not click.pressed:
		return
	var camera: Camera3D = $Camera
	var from := camera.project_ray_origin(click.position)
	var to := from + camera.project_ray_normal(click.position) * 100
	var ray := PhysicsRayQueryParameters3D.create(from, to)
	var hit := get_world_3d().direct_space_state.intersect_ray(ray)
	if hit:
		agent.target_position = hit.position
