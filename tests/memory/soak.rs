//! A long run with bodies coming and going. `.ci/slow soak` runs it.

use std::collections::VecDeque;
use std::time::Duration;

use jostle::{BodyId, BodyKind, Joint, Model, World};

use crate::kit::dice::Dice;
use crate::kit::stage::Stage;
use crate::meter::reading;

const STAGE: Stage = Stage { model: Model::Rigid, wrapped: true, bodies: 900 };
const WINDOWS: usize = 20;
const WINDOW_STEPS: usize = 10_000;

/// Replaces the oldest body. Some newcomers are static, and some come as a jointed pair.
fn churn(world: &mut World, queue: &mut VecDeque<BodyId>, dice: &mut Dice) {
    let (kind, [x, y]) = (if dice.one_in(20) { BodyKind::Static } else { BodyKind::Dynamic }, STAGE.place(dice));
    let body = world.add(STAGE.body(kind, dice).at([x, y])).unwrap();
    queue.push_back(body);
    if dice.one_in(10) {
        let partner = world.add(STAGE.body(BodyKind::Dynamic, dice).at([x + 0.7, y])).unwrap();
        world.join(body, partner, Joint::revolute([x + 0.35, y])).unwrap();
        queue.push_back(partner);
    }
    queue.drain(..queue.len() - STAGE.bodies).for_each(|oldest| world.remove(oldest).unwrap());
}

#[test]
#[ignore = "takes minutes"]
fn memory_and_step_time_stay_flat() {
    let mut dice = Dice(11);
    let mut world = STAGE.build(&mut dice);
    let mut queue = world.bodies().filter(|&id| world.body(id).unwrap().kind() == BodyKind::Dynamic).collect();
    let (mut times, mut held, mut medians) =
        (vec![Duration::ZERO; WINDOW_STEPS], [0; WINDOWS], [Duration::ZERO; WINDOWS]);
    for window in 0..WINDOWS {
        for time in &mut times {
            churn(&mut world, &mut queue, &mut dice);
            let step = world.step().unwrap();
            assert_eq!(step.set_aside, 0);
            *time = step.time;
        }
        World::from_bytes(&world.to_bytes()).unwrap();
        times.sort_unstable();
        (held[window], medians[window]) = (reading().held, times[WINDOW_STEPS / 2]);
        println!("step {}: {} kB, median {:?}", world.step_count(), held[window] / 1000, medians[window]);
    }
    // Buffers keep their largest size, so the first quarter is left for them to find it.
    let [early, late] = [WINDOWS / 4..WINDOWS / 2, WINDOWS * 3 / 4..WINDOWS];
    assert!(held[late.clone()].iter().max() < held[early.clone()].iter().map(|held| held * 11 / 10).max().as_ref());
    // Other work on the machine can only add time, so the quickest windows are compared.
    assert!(medians[late].iter().min() < medians[early].iter().map(|median| *median * 13 / 10).min().as_ref());
}
