//! A side-scroller with a foot sensor, a conveyor, digging, dragging, a breaking joint and rollback.
//!
//! It plays a level straight through, and again while mispredicting its input, and prints the hash that both end with.
//! `bindings/c/examples/side_scroller.c` is the same in C.

use jostle::{Body, BodyId, Error, Joint, JointId, Part, PartId, Ray, Settings, Shape, Spring, World};

const FRAMES: u32 = 360;
/// The user data of the player's foot.
const FOOT: u64 = 1;

/// All that a rollback must keep beside the world.
#[derive(Clone, Copy, Default)]
struct Game {
    player: BodyId,
    hand: JointId,
    /// Tiles under the foot.
    footholds: usize,
    jumps: u32,
    tiles_dug: u32,
    ropes_broken: usize,
}

fn build() -> Result<(World, Game), Error> {
    let mut world = World::new(Settings::default().events(true))?;
    for cell in 0..120 {
        let (column, row) = (cell % 40, cell / 40);
        let tile = Body::fixed(Shape::rect(1.0, 1.0)).at([f64::from(column), -0.5 - f64::from(row)]);
        world.add(tile.surface_speed(if row == 0 && column < 6 { 3.0 } else { 0.0 }))?;
    }
    let player = world.add(Body::dynamic(Shape::rect(0.6, 1.6)).at([0.0, 1.0]).fixed_rotation(true))?;
    world.add_part(player, Part::new(Shape::circle(0.1)).at([0.0, -0.8]).sensor(true).user_data(FOOT))?;

    let hook = world.add(Body::fixed(Shape::circle(0.1)).at([30.0, 6.0]))?;
    let lamp = world.add(Body::dynamic(Shape::circle(0.3)).at([30.0, 4.0]))?;
    world.join(hook, lamp, Joint::distance([30.0, 6.0], [30.0, 4.0]).break_force(20.0))?;
    let hand = world.join(hook, lamp, Joint::target([30.0, 4.0], Spring::new(3.0, 1.0), 50.0))?;
    Ok((world, Game { player, hand, ..Game::default() }))
}

/// Reacts to the last step and to the stick, and takes the next.
fn play(world: &mut World, game: &mut Game, frame: u32, stick: f64) -> Result<(), Error> {
    let is_foot =
        |[sensor, _]: &&[PartId; 2]| world.part(sensor.body, sensor.part).is_ok_and(|it| it.user_data() == FOOT);
    game.footholds += world.events().parts_entered.iter().filter(is_foot).count();
    game.footholds -= world.events().parts_left.iter().filter(is_foot).count();
    game.ropes_broken += world.events().broken.len();

    world.body_mut(game.player)?.apply_force([7.0 * stick, 0.0], 0.0)?;
    if game.footholds > 0 && frame % 90 == 60 {
        world.body_mut(game.player)?.apply_impulse([0.0, 4.0], 0.0)?;
        game.jumps += 1;
    }
    if frame % 60 == 30 {
        let spade = Ray::new(world.body(game.player)?.position(), [-3.0, -3.0]);
        if let Some(hit) = world.cast_ray(&spade)? {
            world.remove(hit.body)?;
            game.tiles_dug += 1;
        }
    }
    world.joint_mut(game.hand)?.set_target([30.0, 4.0 - f64::from(frame) / 128.0])?;
    world.step().map(drop)
}

fn run(mispredicts: bool) -> Result<u64, Error> {
    let (mut world, mut game) = build()?;
    let mut snapshot = world.snapshot();
    for frame in 0..FRAMES {
        if mispredicts && frame % 7 == 0 {
            world.snapshot_into(&mut snapshot);
            let mut guess = game;
            (frame..frame + 8).try_for_each(|later| play(&mut world, &mut guess, later, -1.0))?;
            world.restore(&snapshot);
        }
        // The conveyor alone carries the player at first.
        play(&mut world, &mut game, frame, if frame < 120 { 0.0 } else { 0.5 })?;
    }
    let is_far = world.body(game.player)?.position()[0] > 6.0;
    assert!(is_far && game.jumps >= 3 && game.tiles_dug >= 3 && game.ropes_broken == 1);
    Ok(world.hash())
}

fn main() -> Result<(), Error> {
    let hash = run(false)?;
    assert_eq!(run(true)?, hash);
    println!("{hash:016x}");
    Ok(())
}
