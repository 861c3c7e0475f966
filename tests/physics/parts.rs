//! Parts: which one a report means, and changing one alone.

use std::f64::consts::PI;

use crate::kit::*;

/// Three blocks side by side, at -2, 0 and 2.
fn row() -> Shape {
    Shape::compound([-2.0, 0.0, 2.0].map(|x| Part::new(Shape::rect(1.0, 1.0)).at([x, 0.0])))
}

#[test]
fn contacts_and_hits_name_both_parts_awake_asleep_and_after_a_rewind() {
    for (kind, faller_is_first) in pairs([BodyKind::Static, BodyKind::Dynamic], [false, true]) {
        let (mut lab, _) = Lab::with_floor(Settings::default().events(true));
        let feet = [Part::new(Shape::circle(0.1)).at([0.0, 1.0]), Part::new(Shape::rect(0.5, 0.5))];
        let bodies = [Body::new(kind, row()).at([0.0, 0.5]), Body::dynamic(Shape::compound(feet)).at([2.0, 2.0])];
        let mut order = [0, 1];
        order.rotate_left(usize::from(faller_is_first));
        let ids = order.map(|row| lab.put(bodies[row].clone()));
        let wanted = order.map(|row| [2, 1][row]);
        let hits = lab.watch(3.0, |lab| {
            let snapshot = lab.snapshot();
            for _ in 0..2 {
                let mut between = lab.contacts().filter(|contact| [contact.a, contact.b] == ids);
                assert!(between.all(|contact| contact.parts == wanted), "{kind:?}");
                drop(between);
                lab.restore(&snapshot);
            }
            lab.events().hits.iter().find(|hit| [hit.a, hit.b] == ids).map(|hit| hit.parts)
        });
        assert_eq!(hits.into_iter().flatten().next(), Some(wanted));
        assert!(lab.get(ids[order[1]]).is_asleep());
        assert_eq!(
            reloaded(&lab)
                .contacts()
                .filter(|contact| [contact.a, contact.b] == ids && contact.parts == wanted)
                .count(),
            2
        );
    }
}

#[test]
fn queries_name_the_part() {
    let mut lab = Lab::new(weightless());
    let bend = Shape::polygon([[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]]);
    let nested = Shape::compound([Part::new(row()), Part::new(bend).at([5.0, 0.0])]);
    let (id, all) = (lab.put(Body::fixed(nested)), QueryFilter::default());
    let parts = |numbers: &[u32]| Vec::from_iter(numbers.iter().map(|&part| PartId::new(id, part)));
    assert_eq!(lab.get(id).parts().map(PartRef::id).collect::<Vec<_>>(), parts(&[0, 1, 2, 3]));
    assert_eq!(lab.parts_at([2.0, 0.0], all), Ok(parts(&[2])));
    assert_eq!(lab.parts_in_box([-0.1, 0.0], [9.0, 9.0], all), Ok(parts(&[1, 2, 3])));
    assert_eq!(lab.bodies_in_box([-0.1, 0.0], [9.0, 9.0], all), Ok(vec![id]));
    let disc = Shape::circle(0.6);
    assert_eq!(lab.parts_overlapping(&disc, [-1.0, 0.0], 0.0, all), Ok(parts(&[0, 1])));
    assert_eq!(lab.cast_ray(&Ray::new([6.5, 5.0], [0.0, -9.0])).unwrap().unwrap().part, 3);
    assert_eq!(lab.cast_shape(&disc, [0.0, 5.0], 0.0, [0.0, -9.0], all).unwrap().unwrap().part, 1);
    assert_eq!(lab.closest_point([1.8, 3.0], 9.0, all).unwrap().unwrap().part, 2);
    let slid = lab.move_and_slide(&disc, [2.0, 2.0], [0.0, -3.0], &Slide::default()).unwrap();
    assert_eq!((slid.floor, slid.floor_part), (Some(id), 2));
    near!(lab.part(id, 3).unwrap().area(), 3.0, 1e-6);
}

#[test]
fn a_foot_sensor_is_told_from_a_head_sensor() {
    let (mut lab, floor) = Lab::with_floor(Settings::default().events(true));
    let player = lab.put(block(1.0, 2.0, [0.0, 2.0]).fixed_rotation(true));
    let sensor = |y| Part::new(Shape::circle(0.2)).at([0.0, y]).sensor(true);
    let [head, foot] = [1.0, -1.0].map(|y| lab.add_part(player, sensor(y)).unwrap());
    let entered = lab.watch(2.0, |lab| lab.events().parts_entered.clone()).concat();
    let standing = [PartId::new(player, foot), PartId::new(floor, 0)];
    assert_eq!((entered, lab.get(player).is_asleep()), (vec![standing], true));
    near!(lab.get(player).mass(), 2.0, 1e-6);

    // The body overlaps the floor all along, so only the parts' lists tell.
    lab.set_part(player, head, sensor(-0.9)).unwrap();
    lab.remove_part(player, foot).unwrap();
    lab.tick();
    let Events { entered, left, parts_entered, parts_left, .. } = lab.events();
    assert_eq!((entered.len(), left.len(), &parts_left[..]), (0, 0, &[standing][..]));
    assert_eq!(parts_entered[..], [[PartId::new(player, head), standing[1]]]);
}

#[test]
fn densities_decide_the_mass_and_its_centre() {
    let ends = [(-1.0, 1.0), (1.0, 3.0), (5.0, 0.0)]
        .map(|(x, density)| Part::new(Shape::circle(0.5)).at([x, 0.0]).density(density));
    let disc = PI / 4.0;
    let mut inheriting = ends.clone().map(|part| Part::new(Shape::compound([part])));
    inheriting[1] = Part::new(Shape::circle(0.5)).at([1.0, 0.0]);
    for (parts, mass) in pairs([ends, inheriting], [None, Some(8.0)]) {
        let (mut lab, mut body) = (Lab::new(weightless()), Body::dynamic(Shape::compound(parts)).density(3.0));
        body.mass = mass;
        let (id, mass) = (lab.put(body), mass.unwrap_or(4.0 * disc));
        // The second time round, the body has been rebuilt.
        for _ in 0..2 {
            near!(lab.get(id).mass(), mass, 1e-5);
            near!(lab.get(id).centre()[0], 0.5, 1e-9);
            near!(lab.get(id).inertia(), mass * (0.125 + 0.75), 1e-5);
            lab.edit(id).set_bullet(true).unwrap();
        }
    }
    let hollow = Body::dynamic(Shape::compound([Part::new(Shape::circle(1.0)).density(0.0)]));
    assert_eq!(World::default().add(hollow).unwrap_err().place(), "density");
}

#[test]
fn the_rest_of_a_spinning_body_moves_on_as_it_did_when_a_part_goes() {
    let mut lab = Lab::new(weightless());
    let id = lab.put(Body::dynamic(row()).at([3.0, 4.0]).angle(PI / 2.0).velocity([1.0, 0.0]).spin(2.0));
    lab.remove_part(id, 0).unwrap();
    near!(lab.at(id), dvec2(3.0, 4.0), 1e-9);
    near!(DVec2::from(lab.get(id).centre()), dvec2(3.0, 5.0), 1e-9);
    near!(lab.velocity(id), dvec2(-1.0, 0.0), 1e-6);
    near!(lab.get(id).mass(), 2.0, 1e-6);
}

#[test]
fn a_part_keeps_its_number_and_no_other_gets_it() {
    let mut lab = Lab::new(Settings::default());
    let id = lab.put(Body::fixed(row()));
    let rider = lab.put(block(0.5, 0.5, [2.0, 0.75]));
    lab.run(1.0);
    lab.remove_part(id, 2).unwrap();
    lab.remove_part(id, 0).unwrap();
    let mut copy = reloaded(&lab);
    assert_eq!(copy.add_part(id, Part::new(row()).at([0.0, 9.0])), Ok(3));
    assert!(copy.body(id).unwrap().parts().map(|part| part.id().part).eq([1, 3, 4, 5]));
    assert_eq!(copy.part(id, 2).unwrap_err().kind(), ErrorKind::StaleHandle);
    assert_eq!(lab.remove_part(id, 1).unwrap_err().place(), "part");
    assert_eq!(lab.set_part(id, 1, Part::new(row())).unwrap_err().place(), "shape");
    assert_eq!(lab.add_part(id, Part::new(Shape::circle(-1.0))).unwrap_err().place(), "shape.radius");
    lab.run(1.0);
    near!(lab.at(rider).y, 0.75 - G / 2.0, 0.1);
}

#[test]
fn one_part_is_edited_and_the_others_stay() {
    let (mut lab, _) = Lab::with_floor(Settings::default());
    let id = lab.put(Body::dynamic(row()).at([0.0, 0.5]).friction(0.3));
    lab.run(1.0);
    let definitions = |lab: &Lab| Vec::from_iter(lab.get(id).parts().map(PartRef::definition));
    let mut wanted = definitions(&lab);
    type Change = fn(Part) -> Part;
    let changes: [(Change, bool); 4] = [
        (|part| part.user_data(7), true),
        (|part| part.friction(0.9).material_id(2), false),
        (|part| part.mask(1).group(-3), false),
        (|part| part.density(2.0), false),
    ];
    for (change, sleeps_on) in changes {
        wanted[1] = change(wanted[1].clone());
        lab.set_part(id, 1, change(Part::new(Shape::rect(1.0, 1.0)))).unwrap();
        assert_eq!((definitions(&lab), lab.get(id).is_asleep()), (wanted.clone(), sleeps_on));
    }
    assert_eq!((lab.part(id, 1).unwrap().user_data(), lab.get(id).mass()), (7, 4.0));
}
