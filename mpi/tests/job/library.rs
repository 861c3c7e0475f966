//! The library, on a communicator of the caller's.

use jostle::{Body, ErrorKind, Scene, Settings, Shape};
use jostle_mpi::Builder;
use mpi::topology::Color;
use mpi::traits::Communicator;

use crate::launch::Folder;

/// Starts four copies of itself, which make two worlds of two ranks each.
#[test]
fn worlds_live_on_the_callers_communicators() {
    if ["OMPI_COMM_WORLD_RANK", "PMI_RANK"].iter().all(|name| std::env::var_os(name).is_none()) {
        let (folder, this) = (Folder::with(&Scene::default()), std::env::current_exe().unwrap());
        let output = folder.mpirun(4).arg(this).arg("worlds_live_on").output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        return assert!(output.status.success() && said.matches("1 passed").count() == 4, "{said}");
    }
    let universe = mpi::initialize().unwrap();
    let colour = universe.world().rank() % 2;
    let pair = universe.world().split_by_color(Color::with_value(colour)).unwrap();
    let (rank, count) = (pair.rank() as u64, 50 + 10 * colour as u64);
    let builder = || {
        let mut builder = Builder::new(&pair);
        for index in (0..count).map(|index| 2 * index + rank) {
            builder.add(u64::MAX - 1000 * index, Body::dynamic(Shape::circle(0.4)).at([index as f64, 0.0]));
        }
        builder
    };

    let mut world = builder().build(Settings::default()).unwrap();
    world.step().unwrap();
    assert_eq!((world.bodies().count() as u64, world.census().bodies), (count, 2 * count));
    let mut states = Vec::new();
    world.stream_states(|state| states.push(state));
    assert_eq!(states.len() as u64, if rank == 0 { 2 * count } else { 0 });
    assert!(states.is_sorted_by_key(|state| state.id) && states.iter().all(|state| state.velocity[1] < -0.16));

    let mut repeating = builder();
    repeating.add(7, Body::dynamic(Shape::circle(0.4)).at([1000.0 * rank as f64, 5.0]));
    let error = repeating.build(Settings::default()).err().unwrap();
    assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Invalid, "bodies[7]: two bodies have this id"));
    let error = builder().build(Settings::default().substeps(4 + rank as u32)).err().unwrap();
    assert!(error.to_string().contains("rank 1 has other settings"));
}
