//! Queries against brute force, on worlds with awake, sleeping, static and just-added bodies.

use crate::brute::Blob;
use crate::kit::*;

/// Answers within this many metres of a touch may go either way.
const DOUBT: f64 = 1e-4;
const HALF: f64 = 12.0;

fn any_shape(dice: &mut Dice) -> Shape {
    let size = dice.between(0.2, 0.7);
    match dice.below(10) {
        kind @ 0..5 => shapes(size)[kind].1.clone(),
        5 => Shape::capsule(2.0 * size, 0.2),
        6 => Shape::segment(dice.point(1.0), dice.point(1.0)),
        7 => Shape::chain([0; 4].map(|_| dice.point(1.0)), false),
        8 => Shape::polygon([[0.0, 0.0], [1.0, 0.0], [0.3, 0.3], [0.0, size + 0.5]]),
        _ => Shape::polygon([[0.0, 0.0], [1.0, 0.1], [size, 0.6]]),
    }
}

struct Survey {
    lab: Lab,
    dice: Dice,
    origin: DVec2,
    /// Every piece, and its copies beyond wrapped edges.
    pieces: Vec<(BodyId, Filter, bool, Blob)>,
}

impl Survey {
    fn all() -> [Self; 3] {
        [Self::new(1, DVec2::ZERO, false), Self::new(2, dvec2(1e5, -3e4), false), Self::new(3, DVec2::ZERO, true)]
    }

    fn new(seed: u64, origin: DVec2, wraps: bool) -> Self {
        let settings = Settings::default().gravity([0.0, 0.0]);
        let settings = if wraps { settings.wrap_x([-HALF, HALF]).wrap_y([-HALF, HALF]) } else { settings };
        let (mut lab, mut dice) = (Lab::new(settings), Dice(seed));
        for number in 0..150 {
            let (shape, at) = (any_shape(&mut dice), origin + DVec2::from(dice.point(HALF)));
            let line = matches!(shape, Shape::Segment { .. } | Shape::Chain { .. });
            let body = match number % 3 {
                0 => Body::kinematic(shape).velocity(dice.point(1.0)).spin(1.0),
                1 if !line => Body::dynamic(shape),
                _ => Body::fixed(shape),
            };
            let filter = Filter::new(1 << dice.below(3), 8 << dice.below(2));
            let id = lab.put(body.at(at.into()).angle(dice.between(0.0, 6.0)).filter(filter).sensor(number % 7 == 0));
            match number {
                120 => lab.run(1.0),
                _ if number % 11 == 0 => lab.remove(id).unwrap(),
                _ => {}
            }
        }
        assert!(lab.bodies().any(|id| lab.get(id).is_asleep()));
        let laps = if wraps { -2..=2 } else { 0..=0 };
        let shifts = pairs(laps.clone(), laps).into_iter().map(|(x, y)| dvec2(x.into(), y.into()) * 2.0 * HALF);
        let pieces = lab.bodies().flat_map(|id| lab.get(id).pieces().map(move |piece| (id, piece)));
        let pieces = pairs(pieces, shifts).into_iter();
        let pieces =
            pieces.map(|((id, piece), shift)| (id, piece.filter(), piece.is_sensor(), Blob::of(piece).moved(shift)));
        Self { pieces: pieces.collect(), lab, dice, origin }
    }

    fn place(&mut self) -> DVec2 {
        self.origin + DVec2::from(self.dice.point(HALF + 2.0))
    }

    fn filter(&mut self) -> QueryFilter {
        let (filter, id) = (QueryFilter::default(), self.pieces[self.dice.below(self.pieces.len())].0);
        [filter, filter.sensors(true), filter.mask(5), filter.category(8), filter.ignore(id)][self.dice.below(5)]
    }

    /// A random shape with its pose, and its pieces there.
    fn figure(&mut self) -> (Shape, [f64; 2], f64, Vec<Blob>) {
        let (shape, at, angle) = (any_shape(&mut self.dice), self.place().into(), self.dice.between(0.0, 6.0));
        let mut scratch = Lab::new(awake());
        let id = scratch.put(Body::fixed(shape.clone()).at(at).angle(angle));
        (shape, at, angle, scratch.get(id).pieces().map(Blob::of).collect())
    }

    /// The pieces that pass a filter, without those too far from `from` to matter.
    fn seen(&self, filter: QueryFilter, from: DVec2, range: f64) -> impl Iterator<Item = (BodyId, &Blob)> {
        let passes = move |(id, own, sensor, blob): &&(BodyId, Filter, bool, Blob)| {
            own.category & filter.mask != 0
                && own.mask & filter.category != 0
                && (filter.sensors || !sensor)
                && filter.ignore != Some(*id)
                && blob.corners[0].distance(from) < range + 7.0
        };
        self.pieces.iter().filter(passes).map(|(id, .., blob)| (*id, blob))
    }

    fn check_overlaps(&self, found: &[BodyId], blobs: &[Blob], filter: QueryFilter) {
        assert!(found.is_sorted_by(|a, b| a < b));
        let within = |margin: f64| -> Vec<_> {
            let near = |(_, piece): &(BodyId, &Blob)| blobs.iter().any(|blob| blob.distance(piece) <= margin);
            self.seen(filter, blobs[0].corners[0], 6.0).filter(near).map(|(id, _)| id).collect()
        };
        let (sure, possible) = (within(0.0), within(DOUBT));
        assert!(
            sure.iter().all(|id| found.contains(id)) && found.iter().all(|id| possible.contains(id)),
            "{found:?} for {sure:?}"
        );
    }

    fn check_neighbours(&self, found: &[Neighbour], point: DVec2, range: f64, filter: QueryFilter) {
        assert!(found.is_sorted_by(|a, b| (a.distance, a.body) < (b.distance, b.body)));
        let pieces = Vec::from_iter(self.seen(filter, point, range.min(6.0 * HALF)));
        for body in self.lab.bodies() {
            let own = || pieces.iter().filter(|(id, _)| *id == body);
            let distance =
                |from| lowest(own().map(|(_, piece)| Blob::point(from).distance(piece)).chain([f64::INFINITY]));
            match Vec::from_iter(found.iter().filter(|one| one.body == body))[..] {
                [] => assert!(distance(point) >= range - DOUBT && distance(point) > 0.0),
                [one] => {
                    at_most!(one.distance, range);
                    near!(one.distance, distance(point), DOUBT);
                    near!(point.distance(one.point.into()), one.distance, DOUBT);
                    at_most!(distance(one.point.into()), DOUBT);
                }
                _ => panic!("{body:?} is listed twice"),
            }
        }
    }

    fn check_cast(&self, hit: Option<CastHit>, blobs: &[Blob], travel: DVec2, filter: QueryFilter, unseen: &[BodyId]) {
        let pieces: Vec<_> =
            self.seen(filter, blobs[0].corners[0], travel.length()).filter(|(id, _)| !unseen.contains(id)).collect();
        let first = |margin| {
            let shares =
                pairs(blobs, &pieces).into_iter().filter_map(|(blob, (_, piece))| blob.reaches(piece, travel, margin));
            lowest(shares.chain([2.0]))
        };
        let (fraction, slack) = (hit.map_or(2.0, |hit| hit.fraction), DOUBT / travel.length());
        at_least!(fraction, first(DOUBT) - slack);
        at_most!(fraction, first(1e-7) + 10.0 * slack);
        let Some(hit) = hit.filter(|hit| hit.fraction > 0.0) else { return };
        let (point, normal) = (DVec2::from(hit.point), DVec2::from(hit.normal));
        let distance = |point| {
            lowest(pieces.iter().filter(|(id, _)| *id == hit.body).map(|(_, piece)| Blob::point(point).distance(piece)))
        };
        at_most!(distance(point), 10.0 * DOUBT);
        at_most!(normal.dot(travel), 0.0);
        near!(normal.length(), 1.0, 1e-5);
        // The normal is that of a line which has a whole piece behind it.
        let height =
            |piece: &Blob| highest(piece.corners.iter().map(|&corner| (corner - point).dot(normal))) + piece.radius;
        at_most!(lowest(pieces.iter().filter(|(id, _)| *id == hit.body).map(|(_, piece)| height(piece).abs())), 0.005);
    }
}

#[test]
fn points_boxes_and_shapes_agree_with_brute_force() {
    for mut survey in Survey::all() {
        let mut counts = [0; 3];
        for _ in 0..400 {
            let (point, filter, (shape, at, angle, blobs)) = (survey.place(), survey.filter(), survey.figure());
            let far = point + DVec2::from(survey.dice.point(4.0)).abs();
            let corners = vec![point, dvec2(far.x, point.y), far, dvec2(point.x, far.y)];
            let answers = [
                (survey.lab.bodies_at(point.into(), filter), vec![Blob::point(point)]),
                (survey.lab.bodies_in_box(point.into(), far.into(), filter), vec![Blob { corners, radius: 0.0 }]),
                (survey.lab.bodies_overlapping(&shape, at, angle, filter), blobs),
            ];
            for ((found, blobs), count) in answers.into_iter().zip(&mut counts) {
                let found = found.unwrap();
                survey.check_overlaps(&found, &blobs, filter);
                *count += found.len();
            }
        }
        assert!(counts.iter().all(|&count| count > 10), "{counts:?}");
    }
}

#[test]
fn rays_agree_with_brute_force_alone_and_in_batches() {
    for mut survey in Survey::all() {
        let mut ray = |number: usize| {
            let [x, y] = survey.dice.point(15.0);
            Ray::new(survey.place().into(), [[x, y], [x, y], [x, 0.0], [0.0, y]][number % 4]).filter(survey.filter())
        };
        let (rays, mut hits) = ((0..700).map(&mut ray).collect::<Vec<_>>(), vec![None; 700]);
        survey.lab.set_threads(Threads::Own(3)).unwrap();
        survey.lab.cast_rays(&rays, &mut hits).unwrap();
        assert!(hits.iter().flatten().count() > 200);
        for (ray, hit) in rays.iter().zip(hits) {
            assert_eq!(survey.lab.cast_ray(ray).unwrap(), hit);
            let around = survey.lab.bodies_at(ray.origin, ray.filter).unwrap();
            survey.check_cast(hit, &[Blob::point(ray.origin.into())], ray.travel.into(), ray.filter, &around);
        }
    }
}

#[test]
fn a_ray_lists_each_body_where_it_would_hit_that_body_alone() {
    for mut survey in Survey::all() {
        let mut later = 0;
        for _ in 0..150 {
            let ray = Ray::new(survey.place().into(), survey.dice.point(15.0)).filter(survey.filter());
            let hits = survey.lab.cast_ray_all(&ray).unwrap();
            assert_eq!(hits.first().copied(), survey.lab.cast_ray(&ray).unwrap());
            // Each is the first of what is left, and after the last there is nothing.
            let mut unseen = survey.lab.bodies_at(ray.origin, ray.filter).unwrap();
            for hit in hits.iter().copied().map(Some).chain([None]) {
                assert!(hit.is_none_or(|hit| !unseen.contains(&hit.body)));
                survey.check_cast(hit, &[Blob::point(ray.origin.into())], ray.travel.into(), ray.filter, &unseen);
                unseen.extend(hit.map(|hit| hit.body));
            }
            later += hits.len().saturating_sub(1);
        }
        assert!(later > 30, "{later}");
    }
}

#[test]
fn neighbours_and_closest_points_agree_with_brute_force() {
    let mut neighbours = Neighbours::default();
    for mut survey in Survey::all() {
        survey.lab.set_threads(Threads::Own(3)).unwrap();
        for (count, range) in [(300, 2.0), (200, 0.0), (20, f64::INFINITY), (0, 1.0)] {
            let (points, filter) = (Vec::from_iter((0..count).map(|_| survey.place().into())), survey.filter());
            survey.lab.find_neighbours(&points, range, filter, &mut neighbours).unwrap();
            assert!(neighbours.iter().eq((0..count).map(|row| neighbours.of(row))) && neighbours.of(count).is_empty());
            assert!(neighbours.iter().flatten().count() >= count / 100);
            for (&point, found) in points.iter().zip(neighbours.iter()) {
                assert_eq!(survey.lab.closest_point(point, range, filter).unwrap(), found.first().copied());
                survey.check_neighbours(found, point.into(), range, filter);
            }
        }
    }
}

#[test]
fn the_closest_point_can_be_at_the_far_end_of_the_world() {
    let (mut lab, filter) = (Lab::new(awake()), QueryFilter::default());
    assert_eq!(lab.closest_point([0.0, 0.0], f64::INFINITY, filter).unwrap(), None);
    let far = lab.put(wall(1.0, 1.0, [9e8, 9e8]));
    let closest = lab.closest_point([-9e8, -9e8], f64::INFINITY, filter).unwrap().unwrap();
    assert_eq!(closest.body, far);
    near!(closest.distance / 18e8, 2.0_f64.sqrt(), 1e-5);
}

#[test]
fn shape_casts_agree_with_brute_force() {
    for mut survey in Survey::all() {
        let mut late = 0;
        for _ in 0..400 {
            let ((shape, at, angle, blobs), travel, filter) =
                (survey.figure(), survey.dice.point(8.0), survey.filter());
            let hit = survey.lab.cast_shape(&shape, at, angle, travel, filter).unwrap();
            survey.check_cast(hit, &blobs, travel.into(), filter, &[]);
            late += usize::from(hit.is_some_and(|hit| hit.fraction > 0.0));
        }
        assert!(late > 50);
    }
}

#[test]
fn no_ray_slips_through_a_join() {
    let mut dice = Dice(5);
    let corners: Vec<_> = (0..40).map(|i| DVec2::from_angle(f64::from(i) * 0.157) * dice.between(9.0, 10.0)).collect();
    let mut lab = Lab::new(awake());
    lab.put(Body::fixed(Shape::chain(corners.iter().map(|&corner| corner.into()), true)));
    for (corner, _) in pairs(corners, 0..20) {
        let origin = DVec2::from(dice.point(2.0));
        let hit = lab.cast_ray(&Ray::new(origin.into(), ((corner - origin) * 2.0).into())).unwrap();
        near!(hit.expect("a leak").fraction, 0.5, 1e-5);
    }
}

#[test]
fn a_tie_goes_to_the_lower_handle_and_an_edit_shows_at_once() {
    let (mut lab, filter) = (Lab::new(weightless()), QueryFilter::default());
    let twins = [block(1.0, 1.0, [3.0, 0.0]).mask(2), wall(1.0, 1.0, [3.0, 0.0])].map(|body| lab.put(body));
    for round in 0..2 {
        assert_eq!(lab.cast_ray(&Ray::new([0.0, 0.0], [5.0, 0.0])).unwrap().unwrap().body, twins[0]);
        assert_eq!(
            lab.cast_shape(&Shape::circle(0.2), [0.0, 0.0], 0.0, [5.0, 0.0], filter).unwrap().unwrap().body,
            twins[0]
        );
        for at in [[40.0, 7.0], [3.0, 0.0]] {
            twins.into_iter().for_each(|id| lab.edit(id).set_pose(at, 0.0).unwrap());
            assert_eq!(lab.bodies_at(at, filter).unwrap(), twins, "round {round}");
        }
        assert_eq!(lab.bodies_in_box([3.49, 0.49], [1e9, 1e9], filter).unwrap(), twins);
        assert_eq!(lab.bodies_in_box([3.51, -1e9], [1e9, 1e9], filter).unwrap(), []);
        lab.tick();
    }
}

#[test]
fn bad_queries_name_the_place() {
    let (lab, filter, disc) = (Lab::new(awake().wrap_x([0.0, 1.0])), QueryFilter::default(), Shape::circle(0.1));
    let rays = [Ray::new([0.0; 2], [1.0; 2]), Ray::new([0.0; 2], [f64::NAN, 0.0])];
    let errors = [
        (lab.bodies_at([f64::NAN, 0.0], filter).err(), "point"),
        (lab.bodies_in_box([0.0, 1.0], [1.0, 0.0], filter).err(), "max"),
        (lab.bodies_overlapping(&Shape::circle(-1.0), [0.0; 2], 0.0, filter).err(), "shape.radius"),
        (lab.cast_shape(&disc, [0.0; 2], f64::INFINITY, [0.0; 2], filter).err(), "angle"),
        (lab.cast_ray(&Ray::new([0.0; 2], [1e6, 0.0])).err(), "travel"),
        (lab.cast_rays(&rays, &mut [None; 2]).err(), "rays[1].travel"),
        (lab.cast_ray_all(&rays[1]).err(), "travel"),
        (lab.closest_point([0.0; 2], f64::NAN, filter).err(), "range"),
        (lab.find_neighbours(&[], -1.0, filter, &mut Neighbours::default()).err(), "range"),
        (lab.find_neighbours(&[[0.0; 2], [1e99; 2]], 1.0, filter, &mut Neighbours::default()).err(), "points[1]"),
        (lab.cast_rays(&rays, &mut [None; 3]).err(), "hits"),
        (lab.move_and_slide(&disc, [0.0; 2], [0.0; 2], &Slide::default().up([0.0; 2])).err(), "up"),
    ];
    errors.into_iter().for_each(|(error, place)| assert_eq!(error.expect(place).place(), place));
}
