//! All that is asked of MPI. Every result is independent of the order in which messages arrive.

use std::ops::Neg;

use bytemuck::Pod;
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
}

impl Ranks {
    pub fn new(communicator: &impl Communicator) -> Self {
        let (own, count) = (communicator.rank() as usize, communicator.size() as usize);
        Self { communicator: communicator.duplicate(), own, count }
    }

    pub fn is_root(&self) -> bool {
        self.own == 0
    }

    pub fn agree<T>(&self, own: Result<T, Error>) -> Result<T, Error> {
        agree(&self.communicator, own)
    }

    /// What rank 0 gives.
    pub fn broadcast(&self, bytes: Vec<u8>) -> Vec<u8> {
        broadcast(&self.communicator, 0, bytes)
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

    /// Sums in the order of the ranks, which MPI's own sum does not promise.
    pub fn total<const N: usize>(&self, own: [f64; N]) -> [f64; N] {
        let all = self.gather(own);
        std::array::from_fn(|index| all.iter().map(|values| values[index]).sum())
    }

    /// The ranks that have something for this one, given those for which this one has something.
    pub fn senders(&self, receivers: impl Iterator<Item = usize>) -> Vec<usize> {
        let (mut sends, mut gets) = (vec![0_u8; self.count], vec![0_u8; self.count]);
        receivers.for_each(|rank| sends[rank] = 1);
        self.communicator.all_to_all_into(&sends[..], &mut gets[..]);
        (0..self.count).filter(|&rank| gets[rank] != 0).collect()
    }

    /// Sends each message to its rank, and returns one from each of `senders`.
    pub fn exchange(&self, outgoing: &[(usize, Vec<u8>)], senders: &[usize]) -> Vec<Vec<u8>> {
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for (rank, bytes) in outgoing {
                let receiver = self.communicator.process_at_rank(*rank as i32);
                for start in (0..=bytes.len()).step_by(CHUNK_BYTES) {
                    requests.push(receiver.immediate_send(scope, &bytes[start..bytes.len().min(start + CHUNK_BYTES)]));
                }
            }
            let incoming = senders.iter().map(|&rank| self.receive(rank)).collect();
            requests.into_iter().for_each(|request| request.wait_without_status());
            incoming
        })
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
