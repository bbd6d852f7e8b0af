// The parts of the runtime that the sample leaves out. It leaves a recording in calls.jsonl.

#include "support.h"

static const double FAR_DOOR_COST = 47.142;

static worldnav_world_id world;
static worldnav_searcher_id searcher;

static double cost_after_commit(void) {
    worldnav_route route;
    OK(worldnav_commit(world));
    OK(worldnav_find_route(searcher, START, &GOAL, 1, NULL, &route));
    return route.status == WORLDNAV_ROUTE_STATUS_FOUND ? route.cost : -1;
}

static worldnav_world_event wait_for(worldnav_event_kind kind) {
    for (int frame = 0;; frame++) {
        worldnav_world_event events[8];
        size_t count;
        EXPECT(frame < 1000);
        OK(worldnav_update(world, 0.1, 1000));
        OK(worldnav_get_events(world, events, 8, &count));
        for (size_t i = 0; i < count; i++) {
            if (events[i].kind == kind) {
                return events[i];
            }
        }
    }
}

static void queries(void) {
    worldnav_world_info info;
    worldnav_cell cell;
    worldnav_vec3 from;
    worldnav_ray_hit hit;
    bool is_reachable;
    OK(worldnav_get_info(world, &info, sizeof info));
    EXPECT(info.bounds.x1 == 47 && info.bounds.y1 == 11 && info.cell_size == 0.5 && !info.z_up);
    OK(worldnav_find_marker(world, "goal", &cell));
    EXPECT(cell.x == GOAL.x && cell.y == GOAL.y);
    OK(worldnav_is_reachable(searcher, 0, START, cell, &is_reachable));
    EXPECT(is_reachable);
    OK(worldnav_nearest_reachable(searcher, 0, START, (worldnav_cell){20, 10, 0}, &cell));
    EXPECT(cell.x == 19 && cell.y == 10);
    OK(worldnav_cell_position(searcher, (worldnav_cell){2, 9, 0}, &from));
    OK(worldnav_raycast(searcher, 0, from, (worldnav_vec3){120, 3, from.z}, 0.1, &hit));
    EXPECT(!hit.clear && hit.end.y == 3);
    NEAR(hit.end.x, 109.9);
    NEAR(hit.normal.x, -1);
}

static void edits_and_saves(void) {
    static uint8_t save[4096];
    const uint8_t column[3] = {0, 1, 0};
    uint8_t extra[9];
    size_t length, misfits, count;
    OK(worldnav_fill(world, (worldnav_area){20, 0, 20, 11}, 0, 0));
    NEAR(cost_after_commit(), -1);
    OK(worldnav_edit(world, (worldnav_cell){20, 6, 0}, column, 1, 3));
    NEAR(cost_after_commit(), FAR_DOOR_COST);
    OK(worldnav_save(world, "yard.navsave", (const uint8_t *)"chapter 2", 9));
    OK(worldnav_revert(world, (worldnav_area){0, 0, 47, 11}));
    NEAR(cost_after_commit(), 43);
    OK(worldnav_save_bytes(world, column, 3, save, sizeof save, &length));
    OK(worldnav_load(world, "yard.navsave", &misfits));
    NEAR(cost_after_commit(), FAR_DOOR_COST);
    OK(worldnav_get_loaded_extra(world, extra, sizeof extra, &count));
    EXPECT(count == 9 && memcmp(extra, "chapter 2", 9) == 0);
    OK(worldnav_load_bytes(world, save, length, &misfits));
    NEAR(cost_after_commit(), 43);
    OK(worldnav_get_loaded_extra(world, extra, sizeof extra, &count));
    EXPECT(misfits == 0 && count == 3 && memcmp(extra, column, 3) == 0);
}

static void cells_tell_what_they_are(void) {
    const worldnav_cell pool = {5, 9, 0};
    worldnav_cell_info info;
    worldnav_obstacle_options fire;
    worldnav_obstacle_id id;
    OK(worldnav_describe_cell(searcher, 0, (worldnav_cell){20, 10, 0}, &info));
    EXPECT(info.terrain == 0 && !info.passable && info.cost == 0);
    OK(worldnav_obstacle_options_init(&fire, sizeof fire));
    OK(worldnav_cell_position(searcher, pool, &fire.centre));
    fire.effect = WORLDNAV_OBSTACLE_EFFECT_COST;
    fire.cost_factor = 2.5;
    fire.length = fire.width = 1;
    OK(worldnav_obstacle_add(world, &fire, &id));
    OK(worldnav_commit(world));
    OK(worldnav_describe_cell(searcher, 0, pool, &info));
    EXPECT(info.terrain == 1 && info.passable && info.cost == 2.5);
    OK(worldnav_obstacle_remove(world, id));
}

static void obstacles(void) {
    const worldnav_vec3 wedge[3] = {{110.1, 0, -18.9}, {110.4, 0, -18.9}, {110.2, 0, -18.6}};
    worldnav_obstacle_options options;
    worldnav_obstacle_id id;
    worldnav_obstacle_info listed;
    size_t count;
    OK(worldnav_obstacle_options_init(&options, sizeof options));
    options.shape = WORLDNAV_OBSTACLE_SHAPE_POLYGON;
    options.points = wedge;
    options.point_count = 3;
    OK(worldnav_obstacle_add(world, &options, &id));
    NEAR(cost_after_commit(), FAR_DOOR_COST);
    OK(worldnav_get_obstacles(world, &listed, 1, &count));
    EXPECT(count == 1 && listed.id.bits == id.bits);
    EXPECT(listed.bounds.x0 == 20 && listed.bounds.x1 == 20 && listed.bounds.y0 == 2);
    options.bottom = 4;
    OK(worldnav_obstacle_set(world, id, &options));
    NEAR(cost_after_commit(), 43);

    // A beam along the wall, from door to door.
    options.shape = WORLDNAV_OBSTACLE_SHAPE_BOX;
    options.bottom = 2;
    options.centre = (worldnav_vec3){110.25, 0, -17.5};
    options.direction = (worldnav_vec3){0, 0, 1};
    options.length = 3;
    options.width = 0.1;
    OK(worldnav_obstacle_set(world, id, &options));
    NEAR(cost_after_commit(), -1);
    OK(worldnav_obstacle_remove(world, id));
    NEAR(cost_after_commit(), 43);
}

static void a_request_and_an_agent_take_a_link(void) {
    worldnav_link_options options;
    worldnav_link_id link;
    OK(worldnav_link_options_init(&options, sizeof options));
    options.from = (worldnav_cell){4, 2, 0};
    options.to = (worldnav_cell){44, 2, 0};
    OK(worldnav_link_add(world, &options, &link));
    OK(worldnav_commit(world));

    worldnav_link_info listed;
    size_t count;
    OK(worldnav_get_links(world, &listed, 1, &count));
    EXPECT(count == 1 && listed.id.bits == link.bits && listed.from.x == 4 && listed.to.x == 44);
    EXPECT(listed.cost == 1 && listed.enabled && !listed.two_way);

    worldnav_request_id request;
    worldnav_route route;
    worldnav_waypoint waypoints[4];
    OK(worldnav_request_add(world, START, GOAL, NULL, &request));
    OK(worldnav_request_poll(world, request, searcher, &route));
    EXPECT(route.status == WORLDNAV_ROUTE_STATUS_PENDING);
    EXPECT(wait_for(WORLDNAV_EVENT_KIND_ANSWERED).request.bits == request.bits);
    OK(worldnav_request_poll(world, request, searcher, &route));
    NEAR(route.cost, 4);
    OK(worldnav_get_route_waypoints(searcher, waypoints, 4, &count));
    EXPECT(waypoints[2].link.bits == link.bits && waypoints[1].link.bits == 0);
    OK(worldnav_request_release(world, request));

    worldnav_agent_options body;
    worldnav_agent_id agent;
    OK(worldnav_agent_options_init(world, &body, sizeof body));
    body.wait_at_links = true;
    OK(worldnav_agent_spawn(world, START, &body, &agent));
    OK(worldnav_agents_send(world, &agent, &GOAL, 1));
    EXPECT(wait_for(WORLDNAV_EVENT_KIND_LINK_REACHED).to.x == 44);
    OK(worldnav_agent_finish_link(world, agent));
    EXPECT(wait_for(WORLDNAV_EVENT_KIND_ARRIVED).agent.bits == agent.bits);
    OK(worldnav_agent_remove(world, agent));
    OK(worldnav_link_switch(world, link, false));
    NEAR(cost_after_commit(), 43);
}

static void heights_follow_a_step(void) {
    worldnav_obstacle_options slab;
    worldnav_obstacle_id id;
    OK(worldnav_obstacle_options_init(&slab, sizeof slab));
    slab.effect = WORLDNAV_OBSTACLE_EFFECT_GROUND;
    slab.centre = (worldnav_vec3){102.5, 0, -18.5};
    slab.length = slab.width = 2;
    slab.top = 3.2;
    OK(worldnav_obstacle_add(world, &slab, &id));

    worldnav_agent_options body;
    worldnav_agent_id agent;
    worldnav_agent_status status;
    OK(worldnav_agent_options_init(world, &body, sizeof body));
    body.external = true;
    OK(worldnav_agent_spawn(world, START, &body, &agent));
    for (int quarter = 0; quarter <= 4; quarter++) {
        const worldnav_vec3 feet = {101.25 + 0.125 * quarter, 3, -18.75};
        OK(worldnav_agents_report(world, &agent, &feet, 1));
        OK(worldnav_update(world, 0.1, 1000));
        OK(worldnav_get_agent(world, agent, &status));
        NEAR(status.position.y, 3 + 0.05 * quarter);
    }
}

static void drawing_and_stats(void) {
    worldnav_draw_options options;
    worldnav_debug_line lines[4];
    worldnav_stats stats;
    size_t count;
    OK(worldnav_draw_options_init(&options, sizeof options));
    options.area = (worldnav_area){0, 0, 47, 11};
    options.parts = WORLDNAV_DRAW_CELLS | WORLDNAV_DRAW_ROUTES;
    options.searcher = searcher;
    OK(worldnav_draw(world, &options));
    GIVES(SHORT_BUFFER, worldnav_get_debug_quads(world, NULL, 0, &count));
    OK(worldnav_get_debug_lines(world, lines, 4, &count));
    EXPECT(count > 0 && lines[0].from.x == 101.25 && lines[0].from.y == 3);
    OK(worldnav_get_stats(world, &stats, sizeof stats));
    EXPECT(stats.agents == 1 && stats.resident_chunks == 2 && stats.routes_answered >= 2);
}

// The lane is 1,000 cells long and 4 wide.
static void a_first_leg_is_extended(void) {
    const worldnav_cell end = {999, 2, 0};
    worldnav_route_options options;
    worldnav_route route;
    worldnav_waypoint waypoints[64];
    size_t count;
    world = open_in_lockstep("lane");
    OK(worldnav_searcher_create(world, &searcher));
    GIVES(INVALID_ARGUMENT, worldnav_extend_route(searcher, 1, &route));
    OK(worldnav_route_options_init(&options, sizeof options));
    options.mode = WORLDNAV_ROUTE_MODE_FIRST_LEG;
    OK(worldnav_find_route(searcher, START, &end, 1, &options, &route));
    OK(worldnav_extend_route(searcher, 300, &route));
    OK(worldnav_get_route_waypoints(searcher, waypoints, 64, &count));
    EXPECT(!route.complete && waypoints[count - 1].cell.x > 300);
    for (int twice = 0; twice < 2; twice++) {
        OK(worldnav_extend_route(searcher, UINT32_MAX, &route));
        EXPECT(route.status == WORLDNAV_ROUTE_STATUS_FOUND && route.complete);
        NEAR(route.cost, 997);
    }

    OK(worldnav_find_route(searcher, START, &end, 1, &options, &route));
    OK(worldnav_fill(world, (worldnav_area){700, 0, 700, 3}, 0, 0));
    OK(worldnav_commit(world));
    OK(worldnav_extend_route(searcher, UINT32_MAX, &route));
    EXPECT(route.status == WORLDNAV_ROUTE_STATUS_STALE);
    OK(worldnav_searcher_destroy(searcher));
    OK(worldnav_destroy(world));
}

static FILE *open_file(const char *name) {
    char path[256];
    snprintf(path, sizeof path, "yard/%s", name);
    return fopen(path, "rb");
}

static int64_t file_length(void *user, const char *name) {
    FILE *file = open_file(name);
    EXPECT(*(int *)user == 0 && file && fseek(file, 0, SEEK_END) == 0);
    const int64_t length = ftell(file);
    fclose(file);
    return length;
}

static int64_t read_file(void *user, const char *name, uint8_t *buffer, int64_t length) {
    FILE *file = open_file(name);
    EXPECT(*(int *)user == 0 && file);
    length = (int64_t)fread(buffer, 1, (size_t)length, file);
    fclose(file);
    return length;
}

static void count_release(void *user) { ++*(int *)user; }

static void a_host_reads_and_lends_its_jobs(void) {
    int releases = 0;
    const worldnav_reader reader = {&releases, file_length, read_file, count_release};
    worldnav_world_options options;
    worldnav_request_id request;
    worldnav_route route = {0};
    OK(worldnav_world_options_init(&options, sizeof options));
    options.engine_jobs = true;
    options.load_timeout_ms = 600000;
    OK(worldnav_open_reader(&reader, &options, &world));
    OK(worldnav_request_add(world, START, GOAL, NULL, &request));
    for (int frame = 0; route.status == WORLDNAV_ROUTE_STATUS_PENDING; frame++) {
        bool worked;
        EXPECT(frame < 1000);
        OK(worldnav_update(world, 0.1, 1000000));
        OK(worldnav_help_search(world, &worked));
        OK(worldnav_help_load(world, &worked));
        OK(worldnav_request_poll(world, request, (worldnav_searcher_id){0}, &route));
    }
    NEAR(route.cost, 43);
    OK(worldnav_destroy(world));
    EXPECT(releases == 1);
    GIVES(NULL_POINTER, worldnav_open_reader(&reader, NULL, NULL));
    EXPECT(releases == 2);
}

int main(void) {
    world = open_in_lockstep("yard");
    OK(worldnav_record_start(world, "calls.jsonl"));
    OK(worldnav_searcher_create(world, &searcher));
    queries();
    edits_and_saves();
    cells_tell_what_they_are();
    obstacles();
    a_request_and_an_agent_take_a_link();
    heights_follow_a_step();
    drawing_and_stats();
    OK(worldnav_record_stop(world));
    OK(worldnav_searcher_destroy(searcher));
    OK(worldnav_destroy(world));
    a_first_leg_is_extended();
    a_host_reads_and_lends_its_jobs();
    return EXIT_SUCCESS;
}
