//! Output files that fail early, never replace an input, and leave an earlier file alone unless they are complete.

mod distinct;

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::Draft;
use crate::command::failure::Failure;
pub use distinct::check_distinct;

const BUFFER_BYTES: usize = 64 << 10;
/// Marks a file that has not been written to its end.
pub(super) const PARTIAL: &str = ".partial";

/// Writes to standard output. Unlike `print!`, it does not panic on a closed pipe or a full disk.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(|error| unwritable(Path::new("-"), &error))
}

pub fn unwritable(path: &Path, error: &io::Error) -> Failure {
    let name = if path == "-" { Path::new("standard output") } else { path };
    Failure::other(format!("cannot write {}: {error}", name.display()))
}

pub fn is_standard_output(path: &Path) -> bool {
    path == "-" || distinct::same_file(path, Path::new("/dev/stdout"))
}

/// Devices, pipes and inherited descriptors cannot be replaced by renaming.
pub fn is_stream(path: &Path) -> bool {
    let descriptor = ["/dev/fd", "/dev/stderr", "/proc"].iter().any(|prefix| path.starts_with(prefix));
    descriptor || is_standard_output(path) || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Makes sure that the regular file at `target` can be replaced, and leaves it as it is.
pub(super) fn check_writable(target: &Path) -> io::Result<()> {
    // Opening the old file shows that we may write it, which renaming over it would not ask.
    match File::options().append(true).open(target) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Draft::hidden(target)?.file().write_all(b"\n"),
    }
}

/// A file in the making. Dropping it without [`finish`](Self::finish) leaves a regular file as it was.
pub struct Output {
    name: PathBuf,
    writer: BufWriter<Box<dyn Write>>,
    /// The regular file to replace. A stream has none.
    target: Option<PathBuf>,
    /// Made by the first write, so that a process that is killed before then leaves nothing behind.
    draft: Option<Draft>,
    is_visible: bool,
    /// The draft's length after the last write that succeeded.
    complete_bytes: u64,
}

impl Output {
    /// `-` is standard output.
    pub fn create(path: &Path) -> Result<Self, Failure> {
        let open = || -> io::Result<(Box<dyn Write>, _)> {
            if is_standard_output(path) {
                Ok((Box::new(io::stdout()), None))
            } else if is_stream(path) {
                Ok((Box::new(File::options().append(true).open(path)?), None))
            } else {
                let target = Draft::target_of(path)?;
                check_writable(&target)?;
                Ok((Box::new(io::sink()), Some(target)))
            }
        };
        let (sink, target) = open().map_err(|error| unwritable(path, &error))?;
        let writer = BufWriter::with_capacity(BUFFER_BYTES, sink);
        Ok(Self { name: path.into(), writer, target, draft: None, is_visible: false, complete_bytes: 0 })
    }

    /// Writes under a visible name, so that not even a kill loses what has been written.
    pub(super) fn visible(self) -> Self {
        Self { is_visible: true, ..self }
    }

    pub(super) fn is_stream(&self) -> bool {
        self.target.is_none()
    }

    /// Calls `write` and then flushes, so that a full disk or a closed pipe shows at once.
    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        self.try_write(write).map_err(|error| {
            // What is left in the buffer must not reach the file later.
            let failed = std::mem::replace(&mut self.writer, BufWriter::new(Box::new(io::sink())));
            drop(failed.into_parts());
            unwritable(&self.name, &error)
        })
    }

    fn try_write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        if let (Some(target), None) = (&self.target, &self.draft) {
            let draft = if self.is_visible { Draft::visible(target, PARTIAL) } else { Draft::hidden(target) }?;
            *self.writer.get_mut() = Box::new(draft.file().try_clone()?);
            self.draft = Some(draft);
        }
        write(&mut self.writer)?;
        self.writer.flush()?;
        if let Some(draft) = &self.draft {
            self.complete_bytes = draft.file().stream_position()?;
        }
        Ok(())
    }

    /// The file so far and its length, for other processes to write into. A stream has none.
    pub(super) fn end(&mut self) -> Result<Option<(PathBuf, u64)>, Failure> {
        self.write(|_| Ok(()))?;
        Ok(self.draft.as_ref().map(|draft| (draft.path().into(), self.complete_bytes)))
    }

    /// Passes over what another process has written.
    pub(super) fn skip(&mut self, bytes: usize) -> Result<(), Failure> {
        let skipped = self.draft.as_ref().map_or(Ok(()), |draft| draft.file().seek_relative(bytes as i64));
        skipped.map_err(|error| unwritable(&self.name, &error))
    }

    pub(super) fn cut_at(&self, length: u64) -> io::Result<()> {
        self.draft.as_ref().map_or(Ok(()), |draft| draft.file().set_len(length))
    }

    /// After a failed write, cuts the file back to before it, or to its last whole line if it was the first.
    pub(super) fn cut_back(&self) -> io::Result<()> {
        let Some(mut file) = self.draft.as_ref().map(Draft::file) else { return Ok(()) };
        if self.complete_bytes > 0 {
            return self.cut_at(self.complete_bytes);
        }
        let (start, mut end) = (file.metadata()?.len().saturating_sub(BUFFER_BYTES as u64), Vec::new());
        file.seek(SeekFrom::Start(start))?;
        file.read_to_end(&mut end)?;
        file.set_len(start + end.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last as u64 + 1))
    }

    /// Gives the file its name. If that fails, it is kept under another, which the failure names.
    pub fn finish(mut self) -> Result<(), Failure> {
        self.write(|_| Ok(()))?;
        let Some(mut draft) = self.draft else { return Ok(()) };
        // Only an earlier file can be lost to a power cut, so only then is the disk worth waiting for.
        let committed =
            if self.target.is_some_and(|old| old.exists()) { draft.commit_durably() } else { draft.commit() };
        committed.map_err(|error| {
            let (failure, kept) = (unwritable(&self.name, &error), draft.keep_as(".finished"));
            match kept {
                Some(path) => failure.and(format_args!("its contents are in {}", path.display())),
                None => failure,
            }
        })
    }

    /// Keeps an incomplete file under its name plus `suffix`, and returns that name if there was anything to keep.
    pub(super) fn keep_as(self, suffix: &str) -> Option<PathBuf> {
        let draft = self.draft?;
        if draft.file().metadata().is_ok_and(|found| found.len() == 0) {
            let _ = fs::remove_file(draft.path());
        }
        draft.keep_as(suffix)
    }
}
