use jostle::{Body, Model, Settings, Shape};
use jostle_mpi::Builder;
use mpi::traits::Communicator;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).ok_or("MPI is in use")?;
    let ranks = universe.world();

    // Each rank makes its own rows of a lattice. It does not matter which: `build` moves them to their owners.
    let mut builder = Builder::new(&ranks);
    for row in (ranks.rank() as u64..200).step_by(ranks.size() as usize) {
        for column in 0..200 {
            let [x, y] = [column, row].map(|index| 1.1 * index as f64);
            let ball = Body::dynamic(Shape::circle(0.5)).at([x, y]).velocity([y.sin(), x.cos()]);
            builder.add(200 * row + column, ball);
        }
    }
    let mut world = builder.build(Settings::default().model(Model::Soft).stiffness(100.0).gravity([0.0, 0.0]))?;

    for _ in 0..60 {
        world.step()?;
    }
    let energy = world.energy()?.total();
    println!("rank {} owns {} bodies; the world has {energy:.0} J", ranks.rank(), world.bodies().count());
    Ok(())
}
