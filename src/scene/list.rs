//! A scene's bodies, stored in about half the room of their definitions.

use std::sync::Arc;

use crate::limits::MAX_COLLIDERS;
use crate::{Body, Error, ErrorKind, Shape};

/// Stands where a shape has been moved out.
const NO_SHAPE: Shape = Shape::Circle { radius: 0.0 };

#[derive(Clone, Debug, Default)]
pub(super) struct BodyList(Vec<Entry>);

/// The fields that tend to differ from one body to the next. Neighbours that agree on the rest share it.
#[derive(Clone, Debug)]
struct Entry {
    shape: Shape,
    position: [f64; 2],
    angle: f64,
    velocity: [f64; 2],
    spin: f64,
    density: f64,
    user_data: u64,
    rest: Arc<Body>,
    /// 0 for a body that no file defined.
    line: usize,
}

impl Entry {
    fn into_body(self) -> Body {
        let Self { shape, position, angle, velocity, spin, density, user_data, rest, line: _ } = self;
        Body { shape, position, angle, velocity, spin, density, user_data, ..*rest }
    }
}

impl BodyList {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Makes room for `more` bodies, with an error in place of an abort if there is none.
    pub fn reserve(&mut self, more: usize) -> Result<(), Error> {
        if more > MAX_COLLIDERS.saturating_sub(self.len()) {
            return Err(Error::new(ErrorKind::Limit, "", format!("a world holds at most {MAX_COLLIDERS} bodies")));
        }
        reserve(&mut self.0, more)
    }

    pub fn push(&mut self, body: Body, line: Option<usize>) {
        let Body { shape, position, angle, velocity, spin, density, user_data, .. } = body;
        let rest = Body {
            shape: NO_SHAPE,
            position: [0.0; 2],
            angle: 0.0,
            velocity: [0.0; 2],
            spin: 0.0,
            density: 0.0,
            user_data: 0,
            ..body
        };
        let rest = match self.0.last() {
            Some(last) if *last.rest == rest => Arc::clone(&last.rest),
            _ => Arc::new(rest),
        };
        let line = line.unwrap_or(0);
        self.0.push(Entry { shape, position, angle, velocity, spin, density, user_data, rest, line });
    }

    pub fn get(&self, index: usize) -> Body {
        self.0[index].clone().into_body()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Body> {
        self.0.iter().cloned().map(Entry::into_body)
    }

    /// Each body with its line.
    pub fn drain(self) -> impl Iterator<Item = (Body, Option<usize>)> {
        drain_shrinking(self.0).map(|entry| {
            let line = (entry.line > 0).then_some(entry.line);
            (entry.into_body(), line)
        })
    }
}

pub(super) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), Error> {
    items.try_reserve(more).map_err(|_| Error::new(ErrorKind::Limit, "", "there is not enough memory for the scene"))
}

/// Yields the items in order, and hands their memory back on the way, which `Vec::into_iter` does only at the end.
pub(super) fn drain_shrinking<T>(mut items: Vec<T>) -> impl Iterator<Item = T> {
    items.reverse();
    std::iter::from_fn(move || {
        if items.len() < items.capacity() - items.capacity() / 8 {
            items.shrink_to_fit();
        }
        items.pop()
    })
}
