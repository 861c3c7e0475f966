//! Benchmarks through the public interface. `profiles/README.md` lists them.

mod cliffs;
mod replay;
mod rollback;
mod steps;
mod tree;
mod twins;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    // Every sample is the same work, so a few are enough.
    let criterion = &mut Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    steps::whole(criterion);
    steps::stages(criterion);
    tree::against_rstar(criterion);
    cliffs::floor(criterion);
    cliffs::plank(criterion);
    cliffs::churn(criterion);
    cliffs::rewind(criterion);
    cliffs::order(criterion);
    rollback::frames(criterion);
    twins::scenes(criterion);
    twins::steering(criterion);
    criterion.final_summary();
}
