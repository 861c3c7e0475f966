//! Bodies on their way to another rank or to a checkpoint, and their form as bytes.
//!
//! ```text
//! | counts of motions, starts and ids: 3 u64 | motions | starts | ids | the definitions, as a scene in JSON |
//! ```

use bytemuck::{Pod, Zeroable};

use crate::codec::damaged;
use crate::{Body, BodyId, BodyRef, Error, Scene, WarmStart};

/// 48 bytes. A world keeps velocities as `f32`, so nothing is lost.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Motion {
    pub id: u64,
    pub position: [f64; 2],
    pub angle: f64,
    pub velocity: [f32; 2],
    pub spin: f32,
    /// A rank. It means nothing in a file.
    pub owner: u32,
}

impl Motion {
    /// As the body is now.
    pub fn new(id: u64, body: BodyRef, owner: u32) -> Self {
        let (velocity, spin) = (body.velocity().map(|speed| speed as f32), body.spin() as f32);
        Self { id, position: body.position(), angle: body.angle(), velocity, spin, owner }
    }

    /// The reverse of [`at_rest`].
    pub fn applied_to(&self, body: Body) -> Body {
        body.at(self.position).angle(self.angle).velocity(self.velocity.map(f64::from)).spin(self.spin.into())
    }
}

/// A body without what its [`Motion`] says.
pub fn at_rest(body: Body) -> Body {
    body.at([0.0; 2]).angle(0.0).velocity([0.0; 2]).spin(0.0)
}

/// A [`WarmStart`] by ids. 48 bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WarmStartRecord {
    /// Whichever of the two bodies it travels with.
    pub keeper: u64,
    /// Both.
    pub bodies: [u64; 2],
    pieces: [u32; 2],
    impulses: [f32; 4],
}

impl WarmStartRecord {
    /// `keeper` is 0 or 1.
    pub fn new(start: &WarmStart, keeper: usize, id_of: impl Fn(BodyId) -> u64) -> Self {
        let bodies = start.bodies.map(id_of);
        Self { keeper: bodies[keeper], bodies, pieces: start.pieces, impulses: start.impulses }
    }

    /// For a world in which `find` finds both bodies.
    pub fn local(&self, find: impl Fn(u64) -> Option<BodyId>) -> Option<WarmStart> {
        let bodies = [find(self.bodies[0])?, find(self.bodies[1])?];
        Some(WarmStart { bodies, pieces: self.pieces, impulses: self.impulses })
    }
}

/// One message, or one block of a file.
#[derive(Default)]
pub struct Packet {
    /// Of the bodies that it carries.
    pub motions: Vec<Motion>,
    /// Of the same bodies, [`at_rest`].
    pub definitions: Vec<Body>,
    /// Of contacts that any of them has.
    pub starts: Vec<WarmStartRecord>,
    /// All the ghosts that the receiver is to hold of the sender's bodies. A file has none.
    pub ids: Vec<u64>,
}

impl Packet {
    /// Appends a body.
    pub fn push(&mut self, id: u64, body: BodyRef, owner: u32) {
        self.motions.push(Motion::new(id, body, owner));
        self.definitions.push(at_rest(body.definition()));
    }

    /// Whether there is nothing to send.
    pub fn is_empty(&self) -> bool {
        self.motions.is_empty() && self.ids.is_empty()
    }

    /// As the top of this file shows.
    pub fn into_bytes(self) -> Vec<u8> {
        let counts = [self.motions.len(), self.starts.len(), self.ids.len()].map(|count| count as u64);
        let mut scene = Scene::default();
        self.definitions.into_iter().for_each(|body| _ = scene.add(body));
        let text = if scene.bodies().len() > 0 { scene.to_json() } else { String::new() };
        let sections: [&[u8]; _] = [
            bytemuck::bytes_of(&counts),
            bytemuck::cast_slice(&self.motions),
            bytemuck::cast_slice(&self.starts),
            bytemuck::cast_slice(&self.ids),
            text.as_bytes(),
        ];
        sections.concat()
    }

    /// The reverse.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, Error> {
        let bytes = &mut bytes;
        let counts: Vec<u64> = take(bytes, 3)?;
        let (motions, starts, ids) = (take(bytes, counts[0])?, take(bytes, counts[1])?, take(bytes, counts[2])?);
        let mut definitions = Vec::new();
        if !bytes.is_empty() {
            Scene::stream_json(bytes, |body| definitions.push(body)).map_err(|error| damaged(error.to_string()))?;
        }
        if motions.len() != definitions.len() {
            return Err(damaged("its bodies and their states differ in number"));
        }
        Ok(Self { motions, definitions, starts, ids })
    }
}

/// Takes `count` records from the front of `bytes`.
pub(super) fn take<T: Pod>(bytes: &mut &[u8], count: u64) -> Result<Vec<T>, Error> {
    let length = usize::try_from(count).ok().and_then(|count| count.checked_mul(size_of::<T>()));
    let taken = length.and_then(|length| bytes.split_off(..length));
    taken.map(records).ok_or_else(|| damaged("a list is longer than the data that holds it"))
}

/// All that `bytes` holds.
pub fn records<T: Pod>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}
