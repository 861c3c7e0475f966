//! Random sequences of calls, validated after each.
//!
//! A twin gets the same calls on other threads and another vector width, and is also saved and loaded, rewound, cloned
//! and queried at random. None of that may show.

use super::kit::dice::Dice;
use super::kit::edits::edit;
use super::kit::files::{inventory, without_caches};
use super::kit::stage::Stage;
use crate::{Body, BodyKind, BodyRef, Model, QueryFilter, Ray, Shape, Threads, VectorWidth, World};

struct Trial {
    stage: Stage,
    seed: u64,
    dice: Dice,
    world: World,
    twin: World,
    /// Bodies that fell asleep and that woke, summed over all calls.
    turnover: [usize; 2],
    asleep: usize,
    max_tiles: usize,
}

impl Trial {
    fn new(stage: Stage, seed: u64) -> Self {
        let mut dice = Dice(seed);
        let world = stage.build(&mut dice);
        Self { stage, seed, dice, twin: world.clone(), world, turnover: [0; 2], asleep: 0, max_tiles: 0 }
    }

    fn place(&self, call: &str) -> String {
        format!("{:?}, seed {}, step {}, after `{call}`", self.stage, self.seed, self.world.simulation.state.steps)
    }

    fn check(&mut self, call: &str) {
        self.world.simulation.validate().unwrap_or_else(|fault| panic!("{}: {fault}", self.place(call)));
        assert!(self.world.to_bytes() == self.twin.to_bytes(), "{}: the twin differs", self.place(call));
        let asleep = self.world.bodies().filter(|&id| self.world.body(id).unwrap().is_asleep()).count();
        self.turnover[usize::from(asleep < self.asleep)] += asleep.abs_diff(self.asleep);
        (self.asleep, self.max_tiles) = (asleep, self.max_tiles.max(self.world.simulation.state.store.layout().tiles));
    }

    fn round(&mut self) {
        for _ in 0..self.dice.below(8) {
            edit(self.stage, &mut self.twin, &mut self.dice.clone());
            let call = edit(self.stage, &mut self.world, &mut self.dice);
            self.check(call);
            if self.dice.one_in(4) {
                self.upset_twin();
            }
        }
        for _ in 0..if self.dice.one_in(5) { 40 } else { self.dice.below(4) } {
            self.step();
        }
        self.check("step");
        self.upset_twin();
    }

    fn step(&mut self) {
        let [one, two] = [&mut self.world, &mut self.twin].map(|world| world.step().unwrap());
        let place = self.place("step");
        self.world
            .simulation
            .validate_batches()
            .and_then(|()| crate::validate::state(&self.world.simulation.state))
            .unwrap_or_else(|fault| panic!("{place}: {fault}"));
        assert_eq!((one.contacts, one.pairs), (two.contacts, two.pairs), "{place}");
        assert_eq!(self.world.events(), self.twin.events(), "{place}");
        let [ours, theirs] = [&self.world, &self.twin].map(|world| world.contacts().collect::<Vec<_>>());
        let differing =
            (0..ours.len().max(theirs.len())).map(|row| (ours.get(row), theirs.get(row))).find(|(a, b)| a != b);
        assert_eq!(differing, None, "{place}");
    }

    fn upset_twin(&mut self) {
        match self.dice.below(5) {
            0 | 1 => {
                self.rebuild();
                let loaded = World::from_bytes(&self.twin.to_bytes());
                self.twin = loaded.unwrap_or_else(|fault| panic!("{}: {fault}", self.place("load")));
                self.twin.set_threads(Threads::Own(1 + self.dice.below(3))).unwrap();
            }
            2 => {
                let snapshot = self.twin.snapshot();
                for _ in 0..self.dice.below(10) {
                    edit(self.stage, &mut self.twin, &mut self.dice);
                    self.twin.step().unwrap();
                }
                self.twin.restore(&snapshot);
            }
            3 => self.twin = self.twin.clone(),
            _ => self.query(),
        }
        let widths: Vec<_> = VectorWidth::available().collect();
        self.twin.set_vector_width(widths[self.dice.below(widths.len())]).unwrap();
        self.twin.simulation.validate().unwrap_or_else(|fault| panic!("{}: {fault}", self.place("upset")));
    }

    /// Without its caches the world is the same, and sound before and after a step.
    fn rebuild(&self) {
        let rebuilt = World::from_bytes(&without_caches(&self.world.to_bytes()));
        let mut rebuilt = rebuilt.unwrap_or_else(|fault| panic!("{}: {fault}", self.place("rebuild")));
        let differing = inventory(&rebuilt).into_iter().zip(inventory(&self.world)).find(|(a, b)| a != b);
        assert_eq!(differing, None, "{}", self.place("rebuild"));
        rebuilt.set_threads(Threads::One).unwrap();
        let sound =
            rebuilt.simulation.validate().and_then(|()| rebuilt.step()).and_then(|_| rebuilt.simulation.validate());
        sound.unwrap_or_else(|fault| panic!("{}: {fault}", self.place("rebuild")));
    }

    /// Each index answers as one that has been built another way, and knows of every body.
    fn query(&mut self) {
        let ray = Ray::new(self.stage.place(&mut self.dice), self.dice.vector(10.0));
        assert_eq!(self.world.cast_ray(&ray), self.twin.cast_ray(&ray), "{}", self.place("ray"));
        let Some(body) = self.dice.pick(self.twin.bodies()).map(|id| self.twin.body(id).unwrap()) else { return };
        let [x, y] = body.pieces().next().unwrap().vertices().next().unwrap();
        let all = QueryFilter { category: u64::MAX, mask: u64::MAX, sensors: true, ignore: None };
        let found = self.twin.bodies_in_box([x - 0.1, y - 0.1], [x + 0.1, y + 0.1], all).unwrap();
        assert!(
            body.is_set_aside() || !body.is_enabled() || found.contains(&body.id()),
            "{}: {body:?} is not found",
            self.place("query")
        );
    }
}

/// `JOSTLE_SEEDS=N` runs N seeds in place of one.
fn try_sequences(model: Model) {
    let seeds = std::env::var("JOSTLE_SEEDS").map_or(1, |seeds| seeds.parse().unwrap());
    let (mut turnover, mut max_tiles) = ([0; 2], 0);
    for (seed, wrapped) in (0..seeds).flat_map(|seed| [(2 * seed, false), (2 * seed + 1, true)]) {
        for (bodies, rounds) in [(3, 150), (40, 150), (300, 40), (1700, 25)] {
            let mut trial = Trial::new(Stage { model, wrapped, bodies }, seed);
            (0..rounds).for_each(|_| trial.round());
            trial
                .world
                .simulation
                .validate_pairs_by_brute_force()
                .unwrap_or_else(|fault| panic!("{}: {fault}", trial.place("all")));
            turnover = [0, 1].map(|way| turnover[way] + trial.turnover[way]);
            max_tiles = max_tiles.max(trial.max_tiles);
        }
    }
    assert!(turnover[0] > 500 && turnover[1] > 100 && max_tiles >= 4, "too tame: {turnover:?}, {max_tiles} tiles");
}

#[test]
fn random_calls_keep_a_world_sound_that_is_tilted_far_out_and_in_flight() {
    for (seed, model) in (0..).zip([Model::Rigid, Model::Arcade, Model::Soft]) {
        let mut trial = Trial::new(Stage { model, wrapped: false, bodies: 300 }, seed);
        for offset in [[0.0; 2], [6.4e6, -3e5], [-6.4e6, 3e5]] {
            for world in [&mut trial.world, &mut trial.twin] {
                let (mut dice, ids) = (trial.dice.clone(), world.bodies().collect::<Vec<_>>());
                for _ in 0..5 {
                    let board = Body::fixed(Shape::rect(30.0, 0.1)).at(trial.stage.place(&mut dice));
                    world.add(board.angle(dice.signed(3.0))).unwrap();
                }
                let moved = |body: BodyRef| [body.position()[0] + offset[0], body.position()[1] + offset[1], 0.3];
                let poses: Vec<_> = ids.iter().map(|&id| moved(world.body(id).unwrap())).collect();
                world.write_poses(&ids, &poses).unwrap();
                let mobile = |&id: &_| world.body(id).unwrap().kind() != BodyKind::Static;
                let ids: Vec<_> = ids.into_iter().filter(mobile).collect();
                world.write_velocities(&ids, &vec![[25.0, 5.0, 0.0]; ids.len()]).unwrap();
            }
            trial.check("move all");
            for _ in 0..8 {
                trial.step();
                let verdict = trial.world.simulation.validate_pairs_by_brute_force();
                verdict.unwrap_or_else(|fault| panic!("{}: {fault}", trial.place("all")));
                trial.round();
            }
            let origin = trial.world.simulation.state.store.box_origin();
            assert_eq!(origin.x > 6e6, offset[0] > 0.0, "{}: the origin is {origin}", trial.place("all"));
        }
    }
}

#[test]
fn random_calls_keep_a_rigid_world_sound() {
    try_sequences(Model::Rigid);
}

#[test]
fn random_calls_keep_an_arcade_world_sound() {
    try_sequences(Model::Arcade);
}

#[test]
fn random_calls_keep_a_soft_world_sound() {
    try_sequences(Model::Soft);
}

#[test]
fn random_calls_keep_a_world_of_grains_sound() {
    try_sequences(Model::Grains);
}
