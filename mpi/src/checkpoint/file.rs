//! A checkpoint's file, of which each part is checked as it is read.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use jostle::{ErrorKind, Scene, Settings};

use super::{Extent, HEADER_BYTES, Header, MAGIC, VERSION, checksum};
use crate::{Error, packet};

pub(super) struct Reader {
    file: File,
    header: Header,
    blocks: Vec<Extent>,
    pub settings: Settings,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(unreadable)?;
        let header = read_header(&file)?;
        let mut index = &read(&file, header.index, &header)?[..];
        let blocks = packet::take(&mut index, header.blocks)?;
        let settings = Scene::from_json(index).map_err(Error::damaged)?.settings().clone();
        Ok(Self { file, header, blocks, settings })
    }

    pub fn steps(&self) -> u64 {
        self.header.steps
    }

    /// The blocks of one share, out of `count`.
    pub fn share(&self, share: usize, count: usize) -> impl Iterator<Item = Result<Vec<u8>, Error>> {
        self.blocks.iter().skip(share).step_by(count).map(|&block| read(&self.file, block, &self.header))
    }
}

fn read_header(file: &File) -> Result<Header, Error> {
    let mut bytes = Vec::new();
    file.take(HEADER_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.is_empty() || bytes.iter().zip(MAGIC).any(|(&byte, magic)| byte != magic) {
        return Err(Error::damaged("this is not a checkpoint of jostle-mpi"));
    }
    let length = file.metadata().map_err(unreadable)?.len();
    let header: Header = bytemuck::try_pod_read_unaligned(&bytes)
        .map_err(|_| Error::damaged(format_args!("the checkpoint is cut short: it has only {length} bytes")))?;
    let (version, stated) = (header.version, header.index.start.saturating_add(header.index.length));
    let fault = if version > VERSION {
        format!("has format version {version}, and this jostle-mpi reads up to {VERSION}; use a newer one")
    } else if header.checksum != header.true_checksum() {
        "is damaged: its header's checksum does not match".into()
    } else if length != stated {
        format!(
            "is {}: it has {length} bytes, and should have {stated}",
            if length < stated { "cut short" } else { "damaged" }
        )
    } else {
        return Ok(header);
    };
    Err(Error::damaged(format_args!("the checkpoint {fault}")))
}

fn read(file: &File, extent: Extent, header: &Header) -> Result<Vec<u8>, Error> {
    let damaged =
        |fault| Error::damaged(format_args!("the checkpoint is damaged: the block at byte {} {fault}", extent.start));
    if extent.start.saturating_add(extent.length) > header.index.start + header.index.length {
        return Err(damaged("runs past the end"));
    }
    let mut bytes = vec![0; extent.length as usize];
    file.read_exact_at(&mut bytes, extent.start).map_err(unreadable)?;
    if checksum(&bytes) == extent.checksum { Ok(bytes) } else { Err(damaged("does not match its checksum")) }
}

fn unreadable(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, format_args!("cannot be read: {error}"))
}
