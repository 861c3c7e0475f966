//! Shelves of assorted bodies, which settle into many small islands.

use jostle::{Body, BodyKind, Model, PairMaterial, Part, Settings, Shape, Threads, World};

use super::dice::Dice;

const SPACING: [f64; 2] = [1.5, 2.5];

#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub model: Model,
    pub wrapped: bool,
    pub bodies: usize,
}

/// Settings under which bodies of about a metre and a kilogram behave in any model.
pub fn settings(model: Model) -> Settings {
    Settings::default().model(model).stiffness(60.0).contact_damping(30.0).normal_stiffness(1200.0)
}

/// A circle, box, capsule or polygon, by `kind` from 0 to 3. It is less than a metre across.
pub fn convex(kind: usize, dice: &mut Dice) -> Shape {
    let (long, short) = (dice.between(0.3, 0.6), dice.between(0.2, 0.4));
    match kind {
        0 => Shape::circle(short),
        1 => Shape::rect(long, short),
        2 => Shape::capsule(long, short / 2.0),
        _ => {
            let ring = [[1., 0.], [0.6, 0.8], [-0.28, 0.96], [-0.96, 0.28], [-0.8, -0.6], [0., -1.], [0.8, -0.6]];
            let kept = ring.into_iter().enumerate().filter(|(corner, _)| corner % 2 == 0 || dice.one_in(2));
            Shape::polygon(kept.map(|(_, [x, y])| [x * long * 0.8, y * short]))
        }
    }
}

pub fn shape(dice: &mut Dice) -> Shape {
    match dice.below(10) {
        0 => Shape::polygon([[0., 0.], [0.6, 0.], [0.6, 0.2], [0.2, 0.2], [0.2, 0.5], [0., 0.5]]),
        1 => Shape::compound([-0.25, 0.25].map(|x| Part::new(convex(dice.below(4), dice)).at([x, 0.0]))),
        kind => convex(kind % 4, dice),
    }
}

impl Stage {
    fn grid(self) -> [usize; 2] {
        let columns = self.bodies.isqrt().max(4);
        [columns, self.bodies.div_ceil(columns).max(2)]
    }

    pub fn size(self) -> [f64; 2] {
        [0, 1].map(|axis| self.grid()[axis] as f64 * SPACING[axis])
    }

    pub fn place(self, dice: &mut Dice) -> [f64; 2] {
        self.size().map(|size| dice.between(0.0, size))
    }

    /// A body at rest at the origin. Now and then it has one of the rarer options.
    pub fn body(self, kind: BodyKind, dice: &mut Dice) -> Body {
        let are_balls = matches!(self.model, Model::Soft | Model::Grains);
        let round = are_balls && kind == BodyKind::Dynamic;
        let mut body = Body::new(kind, if round { convex(0, dice) } else { shape(dice) }).density(4.0);
        (body.linear_damping, body.angular_damping, body.user_data) = (2.0, 4.0, dice.bits());
        match dice.below(60) {
            0 => body.sensor(true).gravity_scale(0.0),
            1 => body.bullet(true),
            2 => body.fixed_rotation(true),
            3 => body.category(2).mask(1),
            4 => body.restitution(0.6),
            5 if matches!(self.model, Model::Rigid | Model::Grains) => body.rolling_resistance(0.1),
            6 if !are_balls => body.one_way([0.0, 1.0]),
            7 if self.model != Model::Soft => body.surface_speed(0.5),
            8 if !round => body.centre([0.05, 0.0]).inertia(0.2),
            9 => body.group([-1, 1][dice.below(2)]).material_id(1),
            10 => body.enabled(false),
            11 => body.asleep(true),
            _ => body,
        }
    }

    pub fn build(self, dice: &mut Dice) -> World {
        let ([columns, rows], [width, height]) = (self.grid(), self.size());
        let mut settings = settings(self.model).events(true).substeps(2);
        if self.model == Model::Grains {
            // Enough for the lightest that an edit makes, at its longest step.
            settings = settings.substeps(8).cohesion(0.05);
        }
        if self.wrapped {
            settings = settings.wrap_x([0.0, width]).wrap_y([0.0, height]);
        }
        if self.model != Model::Soft {
            settings = settings.pair_material(PairMaterial::new(0, 1).friction(0.9));
        }
        let mut world = World::new(settings).unwrap();
        world.set_threads(Threads::One).unwrap();
        for y in (0..rows).map(|row| row as f64 * SPACING[1]) {
            let links = (0..=columns).map(|link| [width * link as f64 / columns as f64, 0.0]);
            let shelf = if dice.one_in(3) {
                Body::fixed(Shape::chain(links, false)).at([0.0, y])
            } else {
                Body::fixed(Shape::rect(width, 0.4)).at([width / 2.0, y - 0.2])
            };
            world.add(shelf).unwrap();
        }
        for cell in 0..self.bodies {
            let at =
                [(cell % columns) as f64 * SPACING[0] + dice.signed(0.5), (cell / columns) as f64 * SPACING[1] + 0.45];
            world.add(self.body(BodyKind::Dynamic, dice).at(at)).unwrap();
        }
        world
    }
}
