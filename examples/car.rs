//! A car with sprung wheels drives over hills made of one chain, then brakes.

use jostle::{Body, Error, Joint, Motor, Shape, Spring, World};

const WHEEL_RADIUS: f64 = 0.4;

fn main() -> Result<(), Error> {
    let mut world = World::default();
    let hills = (-20..400).map(|i| f64::from(i) / 2.0).map(|x| [x, 0.6 * (1.0 - (x / 4.0).cos())]);
    world.add(Body::fixed(Shape::chain(hills, false)).friction(1.0))?;

    let chassis = world.add(Body::dynamic(Shape::rect(3.2, 0.5)).at([0.0, 1.0]).mass(400.0))?;
    let mut axles = Vec::new();
    for hub in [[-1.2, 0.5], [1.2, 0.5]] {
        let wheel = world.add(Body::dynamic(Shape::circle(WHEEL_RADIUS)).at(hub).mass(25.0).friction(1.0))?;
        // Clockwise is negative, and drives the car to the right.
        let motor = Motor::new(-8.0 / WHEEL_RADIUS, 350.0);
        let suspension = Joint::wheel(hub, [0.0, 1.0], Spring::new(5.0, 0.7)).limits([-0.2, 0.2]).motor(motor);
        axles.push(world.join(chassis, wheel, suspension)?);
    }

    for second in 1..=14 {
        if second == 11 {
            for &axle in &axles {
                world.joint_mut(axle)?.set_motor_speed(0.0)?;
            }
        }
        for _ in 0..60 {
            world.step()?;
        }
        let (car, rear) = (world.body(chassis)?, world.joint(axles[0])?);
        let ([x, _], [speed, _], [_, load]) = (car.position(), car.velocity(), rear.force());
        println!("{second:2} s  {x:5.1} m  {speed:4.1} m/s  {:5.0} N on the rear axle", -load);
    }
    Ok(())
}
