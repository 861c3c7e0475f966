//! One region's contacts in batches, and the walk over them that all iterations share.

use bytemuck::Zeroable;

use super::batch::{BOUNCY, CONVEYS, ContactBatch, DEEP, Extra, Pushes, ROLLING};
use super::passes::{BatchView, Pass};
use super::prepare::{ContactSource, Notes};
use crate::pipeline::broadphase::Pair;
use crate::pipeline::colouring::{self, Plan};
use crate::pipeline::narrowphase::Kind;
use crate::pipeline::room::make_room;
use crate::pipeline::solver::Outcomes;
use crate::pipeline::solver::rows::Bodies;
use crate::simd::{BATCH, Column, Float, Indices, Isa, Lanes, Mask, Scalar, prefetch, prefetch_at, with_simd};

/// Up to so many batches need no fetching ahead.
const SMALL: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct BatchInfo {
    /// Into the batches with its number of points.
    pub index: u32,
    /// Into the extras and the pushes. Those who use none share the first.
    extra: u32,
    pushes: u32,
    /// The lanes that the impact stage has resolved in this substep.
    pub resolved: u16,
    pub len: u8,
    pub kind: Kind,
    scalar: bool,
    pub uses: u8,
}

#[derive(Default)]
pub(super) struct Contacts {
    pub infos: Vec<BatchInfo>,
    /// The pair in each lane.
    origins: Vec<Indices>,
    /// Lent to the region for the length of a solve.
    pub outcomes: Outcomes,
    pub singles: Vec<ContactBatch<1, 0>>,
    pub doubles: Vec<ContactBatch<2, 1>>,
    extras: Vec<Extra>,
    pushes: Vec<Pushes>,
    /// What any batch uses.
    pub uses: u8,
}

/// Binds `$batch` to the batch of an info and `FREE` to whether both its bodies move, and runs `$body`.
macro_rules! with_batch {
    (& $contacts:ident, $info:ident, |$batch:ident| $body:expr) => {
        with_batch!(@ [&] $contacts, $info, $batch, $body)
    };
    (&mut $contacts:ident, $info:ident, |$batch:ident| $body:expr) => {
        with_batch!(@ [&mut] $contacts, $info, $batch, $body)
    };
    (@ [$($borrow:tt)*] $contacts:ident, $info:ident, $batch:ident, $body:expr) => {
        match ($info.kind.has_two_points(), $info.kind.is_free()) {
            (true, true) => with_batch!(@ $($borrow)* $contacts.doubles[$info.index as usize], true, $batch, $body),
            (true, false) => with_batch!(@ $($borrow)* $contacts.doubles[$info.index as usize], false, $batch, $body),
            (false, true) => with_batch!(@ $($borrow)* $contacts.singles[$info.index as usize], true, $batch, $body),
            (false, false) => with_batch!(@ $($borrow)* $contacts.singles[$info.index as usize], false, $batch, $body),
        }
    };
    (@ $place:expr, $free:literal, $batch:ident, $body:expr) => {{
        #[allow(dead_code)]
        const FREE: bool = $free;
        let $batch = $place;
        $body
    }};
}
pub(super) use with_batch;

impl Contacts {
    pub fn prepare(&mut self, isa: Isa, source: &ContactSource, plan: &Plan, pairs: &mut [Pair]) {
        let doubles = plan.batches.iter().filter(|planned| planned.kind.has_two_points()).count();
        make_room(&mut self.doubles, doubles);
        make_room(&mut self.singles, plan.batches.len() - doubles);
        self.infos.clear();
        self.origins.clear();
        self.extras.truncate(1);
        self.pushes.truncate(1);
        self.outcomes.reset(plan);
        self.uses = 0;
        if plan.batches.is_empty() {
            return;
        }
        let (mut notes, mut counts) = (Notes::zeroed(), [0; 2]);
        make_room(&mut self.extras, 1);
        make_room(&mut self.pushes, 1);
        source.prefetch_bodies(plan);
        with_simd!(isa, |l| for (number, planned) in plan.batches.iter().enumerate() {
            source.prefetch(&plan.batches[number + 1..], pairs);
            let count = &mut counts[usize::from(planned.kind.has_two_points())];
            let &colouring::Batch { len, kind, scalar, .. } = planned;
            let info = BatchInfo { index: *count, extra: 0, pushes: 0, resolved: 0, len, kind, scalar, uses: 0 };
            *count += 1;
            self.prefetch_after(info);
            with_batch!(&mut self, info, |batch| source.prepare::<_, _, _, FREE>(l, planned, pairs, batch, &mut notes));
            write_row(l, pairs, Pair::MEMORY, &notes.pairs, len.into(), notes.memory.each_ref());
            self.enter(info, &notes);
        });
    }

    #[inline(always)]
    fn enter(&mut self, mut info: BatchInfo, notes: &Notes) {
        if notes.uses & (BOUNCY | ROLLING | CONVEYS) != 0 {
            info.extra = self.extras.len() as u32;
            self.extras.push(notes.extra);
        }
        if notes.uses & DEEP != 0 {
            info.pushes = self.pushes.len() as u32;
            self.pushes.push(notes.pushes);
        }
        info.uses = notes.uses;
        self.uses |= info.uses;
        self.outcomes.touching[self.infos.len()] = notes.touching;
        self.outcomes.impulses[self.infos.len()] = Zeroable::zeroed();
        self.infos.push(info);
        self.origins.push(notes.pairs);
    }

    #[inline(never)]
    pub fn walk<X: Pass>(&mut self, isa: Isa, pass: &mut X, bodies: &mut Bodies) {
        with_simd!(isa, |l| for number in 0..self.infos.len() {
            let info = self.infos[number];
            if !pass.wants(info.uses) {
                continue;
            }
            self.prefetch_after(info);
            if info.scalar {
                self.run_scalar(number, pass, bodies);
            } else {
                self.run(l, number, pass, bodies);
            }
            pass.after_batch(number, &mut self.infos[number]);
        });
    }

    /// Batches are read out of order inside, which defeats the CPU's own look-ahead.
    #[inline(always)]
    fn prefetch_after(&self, info: BatchInfo) {
        if self.outcomes.touching.len() <= SMALL {
            return;
        }
        let next = info.index as usize + 1;
        if info.kind.has_two_points() {
            self.doubles.get(next).inspect(|batch| batch.prefetch());
        } else {
            self.singles.get(next).inspect(|batch| batch.prefetch());
        }
    }

    #[inline(never)]
    fn run_scalar<X: Pass>(&mut self, number: usize, pass: &mut X, bodies: &mut Bodies) {
        self.run(Scalar, number, pass, bodies);
    }

    #[inline(always)]
    fn run<L: Lanes, X: Pass>(&mut self, l: L, number: usize, pass: &mut X, bodies: &mut Bodies) {
        let (info, totals) = (self.infos[number], &mut self.outcomes.impulses[number]);
        let (extra, pushes) = (&mut self.extras[info.extra as usize], &self.pushes[info.pushes as usize]);
        with_batch!(&mut self, info, |batch| for at in l.vectors(info.len.into()) {
            pass.run::<L, _, _, FREE>(l, BatchView { batch, extra, pushes, totals, info, at }, bodies);
        });
    }

    /// Keeps the impulses for the next step, and notes the lanes that carried any.
    pub fn write_back(&mut self, isa: Isa, pairs: &mut [Pair]) {
        let none = Column::default();
        with_simd!(isa, |l| for (number, (&info, origins)) in self.infos.iter().zip(&self.origins).enumerate() {
            if let Some(later) = self.origins.get(number + 2) {
                later.iter().for_each(|&pair| prefetch_at(pairs, pair as usize));
            }
            let rolling =
                if info.uses & ROLLING != 0 { &self.extras[info.extra as usize].rolling_impulse } else { &none };
            let (normal, tangent) = with_batch!(&self, info, |batch| (&batch.impulse[..], &batch.tangent_impulse));
            let (columns, len) = ([&normal[0], normal.get(1).unwrap_or(&none), tangent, rolling], info.len.into());
            write_row(l, pairs, Pair::IMPULSES, origins, len, columns);
            for face in with_batch!(&self, info, |batch| &batch.face[..]) {
                origins[..len].iter().zip(face.slip.0).for_each(|(&pair, slip)| pairs[pair as usize].memory[3] = slip);
            }
            let [first, _, second] = &self.outcomes.impulses[number];
            for at in l.vectors(len) {
                self.outcomes.touching[number] |= (l.load(first, at) + l.load(second, at)).positive().bits() << at;
            }
        });
    }

    /// One more than the highest number of a contact, which is its batch times [`BATCH`] plus its lane.
    pub fn lanes(&self) -> usize {
        self.infos.len() * BATCH
    }

    /// Calls `visit` with each contact, each end of it at which there is a moving body, and that body. A body's contacts
    /// come in their order of solving, however they are batched.
    #[inline(always)]
    pub fn each_body(&self, mut visit: impl FnMut(usize, usize, usize)) {
        for (number, &info) in self.infos.iter().enumerate() {
            let [a, b] = with_batch!(&self, info, |batch| &batch.bodies);
            for lane in 0..info.len.into() {
                if info.kind.is_free() {
                    visit(number * BATCH + lane, 0, a.get(lane));
                }
                visit(number * BATCH + lane, 1, b.get(lane));
            }
        }
    }

    /// Asks for what an impact reads and writes of a batch.
    #[inline(always)]
    pub fn prefetch_response(&self, number: usize) {
        let info = self.infos[number];
        with_batch!(&self, info, |batch| {
            [&batch.inverse_inertia[..], &batch.mass, &batch.tangent_arms].into_iter().for_each(prefetch);
            prefetch(&batch.face);
            [&batch.tangent_mass, &batch.friction].map(std::slice::from_ref).into_iter().for_each(prefetch);
        });
        prefetch(&self.outcomes.impulses[number]);
        self.bouncy(info).inspect(|extra| prefetch(&extra.pull.0));
    }

    /// What a batch knows of bounces, if it has any.
    #[inline(always)]
    pub fn bouncy(&self, info: BatchInfo) -> Option<&Extra> {
        (info.uses & BOUNCY != 0).then(|| &self.extras[info.extra as usize])
    }

    #[inline(always)]
    pub fn surface_speed(&self, info: BatchInfo, lane: usize) -> f32 {
        if info.uses & CONVEYS != 0 { self.extras[info.extra as usize].surface_speed.0[lane] } else { 0.0 }
    }

    /// `impulses` are those at each point and along the tangent. A hit without any waits for the next substep.
    pub fn record_impact(&mut self, contact: usize, impulses: Option<[f32; 3]>) {
        let (batch, lane) = (contact / BATCH, contact % BATCH);
        let resolved = &mut self.infos[batch].resolved;
        *resolved = *resolved & !(1 << lane) | u16::from(impulses.is_some()) << lane;
        let [first, second, tangent] = impulses.unwrap_or_default();
        for (total, impulse) in self.outcomes.impulses[batch].iter_mut().zip([first, tangent, second]) {
            total.0[lane] += impulse;
        }
    }
}

/// Writes one row of the pair in each of the first `len` lanes. Idle lanes have no pair to write to.
#[inline(always)]
fn write_row<L: Lanes>(l: L, pairs: &mut [Pair], row: usize, origins: &Indices, len: usize, columns: [&Column; 4]) {
    let ([x, y, z, w], whole) = (columns, len / L::WIDTH * L::WIDTH);
    for at in l.vectors(whole) {
        l.scatter(pairs, row, origins, at, [l.load(x, at), l.load(y, at), l.load(z, at), l.load(w, at)]);
    }
    for lane in whole..len {
        Scalar.scatter(pairs, row, origins, lane, columns.map(|column| column.0[lane]));
    }
}
