// The structs that have grown lie on the heap here, where valgrind sees a byte too many read or
// written. It is built with each released header.

#include "support.h"

int main(void) {
    const worldnav_world_id world = open_in_lockstep("yard");
    worldnav_agent_options *body = malloc(sizeof *body);
    worldnav_draw_options *drawing = malloc(sizeof *drawing);
    worldnav_agent_id agent;
    worldnav_agent_status status;
    size_t lines;
    EXPECT(body && drawing);

    OK(worldnav_agent_options_init(world, body, sizeof *body));
    EXPECT(body->size == sizeof *body && body->speed == 0.5 && body->avoid);
    body->speed = 2;
    OK(worldnav_agent_spawn(world, START, body, &agent));
    OK(worldnav_agents_send(world, &agent, &GOAL, 1));
    for (int frame = 0; frame < 5; frame++) {
        OK(worldnav_update(world, 0.1, 1000));
    }
    OK(worldnav_get_agent(world, agent, &status));
    NEAR(status.velocity.x, 2);
    body->size += 4;
    GIVES(VERSION, worldnav_agent_configure(world, agent, body));

    OK(worldnav_draw_options_init(drawing, sizeof *drawing));
    drawing->area = (worldnav_area){0, 0, 47, 11};
    OK(worldnav_draw(world, drawing));
    GIVES(SHORT_BUFFER, worldnav_get_debug_lines(world, NULL, 0, &lines));

    free(body);
    free(drawing);
    OK(worldnav_destroy(world));
    return EXIT_SUCCESS;
}
