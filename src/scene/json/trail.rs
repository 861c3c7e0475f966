//! The lines of the keys inside one value, so that a fault found after reading it can still be pointed at.

use std::fmt::Write;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Key(&'static str),
    Index(usize),
}

struct Mark {
    step: Step,
    depth: usize,
    line: usize,
}

#[derive(Default)]
pub(super) struct Trail {
    marks: Vec<Mark>,
    depth: usize,
}

impl Trail {
    /// Forgets all marks, and takes the value being entered as the root of paths.
    pub fn restart(&mut self) {
        self.marks.clear();
    }

    #[inline]
    pub fn enter(&mut self, step: Step, line: usize) {
        self.marks.push(Mark { step, depth: self.depth, line });
        self.depth += 1;
    }

    #[inline]
    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    /// The line of `place`, or else of the nearest value around it. Call it at the depth of the last `restart`.
    pub fn line_of(&self, place: &str) -> Option<usize> {
        let (mut rest, mut depth, mut line) = (format!(".{place}"), self.depth, None);
        let mut name = String::new();
        for mark in &self.marks {
            if mark.depth < depth {
                break;
            }
            name.clear();
            let _ = match mark.step {
                Step::Key(key) => write!(name, ".{key}"),
                Step::Index(index) => write!(name, "[{index}]"),
            };
            let after = rest.strip_prefix(&name).filter(|after| after.is_empty() || after.starts_with(['.', '[']));
            if let Some(after) = after.filter(|_| mark.depth == depth) {
                (rest, depth, line) = (after.to_owned(), depth + 1, Some(mark.line));
            }
        }
        line
    }
}
