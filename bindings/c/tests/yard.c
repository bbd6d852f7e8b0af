// A guard walks across the yard of bindings/sample, round a crate that drops into the near door.
// This was the sample of version 1.0. Usage: yard WORLD

#include <stdio.h>
#include <stdlib.h>
#include <worldnav.h>

static void expect(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static void check(worldnav_status status) {
    if (status != WORLDNAV_STATUS_OK) {
        expect(false, worldnav_last_error());
    }
}

static bool is_near(double value, double wanted) {
    return value > wanted - 0.001 && value < wanted + 0.001;
}

static void print_log(void *stream, worldnav_log_level level, const char *message) {
    if (level != WORLDNAV_LOG_LEVEL_INFO) {
        fprintf((FILE *)stream, "worldnav: %s\n", message);
    }
}

static double route_cost(worldnav_searcher_id searcher, worldnav_cell from, worldnav_cell to) {
    worldnav_route route;
    check(worldnav_find_route(searcher, from, &to, 1, NULL, &route));
    expect(route.status == WORLDNAV_ROUTE_STATUS_FOUND, "there is a route");
    printf("the route costs %.3f\n", route.cost);
    return route.cost;
}

static void drop_crate(worldnav_world_id world) {
    const worldnav_vec3 near_door = {110.25, 3.0, -18.75};
    worldnav_obstacle_options crate;
    worldnav_obstacle_id id;
    check(worldnav_obstacle_options_init(&crate, sizeof crate));
    crate.centre = near_door;
    crate.length = crate.width = 0.4;
    check(worldnav_obstacle_add(world, &crate, &id));
}

// Runs the game's loop until the guard has arrived, and gives where it stands then.
static worldnav_vec3 play(worldnav_world_id world, worldnav_agent_id guard) {
    bool has_dropped = false, has_rerouted = false, has_arrived = false;
    worldnav_agent_status status;
    for (int frame = 0; !has_arrived; frame++) {
        expect(frame < 3600, "the guard arrives within a minute");
        check(worldnav_update(world, 1.0 / 60, 1000));

        worldnav_world_event events[16];
        size_t count;
        check(worldnav_get_events(world, events, 16, &count));
        for (size_t i = 0; i < count; i++) {
            has_rerouted |= events[i].kind == WORLDNAV_EVENT_KIND_REROUTED;
            has_arrived |= events[i].kind == WORLDNAV_EVENT_KIND_ARRIVED;
        }

        check(worldnav_get_agent(world, guard, &status));
        if (status.position.x > 104.0 && !has_dropped) {
            drop_crate(world);
            has_dropped = true;
        }
        const bool is_in_wall = status.position.x > 110.0 && status.position.x < 110.5;
        const bool is_in_far_door = status.position.z > -16.5 && status.position.z < -16.0;
        expect(!is_in_wall || is_in_far_door, "the guard takes the far door");
    }
    expect(has_rerouted, "the guard was rerouted");
    return status.position;
}

int main(int argc, char **argv) {
    expect(argc == 2, "the one argument is the baked world");
    check(worldnav_check_version(WORLDNAV_VERSION_MAJOR, WORLDNAV_VERSION_MINOR));

    // This loop has no clock to wait for, so in a free-running world it could outrun the threads.
    worldnav_world_options options;
    check(worldnav_world_options_init(&options, sizeof options));
    options.lockstep = true;

    worldnav_world_id world;
    worldnav_searcher_id searcher;
    check(worldnav_open(argv[1], &options, &world));
    check(worldnav_set_log(world, print_log, stderr));
    check(worldnav_searcher_create(world, &searcher));

    const worldnav_vec3 here = {101.25, 3.0, -18.75}, there = {122.75, 3.0, -18.75};
    worldnav_cell start, goal;
    check(worldnav_snap(searcher, 0, here, 2.0, &start));
    check(worldnav_snap(searcher, 0, there, 2.0, &goal));
    expect(is_near(route_cost(searcher, start, goal), 43.0), "the route is straight");

    worldnav_agent_options body;
    worldnav_agent_id guard;
    check(worldnav_agent_options_init(world, &body, sizeof body));
    body.speed = 3.0;
    check(worldnav_agent_spawn(world, start, &body, &guard));
    check(worldnav_agents_send(world, &guard, &goal, 1));

    const worldnav_vec3 end = play(world, guard);
    printf("the guard has arrived at %.2f, %.2f, %.2f\n", end.x, end.y, end.z);
    expect(is_near(end.x, there.x) && is_near(end.y, there.y) && is_near(end.z, there.z),
           "the guard stands on the goal");
    expect(is_near(route_cost(searcher, start, goal), 47.142), "the route takes the far door");

    check(worldnav_searcher_destroy(searcher));
    check(worldnav_destroy(world));
    return EXIT_SUCCESS;
}
