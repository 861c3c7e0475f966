//! The file of a job's checkpoint. Each part is checked as it is read.
//!
//! ```text
//! | header | blocks, each a packet of bodies | index: the blocks' places, then the globals |
//! ```
//!
//! There may be gaps between them. In version 1 the globals are only the settings.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use bytemuck::{Pod, Zeroable};

use super::{Globals, packet};
use crate::codec::damaged;
use crate::{Error, ErrorKind};

const MAGIC: [u8; 12] = *b"\x89jostle-mpi\n";
const VERSION: u32 = 2;

/// The magic and the version are where they are in every version.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    magic: [u8; 12],
    version: u32,
    steps: u64,
    blocks: u64,
    /// It ends the file.
    index: Extent,
    checksum: u64,
}

impl Header {
    /// With the index's bytes, for a file in which they begin at `start`.
    pub fn new(blocks: &[Extent], globals: &Globals, start: u64) -> (Self, Vec<u8>) {
        let bytes = [bytemuck::cast_slice(blocks), &globals.to_bytes()[..]].concat();
        let (steps, blocks, index) = (globals.steps, blocks.len() as u64, Extent::of(&bytes, start));
        let header = Self { magic: MAGIC, version: VERSION, steps, blocks, index, checksum: 0 };
        (Self { checksum: header.true_checksum(), ..header }, bytes)
    }

    /// The checksum of all its other fields.
    fn true_checksum(&self) -> u64 {
        checksum(&bytemuck::bytes_of(self)[..std::mem::offset_of!(Self, checksum)])
    }

    fn read(file: &File) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        file.take(size_of::<Self>() as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.is_empty() || bytes.iter().zip(MAGIC).any(|(&byte, magic)| byte != magic) {
            return Err(damaged("this is not a checkpoint of jostle-mpi"));
        }
        let length = file.metadata().map_err(unreadable)?.len();
        let header: Self = bytemuck::try_pod_read_unaligned(&bytes)
            .map_err(|_| damaged(format!("the checkpoint is cut short: it has only {length} bytes")))?;
        let (version, stated) = (header.version, header.index.start.saturating_add(header.index.length));
        let fault = if version > VERSION {
            format!("has format version {version}, and this jostle reads up to {VERSION}; use a newer one")
        } else if header.checksum != header.true_checksum() {
            "is damaged: its header's checksum does not match".into()
        } else if length != stated {
            let state = if length < stated { "cut short" } else { "damaged" };
            format!("is {state}: it has {length} bytes, and should have {stated}")
        } else {
            return Ok(header);
        };
        Err(damaged(format!("the checkpoint {fault}")))
    }
}

/// A run of the file's bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Extent {
    pub start: u64,
    pub length: u64,
    checksum: u64,
}

impl Extent {
    /// For these bytes, at this place.
    pub fn of(bytes: &[u8], start: u64) -> Self {
        Self { start, length: bytes.len() as u64, checksum: checksum(bytes) }
    }

    fn read(self, mut file: &File, header: &Header) -> Result<Vec<u8>, Error> {
        let fault = |fault| damaged(format!("the checkpoint is damaged: the block at byte {} {fault}", self.start));
        if self.start.saturating_add(self.length) > header.index.start + header.index.length {
            return Err(fault("runs past the end"));
        }
        let mut bytes = vec![0; self.length as usize];
        file.seek(SeekFrom::Start(self.start)).and_then(|_| file.read_exact(&mut bytes)).map_err(unreadable)?;
        if checksum(&bytes) == self.checksum { Ok(bytes) } else { Err(fault("does not match its checksum")) }
    }
}

fn checksum(bytes: &[u8]) -> u64 {
    crc32fast::hash(bytes).into()
}

/// Whether `path` is a regular file that begins as a checkpoint does.
pub fn is_checkpoint(path: &Path) -> bool {
    let mut magic = [0; MAGIC.len()];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == MAGIC
}

/// A file whose header and index have been read.
pub struct Reader {
    file: File,
    header: Header,
    blocks: Vec<Extent>,
    /// From the index.
    pub globals: Globals,
}

impl Reader {
    /// Reads no block yet.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(unreadable)?;
        let header = Header::read(&file)?;
        let mut index = &header.index.read(&file, &header)?[..];
        let blocks = packet::take(&mut index, header.blocks)?;
        let read = if header.version < 2 { Globals::from_version_1 } else { Globals::from_bytes };
        Ok(Self { globals: read(index, header.steps)?, file, header, blocks })
    }

    /// The blocks of one share, out of `count`.
    pub fn share(&self, share: usize, count: usize) -> impl Iterator<Item = Result<Vec<u8>, Error>> {
        self.blocks.iter().skip(share).step_by(count).map(|block| block.read(&self.file, &self.header))
    }
}

fn unreadable(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, "", format!("cannot be read: {error}"))
}
