//! The ranks of an MPI job, as the processes of a run.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use jostle::ErrorKind;
use jostle_mpi::Error;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};

use jostle::command::failure::Failure;
use jostle::command::run::ProcessGroup;

pub struct MpiGroup(pub SimpleCommunicator);

impl ProcessGroup for MpiGroup {
    fn is_root(&self) -> bool {
        self.0.rank() == 0
    }

    fn agree<T>(&self, own: Result<T, Failure>) -> Result<T, Failure> {
        let own = own.map_err(|Failure { status, message }| {
            let kind = if status == Failure::bad_input("").status { ErrorKind::Invalid } else { ErrorKind::Io };
            // This is heard only if rank 0 has not failed, and then the fault lies with this rank's machine.
            Error::new(kind, if self.is_root() { message } else { format!("on rank {}: {message}", self.0.rank()) })
        });
        jostle_mpi::agree(&self.0, own).map_err(|error| match error.kind() {
            ErrorKind::Invalid => Failure::bad_input(error),
            _ => Failure::other(error),
        })
    }

    fn any(&self, own: bool) -> bool {
        let mut any = 0;
        self.0.all_reduce_into(&u8::from(own), &mut any, SystemOperation::max());
        any != 0
    }

    fn announce(&self, own: Option<(PathBuf, u64)>) -> Option<(PathBuf, u64)> {
        let (root, (path, place)) = (self.0.process_at_rank(0), own.unwrap_or_default());
        let mut name = path.into_os_string().into_vec();
        let mut numbers = [name.len() as u64, place];
        root.broadcast_into(&mut numbers[..]);
        name.resize(numbers[0] as usize, 0);
        // Open MPI would take the address of no bytes for `MPI_IN_PLACE`.
        (!name.is_empty()).then(|| {
            root.broadcast_into(&mut name[..]);
            (OsString::from_vec(name).into(), numbers[1])
        })
    }
}
