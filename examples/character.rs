//! A character runs up a ramp, jumps through a one-way platform, and ends against a wall.

use jostle::{Body, Error, Shape, Slide, World};

const RUN_SPEED: f64 = 4.0;
const JUMP_SPEED: f64 = 7.0;

fn main() -> Result<(), Error> {
    let mut world = World::default();
    let ground = [[-2.0, 0.0], [3.0, 0.0], [6.0, 1.5], [16.0, 1.5], [16.0, 9.0]];
    world.add(Body::fixed(Shape::chain(ground, false)))?;
    world.add(Body::fixed(Shape::rect(6.0, 0.2)).at([11.0, 3.4]).one_way([0.0, 1.0]))?;

    // A capsule lies along x, so a quarter turn stands it up.
    let (shape, slide) = (Shape::capsule(1.0, 0.3), Slide::default().angle(std::f64::consts::FRAC_PI_2));
    let (dt, gravity) = (world.settings().dt, world.settings().gravity[1]);
    let (mut position, mut rise) = ([0.0, 1.0], 0.0);
    for frame in 1..=300 {
        rise += gravity * dt;
        let slid = world.move_and_slide(&shape, position, [RUN_SPEED * dt, rise * dt], &slide)?;
        position = slid.position;
        if slid.on_floor || slid.on_ceiling {
            let jumps = slid.on_floor && (7.5..8.0).contains(&position[0]);
            rise = if jumps { JUMP_SPEED } else { 0.0 };
        }
        world.step()?;
        if frame % 15 == 0 {
            println!(
                "x {:5.2}  y {:4.2}  on a floor: {:5}  at a wall: {}",
                position[0], position[1], slid.on_floor, slid.on_wall
            );
        }
    }
    Ok(())
}
