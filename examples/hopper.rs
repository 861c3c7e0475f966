//! Grains settle in a hopper, then run out of it. A sensor below the outlet counts them.

use jostle::{Body, Error, Settings, Shape, World};

fn main() -> Result<(), Error> {
    // Small bodies need a short step.
    let mut world = World::new(Settings::default().dt(1.0 / 240.0).events(true))?;
    for side in [-1.0, 1.0] {
        world.add(Body::fixed(Shape::chain([[0.1 * side, 0.0], [0.5 * side, 0.5], [0.5 * side, 2.0]], false)))?;
    }
    let gate = world.add(Body::fixed(Shape::rect(0.4, 0.1)).at([0.0, -0.05]))?;
    world.add(Body::fixed(Shape::rect(4.0, 0.2)).at([0.0, -0.5]).sensor(true))?;

    for number in 0..1600 {
        // Mixed sizes keep the grains from packing into a crystal.
        let radius = 0.008 + 0.003 * (f64::from(number) * 0.618).fract();
        let at = [f64::from(number % 40) * 0.024 - 0.468, 0.55 + f64::from(number / 40) * 0.024];
        world
            .add(Body::dynamic(Shape::circle(radius)).at(at).density(2500.0).friction(0.4).rolling_resistance(0.05))?;
    }
    for _ in 0..480 {
        world.step()?;
    }
    let on_gate: f64 = world.contacts().filter(|contact| contact.a == gate).map(|contact| contact.force[1]).sum();
    let weight = -world.settings().gravity[1]
        * world.bodies().flat_map(|id| world.body(id)).map(|body| body.mass()).sum::<f64>();
    println!("The gate bears {on_gate:.0} N of {weight:.0} N; the walls bear the rest.");

    world.remove(gate)?;
    for tenth in (5..=40).step_by(5) {
        let mut count = 0;
        for _ in 0..120 {
            world.step()?;
            for [_sensor, grain] in world.events().entered.clone() {
                world.remove(grain)?;
                count += 1;
            }
        }
        println!("{:.1} s  {count:3} grains ran out", f64::from(tenth) / 10.0);
    }
    Ok(())
}
