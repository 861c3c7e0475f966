//! The size of a page, and what it says about it.

use crate::sandbox::Sandbox;

/// The page, and what the command said.
fn view(line: &str) -> (String, String) {
    let output = Sandbox::new().command(&format!("view {line} -o -")).output().unwrap();
    let [page, said] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{said}");
    (page, said)
}

#[test]
fn a_small_run_is_kept_whole() {
    let (page, said) = view("drop.json --steps 100");
    assert!(page.contains(r#""note":null"#) && page.contains(r#""stride":1,"#));
    assert_eq!(said, "");
}

#[test]
fn a_long_or_large_run_fills_its_limit_and_says_what_is_missing() {
    let cases = [
        ("drop.json --steps 50000", "one step in"),
        ("soft --bodies 150 --steps 1000", "one step in"),
        ("pile --bodies 2000 --steps 20", "of 2,004 bodies"),
        ("pile --bodies 5000 --steps 0", "of 5,004 bodies"),
        ("joint_grid --bodies 2500 --steps 3", "no joints"),
    ];
    for (line, loss) in cases {
        let (page, said) = view(&format!("{line} --max-mb 0.2"));
        assert!((180_000..=200_000).contains(&page.len()), "{line}: {} bytes", page.len());
        let note = said.trim_end().strip_prefix("note: ").unwrap();
        assert!(note.starts_with("Thinned to fit 0.2 MB") && note.contains(loss) && page.contains(note), "{note}");
    }
}
