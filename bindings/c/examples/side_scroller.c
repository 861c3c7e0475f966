// A side-scroller with a foot sensor, a conveyor, digging, dragging, a breaking joint and rollback.
//
// It plays a level straight through, and again while mispredicting its input, and prints the hash that both end with.
// examples/side_scroller.rs is the same in Rust.
#include <assert.h>
#include <inttypes.h>
#include <jostle.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 360, MAX_EVENTS = 16 };
// The user data of the player's foot.
enum { FOOT = 1 };

// All that a rollback must keep beside the world.
typedef struct {
    JostleBodyId player;
    JostleJointId hand;
    // Tiles under the foot.
    size_t footholds;
    size_t jumps, tiles_dug, ropes_broken;
} Game;

static void check(JostleStatus status) {
    if (status == JOSTLE_OK) return;
    fprintf(stderr, "%s\n", jostle_error_message());
    exit(1);
}

static JostleBodyId add(JostleWorld *world, uint32_t kind, JostleShape shape, double x, double y, double surface_speed) {
    JostleBody body = jostle_body_default();
    JostleBodyOptions options;
    JostleBodyId id;
    check(jostle_body_options_default(&options, sizeof options));
    body.kind = kind, body.shape = shape, body.position[0] = x, body.position[1] = y;
    body.fixed_rotation = kind == JOSTLE_DYNAMIC && shape.kind == JOSTLE_RECT;
    options.surface_speed = surface_speed;
    check(jostle_world_add_with(world, &body, 1, &options, sizeof options, &id));
    return id;
}

static Game build(JostleWorld *world) {
    Game game = {0};
    const JostleShape tile = {.kind = JOSTLE_RECT, .width = 1, .height = 1};
    for (int cell = 0; cell < 120; cell++) {
        const int column = cell % 40, row = cell / 40;
        add(world, JOSTLE_STATIC, tile, column, -0.5 - row, row == 0 && column < 6 ? 3 : 0);
    }
    game.player = add(world, JOSTLE_DYNAMIC, (JostleShape){.kind = JOSTLE_RECT, .width = 0.6, .height = 1.6}, 0, 1, 0);
    JostlePart foot;
    check(jostle_part_default(&foot, sizeof foot));
    foot.shape = (JostleShape){.radius = 0.1, .position = {0, -0.8}}, foot.sensor = true, foot.user_data = FOOT;
    check(jostle_world_add_part(world, game.player, &foot, sizeof foot, NULL));

    const JostleBodyId hook = add(world, JOSTLE_STATIC, (JostleShape){.radius = 0.1}, 30, 6, 0);
    const JostleBodyId lamp = add(world, JOSTLE_DYNAMIC, (JostleShape){.radius = 0.3}, 30, 4, 0);
    const JostleJoint rope = {.kind = JOSTLE_DISTANCE, .anchor = {30, 6}, .anchor_b = {30, 4}};
    const JostleJoint hand = {.kind = JOSTLE_TARGET, .anchor = {30, 4}, .anchor_b = {30, 4},
                              .has_spring = true, .spring_hertz = 3, .spring_damping = 1};
    const JostleJointOptions weak = {.has_break_force = true, .break_force = 20}, strong = {.max_force = 50};
    check(jostle_world_join_with(world, hook, lamp, &rope, &weak, sizeof weak, NULL));
    check(jostle_world_join_with(world, hook, lamp, &hand, &strong, sizeof strong, &game.hand));
    return game;
}

static size_t foot_events(const JostleWorld *world, uint32_t kind) {
    JostlePartEvent events[MAX_EVENTS];
    size_t count, of_foot = 0;
    check(jostle_world_part_events(world, kind, events, sizeof *events, MAX_EVENTS, &count));
    for (size_t row = 0; row < count && row < MAX_EVENTS; row++) {
        JostlePart sensor;
        check(jostle_world_part(world, events[row].a.body, events[row].a.part, &sensor, sizeof sensor, NULL, 0));
        of_foot += sensor.user_data == FOOT;
    }
    return of_foot;
}

// Reacts to the last step and to the stick, and takes the next.
static void play(JostleWorld *world, Game *game, int frame, double stick) {
    size_t broken;
    check(jostle_world_broken(world, NULL, sizeof(JostleBreak), 0, &broken));
    game->footholds += foot_events(world, JOSTLE_ENTERED) - foot_events(world, JOSTLE_LEFT);
    game->ropes_broken += broken;

    check(jostle_body_apply_force(world, game->player, 7 * stick, 0, 0));
    if (game->footholds > 0 && frame % 90 == 60) {
        check(jostle_body_apply_impulse(world, game->player, 0, 4, 0));
        game->jumps++;
    }
    if (frame % 60 == 30) {
        JostleBodyState player;
        JostleCastHit hit;
        check(jostle_world_body(world, game->player, &player, sizeof player));
        check(jostle_world_cast_ray(world, player.position[0], player.position[1], -3, -3, NULL, 0, &hit, sizeof hit));
        if (hit.body) {
            check(jostle_world_remove(world, hit.body));
            game->tiles_dug++;
        }
    }
    check(jostle_joint_set_target(world, game->hand, 30, 4 - frame / 128.0));
    check(jostle_world_step(world));
}

static uint64_t run(bool mispredicts) {
    JostleSettings settings = jostle_settings_default();
    JostleWorld *world;
    JostleSnapshot *snapshot;
    settings.events = true;
    check(jostle_world_new(&settings, &world));
    Game game = build(world);
    check(jostle_world_snapshot(world, &snapshot));
    for (int frame = 0; frame < FRAMES; frame++) {
        if (mispredicts && frame % 7 == 0) {
            check(jostle_world_snapshot_into(world, snapshot));
            Game guess = game;
            for (int later = frame; later < frame + 8; later++) play(world, &guess, later, -1);
            check(jostle_world_restore(world, snapshot));
        }
        // The conveyor alone carries the player at first.
        play(world, &game, frame, frame < 120 ? 0 : 0.5);
    }
    JostleBodyState player;
    uint64_t hash;
    check(jostle_world_body(world, game.player, &player, sizeof player));
    check(jostle_world_hash(world, &hash));
    assert(player.position[0] > 6 && game.jumps >= 3 && game.tiles_dug >= 3 && game.ropes_broken == 1);
    jostle_snapshot_free(snapshot);
    jostle_world_free(world);
    return hash;
}

int main(void) {
    const uint64_t hash = run(false);
    if (run(true) != hash) return 1;
    printf("%016" PRIx64 "\n", hash);
    return 0;
}
