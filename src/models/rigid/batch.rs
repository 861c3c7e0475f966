//! Sixteen contacts in the form that the passes read, and the arithmetic that they share.

use bytemuck::Zeroable;

use crate::simd::{Column, Float, Lanes, Places, Row, V2, prefetch};

/// Contacts of `P` points: 72 bytes each with one, 112 with two. `C` is `P - 1`.
///
/// Where the first body is immovable, it is never gathered. Its arms hold the speed of its surface instead, and its
/// inertia the rate of the contact's spring.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(super) struct ContactBatch<const P: usize, const C: usize> {
    pub bodies: [Places; 2],
    pub normal: [Column; 2],
    pub inverse_inertia: [Column; 2],
    /// By point, then by body.
    pub arms: [[Column; 2]; P],
    /// After the last move.
    pub separation: [Column; P],
    pub mass: [Column; P],
    pub impulse: [Column; P],
    pub face: [Face; C],
    pub first_separation: [Column; P],
    pub tangent_arms: [Column; 2],
    pub tangent_mass: Column,
    pub friction: Column,
    pub tangent_impulse: Column,
    /// What closes faster than this is left to the impact stage.
    pub hit_speed: Column,
}

/// What only contacts of two points have.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Face {
    /// How the points act on each other, and the first row of the inverse of their matrix.
    pub coupling: [Column; 3],
    /// How far the bodies have slid although friction held them: before the step, and once its last substep is over.
    pub slip: Column,
}

/// What only some batches need.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Extra {
    pub restitution: Column,
    /// The acceleration with which gravity closes the separation.
    pub pull: Column,
    /// Resisting torque for each newton of load.
    pub rolling: Column,
    pub rolling_impulse: Column,
    /// Of an immovable first body.
    pub surface_spin: Column,
    /// At which the surfaces slide past each other while the bodies rest.
    pub surface_speed: Column,
}

/// How far each point of a [`DEEP`] batch is to be moved apart after the substeps.
pub(super) type Pushes = [Column; 2];

/// What a batch uses, beyond the passes that all go through.
pub(super) const BOUNCY: u8 = 1;
pub(super) const DEEP: u8 = 2;
pub(super) const ROLLING: u8 = 4;
pub(super) const CONVEYS: u8 = 8;

/// One row of one body in each lane: a velocity, or a displacement.
#[derive(Clone, Copy)]
pub(super) struct End<F> {
    pub linear: V2<F>,
    pub angular: F,
    pub inverse_mass: F,
    pub inverse_inertia: F,
}

impl<F: Float> End<F> {
    #[inline(always)]
    pub fn gather<L: Lanes<F = F>>(l: L, rows: &[Row], indices: &Places, at: usize, inverse_inertia: F) -> Self {
        let [x, y, angular, inverse_mass] = l.gather(rows, 0, indices, at);
        Self { linear: V2::new(x, y), angular, inverse_mass, inverse_inertia }
    }

    #[inline(always)]
    pub fn scatter<L: Lanes<F = F>>(&self, l: L, rows: &mut [Row], indices: &Places, at: usize) {
        l.scatter(rows, 0, indices, at, [self.linear.x, self.linear.y, self.angular, self.inverse_mass]);
    }

    #[inline(always)]
    pub fn push(&mut self, impulse: V2<F>, torque: F) {
        self.linear = self.linear + impulse * self.inverse_mass;
        self.angular = self.angular + torque * self.inverse_inertia;
    }
}

/// Both bodies of each lane. Unless `FREE`, the first is immovable and its fields mean nothing.
#[derive(Clone, Copy)]
pub(super) struct Ends<F, const FREE: bool> {
    pub a: End<F>,
    pub b: End<F>,
}

impl<F: Float, const FREE: bool> Ends<F, FREE> {
    /// How fast, or how far, the bodies part along `direction`. `time` is 1 for velocities.
    #[inline(always)]
    pub fn relative_velocity(&self, direction: V2<F>, arms: [F; 2], time: f32) -> F {
        if FREE {
            (self.b.linear - self.a.linear).dot(direction) + (self.b.angular * arms[1] - self.a.angular * arms[0])
        } else {
            self.b.linear.dot(direction) + (self.b.angular * arms[1] - arms[0] * time)
        }
    }

    #[inline(always)]
    pub fn push<const P: usize>(&mut self, direction: V2<F>, arms: [[F; 2]; P], impulses: [F; P]) {
        let (mut sum, mut torques) = (impulses[0], [arms[0][0] * impulses[0], arms[0][1] * impulses[0]]);
        for point in 1..P {
            sum = sum + impulses[point];
            torques = [torques[0] + arms[point][0] * impulses[point], torques[1] + arms[point][1] * impulses[point]];
        }
        let impulse = direction * sum;
        self.b.push(impulse, torques[1]);
        if FREE {
            self.a.linear = self.a.linear - impulse * self.a.inverse_mass;
            self.a.angular = self.a.angular - torques[0] * self.a.inverse_inertia;
        }
    }

    #[inline(always)]
    pub fn twist(&mut self, torque: F) {
        self.b.angular = self.b.angular + torque * self.b.inverse_inertia;
        if FREE {
            self.a.angular = self.a.angular - torque * self.a.inverse_inertia;
        }
    }
}

/// The inverse of `K = J M⁻¹ Jᵀ` for a contact's points.
#[derive(Clone, Copy)]
pub(super) struct BlockMass<F, const P: usize> {
    /// One over each entry of the diagonal.
    pub mass: [F; P],
    /// With two points: the other entry of `K`, and the first row of its inverse, less the sign.
    pub coupling: [F; 3],
}

impl<F: Float, const P: usize> BlockMass<F, P> {
    /// The impulses, none negative, that add `wanted` to each point's normal velocity or more, from impulses `old`.
    ///
    /// Two points are solved together, and exactly: one iteration over them is enough if it starts from the impulse
    /// that the first would have with both active. So a box that lands flat gets no spin.
    #[inline(always)]
    pub fn solve(&self, old: [F; P], wanted: [F; P]) -> [F; P] {
        let (Self { mass, coupling: [coupling, own, other] }, mut new, last) = (*self, old, P - 1);
        if P == 2 {
            let guess = (old[0] + (own * wanted[0] - other * wanted[last])).at_least_zero();
            new[last] = (old[last] + mass[last] * (wanted[last] - coupling * (guess - old[0]))).at_least_zero();
            new[0] = (old[0] + mass[0] * (wanted[0] - coupling * (new[last] - old[last]))).at_least_zero();
        } else {
            new[0] = (old[0] + mass[0] * wanted[0]).at_least_zero();
        }
        new
    }

    /// Like [`BlockMass::solve`], but a point that touches is a spring, which keeps only `scale` of its load.
    #[inline(always)]
    pub fn solve_soft(&self, scale: f32, separations: [F; P], old: [F; P], mut wanted: [F; P]) -> [F; P] {
        let (mut lost, mut kept) = (old, old);
        for point in 0..P {
            lost[point] = (old[point] * (1.0 - scale)).masked(!separations[point].positive());
            kept[point] = old[point] - lost[point];
        }
        for point in 0..P {
            // Scaling one point's impulse down changes the other's velocity by `coupling × lost`. An open point is
            // rigid, so that change is added back. Otherwise it would bear a load without touching.
            let open = if P == 2 { wanted[point] + self.coupling[0] * lost[P - 1 - point] } else { wanted[point] };
            wanted[point] = F::select(separations[point].positive(), open, wanted[point] * scale);
        }
        self.solve(kept, wanted)
    }
}

/// Coulomb's law: the impulse, from `old`, that stops the sliding `speed` if it can within `limit`.
#[inline(always)]
pub(super) fn friction_impulse<F: Float>(old: F, mass: F, speed: F, limit: F) -> F {
    (old - mass * speed).clamp(-limit, limit)
}

/// Loads an array of columns.
#[inline(always)]
pub(super) fn load_all<L: Lanes, const N: usize>(l: L, columns: &[Column; N], at: usize) -> [L::F; N] {
    let mut values = [l.zero(); N];
    for (value, column) in values.iter_mut().zip(columns) {
        *value = l.load(column, at);
    }
    values
}

impl<const P: usize, const C: usize> ContactBatch<P, C> {
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(std::slice::from_ref(self));
    }

    #[inline(always)]
    pub fn gather<L: Lanes, const FREE: bool>(&self, l: L, rows: &[Row], at: usize) -> Ends<L::F, FREE> {
        let b = End::gather(l, rows, &self.bodies[1], at, l.load(&self.inverse_inertia[1], at));
        let a = if FREE { End::gather(l, rows, &self.bodies[0], at, l.load(&self.inverse_inertia[0], at)) } else { b };
        Ends { a, b }
    }

    #[inline(always)]
    pub fn scatter<L: Lanes, const FREE: bool>(&self, l: L, rows: &mut [Row], at: usize, ends: &Ends<L::F, FREE>) {
        if FREE {
            ends.a.scatter(l, rows, &self.bodies[0], at);
        }
        ends.b.scatter(l, rows, &self.bodies[1], at);
    }

    #[inline(always)]
    pub fn load_arms<L: Lanes>(&self, l: L, at: usize) -> [[L::F; 2]; P] {
        let mut arms = [[l.zero(); 2]; P];
        for (arms, columns) in arms.iter_mut().zip(&self.arms) {
            *arms = load_all(l, columns, at);
        }
        arms
    }

    #[inline(always)]
    pub fn mass<L: Lanes>(&self, l: L, at: usize) -> BlockMass<L::F, P> {
        let coupling = if let [face] = &self.face[..] { load_all(l, &face.coupling, at) } else { [l.zero(); 3] };
        BlockMass { mass: load_all(l, &self.mass, at), coupling }
    }

    /// Coulomb friction under `load`. Returns the new impulse, having applied its difference from `old`.
    #[inline(always)]
    pub fn solve_friction<L: Lanes, const FREE: bool>(
        &self,
        l: L,
        at: usize,
        ends: &mut Ends<L::F, FREE>,
        old: L::F,
        load: L::F,
        bias: L::F,
    ) -> L::F {
        let (tangent, arms) = (l.load2(&self.normal, at).perp(), load_all(l, &self.tangent_arms, at));
        let limit = l.load(&self.friction, at) * load;
        let new = friction_impulse(
            old,
            l.load(&self.tangent_mass, at),
            ends.relative_velocity(tangent, arms, 1.0) + bias,
            limit,
        );
        ends.push(tangent, [arms], [new - old]);
        new
    }
}

/// A wanted speed that no point is short of.
pub(super) const UNCONSTRAINED: f32 = -1e12;
