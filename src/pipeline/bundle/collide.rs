//! The narrowphase of a bundle.

use arrayvec::ArrayVec;

use super::{Merged, WORLDS};
use crate::pipeline::Simulation;
use crate::pipeline::broadphase::Pair;
use crate::pipeline::narrowphase::{Homes, Narrowphase};

impl Merged {
    /// Merges the worlds, and leaves each its own contacts.
    pub(super) fn collide(&mut self, worlds: &mut [&mut Simulation]) {
        let (mut recycled, mut settling) = (0, 0);
        for (number, world) in worlds.iter_mut().enumerate() {
            let (stage, lists, contacts) = world.narrowphase();
            match stage.begin(0, &lists[0], &mut contacts[0]) {
                Some(is_settling) => settling |= u32::from(is_settling) << number,
                None => recycled |= 1 << number,
            }
        }
        let classes = self.load(worlds, recycled);

        let isa = worlds[0].isa;
        let (stages, mut lists): (ArrayVec<_, WORLDS>, ArrayVec<_, WORLDS>) = worlds
            .iter_mut()
            .map(|world| world.narrowphase())
            .map(|(stage, lists, contacts)| (stage, (&lists[0], &mut contacts[0])))
            .unzip();
        let homes = Homes { stages: &stages, slots: &self.homes, margins: &self.gravities };
        let (pairs, [contacts]) = (&mut self.pairs[0].pairs, &mut self.contacts);
        contacts.clear();
        let stage = Narrowphase { store: &self.store, homes: Some(&homes), ..stages[0] };
        let can_wait = stage.collide(isa, pairs, classes, contacts, settling);

        contacts.seal(&self.store, 0, pairs);
        let home = |slot: u32| (self.homes[slot as usize][0] as usize, self.homes[slot as usize][1]);
        for contact in &contacts.records()[1..] {
            let [(_, a), (world, b)] = [contact.a, contact.b].map(home);
            let a = stages[world].store.root(a as usize) as u32;
            lists[world].1.push(contact.renumbered([a, b], pairs[contact.pair()].region));
        }
        let home_pair = |&pair: &u32| (home(pairs[pair as usize].a).0, pairs[pair as usize].region);
        contacts.sensed.iter().map(home_pair).for_each(|(world, pair)| lists[world].1.sensed.push(pair));
        contacts.nearing.iter().map(home_pair).for_each(|(world, pair)| lists[world].1.nearing.push(pair));
        contacts.sunk.iter().map(|&slot| home(slot)).for_each(|(world, slot)| lists[world].1.sunk.push(slot));
        for (number, (list, contacts)) in
            lists.into_iter().enumerate().filter(|(number, _)| recycled >> number & 1 == 0)
        {
            stages[number].finish(0, list, contacts, can_wait >> number & 1 != 0);
        }
    }

    /// Hands a world back what its pairs remember.
    pub(super) fn return_pairs(&self, number: usize, world: &mut Simulation) {
        let places = &self.pair_places[self.shares[number].pair_place..];
        for (pair, &place) in world.state.broadphase.lists[0].pairs.iter_mut().zip(places) {
            let Pair { tag, impulses, memory, .. } = self.pairs[0].pairs[place as usize];
            (pair.tag, pair.impulses, pair.memory) = (tag, impulses, memory);
        }
    }
}
