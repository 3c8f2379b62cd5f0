//! Zip archives, read member by member from any number of threads and never unpacked.
//!
//! `rawzip` lists a directory of a million members without keeping it, and `libdeflate` inflates a small whole
//! buffer faster than a streaming decoder does.

use std::cell::RefCell;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use libdeflater::Decompressor;
use rawzip::{CompressionMethod, FileReader, ReaderAt, ZipArchive};

use super::names::is_wanted;
use crate::error::{Code, Error, Result};
use crate::read::format::has_extension;
use crate::{interrupt, limits};

/// An open archive.
pub struct Zip {
    archive: ZipArchive<FileReader>,
    /// The members that circuits may include, by path.
    includes: HashMap<String, Member>,
}

/// Where one member lies.
#[derive(Clone, Copy)]
pub struct Member {
    offset: u64,
    packed_size: u32,
    size: u32,
    checksum: u32,
    method: CompressionMethod,
    encrypted: bool,
}

fn damaged(cause: impl std::fmt::Display) -> Box<Error> {
    Error::new(Code::Io, format!("the zip archive is damaged ({cause}); fetch or pack it again"))
}

/// Each circuit's path and place.
type Members = Vec<(Arc<str>, Member)>;

/// An archive, and the circuits in it.
pub fn open(path: &Path) -> Result<(Arc<Zip>, Members)> {
    let label = path.to_string_lossy();
    let file = File::open(path).map_err(|cause| Error::unreadable(&label, cause))?;
    let mut buffer = vec![0; rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
    let archive = ZipArchive::from_file(file, &mut buffer).map_err(damaged)?;
    let (mut members, mut includes, mut expanded) = (Vec::new(), HashMap::default(), 0u64);
    let mut directory = archive.entries(&mut buffer);
    while let Some(record) = directory.next_entry().map_err(damaged)? {
        interrupt::poll();
        let raw = record.file_path();
        let name =
            str::from_utf8(raw.as_ref()).map_or_else(|_| String::from_utf8_lossy(raw.as_ref()), Into::into);
        let (method, encrypted) = (record.compression_method(), record.flags().is_encrypted());
        let sizes = [record.compressed_size_hint(), record.uncompressed_size_hint()];
        let [packed_size, size] = sizes.map(|size| u32::try_from(size).unwrap_or(u32::MAX));
        let member = Member {
            offset: record.local_header_offset(),
            packed_size,
            size,
            checksum: record.crc32(),
            method,
            encrypted,
        };
        if is_wanted(&name) {
            expanded += record.uncompressed_size_hint().min(limits::FILE_BYTES.most as u64);
            members.push((Arc::<str>::from([&label, "/", &name].concat()), member));
        } else if has_extension(&name, "inc") {
            includes.insert(format!("{label}/{name}"), member);
        }
    }
    let ratio = expanded.saturating_sub(limits::FILE_BYTES.most as u64) / archive.end_offset().max(1);
    limits::ARCHIVE_RATIO.check(ratio as usize)?;
    Ok((Arc::new(Zip { archive, includes }), members))
}

thread_local! {
    static INFLATER: RefCell<Decompressor> = RefCell::new(Decompressor::new());
}

impl Zip {
    pub(super) fn read(&self, member: &Member) -> Result<Vec<u8>> {
        if member.encrypted
            || ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&member.method)
        {
            let message =
                "is encrypted, or compressed with another method than deflate; pack it again with plain zip";
            return Err(Error::new(Code::Io, message));
        }
        let (packed_size, size) = (member.packed_size as usize, member.size as usize);
        limits::FILE_BYTES.check(size.max(packed_size))?;
        let (buffer, start) = self.fetch(member.offset, packed_size)?;
        let packed = &buffer[start..][..packed_size];
        let mut bytes =
            if member.method == CompressionMethod::STORE { packed.to_vec() } else { vec![0; size] };
        if member.method == CompressionMethod::DEFLATE {
            let written =
                INFLATER.with_borrow_mut(|inflater| inflater.deflate_decompress(packed, &mut bytes));
            bytes.truncate(written.map_err(damaged)?);
        }
        if libdeflater::crc32(&bytes) == member.checksum { Ok(bytes) } else { Err(damaged("wrong checksum")) }
    }

    /// A member's local header and data, and where the data start. The header's length is guessed, so that one
    /// system call nearly always serves for both.
    fn fetch(&self, offset: u64, packed_size: usize) -> Result<(Vec<u8>, usize)> {
        const FIXED: usize = 30;
        let read = |length: usize| {
            let mut buffer =
                vec![0; (length as u64).min(self.archive.end_offset().saturating_sub(offset)) as usize];
            self.archive.get_ref().read_exact_at(&mut buffer, offset).map(|()| buffer).map_err(damaged)
        };
        let buffer = read(FIXED + 256 + packed_size)?;
        let Some([b'P', b'K', 3, 4, .., a, b, c, d]) = buffer.first_chunk::<FIXED>().copied() else {
            return Err(damaged("no member header"));
        };
        let start = FIXED + usize::from(u16::from_le_bytes([a, b])) + usize::from(u16::from_le_bytes([c, d]));
        let buffer = if start + packed_size <= buffer.len() { buffer } else { read(start + packed_size)? };
        if start + packed_size <= buffer.len() {
            Ok((buffer, start))
        } else {
            Err(damaged("a member is cut short"))
        }
    }

    /// Reads the include file at `path`.
    pub(super) fn read_include(&self, path: &str) -> Option<Result<Vec<u8>>> {
        self.includes.get(path).map(|member| self.read(member))
    }
}
