//! What the kernel leaves for the later stages.

use bytemuck::Zeroable;

use super::{Kernel, PairLanes, Side, WorldManifold};
use crate::pipeline::narrowphase::{Contact, Kind};
use crate::simd::{BATCH, Column, Float, Lanes, Mask, V2, set_bits};
use crate::tuning::{SWEEP_THRESHOLD, WALL_MASSES};

impl Kernel<'_> {
    /// Lists the colliders that lie so deep in a wall that a small move could take them through it.
    #[inline(always)]
    pub(super) fn note_sunk<L: Lanes>(&mut self, l: L, lanes: &PairLanes, overlapping: u32, separation: L::F) {
        if overlapping == 0 {
            return;
        }
        let store = self.stage.store;
        for end in 0..2 {
            let radius = l.gather(&store.catalog.collider, 0, &lanes.slots[end], 0)[1];
            let deep = (-separation).above(radius * ((1.0 - SWEEP_THRESHOLD) / 2.0)).bits();
            for lane in set_bits(overlapping & deep & !lanes.immovable[end]) {
                let [own, other] =
                    [end, 1 - end].map(|end| store.motion[store.root(lanes.slots[end][lane] as usize)][3]);
                if other * WALL_MASSES <= own {
                    self.out.sunk.push(lanes.slots[end][lane]);
                }
            }
        }
    }

    /// Appends the `touching` lanes to the list.
    #[inline(always)]
    pub(super) fn emit<L: Lanes>(
        &mut self,
        l: L,
        lanes: &PairLanes,
        [touching, two_points]: [u32; 2],
        [a, b]: [&Side<L::F>; 2],
        world: &WorldManifold<L::F>,
    ) {
        let out = &mut *self.out;
        if out.records.len() < out.end + BATCH {
            out.records.resize(out.end + BATCH, Contact::zeroed());
        }
        let (mut places, mut tags, end) = ([0; BATCH], Column::default(), out.end as u32);
        let one_sided = lanes.immovable[0] | lanes.immovable[1];
        for (lane, place) in places.iter_mut().enumerate().take(L::WIDTH) {
            let kind = Kind::new(two_points >> lane & 1 != 0, one_sided >> lane & 1 == 0);
            tags.0[lane] = f32::from_bits(lanes.pairs[lane] | kind.tag());
            *place = (end + (touching & ((1 << lane) - 1)).count_ones()) * (touching >> lane & 1);
        }
        out.end += touching.count_ones() as usize;

        let flip = l.mask(lanes.immovable[1]);
        let normal = world.normal.negated_if(flip);
        let mut tangent_arms = [l.zero(); 2];
        for point in 0..2 {
            let (of_a, of_b) = (world.arms[point][0] + a.arm, world.arms[point][1] + b.arm);
            let (first, second) = (V2::select(flip, of_b, of_a), V2::select(flip, of_a, of_b));
            if point == 0 {
                tangent_arms = [first.dot(normal), second.dot(normal)];
            }
            let row = [first.cross(normal), second.cross(normal), world.separations[point], tangent_arms[point]];
            l.scatter(&mut out.records, 1 + point, &places, 0, row);
        }
        let (friction, restitution) = ((a.friction * b.friction).sqrt(), a.restitution.max(b.restitution));
        l.scatter(&mut out.records, 0, &places, 0, [normal.x, normal.y, friction, restitution]);
        let roots = [L::F::select(flip, b.root, a.root), L::F::select(flip, a.root, b.root)];
        l.scatter(&mut out.records, 3, &places, 0, [roots[0], roots[1], l.load(&tags, 0), world.slop]);
    }
}
