//! In a closed gas, contacts keep momentum and make no energy.

use jostle::{Body, Model, World};

use crate::kit::MODELS;
use crate::kit::dice::Dice;
use crate::kit::stage::{convex, settings, shape};

/// Bodies along a side. All of them fill two tiles.
const SIDE: usize = 30;
const SPACING: f64 = 1.4;
const STEPS: usize = 240;

fn gas(model: Model, restitution: f64) -> World {
    let (edges, mut dice) = ([0.0, SIDE as f64 * SPACING], Dice(7));
    let damping = 30.0 * (1.0 - restitution);
    let settings = settings(model).gravity([0.0; 2]).wrap_x(edges).wrap_y(edges).sleep(false).contact_damping(damping);
    let settings = if model == Model::Grains { settings.normal_stiffness(2e4).substeps(40) } else { settings };
    let mut world = World::new(settings).unwrap();
    for cell in 0..SIDE * SIDE {
        let shape = if matches!(model, Model::Soft | Model::Grains) { convex(0, &mut dice) } else { shape(&mut dice) };
        let at = [cell % SIDE, cell / SIDE].map(|place| place as f64 * SPACING);
        let body = Body::dynamic(shape).at(at).velocity(dice.vector(3.0)).mass(dice.between(0.5, 5.0));
        world.add(body.restitution(restitution).friction(dice.between(0.0, 0.8))).unwrap();
    }
    world
}

fn momenta(world: &World) -> impl Iterator<Item = [f64; 2]> {
    world.bodies().map(|id| world.body(id).unwrap()).map(|body| body.velocity().map(|speed| speed * body.mass()))
}

#[test]
fn momentum_is_kept() {
    let total = |world: &World| momenta(world).fold([0.0; 2], |sum, [x, y]| [sum[0] + x, sum[1] + y]);
    for (model, restitution) in MODELS.into_iter().flat_map(|model| [(model, 0.0), (model, 0.8)]) {
        let mut world = gas(model, restitution);
        let (before, scale) = (total(&world), momenta(&world).map(|[x, y]| x.hypot(y)).sum::<f64>());
        let contacts: usize = (0..STEPS).map(|_| world.step().unwrap().contacts).sum();
        let after = total(&world);
        let drift = (after[0] - before[0]).hypot(after[1] - before[1]) / scale;
        assert!(contacts > 500, "{model}: only {contacts} contacts");
        assert!(drift < 1e-6, "{model}, restitution {restitution}: momentum drifted by a share of {drift:e}");
    }
}

#[test]
fn contacts_make_no_energy() {
    for (model, restitution) in MODELS.into_iter().flat_map(|model| [0.0, 0.5, 1.0].map(|share| (model, share))) {
        let mut world = gas(model, restitution);
        let start = world.energy().total();
        // Where a force is integrated, the energy wanders by the integrator's error.
        let (mut min_energy, tolerance) =
            (start, start * if matches!(model, Model::Soft | Model::Grains) { 5e-3 } else { 1e-4 });
        for step in 0..STEPS {
            world.step().unwrap();
            let energy = world.energy().total();
            assert!(
                energy < min_energy + tolerance,
                "{model}, restitution {restitution}, step {step}: {min_energy} to {energy} J"
            );
            min_energy = min_energy.min(energy);
        }
        assert!(restitution > 0.0 || min_energy < 0.7 * start, "{model}: hardly anything collided");
    }
}
