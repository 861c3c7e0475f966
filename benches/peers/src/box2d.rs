//! Box2D through its C interface, at its default settings.
//!
//! Safety, for every block here: the calls are unsafe only because they are foreign. Each id was checked when it was
//! made and belongs to a world that is never destroyed, `&mut self` keeps a world to one caller, and Box2D copies a
//! definition before it returns.

use boxdd_sys::ffi::*;

use crate::Peer;
use crate::harness::Result;
use crate::scene::{Body, Convex, Joint, Kind, Point, Scene};

pub struct Box2d {
    world: b2WorldId,
    bodies: Vec<b2BodyId>,
    dt: f32,
    substeps: i32,
}

impl Peer for Box2d {
    fn build(scene: &Scene, threads: usize, alone: bool) -> Result<Self> {
        let mut def = unsafe { b2DefaultWorldDef() };
        def.gravity = vector(scene.world.gravity);
        def.enableSleep = scene.world.sleep;
        // Given no task callbacks, Box2D runs its own scheduler, as it does in its own benchmarks.
        def.workerCount = if alone { threads.try_into()? } else { 1 };
        let fixed = scene.bodies.iter().filter(|body| body.kind == Kind::Static).count() as i32;
        let moving = scene.bodies.len() as i32 - fixed;
        def.capacity = b2Capacity {
            staticShapeCount: fixed,
            staticBodyCount: fixed,
            dynamicShapeCount: moving,
            dynamicBodyCount: moving,
            ..def.capacity
        };
        let world = unsafe { b2CreateWorld(&def) };
        if world.index1 == 0 {
            return Err("Box2D has no room for more worlds: raise B2_MAX_WORLDS in .cargo/config.toml".into());
        }
        let added = scene.bodies.iter().enumerate().map(|(index, body)| {
            add_body(world, body).ok_or_else(|| format!("bodies[{index}].shape: Box2D refuses it").into())
        });
        let bodies = added.collect::<Result<Vec<_>>>()?;
        for &Joint::Revolute { a, b, anchor, limits, motor } in &scene.joints {
            let frame = |body: &Body| transform(body.local(anchor), -body.angle);
            let mut def = unsafe { b2DefaultRevoluteJointDef() };
            (def.base.bodyIdA, def.base.localFrameA) = (bodies[a], frame(&scene.bodies[a]));
            (def.base.bodyIdB, def.base.localFrameB) = (bodies[b], frame(&scene.bodies[b]));
            if let Some([lower, upper]) = limits {
                (def.enableLimit, def.lowerAngle, def.upperAngle) = (true, lower, upper);
            }
            if let Some(motor) = motor {
                (def.enableMotor, def.motorSpeed, def.maxMotorTorque) = (true, motor.speed, motor.max_force);
            }
            unsafe { b2CreateRevoluteJoint(world, &def) };
        }
        unsafe { b2World_RebuildStaticTree(world) };
        Ok(Self { world, bodies, dt: scene.world.dt, substeps: scene.world.substeps.into() })
    }

    fn version() -> String {
        let version = unsafe { b2GetVersion() };
        format!("{}.{}.{} ({:.7})", version.major, version.minor, version.revision, boxdd_sys::UPSTREAM_SHA)
    }

    fn step(&mut self) {
        unsafe { b2World_Step(self.world, self.dt, self.substeps) }
    }

    fn stages(&self) -> Vec<(&'static str, f64)> {
        let times = unsafe { b2World_GetProfile(self.world) };
        vec![
            ("broadphase", (times.pairs + times.refit).into()),
            ("narrowphase", times.collide.into()),
            ("solver", (times.solverSetup + times.constraints).into()),
        ]
    }

    fn positions(&self) -> Vec<[f64; 2]> {
        let positions = self.bodies.iter().map(|&body| unsafe { b2Body_GetTransform(body) }.p);
        positions.map(|at| [at.x.into(), at.y.into()]).collect()
    }
}

fn add_body(world: b2WorldId, body: &Body) -> Option<b2BodyId> {
    let mut def = unsafe { b2DefaultBodyDef() };
    def.type_ = match body.kind {
        Kind::Dynamic => b2BodyType_b2_dynamicBody,
        Kind::Static => b2BodyType_b2_staticBody,
        Kind::Kinematic => b2BodyType_b2_kinematicBody,
    };
    (def.position, def.rotation) = (vector(body.position), rotation(body.angle));
    def.linearVelocity = vector(body.velocity);
    let id = unsafe { b2CreateBody(world, &def) };

    let mut def = unsafe { b2DefaultShapeDef() };
    def.density = body.density();
    (def.material.friction, def.material.restitution) = (body.friction, body.restitution);
    (def.filter.categoryBits, def.filter.maskBits) = (body.category, body.mask);
    for (shape, position, angle) in body.colliders() {
        add_collider(id, &def, &shape, transform(position, angle)).filter(|shape| shape.index1 != 0)?;
    }
    // Spin comes last: as shapes move the centre of mass, Box2D would fold it into the velocity.
    if body.spin != 0.0 {
        unsafe { b2Body_SetAngularVelocity(id, body.spin) };
    }
    Some(id)
}

fn add_collider(body: b2BodyId, def: &b2ShapeDef, shape: &Convex, at: b2Transform) -> Option<b2ShapeId> {
    Some(match *shape {
        Convex::Circle { radius } => unsafe { b2CreateCircleShape(body, def, &b2Circle { center: at.p, radius }) },
        Convex::Box { width, height } => unsafe {
            b2CreatePolygonShape(body, def, &b2MakeOffsetBox(width / 2.0, height / 2.0, at.p, at.q))
        },
        Convex::Polygon { ref vertices } => {
            let points: Vec<_> = vertices.iter().copied().map(vector).collect();
            let hull = unsafe { b2ComputeHull(points.as_ptr(), points.len() as i32) };
            (hull.count >= 3)
                .then(|| unsafe { b2CreatePolygonShape(body, def, &b2MakeOffsetPolygon(&hull, at.p, at.q)) })?
        }
        Convex::Capsule { length, radius } => {
            let [center1, center2] =
                [-length / 2.0, length / 2.0].map(|x| vector([at.p.x + x * at.q.c, at.p.y + x * at.q.s]));
            unsafe { b2CreateCapsuleShape(body, def, &b2Capsule { center1, center2, radius }) }
        }
        Convex::Link([from, to]) => unsafe {
            b2CreateSegmentShape(body, def, &b2Segment { point1: vector(from), point2: vector(to) })
        },
    })
}

fn vector([x, y]: Point) -> b2Vec2 {
    b2Vec2 { x, y }
}

fn rotation(angle: f32) -> b2Rot {
    b2Rot { c: angle.cos(), s: angle.sin() }
}

fn transform(position: Point, angle: f32) -> b2Transform {
    b2Transform { p: vector(position), q: rotation(angle) }
}
