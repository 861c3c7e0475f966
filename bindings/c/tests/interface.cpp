// Calls every function of the header, from C++. The argument is a path at which it may write a file.
#include <jostle.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

static void expect(bool holds, int line, const char *text) {
    if (holds) return;
    std::fprintf(stderr, "line %d: %s\nlast error: %s\n", line, text, jostle_error_message());
    std::exit(1);
}

#define EXPECT(condition) expect(condition, __LINE__, #condition)
#define OK(call) EXPECT((call) == JOSTLE_OK)
#define NEAR(value, wanted) EXPECT(std::fabs((value) - (wanted)) < 0.02)
#define REFUSED(call, status, place) \
    EXPECT((call) == status && std::strncmp(jostle_error_message(), place ":", sizeof place) == 0)

// A floor, a ball of 2 kg above it, and a dumbbell on a motor.
struct Yard {
    JostleWorld *world;
    JostleBodyId ids[3];
    JostleJointId hinge;

    Yard() {
        JostleSettings settings = jostle_settings_default();
        settings.events = true;
        OK(jostle_world_new(&settings, &world));
        const double floor[] = {-20, 0, 20, 0};
        JostleShape weights[2] = {};
        weights[0].radius = weights[1].radius = 0.5;
        weights[0].position[0] = -1, weights[1].position[0] = 1;
        std::vector<JostleBody> bodies(3, jostle_body_default());
        bodies[0].kind = JOSTLE_STATIC;
        bodies[0].shape.kind = JOSTLE_CHAIN, bodies[0].shape.points = floor, bodies[0].shape.count = 2;
        bodies[1].shape.radius = 0.5, bodies[1].position[1] = 1, bodies[1].mass = 2;
        bodies[2].shape.kind = JOSTLE_COMPOUND, bodies[2].shape.parts = weights, bodies[2].shape.count = 2;
        bodies[2].position[0] = bodies[2].position[1] = 5;
        OK(jostle_world_add(world, bodies.data(), 3, ids));
        JostleJoint joint = {};
        joint.anchor[0] = joint.anchor[1] = 5;
        joint.has_motor = true, joint.motor_max_force = 1000;
        OK(jostle_world_join(world, ids[0], ids[2], &joint, &hinge));
    }

    ~Yard() { jostle_world_free(world); }
};

static uint64_t hash_after(JostleWorld *world, int steps) {
    while (steps--) OK(jostle_world_step(world));
    uint64_t hash;
    OK(jostle_world_hash(world, &hash));
    return hash;
}

static void a_ball_lands_and_a_motor_turns() {
    Yard yard;
    const double speed = 2;
    OK(jostle_world_set_motor_speeds(yard.world, &yard.hinge, 1, &speed));
    size_t count, began = 0, hits = 0;
    JostleEvent hit = {};
    for (int step = 0; step < 40; step++) {
        OK(jostle_world_step(yard.world));
        OK(jostle_world_events(yard.world, JOSTLE_BEGAN, nullptr, 0, &count));
        began += count;
        OK(jostle_world_events(yard.world, JOSTLE_HIT, &hit, 1, &count));
        hits += count;
    }
    EXPECT(began == 1 && hits == 1 && hit.b == yard.ids[1] && hit.speed > 2);
    JostleStepReport report;
    OK(jostle_world_step_with_report(yard.world, &report));
    JostleContact contact;
    OK(jostle_world_contacts(yard.world, &contact, 1, &count));
    EXPECT(count == 1 && std::fabs(contact.force[1] - 20) < 0.5);
    JostleContactGap gap;
    OK(jostle_world_contact_gaps(yard.world, &gap, 1, &count));
    EXPECT(count == 1 && gap.touching && std::fmax(-gap.separation, 0) == contact.depth);
    EXPECT(report.bodies == 3 && report.contacts == 1 && report.max_overlap == contact.depth);
    EXPECT(report.max_overlap_share == report.max_overlap);  // The ball is 1 m thick.
    float poses[9], velocities[9];
    OK(jostle_world_read_poses_f32(yard.world, 5, 0, poses, jostle_world_row_count(yard.world)));
    OK(jostle_world_read_velocities_f32(yard.world, velocities, 3));
    NEAR(poses[3], -5), NEAR(poses[4], 0.5), NEAR(velocities[8], 2);
    const JostleRay rays[] = {{{0, 3}, {0, -4}, 0, 0, false}, {{0, 3}, {0, -4}, 0, yard.ids[1], false}, {{0, 3}, {0, -4}, 1, 0, false}};
    JostleRayHit seen[3];
    OK(jostle_world_cast_rays(yard.world, rays, 3, seen));
    EXPECT(seen[0].body == yard.ids[1] && seen[1].body == yard.ids[0] && seen[2].body == 0);
    NEAR(seen[0].fraction, 0.5);
}

static void rows_are_written_and_read() {
    Yard yard;
    const double pose[] = {-3, 9, 1}, velocity[] = {1, 0, 3}, force[] = {120, 20, 0};
    OK(jostle_world_write_poses(yard.world, &yard.ids[1], 1, pose));
    OK(jostle_world_write_velocities(yard.world, &yard.ids[1], 1, velocity));
    OK(jostle_world_apply_forces(yard.world, &yard.ids[1], 1, force));
    OK(jostle_world_step(yard.world));
    OK(jostle_world_remove_joint(yard.world, yard.hinge));
    OK(jostle_world_remove(yard.world, yard.ids[2]));
    double poses[9], velocities[9];
    OK(jostle_world_read_poses(yard.world, poses, 3));
    OK(jostle_world_read_velocities(yard.world, velocities, 3));
    NEAR(poses[4], 9), NEAR(poses[5], 1.05), NEAR(velocities[3], 2), EXPECT(std::isnan(poses[6]));
    JostleBodyId first;
    size_t bodies, joints;
    OK(jostle_world_bodies(yard.world, &first, 1, &bodies));
    OK(jostle_world_joints(yard.world, nullptr, 0, &joints));
    EXPECT(first == yard.ids[0] && bodies == 2 && joints == 0);
}

static void snapshots_and_files_repeat_the_run(const char *path) {
    Yard yard;
    JostleSnapshot *snapshot;
    OK(jostle_world_snapshot(yard.world, &snapshot));
    const uint64_t early = hash_after(yard.world, 5);
    OK(jostle_world_snapshot_into(yard.world, snapshot));
    OK(jostle_world_save(yard.world, path));
    const uint64_t late = hash_after(yard.world, 20);
    OK(jostle_world_restore(yard.world, snapshot));
    jostle_snapshot_free(snapshot);
    JostleWorld *loaded;
    OK(jostle_world_load(path, &loaded));
    OK(jostle_world_set_threads(loaded, 2));
    EXPECT(late != early && hash_after(yard.world, 20) == late && hash_after(loaded, 20) == late);
    jostle_world_free(loaded);
}

static void many_worlds() {
    Yard yard;
    JostleWorlds *worlds;
    OK(jostle_worlds_repeat(yard.world, 2, &worlds));
    OK(jostle_worlds_set_threads(worlds, 2));
    const size_t second = 1;
    const double raised[] = {0, 3, 0, 0, 0, 0}, forces[] = {120, 0, 0, -120, 0, 0}, speeds[] = {0.5, 1};
    OK(jostle_worlds_write_states(worlds, &second, 1, &yard.ids[1], 1, raised));
    const JostleRay down = {{0, 0}, {0, -4}, 0, 0, false};
    JostleRayHit hits[2];
    OK(jostle_worlds_cast_rays(worlds, yard.ids[1], &down, 1, hits));
    NEAR(hits[0].fraction, 0.25), NEAR(hits[1].fraction, 0.75);
    OK(jostle_worlds_apply_forces(worlds, &yard.ids[1], 1, forces));
    OK(jostle_worlds_set_motor_speeds(worlds, &yard.hinge, 1, speeds));
    OK(jostle_worlds_step(worlds));
    OK(jostle_worlds_reset(worlds, &second, 1));
    double states[2][2][6];
    OK(jostle_worlds_read_states(worlds, &yard.ids[1], 2, &states[0][0][0]));
    NEAR(states[0][0][3], 1), NEAR(states[0][1][5], 0.5), NEAR(states[1][0][1], 1), NEAR(states[1][1][5], 0);
    jostle_worlds_free(worlds);
}

static void bad_input_gets_a_code_and_a_message() {
    Yard yard;
    JostleWorld *world = yard.world;
    REFUSED(jostle_world_from_json("{\"bodies\": 3}", &world), JOSTLE_INVALID, "bodies");
    EXPECT(world == nullptr);
    REFUSED(jostle_world_step(world), JOSTLE_INVALID, "world");
    REFUSED(jostle_world_new(nullptr, nullptr), JOSTLE_INVALID, "out");
    EXPECT(jostle_world_load("", &world) == JOSTLE_IO);
    REFUSED(jostle_world_read_poses(yard.world, nullptr, 3), JOSTLE_INVALID, "poses");
    double rows[6] = {0, NAN};
    REFUSED(jostle_world_read_poses(yard.world, rows, 2), JOSTLE_INVALID, "poses");
    REFUSED(jostle_world_write_poses(yard.world, yard.ids, 2, rows), JOSTLE_INVALID, "poses[0].position");
    REFUSED(jostle_world_remove(yard.world, 0), JOSTLE_STALE_HANDLE, "body");

    JostleBody bodies[] = {jostle_body_default(), jostle_body_default()};
    bodies[0].shape.radius = 1;
    REFUSED(jostle_world_add(yard.world, bodies, 2, nullptr), JOSTLE_INVALID, "bodies[1].shape.radius");
    REFUSED(jostle_world_add(yard.world, bodies, SIZE_MAX, nullptr), JOSTLE_INVALID, "bodies");
    bodies[1].shape.kind = JOSTLE_COMPOUND, bodies[1].shape.parts = &bodies[1].shape, bodies[1].shape.count = 1;
    REFUSED(jostle_world_add(yard.world, bodies, 2, nullptr), JOSTLE_INVALID, "bodies[1].shape.parts[0].kind");
    bodies[1].kind = 9;
    REFUSED(jostle_world_add(yard.world, bodies, 2, nullptr), JOSTLE_INVALID, "bodies[1].kind");
    EXPECT(jostle_world_row_count(yard.world) == 3);
    jostle_world_free(nullptr);
}

static void spawn(void *threads, JostleJob *job) {
    static_cast<std::vector<std::thread> *>(threads)->emplace_back(jostle_job_run, job);
}

static void the_host_lends_its_threads() {
    std::vector<JostleBody> balls(2000, jostle_body_default());
    for (size_t i = 0; i < balls.size(); i++) {
        balls[i].shape.radius = 0.5, balls[i].position[0] = i % 50 * 0.9, balls[i].position[1] = i / 50 * 0.9;
    }
    std::vector<JostleBodyId> ids(balls.size());
    std::vector<std::thread> threads;
    uint64_t hashes[2];
    for (int lent = 0; lent < 2; lent++) {
        JostleWorld *world;
        OK(jostle_world_new(nullptr, &world));
        REFUSED(jostle_world_lend_threads(world, 3, nullptr, nullptr), JOSTLE_INVALID, "spawn");
        OK(lent ? jostle_world_lend_threads(world, 3, spawn, &threads) : jostle_world_set_threads(world, 1));
        OK(jostle_world_add(world, balls.data(), balls.size(), ids.data()));
        for (int step = 0; step < 5; step++) OK(jostle_world_step(world));
        OK(jostle_world_hash(world, &hashes[lent]));
        JostleStageTime stages[9];
        size_t count;
        OK(jostle_world_stage_times(world, stages, 9, &count));
        EXPECT(count == 9 && std::strcmp(stages[4].name, "solver") == 0 && stages[4].seconds > 0);
        jostle_world_free(world);
    }
    EXPECT(hashes[0] == hashes[1] && threads.size() >= 2);

    std::vector<std::thread> others;
    Yard yard;
    JostleWorlds *worlds;
    OK(jostle_worlds_repeat(yard.world, 8, &worlds));
    OK(jostle_worlds_lend_threads(worlds, 2, spawn, &others));
    OK(jostle_worlds_step(worlds));
    jostle_worlds_free(worlds);
    EXPECT(!others.empty());
    for (auto *all : {&threads, &others}) for (std::thread &thread : *all) thread.join();
}

int main(int argc, char **argv) {
    EXPECT(argc == 2 && *jostle_error_message() == '\0');
    a_ball_lands_and_a_motor_turns();
    rows_are_written_and_read();
    snapshots_and_files_repeat_the_run(argv[1]);
    many_worlds();
    the_host_lends_its_threads();
    bad_input_gets_a_code_and_a_message();
}
