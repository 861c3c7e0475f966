//! What a rank tells its neighbours.

use jostle::{BodyId, Model};

use super::survey::Borderer;
use super::{Halo, Occasion};
use crate::Error;
use crate::parcel::{EVERYONE, Parcel, Push, Start};
use crate::part::Part;
use crate::split::Split;

pub(super) struct Packed {
    /// For each neighbour.
    pub parcels: Vec<Parcel>,
    pub kept: Kept,
}

/// What the rank itself needs of the last step.
pub(super) struct Kept {
    /// Bodies that it has given away, and holds as ghosts now.
    pub ghosts: Vec<BodyId>,
    pub starts: Vec<Start>,
    pub pushes: Vec<Push>,
    /// The world is new, so none of its contacts has a warm start yet.
    pub cold: bool,
}

impl Halo {
    pub(super) fn pack(
        &mut self,
        part: &mut Part,
        split: &Split,
        neighbours: &[usize],
        width: f64,
        occasion: Occasion,
    ) -> Result<Packed, Error> {
        let candidates = self.candidates(part, split, &occasion, width)?;
        let borderers: Vec<_> = candidates.into_iter().map(|handle| Borderer::new(part, split, handle)).collect();
        let cold = matches!(occasion, Occasion::Start(_));
        let linger = !std::mem::replace(&mut self.is_first, cold) && matches!(occasion, Occasion::Step);
        let lists = neighbours.iter().map(|&rank| {
            let near = borderers.iter().filter(|body| body.is_near(split, rank, width)).map(|body| body.handle);
            let lingering = self.told.get(&rank).filter(|_| linger).into_iter().flatten().copied();
            (rank, in_order(near.chain(lingering.filter(|&handle| part.owns(handle)))))
        });
        let lists = lists.collect();
        let told_before = std::mem::replace(&mut self.told, lists);
        let loads = match occasion {
            Occasion::Start(starts) => Loads::loaded(part, starts),
            _ => self.loads(part)?,
        };
        let ghosts =
            self.hand_over(part, split, width, borderers.iter().filter(|body| neighbours.contains(&body.home)));
        let parcel = |rank| parcel(part, &self.told[rank], told_before.get(rank).map_or(&[], |told| told), &loads);
        let parcels = neighbours.iter().map(parcel).collect();
        let (starts, pushes) = (loads.starts.iter().map(|&(_, start)| start).collect(), loads.pushes_on(part, &ghosts));
        Ok(Packed { parcels, kept: Kept { ghosts, starts, pushes, cold } })
    }

    /// Gives bodies to the ranks whose cells they are in, and returns those that stay as ghosts.
    fn hand_over<'a>(
        &mut self,
        part: &mut Part,
        split: &Split,
        width: f64,
        leaving: impl Iterator<Item = &'a Borderer>,
    ) -> Vec<BodyId> {
        let mut staying = Vec::new();
        for body in leaving {
            part.set_owner(body.handle, body.home as u32);
            self.owned -= 1;
            self.traffic.handovers += 1;
            // No neighbour will mention one that has gone far, so it goes with the stale ghosts.
            let list = if body.is_near(split, part.rank as usize, width) { &mut staying } else { &mut self.ghosts };
            list.push(body.handle);
        }
        staying
    }

    fn loads(&self, part: &Part) -> Result<Loads, Error> {
        if part.world.settings().model != Model::Rigid {
            return Ok(Loads::default());
        }
        let mut bodies = self.shown(part);
        bodies.retain(|&handle| part.is_dynamic(handle));
        let contacts = part.world.contacts_of(&bodies)?;
        // After a recut, the rank's contacts with ghosts need not be near a border.
        bodies.extend(self.ghosts.iter().filter(|&&handle| part.is_dynamic(handle)));
        Ok(Loads { contacts, ..Loads::loaded(part, part.starts(&bodies, |keeper| part.owns(keeper))?) })
    }
}

/// The rigid contacts near the borders, as the last step left them.
#[derive(Default)]
struct Loads {
    /// Each after its keeper.
    starts: Vec<(BodyId, Start)>,
    contacts: Vec<jostle::Contact>,
}

impl Loads {
    fn loaded(part: &Part, starts: Vec<Start>) -> Self {
        let starts = starts.into_iter().filter_map(|start| Some((part.handle(start.keeper)?, start))).collect();
        Self { starts, contacts: Vec::new() }
    }

    /// What `bodies` feel from others, which their receiver may lack.
    fn pushes_on(&self, part: &Part, bodies: &[BodyId]) -> Vec<Push> {
        let push = |contact: &jostle::Contact| {
            let (body, other, sign) = match [contact.a, contact.b].map(|handle| holds(bodies, handle)) {
                [true, false] => (contact.a, contact.b, -1.0),
                [false, true] => (contact.b, contact.a, 1.0),
                _ => return None,
            };
            let ([fx, fy], [x, y]) = (contact.force.map(|force| sign * force), part.body(body).centre());
            let torque = (contact.point[0] - x) * fy - (contact.point[1] - y) * fx;
            let push = Push { body: part[body].id, other: part[other].id, force: [fx as f32, fy as f32], torque };
            (part[other].owner != EVERYONE).then_some(push)
        };
        self.contacts.iter().filter(|contact| contact.force != [0.0; 2]).filter_map(push).collect()
    }
}

fn parcel(part: &Part, bodies: &[BodyId], told_before: &[BodyId], loads: &Loads) -> Parcel {
    let (known, new): (Vec<_>, Vec<_>) = bodies.iter().partition(|&&handle| holds(told_before, handle));
    let starts = loads.starts.iter().filter(|&&(keeper, _)| holds(bodies, keeper)).map(|&(_, start)| start);
    Parcel { starts: starts.collect(), pushes: loads.pushes_on(part, bodies), ..part.parcel(&new, &known) }
}

pub(super) fn in_order(bodies: impl Iterator<Item = BodyId>) -> Vec<BodyId> {
    let mut bodies: Vec<_> = bodies.collect();
    bodies.sort();
    bodies.dedup();
    bodies
}

pub(super) fn holds(in_order: &[BodyId], handle: BodyId) -> bool {
    in_order.binary_search(&handle).is_ok()
}
