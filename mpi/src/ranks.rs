//! All that is asked of MPI. Every result is independent of the order in which messages arrive.

use std::ops::Neg;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use bytemuck::Pod;
use jostle::distributed::packet::Packet;
use jostle::distributed::{Cut, Peers};
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Equivalence, Root, Source};

use crate::Error;

/// MPI counts in 32 bits, so a longer message goes in chunks. A chunk that is not full is the last.
const CHUNK_BYTES: usize = 1 << 30;

/// Returns `own` if it is `Ok` on every rank, and otherwise the error of the lowest rank that has one. Collective.
///
/// Pass the results of your own work through this, such as opening a file, so that all ranks stop together.
pub fn agree<T>(communicator: &impl Communicator, own: Result<T, Error>) -> Result<T, Error> {
    let (mut first, size) = (0, communicator.size());
    let rank_if_failed = if own.is_err() { communicator.rank() } else { size };
    communicator.all_reduce_into(&rank_if_failed, &mut first, SystemOperation::min());
    if first == size {
        return own;
    }
    let bytes = own.err().map(|error| error.to_bytes()).unwrap_or_default();
    Err(Error::from_bytes(&broadcast(communicator, first, bytes)))
}

fn broadcast(communicator: &impl Communicator, from: i32, mut bytes: Vec<u8>) -> Vec<u8> {
    let (root, mut length) = (communicator.process_at_rank(from), bytes.len() as u64);
    root.broadcast_into(&mut length);
    bytes.resize(length as usize, 0);
    bytes.chunks_mut(CHUNK_BYTES).for_each(|chunk| root.broadcast_into(chunk));
    bytes
}

/// A copy of the caller's communicator, so that its messages and ours cannot be mixed up.
pub(crate) struct Ranks {
    communicator: SimpleCommunicator,
    pub own: usize,
    pub count: usize,
    /// Of all that has gone through [`Peers`]: messages, bytes and nanoseconds.
    spent: [AtomicU64; 3],
}

/// A rank's place in the order of the [turns](Cut). Neighbours lie far apart in it, so that no long chain waits for one.
pub(crate) fn turn_of(rank: usize) -> usize {
    rank.reverse_bits()
}

impl Ranks {
    pub fn new(communicator: &impl Communicator) -> Self {
        let (own, count) = (communicator.rank() as usize, communicator.size() as usize);
        Self { communicator: communicator.duplicate(), own, count, spent: Default::default() }
    }

    pub fn is_root(&self) -> bool {
        self.own == 0
    }

    pub fn agree<T>(&self, own: Result<T, Error>) -> Result<T, Error> {
        agree(&self.communicator, own)
    }

    /// The same for a collective call of the engine, of whose errors only some tell the cause.
    pub fn settle<T>(&self, own: Result<T, jostle::Error>) -> Result<T, Error> {
        let cause = own.as_ref().err().filter(|error| !Cut::is_echo(error));
        self.agree(cause.map_or(Ok(()), |error| Err(error.clone().into())))?;
        Ok(own?)
    }

    /// The one whose turn is last. It holds no ghost that it could move.
    pub fn last(&self) -> usize {
        (0..self.count).max_by_key(|&rank| turn_of(rank)).unwrap_or_default()
    }

    pub fn spent(&self) -> [u64; 3] {
        self.spent.each_ref().map(|sum| sum.load(Relaxed))
    }

    fn timed<T>(&self, call: impl FnOnce() -> T) -> T {
        let (began, result) = (Instant::now(), call());
        self.spent[2].fetch_add(began.elapsed().as_nanos() as u64, Relaxed);
        result
    }

    /// What rank `from` gives.
    pub fn broadcast(&self, from: usize, bytes: Vec<u8>) -> Vec<u8> {
        broadcast(&self.communicator, from as i32, bytes)
    }

    /// Replaces each value with its largest on any rank. `Neg` keeps out unsigned types, which MPICH 4.0 compares as signed.
    pub fn max<T: Equivalence + Clone + Neg>(&self, values: &mut [T]) {
        self.reduce(values, SystemOperation::max());
    }

    pub fn sum(&self, values: &mut [u64]) {
        self.reduce(values, SystemOperation::sum());
    }

    fn reduce<T: Equivalence + Clone>(&self, values: &mut [T], operation: SystemOperation) {
        let own = values.to_vec();
        self.communicator.all_reduce_into(&own[..], values, operation);
    }

    /// Every rank's value, by rank.
    pub fn gather<T: Pod>(&self, own: T) -> Vec<T> {
        let mut all = vec![own; self.count];
        self.communicator.all_gather_into(bytemuck::bytes_of(&own), bytemuck::cast_slice_mut::<_, u8>(&mut all));
        all
    }

    /// Sends those of the packets, which are by rank, that are not empty. Returns those that come, each after its sender.
    pub fn deliver(&self, packets: Vec<Packet>) -> Vec<(usize, Result<Packet, jostle::Error>)> {
        let (sends, mut gets) =
            (Vec::from_iter(packets.iter().map(|it| u8::from(!it.is_empty()))), vec![0_u8; self.count]);
        self.communicator.all_to_all_into(&sends[..], &mut gets[..]);
        let filled = packets.into_iter().enumerate().filter(|(_, packet)| !packet.is_empty());
        let (own, others): (Vec<_>, Vec<_>) = filled.partition(|&(rank, _)| rank == self.own);
        let outgoing = Vec::from_iter(others.into_iter().map(|(rank, packet)| (rank, packet.into_bytes())));
        let senders = Vec::from_iter((0..self.count).filter(|&rank| gets[rank] != 0 && rank != self.own));
        let incoming = self.exchange(&outgoing, &senders).into_iter().map(|bytes| Packet::from_bytes(&bytes));
        own.into_iter().map(|(rank, packet)| (rank, Ok(packet))).chain(senders.into_iter().zip(incoming)).collect()
    }

    fn receive(&self, rank: usize) -> Vec<u8> {
        let next_chunk = || self.communicator.process_at_rank(rank as i32).receive_vec::<u8>().0;
        let mut bytes = next_chunk();
        let mut last_length = bytes.len();
        while last_length == CHUNK_BYTES {
            let mut chunk = next_chunk();
            last_length = chunk.len();
            bytes.append(&mut chunk);
        }
        bytes
    }
}

impl Peers for Ranks {
    fn place(&self) -> [usize; 2] {
        [self.own, self.count]
    }

    fn max(&self, values: &mut [f64]) {
        self.timed(|| Ranks::max(self, values));
    }

    fn union(&self, bits: &mut [u64]) {
        self.timed(|| self.reduce(bits, SystemOperation::bitwise_or()));
    }

    fn gather(&self, own: &[f64]) -> Vec<f64> {
        let mut all = vec![0.0; own.len() * self.count];
        self.timed(|| self.communicator.all_gather_into(own, &mut all[..]));
        all
    }

    fn exchange(&self, outgoing: &[(usize, Vec<u8>)], senders: &[usize]) -> Vec<Vec<u8>> {
        self.spent[0].fetch_add(outgoing.len() as u64, Relaxed);
        self.spent[1].fetch_add(outgoing.iter().map(|(_, bytes)| bytes.len() as u64).sum(), Relaxed);
        self.timed(|| {
            mpi::request::scope(|scope| {
                let mut requests = Vec::new();
                for (rank, bytes) in outgoing {
                    let receiver = self.communicator.process_at_rank(*rank as i32);
                    for start in (0..=bytes.len()).step_by(CHUNK_BYTES) {
                        requests
                            .push(receiver.immediate_send(scope, &bytes[start..bytes.len().min(start + CHUNK_BYTES)]));
                    }
                }
                let incoming = senders.iter().map(|&rank| self.receive(rank)).collect();
                requests.into_iter().for_each(|request| request.wait_without_status());
                incoming
            })
        })
    }
}
