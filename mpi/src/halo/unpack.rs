//! Bringing a rank's ghosts up to date with what its neighbours have sent.

use std::time::{Duration, Instant};

use jostle::{BodyId, Model};

use super::Halo;
use super::pack::{Kept, holds, in_order};
use crate::Error;
use crate::parcel::{Parcel, Push};
use crate::part::Part;

impl Halo {
    /// Returns the time that the engine took to list the new pairs.
    pub(super) fn unpack(&mut self, part: &mut Part, kept: Kept, incoming: &[Vec<u8>]) -> Result<Duration, Error> {
        let Kept { ghosts, mut starts, mut pushes, cold } = kept;
        let mut received = Vec::new();
        for bytes in incoming {
            let mut parcel = Parcel::from_bytes(bytes)?;
            starts.append(&mut parcel.starts);
            pushes.append(&mut parcel.pushes);
            receive(part, parcel, &mut received)?;
        }
        let mut received = in_order(received.into_iter());
        for stale in self.ghosts.drain(..).filter(|&ghost| !holds(&received, ghost)) {
            part.remove(stale)?;
        }
        self.owned += received.iter().filter(|&&handle| part.owns(handle)).count();
        self.ghosts.extend(received.iter().filter(|&&handle| !part.owns(handle)).chain(&ghosts));

        pushes.iter().try_for_each(|push| stand_in(part, push))?;
        if cold && !starts.is_empty() {
            received = part.world.bodies().collect();
        }
        received.retain(|&handle| part.is_dynamic(handle));
        let began = Instant::now();
        if part.world.settings().model == Model::Rigid && !received.is_empty() {
            part.set_starts(&received, &starts)?;
        }
        Ok(began.elapsed())
    }
}

fn receive(part: &mut Part, parcel: Parcel, received: &mut Vec<BodyId>) -> Result<(), Error> {
    let mut definitions = parcel.definitions.into_iter();
    for motion in &parcel.motions {
        received.push(match (part.handle(motion.id), definitions.next()) {
            (Some(handle), _) => part.update(handle, motion).map(|()| handle)?,
            (None, Some(body)) => part.add(motion, body)?,
            (None, None) => return Err(Error::damaged(format_args!("bodies[{}] came without a shape", motion.id))),
        });
    }
    Ok(())
}

/// Where a ghost's partner is beyond the halo, the force of their contact takes its place. Otherwise a heap would
/// burst into the void at the halo's edge in every step.
fn stand_in(part: &mut Part, push: &Push) -> Result<(), Error> {
    let (Some(handle), None) = (part.handle(push.body), part.handle(push.other)) else { return Ok(()) };
    if part.owns(handle) {
        return Ok(());
    }
    part.world.body_mut(handle)?.apply_force(push.force.map(f64::from), push.torque).map_err(Error::of_body(push.body))
}
