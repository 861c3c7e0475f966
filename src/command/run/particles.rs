//! A frame of particles, of which each process writes its own part into one file.
//!
//! A process writes only the whole pages of its part. It hands the two ends to the root, and all of it if the file is a stream.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use super::{ProcessGroup, Runnable};
use crate::command::failure::Failure;
use crate::command::output::{self, Output};
use crate::distributed::{Format, PAGE_BYTES, Peers};

/// One process's text in one section.
struct Part {
    rank: usize,
    section: usize,
    /// The bytes of it that the process writes itself, and the place of the first in the file.
    pages: Range<usize>,
    start: u64,
}

/// Appends a frame to `output`, which the root alone has.
pub fn write(
    world: &impl Runnable,
    group: &impl ProcessGroup,
    format: Format,
    mut output: Option<&mut Output>,
) -> Result<(), Failure> {
    let (share, is_root) = (world.share(), group.is_root());
    let (peers, sections) = (share.cut.peers, share.sections(format).into_iter());
    let texts = Vec::from_iter(sections.map(|it| if is_root { it.header + &it.rows } else { it.rows }));
    let end = group.agree(output.as_mut().map_or(Ok(None), |output| output.end()))?;
    let (path, end) = group.announce(end).unzip();
    let parts = lay_out(peers, &texts, end);

    let own = parts.iter().filter(|part| part.rank == peers.place()[0] && !part.pages.is_empty());
    let written =
        path.map_or(Ok(()), |path| write_pages(&path, own, &texts).map_err(|error| output::unwritable(&path, &error)));
    let written = group.agree(written).and_then(|()| {
        let Some(output) = output.as_mut() else {
            hand_in_ends(peers, &parts, &texts);
            return group.agree(Ok(()));
        };
        group.agree(write_ends(peers, &parts, &texts, output))
    });
    // The rows before are still worth keeping if this fails too.
    written.inspect_err(|_| _ = output.zip(end).map(|(output, end)| output.cut_at(end)))
}

/// All parts in the order of the file, if that has this `end` so far.
fn lay_out(peers: &dyn Peers, texts: &[String], end: Option<u64>) -> Vec<Part> {
    let lengths = peers.gather(&Vec::from_iter(texts.iter().map(|text| text.len() as f64)));
    let (mut parts, mut at) = (Vec::new(), end.unwrap_or_default());
    for (section, rank) in (0..texts.len()).flat_map(|section| (0..peers.place()[1]).map(move |rank| (section, rank))) {
        let next = at + lengths[rank * texts.len() + section] as u64;
        let (start, stop) = (at.next_multiple_of(PAGE_BYTES), next / PAGE_BYTES * PAGE_BYTES);
        let has_pages = rank > 0 && end.is_some() && start < stop;
        parts.push(Part {
            rank,
            section,
            pages: if has_pages { (start - at) as usize..(stop - at) as usize } else { 0..0 },
            start,
        });
        at = next;
    }
    parts
}

fn write_pages<'a>(path: &Path, mut parts: impl Iterator<Item = &'a Part>, texts: &[String]) -> io::Result<()> {
    let Some(first) = parts.next() else { return Ok(()) };
    let mut file = File::options().write(true).open(path)?;
    for Part { section, pages, start, .. } in std::iter::once(first).chain(parts) {
        file.seek(SeekFrom::Start(*start))?;
        file.write_all(&texts[*section].as_bytes()[pages.clone()])?;
    }
    // A network's file system may tell of a failure no sooner.
    file.sync_data()
}

fn hand_in_ends(peers: &dyn Peers, parts: &[Part], texts: &[String]) {
    for Part { section, pages, .. } in parts.iter().filter(|part| part.rank == peers.place()[0]) {
        let text = texts[*section].as_bytes();
        peers.exchange(&[(0, [&text[..pages.start], &text[pages.end..]].concat())], &[]);
    }
}

/// Takes every part even after a write has failed, since the others are waiting to hand theirs in.
fn write_ends(peers: &dyn Peers, parts: &[Part], texts: &[String], output: &mut Output) -> Result<(), Failure> {
    let mut written = Ok(());
    for Part { rank, section, pages, .. } in parts {
        let handed_in = if *rank == 0 { None } else { peers.exchange(&[], &[*rank]).pop() };
        let (head, tail) = handed_in.as_deref().unwrap_or(texts[*section].as_bytes()).split_at(pages.start);
        written = written.and_then(|()| {
            output.write(|out| out.write_all(head))?;
            output.skip(pages.len())?;
            output.write(|out| out.write_all(tail))
        });
    }
    written
}
