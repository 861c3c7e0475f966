//! What `jostle profile` prints and writes.

use serde_json::Value;

use crate::sandbox::{DROP, Sandbox};

/// The number after `label` in a report.
fn figure(text: &str, label: &str) -> f64 {
    let after = text.rsplit_once(label).unwrap_or_else(|| panic!("no {label} in {text}")).1;
    after.split_whitespace().next().unwrap().trim_end_matches(['%', ',']).parse().unwrap()
}

#[test]
fn a_trace_has_every_task_inside_its_step_and_no_thread_does_two_at_once() {
    let sandbox = Sandbox::new();
    let text = sandbox.succeeds("profile pyramid --bodies 1300 --steps 23 --threads 2 --events --trace out.json");
    for phrase in
        ["events on, 23 steps", "Idle time", "thread 1", "The slowest step was", "not a measurement", "As a check"]
    {
        assert!(text.contains(phrase), "{text}");
    }
    let trace: Value = serde_json::from_str(&sandbox.read("out.json")).unwrap();
    let events = Vec::from_iter(trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X"));
    let count = |key: &str, value: &str| events.iter().filter(|event| event[key] == value).count();
    // Four tiles, and the border between them.
    assert_eq!([count("cat", "step"), count("name", "advance tiles"), count("name", "record events")], [23, 92, 115]);

    let nanoseconds = |value: &Value| (value.as_f64().unwrap() * 1e3).round() as u64;
    let (mut step, mut tasks) = (0..0, Vec::new());
    for event in events {
        let time = nanoseconds(&event["ts"])..nanoseconds(&event["ts"]) + nanoseconds(&event["dur"]);
        match event["cat"].as_str().unwrap() {
            "step" => step = time.clone(),
            "stage" => {}
            _ => tasks.push((event["tid"].as_u64().unwrap(), time.start, time.end)),
        }
        assert!(step.start <= time.start && time.end <= step.end, "{event}");
    }
    tasks.sort_unstable();
    assert!(tasks.windows(2).all(|two| two[0].0 != two[1].0 || two[0].2 <= two[1].1));
}

#[test]
fn a_world_of_one_tile_is_all_serial() {
    let text = Sandbox::new().succeeds("profile drop.json --steps 3 --threads 1 --cores 7");
    assert_eq!([figure(&text, "7 cores"), figure(&text, "Serial share:")], [1.0, 100.0], "{text}");
}

#[test]
fn a_timeline_names_its_tasks_and_keeps_a_file_name_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("a&b", DROP);
    let svg = sandbox.succeeds("profile a&b --steps 2 --timeline -");
    assert!(svg.starts_with("<svg") && svg.ends_with("</svg>\n"));
    assert!(svg.contains(">a&amp;b: 2 bodies") && svg.contains("<title>solver: relax tiles, "));
}

#[test]
fn bad_arguments_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.fails("profile drop.json --cores 0", 2, "--cores");
    sandbox.fails("profile drop.json --trace drop.json", 2, "--trace");
    sandbox.fails("profile drop.json --trace out --timeline out", 2, "--timeline");
    assert_eq!(sandbox.files(), ["drop.json"]);
}
