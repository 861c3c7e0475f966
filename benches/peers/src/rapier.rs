//! Rapier with rayon and eight lanes, at its default settings. It runs on the pool of whoever steps it.

use rapier2d::prelude::*;

use crate::Peer;
use crate::harness::Result;
use crate::scene::{Body, Convex, Joint, Kind, Scene};

pub struct Rapier {
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
}

impl Peer for Rapier {
    fn build(scene: &Scene, _threads: usize, alone: bool) -> Result<Self> {
        let mut world = PhysicsWorld::new();
        world.bodies = RigidBodySet::with_capacity(scene.bodies.len());
        world.colliders = ColliderSet::with_capacity(scene.bodies.len());
        world.gravity = scene.world.gravity.into();
        world.integration_parameters.dt = scene.world.dt;
        world.integration_parameters.num_solver_iterations = scene.world.substeps.into();
        // The timers would show in the step of a very small world.
        if alone {
            world.physics_pipeline.counters.enable();
        } else {
            world.physics_pipeline.counters.disable();
        }
        let added = scene.bodies.iter().enumerate().map(|(index, body)| {
            add_body(&mut world, body, scene.world.sleep)
                .ok_or_else(|| format!("bodies[{index}]: Rapier refuses it").into())
        });
        let bodies = added.collect::<Result<Vec<_>>>()?;
        for &Joint::Revolute { a, b, anchor, limits, motor } in &scene.joints {
            let frame = |body: &Body| Pose::new(body.local(anchor).into(), -body.angle);
            let mut hinge = GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES)
                .local_frame1(frame(&scene.bodies[a]))
                .local_frame2(frame(&scene.bodies[b]))
                .contacts_enabled(false);
            if let Some(limits) = limits {
                hinge = hinge.limits(JointAxis::AngX, limits);
            }
            if let Some(motor) = motor {
                // With so much damping, only the cap on its torque keeps the motor from its speed.
                hinge = hinge.motor_velocity(JointAxis::AngX, motor.speed, 1e6);
                hinge = hinge.motor_max_force(JointAxis::AngX, motor.max_force);
            }
            world.insert_impulse_joint(bodies[a], bodies[b], hinge.build());
        }
        Ok(Self { world, bodies })
    }

    fn version() -> String {
        rapier2d::VERSION.into()
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn stages(&self) -> Vec<(&'static str, f64)> {
        let times = &self.world.physics_pipeline.counters;
        vec![
            ("broadphase", times.cd.broad_phase_time.time_ms() + times.cd.final_broad_phase_time.time_ms()),
            ("narrowphase", times.cd.narrow_phase_time.time_ms()),
            ("solver", times.stages.solver_time.time_ms()),
        ]
    }

    fn positions(&self) -> Vec<[f64; 2]> {
        let positions = self.bodies.iter().map(|&body| self.world.bodies[body].translation());
        positions.map(|at| [at.x.into(), at.y.into()]).collect()
    }
}

fn add_body(world: &mut PhysicsWorld, body: &Body, sleep: bool) -> Option<RigidBodyHandle> {
    let builder = match body.kind {
        Kind::Dynamic => RigidBodyBuilder::dynamic(),
        Kind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
        Kind::Static => RigidBodyBuilder::fixed(),
    };
    let builder = builder.pose(Pose::new(body.position.into(), body.angle));
    let handle = world.insert_body(builder.linvel(body.velocity.into()).angvel(body.spin).can_sleep(sleep));
    // Rapier has 32 groups, so a mask's upper bits can match nothing.
    let [category, mask] = [body.category.try_into().ok()?, body.mask as u32].map(Group::from_bits_retain);
    for (shape, position, angle) in body.colliders() {
        let collider = collider(&shape)?
            .position(Pose::new(position.into(), angle))
            .density(body.density())
            .friction(body.friction)
            .friction_combine_rule(CoefficientCombineRule::GeometricMean)
            .restitution(body.restitution)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            .collision_groups(InteractionGroups::new(category, mask, InteractionTestMode::And));
        world.insert_collider(collider, Some(handle));
    }
    Some(handle)
}

fn collider(shape: &Convex) -> Option<ColliderBuilder> {
    match *shape {
        Convex::Circle { radius } => Some(ColliderBuilder::ball(radius)),
        Convex::Box { width, height } => Some(ColliderBuilder::cuboid(width / 2.0, height / 2.0)),
        Convex::Polygon { ref vertices } => {
            ColliderBuilder::convex_polyline(vertices.iter().copied().map(Vector::from).collect())
        }
        Convex::Capsule { length, radius } => Some(ColliderBuilder::capsule_x(length / 2.0, radius)),
        Convex::Link([from, to]) => Some(ColliderBuilder::segment(from.into(), to.into())),
    }
}
