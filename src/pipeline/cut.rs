//! The cut between the ranks that share one world, as `jostle-mpi` spreads it.
//!
//! Ranks stand in an order. Each holds *ghosts* of the later ranks' nearby bodies, and it alone solves their contacts with
//! its own. Those make one more region, above all others. To solve it, a rank takes its *turn*: it borrows the ghosts' rows
//! from their owners, and gives them back. So a body is in one rank's hands at a time, each contact has one answer, and a cut
//! changes the order of the contacts and nothing else. Where contacts only add up forces, all take their turns at once.

use bytemuck::Pod;

use super::broadphase::PairList;
use super::solver::rows::Bodies;
use crate::simd::Row;
use crate::store::Store;
use crate::{BodyId, Error, ErrorKind};

const STOPPED: &str = "another rank has failed";

/// The ranks. All but `exchange` are collective.
pub trait Peers {
    /// This one's number, and how many there are.
    fn place(&self) -> [usize; 2];
    /// Replaces each value with its largest on any rank.
    fn max(&self, values: &mut [f64]);
    /// Sets each bit that any rank has set.
    fn union(&self, bits: &mut [u64]);
    /// Every rank's values, one rank after another.
    fn gather(&self, own: &[f64]) -> Vec<f64>;
    /// Sends each message to its rank, and returns one from each of `senders`.
    fn exchange(&self, outgoing: &[(usize, Vec<u8>)], senders: &[usize]) -> Vec<Vec<u8>>;
}

struct Alone;

impl Peers for Alone {
    fn place(&self) -> [usize; 2] {
        [0, 1]
    }

    fn max(&self, _: &mut [f64]) {}

    fn union(&self, _: &mut [u64]) {}

    fn gather(&self, own: &[f64]) -> Vec<f64> {
        own.to_vec()
    }

    fn exchange(&self, _: &[(usize, Vec<u8>)], _: &[usize]) -> Vec<Vec<u8>> {
        Vec::new()
    }
}

/// The dynamic bodies that two ranks both hold, in an order that they agree on.
pub struct Link<T = BodyId> {
    /// The other rank.
    pub rank: usize,
    /// This rank's names for them.
    pub bodies: Vec<T>,
}

/// A rank's place among the others.
#[derive(Clone, Copy)]
pub struct Cut<'a> {
    /// All of them.
    pub peers: &'a dyn Peers,
    /// The lower and the upper corner of the box in which new bodies are this rank's.
    pub cell: [[f64; 2]; 2],
    /// Its bodies that are ghosts elsewhere, in the order of the ranks' turns.
    pub lent: &'a [Link],
    /// Its ghosts.
    pub borrowed: &'a [Link],
    /// What all ranks call each body, by its index here.
    pub ids: &'a [u64],
}

impl Cut<'_> {
    /// For a whole world.
    pub const ALONE: Self =
        Self { peers: &Alone, cell: [[f64::NEG_INFINITY; 2], [f64::INFINITY; 2]], lent: &[], borrowed: &[], ids: &[] };

    /// Whether an error only says that some other rank has one.
    pub fn is_echo(error: &Error) -> bool {
        error.reason() == STOPPED
    }

    pub(crate) fn is_alone(&self) -> bool {
        self.peers.place()[1] == 1
    }

    pub(crate) fn id_of(&self, index: usize) -> u64 {
        self.ids.get(index).copied().unwrap_or(index as u64)
    }

    pub(crate) fn holds(&self, point: [f64; 2]) -> bool {
        (0..2).all(|axis| (self.cell[0][axis]..self.cell[1][axis]).contains(&point[axis]))
    }

    /// Whether it is true on any rank.
    pub(crate) fn any(&self, own: bool) -> bool {
        let mut bits = [own.into()];
        self.peers.union(&mut bits);
        bits != [0]
    }

    pub(crate) fn max(&self, own: u32) -> u32 {
        let mut value = [own.into()];
        self.peers.max(&mut value);
        value[0] as u32
    }

    /// Sums in the order of the ranks, so all get the same bits.
    pub(crate) fn total<const N: usize>(&self, own: [f64; N]) -> [f64; N] {
        let all = self.peers.gather(&own);
        std::array::from_fn(|at| all[at..].iter().step_by(N).skip(1).fold(all[at], |sum, next| sum + next))
    }

    /// Fails on all ranks if it has on one, or one cannot go on.
    pub(crate) fn agree<T>(&self, own: Result<T, Error>, is_stuck: bool) -> Result<T, Error> {
        let stops = self.any(own.is_err() || is_stuck);
        own.and_then(|value| if stops { Err(Error::new(ErrorKind::Limit, "", STOPPED)) } else { Ok(value) })
    }

    /// Adds what each ghost has, by its index, to what its owner has.
    pub(crate) fn add_to_owners(&self, values: &mut [[f64; 3]]) {
        for (id, part) in send(self.peers, self.borrowed, self.lent, |id| values[id.index()]) {
            values[id.index()].iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
        }
    }
}

/// Sends a record for each body of the links `to`, and returns those that come for the bodies of the links `from`.
fn send<B: Copy, T: Pod>(peers: &dyn Peers, to: &[Link<B>], from: &[Link<B>], read: impl Fn(B) -> T) -> Vec<(B, T)> {
    if to.is_empty() && from.is_empty() {
        return Vec::new();
    }
    let message = |link: &Link<B>| {
        let mut bytes = Vec::with_capacity(link.bodies.len() * size_of::<T>());
        link.bodies.iter().for_each(|&body| bytes.extend_from_slice(bytemuck::bytes_of(&read(body))));
        (link.rank, bytes)
    };
    let incoming =
        peers.exchange(&Vec::from_iter(to.iter().map(message)), &Vec::from_iter(from.iter().map(|link| link.rank)));
    let records =
        incoming.iter().flat_map(|bytes| bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned));
    from.iter().flat_map(|link| link.bodies.iter().copied()).zip(records).collect()
}

/// What goes with a body from turn to turn. It is found by the body's row.
pub(crate) trait Cargo {
    type Record: Pod;

    fn read(&self, row: usize) -> Self::Record;
    fn write(&mut self, row: usize, record: Self::Record);
}

impl Cargo for Bodies<'_> {
    type Record = [Row; 3];

    fn read(&self, row: usize) -> [Row; 3] {
        [self.velocity[row], self.displacement[row], self.spare[row]]
    }

    fn write(&mut self, row: usize, record: [Row; 3]) {
        [self.velocity[row], self.displacement[row], self.spare[row]] = record;
    }
}

/// The cut in one pass. Its links have the rows of only those bodies that have a pair across it.
pub(crate) struct Turns<'a> {
    pub cut: Cut<'a>,
    pub lent: Vec<Link<usize>>,
    borrowed: Vec<Link<usize>>,
}

impl<'a> Turns<'a> {
    pub const ALONE: Self = Self { cut: Cut::ALONE, lent: Vec::new(), borrowed: Vec::new() };

    /// Call once the pairs are found.
    pub fn new(cut: Cut<'a>, store: &Store, lists: &[PairList]) -> Self {
        let Some(list) = lists.last().filter(|_| store.layout().has_cut) else { return Self { cut, ..Self::ALONE } };
        let mut paired = vec![false; store.catalog.bodies.records.len()];
        for slot in list.pairs.iter().flat_map(|pair| [pair.a, pair.b]) {
            paired[store.catalog.collider[slot as usize].body as usize] = true;
        }
        let mut wanted = send(cut.peers, cut.borrowed, cut.lent, |id| u8::from(paired[id.index()])).into_iter();
        let lent = rows(store, cut.lent, |_| wanted.next().is_some_and(|(_, is_wanted)| is_wanted != 0));
        Self { cut, lent, borrowed: rows(store, cut.borrowed, |id| paired[id.index()]) }
    }

    /// Lets those of the earlier ranks take their turns that `want` one.
    pub fn lend(&self, cargo: &mut impl Cargo, want: impl Fn(usize) -> bool) {
        self.lent.chunks(1).filter(|link| want(link[0].rank)).for_each(|link| self.carry(link, link, cargo));
    }

    /// Begins this rank's.
    pub fn borrow(&self, cargo: &mut impl Cargo) {
        self.carry(&[], &self.borrowed, cargo);
    }

    pub fn give_back(&self, cargo: &mut impl Cargo) {
        self.carry(&self.borrowed, &[], cargo);
    }

    /// Begins all ranks' turns at once. Each ghost's sums, the first three numbers of its velocity row, start from zero.
    pub fn copy_out(&self, bodies: &mut Bodies) {
        for (row, [velocity, spare]) in
            send(self.cut.peers, &self.lent, &self.borrowed, |row| [bodies.velocity[row], bodies.spare[row]])
        {
            (bodies.velocity[row], bodies.spare[row]) = ([0.0, 0.0, 0.0, velocity[3]], spare);
        }
    }

    /// Ends them.
    pub fn add_up(&self, bodies: &mut Bodies) {
        for (row, sums) in send(self.cut.peers, &self.borrowed, &self.lent, |row| bodies.velocity[row]) {
            bodies.velocity[row][..3].iter_mut().zip(sums).for_each(|(sum, part)| *sum += part);
        }
    }

    /// Gives every ghost its owner's rows, so that the two advance to the same bits.
    pub fn share(&self, store: &Store, bodies: &mut Bodies) {
        let [lent, borrowed] = [self.cut.lent, self.cut.borrowed].map(|links| rows(store, links, |_| true));
        self.carry(&lent, &borrowed, bodies);
    }

    fn carry(&self, to: &[Link<usize>], from: &[Link<usize>], cargo: &mut impl Cargo) {
        let records = send(self.cut.peers, to, from, |row| cargo.read(row));
        records.into_iter().for_each(|(row, record)| cargo.write(row, record));
    }
}

/// The links that have any `chosen` body, with the rows of those.
fn rows(store: &Store, links: &[Link], mut chosen: impl FnMut(BodyId) -> bool) -> Vec<Link<usize>> {
    let row = |id: &BodyId| store.root_of(id.0.index) - store.layout().base;
    let link =
        |link: &Link| Link { rank: link.rank, bodies: link.bodies.iter().filter(|&&id| chosen(id)).map(row).collect() };
    links.iter().map(link).filter(|link| !link.bodies.is_empty()).collect()
}
