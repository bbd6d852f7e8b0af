// The frame of frame.rs, through the C ABI.

#include "../tests/support.h"
#include <time.h>

enum { AGENTS = 1000, WARM_FRAMES = 60, FRAMES = 200, ROUNDS = 5 };

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void populate(worldnav_world_id world) {
    worldnav_agent_options options;
    OK(worldnav_agent_options_init(world, &options, sizeof options));
    options.speed = 3;
    for (int i = 0; i < AGENTS; i++) {
        const int column = i % 40, row = i / 40;
        const worldnav_vec3 at = {68.5 + 3 * column, 3, 90.5 + 3 * row};
        const worldnav_vec3 goal = {256 - at.x, 3, 256 - at.z};
        worldnav_agent_id agent;
        OK(worldnav_agent_add(world, at, &options, &agent));
        OK(worldnav_agents_go(world, &agent, &goal, 1));
    }
}

// Gives the sum of all X.
static double run_frame(worldnav_world_id world) {
    static worldnav_world_event events[AGENTS];
    static worldnav_agent_pose agents[AGENTS];
    size_t count;
    double sum = 0;
    OK(worldnav_update(world, 1.0 / 60, 10000));
    OK(worldnav_get_events(world, events, AGENTS, &count));
    OK(worldnav_get_poses(world, agents, AGENTS, &count));
    for (size_t i = 0; i < count; i++) {
        sum += agents[i].position.x;
    }
    return sum;
}

int main(int argc, char **argv) {
    double best[WARM_FRAMES + FRAMES], sum = 0, total = 0;
    EXPECT(argc == 2);
    for (int round = 0; round < ROUNDS; round++) {
        const worldnav_world_id world = open_in_lockstep(argv[1]);
        populate(world);
        for (int frame = 0; frame < WARM_FRAMES + FRAMES; frame++) {
            const double start = seconds();
            sum = run_frame(world);
            best[frame] = fmin(seconds() - start, round == 0 ? INFINITY : best[frame]);
        }
        OK(worldnav_destroy(world));
    }
    for (int frame = WARM_FRAMES; frame < WARM_FRAMES + FRAMES; frame++) {
        total += best[frame];
    }
    printf("%.1f %.6f\n", total * 1e6 / FRAMES, sum);
    return EXIT_SUCCESS;
}
