extends SceneTree
## Runs every test_ method of the suites that the arguments name, and prints "passed" if all do.


func _initialize() -> void:
	# Frames are not paced, so this leaves time to the threads that search and load.
	physics_frame.connect(func() -> void: OS.delay_usec(200))
	await physics_frame
	var failures := 0
	for name in OS.get_cmdline_user_args():
		var suite: Script = load("res://%s.gd" % name)
		for method in suite.get_script_method_list():
			if method.name.begins_with("test_"):
				print(name, ": ", method.name)
				var test: Node = suite.new()
				root.add_child(test)
				await test.call(method.name)
				await process_frame
				failures += test.failures
				test.free()
	print("passed" if failures == 0 else "failed")
	quit(failures)
