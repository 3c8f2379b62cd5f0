//! Tar archives, plain or compressed, which can only be read from start to end.
//!
//! Members are kept in memory, each as its difference from a recent member that was kept whole. Mutants differ by
//! a line, so gigabytes of them take megabytes.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::names::is_wanted;
use crate::error::{Code, Error, Result};
use crate::read::format::has_extension;
use crate::read::text::{common_prefix, common_suffix};
use crate::{interrupt, limits};

/// The include files of an archive, by path.
pub type IncludeFiles = HashMap<String, Vec<u8>>;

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

pub fn is_tar(path: &str) -> bool {
    let inner = |outer: &str| {
        has_extension(path, outer) && has_extension(&path[..path.len() - outer.len() - 1], "tar")
    };
    ["tar", "tgz", "tzst"].iter().any(|extension| has_extension(path, extension))
        || ["gz", "zst"].into_iter().any(inner)
}

fn damaged(cause: std::io::Error) -> Box<Error> {
    let cause: String = cause.to_string().chars().filter(|letter| !letter.is_control()).take(80).collect();
    Error::new(Code::Io, format!("the tar archive is damaged ({cause}); fetch or pack it again"))
}

/// The archive's bytes, decompressed as its first bytes say, and how many of them there may be.
fn open(path: &Path) -> Result<(Box<dyn Read>, u64)> {
    let unreadable = |cause| Error::unreadable(path.display(), cause);
    let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
    let size = file.get_ref().metadata().map_err(unreadable)?.len();
    let stream: Box<dyn Read> = match file.fill_buf().map_err(unreadable)? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::with_buffer(file).map_err(damaged)?),
        _ => Box::new(file),
    };
    Ok((
        stream,
        size.saturating_mul(limits::ARCHIVE_RATIO.most as u64).saturating_add(limits::FILE_BYTES.most as u64),
    ))
}

/// Each circuit's path and content.
type Members = Vec<(String, Result<Delta>)>;

/// The include files and the circuits of an archive.
pub fn read(path: &Path) -> Result<(Arc<IncludeFiles>, Members)> {
    let (label, (stream, allowed)) = (path.to_string_lossy(), open(path)?);
    let mut archive = tar::Archive::new(BufReader::with_capacity(1 << 16, stream.take(allowed)));
    let (mut members, mut includes) = (Vec::new(), IncludeFiles::default());
    let (mut base, mut bytes, mut held) = (Arc::default(), Vec::new(), 0);
    let mut read_all = || {
        for member in archive.entries().map_err(damaged)? {
            interrupt::poll();
            let mut member = member.map_err(damaged)?;
            let name = String::from_utf8_lossy(&member.path_bytes()).trim_start_matches("./").to_owned();
            let (path, is_include, kind) =
                (format!("{label}/{name}"), has_extension(&name, "inc"), member.header().entry_type());
            if kind.is_dir() || !(is_include || is_wanted(&name)) {
                continue;
            }
            held += path.len() + 128;
            limits::ARCHIVE_BYTES.check(held)?;
            let fault = if kind.is_file() {
                limits::FILE_BYTES.check(member.size() as usize).err()
            } else {
                Some(Error::new(
                    Code::Io,
                    "is a link, not a file; pack the archive with tar -h --hard-dereference",
                ))
            };
            if let Some(error) = fault {
                members.push((path, Err(error)));
                continue;
            }
            bytes.clear();
            member.read_to_end(&mut bytes).map_err(damaged)?;
            if is_include {
                held += bytes.len();
                includes.insert(path, bytes.clone());
            } else {
                let delta = Delta::new(&bytes, &mut base);
                held += if Arc::strong_count(&base) == 2 { bytes.len() } else { delta.middle.len() };
                members.push((path, Ok(delta)));
            }
        }
        Ok(())
    };
    let listed: Result<()> = read_all();
    // Displacement on to the end has the decoder check its checksum.
    let mut rest = archive.into_inner();
    let checked = listed.and_then(|()| std::io::copy(&mut rest, &mut std::io::sink()).map_err(damaged));
    if rest.get_ref().limit() == 0 {
        return Err(limits::ARCHIVE_RATIO.refusal());
    }
    checked.map(|_| (Arc::new(includes), members))
}
