//! Writing a checkpoint so that a crash leaves the old one or the new one, whole.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use jostle::distributed::checkpoint::{Extent, Header, Reader};
use jostle::distributed::packet::Packet;
use jostle::distributed::{Globals, PAGE_BYTES};
use jostle::{BodyId, Draft, ErrorKind};

use crate::{Error, World};

const HEADER_BYTES: u64 = size_of::<Header>() as u64;
/// A rank writes this many blocks, so that a job with more ranks can share them out, and one block is small...
const BLOCKS_PER_RANK: usize = 32;
/// ...unless that would make them smaller than this.
const MIN_BLOCK_BODIES: usize = 1024;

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
        let name = ranks.broadcast(0, name.unwrap_or_default());
        let name = Path::new(OsStr::from_bytes(&name));
        let file = ranks.agree(File::options().write(true).open(name).map_err(failed))?;
        let blocks = self.write_blocks(&file, failed)?;
        ranks.agree(file.sync_all().map_err(failed))?;
        drop(file);
        let globals = self.globals()?;
        ranks
            .agree(draft.as_ref().map_or(Ok(()), |draft| complete(draft.file(), &blocks, &globals)).map_err(failed))?;
        ranks.agree(self.read_back(name).map_err(|error| failed(io::Error::other(error.after("read back")))))?;
        ranks.agree(draft.as_mut().map_or(Ok(()), Draft::commit_durably).map_err(failed))
    }

    /// Checks the next rank's share, since a rank would find its own in its cache.
    fn read_back(&self, path: &Path) -> Result<(), Error> {
        let (own, count) = (self.ranks.own, self.ranks.count);
        Ok(Reader::open(path)?.share((own + 1) % count, count).try_for_each(|block| block.map(drop))?)
    }

    /// Returns the places of all ranks' blocks.
    fn write_blocks(&self, file: &File, failed: impl Fn(io::Error) -> Error) -> Result<Vec<Extent>, Error> {
        let bodies: Vec<_> = self.subdomain.reported().collect();
        let mut shares = bodies.chunks(bodies.len().div_ceil(BLOCKS_PER_RANK).max(MIN_BLOCK_BODIES));
        let (mut blocks, mut end) = (Vec::new(), HEADER_BYTES);
        loop {
            let bytes = shares.next().map_or(Vec::new(), |share| self.block(share));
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
    fn block(&self, bodies: &[BodyId]) -> Vec<u8> {
        let (subdomain, mut packet) = (&self.subdomain, Packet::default());
        bodies.iter().for_each(|&handle| subdomain.pack(handle, &mut packet));
        // A contact of two of the rank's own bodies is listed for both, and one will do.
        let is_own =
            |id| subdomain.handle(id).is_some_and(|handle| subdomain.owns(handle) && subdomain.is_free(handle));
        packet.starts = subdomain.starts(bodies);
        packet.starts.retain(|start| start.bodies.into_iter().all(|id| id >= start.keeper || !is_own(id)));
        packet.into_bytes()
    }

    /// The last rank has all driven bodies.
    fn globals(&self) -> Result<Globals, Error> {
        let own = Globals::of_world(&self.subdomain.world, |handle| self.subdomain.id(handle), self.subdomain.next_id);
        Ok(Globals::from_bytes(&self.ranks.broadcast(self.ranks.last(), own.to_bytes()), own.steps)?)
    }
}

/// Adds the index and the header.
fn complete(file: &File, blocks: &[Extent], globals: &Globals) -> io::Result<()> {
    let start = blocks.last().map_or(HEADER_BYTES, |block| block.start + block.length).next_multiple_of(PAGE_BYTES);
    let (header, index) = Header::new(blocks, globals, start);
    file.write_all_at(&index, start)?;
    file.write_all_at(bytemuck::bytes_of(&header), 0)?;
    file.sync_all()
}
