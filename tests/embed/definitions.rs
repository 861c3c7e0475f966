//! Reading bodies and worlds back, and adding many at once.

use jostle::{Body, ErrorKind, Joint, Part, Scene, Shape, World};

use crate::assert_refused;

#[test]
fn a_body_reads_back_as_it_was_given() {
    let bend = Shape::polygon([[0.0, 0.0], [2.1, 0.0], [2.1, 1.0], [1.0, 1.0], [1.0, 2.3], [0.0, 2.3]]);
    let parts = [
        Part::new(Shape::capsule(0.7, 0.1)).at([0.3, 0.0]).angle(0.2).user_data(4),
        Part::new(Shape::polygon([[0.0, 0.0], [0.1, 0.7], [0.3, 0.1]])).at([1.0, 1.0]).friction(0.1).density(3.3),
        Part::new(bend.clone()).sensor(true).group(-2).mask(6).surface_speed(0.4).material_id(9),
    ];
    let shapes = [
        Shape::circle(0.1),
        Shape::rect(1e-5, 123.456),
        Shape::polygon([[0.0, 0.0], [1.5, 0.25], [0.5, 1.0]]),
        Shape::segment([0.1, 0.2], [0.3, 0.7]),
        Shape::chain([[0.1, 0.2], [0.3, 0.7], [2.0, 0.1]], true),
        Shape::compound(parts),
        bend,
    ];
    let mut world = World::default();
    for shape in shapes {
        let plain = Body::kinematic(shape.clone()).at([0.1, -7.3]).angle(0.3).velocity([0.1, 0.2]).spin(-0.7);
        let odd = Body::dynamic(shape).friction(0.2).restitution(0.3).linear_damping(0.1).bullet(true).user_data(8);
        let odd = odd.centre([0.25, 0.0]).inertia(0.7).can_sleep(false).enabled(false).velocity([0.3, 0.0]).group(5);
        let is_line = matches!(odd.shape, Shape::Segment { .. } | Shape::Chain { .. });
        for body in [plain.one_way([0.0, 1.0]), if is_line { odd.mass(0.9) } else { odd.density(2.7) }] {
            let id = world.add(&body).unwrap();
            assert_eq!(world.body(id).unwrap().definition(), body);
            assert_eq!(World::from_bytes(&world.to_bytes()).unwrap().body(id).unwrap().definition(), body);
        }
    }
}

#[test]
fn a_new_world_and_its_scene_run_alike() {
    for builtin in Scene::builtins() {
        let (mut world, _) = Scene::builtin(builtin.name, Some(200)).unwrap().build().unwrap();
        let (mut copy, _) = Scene::from_json(world.to_scene().to_json()).unwrap().build().unwrap();
        for _ in 0..20 {
            [&mut world, &mut copy].into_iter().for_each(|world| _ = world.step().unwrap());
        }
        assert_eq!(copy.hash(), world.hash(), "{}", builtin.name);
    }
}

#[test]
fn a_scene_closes_up_over_what_was_removed() {
    let mut world = World::default();
    let ids = world.add_many((0..5).map(|x| Body::dynamic(Shape::circle(0.4)).at([x.into(), 0.0]))).unwrap();
    let hinges = [0, 2, 3].map(|row| world.join(ids[1], ids[row], Joint::revolute([row as f64, 0.0])).unwrap());
    world.remove(ids[0]).unwrap();
    // It takes the first index, before the joints that it couples.
    world.couple(hinges[2], hinges[1], Joint::gear(2.0)).unwrap();
    world.set_ignored(ids[4], ids[2], true).unwrap();
    let scene = Scene::from_json(world.to_scene().to_json()).unwrap();
    assert!(scene.joints().map(|(a, b, _)| [a, b]).eq([[0, 1], [0, 2], [1, 0]]));
    assert!(scene.ignored().eq([[1, 3]]));
    let (copy, ids) = scene.build().unwrap();
    assert!(copy.body(ids[3]).unwrap().ignored().eq([ids[1]]));
}

#[test]
fn many_bodies_come_from_any_iterator_and_a_refusal_leaves_no_trace() {
    let (mut world, ids) = Scene::builtin("sleepers", Some(100)).unwrap().build().unwrap();
    (0..90).for_each(|_| _ = world.step().unwrap());
    world.remove(ids[ids.len() / 2]).unwrap();
    let (before, mut twin) = (world.to_bytes(), world.clone());
    let stream = |last_radius: f64| {
        let (sender, receiver) = std::sync::mpsc::channel();
        let pair = Shape::compound([0.0, 1.0].map(|x| Part::new(Shape::polygon([[x, 0.0], [2.0, 0.0], [0.0, 1.0]]))));
        for x in 0..40 {
            sender.send(Body::fixed(pair.clone()).at([x.into(), 1.0]).inertia(1.0).surface_speed(1.0)).unwrap();
        }
        sender.send(Body::dynamic(Shape::circle(last_radius))).unwrap();
        receiver
    };
    assert_refused(world.add_many(stream(-1.0)), ErrorKind::Invalid, "bodies[40].shape.radius");
    assert!(world.to_bytes() == before);
    assert_eq!(world.add_many(stream(1.0)), twin.add_many(stream(1.0)));
    [&mut world, &mut twin].into_iter().for_each(|world| _ = world.step().unwrap());
    assert!(world.to_bytes() == twin.to_bytes());
}
