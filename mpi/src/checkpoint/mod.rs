//! Checkpoints: one file, which all ranks write and read at once, each its own blocks.
//!
//! ```text
//! | header | blocks, each a packet of bodies | index: the blocks' places, then the settings as a scene in JSON |
//! ```
//!
//! There may be gaps between them.

mod file;
mod load;
mod save;

use bytemuck::{Pod, Zeroable};

const MAGIC: [u8; 12] = *b"\x89jostle-mpi\n";
const VERSION: u32 = 1;

/// The magic and the version are where they are in every version.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 12],
    version: u32,
    steps: u64,
    blocks: u64,
    /// It ends the file.
    index: Extent,
    checksum: u64,
}

/// A run of the file's bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Extent {
    start: u64,
    length: u64,
    checksum: u64,
}

const HEADER_BYTES: u64 = size_of::<Header>() as u64;

fn checksum(bytes: &[u8]) -> u64 {
    crc32fast::hash(bytes).into()
}

impl Header {
    /// The checksum of all its other fields.
    fn true_checksum(&self) -> u64 {
        checksum(&bytemuck::bytes_of(self)[..std::mem::offset_of!(Self, checksum)])
    }
}

impl Extent {
    fn of(bytes: &[u8], start: u64) -> Self {
        Self { start, length: bytes.len() as u64, checksum: checksum(bytes) }
    }
}
