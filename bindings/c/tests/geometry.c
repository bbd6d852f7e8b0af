// Worlds without files: geometry in play, and land from a generator.

#include "support.h"

#define AT(x, y, z) ((worldnav_vec3){x, y, z})

static worldnav_world_id open_empty(worldnav_empty_world empty) {
    worldnav_world_options options;
    worldnav_world_id world;
    OK(worldnav_world_options_init(&options, sizeof options));
    options.lockstep = true;
    options.workers = options.loaders = 0;
    OK(worldnav_open_empty(&empty, &options, &world));
    return world;
}

static worldnav_source_options placed(worldnav_geometry_id geometry, worldnav_vec3 position) {
    worldnav_source_options source;
    OK(worldnav_source_options_init(&source, sizeof source));
    source.geometry = geometry;
    source.position = position;
    return source;
}

static worldnav_answer path(worldnav_world_id world, worldnav_vec3 from, worldnav_vec3 to) {
    worldnav_searcher_id searcher;
    worldnav_query query;
    worldnav_answer answer;
    OK(worldnav_commit(world));
    OK(worldnav_searcher_create(world, &searcher));
    OK(worldnav_query_init(&query, sizeof query));
    query.from = from;
    query.to = to;
    OK(worldnav_ask(searcher, &query, &answer));
    OK(worldnav_searcher_destroy(searcher));
    return answer;
}

static void a_ramp_leads_up_a_block_and_a_drop_leads_down(void) {
    worldnav_empty_world empty;
    OK(worldnav_empty_world_init(&empty, sizeof empty));
    empty.to = AT(16, 0, 16);
    empty.cell_size = 0.5;
    empty.max_drop = 3;
    const worldnav_world_id world = open_empty(empty);
    const worldnav_vec3 below = {2, 0, 13}, above = {10, 2, 13};

    const uint8_t tile = 0;
    const char *const terrain = "ground";
    const float vertices[] = {0, 0, -1, 0, 0, 1, 6, 2, 1, 6, 2, -1};
    const uint32_t triangles[] = {0, 1, 2, 0, 2, 3}, broken[] = {0, 1, 4};
    worldnav_geometry_id ground, block, slope;
    worldnav_source_id id;
    bool is_building;
    OK(worldnav_geometry_tiles(&tile, 1, 1, 16, &terrain, 1, &ground));
    OK(worldnav_geometry_box(AT(4, 2, 4), &block));
    GIVES(INVALID_ARGUMENT, worldnav_geometry_mesh(vertices, 4, broken, 1, &slope));
    OK(worldnav_geometry_mesh(vertices, 4, triangles, 2, &slope));
    worldnav_source_options source = placed(ground, AT(0, 0, 0));
    OK(worldnav_source_add(world, &source, &id));
    source = placed(block, AT(10, 1, 12));
    OK(worldnav_source_add(world, &source, &id));
    OK(worldnav_geometry_destroy(ground));
    OK(worldnav_geometry_destroy(block));
    GIVES(STALE_HANDLE, worldnav_source_set(world, id, &source));
    OK(worldnav_is_building(world, &is_building));
    EXPECT(is_building && path(world, below, above).status == WORLDNAV_ROUTE_STATUS_UNREACHABLE);

    // Turned so that it rises along Z.
    source = placed(slope, AT(10, 0, 4));
    source.x_axis = AT(0, 0, 1);
    source.z_axis = AT(-1, 0, 0);
    OK(worldnav_source_add(world, &source, &id));
    OK(worldnav_geometry_destroy(slope));
    EXPECT(path(world, below, above).status == WORLDNAV_ROUTE_STATUS_FOUND);
    OK(worldnav_source_remove(world, id));
    EXPECT(path(world, below, above).status == WORLDNAV_ROUTE_STATUS_UNREACHABLE);
    GIVES(INVALID_ARGUMENT, worldnav_part_switch(world, "tower", false));

    worldnav_agent_id agent;
    worldnav_agent_pose pose = {.leap = WORLDNAV_LEAP_NONE};
    OK(worldnav_agent_add(world, above, NULL, &agent));
    OK(worldnav_agents_go(world, &agent, &below, 1));
    for (int frame = 0; pose.leap != WORLDNAV_LEAP_DROP; frame++) {
        EXPECT(frame < 100);
        OK(worldnav_update(world, 0.5, 1000));
        OK(worldnav_get_pose(world, agent, &pose));
    }
    OK(worldnav_destroy(world));
}

// A plain that rises by a tenth along Y.
static bool generate(void *calls, const worldnav_plot *plot) {
    if (++*(int *)calls == 1) {
        return false;
    }
    const float low = (float)(plot->corner.y / 10), high = low + (float)(plot->side / 10);
    const float heights[] = {low, low, high, high};
    worldnav_geometry_id ground;
    OK(worldnav_geometry_heightfield(heights, 2, 2, plot->side, plot->side, &ground));
    const worldnav_source_options source = placed(ground, plot->corner);
    OK(worldnav_land_add(plot->land, &source));
    OK(worldnav_geometry_destroy(ground));
    return true;
}

static void release(void *calls) {
    *(int *)calls = -1;
}

static void a_generator_makes_land_in_centimetres_with_z_up(void) {
    worldnav_empty_world empty;
    OK(worldnav_empty_world_init(&empty, sizeof empty));
    empty.z_up = true;
    empty.units_per_metre = 100;
    empty.from = AT(-2000, 1000, 0);
    empty.to = AT(2000, 4000, 0);
    const worldnav_world_id world = open_empty(empty);
    const worldnav_vec3 from = {-1000, 2000, 200}, to = {1000, 3000, 300};
    int calls = 0, refused = 0;
    OK(worldnav_set_generator(world, &(worldnav_generator){&calls, generate, release}));
    GIVES(INVALID_ARGUMENT, worldnav_set_generator(world, &(worldnav_generator){&refused, generate, release}));
    EXPECT(refused == -1);
    EXPECT(worldnav_generate(world, from, 3000) != WORLDNAV_STATUS_OK);
    OK(worldnav_generate(world, from, 3000));
    EXPECT(fabs(path(world, from, to).length - sqrt(5010000)) < 1);
    OK(worldnav_destroy(world));
    EXPECT(calls == -1);
}

int main(void) {
    a_ramp_leads_up_a_block_and_a_drop_leads_down();
    a_generator_makes_land_in_centimetres_with_z_up();
    return EXIT_SUCCESS;
}
