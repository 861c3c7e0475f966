//! Every other test again, with tiles so small that its scene lies across the borders of regions.
//!
//! To run a few that way: `JOSTLE_TINY_TILES=1 cargo test --test physics FILTER`.

use std::env;
use std::process::Command;

use crate::kit::*;

const SWITCH: &str = "JOSTLE_TINY_TILES";

pub fn are_on() -> bool {
    env::var_os(SWITCH).is_some()
}

#[test]
fn every_test_passes_with_tiny_tiles() {
    if are_on() {
        let mut lab = Lab::new(awake());
        for x in [0.0, 1.0, 2.0] {
            lab.put(ball(0.5, [x, 0.0]));
        }
        lab.tick();
        return assert_eq!(lab.tree_boxes().filter(|&(depth, _)| depth == 0).count(), 3, "a tile for each ball");
    }
    let mut again = Command::new(env::current_exe().unwrap());
    // Those lie across borders as it is, and are slow.
    let output = again.env(SWITCH, "1").args(["--quiet", "--skip", "granular_laws"]).output().unwrap();
    let [report, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "with {SWITCH}=1:\n{report}{errors}");
}
