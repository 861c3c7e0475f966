// Calls every function of the header, from C++. The argument is a path at which it may write a file.
#include <jostle.h>

#include <cmath>
#include <cstddef>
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
    JostleContactPoint point;
    OK(jostle_world_contact_points(yard.world, &point, sizeof point, 1, &count));
    EXPECT(count == 1 && point.touching && std::fmax(-point.separation, 0) == contact.depth);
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

static void bytes_and_clones_repeat_the_run() {
    Yard yard;
    OK(jostle_world_prepare(yard.world));
    hash_after(yard.world, 5);
    size_t count;
    OK(jostle_world_to_bytes(yard.world, nullptr, 0, &count));
    std::vector<uint8_t> bytes(count);
    OK(jostle_world_to_bytes(yard.world, bytes.data(), bytes.size(), &count));
    JostleWorld *copies[2];
    EXPECT(jostle_world_from_bytes(bytes.data(), count - 1, &copies[0]) == JOSTLE_DAMAGED);
    OK(jostle_world_from_bytes(bytes.data(), count, &copies[0]));
    OK(jostle_world_clone(yard.world, &copies[1]));
    const uint64_t late = hash_after(yard.world, 30);
    for (JostleWorld *copy : copies) {
        EXPECT(hash_after(copy, 30) == late && jostle_world_step_count(copy) == 35 && jostle_world_body_count(copy) == 3);
        jostle_world_free(copy);
    }
}

static JostleBodyState state_of(const JostleWorld *world, JostleBodyId body) {
    JostleBodyState state;
    OK(jostle_world_body(world, body, &state, sizeof state));
    return state;
}

static void one_body_is_pushed_and_read() {
    Yard yard;
    JostleWorld *world = yard.world;
    const JostleBodyId ball = yard.ids[1];
    OK(jostle_body_set_user_data(world, ball, 1ull << 40));
    OK(jostle_body_set_mass(world, ball, 4));
    OK(jostle_body_set_gravity_scale(world, ball, 0));
    OK(jostle_body_set_pose(world, ball, -5, 9, 1));
    OK(jostle_body_set_velocity(world, ball, 1, 2, 3));
    OK(jostle_body_apply_impulse(world, ball, 4, 0, 0.5));
    OK(jostle_body_apply_impulse_at(world, ball, 0, 4, -4.5, 9));
    JostleBodyState state = state_of(world, ball);
    EXPECT(state.user_data == 1ull << 40 && state.kind == JOSTLE_DYNAMIC && state.mass == 4 && state.inertia == 0.5);
    EXPECT(state.position[0] == -5 && state.centre[1] == 9 && state.angle == 1 && !state.is_asleep);
    EXPECT(state.velocity[0] == 2 && state.velocity[1] == 3 && state.spin == 8);
    OK(jostle_body_apply_force(world, ball, 240, 0, 30));
    OK(jostle_body_apply_force_at(world, ball, 0, 240, -5.5, 9));
    OK(jostle_world_step(world));
    state = state_of(world, ball);
    NEAR(state.velocity[0], 3), NEAR(state.velocity[1], 4), NEAR(state.spin, 5);
    double speed;
    OK(jostle_world_top_speed(world, &speed));
    OK(jostle_body_set_fixed_rotation(world, ball, true));
    JostleEnergy energy;
    OK(jostle_world_energy(world, &energy, sizeof energy));
    NEAR(speed, 5), NEAR(energy.kinetic, 50), EXPECT(energy.potential > 0 && energy.stored == 0);
    OK(jostle_body_set_damping(world, ball, 1, 0));
    OK(jostle_body_set_bullet(world, ball, true));
    hash_after(world, 60);
    NEAR(state_of(world, ball).velocity[1], 4 * std::exp(-1));

    REFUSED(jostle_body_set_target_pose(world, ball, 0, 7, 2), JOSTLE_INVALID, "kind");
    OK(jostle_body_set_kind(world, ball, JOSTLE_KINEMATIC));
    OK(jostle_body_set_target_pose(world, ball, 0, 7, 2));
    OK(jostle_world_step(world));
    state = state_of(world, ball);
    NEAR(state.position[0], 0), NEAR(state.position[1], 7), NEAR(state.angle, 2), EXPECT(state.kind == JOSTLE_KINEMATIC);

    OK(jostle_body_set_kind(world, ball, JOSTLE_DYNAMIC));
    OK(jostle_body_apply_force(world, ball, 1e30, 0, 0));
    OK(jostle_world_step(world));
    JostleBodyId frozen;
    size_t count;
    OK(jostle_world_set_aside(world, &frozen, 1, &count));
    EXPECT(count == 1 && frozen == ball && state_of(world, ball).is_set_aside);
}

static void a_ball_sleeps_wakes_and_drops_through_a_floor() {
    Yard yard;
    JostleWorld *world = yard.world;
    const JostleBodyId ball = yard.ids[1];
    JostleSettings settings;
    OK(jostle_world_settings(world, &settings));
    EXPECT(settings.events && settings.model == JOSTLE_RIGID && settings.gravity[1] == -10);
    settings.gravity[1] = -20;
    OK(jostle_world_set_settings(world, &settings));
    hash_after(world, 120);
    double stresses[3][3];
    size_t count;
    OK(jostle_world_stresses(world, &stresses[0][0], 3, &count));
    // 40 N at the radius, over the area.
    EXPECT(count == 3 && std::fabs(stresses[1][1] + 25.46) < 1 && state_of(world, ball).is_asleep);
    OK(jostle_body_wake(world, ball));
    EXPECT(!state_of(world, ball).is_asleep);
    OK(jostle_body_set_one_way(world, yard.ids[0], 0, -1));
    hash_after(world, 60);
    EXPECT(state_of(world, ball).position[1] < -5);
}

static void pieces_are_changed_and_drawn() {
    Yard yard;
    JostleWorld *world = yard.world;
    const JostleBodyId dumbbell = yard.ids[2];
    JostleConvex pieces[2];
    size_t count;
    OK(jostle_body_set_friction(world, dumbbell, 0.25));
    OK(jostle_body_set_restitution(world, dumbbell, 0.5));
    OK(jostle_body_set_rolling_resistance(world, dumbbell, 0.125));
    OK(jostle_body_set_surface_speed(world, dumbbell, 3));
    OK(jostle_body_set_material_id(world, dumbbell, 4));
    OK(jostle_body_set_category(world, dumbbell, 2));
    OK(jostle_body_set_mask(world, dumbbell, 6));
    OK(jostle_body_set_group(world, dumbbell, -5));
    OK(jostle_body_pieces(world, dumbbell, pieces, sizeof *pieces, 2, &count));
    EXPECT(count == 2 && pieces[1].vertex_count == 1 && pieces[1].radius == 0.5 && !pieces[1].is_sensor);
    EXPECT(pieces[1].friction == 0.25 && pieces[1].restitution == 0.5 && pieces[1].rolling_resistance == 0.125);
    EXPECT(pieces[1].category == 2 && pieces[1].mask == 6 && pieces[1].group == -5);
    EXPECT(pieces[1].surface_speed == 3 && pieces[1].material_id == 4 && pieces[1].part == 1);
    OK(jostle_body_set_sensor(world, dumbbell, true));
    OK(jostle_body_pieces(world, dumbbell, pieces, sizeof *pieces, 1, &count));
    EXPECT(count == 2 && pieces[0].is_sensor && !pieces[1].is_sensor);
    double vertices[4];
    OK(jostle_body_vertices(world, dumbbell, vertices, 2, &count));
    EXPECT(count == 2 && vertices[0] == 4 && vertices[1] == 5 && vertices[2] == 6);
}

static JostleJointState joint_after(JostleWorld *world, JostleJointId joint, int steps) {
    hash_after(world, steps);
    JostleJointState state;
    OK(jostle_world_joint(world, joint, &state, sizeof state));
    return state;
}

static void a_joint_is_changed_and_read_until_it_breaks() {
    Yard yard;
    JostleWorld *world = yard.world;
    OK(jostle_joint_set_motor_speed(world, yard.hinge, 2));
    JostleJointState state = joint_after(world, yard.hinge, 30);
    const double weight = 10 * state_of(world, yard.ids[2]).mass;
    NEAR(state.angle, 1), NEAR(state.spin, 2), NEAR(state.anchors[1][0], 5), NEAR(state.force[1], weight);
    EXPECT(state.bodies[1] == yard.ids[2] && state.coupled[0] == 0);
    OK(jostle_joint_set_limits(world, yard.hinge, true, -2, 1.5));
    state = joint_after(world, yard.hinge, 40);
    NEAR(state.angle, 1.5);
    OK(jostle_joint_set_motor(world, yard.hinge, false, 0, 0));
    OK(jostle_joint_set_spring(world, yard.hinge, true, 3, 1, -1));
    state = joint_after(world, yard.hinge, 60);
    NEAR(state.angle, -1);

    OK(jostle_joint_set_break(world, yard.hinge, weight / 2, INFINITY));
    JostleJoint joint;
    JostleJointOptions options;
    OK(jostle_joint_definition(world, yard.hinge, &joint, &options, sizeof options));
    EXPECT(joint.kind == JOSTLE_REVOLUTE && !joint.has_motor && joint.limits[1] == 1.5 && joint.spring_hertz == 3);
    EXPECT(options.spring_target == -1 && options.has_break_force && !options.has_break_torque);
    OK(jostle_world_step(world));
    JostleBreak broken;
    size_t count;
    OK(jostle_world_broken(world, &broken, sizeof broken, 1, &count));
    EXPECT(count == 1 && broken.joint == yard.hinge && broken.bodies[1] == yard.ids[2] && broken.force > 0.9 * weight);
    REFUSED(jostle_world_joint(world, yard.hinge, &state, sizeof state), JOSTLE_STALE_HANDLE, "joint");

    options.has_break_force = false;
    JostleJointId mended, listed;
    OK(jostle_world_join_with(world, yard.ids[0], yard.ids[2], &joint, &options, sizeof options, &mended));
    OK(jostle_body_joints(world, yard.ids[2], &listed, 1, &count));
    state = joint_after(world, mended, 30);
    NEAR(state.angle, -1), EXPECT(count == 1 && listed == mended);
}

static void a_ball_is_dragged_and_then_geared() {
    Yard yard;
    JostleWorld *world = yard.world;
    JostleJoint joint = {};
    JostleJointOptions options = {};
    joint.kind = JOSTLE_TARGET, joint.anchor[1] = 1, joint.anchor_b[1] = 3, options.max_force = 1e4;
    joint.has_spring = true, joint.spring_hertz = 10, joint.spring_damping = 1;
    JostleJointId drag, axle, gear;
    OK(jostle_world_join_with(world, yard.ids[0], yard.ids[1], &joint, &options, sizeof options, &drag));
    hash_after(world, 60);
    NEAR(state_of(world, yard.ids[1]).position[1], 3);
    OK(jostle_joint_set_target(world, drag, -2, 4));
    hash_after(world, 60);
    NEAR(state_of(world, yard.ids[1]).position[0], -2);
    OK(jostle_joint_definition(world, drag, &joint, &options, sizeof options));
    NEAR(joint.anchor_b[1], 4), EXPECT(joint.kind == JOSTLE_TARGET && options.max_force == 1e4);
    OK(jostle_world_remove_joint(world, drag));

    joint = {}, options = {};
    joint.anchor[0] = -2, joint.anchor[1] = 4;
    OK(jostle_world_join(world, yard.ids[0], yard.ids[1], &joint, &axle));
    joint.kind = JOSTLE_GEAR, options.ratio = -3;
    OK(jostle_world_couple(world, yard.hinge, axle, &joint, &options, sizeof options, &gear));
    OK(jostle_joint_set_motor(world, yard.hinge, true, 1, 1000));
    const JostleJointState state = joint_after(world, gear, 10);
    NEAR(state.spin, -3), EXPECT(state.coupled[0] == yard.hinge && state.coupled[1] == axle);
}

static void queries_find_the_bodies() {
    Yard yard;
    const JostleWorld *world = yard.world;
    const JostleBodyId ground = yard.ids[0], ball = yard.ids[1];
    JostleQueryFilter others = {}, nothing = {};
    others.ignored_body = ball, nothing.ignored_masks = UINT64_MAX;
    JostleShape disc = {};
    disc.radius = 0.25;
    JostleBodyId ids[3];
    size_t count;
    OK(jostle_world_bodies_at(world, 0, 1.4, nullptr, 0, ids, 3, &count));
    EXPECT(count == 1 && ids[0] == ball);
    OK(jostle_world_bodies_at(world, 0, 1.4, &nothing, sizeof nothing, ids, 3, &count));
    EXPECT(count == 0);
    OK(jostle_world_bodies_in_box(world, -1, 0.1, 4, 5, &others, sizeof others, ids, 3, &count));
    EXPECT(count == 1 && ids[0] == yard.ids[2]);
    OK(jostle_world_bodies_overlapping(world, &disc, 0, 0.3, 0, nullptr, 0, ids, 3, &count));
    EXPECT(count == 1 && ids[0] == ball);

    JostleNeighbour near[4];
    OK(jostle_world_closest_point(world, -2, 1, INFINITY, nullptr, 0, near, sizeof *near));
    NEAR(near[0].distance, 1), NEAR(near[0].point[0], -2), EXPECT(near[0].body == ground);
    OK(jostle_world_closest_point(world, -2, 1, 0.5, nullptr, 0, near, sizeof *near));
    EXPECT(near[0].body == 0);
    const double points[] = {1, 1, 9, 9, 5, 5};
    size_t starts[4];
    OK(jostle_world_find_neighbours(world, points, 3, 1.5, nullptr, 0, near, sizeof *near, 4, starts));
    EXPECT(starts[0] == 0 && starts[1] == 2 && starts[2] == 2 && starts[3] == 3);
    EXPECT(near[0].body == ball && near[1].body == ground && near[2].body == yard.ids[2]);

    JostleCastHit hits[2];
    OK(jostle_world_cast_ray(world, 0, 3, 0, -4, &others, sizeof others, hits, sizeof *hits));
    EXPECT(hits[0].body == ground && hits[0].fraction == 0.75 && hits[0].normal[1] == 1);
    OK(jostle_world_cast_ray_all(world, 0, 3, 0, -4, nullptr, 0, hits, sizeof *hits, 2, &count));
    EXPECT(count == 2 && hits[0].body == ball && hits[0].point[1] == 1.5 && hits[1].body == ground);
    OK(jostle_world_cast_shape(world, &disc, -2, 1, 0, 5, 0, nullptr, 0, hits, sizeof *hits));
    NEAR(hits[0].fraction, 0.25), EXPECT(hits[0].body == ball);

    JostleSlide slide;
    OK(jostle_slide_default(&slide, sizeof slide));
    slide.skin = 0.1;
    JostleSlid slid;
    OK(jostle_world_move_and_slide(world, &disc, -9, 0.35, 2, -1, &slide, sizeof slide, nullptr, 0, &slid, sizeof slid));
    NEAR(slid.position[0], -7), NEAR(slid.position[1], 0.35), EXPECT(slid.on_floor && slid.floor == ground && !slid.on_wall);
    disc.radius = -1;
    REFUSED(jostle_world_cast_shape(world, &disc, 0, 0, 0, 1, 0, nullptr, 0, hits, sizeof *hits), JOSTLE_INVALID, "shape.radius");
}

// As a program that was built when the structs were shorter.
static void structs_may_grow() {
    Yard yard;
    struct { JostleBodyId body; double point[2]; } hits[3] = {};
    hits[2].body = 77;
    const uint64_t short_filter[] = {0, 0, yard.ids[1]};  // Its last number is no part of it.
    size_t count;
    OK(jostle_world_cast_ray_all(yard.world, 0, 3, 0, -4, reinterpret_cast<const JostleQueryFilter *>(short_filter),
                                 offsetof(JostleQueryFilter, ignored_body), reinterpret_cast<JostleCastHit *>(hits), sizeof *hits, 2, &count));
    EXPECT(count == 2 && hits[0].body == yard.ids[1] && hits[1].body == yard.ids[0] && hits[2].body == 77);
    JostleBodyState states[2];
    REFUSED(jostle_world_body(yard.world, yard.ids[0], states, sizeof states), JOSTLE_UNSUPPORTED, "out");
    REFUSED(jostle_world_body(yard.world, yard.ids[0], states, 0), JOSTLE_INVALID, "out");
    REFUSED(jostle_world_body(yard.world, yard.ids[0], nullptr, sizeof *states), JOSTLE_INVALID, "out");
    unsigned major, minor, patch;
    EXPECT(std::sscanf(jostle_version(), "%u.%u.%u", &major, &minor, &patch) == 3);
}

static void parts_are_told_apart() {
    Yard yard;
    JostleWorld *world = yard.world;
    const JostleBodyId floor = yard.ids[0], ball = yard.ids[1], dumbbell = yard.ids[2];
    JostlePart part;
    OK(jostle_part_default(&part, sizeof part));
    part.shape.radius = 0.1, part.shape.position[1] = -0.5, part.sensor = true, part.user_data = 9;
    uint32_t foot, numbers[3];
    OK(jostle_world_add_part(world, ball, &part, sizeof part, &foot));
    size_t count = 0;
    JostlePartEvent event;
    for (int step = 0; step < 60 && count == 0; step++) {
        OK(jostle_world_step(world));
        OK(jostle_world_part_events(world, JOSTLE_ENTERED, &event, sizeof event, 1, &count));
    }
    EXPECT(foot == 1 && count == 1 && event.a.body == ball && event.a.part == foot && event.b.body == floor);
    REFUSED(jostle_world_part_events(world, JOSTLE_BEGAN, &event, sizeof event, 1, &count), JOSTLE_INVALID, "kind");
    hash_after(world, 10);
    JostleContactPoint all, own;
    OK(jostle_world_contact_points(world, &all, sizeof all, 1, &count));
    OK(jostle_world_contacts_of(world, &ball, 1, &own, sizeof own, 1, &count));
    EXPECT(count == 1 && own.b.body == ball && own.b.part == 0 && own.touching && own.force[1] == all.force[1]);

    JostlePartId found[2];
    OK(jostle_world_parts_at(world, 6, 5, nullptr, 0, found, 2, &count));
    EXPECT(count == 1 && found[0].body == dumbbell && found[0].part == 1);
    OK(jostle_world_parts_in_box(world, 3, 4, 7, 6, nullptr, 0, found, 2, &count));
    EXPECT(count == 2 && found[0].part == 0);
    OK(jostle_world_parts_overlapping(world, &part.shape, 6, 5.5, 0, nullptr, 0, found, 2, &count));
    EXPECT(count == 1 && found[0].part == 1);
    const JostleRay down = {{6, 9}, {0, -9}, 0, 0, false};
    JostleCastHit hit;
    OK(jostle_world_cast_rays_sized(world, &down, 1, &hit, sizeof hit));
    EXPECT(hit.body == dumbbell && hit.part == 1);

    OK(jostle_world_part(world, dumbbell, 1, &part, sizeof part, nullptr, 0));
    part.shape.radius = 1, part.has_density = true, part.density = 2;
    OK(jostle_world_set_part(world, dumbbell, 1, &part, sizeof part));
    OK(jostle_world_remove_part(world, dumbbell, 0));
    OK(jostle_body_parts(world, dumbbell, numbers, 3, &count));
    JostleBodyState state;
    double area;
    OK(jostle_world_body(world, dumbbell, &state, sizeof state));
    OK(jostle_body_area(world, dumbbell, &area));
    EXPECT(count == 1 && numbers[0] == 1);
    NEAR(area, 3.14);
    NEAR(state.mass, 6.28);
    REFUSED(jostle_world_part(world, dumbbell, 0, &part, sizeof part, nullptr, 0), JOSTLE_STALE_HANDLE, "part");
}

static std::vector<char> json_of(const JostleWorld *world) {
    size_t count;
    OK(jostle_world_to_json(world, nullptr, 0, &count));
    std::vector<char> text(count);
    OK(jostle_world_to_json(world, text.data(), count, &count));
    return text;
}

static void definitions_make_the_same_bodies() {
    Yard yard;
    JostleWorld *copy, *read;
    const double centre[] = {0.25, 0};
    OK(jostle_world_remove_joint(yard.world, yard.hinge));
    OK(jostle_body_set_centre(yard.world, yard.ids[2], centre));
    OK(jostle_body_set_inertia(yard.world, yard.ids[2], 7));
    OK(jostle_body_set_can_sleep(yard.world, yard.ids[2], false));
    OK(jostle_body_set_enabled(yard.world, yard.ids[1], false));
    JostleSettings settings;
    OK(jostle_world_settings(yard.world, &settings));
    OK(jostle_world_new(&settings, &copy));
    for (JostleBodyId id : yard.ids) {
        JostleBody body;
        JostleBodyOptions options;
        JostlePart parts[2];
        double points[4];
        OK(jostle_body_options_default(&options, sizeof options));
        EXPECT(options.enabled && !options.parts);
        OK(jostle_body_definition(yard.world, id, &body, &options, sizeof options));
        for (uint32_t part = 0; part < options.part_count; part++)
            OK(jostle_world_part(yard.world, id, part, &parts[part], sizeof *parts, points, 2));
        options.parts = parts, options.part_size = sizeof *parts;
        OK(jostle_world_add_with(copy, &body, 1, &options, sizeof options, nullptr));
    }
    const std::vector<char> text = json_of(yard.world);
    EXPECT(json_of(copy) == text && std::strstr(text.data(), "\"centre\":[0.25,0],\"inertia\":7"));
    OK(jostle_world_from_json(text.data(), &read));
    EXPECT(hash_after(read, 90) == hash_after(copy, 90));
    JostleBodyId moved[3];
    size_t count;
    OK(jostle_world_moved_bodies(copy, moved, 3, &count));
    EXPECT(count == 1 && moved[0] == yard.ids[2]);
    jostle_world_free(copy);
    jostle_world_free(read);
}

static void pairs_have_rules_of_their_own() {
    Yard yard;
    JostleWorld *world = yard.world;
    const JostleBodyId ball = yard.ids[1];
    JostlePairMaterial pair = {};
    pair.has_restitution = true, pair.restitution = 1;
    OK(jostle_world_set_pair_material(world, &pair, sizeof pair));
    const JostleSettings settings = jostle_settings_default();
    OK(jostle_world_set_settings(world, &settings));
    size_t count;
    OK(jostle_world_pair_materials(world, &pair, sizeof pair, 1, &count));
    EXPECT(count == 1 && pair.has_restitution && !pair.has_friction);
    JostleBodyState state;
    hash_after(world, 38);
    OK(jostle_world_body(world, ball, &state, sizeof state));
    NEAR(state.position[1], 1);

    JostleBodyId ignored;
    OK(jostle_world_set_ignored(world, ball, yard.ids[0], true));
    OK(jostle_body_ignored(world, ball, &ignored, 1, &count));
    const double kick[] = {2, 0, 0}, kick_at[] = {0, 2, 0, 1}, push_at[] = {2, 0, 0, 1};
    OK(jostle_world_apply_impulses(world, &ball, 1, kick));
    OK(jostle_world_apply_impulses_at(world, &ball, 1, kick_at));
    OK(jostle_world_apply_forces_at(world, &ball, 1, push_at));
    hash_after(world, 60);
    OK(jostle_world_body(world, ball, &state, sizeof state));
    EXPECT(count == 1 && ignored == yard.ids[0] && state.position[1] < -2 && state.is_enabled);
    NEAR(state.velocity[0], 1 + 1.0 / 60);
}

static void loads_go_to_another_world() {
    Yard yard, other;
    hash_after(yard.world, 30);
    JostleWarmStart start, kept;
    const double resting[] = {0, 0.5, 0};
    size_t count;
    OK(jostle_world_warm_starts(yard.world, &yard.ids[1], 1, &start, sizeof start, 1, &count));
    OK(jostle_world_write_poses(other.world, &other.ids[1], 1, resting));
    OK(jostle_world_set_warm_starts(other.world, &other.ids[1], 1, &start, sizeof start, count));
    OK(jostle_world_warm_starts(other.world, &other.ids[1], 1, &kept, sizeof kept, 1, &count));
    EXPECT(count == 1);
    NEAR(kept.impulses[0] * 240, 20);

    const JostleWorld *both[] = {yard.world, other.world};
    JostleWorlds *worlds;
    JostleWorld *copy;
    OK(jostle_worlds_new(both, 2, &worlds));
    OK(jostle_worlds_set(worlds, 1, yard.world));
    OK(jostle_worlds_get(worlds, 1, &copy));
    EXPECT(jostle_worlds_count(worlds) == 2 && hash_after(copy, 0) == hash_after(yard.world, 0));
    const JostleRay right = {{0, 4.5}, {9, 0}, 0, 0, false};
    JostleCastHit hits[2];
    OK(jostle_worlds_cast_rays_sized(worlds, yard.ids[1], &right, 1, hits, sizeof *hits));
    EXPECT(hits[1].body == yard.ids[2] && hits[1].part == 0);
    REFUSED(jostle_worlds_set(worlds, 2, yard.world), JOSTLE_INVALID, "index");
    jostle_world_free(copy);
    jostle_worlds_free(worlds);
}

static double hooke(void *stiffness, double n, double reach) { return *static_cast<double *>(stiffness) * (1 - n) * reach; }

static void the_host_chooses_a_law_and_a_width() {
    JostleWorld *world, *pile;
    OK(jostle_world_from_json("{\"world\": {\"model\": \"soft\"}, \"bodies\": [{\"shape\": {\"type\": \"circle\", \"radius\": 1}},"
                              "{\"shape\": {\"type\": \"circle\", \"radius\": 1}, \"position\": [1.5, 0]}]}", &world));
    double stiffness = 80;
    JostleEnergy energy;
    OK(jostle_world_set_force_law(world, hooke, nullptr, &stiffness));
    OK(jostle_world_energy(world, &energy, sizeof energy));
    NEAR(energy.stored, 10);
    OK(jostle_world_set_vector_width(world, JOSTLE_SCALAR));
    OK(jostle_world_set_threads(world, 3));
    EXPECT(jostle_world_vector_width(world) == JOSTLE_SCALAR && jostle_world_threads(world) == 3);
    OK(jostle_world_builtin("pile", 50, &pile));
    double top[5];
    size_t count;
    OK(jostle_world_tree_boxes(pile, top, 1, &count));
    EXPECT(count > 2 && top[0] == 0 && top[1] < top[3]);
    jostle_world_free(world);
    jostle_world_free(pile);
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

static void many_worlds_are_varied_and_observed() {
    Yard yard;
    JostleWorlds *worlds;
    JostleWorldsSnapshot *snapshot;
    OK(jostle_worlds_repeat(yard.world, 2, &worlds));
    OK(jostle_worlds_snapshot(worlds, &snapshot));
    const size_t both[] = {1, 0};
    const JostleBodyId *ball = &yard.ids[1];
    const double masses[] = {3, 5}, gravities[] = {0, -2, 0, -4}, frictions[] = {0, 0}, speeds[] = {9, 9}, limits[] = {0, 1e6};
    OK(jostle_worlds_set_masses(worlds, both, 2, ball, 1, masses));
    OK(jostle_worlds_set_frictions(worlds, both, 2, ball, 1, frictions));
    OK(jostle_worlds_set_gravities(worlds, both, 2, gravities));
    OK(jostle_worlds_set_motor_speeds(worlds, &yard.hinge, 1, speeds));
    OK(jostle_worlds_set_motor_max_forces(worlds, &yard.hinge, 1, limits));
    REFUSED(jostle_worlds_set_spring_targets(worlds, &yard.hinge, 1, speeds), JOSTLE_UNSUPPORTED, "targets[0][0].spring");
    OK(jostle_worlds_step_many(worlds, 120));
    double touches[2][4], parts[2][4], joints[2][7], states[2][6];
    bool asleep[2];
    const JostlePartId part = {*ball, 0};
    OK(jostle_worlds_read_touches(worlds, ball, 1, touches[0]));
    OK(jostle_worlds_read_part_touches(worlds, &part, 1, parts[0]));
    OK(jostle_worlds_read_joint_states(worlds, &yard.hinge, 1, joints[0]));
    OK(jostle_worlds_read_asleep(worlds, ball, 1, asleep));
    NEAR(touches[0][1], 20), NEAR(parts[1][3], 6), NEAR(joints[0][1], 0), NEAR(joints[1][1], 9);
    EXPECT(asleep[0] && asleep[1]);

    const double impulses[] = {5, 0, 0, 0, 0, 0}, at[] = {5, 0, 0, 1, 0, 0, 0, 0}, forces[] = {0, 0, 0, 0, 180, 0, 0, 1};
    OK(jostle_worlds_apply_impulses(worlds, ball, 1, impulses));
    OK(jostle_worlds_apply_impulses_at(worlds, ball, 1, at));
    OK(jostle_worlds_apply_forces_at(worlds, ball, 1, forces));
    OK(jostle_worlds_step(worlds));
    OK(jostle_worlds_read_states(worlds, ball, 1, states[0]));
    NEAR(states[0][3], 2), NEAR(states[1][3], 1);

    const double lower[] = {-50, -3, 50, -3};
    const JostleRay rays[] = {{{-2, 5}, {0, -10}, 0, 0, false}, {{-3, 5}, {0, -10}, 0, 0, false}};
    JostleCastHit hits[2];
    OK(jostle_worlds_restore(worlds, snapshot));
    OK(jostle_worlds_cast_rays_each(worlds, 0, rays, 1, hits, sizeof *hits));
    NEAR(hits[1].point[0], -3), NEAR(hits[1].point[1], 0);
    const double floor = hits[1].point[1];
    OK(jostle_worlds_set_chains(worlds, both, 1, yard.ids[0], lower, 2));
    OK(jostle_worlds_snapshot_into(worlds, snapshot));
    const JostleWorld *start = yard.world;
    OK(jostle_worlds_reset_to(worlds, both, 1, &start));
    OK(jostle_worlds_restore(worlds, snapshot));
    OK(jostle_worlds_cast_rays_each(worlds, 0, rays, 1, hits, sizeof *hits));
    EXPECT(hits[0].point[1] == floor && hits[1].point[1] < floor - 2);
    jostle_worlds_snapshot_free(snapshot);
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

static void grains_are_poured_shaken_and_drained() {
    JostleSettings settings = jostle_settings_default();
    settings.model = JOSTLE_GRAINS;
    JostleWorld *world;
    OK(jostle_world_new(&settings, &world));
    JostleBody grain = jostle_body_default(), plate = grain;
    grain.shape.radius = 0.5;
    plate.kind = JOSTLE_KINEMATIC, plate.shape.radius = 1, plate.position[0] = 50;
    JostleBodyId wall, first;
    OK(jostle_world_add(world, &plate, 1, &wall));
    const double poses[] = {0, 50, 0, 0, 4, 58, 0, 0}, below[] = {-9, -9, 19, -1};
    JostleDrive drive = {};
    drive.kind = JOSTLE_PATH, drive.poses = poses, drive.count = 2;
    OK(jostle_world_set_drive(world, wall, &drive, sizeof drive));
    JostleFill fill = {};
    fill.body = &grain, fill.region[2] = 10, fill.region[3] = 5, fill.count = 12;
    size_t count;
    OK(jostle_world_fill(world, &fill, sizeof fill, &first, 1, &count));
    EXPECT(count == 12);
    OK(jostle_world_add_source(world, &fill, sizeof fill, 5.25));
    OK(jostle_world_add_sink(world, below));

    JostleSettingsOptions options;
    OK(jostle_world_settings_options(world, &options, sizeof options));
    options.normal_stiffness *= 100;
    OK(jostle_world_set_settings_options(world, &options, sizeof options));
    REFUSED(jostle_world_step(world), JOSTLE_INVALID, "dt");
    OK(jostle_world_set_settings_options(world, nullptr, 0));
    hash_after(world, 120);
    NEAR(jostle_world_time(world), 2);

    JostleSource source;
    JostleSink sink;
    JostleSummary summary;
    OK(jostle_world_sources(world, &source, sizeof source, 1, &count));
    OK(jostle_world_sinks(world, &sink, sizeof sink, 1, &count));
    OK(jostle_world_summary(world, &summary, sizeof summary));
    EXPECT(source.poured == 10 && sink.removed >= 12 && summary.count + sink.removed == 22);
    OK(jostle_world_drives(world, &drive, sizeof drive, 1, &count));
    EXPECT(drive.body == wall && drive.count == 2 && drive.poses[5] == 58);
    char text[15] = {};
    OK(jostle_world_to_dump(world, text, 14, &count));
    EXPECT(std::strcmp(text, "ITEM: TIMESTEP") == 0);
    OK(jostle_world_to_vtk(world, text, 14, &count));
    EXPECT(std::strcmp(text, "# vtk DataFile") == 0);
    OK(jostle_world_set_drive(world, wall, nullptr, 0));
    OK(jostle_world_remove_source(world, 0));
    OK(jostle_world_remove_sink(world, 0));
    REFUSED(jostle_world_remove_sink(world, 0), JOSTLE_INVALID, "index");
    jostle_world_free(world);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2 && *jostle_error_message() == '\0');
    a_ball_lands_and_a_motor_turns();
    rows_are_written_and_read();
    snapshots_and_files_repeat_the_run(argv[1]);
    bytes_and_clones_repeat_the_run();
    one_body_is_pushed_and_read();
    a_ball_sleeps_wakes_and_drops_through_a_floor();
    pieces_are_changed_and_drawn();
    a_joint_is_changed_and_read_until_it_breaks();
    a_ball_is_dragged_and_then_geared();
    queries_find_the_bodies();
    structs_may_grow();
    parts_are_told_apart();
    definitions_make_the_same_bodies();
    pairs_have_rules_of_their_own();
    loads_go_to_another_world();
    the_host_chooses_a_law_and_a_width();
    many_worlds();
    many_worlds_are_varied_and_observed();
    the_host_lends_its_threads();
    grains_are_poured_shaken_and_drained();
    bad_input_gets_a_code_and_a_message();
}
