//! Steering a character along floors, slopes and walls.
//!
//! The character keeps a skin of clearance, but only what would come within half of it is in the way. So the seams of
//! a floor, which are a whole skin away, are never met.

use std::f64::consts::FRAC_PI_2;

use glam::DVec2;

use super::Query;
use super::QueryFilter;
use super::query_shape::{Candidate, QueryShape};
use crate::def::check;
use crate::geometry::{Placed, cast, nearest};
use crate::limits::MAX_SIZE;
use crate::tuning::ONE_WAY_COSINE;
use crate::{BodyId, Error, PartId, Shape};

/// Most surfaces that one move slides along, and most pushes out of an overlap.
const MAX_TURNS: usize = 12;
/// Skins by which a cast looks past its end, for a surface whose skin the move would enter.
const LOOKAHEAD: f64 = 4.0;
/// Share of the skin that may be missing without a push.
const SKIN_TOLERANCE: f64 = 0.02;

/// How [`World::move_and_slide`](crate::World::move_and_slide) steers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    /// Which way is up. Default `[0, 1]`.
    pub up: [f64; 2],
    /// The steepest slope that is a floor, in radians, up to a right angle. Default 50°.
    pub steepest_floor: f64,
    /// The clearance that the character keeps, in metres. Default 0.01.
    pub skin: f64,
    /// How far a character that was on a floor, and is not rising, is pulled down to stay on one. Default 0.25.
    pub snap: f64,
    /// The angle of the character's shape. Default 0.
    pub angle: f64,
    /// What is in the way. If the character has a body in the world, ignore it here.
    pub filter: QueryFilter,
}

impl Default for Slide {
    fn default() -> Self {
        let (steepest_floor, filter) = (50.0_f64.to_radians(), QueryFilter::default());
        Self { up: [0.0, 1.0], steepest_floor, skin: 0.01, snap: 0.25, angle: 0.0, filter }
    }
}

impl Slide {
    setters! { up: [f64; 2], steepest_floor: f64, skin: f64, snap: f64, angle: f64, filter: QueryFilter }

    fn validate(&self) -> Result<(), Error> {
        check::direction("up", self.up)?;
        check::within("steepest_floor", self.steepest_floor, 0.0..=FRAC_PI_2)?;
        check::size("skin", self.skin)?;
        check::within("snap", self.snap, 0.0..=MAX_SIZE)
    }
}

/// Where a character got to, and what it met on the way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Slid {
    /// Its new position. Past a wrapped edge this is outside the cell, which the next move accepts.
    pub position: [f64; 2],
    /// Whether it ends standing on a floor.
    pub on_floor: bool,
    /// Whether something too steep to be a floor or a ceiling was in its way.
    pub on_wall: bool,
    /// Whether a ceiling was in its way.
    pub on_ceiling: bool,
    /// The body that it stands on.
    pub floor: Option<BodyId>,
    /// The number of the [part](crate::World::part) of that body that it stands on.
    pub floor_part: u32,
}

impl Query<'_> {
    pub fn move_and_slide(
        &self,
        shape: &Shape,
        position: [f64; 2],
        motion: [f64; 2],
        slide: &Slide,
    ) -> Result<Slid, Error> {
        slide.validate()?;
        let query_shape = self.query_shape(shape, position, slide.angle, &slide.filter)?;
        self.check_travel("motion", motion)?;
        self.check_laps("skin", DVec2::splat(slide.skin))?;
        self.check_laps("snap", DVec2::splat(slide.snap))?;
        let up = DVec2::from(slide.up).normalize();
        // The margin lets a slope of exactly the steepest angle count, whatever the rounding.
        let floor_cosine = (libm::cos(slide.steepest_floor) - 1e-5).max(1e-3);
        let mut walker = Walker {
            query: self,
            query_shape,
            slide,
            up,
            floor_cosine,
            position: position.into(),
            slid: Slid::default(),
        };
        walker.walk(motion.into());
        Ok(Slid { position: walker.position.into(), on_floor: walker.slid.floor.is_some(), ..walker.slid })
    }
}

/// A surface in the way: after a share of some travel, or at some separation.
#[derive(Clone, Copy)]
struct Obstacle {
    distance: f64,
    owner: PartId,
    normal: DVec2,
}

struct Walker<'a> {
    query: &'a Query<'a>,
    query_shape: QueryShape,
    slide: &'a Slide,
    up: DVec2,
    floor_cosine: f64,
    position: DVec2,
    slid: Slid,
}

impl Walker<'_> {
    fn walk(&mut self, motion: DVec2) {
        self.escape();
        self.make_room();
        let rising = motion.dot(self.up) > SKIN_TOLERANCE * self.slide.skin;
        let snaps = !rising && self.floor_within(self.slide.skin).is_some();
        self.advance(motion);
        self.make_room();
        let distance = if snaps { self.slide.snap.max(self.slide.skin) } else { self.slide.skin };
        if !rising && let Some(floor) = self.floor_within(distance) {
            self.position -= self.up * (distance * floor.distance);
            (self.slid.floor, self.slid.floor_part) = (Some(floor.owner.body), floor.owner.part);
        }
    }

    fn is_floor(&self, normal: DVec2) -> bool {
        normal.dot(self.up) >= self.floor_cosine
    }

    fn floor_within(&self, distance: f64) -> Option<Obstacle> {
        let below = self.first_in_way(-self.up * distance, |_| true)?;
        if self.is_floor(below.normal) {
            return Some(below);
        }
        // At the foot of a steep slope the floor is just as near.
        let floor = self.first_in_way(-self.up * distance, |normal| self.is_floor(normal));
        floor
            .filter(|floor| (floor.distance - below.distance) * distance < self.slide.skin)
            .map(|floor| Obstacle { distance: below.distance.min(floor.distance), ..floor })
    }

    fn advance(&mut self, motion: DVec2) {
        // What is left of the motion, and the same laid along the floor.
        let (mut wish, mut travel) = (motion, motion);
        for _ in 0..MAX_TURNS {
            let Some(Obstacle { distance, normal, .. }) = self.first_in_way(travel, |_| true) else {
                self.position += travel;
                return;
            };
            self.position += travel * distance;
            wish *= 1.0 - distance;
            let along = |wish: DVec2| wish - normal * wish.dot(normal).min(0.0);
            let rise = wish.dot(self.up);
            if self.is_floor(normal) && rise <= 0.0 {
                wish -= self.up * rise;
                travel = normal.perp() * wish.dot(self.up.perp());
            } else if self.is_floor(normal) {
                travel = along(wish);
            } else {
                self.note(normal);
                let climbs = normal.dot(self.up) > 0.0 && along(wish).dot(self.up) > rise;
                wish = along(if climbs { self.up * rise } else { wish });
                travel = wish;
            }
        }
    }

    /// Whether a collider stops the character, which is `separation` away from it and meets it where it has `normal`.
    fn is_solid(&self, slot: usize, separation: f32, normal: DVec2) -> bool {
        self.query
            .state
            .store
            .solid_side(slot)
            .is_none_or(|side| separation >= 0.0 && side.dot(normal.as_vec2()) >= ONE_WAY_COSINE)
    }

    fn candidates(&self, position: DVec2, travel: DVec2, mut visit: impl FnMut(Candidate)) {
        let Slide { skin, filter, .. } = self.slide;
        self.query.candidates(&self.query_shape, position, travel, *skin, filter, |encounter, _| visit(encounter));
    }

    /// The first surface in the way, with the share of `travel` that leaves a skin of clearance.
    fn first_in_way(&self, travel: DVec2, counts: impl Fn(DVec2) -> bool) -> Option<Obstacle> {
        let (skin, length, mut first) = (self.slide.skin, travel.length(), None);
        if length < 1e-6 * skin {
            return None;
        }
        let limit = 1.0 + LOOKAHEAD * skin / length;
        self.candidates(self.position, travel * limit, |Candidate { own, other, slot }| {
            let separation = nearest(&other, &own).separation;
            let swell = (skin as f32).min(separation).max(0.0) / 2.0;
            let Some((share, near)) = cast(&other, &Placed { radius: own.radius + swell, ..own }, travel, limit) else {
                return;
            };
            let normal = near.normal.as_dvec2();
            let closing = -travel.dot(normal);
            let clear = (share - (skin - f64::from(swell)) / closing).max(0.0);
            if closing > 1e-6 * length && clear <= 1.0 && self.is_solid(slot, separation, normal) && counts(normal) {
                // Ranked by the touch itself: a seam's corner may be as near to the skin as the floor around it is.
                keep_smallest(&mut first, (share, self.query.part(slot), normal.to_array(), clear));
            }
        });
        first.map(|(_, owner, normal, distance)| Obstacle { distance, owner, normal: normal.into() })
    }

    /// The surface that is deepest in the character or its skin, with its separation.
    fn deepest(&self, position: DVec2) -> Option<Obstacle> {
        let mut deepest = None;
        self.candidates(position, DVec2::ZERO, |Candidate { own, other, slot }| {
            // Some radius makes the separation between two corners their true distance.
            let swell = self.slide.skin as f32 / 2.0;
            let near = nearest(&other, &Placed { radius: own.radius + swell, ..own });
            let (separation, normal) = (near.separation + swell, near.normal.as_dvec2());
            if f64::from(separation) < self.slide.skin * (1.0 - SKIN_TOLERANCE)
                && self.is_solid(slot, separation, normal)
            {
                keep_smallest(&mut deepest, (separation, self.query.part(slot), normal.to_array()));
            }
        });
        deepest.map(|(separation, owner, normal)| Obstacle {
            distance: separation.into(),
            owner,
            normal: normal.into(),
        })
    }

    /// Takes the character out of what it overlaps, by the shortest way that is found.
    fn escape(&mut self) {
        let start = self.position;
        if !self.is_buried(start) {
            return;
        }
        // Among boxes the pushes can undo each other, or lead ever deeper, so straight ways out compete with them.
        self.make_room();
        let pushed = Some(self.position).filter(|&position| !self.is_buried(position));
        let exits = [self.up, self.up.perp(), -self.up.perp(), -self.up].map(|way| self.exit(start, way));
        let places = exits.into_iter().chain([pushed]).flatten();
        self.position = places.min_by(|a, b| a.distance(start).total_cmp(&b.distance(start))).unwrap_or(start);
        self.slid = Slid::default();
    }

    /// Restores the skin, as far as there is room.
    fn make_room(&mut self) {
        for _ in 0..MAX_TURNS {
            let Some(Obstacle { distance, normal, .. }) = self.deepest(self.position) else { return };
            // Straight up from a floor that it stands on, or it would creep downhill.
            let way = if distance > 0.0 && self.is_floor(normal) { self.up / normal.dot(self.up) } else { normal };
            self.position += way * (self.slide.skin - distance);
            self.note(normal);
        }
    }

    fn note(&mut self, normal: DVec2) {
        self.slid.on_ceiling |= self.is_floor(-normal);
        self.slid.on_wall |= !self.is_floor(normal) && !self.is_floor(-normal);
    }

    fn is_buried(&self, position: DVec2) -> bool {
        self.deepest(position).is_some_and(|deepest| deepest.distance < -self.slide.skin * SKIN_TOLERANCE)
    }

    /// The first free place from `position` on in the direction `way`.
    fn exit(&self, mut position: DVec2, way: DVec2) -> Option<DVec2> {
        for _ in 0..MAX_TURNS {
            let mut farthest = 0.0_f64;
            self.candidates(position, DVec2::ZERO, |Candidate { own, other, slot }| {
                if nearest(&other, &own).separation < 0.0 && self.query.state.store.solid_side(slot).is_none() {
                    // Where it leaves a convex collider is where it would hit it, coming back from beyond.
                    let beyond = f64::from(own.bounds().half_perimeter() + other.bounds().half_perimeter());
                    let outside = Placed { position: own.position + way * beyond, ..own };
                    let back = cast(&other, &outside, -way * beyond, 1.0).map_or(1.0, |(share, _)| share);
                    farthest = farthest.max(beyond * (1.0 - back) + self.slide.skin);
                }
            });
            if farthest == 0.0 {
                return Some(position);
            }
            position += way * farthest;
        }
        None
    }
}

fn keep_smallest<T: PartialOrd>(smallest: &mut Option<T>, candidate: T) {
    if smallest.as_ref().is_none_or(|smallest| candidate < *smallest) {
        *smallest = Some(candidate);
    }
}
