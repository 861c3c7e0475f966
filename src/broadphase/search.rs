//! A search of all pieces, wherever they are indexed.

use std::sync::{PoisonError, RwLock};

use rstar::RTree;

use super::{Broadphase, Entry, dormant, entry};
use crate::geometry::Probe;
use crate::store::{Flags, Store};

/// An index of the store's tail, built only if a query comes before the next step. Asking never changes a world.
#[derive(Default)]
pub(crate) struct Newcomers(RwLock<Indexed>);

#[derive(Default)]
struct Indexed {
    tree: RTree<Entry>,
    /// Slots of the tail that the tree has seen.
    len: usize,
}

impl Clone for Newcomers {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Newcomers {
    /// Call when a box in the tail changes, or the tail goes.
    pub fn invalidate(&mut self) {
        let indexed = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        if indexed.len > 0 {
            *indexed = Indexed::default();
        }
    }

    fn search(&self, store: &Store, probe: &mut Probe, visit: &mut impl FnMut(usize, &mut Probe)) {
        let (tail, live) = (store.tail(), |slot: usize| store.flags(slot).has(Flags::LIVE));
        if self.0.read().unwrap_or_else(PoisonError::into_inner).len < tail.len() {
            let mut indexed = self.0.write().unwrap_or_else(PoisonError::into_inner);
            let new = tail.clone().skip(indexed.len).filter(|&slot| live(slot));
            dormant::extend(&mut indexed.tree, new.map(|slot| entry(store.fat_box(slot), slot as u32)).collect());
            indexed.len = tail.len();
        }
        let indexed = self.0.read().unwrap_or_else(PoisonError::into_inner);
        dormant::search(indexed.tree.root(), probe, &mut |slot, probe| {
            if live(slot) {
                visit(slot, probe);
            }
        });
    }
}

impl Broadphase {
    /// Calls `visit` with each piece whose box the probe meets, in no fixed order. `visit` may shorten the probe.
    pub fn search(
        &self,
        store: &Store,
        newcomers: &Newcomers,
        mut probe: Probe,
        mut visit: impl FnMut(usize, &mut Probe),
    ) {
        self.dormant.search_statics(&mut probe, &mut visit);
        self.tree.search(store, &mut probe, &mut visit);
        self.dormant.search_sleepers(&mut probe, &mut visit);
        if !store.tail().is_empty() {
            newcomers.search(store, &mut probe, &mut visit);
        }
    }
}
