//! The index of the sleeping islands: an rstar tree for each way in which they are filtered, so that a collider passes
//! over all the sleepers that it cannot meet.

use rstar::RTree;

use crate::pipeline::broadphase::{Affinity, Entry, rtree};

/// Beyond so many trees, islands go to one that every collider searches.
const MAX_TREES: usize = 16;

/// No tree is empty. Which one holds an island depends on history, and changes no result.
#[derive(Clone, Default)]
pub(crate) struct Forest(pub Vec<(Affinity, RTree<Entry>)>);

impl Forest {
    pub fn extend(&mut self, islands: impl Iterator<Item = (Affinity, Entry)>) {
        let mut added: Vec<Vec<Entry>> = Vec::new();
        for (own, entry) in islands {
            let find = |affinity: Affinity| self.0.iter().position(|(known, _)| *known == affinity);
            let affinity = if self.0.len() < MAX_TREES || find(own).is_some() { own } else { Affinity::ALL };
            let tree = find(affinity).unwrap_or_else(|| {
                self.0.push((affinity, RTree::new()));
                self.0.len() - 1
            });
            added.resize_with(self.0.len(), Vec::new);
            added[tree].push(entry);
        }
        self.0.iter_mut().zip(added).for_each(|((_, tree), entries)| rtree::extend(tree, entries));
    }

    pub fn remove(&mut self, own: Affinity, entry: &Entry) {
        let mut homes = self.0.iter_mut().filter(|(affinity, _)| [own, Affinity::ALL].contains(affinity));
        homes.any(|(_, tree)| tree.remove(entry).is_some());
        self.0.retain(|(_, tree)| tree.size() > 0);
    }
}
