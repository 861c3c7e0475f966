//! Starts jobs in a folder of their own, and reads what they write.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use jostle::Scene;
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_jostle-mpi");
/// Ranks on this machine alone, as many as are asked for, and an end to a job that hangs.
const OPEN_MPI: &str = "mpirun --quiet --allow-run-as-root --oversubscribe --bind-to none --timeout 200 --mca pml ob1 \
    --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1";

pub struct Folder(tempfile::TempDir);

/// What a run printed, and its state file.
pub struct Run {
    pub report: Value,
    pub ids: Vec<u64>,
    /// `x, y, angle, vx, vy, spin`, in the order of the ids.
    pub bodies: Vec<Vec<f64>>,
}

impl Folder {
    /// It starts out with `scene.json` in it.
    pub fn with(scene: &Scene) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::write(folder.path("scene.json"), scene.to_json()).unwrap();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn mpirun(&self, ranks: usize) -> Command {
        let launcher = std::env::var("JOSTLE_MPIRUN").unwrap_or(OPEN_MPI.into());
        let mut words = launcher.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        command.args(words).args(["-np", &ranks.to_string()]).current_dir(&self.0);
        // Jobs that start at the same moment must not share a session folder.
        command.env("TMPDIR", self.0.path()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn launch(&self, ranks: usize, line: &str) -> Output {
        self.mpirun(ranks).args([PROGRAM, "run"]).args(line.split_whitespace()).output().expect("mpirun is installed")
    }

    /// Also checks that the state file has every body once, in order.
    #[track_caller]
    pub fn run(&self, ranks: usize, line: &str) -> Run {
        let output = self.launch(ranks, &format!("{line} --json --state state.csv"));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let (report, rows): (Value, _) = (serde_json::from_slice(&output.stdout).unwrap(), self.table("state.csv"));
        let ids = Vec::from_iter(rows.iter().map(|row| row[1] as u64));
        assert!(ids.is_sorted_by(|a, b| a < b) && report["bodies"] == ids.len());
        Run { report, ids, bodies: rows.into_iter().map(|row| row[2..].to_vec()).collect() }
    }

    #[track_caller]
    pub fn fails(&self, ranks: usize, line: &str, status: i32, message: &str) {
        assert_one_error(&self.launch(ranks, line), status, message);
    }

    pub fn table(&self, name: &str) -> Vec<Vec<f64>> {
        let text = fs::read_to_string(self.path(name)).unwrap();
        text.lines().skip(1).map(|line| line.split(',').flat_map(str::parse).collect()).collect()
    }
}

#[track_caller]
pub fn assert_one_error(output: &Output, status: i32, message: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), said.matches("error: ").count()), (Some(status), 1), "{said}");
    assert!(said.contains(message) && output.stdout.is_empty(), "{said}");
}

impl Run {
    /// A figure of the report, such as `mpi/ghosts`.
    pub fn figure(&self, path: &str) -> f64 {
        self.report.pointer(&format!("/{path}")).and_then(Value::as_f64).unwrap()
    }

    pub fn fastest(&self) -> f64 {
        self.bodies.iter().map(|body| body[3].hypot(body[4])).fold(0.0, f64::max)
    }

    /// The largest distance of a body from its place in `others`.
    pub fn distance(&self, others: &[Vec<f64>]) -> f64 {
        assert!(self.ids.iter().copied().eq(0..others.len() as u64));
        crate::scenes::difference(&self.bodies, others, 0..2)
    }
}
