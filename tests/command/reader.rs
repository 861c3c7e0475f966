//! Reading and writing scene files.

use std::io::{self, Read};

use jostle::{
    Body, BodyKind, Drive, Error, ErrorKind, Fill, Filter, Joint, Motor, PairMaterial, Part, Scene, Settings, Shape,
    Spring,
};

use crate::EVERY_KEY;
use crate::sandbox::{Sandbox, assert_exit};

fn refusal(text: impl AsRef<[u8]>) -> Error {
    Scene::from_json(text).and_then(Scene::build).map(drop).unwrap_err()
}

#[test]
fn each_key_reaches_its_field() {
    let world =
        Settings::default().gravity([0.5, -9.81]).dt(0.01).substeps(3).sleep(false).stiffness(2.0).exponent(3.0);
    let world = world.contact_damping(0.5).static_friction_speed(0.02).events(true).hit_speed(2.0);
    let world = world.pair_material(PairMaterial::new(3, 7).friction(0.2).restitution(0.1).rolling_resistance(0.3));
    let world =
        world.normal_stiffness(700.0).tangent_stiffness(200.0).youngs_modulus(9e3).poisson_ratio(0.25).cohesion(0.125);
    let mut scene = Scene::new(world.wrap_x([-100.0, 100.0]).wrap_y([-200.0, 200.0]));
    scene.add(Body::fixed(Shape::rect(40.0, 2.0)).at([0.0, -1.0]).one_way([0.0, 1.0]));
    let ball =
        Body::new(BodyKind::Dynamic, Shape::circle(0.5)).at([1.0, 2.0]).angle(0.3).velocity([4.0, 5.0]).spin(6.0);
    let ball = ball.density(7.0).mass(8.0).friction(0.1).restitution(0.2).rolling_resistance(0.05);
    let ball = ball.filter(Filter::new(2, 1 << 63 | 1)).fixed_rotation(true).gravity_scale(0.9).linear_damping(0.01);
    let ball = ball.surface_speed(-2.0).material_id(3).group(-4).centre([0.1, 0.0]).inertia(0.5);
    let ball = ball.enabled(false).can_sleep(false).asleep(true);
    scene.add(ball.angular_damping(0.02).bullet(true).sensor(true).user_data(u64::MAX));
    scene.add(Body::dynamic(Shape::polygon([[0.0, 0.0], [2.0, 0.0], [1.0, 0.5], [1.0, 2.0]])).at([4.0, 1.0]));
    scene.add(Body::dynamic(Shape::capsule(1.0, 0.25)).at([-3.0, 1.0]));
    scene.add(Body::kinematic(Shape::segment([-9.0, 3.0], [-7.0, 4.0])));
    scene.add(Body::fixed(Shape::chain([[10.0, 1.0], [12.0, 1.0], [11.0, 3.0]], true)));
    let part = Part::new(Shape::circle(0.4)).at([0.5, 0.0]).angle(1.0).friction(0.3).restitution(0.4);
    let part = part.rolling_resistance(0.01).category(4).mask(5).sensor(false);
    let part = part.surface_speed(1.0).material_id(7).group(2).density(3.0).user_data(9);
    scene.ignore(2, 3);
    scene.add(Body::dynamic(Shape::compound([part])).at([-6.0, 8.0]));
    let limits = [-1.0, 1.0];
    scene.join(0, 2, Joint::revolute([4.0, 1.0]).limits(limits).motor(Motor::new(1.0, 20.0)).collide(true));
    scene.join(0, 1, Joint::distance_of([0.0; 2], [1.0, 2.0], 2.0).limits([1.0, 3.0]).spring(Spring::new(2.0, 0.5)));
    scene.join(0, 3, Joint::prismatic([-3.0, 1.0], [1.0, 0.0]).limits(limits).motor(Motor::new(1.0, 2.0)));
    scene.join(1, 2, Joint::weld([2.0, 2.0]));
    let wheel = Joint::wheel([-6.0, 8.0], [0.0, 1.0], Spring::new(4.0, 0.7));
    scene.join(4, 6, wheel.limits(limits).motor(Motor::new(3.0, 4.0)));
    let servo = Joint::revolute([0.0; 2]).local_anchors([[1.0, 0.0], [0.0, 2.0]]).reference_angle(0.5);
    scene.join(4, 1, servo.spring(Spring::new(3.0, 1.0).target(0.25)).break_force(900.0).break_torque(80.0));
    scene.join(0, 6, Joint::target_at([-6.0, 8.0], [-5.0, 8.0], Spring::new(5.0, 0.7), 30.0));
    scene.join(0, 2, Joint::gear(-2.0).break_force(500.0));
    let fill = |radius, region| Fill::new(Body::dynamic(Shape::circle(radius)), region);
    scene.fill(fill(0.25, [[20.0, 0.0], [30.0, 9.0]]).scale([0.75, 1.25]).seed(5).count(6).spacing(2.0));
    scene.add_source(fill(0.75, [[20.0, 12.0], [30.0, 19.0]]), 3.0);
    scene.add_sink([[-50.0, -30.0], [50.0, -20.0]]);
    let mut path = Drive::path([[0.0, 3.0, 4.0, 0.0], [2.0, 5.0, 6.0, 7.0]], true);
    if let Drive::Path { time, .. } = &mut path {
        *time = 1.5;
    }
    scene.add_drive(4, Drive::oscillation([0.25, 0.0, 0.125], 2.0, 3.0));
    scene.add_drive(7, path);
    scene.add_drive(2, Drive::force([3.0, 4.0], 5.0));
    scene.add_drive(8, Drive::press([0.0, -6.0], 7.0));

    assert_eq!(Scene::from_json(EVERY_KEY).unwrap(), scene);
    assert_eq!(Scene::from_json(scene.to_json()).unwrap(), scene);
}

#[test]
fn a_mass_or_density_of_0_counts_as_none_on_a_body_that_is_not_dynamic() {
    for kind in ["static", "kinematic"] {
        for (keys, mass) in [
            (r#""mass": 0"#, 6.0),
            (r#""density": 0"#, 6.0),
            (r#""mass": 0, "density": 2"#, 12.0),
            (r#""mass": 5, "density": 0"#, 5.0),
        ] {
            let shape = r#"{ "type": "box", "width": 2, "height": 3 }"#;
            let text = format!(r#"{{ "bodies": [{{ "type": "{kind}", "shape": {shape}, {keys} }}] }}"#);
            let (world, ids) = Scene::from_json(&text).unwrap().build().unwrap();
            let mut world = jostle::World::from_bytes(&world.to_bytes()).unwrap();
            world.body_mut(ids[0]).unwrap().set_kind(BodyKind::Dynamic).unwrap();
            assert_eq!(world.body(ids[0]).unwrap().mass(), mass, "{text}");
            assert!(refusal(text.replace(": 0", ": -1")).reason().contains("not -1"));
        }
    }
}

#[test]
fn awkward_numbers_survive_the_round_trip() {
    for number in [-0.0, 0.1 + 0.2, 5e-324, 1e-7, 999_999_999.999_999_9] {
        let mut scene = Scene::default();
        scene.add(Body::dynamic(Shape::circle(1.0)).angle(number));
        let body = Scene::from_json(scene.to_json()).unwrap().bodies().next().unwrap();
        assert_eq!(body.angle.to_bits(), f64::to_bits(number));
    }
}

#[test]
fn decimals_of_every_length_are_rounded_correctly() {
    let mut seed = 1_u64;
    for case in 0..20_000 {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let digits = (seed | 1 << 63).to_string();
        let (whole, decimals) = digits[..1 + case % 19].split_at(1 + case % 7 % (1 + case % 19));
        let number = format!("{}{whole}.{decimals}", ["", "-"][case % 2]);
        let scene = Scene::from_json(format!("{{\"world\": {{\"gravity\": [{number}, 0]}}, \"bodies\": []}}")).unwrap();
        assert_eq!(Ok(scene.settings().gravity[0]), number.parse());
    }
}

/// A scene with `value` in each place that takes 64 bits.
fn with_bits(value: &str) -> String {
    let filter = format!(r#""category": {value}, "mask": {value}"#);
    let part = format!(r#"{{ "shape": {{ "type": "circle", "radius": 1 }}, {filter} }}"#);
    let shape = format!(r#""shape": {{ "type": "compound", "parts": [{part}] }}"#);
    format!("{{ \"bodies\": [{{ {shape},\n{filter}, \"user_data\": {value} }}] }}")
}

fn scene_of_bits(bits: u64) -> Scene {
    let mut scene = Scene::default();
    let part = Part::new(Shape::circle(1.0)).category(bits).mask(bits);
    scene.add(Body::dynamic(Shape::compound([part])).category(bits).mask(bits).user_data(bits));
    scene
}

/// The scene as a tool that holds every number in a double would pass it on.
fn through_doubles(scene: &Scene) -> Scene {
    let round = |word: &str| word.parse::<f64>().map_or(word.into(), |number| number.to_string());
    let spaced = scene.to_json().replace(':', ": ").replace(',', " ,").replace('}', " }");
    Scene::from_json(spaced.split(' ').map(round).collect::<String>()).unwrap()
}

#[test]
fn each_form_of_64_bits_reads_exactly() {
    let cases = [
        ("5", 5),
        ("5.0", 5),
        ("-0", 0),
        ("-3", !2),
        ("-3.0", !2),
        ("-9223372036854775808", 1 << 63),
        ("1152921504606846976", 1 << 60),
        ("9007199254740993", (1 << 53) + 1),
        ("10000000000000000000", 10_u64.pow(19)),
        ("18446744073709551613", !2),
        ("[]", 0),
        ("[63, 0, 2, 2,]", 1 << 63 | 5),
        ("\"0x10\"", 16),
        ("\"0XFFFFffffFFFFfffd\"", !2),
    ];
    for (text, bits) in cases {
        let scene = Scene::from_json(with_bits(text)).unwrap();
        assert_eq!((&scene, scene.warnings()), (&scene_of_bits(bits), &[][..]), "{text}");
    }
}

#[test]
fn written_bits_survive_doubles_and_are_plain_numbers_where_those_do() {
    for bits in [0, 5, 1 << 53, (1 << 53) + 1, 1 << 60, !2, u64::MAX] {
        let scene = scene_of_bits(bits);
        assert_eq!(through_doubles(&scene), scene);
        assert_eq!(scene.to_json().contains(&format!("\"category\":{bits},")), bits <= 1 << 53);
    }
    for builtin in Scene::builtins() {
        let scene = Scene::builtin(builtin.name, Some(30)).unwrap();
        assert!(through_doubles(&scene) == scene && !scene.to_json().contains("\"0x"), "{}", builtin.name);
    }
}

#[test]
fn a_rounded_number_is_read_as_written_with_one_warning_for_each_key() {
    for number in [1_152_921_504_606_847_000_i64, -1_152_921_504_606_847_000, 36_028_797_018_963_970] {
        let scene = Scene::from_json(with_bits(&number.to_string())).unwrap();
        assert_eq!(scene, scene_of_bits(number.cast_unsigned()));
        let places: Vec<_> = scene.warnings().iter().map(|warning| (warning.place(), warning.line())).collect();
        let expected = [
            ("bodies[0].shape.parts[0].category", Some(1)),
            ("bodies[0].shape.parts[0].mask", Some(1)),
            ("bodies[0].user_data", Some(2)),
        ];
        assert_eq!(places, expected);
    }
    let sandbox = Sandbox::new();
    // No one model takes all the drives.
    let runnable = format!("{}}}", &EVERY_KEY[..EVERY_KEY.find("\"drives\"").unwrap()]);
    sandbox.write("js.json", runnable.replace("9223372036854775809", "9223372036854776000"));
    let output = sandbox.command("run js.json --steps 1").output().unwrap();
    assert_exit(&output, 0, "warning: js.json: bodies[1].mask: 9223372036854776000 looks rounded");
}

#[test]
fn files_as_people_save_them_read_as_the_clean_one() {
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let marked = format!("\u{FEFF}// größe 🎱\n{EVERY_KEY}");
    let sorted = {
        let mut value: serde_json::Value = serde_json::from_str(EVERY_KEY).unwrap();
        value.sort_all_objects();
        format!("{value:#}")
    };
    let variants: [Vec<u8>; _] = [
        marked.clone().into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(EVERY_KEY, u16::to_le_bytes),
        utf16(EVERY_KEY, u16::to_be_bytes),
        EVERY_KEY.replace('\n', "\r\n").into(),
        EVERY_KEY.replace('\n', " // note\r").into(),
        EVERY_KEY.replace('\n', " # note\n").replace(": ", "/* a ** b */:\t").into(),
        EVERY_KEY.replace(" }", ", }").replace("1]", "1,]").replace("}\n  ]", "},\n  ]").into(),
        EVERY_KEY.replace("\"substeps\": 3", "\"substeps\": 3.0").replace("100", "1e2").replace(" 0.5", " +.5").into(),
        EVERY_KEY.to_uppercase().into(),
        EVERY_KEY.replace("radius", "r\\u0061dius").into(),
        EVERY_KEY.replace("\"one_way\"", "\"mass\": null, \"one_way\"").into(),
        sorted.into(),
    ];
    let clean = Scene::from_json(EVERY_KEY).unwrap();
    for (index, variant) in variants.iter().enumerate() {
        assert_ne!(variant, EVERY_KEY.as_bytes());
        assert_eq!(Scene::from_json(variant).as_ref(), Ok(&clean), "variant {index}");
    }
}

#[test]
fn the_way_a_stream_is_cut_makes_no_difference() {
    struct Trickle<'a>(&'a [u8], usize);
    impl Read for Trickle<'_> {
        fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
            (&mut self.0).take(self.1 as u64).read(out)
        }
    }
    let scene = Scene::builtin("pile", Some(1000)).unwrap();
    let text = scene.to_json().replace('\n', "/* */\r\n");
    for size in [1, 7, 4095, 4097] {
        assert!(Scene::read_json(Trickle(text.as_bytes(), size)).unwrap() == scene);
        let error = Scene::read_json(Trickle(format!("{text}]").as_bytes(), size)).unwrap_err();
        assert_eq!(error.line(), Some(text.lines().count() + 1));
    }
}

#[test]
fn a_fault_is_named_with_its_path_line_and_cause() {
    let cases = [
        ("\"restitution\": 0.2", "\"restituion\": 0.2", "bodies[1].restituion", "did you mean `restitution`"),
        ("\"fixed_rotation\"", "\"fixedRotation\"", "bodies[1].fixedRotation", "did you mean `fixed_rotation`"),
        ("\"dt\"", "\"zzz\"", "world.zzz", "expected one of `gravity`"),
        ("\"spin\": 6", "\"spin\": 6, \"Spin\": 6", "bodies[1].spin", "twice"),
        ("\"mass\": 8", "\"mass\": -1", "bodies[1].mass", "not -1"),
        ("\"mass\": 8", "\"mass\": \"8\"", "bodies[1].mass", "found the string \"8\""),
        ("\"mass\": 8", "\"mass\": 8kg", "bodies[1].mass", "found `8kg`"),
        ("\"mass\": 8", "\"mass\": 010", "bodies[1].mass", "leading zeros"),
        ("\"angle\": 0.3", "\"angle\": NaN", "bodies[1].angle", "finite"),
        ("\"angle\": 0.3", "\"angle\": 1e999", "bodies[1].angle", "finite"),
        ("[4, 5]", "[1e39, 0]", "bodies[1].velocity", "not 1e39"),
        ("[4, 5]", "[4, 5, 6]", "bodies[1].velocity", "two numbers"),
        ("\"category\": 2", "\"category\": 2.5", "bodies[1].category", "whole number"),
        ("\"category\": 2", "\"category\": 0x2", "bodies[1].category", "a hex string such as \"0xff\""),
        ("\"category\": 2", "\"category\": \"10\"", "bodies[1].category", "`0x` and 1 to 16 hex digits"),
        ("\"category\": 2", "\"category\": \"0x+2\"", "bodies[1].category", "hex digits"),
        ("\"category\": 2", "\"category\": \"0x10000000000000000\"", "bodies[1].category", "hex digits"),
        ("\"mask\": 5", "\"mask\": [0, 64]", "bodies[6].shape.parts[0].mask[1]", "from 0 to 63, not 64"),
        ("\"mask\": 5", "\"mask\": [-1]", "bodies[6].shape.parts[0].mask[0]", "from 0 to 63, not -1"),
        ("9223372036854775809", "-9223372036854775809", "bodies[1].mask", "from -9223372036854775808 to"),
        ("9223372036854775809", "-1e18", "bodies[1].mask", "plain digits"),
        ("18446744073709551615", "18446744073709551616", "bodies[1].user_data", "to 18446744073709551615"),
        ("18446744073709551615", "18446744073709552000", "bodies[1].user_data", "looks rounded"),
        ("\"substeps\": 3", "\"substeps\": -3", "world.substeps", "whole number from 0"),
        ("9223372036854775809", "9223372036854775809.0", "bodies[1].mask", "plain digits"),
        ("\"substeps\": 3", "\"substeps\": 2.5", "world.substeps", "whole number"),
        ("\"exponent\": 3", "\"exponent\": 0", "world.exponent", "from 1 to 32"),
        ("\"restitution\": 0.1", "\"restitution\": 2", "world.pair_materials[0].restitution", "not 2"),
        ("\"rigid\"", "\"ridgid\"", "world.model", "did you mean `rigid`"),
        ("\"sleep\"", "'sleep'", "world", "single quote"),
        ("\"sleep\"", "“sleep”", "world", "curly quote"),
        ("\"version\": 1", "\"version\": 2", "version", "upgrade"),
        ("\"radius\": 0.4", "\"radius\": 0", "bodies[6].shape.parts[0].shape.radius", "not 0"),
        ("\"friction\": 0.3", "\"friction\": -1", "bodies[6].shape.parts[0].friction", "not -1"),
        ("\"height\": 2", "\"radius\": 2", "bodies[0].shape.radius", "a box shape has no such key"),
        (", \"height\": 2", "", "bodies[0].shape.height", "missing"),
        ("[1, 0.5], [1, 2]", "[0, 1], [2, 1]", "bodies[2].shape.vertices", "crosses"),
        ("\"b\": 3", "\"b\": 7", "joints[2].b", "no body 7"),
        ("\"b\": 2, \"ratio", "\"b\": 3, \"ratio", "joints[7].b", "only revolute"),
        ("[[1, 0], [0, 2]]", "[[1, 0]]", "joints[5].local_anchors", "two points"),
        ("\"weld\"", "\"weld\", \"axis\": [1, 0]", "joints[3].axis", "no such key"),
        (", \"max_force\": 20", "", "joints[0].motor.max_force", "missing"),
    ];
    for (sound, faulty, place, cause) in cases {
        let line = EVERY_KEY.lines().position(|line| line.contains(sound)).map(|index| index + 1);
        let error = refusal(EVERY_KEY.replacen(sound, faulty, 1));
        assert!(error.place() == place && error.line() == line && error.reason().contains(cause), "{faulty}: {error}");
    }
}

#[test]
fn a_model_named_after_the_bodies_still_judges_them() {
    let error = refusal(
        "{\"bodies\": [\n{\"shape\": {\"type\": \"box\", \"width\": 1, \"height\": 1}}],\n\"world\": {\"model\": \"soft\"}}",
    );
    assert_eq!((error.kind(), error.place(), error.line()), (ErrorKind::Unsupported, "bodies[0].shape", Some(2)));
}

#[test]
fn what_is_not_a_scene_is_told_apart() {
    let cases: [(&[u8], _); _] = [
        (b" \n", "empty"),
        (b"{}", "bodies: the key is required"),
        (b"[]", "expected an object, found a list"),
        (b"{\"bodies\": []} {}", "nothing after"),
        (b"{\"bodies\": [] /* ", "never closed"),
        (b"\x1F\x8B\x08\0", "not UTF-8 or UTF-16 text"),
        (b"\xFF\xFE\0\0{\0\0\0", "not UTF-8 or UTF-16 text"),
        (b"\x89PNG", "not UTF-8"),
        (b"my.json", "not a path such as \"my.json\""),
        (b"/scenes/first", "not a path"),
        (b"C:\\scenes\\my scene.json\n", "not a path"),
        (b"{\"bodies\": 1.5}", "expected a list"),
    ];
    for (text, cause) in cases {
        assert!(refusal(text).to_string().contains(cause), "{}", refusal(text));
    }
    assert_eq!(Scene::load("no/such/scene.json").unwrap_err().kind(), ErrorKind::Io);
}

#[test]
fn a_checkpoint_given_as_a_scene_suggests_resume() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("run drop.json --steps 1 --checkpoint my.save");
    sandbox.fails("run my.save --steps 2", 2, "found a saved world; go on from it with `run --resume`");
}

#[test]
fn a_file_cut_anywhere_is_refused_and_one_damaged_anywhere_does_not_panic() {
    let text = EVERY_KEY.trim_end().as_bytes();
    for at in 0..text.len() {
        assert_eq!(refusal(&text[..at]).kind(), ErrorKind::Invalid);
        for &byte in b"\"\\,]}/-9e\0\xFF" {
            let damaged = [&text[..at], &[byte], &text[at + 1..]].concat();
            if let Err(error) = Scene::from_json(damaged) {
                assert!(at < 4 || error.line().is_some(), "{error}");
            }
        }
    }
}

#[test]
fn endless_input_meets_a_limit() {
    struct Endless(std::iter::Cycle<std::str::Bytes<'static>>);
    impl Read for Endless {
        fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
            Ok(out.iter_mut().zip(&mut self.0).map(|(slot, byte)| *slot = byte).count())
        }
    }
    let cases = [
        ("{\"bodies\": [", "{\"shape\": {\"parts\": [", "nested at most 16"),
        ("{\"bodies\": [{\"shape\": {\"vertices\": [", "[0, 0],", "at most 4096"),
        ("{\"", "a", "longer than 4096"),
        ("{\"version\": 0.", "1", "expected a number"),
        ("{\"bodies\": ", "[", "expected an object"),
    ];
    for (start, repeated, cause) in cases {
        let error = Scene::read_json(start.as_bytes().chain(Endless(repeated.bytes().cycle()))).unwrap_err();
        assert!(error.reason().contains(cause), "{error}");
    }
}
