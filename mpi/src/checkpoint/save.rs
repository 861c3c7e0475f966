//! Writing a checkpoint so that a crash leaves the old one or the new one, whole.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use jostle::{BodyId, Draft, ErrorKind, Scene};

use super::file::Reader;
use super::{Extent, HEADER_BYTES, Header, MAGIC, VERSION};
use crate::packet::Packet;
use crate::{Error, World};

/// A rank writes this many blocks, so that a job with more ranks can share them out, and one block is small...
const BLOCKS_PER_RANK: usize = 32;
/// ...unless that would make them smaller than this.
const MIN_BLOCK_BODIES: usize = 1024;
/// No two ranks write into one page of this size, for an NFS client sends whole pages, with what it believes the rest to be.
const PAGE_BYTES: u64 = 64 << 10;

impl World {
    /// Writes a checkpoint to `path`, in a folder that all ranks share. Collective. It changes nothing in the run.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.check_sound()?;
        let (path, ranks) = (path.as_ref(), &self.ranks);
        let failed = |error: io::Error| {
            Error::new(ErrorKind::Io, format_args!("{}: rank {} cannot write it: {error}", path.display(), ranks.own))
        };
        let begin = || Draft::hidden(&Draft::target_of(path)?);
        let mut draft = ranks.agree(ranks.is_root().then(begin).transpose().map_err(failed))?;
        let name = draft.as_ref().map(|draft| draft.path().as_os_str().as_bytes().to_vec());
        let name = ranks.broadcast(name.unwrap_or_default());
        let name = Path::new(OsStr::from_bytes(&name));
        let file = ranks.agree(File::options().write(true).open(name).map_err(failed))?;
        let blocks = self.write_blocks(&file, failed)?;
        ranks.agree(file.sync_all().map_err(failed))?;
        drop(file);
        ranks.agree(draft.as_ref().map_or(Ok(()), |draft| self.complete(draft.file(), &blocks)).map_err(failed))?;
        ranks.agree(self.read_back(name).map_err(|error| failed(io::Error::other(error.after("read back")))))?;
        ranks.agree(draft.as_mut().map_or(Ok(()), Draft::commit_durably).map_err(failed))
    }

    /// Checks the next rank's share, since a rank would find its own in its cache.
    fn read_back(&self, path: &Path) -> Result<(), Error> {
        let (own, count) = (self.ranks.own, self.ranks.count);
        Reader::open(path)?.share((own + 1) % count, count).try_for_each(|block| block.map(drop))
    }

    /// Returns the places of all ranks' blocks.
    fn write_blocks(&self, file: &File, failed: impl Fn(io::Error) -> Error) -> Result<Vec<Extent>, Error> {
        let bodies: Vec<_> = self.subdomain.reported().map(|member| member.handle).collect();
        let mut shares = bodies.chunks(bodies.len().div_ceil(BLOCKS_PER_RANK).max(MIN_BLOCK_BODIES));
        let (mut blocks, mut end) = (Vec::new(), HEADER_BYTES);
        loop {
            let bytes = self.ranks.agree(shares.next().map_or(Ok(Vec::new()), |share| self.block(share)))?;
            let mut round = self.ranks.gather(Extent::of(&bytes, 0));
            if round.iter().all(|block| block.length == 0) {
                return Ok(blocks);
            }
            for block in &mut round {
                block.start = end.next_multiple_of(PAGE_BYTES);
                end = block.start + block.length;
            }
            self.ranks.agree(file.write_all_at(&bytes, round[self.ranks.own].start).map_err(&failed))?;
            blocks.extend(round.into_iter().filter(|block| block.length > 0));
        }
    }

    /// `bodies` are in order.
    fn block(&self, bodies: &[BodyId]) -> Result<Vec<u8>, Error> {
        let starts = self.subdomain.starts(bodies, |keeper| bodies.binary_search(&keeper).is_ok())?;
        Ok(Packet { starts, ..self.subdomain.packet(bodies, &[]) }.into_bytes())
    }

    /// Adds the index and the header.
    fn complete(&self, file: &File, blocks: &[Extent]) -> io::Result<()> {
        let settings = Scene::new(self.settings().clone()).to_json();
        let contents = [bytemuck::cast_slice(blocks), settings.as_bytes()].concat();
        let end = blocks.last().map_or(HEADER_BYTES, |block| block.start + block.length);
        let index = Extent::of(&contents, end.next_multiple_of(PAGE_BYTES));
        let (steps, blocks) = (self.steps, blocks.len() as u64);
        let mut header = Header { magic: MAGIC, version: VERSION, steps, blocks, index, checksum: 0 };
        header.checksum = header.true_checksum();
        file.write_all_at(&contents, index.start)?;
        file.write_all_at(bytemuck::bytes_of(&header), 0)?;
        file.sync_all()
    }
}
