//! The ranks of a job, as the team of a run.

use jostle::ErrorKind;
use jostle_mpi::Error;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};

use crate::failure::Failure;
use crate::run::Team;

pub struct Job(pub SimpleCommunicator);

impl Team for Job {
    fn leads(&self) -> bool {
        self.0.rank() == 0
    }

    fn agree<T>(&self, own: Result<T, Failure>) -> Result<T, Failure> {
        let own = own.map_err(|Failure { status, message }| {
            let kind = if status == Failure::bad_input("").status { ErrorKind::Invalid } else { ErrorKind::Io };
            // This is heard only if rank 0 has not failed, and then the fault lies with this rank's machine.
            Error::new(kind, if self.leads() { message } else { format!("on rank {}: {message}", self.0.rank()) })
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
}
