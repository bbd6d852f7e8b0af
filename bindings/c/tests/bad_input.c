// Each kind of mistake gets its own status and a message, and harms nothing.

#include "support.h"

#define SAYS(text) EXPECT(strstr(worldnav_last_error(), text))

static worldnav_world_id world;
static worldnav_searcher_id searcher;

static void null_pointers(void) {
    worldnav_world_id other;
    worldnav_route route;
    worldnav_obstacle_id obstacle;
    const worldnav_reader empty = {NULL, NULL, NULL, NULL};
    size_t count;
    GIVES(NULL_POINTER, worldnav_open(NULL, NULL, &other));
    SAYS("`folder` is null");
    EXPECT(other.bits == 0);
    GIVES(NULL_POINTER, worldnav_open("yard", NULL, NULL));
    GIVES(NULL_POINTER, worldnav_open_reader(NULL, NULL, &other));
    GIVES(NULL_POINTER, worldnav_open_reader(&empty, NULL, &other));
    GIVES(NULL_POINTER, worldnav_world_options_init(NULL, sizeof(worldnav_world_options)));
    GIVES(NULL_POINTER, worldnav_find_route(searcher, START, NULL, 1, NULL, &route));
    GIVES(NULL_POINTER, worldnav_obstacle_add(world, NULL, &obstacle));
    GIVES(NULL_POINTER, worldnav_get_events(world, NULL, 4, &count));
    GIVES(NULL_POINTER, worldnav_get_events(world, NULL, 0, NULL));
    GIVES(NULL_POINTER, worldnav_agent_spawn(world, START, NULL, NULL));
    OK(worldnav_get_agents(world, NULL, 0, &count));
    EXPECT(count == 0);
}

static void stale_handles(void) {
    worldnav_agent_id agents[2];
    worldnav_agent_status status;
    const worldnav_cell goals[2] = {GOAL, GOAL};
    OK(worldnav_agent_spawn(world, START, NULL, &agents[0]));
    OK(worldnav_agent_remove(world, agents[0]));
    OK(worldnav_agent_spawn(world, START, NULL, &agents[1]));
    GIVES(STALE_HANDLE, worldnav_agent_remove(world, agents[0]));
    GIVES(STALE_HANDLE, worldnav_get_agent(world, agents[0], &status));
    GIVES(STALE_HANDLE, worldnav_agents_send(world, agents, goals, 2));
    SAYS("item 0");
    OK(worldnav_get_agent(world, agents[1], &status));
    EXPECT(status.state == WORLDNAV_AGENT_STATE_WAITING);

    const uint64_t wild[] = {0, 12345, UINT64_MAX};
    for (int i = 0; i < 3; i++) {
        GIVES(STALE_HANDLE, worldnav_commit((worldnav_world_id){wild[i]}));
        GIVES(STALE_HANDLE, worldnav_searcher_destroy((worldnav_searcher_id){wild[i]}));
        GIVES(STALE_HANDLE, worldnav_agent_stop(world, (worldnav_agent_id){wild[i]}));
        GIVES(STALE_HANDLE, worldnav_anchor_remove(world, (worldnav_anchor_id){wild[i]}));
        GIVES(STALE_HANDLE, worldnav_request_release(world, (worldnav_request_id){wild[i]}));
        GIVES(STALE_HANDLE, worldnav_obstacle_remove(world, (worldnav_obstacle_id){wild[i]}));
        GIVES(STALE_HANDLE, worldnav_link_switch(world, (worldnav_link_id){wild[i]}, true));
    }
}

static void short_buffers(void) {
    worldnav_route route;
    worldnav_vec3 points[2] = {{0, 0, 0}, {-1, -1, -1}};
    size_t count;
    OK(worldnav_find_route(searcher, START, &GOAL, 1, NULL, &route));
    GIVES(SHORT_BUFFER, worldnav_get_route_points(searcher, true, NULL, 0, &count));
    GIVES(SHORT_BUFFER, worldnav_get_route_points(searcher, true, points, 1, &count));
    EXPECT(count == 2 && points[0].x == 101.25 && points[1].x == -1);
    GIVES(INVALID_ARGUMENT, worldnav_get_route_points(searcher, true, points, SIZE_MAX, &count));
}

static void bad_names_and_files(void) {
    worldnav_world_id other;
    uint8_t profile;
    GIVES(NOT_UTF8, worldnav_open("caf\xe9", NULL, &other));
    GIVES(NOT_UTF8, worldnav_save(world, "caf\xe9", NULL, 0));
    GIVES(NULL_POINTER, worldnav_save(world, "unwritten.navsave", NULL, 1));
    GIVES(IO, worldnav_open("nowhere", NULL, &other));
    SAYS("nowhere");
    GIVES(IO, worldnav_record_start(world, "nowhere/calls.jsonl"));
    GIVES(BAD_FILE, worldnav_load(world, "yard/manifest.bin", NULL));
    GIVES(NOT_FOUND, worldnav_find_profile(world, "giant", &profile));
    SAYS("giant");
}

static void bad_values(void) {
    worldnav_route_options options;
    worldnav_route route;
    worldnav_cell cell;
    GIVES(VERSION, worldnav_check_version(WORLDNAV_VERSION_MAJOR + 1, 0));
    GIVES(VERSION, worldnav_check_version(WORLDNAV_VERSION_MAJOR, WORLDNAV_VERSION_MINOR + 1000));
    GIVES(VERSION, worldnav_route_options_init(&options, sizeof options - 1));
    options.size = 0;
    GIVES(VERSION, worldnav_find_route(searcher, START, &GOAL, 1, &options, &route));
    OK(worldnav_route_options_init(&options, sizeof options));
    options.mode = 9;
    GIVES(INVALID_ARGUMENT, worldnav_find_route(searcher, START, &GOAL, 1, &options, &route));
    SAYS("`mode` is 9");
    options.mode = WORLDNAV_ROUTE_MODE_FULL;
    options.profile = 1;
    GIVES(INVALID_ARGUMENT, worldnav_find_route(searcher, START, &GOAL, 1, &options, &route));
    GIVES(INVALID_ARGUMENT, worldnav_update(world, NAN, 1000));
    GIVES(INVALID_ARGUMENT, worldnav_snap(searcher, 0, (worldnav_vec3){NAN, 0, 0}, 1, &cell));
    GIVES(NOT_FOUND, worldnav_snap(searcher, 0, (worldnav_vec3){0, 0, 0}, 1, &cell));
    GIVES(INVALID_ARGUMENT, worldnav_fill(world, (worldnav_area){0, 0, 1, 1}, 256, 1));
}

static void call_from_log(void *status, worldnav_log_level level, const char *message) {
    EXPECT(level == WORLDNAV_LOG_LEVEL_ERROR && strstr(message, "time step"));
    *(worldnav_status *)status = worldnav_destroy(world);
}

static void a_call_from_a_callback(void) {
    worldnav_status inner = WORLDNAV_STATUS_OK;
    OK(worldnav_set_log(world, call_from_log, &inner));
    GIVES(INVALID_ARGUMENT, worldnav_update(world, -1, 1000));
    GIVES(IN_CALLBACK, inner);
    OK(worldnav_set_log(world, NULL, NULL));
}

static void a_second_destroy(void) {
    worldnav_route route;
    OK(worldnav_destroy(world));
    const worldnav_world_id next = open_in_lockstep("yard");
    GIVES(STALE_HANDLE, worldnav_destroy(world));
    OK(worldnav_destroy(next));
    OK(worldnav_find_route(searcher, START, &GOAL, 1, NULL, &route));
    NEAR(route.cost, 43);
    OK(worldnav_searcher_destroy(searcher));
    GIVES(STALE_HANDLE, worldnav_searcher_destroy(searcher));
}

int main(void) {
    world = open_in_lockstep("yard");
    OK(worldnav_searcher_create(world, &searcher));
    null_pointers();
    stale_handles();
    short_buffers();
    bad_names_and_files();
    bad_values();
    a_call_from_a_callback();
    a_second_destroy();
    return EXIT_SUCCESS;
}
