//! Drops a ball on a floor, and prints its height.

use jostle::{Body, Error, Shape, World};

fn main() -> Result<(), Error> {
    let mut world = World::default();
    world.add(Body::fixed(Shape::rect(100.0, 2.0)).at([0.0, -1.0]))?;
    let ball = world.add(Body::dynamic(Shape::circle(0.5)).at([0.0, 5.0]).restitution(0.5))?;

    for step in 1..=240 {
        world.step()?;
        if step % 20 == 0 {
            let [_, height] = world.body(ball)?.position();
            println!("{:.2} s  {height:.3} m", f64::from(step) / 60.0);
        }
    }
    Ok(())
}
