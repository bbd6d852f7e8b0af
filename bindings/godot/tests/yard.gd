extends Node3D
## A guard crosses the yard, and a crate is dropped in the near door.

const GOAL := Vector3(122.75, 3, -18.75)


func _ready() -> void:
	$Guard/Agent.path_changed.connect(func() -> void: print("a new way from ", $Guard.position))
	$Guard/Agent.target_reached.connect(func() -> void: print("arrived at ", $Guard.position))
	$Guard/Agent.target_position = GOAL


func _physics_process(delta: float) -> void:
	if $Guard.position.x > 102:
		$Crate.position.y = move_toward($Crate.position.y, 3.25, 10 * delta)
