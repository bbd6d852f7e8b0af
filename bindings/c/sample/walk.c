// A guard walks into the house of bindings/sample and up its stairs, while the near door is shut in
// its face. It is both C99 and C++. Usage: walk WORLD

#include <stdio.h>
#include <stdlib.h>
#include <worldnav.h>

static const worldnav_vec3 YARD = {2.0, 0.0, 2.6}, UPSTAIRS = {18.5, 3.0, 2.7};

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
    return value > wanted - 0.02 && value < wanted + 0.02;
}

static double path_length(worldnav_searcher_id searcher) {
    worldnav_query query;
    worldnav_answer path;
    check(worldnav_query_init(&query, sizeof query));
    query.from = YARD;
    query.to = UPSTAIRS;
    check(worldnav_ask(searcher, &query, &path));
    expect(path.status == WORLDNAV_ROUTE_STATUS_FOUND, "there is a path");
    printf("the way upstairs is %.1f m long\n", path.length);
    return path.length;
}

static void shut_door(worldnav_world_id world) {
    const worldnav_vec3 centre = {10.1, 1.1, 2.6}, extent = {0.1, 2.2, 1.2};
    worldnav_volume_options door;
    worldnav_obstacle_id id;
    check(worldnav_volume_options_init(&door, sizeof door));
    door.centre = centre;
    door.extent = extent;
    check(worldnav_volume_add(world, &door, &id));
}

static worldnav_agent_id send_guard(worldnav_world_id world) {
    worldnav_agent_options body;
    worldnav_agent_id guard;
    check(worldnav_agent_options_init(world, &body, sizeof body));
    body.speed = 3.0;
    body.radius = 0.3;
    body.turn_rate = 360.0;
    check(worldnav_agent_add(world, YARD, &body, &guard));

    worldnav_order order;
    check(worldnav_order_init(&order, sizeof order));
    order.point = UPSTAIRS;
    order.facing.x = -1.0;
    check(worldnav_agent_order(world, guard, &order));
    return guard;
}

// Runs the game's loop until the guard has arrived, and gives its pose then.
static worldnav_agent_pose play(worldnav_world_id world, worldnav_agent_id guard) {
    bool is_shut = false, has_rerouted = false, has_arrived = false;
    worldnav_agent_pose pose;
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

        check(worldnav_get_pose(world, guard, &pose));
        const worldnav_vec3 feet = pose.position;
        if (feet.x > 6.0 && !is_shut) {
            shut_door(world);
            is_shut = true;
        }
        expect(feet.x < 10.0 || feet.x > 10.2 || feet.z > 9.0, "the guard takes the far door");
        expect(feet.y < 0.5 || feet.y > 2.5 || (feet.z > 5.0 && feet.z < 6.5), "and the stairs");
    }
    expect(has_rerouted, "the guard was rerouted");
    return pose;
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
    check(worldnav_searcher_create(world, &searcher));
    const double by_near_door = path_length(searcher);

    const worldnav_agent_pose end = play(world, send_guard(world));
    const worldnav_vec3 feet = end.position;
    printf("the guard has arrived at %.2f, %.2f, %.2f\n", feet.x, feet.y, feet.z);
    expect(is_near(feet.x, UPSTAIRS.x) && is_near(feet.y, UPSTAIRS.y) &&
               is_near(feet.z, UPSTAIRS.z) && is_near(end.facing.x, -1.0),
           "the guard stands on the goal, and looks to the door");
    expect(path_length(searcher) > by_near_door + 2.0, "the path takes the far door");

    check(worldnav_searcher_destroy(searcher));
    check(worldnav_destroy(world));
    return EXIT_SUCCESS;
}
