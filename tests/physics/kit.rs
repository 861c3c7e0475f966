//! What the tests share: a world that unwraps, a few shapes, random numbers and comparisons.

use std::fmt::Arguments;
use std::ops::{Deref, DerefMut};

pub use glam::{DVec2, dvec2};
pub use jostle::*;

/// The default gravity.
pub const G: f64 = 10.0;
pub const MODELS: [Model; 3] = [Model::Rigid, Model::Arcade, Model::Soft];

/// Asserts that a number or a vector is within a tolerance of another.
macro_rules! near {
    ($measured:expr, $expected:expr, $tolerance:expr $(, $($case:tt)+)?) => {{
        let (measured, expected, tolerance) = ($measured, $expected, $tolerance);
        let what = stringify!($measured);
        $crate::kit::require(
            $crate::kit::Apart::apart(measured, expected) <= tolerance,
            format_args!("{what} is {measured:.5?}, not {expected:.5?} ± {tolerance:.5}"),
            case!($($($case)+)?),
        );
    }};
}

macro_rules! at_most {
    ($measured:expr, $limit:expr $(, $($case:tt)+)?) => {{
        let (measured, limit, what) = ($measured, $limit, stringify!($measured));
        $crate::kit::require(measured <= limit, format_args!("{what} is {measured:.5}, above {limit:.5}"), case!($($($case)+)?));
    }};
}

macro_rules! at_least {
    ($measured:expr, $limit:expr $(, $($case:tt)+)?) => {{
        let (measured, limit, what) = ($measured, $limit, stringify!($measured));
        $crate::kit::require(measured >= limit, format_args!("{what} is {measured:.5}, below {limit:.5}"), case!($($($case)+)?));
    }};
}

macro_rules! case {
    () => { format_args!("") };
    ($($case:tt)+) => { format_args!(" ({})", format_args!($($case)+)) };
}

#[track_caller]
pub fn require(holds: bool, complaint: Arguments, case: Arguments) {
    assert!(holds, "{complaint}{case}");
}

pub trait Apart {
    fn apart(self, other: Self) -> f64;
}

impl Apart for f64 {
    fn apart(self, other: Self) -> f64 {
        (self - other).abs()
    }
}

impl Apart for DVec2 {
    fn apart(self, other: Self) -> f64 {
        self.distance(other)
    }
}

/// Every pair of an element of `a` and one of `b`.
pub fn pairs<A: Clone, B: Clone>(a: impl IntoIterator<Item = A>, b: impl IntoIterator<Item = B>) -> Vec<(A, B)> {
    let b: Vec<B> = b.into_iter().collect();
    a.into_iter().flat_map(|a| b.iter().map(move |b| (a.clone(), b.clone()))).collect()
}

pub fn highest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().max_by(f64::total_cmp).expect("no values")
}

pub fn lowest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().min_by(f64::total_cmp).expect("no values")
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    pub at: DVec2,
    pub angle: f64,
    pub velocity: DVec2,
    pub spin: f64,
}

/// A world on one thread, whose calls are expected to succeed.
pub struct Lab(World);

impl Lab {
    pub fn new(settings: Settings) -> Self {
        let mut world = World::new(settings).unwrap();
        world.set_threads(Threads::One).unwrap();
        if crate::tiny_tiles::are_on() {
            world.use_tiny_tiles();
        }
        Self(world)
    }

    /// With a slab whose top is y = 0, and that slab.
    pub fn with_floor(settings: Settings) -> (Self, BodyId) {
        let mut lab = Self::new(settings);
        let floor = lab.put(Body::fixed(Shape::rect(400.0, 2.0)).at([0.0, -1.0]));
        (lab, floor)
    }

    pub fn put(&mut self, body: Body) -> BodyId {
        self.0.add(body).unwrap()
    }

    pub fn link(&mut self, a: BodyId, b: BodyId, joint: Joint) -> JointId {
        self.0.join(a, b, joint).unwrap()
    }

    pub fn get(&self, id: BodyId) -> BodyRef<'_> {
        self.0.body(id).unwrap()
    }

    pub fn edit(&mut self, id: BodyId) -> BodyMut<'_> {
        self.0.body_mut(id).unwrap()
    }

    pub fn state(&self, id: BodyId) -> State {
        let body = self.get(id);
        State { at: body.position().into(), angle: body.angle(), velocity: body.velocity().into(), spin: body.spin() }
    }

    pub fn at(&self, id: BodyId) -> DVec2 {
        self.state(id).at
    }

    pub fn velocity(&self, id: BodyId) -> DVec2 {
        self.state(id).velocity
    }

    pub fn momentum(&self) -> DVec2 {
        self.bodies().map(|id| self.velocity(id) * self.get(id).mass()).sum()
    }

    pub fn tick(&mut self) -> Step {
        self.0.step().unwrap()
    }

    pub fn run(&mut self, seconds: f64) {
        self.watch(seconds, |_| ());
    }

    /// Runs, and takes a reading after each step.
    pub fn watch<T>(&mut self, seconds: f64, mut read: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let steps = (seconds / self.settings().dt).round() as usize;
        let mut step = |_| {
            self.tick();
            read(self)
        };
        (0..steps).map(&mut step).collect()
    }

    pub fn track(&mut self, id: BodyId, seconds: f64) -> Vec<State> {
        self.watch(seconds, |lab| lab.state(id))
    }

    /// The sum of the contact forces on a body.
    pub fn load_on(&self, id: BodyId) -> DVec2 {
        let sign = |contact: &Contact| f64::from(i8::from(contact.b == id) - i8::from(contact.a == id));
        self.contacts().map(|contact| DVec2::from(contact.force) * sign(&contact)).sum()
    }
}

impl Deref for Lab {
    type Target = World;

    fn deref(&self) -> &World {
        &self.0
    }
}

impl DerefMut for Lab {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.0
    }
}

/// A copy through a file; or with tiny tiles, which a file does not keep, through a snapshot.
pub fn reloaded(world: &World) -> World {
    if crate::tiny_tiles::are_on() { world.clone() } else { World::from_bytes(&world.to_bytes()).unwrap() }
}

/// The defaults, without sleep.
pub fn awake() -> Settings {
    Settings::default().sleep(false)
}

pub fn weightless() -> Settings {
    awake().gravity([0.0, 0.0])
}

pub fn ball(radius: f64, at: impl Into<[f64; 2]>) -> Body {
    Body::dynamic(Shape::circle(radius)).at(at.into())
}

pub fn block(width: f64, height: f64, at: impl Into<[f64; 2]>) -> Body {
    Body::dynamic(Shape::rect(width, height)).at(at.into())
}

pub fn wall(width: f64, height: f64, at: impl Into<[f64; 2]>) -> Body {
    Body::fixed(Shape::rect(width, height)).at(at.into())
}

/// A box as a polygon, which takes another path through the engine.
pub fn outline(width: f64, height: f64) -> Shape {
    Shape::polygon(
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| [x * width / 2.0, y * height / 2.0]),
    )
}

/// A closed chain around a square about the origin.
pub fn pen(half: f64) -> Body {
    Body::fixed(Shape::chain([[-half, -half], [half, -half], [half, half], [-half, half]], true))
}

/// One shape of each kind, named. Each is symmetric, and reaches `half` from its origin along both axes.
pub fn shapes(half: f64) -> [(&'static str, Shape); 5] {
    let octagon = [[1.0, 0.5], [0.5, 1.0], [-0.5, 1.0], [-1.0, 0.5]].map(|corner| DVec2::from(corner) * half);
    let halves = [-0.5, 0.5].map(|side| Part::new(Shape::rect(half, 2.0 * half)).at([side * half, 0.0]));
    [
        ("circle", Shape::circle(half)),
        ("box", Shape::rect(2.0 * half, 2.0 * half)),
        ("octagon", Shape::polygon(octagon.into_iter().chain(octagon.map(|corner| -corner)).map(Into::into))),
        ("polygon", outline(2.0 * half, 2.0 * half)),
        ("compound", Shape::compound(halves)),
    ]
}

/// The same, and a capsule that is as tall but longer.
pub fn shapes_and_capsule(half: f64) -> impl Iterator<Item = (&'static str, Shape)> {
    shapes(half).into_iter().chain([("capsule", Shape::capsule(half, half))])
}

/// A linear congruential generator.
pub struct Dice(pub u64);

impl Dice {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.between(0.0, count as f64) as usize
    }

    /// A point in the square that reaches `half` from the origin.
    pub fn point(&mut self, half: f64) -> [f64; 2] {
        [self.between(-half, half), self.between(-half, half)]
    }
}

/// A world with a static body out of the way, to join things to.
pub fn rig(settings: Settings) -> (Lab, BodyId) {
    let mut lab = Lab::new(settings);
    let frame = lab.put(wall(1.0, 1.0, [-30.0, 40.0]).angle(0.3));
    (lab, frame)
}
