//! The text that `jostle profile` prints.

use jostle::command::statistics::counted;

use super::stretches::duration;
use super::summary::{Projection, Summary};

/// A phase with less of any column than this is only counted among the rest.
const LEAST_SHARE: f64 = 0.005;
/// How many causes of the slowest step are named, at most, and the share of its excess that each must explain.
const CAUSES: (usize, f64) = (3, 0.1);

/// The `projection` is onto one core, onto the threads of `shared`, and then onto those that were asked for.
pub fn text(title: &str, alone: &Summary, shared: &Summary, projection: &Projection) -> String {
    let steps = counted(shared.steps, "step", "steps");
    let parts =
        [table(alone, shared, projection), threads(shared), slowest(shared), projected(alone, shared, projection)];
    format!("{title}, {steps}\n\n{}", parts.join("\n"))
}

fn table(alone: &Summary, shared: &Summary, projection: &Projection) -> String {
    let (steps, threads) = (alone.steps as f64, shared.busy.len());
    let measured = &[alone, shared][..threads.min(2)];
    let headings = measured.iter().map(|run| counted(run.busy.len(), "thread", "threads"));
    let columns = || std::iter::once(0).chain(2..projection.cores.len());
    let headings = headings.chain(columns().map(|column| counted(projection.cores[column], "core*", "cores*")));
    let mut text = "Where the time goes, in ms a step (* is a projection)\n".to_owned();
    text += &format!("  {:<32}{:>7}{:>7}", "stage: phase", "phases", "tasks");
    text += &(headings.map(|heading| format!("{heading:>11}")).collect::<String>() + "\n");
    let line = |name: &str, counts: &str, times: &[f64]| {
        let cells: String = times.iter().map(|time| format!("{:>11.3}", time * 1e3 / steps)).collect();
        format!("  {name:<32}{counts:>14}{cells}\n")
    };
    let projected = columns().map(|column| projection.time(column));
    let whole: Vec<f64> = measured.iter().map(|run| run.time).chain(projected).collect();
    let (mut rows, mut rest) = (Vec::from_iter(&alone.totals), vec![0.0; whole.len()]);
    rows.sort_by(|one, two| two.1.time.total_cmp(&one.1.time));
    for (name, total) in rows {
        let projected = |column: usize| projection.times.get(name).map_or(0.0, |times| times[column]);
        let times = measured.iter().map(|run| run.totals.get(name).map_or(0.0, |total| total.time));
        let times: Vec<f64> = times.chain(columns().map(projected)).collect();
        if times.iter().zip(&whole).all(|(time, whole)| *time < LEAST_SHARE * whole) {
            rest.iter_mut().zip(times).for_each(|(rest, time)| *rest += time);
            continue;
        }
        let counts =
            total.tasks.checked_div(total.phases).map(|tasks| format!("{:.1}{tasks:>7}", total.phases as f64 / steps));
        text += &line(&name.join(": "), &counts.unwrap_or_default(), &times);
    }
    text + &line("the rest", "", &rest) + &line("whole step", "", &whole)
}

fn threads(run: &Summary) -> String {
    let line = |(thread, busy): (usize, &f64)| {
        let idle = run.time - busy;
        format!(
            "  thread {thread:<4}{:>9.3} ms a step{:>7.1}%\n",
            idle * 1e3 / run.steps as f64,
            100.0 * idle / run.time
        )
    };
    "Idle time\n".to_owned() + &run.busy.iter().enumerate().map(line).collect::<String>()
}

fn slowest(run: &Summary) -> String {
    let (number, time, mean) = (run.slowest.0, duration(&run.slowest.1), run.time / run.steps as f64);
    let mut text =
        format!("The slowest step was number {number}: {:.3} ms, {:.1} times the mean\n", time * 1e3, time / mean);
    let causes = run.excesses().into_iter().take(CAUSES.0);
    for (name, excess) in causes.filter(|&(_, excess)| time > mean && excess > CAUSES.1 * (time - mean)) {
        text += &format!("  {} took {:.3} ms more than in a mean step\n", name.join(": "), excess * 1e3);
    }
    text
}

fn projected(alone: &Summary, shared: &Summary, projection: &Projection) -> String {
    let gain = |column: usize| projection.time(0) / projection.time(column);
    let mut text = "Speed-up over one thread: a projection, not a measurement\n".to_owned();
    for (column, &cores) in projection.cores.iter().enumerate().skip(2) {
        text += &format!("  {:<12}{:>6.2}\n", counted(cores, "core", "cores"), gain(column));
    }
    if let threads @ 2.. = projection.cores[1] {
        let (projected, measured) = (gain(1), alone.time / shared.time);
        let off = 100.0 * (projected / measured - 1.0);
        text += &format!(
            "  As a check, {threads} threads: {projected:.2} projected, {measured:.2} measured ({off:+.0}%)\n"
        );
    }
    let share = 100.0 * projection.critical / projection.time(0);
    text += &format!("  Serial share: {share:.1}%, which is the serial work and the longest task of each phase\n");
    text += &format!(
        "  Tasks are dealt out by the engine's rules, each with the lesser of its two times, and a measured {:.2} µs a barrier.\n",
        projection.barrier * 1e6
    );
    text + "  That leaves out memory bandwidth, data that moves between caches, waking parked threads, barriers that cost\n  \
            more among more threads, other programs, and clocks that slow down when all cores are busy.\n"
}
