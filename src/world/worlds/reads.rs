//! Observing many worlds.

use glam::DVec2;

use super::share::share_out;
use crate::def::check;
use crate::store::{Flags, rotation};
use crate::world::bulk::check_rows;
use crate::world::bulk::edits::each_row;
use crate::{BodyId, CastHit, Error, JointId, PartId, QueryFilter, Ray, Real, World, Worlds};

impl Worlds {
    /// Fills in `[x, y, angle, vx, vy, spin]` for each of `bodies` in each world.
    pub fn read_states<T: Real>(&self, bodies: &[BodyId], states: &mut [[T; 6]]) -> Result<(), Error> {
        self.read_each("states", bodies, states, |world, id| {
            let body = world.body(id)?;
            let ([x, y], [vx, vy]) = (body.position(), body.velocity());
            Ok([x, y, body.angle(), vx, vy, body.spin()].map(T::from_f64))
        })
    }

    /// Fills in `[angle, spin, translation, speed, fx, fy, torque]` for each of `joints` in each world, as a
    /// [`JointRef`](crate::JointRef) has them.
    pub fn read_joint_states<T: Real>(&self, joints: &[JointId], states: &mut [[T; 7]]) -> Result<(), Error> {
        self.read_each("states", joints, states, |world, id| {
            let joint = world.joint(id)?;
            let [fx, fy] = joint.force();
            Ok([joint.angle(), joint.spin(), joint.translation(), joint.speed(), fx, fy, joint.torque()]
                .map(T::from_f64))
        })
    }

    /// Fills in whether each of `bodies` is asleep in each world.
    pub fn read_asleep(&self, bodies: &[BodyId], asleep: &mut [bool]) -> Result<(), Error> {
        self.read_each("asleep", bodies, asleep, |world, id| Ok(world.body(id)?.is_asleep()))
    }

    /// Fills in `[points, load, fx, fy]` for each of `bodies` in each world: at how many [`contacts`](World::contacts) it
    /// is [`touching`](crate::Contact::touching), the sum of their normal forces, and the whole force of them on it.
    ///
    /// For a body that has only sensors, `points` counts the convex pieces that they sense where they now lie.
    pub fn read_touches<T: Real>(&self, bodies: &[BodyId], touches: &mut [[T; 4]]) -> Result<(), Error> {
        self.touches(&Vec::from_iter(bodies.iter().map(|&body| (body, None))), touches)
    }

    /// The same for each of `parts`, such as a foot.
    pub fn read_part_touches<T: Real>(&self, parts: &[PartId], touches: &mut [[T; 4]]) -> Result<(), Error> {
        self.touches(&Vec::from_iter(parts.iter().map(|id| (id.body, Some(id.part)))), touches)
    }

    fn touches<T: Real>(&self, chosen: &[(BodyId, Option<u32>)], touches: &mut [[T; 4]]) -> Result<(), Error> {
        let mut rows = Vec::from_iter(chosen.iter().zip(0..).map(|(&(body, part), row)| (body, part, row)));
        rows.sort_unstable();
        self.read("touches", chosen.len(), touches, |_, world, touches: &mut [[T; 4]]| {
            each_row(chosen.iter().zip(&mut *touches), |(&(body, part), touch)| {
                *touch = [world.sensed(body, part)? as f64, 0.0, 0.0, 0.0].map(T::from_f64);
                Ok(())
            })?;
            world.contacts().filter(|contact| contact.touching).for_each(|contact| {
                let force = DVec2::from(contact.force);
                for (body, part, on_it) in [(contact.a, contact.parts[0], -force), (contact.b, contact.parts[1], force)]
                {
                    let own = rows[rows.partition_point(|row| row.0 < body)..].iter().take_while(|row| row.0 == body);
                    for &(.., row) in own.filter(|row| row.1.is_none_or(|chosen| chosen == part)) {
                        let more = [1.0, force.dot(contact.normal.into()), on_it.x, on_it.y];
                        let sums: &mut [T; 4] = &mut touches[row];
                        sums.iter_mut().zip(more).for_each(|(sum, more)| *sum = T::from_f64((*sum).into() + more));
                    }
                }
            });
            Ok(())
        })
    }

    /// Casts rays that are fixed to a body, as a lidar's are, and fills in a hit for each ray in each world.
    ///
    /// The rays are in the body's frame and the hits in the world's. A ray ignores the body, unless its filter names
    /// another.
    pub fn cast_rays(&self, body: BodyId, rays: &[Ray], hits: &mut [Option<CastHit>]) -> Result<(), Error> {
        each_row(rays, check_ray).map_err(|error| error.within("rays"))?;
        self.read("hits", rays.len(), hits, |_, world, hits| world.cast_from(Some(body), rays, hits))
    }

    /// The same with other rays in each world: each gets an equal share of `rays`, and there is a hit for each ray.
    /// Without a body, they are in the world's frame.
    pub fn cast_rays_each(
        &self,
        body: Option<BodyId>,
        rays: &[Ray],
        hits: &mut [Option<CastHit>],
    ) -> Result<(), Error> {
        check_rows("hits", hits.len(), rays.len())?;
        let each = rays.len().div_ceil(self.worlds.len());
        self.read("rays", each, hits, |index, world, hits| {
            let rays = &rays[index * each..][..each];
            each_row(rays, check_ray).and_then(|()| world.cast_from(body, rays, hits))
        })
    }

    /// Has each world fill in a row for each of `ids`.
    fn read_each<I: Copy + Sync, R: Send>(
        &self,
        place: &str,
        ids: &[I],
        rows: &mut [R],
        row_of: impl Fn(&World, I) -> Result<R, Error> + Sync,
    ) -> Result<(), Error> {
        self.read(place, ids.len(), rows, |_, world, rows| {
            each_row(ids.iter().zip(rows), |(&id, row)| row_of(world, id).map(|found| *row = found))
        })
    }

    /// Has each world, which comes with its index, fill in `width` rows.
    pub(super) fn read<R: Send>(
        &self,
        place: &str,
        width: usize,
        rows: &mut [R],
        fill: impl Fn(usize, &World, &mut [R]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        check_rows(place, rows.len(), self.worlds.len().saturating_mul(width))?;
        share_out(&self.pool, rows, width, |index, rows| {
            fill(index, &self.worlds[index], rows).map_err(|error| error.within(format_args!("{place}[{index}]")))
        })
    }
}

fn check_ray(ray: &Ray) -> Result<(), Error> {
    check::position("origin", ray.origin).and(check::position("travel", ray.travel))
}

impl World {
    /// How many pieces a body or a part of it senses, if it is nothing but sensors.
    fn sensed(&self, body: BodyId, part: Option<u32>) -> Result<usize, Error> {
        let (store, index) = (self.store(), self.resolve(body)?);
        let count = |slots: &mut dyn Iterator<Item = usize>| slots.map(|slot| self.query().sensed_by(slot)).sum();
        let is_sensor = |slot: usize| store.flags(slot).has(Flags::SENSOR);
        let whole = || store.colliders(store.root_of(index));
        Ok(match part.map(|part| self.part(body, part)).transpose()? {
            Some(part) if is_sensor(part.first) => count(&mut store.pieces_from(part.first)),
            None if store.catalog.seen.has(Flags::SENSOR) && whole().all(is_sensor) => count(&mut whole()),
            _ => 0,
        })
    }

    /// The rays are in the frame of `body`, if there is one.
    fn cast_from(&self, body: Option<BodyId>, rays: &[Ray], hits: &mut [Option<CastHit>]) -> Result<(), Error> {
        let (position, turn) = match body.map(|id| self.body(id)).transpose()? {
            Some(carrier) => (carrier.position().into(), rotation(carrier.angle())),
            None => (DVec2::ZERO, DVec2::X),
        };
        each_row(rays.iter().zip(hits), |(ray, hit)| {
            let (origin, travel) = (position + turn.rotate(ray.origin.into()), turn.rotate(ray.travel.into()));
            let filter = QueryFilter { ignore: ray.filter.ignore.or(body), ..ray.filter };
            *hit = self.cast_ray(&Ray { origin: origin.into(), travel: travel.into(), filter })?;
            Ok(())
        })
    }
}
