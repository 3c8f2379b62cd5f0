//! Tar archives, plain or compressed, which can only be read from start to end.
//!
//! Members are kept in memory, each as its difference from a recent member that was kept whole. Mutants differ by
//! a line, so gigabytes of them take megabytes.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use super::archive::Contents;
use super::entry::{Entry, Place};
use super::escape::{escape, path_text};
use super::includes::IncludeFiles;
use super::names::{Kind, normal};
use crate::error::{Code, Error, Result};
use crate::read::text::{common_prefix, common_suffix};
use crate::{interrupt, limits};

/// A file as the two ends of another, around a middle of its own.
pub struct Delta {
    base: Arc<[u8]>,
    prefix: usize,
    middle: Box<[u8]>,
    suffix: usize,
}

impl Delta {
    /// `bytes` against `base`. If they differ in more than a small part, `bytes` become the new base.
    fn new(bytes: &[u8], base: &mut Arc<[u8]>) -> Self {
        let prefix = common_prefix(base, bytes);
        let suffix = common_suffix(&base[prefix..], &bytes[prefix..]);
        let middle = &bytes[prefix..bytes.len() - suffix];
        if middle.len() <= 64 + bytes.len() / 16 {
            return Self { base: base.clone(), prefix, middle: middle.into(), suffix };
        }
        *base = bytes.into();
        Self { base: base.clone(), prefix: bytes.len(), middle: Box::default(), suffix: 0 }
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        [&self.base[..self.prefix], &self.middle, &self.base[self.base.len() - self.suffix..]].concat()
    }
}

/// A stream that must not end: an archive closes with a block of zeros, and nothing reads past that.
///
/// The `tar` crate takes the end of the stream for the end of a member, or of the archive.
struct Unending<R>(R);

impl<R: Read> Read for Unending<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() => Err(ErrorKind::UnexpectedEof.into()),
            count => Ok(count),
        }
    }
}

fn damaged(cause: std::io::Error) -> Box<Error> {
    let cause: String = match cause.kind() {
        ErrorKind::UnexpectedEof => "it ends early".into(),
        _ => cause.to_string().chars().filter(|letter| !letter.is_control()).take(80).collect(),
    };
    Error::new(Code::Io, format!("the tar archive is damaged ({cause}); fetch or pack it again"))
}

/// The archive's bytes, decompressed as its first bytes say, and how many of them there may be.
fn open(path: &Path) -> Result<(Box<dyn Read>, u64)> {
    let unreadable = |cause| Error::unreadable(path_text(path), cause);
    let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
    let size = file.get_ref().metadata().map_err(unreadable)?.len();
    let stream: Box<dyn Read> = match file.fill_buf().map_err(unreadable)? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
        // A Zstandard stream opens with a frame of data, or with a skippable one.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(zstd::Decoder::with_buffer(file).map_err(damaged)?)
        }
        _ => Box::new(file),
    };
    Ok((
        stream,
        size.saturating_mul(limits::ARCHIVE_RATIO.most as u64).saturating_add(limits::FILE_BYTES.most as u64),
    ))
}

/// Reads on to the end, which has a decoder check its checksum. Tells whether there were only zeros.
fn is_padding(rest: &mut impl BufRead) -> Result<bool> {
    let mut only_zeros = true;
    loop {
        interrupt::poll();
        let block = rest.fill_buf().map_err(damaged)?;
        if block.is_empty() {
            return Ok(only_zeros);
        }
        only_zeros &= block.iter().all(|byte| *byte == 0);
        let length = block.len();
        rest.consume(length);
    }
}

/// Puts the content of a member in `bytes`. The outer error is the archive's, and the inner one the member's.
fn read_member(member: &mut tar::Entry<impl Read>, bytes: &mut Vec<u8>) -> Result<Result<()>> {
    bytes.clear();
    if !member.header().entry_type().is_file() {
        let message = "is a link, not a file; pack the archive with tar -h --hard-dereference";
        return Ok(Err(Error::new(Code::Io, message)));
    }
    let fits = limits::FILE_BYTES.check(member.size() as usize);
    if fits.is_ok() {
        member.read_to_end(bytes).map_err(damaged)?;
    }
    Ok(fits)
}

/// A file that is given to `tar` twice is stored the second time as a link to itself.
fn links_to_itself(member: &tar::Entry<impl Read>, name: &str) -> bool {
    member.header().entry_type().is_hard_link()
        && member.link_name_bytes().is_some_and(|target| normal(&escape(&target)) == normal(name))
}

fn read_members(archive: &mut tar::Archive<impl Read>, label: &str) -> Result<Contents> {
    let (mut contents, mut circuits, mut includes) =
        (Contents::default(), Vec::new(), IncludeFiles::new(label));
    let (mut base, mut bytes, mut held) = (Arc::default(), Vec::new(), 0);
    for member in archive.entries().map_err(damaged)? {
        interrupt::poll();
        let mut member = member.map_err(damaged)?;
        let name = escape(&member.path_bytes()).trim_start_matches("./").to_owned();
        let (path, kind) = (format!("{label}/{name}"), Kind::of(&name));
        if kind == Kind::Other || member.header().entry_type().is_dir() || links_to_itself(&member, &name) {
            continue;
        }
        held += path.len() + 128;
        limits::ARCHIVE_BYTES.check(held)?;
        if kind == Kind::Archive {
            contents.pass_over(&path);
            continue;
        }
        let read = read_member(&mut member, &mut bytes)?.map_err(|error| error.in_file(&path));
        if kind == Kind::Include {
            held += bytes.len();
            includes.insert(&name, read.map(|()| bytes.clone()));
        } else {
            let delta = read.map(|()| Delta::new(&bytes, &mut base));
            if let Ok(delta) = &delta {
                held += if Arc::strong_count(&base) == 2 { bytes.len() } else { delta.middle.len() };
            }
            circuits.push((path, delta));
        }
    }
    let includes = Arc::new(includes);
    contents.entries.extend(circuits.into_iter().map(|(path, delta)| Entry {
        path: path.into(),
        place: delta.map_or_else(Place::Broken, |delta| Place::Tar(includes.clone(), Arc::new(delta))),
    }));
    Ok(contents)
}

/// The members of the archive at `path`, whose text is `label`, in the archive's order.
pub fn list(path: &Path, label: &str) -> Result<Contents> {
    let (stream, allowed) = open(path)?;
    let mut stream = BufReader::with_capacity(1 << 16, stream.take(allowed));
    let listed = read_members(&mut tar::Archive::new(Unending(&mut stream)), label);
    let checked = listed.and_then(|contents| Ok((contents, is_padding(&mut stream)?)));
    if stream.get_ref().limit() == 0 {
        return Err(limits::ARCHIVE_RATIO.refusal());
    }
    let (mut contents, is_all) = checked?;
    if !is_all {
        let message =
            format!("{label} goes on after its end mark, and the rest is not read; unpack it with tar -i");
        contents.warnings.push(*Error::new(Code::Corpus, message));
    }
    Ok(contents)
}
