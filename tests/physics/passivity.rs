//! Random machines that nothing drives never gain energy, and never come apart.

use crate::kit::*;

/// What a random machine is made of.
#[derive(Clone, Copy, Debug)]
struct Recipe {
    seed: u64,
    bodies: usize,
    /// Joints beyond those of a tree.
    loops: usize,
    springs: bool,
}

struct Machine {
    lab: Lab,
    bodies: Vec<BodyId>,
    /// Those that have a pin.
    pins: Vec<JointId>,
    /// The energy that it starts with, or that it would get by falling 10 cm.
    scale: f64,
}

fn ratio(dice: &mut Dice, low: f64, high: f64) -> f64 {
    dice.between(low.ln(), high.ln()).exp()
}

/// A joint of any kind that starts with no energy, and has a pin or not. Its anchors are up to 2 m from the bodies.
fn any_joint(dice: &mut Dice, [a, b]: [DVec2; 2], springs: bool) -> (Joint, bool) {
    let near = |dice: &mut Dice, at: DVec2| (at + DVec2::from(dice.point(1.0)) * ratio(dice, 0.01, 2.0)).into();
    let (anchor, other, axis) = (near(dice, b), near(dice, a), DVec2::from_angle(dice.between(0.0, 7.0)).into());
    let spring = Spring::new(ratio(dice, 0.5, 100.0), [0.0, 0.1, 1.0][dice.below(3)]);
    let kind = dice.below(if springs { 8 } else { 6 });
    let mut joint = match kind {
        0..=2 => Joint::revolute(anchor),
        3 => Joint::weld(anchor),
        4 => Joint::prismatic(anchor, axis),
        5 => Joint::distance(other, anchor),
        6 => Joint::wheel(anchor, axis, spring),
        _ => Joint::target(anchor, spring, ratio(dice, 0.1, 1e5)),
    };
    let (rest, has_limits) =
        (if kind == 5 { DVec2::from(anchor).distance(other.into()) } else { 0.0 }, dice.below(2) == 0);
    // A slider without limits would fall for ever.
    if kind == 4 || (has_limits && ![3, 7].contains(&kind)) {
        let [below, above] = [0; 2].map(|_| dice.between(-0.3, 1.0).max(0.0));
        joint = joint.limits(if kind == 5 { [rest * (1.0 - below), rest + above] } else { [-below, above] });
    }
    if ![3, 5, 7].contains(&kind) && dice.below(3) == 0 {
        joint = joint.motor(Motor::new(0.0, ratio(dice, 0.01, 1e4)));
    }
    if springs && dice.below(3) == 0 {
        joint = joint.spring(spring);
    }
    (joint, kind <= 3)
}

impl Machine {
    /// Masses range over 10,000:1, and sizes over 25:1.
    fn new(settings: Settings, Recipe { seed, bodies: count, loops, springs }: Recipe) -> Self {
        let speed = if settings.gravity == [0.0; 2] { 3.0 } else { 0.0 };
        let (mut lab, dice) = (Lab::new(settings), &mut Dice(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let first = if dice.below(4) == 0 { ball(0.3, [0.0; 2]) } else { wall(0.1, 0.1, [0.0; 2]) };
        let (mut bodies, mut pins, mut hinges) = (vec![lab.put(first.mask(0))], Vec::new(), Vec::new());
        for number in 1..count + loops {
            let parent = bodies[if dice.below(2) == 0 { bodies.len() - 1 } else { dice.below(bodies.len()) }];
            if number < count {
                let (size, at) = (ratio(dice, 0.02, 0.5), lab.at(parent) + DVec2::from(dice.point(1.0)));
                let body = if dice.below(2) == 0 { ball(size, at) } else { block(4.0 * size, size, at) };
                let body = body.mass(ratio(dice, 0.01, 100.0)).angle(dice.between(-3.0, 3.0)).mask(0);
                bodies.push(lab.put(body.velocity(dice.point(speed)).fixed_rotation(dice.below(20) == 0)));
            }
            let child = bodies[if number < count { number } else { dice.below(count) }];
            if child != parent {
                let (joint, has_pin) = any_joint(dice, [parent, child].map(|id| lab.at(id)), springs);
                let is_drivable = matches!(
                    joint.kind,
                    JointKind::Revolute { .. } | JointKind::Prismatic { .. } | JointKind::Wheel { .. }
                );
                let id = lab.link(parent, child, joint);
                pins.extend(has_pin.then_some(id));
                hinges.extend(is_drivable.then_some(id));
            }
        }
        if let ([first, .., last], 0) = (&hinges[..], dice.below(3)) {
            lab.couple(*first, *last, Joint::gear(dice.between(-3.0, 3.0))).unwrap();
        }
        let weight: f64 = bodies.iter().map(|&id| lab.get(id).mass() * -lab.settings().gravity[1]).sum();
        Self { scale: lab.energy().kinetic + 0.1 * weight, lab, bodies, pins }
    }

    /// Runs, and returns the most energy that it ever gained, as a share of the most kinetic energy that it had.
    fn gain(&mut self, seconds: f64, recipe: Recipe) -> f64 {
        let start = self.lab.energy();
        let energies = self.lab.watch(seconds, |lab| {
            assert_eq!(lab.set_aside(), [], "{recipe:?}");
            lab.energy()
        });
        let scale = highest(energies.iter().map(|energy| energy.kinetic)).max(self.scale);
        // What springs hold is not counted, and may come back.
        let (mut least, mut gain) = (start.total(), 0.0_f64);
        for energy in energies {
            gain = gain.max(energy.total() - least);
            least = if recipe.springs { least } else { least.min(energy.total()) };
        }
        // Gravity acts at the start of each substep, so the energy swings by `h g p / 2` each way.
        let mass: f64 = self.bodies.iter().map(|&id| self.lab.get(id).mass()).sum();
        let fall = -self.lab.settings().gravity[1] * self.lab.settings().dt / f64::from(self.lab.settings().substeps);
        (gain - fall * (2.0 * mass * scale).sqrt()) / scale
    }

    /// Moves a body by up to a kilometre, and turns it.
    fn teleport(&mut self, seed: u64) {
        let mut dice = Dice(seed);
        let body = self.bodies[1 + dice.below(self.bodies.len() - 1)];
        let to = self.lab.at(body) + DVec2::from(dice.point(1.0)) * ratio(&mut dice, 0.1, 1000.0);
        self.lab.edit(body).set_pose(to.into(), dice.between(-3.0, 3.0)).unwrap();
    }

    fn widest_pin(&self) -> f64 {
        highest(self.pins.iter().map(|&pin| self.lab.joint(pin).unwrap().translation()).chain([0.0]))
    }
}

fn recipes(count: u64, springs: bool) -> impl Iterator<Item = Recipe> {
    let recipe = move |seed: u64| Recipe {
        seed,
        bodies: 2 + seed as usize % 19,
        loops: [0, 0, 1, 4][seed as usize % 4],
        springs,
    };
    (0..count).map(recipe)
}

/// Ballast holds a little energy for a while, and gives it back.
const MAX_GAIN: f64 = 0.1;
/// The joints of a net hold energy, as springs do.
const SOFT: Recipe = Recipe { seed: 0, bodies: 0, loops: 0, springs: true };

#[test]
fn random_trees_and_loops_gain_no_energy() {
    for (recipe, settings) in pairs(recipes(60, true).chain(recipes(60, false)), [awake(), weightless()]) {
        let mut machine = Machine::new(settings, recipe);
        at_most!(machine.gain(3.0, recipe), if recipe.springs { 0.01 } else { MAX_GAIN }, "{recipe:?}");
        at_most!(machine.widest_pin(), 0.05, "{recipe:?}");
    }
}

/// These are too closely knit for a group.
#[test]
fn random_tangles_gain_no_energy() {
    for ((seed, springs), settings) in pairs(pairs(0..8, [false, true]), [awake(), weightless()]) {
        let recipe = Recipe { seed, bodies: 60, loops: 60, springs };
        at_most!(Machine::new(settings, recipe).gain(2.0, SOFT), 0.05, "{recipe:?}");
    }
}

#[test]
fn a_teleport_is_undone_without_energy() {
    // The first leaves behind a stop at which its joint was held. The next four stretch the arm of a spinning body's
    // slider, and the last two are loops whose modes do not settle.
    let rare = [(494, 2, 0), (1398, 13, 1), (1822, 19, 1), (2421, 10, 0), (4545, 6, 0), (3075, 18, 4), (294, 20, 12)];
    let rare = rare.map(|(seed, bodies, loops)| Recipe { seed, bodies, loops, springs: false });
    for recipe in recipes(200, false).chain(rare) {
        let mut machine = Machine::new(weightless(), recipe);
        machine.lab.run(0.5);
        machine.teleport(recipe.seed);
        at_most!(machine.gain(2.0, recipe), MAX_GAIN, "{recipe:?}");
        // A loop may be left folded the wrong way, against its limits.
        if recipe.loops == 0 {
            at_most!(machine.widest_pin(), 0.05, "{recipe:?}");
        }
    }
}

#[test]
fn a_tangle_at_rest_stays_so_after_a_teleport() {
    for seed in (0..12).chain([116, 288]) {
        let mut machine = Machine::new(weightless(), Recipe { seed, bodies: 60, loops: 60, springs: false });
        // The first may be static.
        machine.bodies.iter().for_each(|&body| _ = machine.lab.edit(body).set_velocity([0.0; 2], 0.0));
        machine.lab.run(0.1);
        machine.teleport(seed);
        let mass: f64 = machine.bodies.iter().map(|&id| machine.lab.get(id).mass()).sum();
        let energy = highest(machine.lab.watch(3.0, |lab| lab.energy().kinetic));
        at_most!((2.0 * energy / mass).sqrt(), 0.02, "seed {seed}");
    }
}

/// A square of knots a metre apart that is too large for a group, pinned at its top corners.
fn net(settings: Settings, radius: f64, masses: f64, joint: fn([f64; 2]) -> Joint) -> Machine {
    const SIDE: usize = 20;
    let (mut lab, mut dice, mut bodies, mut pins) = (Lab::new(settings), Dice(5), Vec::new(), Vec::new());
    for (row, column) in pairs(0..SIDE, 0..SIDE) {
        let (at, is_peg) = (dvec2(column as f64, -(row as f64)), row == 0 && column % (SIDE - 1) == 0);
        let knot = lab.put(
            if is_peg { wall(0.1, 0.1, at) } else { ball(radius, at).mass(ratio(&mut dice, 1.0, masses)) }.mask(0),
        );
        for back in [(column > 0).then_some(1), (row > 0).then_some(SIDE)].into_iter().flatten() {
            let other = bodies[bodies.len() - back];
            let middle = lab.at(other).midpoint(at);
            pins.push(lab.link(other, knot, joint(middle.into())));
        }
        bodies.push(knot);
    }
    // What it would get by falling 10 cm.
    Machine { scale: bodies.iter().map(|&id| lab.get(id).mass() * G * 0.1).sum(), lab, bodies, pins }
}

#[test]
fn a_net_gains_no_energy_whatever_its_knots() {
    let kinds: [fn([f64; 2]) -> Joint; 3] =
        [Joint::revolute, Joint::weld, |at| Joint::revolute(at).limits([-0.3, 0.3])];
    for (joint, (radius, masses)) in pairs(kinds, [(0.4, 1000.0), (0.05, 1.0), (0.01, 100.0)]) {
        at_most!(net(awake(), radius, masses, joint).gain(2.0, SOFT), 0.01, "radius {radius}, masses to {masses}");
    }
}

/// Adds a hub, a metre from a pin on another body, with bobs of 1 kg on arms of a metre that have limits.
fn add_hub(machine: &mut Machine, carrier: BodyId, mass: f64, bobs: usize) {
    let (lab, pin) = (&mut machine.lab, machine.bodies.len());
    let at = lab.at(carrier);
    let hub = lab.put(ball(0.3, at + DVec2::X).mass(mass).mask(0));
    machine.pins.push(lab.link(carrier, hub, Joint::revolute(at.into())));
    machine.bodies.push(hub);
    for spoke in (0..bobs).map(|bob| DVec2::from_angle(bob as f64)) {
        let bob = lab.put(ball(0.02, lab.at(hub) + spoke * 2.0).mass(1.0).mask(0));
        let joint = Joint::revolute((lab.at(hub) + spoke).into()).limits([-0.5, 0.5]);
        machine.pins.push(lab.link(hub, bob, joint));
        machine.bodies.push(bob);
    }
    machine.scale += (machine.bodies.len() - pin) as f64 * G * 0.1;
}

#[test]
fn a_light_hub_holds_any_number_of_bobs() {
    for (mass, bobs) in [(0.05, 7), (0.05, 40), (1.0, 40), (100.0, 40), (1.0, 600)] {
        let mut machine = Machine { lab: Lab::new(awake()), bodies: Vec::new(), pins: Vec::new(), scale: 0.0 };
        let peg = machine.lab.put(wall(0.1, 0.1, [0.0; 2]).mask(0));
        add_hub(&mut machine, peg, mass, bobs);
        at_most!(machine.gain(2.0, SOFT), 0.01, "{mass} kg, {bobs} bobs");
        at_most!(machine.widest_pin(), 0.005, "{mass} kg, {bobs} bobs");
    }
}

#[test]
fn a_light_hub_in_a_net_gains_no_energy() {
    for mass in [0.1, 1.0, 100.0] {
        let mut machine = net(awake(), 0.3, 10.0, Joint::revolute);
        let knot = machine.bodies[390];
        add_hub(&mut machine, knot, mass, 40);
        at_most!(machine.gain(3.0, SOFT), 0.01, "{mass} kg");
    }
}

#[test]
fn a_net_takes_back_a_teleported_knot_without_flying_apart() {
    for distance in [2.0, 30.0] {
        let mut machine = net(weightless(), 0.4, 1.0, Joint::revolute);
        let knot = machine.bodies[210];
        let to = machine.lab.at(knot) + dvec2(0.6, 0.8) * distance;
        machine.lab.edit(knot).set_pose(to.into(), 1.0).unwrap();
        // Left to its springs, the knot would come back at the distance over a step.
        at_most!(highest(machine.lab.watch(3.0, |lab| lab.top_speed())), 1.0, "{distance} m");
        at_most!(machine.widest_pin(), 0.05, "{distance} m");
    }
}
