//! The soft model's textbook case: two balls meet on a line, under the default force law.
//!
//! Prints the force between them over time, and the energy, which passes from motion into the contact and back.

use jostle::{Body, Error, Model, Settings, Shape, World};

fn main() -> Result<(), Error> {
    let mut world = World::new(Settings::default().model(Model::Soft).gravity([0.0, 0.0]))?;
    let ball = Body::dynamic(Shape::circle(0.5)).mass(1.0);
    let left = world.add(ball.clone().at([-0.6, 0.0]).velocity([0.5, 0.0]))?;
    let right = world.add(ball.at([0.6, 0.0]).velocity([-0.5, 0.0]))?;

    println!("time s  distance m  kinetic J  stored J  force N");
    for step in 1..=132 {
        world.step()?;
        if step % 6 == 0 {
            let distance = world.body(right)?.position()[0] - world.body(left)?.position()[0];
            let force = world.contacts().next().map_or(0.0, |contact| contact.force[0]);
            let (time, energy, bar) = (f64::from(step) / 60.0, world.energy(), "#".repeat((force * 12.0) as usize));
            println!("{time:6.1}  {distance:10.3}  {:9.4}  {:8.4}  {force:7.3} {bar}", energy.kinetic, energy.stored);
        }
    }
    Ok(())
}
