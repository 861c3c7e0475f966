//! Gives each of 10,000 moving agents a lidar of 16 rays, cast in one parallel batch after every step.

use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use jostle::{Body, Error, QueryFilter, Ray, Settings, Shape, World};

const SIDE: u32 = 100;
const BEAMS: u32 = 16;
const RANGE: f64 = 10.0;
const STEPS: u32 = 60;

fn main() -> Result<(), Error> {
    let mut world = World::new(Settings::default().gravity([0.0, 0.0]))?;
    let edge = 3.0 * f64::from(SIDE);
    world.add(Body::fixed(Shape::chain([[-2.0, -2.0], [edge, -2.0], [edge, edge], [-2.0, edge]], true)))?;
    let mut agents = Vec::new();
    for number in 0..SIDE * SIDE {
        let (at, heading) = ([number % SIDE, number / SIDE].map(|i| 3.0 * f64::from(i)), f64::from(number));
        let agent = Body::dynamic(Shape::circle(0.4)).at(at).restitution(1.0);
        agents.push(world.add(agent.velocity([2.0 * heading.cos(), 2.0 * heading.sin()]))?);
    }

    let angles = (0..BEAMS).map(|beam| TAU * f64::from(beam) / f64::from(BEAMS));
    let beams: Vec<_> = angles.map(|angle| [RANGE * angle.cos(), RANGE * angle.sin()]).collect();
    let (mut rays, mut hits, mut casting) = (Vec::new(), vec![None; agents.len() * beams.len()], Duration::ZERO);
    for _ in 0..STEPS {
        world.step()?;
        rays.clear();
        for &agent in &agents {
            let (origin, others) = (world.body(agent)?.position(), QueryFilter::default().ignore(agent));
            rays.extend(beams.iter().map(|&beam| Ray::new(origin, beam).filter(others)));
        }
        let start = Instant::now();
        world.cast_rays(&rays, &mut hits)?;
        casting += start.elapsed();
    }

    let ranges: Vec<_> = hits[..beams.len()].iter().map(|hit| hit.map_or(RANGE, |hit| hit.fraction * RANGE)).collect();
    println!("The first agent sees {ranges:.1?}");
    println!("{} of {} rays hit something", hits.iter().flatten().count(), rays.len());
    println!("{:.1?} a batch, threads: {}", casting / STEPS, world.threads());
    Ok(())
}
