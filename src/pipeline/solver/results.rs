//! What the last pass's contacts did.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::{DVec2, Vec2};

use crate::BodyId;
use crate::geometry::{Placed, nearest};
use crate::pipeline::colouring::Plan;
use crate::pipeline::narrowphase::{self, ContactList};
use crate::pipeline::room::make_room;
use crate::pipeline::{Deepest, Overlap};
use crate::profile::zone;
use crate::simd::{BATCH, Column, prefetch, set_bits};
use crate::store::{Flags, Store, Wrap};
use crate::tasks::{FEW_WORDS, Scheduler, ranges};
use crate::tuning::TOUCH_SLOPS;

/// A point at which two bodies touch, or nearly do. Two faces that lie on each other make two.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The body with the lower index.
    pub a: BodyId,
    /// The other.
    pub b: BodyId,
    /// The numbers of the [parts](crate::World::part) of `a` and of `b` that meet here.
    pub parts: [u32; 2],
    /// Midway between the surfaces.
    pub point: [f64; 2],
    /// A unit vector from `a` to `b`.
    pub normal: [f64; 2],
    /// The overlap when the contact was found, at the start of the step; zero if there was still a gap. For two
    /// moving balls of the soft or the grains model, it and the normal are as the balls lie now.
    #[doc(alias = "penetration")]
    pub depth: f64,
    /// The same with its sign: the gap between the surfaces, negative where they overlap.
    #[doc(alias = "gap")]
    pub separation: f64,
    /// Whether it bore a force in the step, or has no gap. The others are only near.
    pub touching: bool,
    /// On `b`, in newtons, friction included, as the mean over the step. `a` feels the opposite.
    pub force: [f64; 2],
    /// The solver's colour. Contacts of one colour that lie near each other are solved side by side, in vector lanes.
    /// It is an aid to debugging: which contact gets which colour may change between versions.
    pub colour: u32,
}

/// A contact that touched, and its impulses: along the normal at each point, and along the tangent.
#[derive(Clone, Copy)]
pub(crate) struct SolvedContact {
    pub contact: narrowphase::Contact,
    /// Slots that tell the parts of its `a` and `b`.
    pub colliders: [u32; 2],
    pub impulses: [f32; 3],
    pub colour: u32,
}

impl SolvedContact {
    fn separation(self, point: usize) -> f32 {
        [self.contact.separation, self.contact.second_separation][point]
    }

    /// The points that bore a load, or lie within the slop.
    pub fn points(self) -> impl Iterator<Item = usize> {
        (0..if self.contact.kind().has_two_points() { 2 } else { 1 })
            .filter(move |&point| self.impulses[point] != 0.0 || self.separation(point) <= self.contact.slop)
    }
}

/// A copy of the contacts that touched, by region.
#[derive(Clone, Default)]
pub(crate) struct Touches(Vec<Vec<PackedContact>>);

/// A [`SolvedContact`] without its alignment, which would take half as much room again.
#[derive(Clone, Copy)]
struct PackedContact([u32; 16], [u32; 2], [f32; 3], u32);

/// What each batch of a region's plan did.
#[derive(Clone, Default)]
pub(crate) struct Outcomes {
    /// Summed over the pass. There may be more than there are batches.
    pub impulses: Vec<Totals>,
    /// A bit for each lane that touched.
    pub touching: Vec<u32>,
}

/// Along the normal at the first point, along the tangent, and along the normal at a second point if there is one.
pub(crate) type Totals = [Column; 3];

impl Outcomes {
    /// How many pairs touched.
    pub fn touches(&self) -> usize {
        self.touching.iter().map(|lanes| lanes.count_ones() as usize).sum::<usize>()
    }

    /// Makes room for a plan, with no lane touching yet.
    pub fn reset(&mut self, plan: &Plan) {
        make_room(&mut self.impulses, plan.batches.len());
        self.touching.clear();
        self.touching.resize(plan.batches.len(), 0);
    }
}

/// The contacts that a model keeps by itself, in batches.
pub(crate) trait OwnContacts: Sync {
    fn batches(&self, region: usize) -> usize;
    /// A bit for each lane that touched.
    fn touching(&self, region: usize, batch: usize) -> u32;
    fn contact(&self, store: &Store, wrap: Wrap, region: usize, batch: usize, lane: usize) -> SolvedContact;
    /// How many pairs of a region touched, and how many colours it had.
    fn counts(&self, region: usize) -> [usize; 2];
    fn deepest(&self, region: usize) -> Deepest;
}

/// The output of the narrowphase, the colouring and the solver in the last pass, by region.
#[derive(Default)]
pub(crate) struct Solved {
    pub contacts: Vec<ContactList>,
    pub plans: Vec<Plan>,
    pub outcomes: Vec<Outcomes>,
    /// The joints that bore more than their strength.
    pub overloaded: Vec<u32>,
    /// Seconds over which the outcomes were summed; zero when they are out of date.
    pub elapsed: f32,
    /// What is read in place of the rest, from a restore until the next pass.
    pub restored: Option<Arc<Touches>>,
}

/// All that is needed to read it.
#[derive(Clone, Copy)]
pub(crate) struct Results<'a> {
    pub store: &'a Store,
    pub wrap: Wrap,
    pub solved: &'a Solved,
    pub own: Option<&'a dyn OwnContacts>,
}

impl Results<'_> {
    /// The contacts that touched, unless a body has since gone or fallen asleep.
    pub fn touches(self) -> impl Iterator<Item = SolvedContact> {
        self.touches_in(|_| true)
    }

    pub fn touches_in(self, wanted: impl Fn(usize) -> bool) -> impl Iterator<Item = SolvedContact> {
        (0..self.regions()).filter(move |&region| wanted(region)).flat_map(move |region| self.touches_of(region))
    }

    /// None while the outcomes are out of date.
    pub fn regions(self) -> usize {
        let Solved { outcomes, elapsed, restored, .. } = self.solved;
        if *elapsed > 0.0 { restored.as_ref().map_or(outcomes.len(), |touches| touches.0.len()) } else { 0 }
    }

    /// Those of one region, while the outcomes are up to date.
    pub fn touches_of(self, region: usize) -> impl Iterator<Item = SolvedContact> {
        let is_live = move |slot: u32| self.store.flags(slot as usize).has(Flags::LIVE);
        let restored = self.solved.restored.iter().flat_map(move |touches| &touches.0[region]);
        let restored = restored.map(|&PackedContact(bits, colliders, impulses, colour)| SolvedContact {
            contact: bytemuck::cast(bits),
            colliders,
            impulses,
            colour,
        });
        let solved = self.solved.restored.is_none().then(|| self.all_touches_of(region)).into_iter().flatten();
        solved.chain(restored).filter(move |touch| is_live(touch.contact.a) && is_live(touch.contact.b))
    }

    /// Copies all that can be read, into the memory of `saved`.
    pub fn save(self, saved: &mut Arc<Touches>) {
        if let Some(restored) = &self.solved.restored {
            return saved.clone_from(restored);
        }
        let Touches(regions) = Arc::make_mut(saved);
        regions.resize_with(self.regions(), Vec::new);
        for (region, packed) in regions.iter_mut().enumerate() {
            packed.clear();
            packed.reserve(self.solved.outcomes[region].touches() + self.own.map_or(0, |own| own.counts(region)[0]));
            self.touches_of(region).for_each(|SolvedContact { contact, colliders, impulses, colour }| {
                packed.push(PackedContact(bytemuck::cast(contact), colliders, impulses, colour));
            });
        }
    }

    /// The same within a pass, when no body can have gone.
    pub fn all_touches_of(self, region: usize) -> impl Iterator<Item = SolvedContact> {
        self.own_touches(region).chain(self.planned_touches(region))
    }

    /// Of a pass that has just ended: those that are not the model's [own](OwnContacts).
    pub fn listed_touches(self) -> impl Iterator<Item = SolvedContact> {
        (0..self.regions()).flat_map(move |region| self.planned_touches(region))
    }

    fn own_touches(self, region: usize) -> impl Iterator<Item = SolvedContact> {
        self.own.into_iter().flat_map(move |own| {
            (0..own.batches(region)).flat_map(move |batch| {
                set_bits(own.touching(region, batch))
                    .map(move |lane| own.contact(self.store, self.wrap, region, batch, lane))
            })
        })
    }

    fn planned_touches(self, region: usize) -> impl Iterator<Item = SolvedContact> {
        let Solved { contacts, plans, outcomes, .. } = self.solved;
        let (records, outcomes) = (contacts[region].records(), &outcomes[region]);
        // Batches take them out of order.
        if 2 * outcomes.touches() > records.len() {
            prefetch(records);
        }
        let batches = plans[region].batches.iter().zip(&outcomes.impulses).zip(&outcomes.touching);
        batches.flat_map(move |((batch, [first, tangent, second]), &touching)| {
            set_bits(touching).map(move |lane| SolvedContact {
                contact: records[batch.members[lane] as usize],
                colliders: contacts[region].colliders(batch.members[lane] as usize),
                impulses: [
                    first.0[lane],
                    if batch.kind.has_two_points() { second.0[lane] } else { 0.0 },
                    tangent.0[lane],
                ],
                colour: u32::from(batch.kind.0) * (BATCH as u32 + 1) + u32::from(batch.colour),
            })
        })
    }

    /// How many pairs touched, and the most colours that any region needed.
    pub fn counts(self, scheduler: &Scheduler) -> [usize; 2] {
        let (Solved { plans, outcomes, .. }, [touching, colours]) = (self.solved, [0; 2].map(AtomicUsize::new));
        scheduler.run(zone!("count contacts"), ranges(outcomes.len(), FEW_WORDS), |_, regions| {
            let [some, most] = regions.fold([0; 2], |[touching, colours], region| {
                let own = self.own.map_or([0; 2], |own| own.counts(region));
                [touching + outcomes[region].touches() + own[0], colours.max(plans[region].colours + own[1])]
            });
            touching.fetch_add(some, Relaxed);
            colours.fetch_max(most, Relaxed);
        });
        [touching, colours].map(AtomicUsize::into_inner)
    }

    /// The deepest overlap that the pass began with.
    pub fn deepest(self) -> Overlap {
        let own = |region: usize| self.own.map(|own| own.deepest(region));
        let all = self.solved.plans.iter().enumerate().flat_map(|(region, plan)| [Some(plan.deepest), own(region)]);
        let deepest =
            all.flatten().fold(Deepest::default(), |best, next| if next.depth > best.depth { next } else { best });
        Overlap::new(deepest.depth, deepest.roots.map(|root| self.store.catalog.collider[root as usize].body))
    }

    pub fn points_of(self, touch: SolvedContact) -> impl Iterator<Item = Contact> {
        let (contact, colour) = (touch.contact, touch.colour);
        let [a, b] = [contact.a, contact.b].map(|slot| self.store.body_at(slot as usize));
        let (sign, parts) = (if a < b { 1.0 } else { -1.0 }, self.parts(touch, a < b));
        touch.points().map(move |point| {
            let separation = touch.separation(point);
            Contact {
                a: a.min(b),
                b: a.max(b),
                parts,
                point: (self.store.centre(contact.b as usize) + contact.arm(1, point).as_dvec2()).into(),
                normal: (contact.normal.as_dvec2() * sign).into(),
                depth: f64::from(-separation).max(0.0) + 0.0,
                separation: separation.into(),
                touching: touch.impulses[point] != 0.0 || separation <= contact.slop * TOUCH_SLOPS,
                force: (self.force(touch, point) * sign).into(),
                colour,
            }
        })
    }

    /// Of the contact's `a` and `b`, or else the other way round.
    pub fn parts(self, touch: SolvedContact, in_order: bool) -> [u32; 2] {
        let [a, b] = touch.colliders.map(|slot| self.store.part_number(slot as usize));
        if in_order { [a, b] } else { [b, a] }
    }

    /// On the contact's `b`, as the mean over the pass.
    pub fn force(self, SolvedContact { contact, impulses, .. }: SolvedContact, point: usize) -> DVec2 {
        let load = impulses[0] + impulses[1];
        let share = if load != 0.0 { impulses[point] / load } else { f32::from(point == 0) };
        let impulse: Vec2 = contact.normal * impulses[point] + contact.normal.perp() * (impulses[2] * share);
        impulse.as_dvec2() / f64::from(self.solved.elapsed)
    }

    /// From a body's centre of mass to where a contact's force acts on it: `end` 0 is `a`.
    ///
    /// A speculative contact's point lies out in its gap, but the force comes once that has closed. How much of the
    /// gap the point's arm includes depends on when the narrowphase looked, so the body's own surface decides.
    pub fn lever_arm(self, touch: SolvedContact, end: usize, point: usize) -> DVec2 {
        let (contact, store) = (touch.contact, self.store);
        let (root, arm) = ([contact.a, contact.b][end] as usize, contact.arm(end, point).as_dvec2());
        // Both points share the first one's place along the normal.
        let mut excess = touch.separation(0).max(touch.separation(point)).max(0.0) / 2.0;
        if excess > contact.slop / 10.0 {
            let tip = Placed::circle(store.centre(root) + arm, 0.0);
            let solid = store.colliders(root).filter(|&slot| !store.flags(slot).has(Flags::SENSOR));
            excess = solid.map(|slot| nearest(&store.placed(slot), &tip).separation).fold(excess, f32::min).max(0.0);
        }
        arm - (contact.normal * if end == 0 { excess } else { -excess }).as_dvec2()
    }
}
