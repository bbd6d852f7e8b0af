// The functions that take points, in the packed house of bindings/sample.

#include "support.h"

#define AT(x, y, z) ((worldnav_vec3){x, y, z})
#define YARD AT(2, 0, 2.6)
#define HALL AT(14, 0, 2.6)
#define UPSTAIRS AT(18.5, 3, 2.7)

static worldnav_world_id world;
static worldnav_searcher_id searcher;

static double gap(worldnav_vec3 a, worldnav_vec3 b) {
    return hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z);
}

static worldnav_agent_options body(double speed) {
    worldnav_agent_options options;
    OK(worldnav_agent_options_init(world, &options, sizeof options));
    options.speed = speed;
    options.radius = 0.3;
    return options;
}

static worldnav_agent_id add(worldnav_vec3 at, worldnav_agent_options options) {
    worldnav_agent_id agent;
    OK(worldnav_agent_add(world, at, &options, &agent));
    return agent;
}

static void go(worldnav_agent_id agent, worldnav_vec3 goal) {
    OK(worldnav_agents_go(world, &agent, &goal, 1));
}

static worldnav_agent_pose pose_of(worldnav_agent_id agent) {
    worldnav_agent_pose pose;
    OK(worldnav_get_pose(world, agent, &pose));
    return pose;
}

// Runs a frame, and tells whether it has an event of this kind.
static bool frame_has(worldnav_event_kind kind) {
    worldnav_world_event events[16];
    size_t count;
    bool has = false;
    OK(worldnav_update(world, 0.1, 1000));
    OK(worldnav_get_events(world, events, 16, &count));
    for (size_t i = 0; i < count; i++) {
        has |= events[i].kind == kind;
    }
    return has;
}

static void until(worldnav_event_kind kind) {
    for (int frame = 0; !frame_has(kind); frame++) {
        EXPECT(frame < 300);
    }
}

static worldnav_vec3 arrival(worldnav_agent_id agent) {
    until(WORLDNAV_EVENT_KIND_ARRIVED);
    return pose_of(agent).position;
}

static worldnav_query question(worldnav_query_kind kind, worldnav_vec3 from, worldnav_vec3 to) {
    worldnav_query query;
    OK(worldnav_query_init(&query, sizeof query));
    query.kind = kind;
    query.from = from;
    query.to = to;
    return query;
}

static worldnav_answer ask(worldnav_query query) {
    worldnav_answer answer;
    OK(worldnav_ask(searcher, &query, &answer));
    return answer;
}

static worldnav_volume_options near_door(worldnav_volume_role role, const char *name) {
    worldnav_volume_options door;
    OK(worldnav_volume_options_init(&door, sizeof door));
    door.centre = AT(10.1, 1, 2.6);
    door.extent = AT(1.2, 2, 0.3);
    door.degrees = 90;
    door.role = role;
    door.name = name;
    return door;
}

static void each_kind_of_order(void) {
    const worldnav_vec3 points[2] = {UPSTAIRS, AT(6, 0, 8)};
    const worldnav_agent_id agent = add(YARD, body(6));
    worldnav_order order;
    OK(worldnav_order_init(&order, sizeof order));
    order.points = points;
    order.point_count = 2;
    order.kind = WORLDNAV_ORDER_KIND_NEAREST;
    OK(worldnav_agent_order(world, agent, &order));
    EXPECT(gap(arrival(agent), points[1]) < 0.02);
    order.kind = WORLDNAV_ORDER_KIND_PATROL;
    OK(worldnav_agent_order(world, agent, &order));
    EXPECT(gap(arrival(agent), points[0]) < 0.02 && gap(arrival(agent), points[1]) < 0.02);
    order.kind = WORLDNAV_ORDER_KIND_FLEE;
    order.point = AT(7, 0, 8);
    order.distance = 5;
    OK(worldnav_agent_order(world, agent, &order));
    EXPECT(gap(arrival(agent), order.point) > 4.7);
    order.kind = WORLDNAV_ORDER_KIND_CHASE;
    order.target = add(HALL, body(0));
    OK(worldnav_agent_order(world, agent, &order));
    EXPECT(gap(arrival(agent), HALL) < 1.5);
}

static void the_same_goal_leads_back_after_a_jump(void) {
    const worldnav_agent_id agent = add(YARD, body(6));
    worldnav_cell hall;
    OK(worldnav_snap(searcher, 0, HALL, 1, &hall));
    for (int round = 0; round < 6; round++) {
        if (round < 3) {
            go(agent, HALL);
        } else {
            OK(worldnav_agents_send(world, &agent, &hall, 1));
        }
        EXPECT(gap(arrival(agent), HALL) < 0.2);
        if (round % 3 == 1) {
            OK(worldnav_agent_stop(world, agent));
        }
        OK(worldnav_agents_place(world, &agent, &YARD, 1));
        EXPECT(gap(pose_of(agent).position, YARD) < 0.02);
    }
}

static void a_repeated_order_arrives_once(void) {
    for (int is_external = 0; is_external < 2; is_external++) {
        worldnav_agent_options options = body(3);
        options.external = is_external;
        options.arrival_radius = is_external ? 0 : 1;
        worldnav_vec3 feet = YARD;
        const worldnav_agent_id agent = add(feet, options);
        int arrivals = 0;
        for (int frame = 0; frame < 40; frame++) {
            go(agent, AT(5, 0, 5));
            arrivals += frame_has(WORLDNAV_EVENT_KIND_ARRIVED);
            if (is_external) {
                const worldnav_vec3 wish = pose_of(agent).desired_velocity;
                feet = AT(feet.x + 0.08 * wish.x, 0, feet.z + 0.08 * wish.z);
                OK(worldnav_agents_place(world, &agent, &feet, 1));
            }
        }
        EXPECT(arrivals == 1);
        OK(worldnav_agent_remove(world, agent));
    }
}

static void a_goal_that_moves_in_every_frame_is_kept_up_with(void) {
    const worldnav_agent_id agent = add(AT(1, 0, 1), body(5));
    worldnav_vec3 runner = AT(0, 0, 0);
    for (int frame = 0; frame < 240; frame++) {
        runner = AT(5 + 4 * cos(frame / 60.0), 0, 6 + 4 * sin(frame / 60.0));
        go(agent, runner);
        OK(worldnav_update(world, 1.0 / 60, 1000));
        EXPECT(frame < 3 || frame > 60 || gap(pose_of(agent).velocity, AT(0, 0, 0)) > 4);
    }
    EXPECT(gap(pose_of(agent).position, runner) < 0.5);
}

static void a_goal_in_a_wall_and_a_start_outside(void) {
    const worldnav_agent_id agent = add(YARD, body(6));
    worldnav_agent_id lost;
    go(agent, AT(10.05, 0, 6));
    EXPECT(gap(arrival(agent), AT(9.7, 0, 6)) < 0.3);
    GIVES(NOT_FOUND, worldnav_agent_add(world, AT(-50, 0, 0), NULL, &lost));
    GIVES(INVALID_ARGUMENT, worldnav_agent_add(world, AT(NAN, 0, 0), NULL, &lost));
    GIVES(NULL_POINTER, worldnav_agent_order(world, agent, NULL));
}

static void each_kind_of_query(void) {
    const worldnav_vec3 goals[2] = {UPSTAIRS, HALL}, by_wall = AT(9, 0, 6);
    worldnav_answer_point points[128];
    size_t count;
    worldnav_query query = question(WORLDNAV_QUERY_KIND_NEAREST, YARD, YARD);
    query.goals = goals;
    query.goal_count = 2;
    worldnav_answer answer = ask(query);
    EXPECT(answer.goal == 1 && fabs(answer.length - 12) < 0.01 && gap(answer.point, HALL) < 0.01);
    answer = ask(question(WORLDNAV_QUERY_KIND_RAYCAST, by_wall, AT(11, 0, 6)));
    EXPECT(answer.status == WORLDNAV_ROUTE_STATUS_PARTIAL && answer.normal.x == -1);
    answer = ask(question(WORLDNAV_QUERY_KIND_WALL_DISTANCE, by_wall, YARD));
    EXPECT(fabs(answer.length - 1) < 0.13 && fabs(answer.point.x - 10) < 0.13);
    answer = ask(question(WORLDNAV_QUERY_KIND_GROUND_HEIGHT, AT(18, 3.5, 2), YARD));
    EXPECT(fabs(answer.height - 3) < 0.02);
    EXPECT(ask(question(WORLDNAV_QUERY_KIND_SNAP, AT(10.05, 0, 6), YARD)).point.x < 9.71);
    answer = ask(question(WORLDNAV_QUERY_KIND_SNAP, AT(-50, 0, 0), YARD));
    EXPECT(answer.status == WORLDNAV_ROUTE_STATUS_UNREACHABLE);

    query = question(WORLDNAV_QUERY_KIND_RANDOM_POINTS, UPSTAIRS, YARD);
    GIVES(INVALID_ARGUMENT, worldnav_ask(searcher, &query, &answer));
    query.radius = 1;
    query.count = 5;
    ask(query);
    OK(worldnav_get_answer_points(searcher, points, 128, &count));
    EXPECT(count == 5 && gap(points[4].position, UPSTAIRS) < 1.01);
    query.kind = WORLDNAV_QUERY_KIND_WITHIN;
    ask(query);
    OK(worldnav_get_answer_points(searcher, points, 128, &count));
    EXPECT(count > 30 && points[count - 1].distance > 0.9 && points[count - 1].distance <= 1);
}

static void a_filter_closes_a_door_to_those_who_have_it(void) {
    const worldnav_volume_options door = near_door(WORLDNAV_VOLUME_ROLE_AREA, "locked");
    const worldnav_tag_rule no_key = {"locked", INFINITY};
    worldnav_query path = question(WORLDNAV_QUERY_KIND_PATH, YARD, HALL);
    worldnav_obstacle_id area;
    GIVES(INVALID_ARGUMENT, worldnav_filter_profile(world, 0, &no_key, 1, &path.profile));
    OK(worldnav_volume_add(world, &door, &area));
    OK(worldnav_commit(world));
    NEAR(ask(path).length, 12);
    OK(worldnav_filter_profile(world, 0, &no_key, 1, &path.profile));
    const double way_round = ask(path).length;
    EXPECT(way_round > 16);

    worldnav_query_id query;
    worldnav_answer answer;
    OK(worldnav_query_add(world, &path, &query));
    OK(worldnav_query_poll(world, query, searcher, &answer));
    EXPECT(answer.status == WORLDNAV_ROUTE_STATUS_PENDING);
    until(WORLDNAV_EVENT_KIND_QUERY_DONE);
    OK(worldnav_query_poll(world, query, searcher, &answer));
    NEAR(answer.length, way_round);
    OK(worldnav_query_release(world, query));
    GIVES(STALE_HANDLE, worldnav_query_release(world, query));

    worldnav_agent_options options = body(6);
    options.profile = path.profile;
    const worldnav_agent_id agent = add(YARD, options);
    go(agent, HALL);
    double farthest = 0;
    for (int frame = 0; !frame_has(WORLDNAV_EVENT_KIND_ARRIVED); frame++) {
        EXPECT(frame < 300);
        farthest = fmax(farthest, pose_of(agent).position.z);
    }
    EXPECT(farthest > 9);

    const worldnav_volume_options shut = near_door(WORLDNAV_VOLUME_ROLE_OBSTACLE, NULL);
    OK(worldnav_volume_set(world, area, &shut));
    OK(worldnav_commit(world));
    path.profile = 0;
    EXPECT(fabs(ask(path).length - way_round) < 0.1);
}

static void a_ladder_is_waited_at(void) {
    worldnav_point_link ladder;
    worldnav_link_id link;
    worldnav_answer_point points[8];
    size_t count;
    OK(worldnav_point_link_init(&ladder, sizeof ladder));
    ladder.from = AT(16, 0, 2.6);
    ladder.to = AT(17, 3, 2.6);
    OK(worldnav_point_link_add(world, &ladder, &link));
    OK(worldnav_commit(world));
    ask(question(WORLDNAV_QUERY_KIND_PATH, HALL, UPSTAIRS));
    OK(worldnav_get_answer_points(searcher, points, 8, &count));
    EXPECT(count == 4 && points[2].link.bits == link.bits && points[2].position.y > 2.9);

    worldnav_agent_options options = body(6);
    options.wait_at_links = true;
    const worldnav_agent_id agent = add(HALL, options);
    go(agent, UPSTAIRS);
    until(WORLDNAV_EVENT_KIND_LINK_REACHED);
    EXPECT(pose_of(agent).link.bits == link.bits && gap(pose_of(agent).link_to, ladder.to) < 0.2);
    OK(worldnav_agent_finish_link(world, agent));
    EXPECT(gap(arrival(agent), UPSTAIRS) < 0.02);
    ladder.to.x = 90;
    GIVES(NOT_FOUND, worldnav_point_link_set(world, link, &ladder));
}

static void a_saved_agent_walks_on_in_another_session(void) {
    worldnav_agent_options options = body(6);
    worldnav_loaded_game loaded;
    worldnav_agent_pose poses[2];
    uint8_t extra[4];
    size_t count;
    options.rounding = 0.5;
    const worldnav_agent_id agent = add(YARD, options);
    OK(worldnav_agent_set_terrain_speed(world, agent, "ground", 0.5));
    options.turn_rate = 720;
    OK(worldnav_agent_configure(world, agent, &options));
    go(agent, UPSTAIRS);
    OK(worldnav_save_game(world, "game.navsave", (const uint8_t *)"ab", 2));
    OK(worldnav_destroy(world));

    world = open_in_lockstep("house");
    OK(worldnav_load_game(world, "game.navsave", &loaded));
    EXPECT(loaded.has_agents && loaded.lost_agents == 0 && loaded.misfits == 0);
    OK(worldnav_get_loaded_extra(world, extra, 4, &count));
    EXPECT(count == 2 && extra[1] == 'b');
    OK(worldnav_get_agent_options(world, agent, &options, sizeof options));
    EXPECT(options.speed == 6 && options.rounding == 0.5 && options.turn_rate == 720);
    for (int frame = 0; frame < 5; frame++) {
        OK(worldnav_update(world, 0.1, 1000));
    }
    OK(worldnav_get_poses(world, poses, 2, &count));
    EXPECT(count == 1 && fabs(gap(poses[0].velocity, AT(0, 0, 0)) - 3) < 0.01);
    EXPECT(gap(arrival(agent), UPSTAIRS) < 0.02);
}

static void a_formation_and_a_field(void) {
    const worldnav_agent_id agents[2] = {add(YARD, body(6)), add(AT(4, 0, 2), body(6))};
    worldnav_group_order order;
    OK(worldnav_group_order_init(&order, sizeof order));
    order.formation = WORLDNAV_FORMATION_COLUMN;
    order.point = AT(5, 0, 9);
    order.facing.x = 1;
    order.spacing = 2;
    OK(worldnav_agents_go_together(world, agents, 2, &order));
    for (int frame = 0; frame < 60; frame++) {
        OK(worldnav_update(world, 0.1, 1000));
    }
    const worldnav_vec3 a = pose_of(agents[0]).position, b = pose_of(agents[1]).position;
    EXPECT(fabs(a.x + b.x - 8) < 0.4 && fabs(gap(a, b) - 2) < 0.3 && fabs(a.z - 9) < 0.2);

    worldnav_field_id field;
    worldnav_flow flow;
    OK(worldnav_field_add(world, HALL, 0, &field));
    OK(worldnav_field_sample(world, field, YARD, &flow));
    EXPECT(flow.direction.x > 0.9 && fabs(flow.cost - 12) < 0.5);
    OK(worldnav_field_sample(world, field, AT(-50, 0, 0), &flow));
    EXPECT(isinf(flow.cost));
    OK(worldnav_field_remove(world, field));
    GIVES(STALE_HANDLE, worldnav_field_sample(world, field, YARD, &flow));
}

static void a_drawing_round_a_marker(void) {
    worldnav_draw_options options;
    worldnav_debug_line lines[64];
    size_t count;
    add(UPSTAIRS, body(1));
    add(YARD, body(1));
    OK(worldnav_draw_options_init(&options, sizeof options));
    OK(worldnav_marker_position(world, "upstairs", &options.around));
    options.radius = 2;
    OK(worldnav_draw(world, &options));
    OK(worldnav_get_debug_lines(world, lines, 64, &count));
    EXPECT(count > 0 && gap(lines[count - 1].from, UPSTAIRS) < 0.5);
}

int main(void) {
    void (*const tests[])(void) = {
        each_kind_of_order,
        the_same_goal_leads_back_after_a_jump,
        a_goal_that_moves_in_every_frame_is_kept_up_with,
        a_goal_in_a_wall_and_a_start_outside,
        each_kind_of_query,
        a_filter_closes_a_door_to_those_who_have_it,
        a_ladder_is_waited_at,
        a_saved_agent_walks_on_in_another_session,
        a_formation_and_a_field,
        a_drawing_round_a_marker,
        a_repeated_order_arrives_once,
    };
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        world = open_in_lockstep("house.zip");
        OK(worldnav_searcher_create(world, &searcher));
        tests[i]();
        OK(worldnav_searcher_destroy(searcher));
        OK(worldnav_destroy(world));
    }
    return EXIT_SUCCESS;
}
