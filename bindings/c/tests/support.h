// What the tests of the C ABI share. They run in a scratch folder that holds the baked "yard".
#ifndef SUPPORT_H
#define SUPPORT_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <worldnav.h>

#define EXPECT(condition) expect(condition, __FILE__, __LINE__, #condition)
#define GIVES(status, call) EXPECT((call) == WORLDNAV_STATUS_##status)
#define OK(call) GIVES(OK, call)
#define NEAR(value, wanted) EXPECT(fabs((value) - (wanted)) < 0.001)

static const worldnav_cell START = {2, 2, 0}, GOAL = {45, 2, 0};

static inline void expect(bool holds, const char *file, int line, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s:%d: %s\nlast error: %s\n", file, line, what, worldnav_last_error());
        exit(EXIT_FAILURE);
    }
}

static inline worldnav_world_id open_in_lockstep(const char *folder) {
    worldnav_world_options options;
    worldnav_world_id world;
    OK(worldnav_world_options_init(&options, sizeof options));
    options.lockstep = true;
    options.workers = options.loaders = 0;
    OK(worldnav_open(folder, &options, &world));
    return world;
}

#endif
