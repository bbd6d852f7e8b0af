// Positions, lengths and directions in a world that lies otherwise: see z-up.toml.

#include "support.h"

static const worldnav_vec3 HERE = {1125, 1875, 250}, THERE = {3275, 1875, 250};

// A beam that slants from the near door towards the lower rows on its far side.
static void lay_beam(worldnav_world_id world) {
    worldnav_obstacle_options beam;
    worldnav_obstacle_id id;
    OK(worldnav_obstacle_options_init(&beam, sizeof beam));
    beam.centre = (worldnav_vec3){2075, 1825, 0};
    beam.direction = (worldnav_vec3){1, -1, 0};
    beam.length = 140;
    beam.width = 2;
    beam.bottom = 240;
    beam.top = 260;
    OK(worldnav_obstacle_add(world, &beam, &id));
    OK(worldnav_commit(world));
}

// Gives the agent after `seconds`.
static worldnav_agent_status run(worldnav_world_id world, worldnav_agent_id agent, int seconds) {
    worldnav_agent_status status;
    for (int frame = 0; frame < 10 * seconds; frame++) {
        OK(worldnav_update(world, 0.1, 1000));
    }
    OK(worldnav_get_agent(world, agent, &status));
    return status;
}

int main(void) {
    const worldnav_world_id world = open_in_lockstep("z-up");
    worldnav_searcher_id searcher;
    worldnav_cell cell;
    OK(worldnav_searcher_create(world, &searcher));
    OK(worldnav_snap(searcher, 0, HERE, 0, &cell));
    EXPECT(cell.x == START.x && cell.y == START.y);

    lay_beam(world);
    GIVES(NOT_FOUND, worldnav_snap(searcher, 0, (worldnav_vec3){2125, 1775, 250}, 0, &cell));
    OK(worldnav_snap(searcher, 0, (worldnav_vec3){2125, 1875, 250}, 0, &cell));

    worldnav_agent_options body;
    worldnav_agent_id agent;
    OK(worldnav_agent_options_init(world, &body, sizeof body));
    NEAR(body.radius, 20);
    body.speed = 300;
    OK(worldnav_agent_spawn(world, START, &body, &agent));
    OK(worldnav_agents_send(world, &agent, &GOAL, 1));
    const worldnav_vec3 velocity = run(world, agent, 2).velocity;
    NEAR(hypot(velocity.x, velocity.y), 300);
    EXPECT(velocity.y < 0 && velocity.z == 0);
    const worldnav_vec3 end = run(world, agent, 10).position;
    EXPECT(end.x == THERE.x && end.y == THERE.y && end.z == THERE.z);

    OK(worldnav_searcher_destroy(searcher));
    OK(worldnav_destroy(world));
    return EXIT_SUCCESS;
}
