//! A world in a set gets the bits that it would get alone, whatever its neighbours, its place and the threads.

use jostle::{BodyKind, Model, Threads, VectorWidth, World, Worlds};

use crate::kit::MODELS;
use crate::kit::dice::Dice;
use crate::kit::edits::{edit, join};
use crate::kit::stage::Stage;

const WORLDS: usize = 60;

/// A world, and what decides its edits.
#[derive(Clone)]
struct Player {
    stage: Stage,
    dice: Dice,
    /// Most keep the step that they share, or else few would be solved together.
    keeps_pace: bool,
}

impl Player {
    /// Mostly small and rigid, each with a gravity of its own.
    fn new(number: usize, wrapped: bool) -> (Self, World) {
        let mut dice = Dice(number as u64);
        let model = if number % 10 == 9 { MODELS[number % 3] } else { Model::Rigid };
        // Wrapped worlds are solved together only if they are as large.
        let bodies = if number == 17 { 150 } else { 1 + dice.below(if wrapped { 8 } else { 30 }) };
        let stage = Stage { model, wrapped, bodies };
        let mut world = stage.build(&mut dice);
        world.set_settings(world.settings().clone().gravity([dice.signed(1.0), dice.between(-12.0, -3.0)])).unwrap();
        for _ in 0..dice.below(2 * bodies) {
            let _ = dice.pick(world.bodies()).map(|body| join(&mut world, body, &mut dice));
        }
        for _ in 0..dice.below(4) {
            let body = stage.body(BodyKind::Dynamic, &mut dice).at(stage.place(&mut dice));
            world.add(body.velocity(dice.vector(15.0)).linear_damping(0.0).restitution(0.9)).unwrap();
        }
        world.prepare();
        (Self { stage, dice, keeps_pace: number % 12 != 5 }, world)
    }

    fn play(&mut self, world: &mut World) {
        let old = world.settings().clone();
        if self.dice.one_in(4) {
            edit(self.stage, world, &mut self.dice);
        }
        if self.keeps_pace {
            world.set_settings(world.settings().clone().dt(old.dt).substeps(old.substeps)).unwrap();
        }
    }
}

fn readings(world: &World) -> (Vec<u8>, String) {
    let (contacts, moved) = (Vec::from_iter(world.contacts()), Vec::from_iter(world.moved_bodies()));
    (world.to_bytes(), format!("{:?}", (contacts, moved, world.events(), world.set_aside())))
}

fn runs_as_alone(seed: usize, wrapped: bool, threads: Threads, width: VectorWidth) {
    let (mut players, mut alone): (Vec<_>, Vec<_>) =
        (0..WORLDS).map(|place| Player::new((place * 7 + seed) % (WORLDS + seed), wrapped)).unzip();
    let (mut twins, mut set) = (players.clone(), Worlds::new(alone.clone()).unwrap());
    set.set_threads(threads).unwrap();
    set.as_mut_slice().iter_mut().for_each(|world| world.set_vector_width(width).unwrap());
    for round in 0..80 {
        // Long enough, now and then, to fall asleep.
        let steps = if round % 20 == 19 { 40 } else { 1 };
        twins.iter_mut().zip(set.as_mut_slice()).for_each(|(twin, world)| twin.play(world));
        set.step_many(steps).unwrap();
        for (place, (player, world)) in players.iter_mut().zip(&mut alone).enumerate() {
            player.play(world);
            (0..steps).for_each(|_| _ = world.step().unwrap());
            assert!(readings(world) == readings(&set.as_slice()[place]), "seed {seed}, round {round}, world {place}");
        }
    }
}

#[test]
fn among_any_others_on_any_threads_and_width() {
    let widths = Vec::from_iter(VectorWidth::available());
    for (seed, threads) in [Threads::One, Threads::Own(2), Threads::Own(7), Threads::One].into_iter().enumerate() {
        runs_as_alone(100 * seed, seed == 3, threads, widths[(widths.len() * 4 - 1 - seed) % widths.len()]);
    }
}
