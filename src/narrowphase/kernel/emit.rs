//! What the kernel leaves for the later stages.

use bytemuck::Zeroable;

use super::{Collider, Selection, Side, Touch};
use crate::lanes::{BATCH, Column, Float, Lanes, V2, set_bits};
use crate::narrowphase::landings::Landing;
use crate::narrowphase::{Contact, Kind};
use crate::tuning::SWEEP_THRESHOLD;

impl Collider<'_> {
    #[inline(always)]
    pub(super) fn note_sunk<L: Lanes>(&mut self, l: L, selection: &Selection, overlapping: u32, gap: L::F) {
        let mut gaps = Column::default();
        l.store(&mut gaps, 0, gap);
        for lane in set_bits(overlapping & (selection.immovable[0] | selection.immovable[1])) {
            let slot = selection.slots[(selection.immovable[0] >> lane & 1) as usize][lane];
            if -gaps.0[lane] > (1.0 - SWEEP_THRESHOLD) / 2.0 * self.stage.store.catalog.part[slot as usize].core {
                self.out.sunk.push(slot);
            }
        }
    }

    /// Notes the `landing` lanes, ahead of the [`emit`](Self::emit) of the `touching` ones.
    #[inline(always)]
    pub(super) fn note_landings<L: Lanes>(&mut self, l: L, [touching, landing]: [u32; 2], time: L::F, closing: L::F) {
        let (mut columns, end) = ([Column::default(); 2], self.out.end as u32);
        l.store2(&mut columns, 0, V2::new(time, closing));
        self.out.landings.extend(set_bits(landing).map(|lane| Landing {
            record: end + (touching & ((1 << lane) - 1)).count_ones(),
            time: columns[0].0[lane],
            closing: columns[1].0[lane],
        }));
    }

    /// Appends the `touching` lanes to the list.
    #[inline(always)]
    pub(super) fn emit<L: Lanes>(
        &mut self,
        l: L,
        selection: &Selection,
        [touching, two_points]: [u32; 2],
        [a, b]: [&Side<L::F>; 2],
        touch: &Touch<L::F>,
    ) {
        let out = &mut *self.out;
        if out.records.len() < out.end + BATCH {
            out.records.resize(out.end + BATCH, Contact::zeroed());
        }
        let (mut places, mut tags, end) = ([0; BATCH], Column::default(), out.end as u32);
        let one_sided = selection.immovable[0] | selection.immovable[1];
        for (lane, place) in places.iter_mut().enumerate().take(L::WIDTH) {
            let kind = (!two_points >> lane & 1) | (one_sided >> lane & 1) << 1;
            tags.0[lane] = f32::from_bits(selection.pairs[lane] | kind << Kind::SHIFT);
            *place = (end + (touching & ((1 << lane) - 1)).count_ones()) * (touching >> lane & 1);
        }
        out.end += touching.count_ones() as usize;

        let flip = l.mask(selection.immovable[1]);
        let normal = touch.normal.negated_if(flip);
        let mut slip_arms = [l.zero(); 2];
        for point in 0..2 {
            let (of_a, of_b) = (touch.arms[point][0] + a.arm, touch.arms[point][1] + b.arm);
            let (first, second) = (V2::pick(flip, of_b, of_a), V2::pick(flip, of_a, of_b));
            if point == 0 {
                slip_arms = [first.dot(normal), second.dot(normal)];
            }
            let row = [first.cross(normal), second.cross(normal), touch.gaps[point], slip_arms[point]];
            l.scatter(&mut out.records, 1 + point, &places, 0, row);
        }
        let (friction, restitution) = ((a.friction * b.friction).root(), a.restitution.most(b.restitution));
        l.scatter(&mut out.records, 0, &places, 0, [normal.x, normal.y, friction, restitution]);
        let heads = [L::F::pick(flip, b.head, a.head), L::F::pick(flip, a.head, b.head)];
        l.scatter(&mut out.records, 3, &places, 0, [heads[0], heads[1], l.load(&tags, 0), touch.slop]);
    }
}
