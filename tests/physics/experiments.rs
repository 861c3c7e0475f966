//! Fills, sources, sinks and drives in every model.

use std::f64::consts::TAU;

use crate::kit::*;

const EVERY_MODEL: [Model; 4] = [Model::Rigid, Model::Arcade, Model::Soft, Model::Grains];

fn settings(model: Model) -> Settings {
    Settings::default().model(model).stiffness(300.0).contact_damping(30.0).normal_stiffness(5e3).substeps(12)
}

fn grain() -> Body {
    ball(0.5, [0.0; 2]).density(1.3).friction(0.5).restitution(0.3)
}

#[test]
fn a_fill_leaves_out_what_is_taken_and_overlaps_nothing() {
    for shape in [Shape::circle(0.5), Shape::rect(0.9, 0.3), Shape::capsule(0.6, 0.1)] {
        let (mut lab, fill) =
            (Lab::new(weightless()), Fill::new(Body::dynamic(shape), [[-10.0; 2], [10.0; 2]]).scale([0.5, 1.0]));
        lab.put(wall(6.0, 6.0, [0.0; 2]).angle(0.4));
        assert_eq!(lab.fill(&fill.clone().count(1000)).unwrap_err().place(), "count");
        let (mut other, ids) = (lab.clone(), lab.fill(&fill).unwrap());
        assert!(ids.len() > 350 && ids.iter().all(|&id| lab.at(id).abs().max_element() < 9.8));
        let areas = || ids.iter().map(|&id| lab.get(id).area());
        near!(highest(areas()) / lowest(areas()), 4.0, 0.2);
        other.fill(&fill.seed(1)).unwrap();
        assert_ne!(other.hash(), lab.hash());
        assert_eq!(lab.tick().max_overlap, 0.0);
    }
}

/// Grains that fall on a shaking shelf, and off it into a sink.
fn fountain(model: Model) -> Lab {
    let mut lab = Lab::new(settings(model));
    let shelf = lab.put(Body::kinematic(Shape::rect(6.0, 1.0)).angle(0.3));
    lab.set_drive(shelf, Some(Drive::oscillation([0.2, 0.1, 0.05], 1.3, 0.4))).unwrap();
    lab.add_source(Fill::new(grain(), [[-4.0, 4.0], [4.0, 9.0]]).scale([0.7, 1.0]).count(70), 8.1).unwrap();
    lab.add_sink([[-99.0, -99.0], [99.0, -4.0]]).unwrap();
    lab
}

#[test]
fn a_source_keeps_its_rate_and_every_body_is_accounted_for() {
    for model in EVERY_MODEL {
        let mut lab = fountain(model);
        let counts =
            lab.watch(12.0, |lab| [lab.sources()[0].poured, lab.sinks()[0].removed, lab.summary().count as u64]);
        assert!(counts.iter().all(|[poured, removed, left]| *poured == removed + left), "{model}");
        assert_eq!([counts[299][0], counts[719][0]], [40, 70], "{model}");
        let sink = lab.sinks()[0];
        at_least!(sink.removed, 40, "{model}");
        near!(sink.mass / sink.removed as f64, 1.3 * TAU / 8.0 * 0.73, 0.08, "{model}");
    }
}

#[test]
fn a_choked_source_waits_and_makes_nothing_up() {
    let mut lab = Lab::new(weightless());
    lab.add_source(Fill::new(grain(), [[0.0; 2], [1.2; 2]]), 30.0).unwrap();
    lab.run(2.0);
    assert_eq!(lab.sources()[0].poured, 1);
    lab.add_sink([[0.0; 2], [1.2; 2]]).unwrap();
    lab.run(1.0);
    near!(lab.sources()[0].poured as f64, 32.0, 1.0);
}

#[test]
fn an_experiment_goes_on_from_a_file_a_snapshot_and_in_a_set() {
    for model in EVERY_MODEL {
        let mut lab = fountain(model);
        lab.run(3.05);
        let (mut copy, snapshot, mut set) = (reloaded(&lab), lab.snapshot(), Worlds::repeat(&lab, 3).unwrap());
        lab.run(2.0);
        let hash = lab.hash();
        lab.restore(&snapshot);
        lab.run(2.0);
        (0..120).for_each(|_| _ = copy.step().unwrap());
        set.step_many(120).unwrap();
        for world in [&*lab, &copy, &set.as_slice()[2]] {
            assert_eq!(
                (world.hash(), world.sources(), world.sinks(), world.time()),
                (hash, lab.sources(), lab.sinks(), lab.time())
            );
        }
    }
}

#[test]
fn walls_follow_their_drives_at_any_step() {
    for model in EVERY_MODEL {
        let (mut lab, mut dice) = (Lab::new(settings(model)), Dice(1));
        let [shaken, once, looped] = [0; 3].map(|_| lab.put(Body::kinematic(Shape::rect(1.0, 1.0)).at([5.0, 0.0])));
        let poses = [[0.5, 1.0, 2.0, 0.0], [1.5, 3.0, 2.0, 4.0], [2.5, 1.0, 2.0, 0.0]];
        lab.set_drive(shaken, Some(Drive::oscillation([0.0, 0.3, 0.1], 2.0, 0.0))).unwrap();
        lab.set_drive(once, Some(Drive::path(poses, false))).unwrap();
        lab.set_drive(looped, Some(Drive::path(poses, true))).unwrap();
        while lab.time() < 6.0 {
            let settings = lab.settings().clone().dt(dice.between(0.01, 0.02));
            lab.set_settings(settings).unwrap();
            lab.tick();
            let (time, tooth) = (lab.time(), |time: f64| (1.0 - (time - 1.5).abs()).max(0.0));
            near!(lab.at(shaken), dvec2(5.0, 0.3 * (2.0 * TAU * time).sin()), 1e-4, "{model}");
            near!(lab.at(once), dvec2(1.0 + 2.0 * tooth(time), 2.0), 1e-4, "{model}");
            near!(lab.state(looped).angle, 4.0 * tooth((time - 0.5) % 2.0 + 0.5), 1e-4, "{model}");
        }
        lab.remove(once).unwrap();
        assert!(lab.drives().map(|(id, _)| id).eq([shaken, looped]));
    }
}

#[test]
fn a_lid_holds_its_pressure() {
    for (model, mass) in pairs([Model::Rigid, Model::Soft, Model::Grains], [0.5, 50.0]) {
        let mut lab = Lab::new(settings(model).gravity([0.0; 2]).wrap_x([0.0, 12.0]).sleep(false));
        let floor = lab.put(wall(11.99, 1.0, [6.0, -0.5]));
        lab.fill(&Fill::new(grain().linear_damping(2.0), [[0.0; 2], [12.0, 6.0]]).scale([0.8, 1.0])).unwrap();
        let (kind, drive) = match model {
            Model::Rigid => (BodyKind::Dynamic, Drive::force([0.0, -200.0], 0.0)),
            _ => (BodyKind::Kinematic, Drive::press([0.0, -200.0], mass)),
        };
        let lid =
            lab.put(Body::new(kind, Shape::rect(11.99, 1.0)).at([6.0, 6.6]).mass(mass.max(5.0)).fixed_rotation(true));
        lab.set_drive(lid, Some(drive)).unwrap();
        lab.run(15.0);
        let loads = lab.watch(2.0, |lab| lab.load_on(floor).y);
        near!(loads.iter().sum::<f64>() / 120.0, -200.0, 4.0, "{model}, {mass} kg");
        at_most!(lab.velocity(lid).y.abs(), 0.05, "{model}, {mass} kg");
        // The forces from outside times the distance between them, but for the overlaps.
        let (summary, height) = (lab.summary(), lab.at(lid).y - if kind == BodyKind::Dynamic { 0.0 } else { 0.5 });
        near!(summary.stress[1] * summary.area / height, -200.0, 12.0, "{model}, {mass} kg");
    }
}
