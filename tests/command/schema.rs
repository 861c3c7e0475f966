//! The JSON Schema and the reference page, held against the reader.

use std::collections::BTreeSet;

use jostle::Scene;
use serde_json::{Value, json};

use crate::EVERY_KEY;

const SCHEMA: &str = include_str!("../../docs/scene.schema.json");
const REFERENCE: &str = include_str!("../../docs/scene-format.md");

fn validator() -> impl Fn(&Value) -> bool {
    let root = serde_json::from_str(SCHEMA).unwrap();
    move |scene| meets(&root, &root, scene)
}

/// The few keywords of JSON Schema that ours uses. A full validator would add some seventy crates to every test build.
fn meets(root: &Value, schema: &Value, value: &Value) -> bool {
    let (number, items, keys) = (value.as_f64(), value.as_array(), value.as_object());
    schema.as_object().unwrap().iter().all(|(keyword, rule)| {
        let list = rule.as_array().map_or(std::slice::from_ref(rule), Vec::as_slice);
        let bound = || rule.as_f64().unwrap();
        match keyword.as_str() {
            "$schema" | "title" | "description" | "default" | "definitions" => true,
            "$ref" => meets(root, root.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value),
            "type" => list.iter().any(|name| has_type(value, name.as_str().unwrap())),
            "const" | "enum" => list.contains(value),
            "oneOf" => list.iter().filter(|option| meets(root, option, value)).count() == 1,
            "anyOf" => list.iter().any(|option| meets(root, option, value)),
            "allOf" => list.iter().all(|option| meets(root, option, value)),
            "pattern" if rule == "^0x[0-9a-fA-F]{1,16}$" => value.as_str().is_none_or(|text| {
                let digits = text.strip_prefix("0x").unwrap_or_default();
                (1..=16).contains(&digits.len()) && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
            }),
            "minimum" => number.is_none_or(|number| number >= bound()),
            "exclusiveMinimum" => number.is_none_or(|number| number > bound()),
            "maximum" => number.is_none_or(|number| number <= bound()),
            "minItems" => items.is_none_or(|items| items.len() as f64 >= bound()),
            "maxItems" => items.is_none_or(|items| items.len() as f64 <= bound()),
            "items" => items.into_iter().flatten().all(|item| meets(root, rule, item)),
            "required" => keys.is_none_or(|keys| list.iter().all(|key| keys.contains_key(key.as_str().unwrap()))),
            "properties" => {
                keys.into_iter().flatten().all(|(key, child)| rule.get(key).is_none_or(|rule| meets(root, rule, child)))
            }
            "additionalProperties" if rule == false => {
                keys.into_iter().flatten().all(|(key, _)| schema["properties"].get(key).is_some())
            }
            _ => panic!("the keyword {keyword} is not handled"),
        }
    })
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || name == "integer" && number.as_f64().unwrap().fract() == 0.0,
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

/// Each value inside `value`, with its JSON pointer.
fn descendants<'a>(value: &'a Value, pointer: &str) -> Vec<(String, &'a Value)> {
    let children: Vec<_> = match value {
        Value::Object(keys) => keys.iter().map(|(key, child)| (format!("{pointer}/{key}"), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(at, child)| (format!("{pointer}/{at}"), child)).collect(),
        _ => Vec::new(),
    };
    children.iter().flat_map(|(pointer, child)| descendants(child, pointer)).chain([(pointer.into(), value)]).collect()
}

/// The keys that the reader lists when it meets an unknown one in each kind of object.
fn reader_keys(scene: &Value) -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    for (pointer, _) in descendants(scene, "").into_iter().filter(|(_, value)| value.is_object()) {
        let mut scene = scene.clone();
        scene.pointer_mut(&pointer).unwrap()["zzzz"] = json!(0);
        let error = Scene::from_json(scene.to_string()).unwrap_err();
        keys.extend(error.reason().split('`').skip(1).step_by(2).map(String::from));
    }
    keys
}

#[test]
fn the_reader_the_schema_the_reference_and_the_sample_have_the_same_keys() {
    let (sample, schema) = (serde_json::from_str(EVERY_KEY).unwrap(), serde_json::from_str(SCHEMA).unwrap());
    let keys_under = |root: &Value, suffix: &str| -> BTreeSet<String> {
        let values = descendants(root, "").into_iter().filter(|(pointer, _)| pointer.ends_with(suffix));
        values.filter_map(|(_, value)| value.as_object()).flat_map(|object| object.keys().cloned()).collect()
    };
    let keys = reader_keys(&sample);
    assert_eq!(keys_under(&sample, ""), keys);
    assert_eq!(keys_under(&schema, "/properties"), keys);
    for key in keys {
        assert!(REFERENCE.contains(&format!("`{key}`")), "{key} is not documented");
    }
}

#[test]
fn the_schema_and_the_reader_agree_on_every_small_change() {
    // The rules that relate two values, which the schema leaves to the reader.
    const RELATIONS: [&str; 5] =
        ["must be [low, high]", "cannot be zero", "at least 3 points", "can shear", "must be later"];
    let accepts = validator();
    let sample: Value = serde_json::from_str(EVERY_KEY).unwrap();
    assert!(accepts(&sample));
    let others = json!([null, true, "text", "0x", "0xfF", [], {}, [1, 2, 3], [1, 2, 64]]);
    let numbers = json!([-1e31, -2e9, -2e6, -1, 0, 1e-6, 1, 1.5, 33, 1025, 2e6, 2e9, 1e31]);
    let values = [others, numbers].map(|values| values.as_array().unwrap().clone()).concat();
    for (pointer, original) in descendants(&sample, "") {
        let mut changes = values.clone();
        for key in original.as_object().into_iter().flat_map(|object| object.keys()) {
            let mut without = original.clone();
            without.as_object_mut().unwrap().remove(key);
            changes.push(without);
        }
        for change in changes {
            let mut scene = sample.clone();
            *scene.pointer_mut(&pointer).unwrap() = change.clone();
            let read = Scene::from_json(scene.to_string()).map(drop);
            let relation = read.as_ref().is_err_and(|error| RELATIONS.iter().any(|rule| error.reason().contains(rule)));
            let huge_id = change == 1e31 && (pointer.ends_with("/a") || pointer.ends_with("/b"));
            assert!(relation || huge_id || accepts(&scene) == read.is_ok(), "{pointer} = {change}: {read:?}");
        }
    }
}

#[test]
fn the_schema_and_the_reader_take_a_mass_of_0_unless_the_body_is_dynamic() {
    let accepts = validator();
    for (kind, is_valid) in [("static", true), ("kinematic", true), ("dynamic", false)] {
        for key in ["mass", "density"] {
            let scene = json!({"bodies": [{"type": kind, key: 0, "shape": {"type": "circle", "radius": 1}}]});
            assert_eq!([accepts(&scene), Scene::from_json(scene.to_string()).is_ok()], [is_valid; 2], "{scene}");
        }
    }
}

#[test]
fn what_jostle_writes_and_what_the_reference_shows_meet_the_schema() {
    let accepts = validator();
    for builtin in Scene::builtins() {
        let text = Scene::builtin(builtin.name, Some(30)).unwrap().to_json();
        assert!(accepts(&serde_json::from_str(&text).unwrap()), "{}", builtin.name);
    }
    let examples: Vec<_> = REFERENCE.split("```json").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        assert!(accepts(&serde_json::from_str(example).unwrap()));
        Scene::from_json(example).and_then(Scene::build).unwrap();
    }
}
