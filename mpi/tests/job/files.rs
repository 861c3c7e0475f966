//! The dump, VTK and the time series, of which each rank has a part.

use std::fs;

use crate::launch::{Folder, PROGRAM};
use crate::scenes;

fn numbers(line: &str) -> Vec<f64> {
    line.split(' ').map(|word| word.parse().unwrap()).collect()
}

/// The lines of a frame's header, and its rows in the order of their ids.
fn frame(text: &str) -> (Vec<&str>, Vec<Vec<f64>>) {
    let mut rows = Vec::from_iter(text.lines().skip(9).map(numbers));
    rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
    (text.lines().take(9).collect(), rows)
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::from_iter(text.lines());
    lines.sort_unstable();
    lines
}

#[test]
fn ranks_write_the_files_of_one_process() {
    // Enough for each rank to write whole pages itself, and pressed, so that all have a stress.
    let mut scene = scenes::for_grains();
    scene.fill(scenes::grains([[0.0, 0.0], [1.5, 1.5]]).spacing(0.01));
    let (folder, (first, states), last) = (Folder::with(&scene), scenes::alone(&scene, 0), scenes::alone(&scene, 1).0);
    let line = "run scene.json --steps 1 --dump my.dump --vtk my.vtk --series my.csv --every 1";
    assert!(folder.mpirun(3).arg(PROGRAM).args(line.split(' ')).output().unwrap().status.success());
    let read = |name| fs::read_to_string(folder.path(name)).unwrap();

    let dump = read("my.dump");
    let (start, end) = dump.split_at(dump.rfind("ITEM: TIMESTEP").unwrap());
    assert!(start.len() > 12 << 16 && frame(start) == frame(&first.to_dump()));
    let expected = last.to_dump();
    let ((header, rows), (_, expected)) = (frame(end), frame(&expected));
    assert_eq!((header[1], rows.len()), ("1", expected.len()));
    let largest = expected.iter().map(|row| row[11].abs()).fold(0.0, f64::max);
    assert!(largest > 0.0 && scenes::difference(&rows, &expected, 11..14) < 1e-3 * largest);

    let (vtk, expected) = (read("my_0.vtk"), first.to_vtk());
    assert!(sorted_lines(&vtk) == sorted_lines(&expected));
    let column = |name: &str| vtk.split_once(name).unwrap().1.lines().skip(1).take(rows.len()).map(numbers);
    for (id, point) in column("\nid ").zip(column("POINTS")) {
        assert_eq!(point[..2], states[id[0] as usize][..2]);
    }

    let (row, summary, energy) = (folder.table("my.csv").pop().unwrap(), last.summary(), last.energy());
    let expected =
        [summary.area, energy.kinetic, energy.potential, energy.stored, summary.stress[0], summary.stress[1]];
    assert!(row[6..].iter().zip(expected).all(|(found, expected)| (found / expected - 1.0).abs() < 1e-4), "{row:?}");
    assert!(row[1] as usize == summary.count && (row[13] / summary.contacts_per_body - 1.0).abs() < 1e-3, "{row:?}");

    let piped = folder.mpirun(2).args([PROGRAM, "run", "scene.json", "--steps", "0", "--dump", "-"]).output().unwrap();
    assert!(frame(&String::from_utf8(piped.stdout).unwrap()) == frame(start));
}
