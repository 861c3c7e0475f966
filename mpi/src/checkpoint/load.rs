//! Reading a checkpoint, on any number of ranks.

use std::path::Path;

use mpi::traits::Communicator;

use super::file::Reader;
use crate::packet::Packet;
use crate::{Builder, Error, World};

impl World {
    /// Reads a checkpoint that any number of ranks wrote. Each rank reads its share of the file. Collective.
    pub fn load(communicator: &impl Communicator, path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, mut builder) = (path.as_ref(), Builder::new(communicator));
        let read = read_share(path, &mut builder);
        let world = builder.ranks.agree(read).and_then(|file| builder.build_at(file.settings.clone(), file.steps()));
        world.map_err(|error| error.after(path.display()))
    }
}

fn read_share(path: &Path, builder: &mut Builder) -> Result<Reader, Error> {
    let file = Reader::open(path)?;
    for block in file.share(builder.ranks.own, builder.ranks.count) {
        builder.add_packet(Packet::from_bytes(&block?)?)?;
    }
    Ok(file)
}
