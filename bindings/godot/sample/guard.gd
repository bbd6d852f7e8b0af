extends CharacterBody3D
## Leaves the moving to physics. Without this script, turn the agent's move_parent on.


func _on_agent_velocity_computed(safe_velocity: Vector3) -> void:
	velocity = Vector3(safe_velocity.x, velocity.y, safe_velocity.z)
	velocity += get_gravity() * get_physics_process_delta_time()
	move_and_slide()
