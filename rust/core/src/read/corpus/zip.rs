//! Zip archives, read member by member from any number of threads and never unpacked.
//!
//! `rawzip` lists a directory of a million members without keeping it, and `libdeflate` inflates a small whole
//! buffer faster than a streaming decoder does.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fs::File;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;

use libdeflater::Decompressor;
use oem_cp::code_table::DECODING_TABLE_CP437;
use rawzip::extra_fields::ExtraFieldId;
use rawzip::{CompressionMethod, FileReader, ReaderAt, ZipArchive, ZipFileHeaderRecord};

use super::archive::Contents;
use super::entry::{Entry, Place};
use super::escape::escape;
use super::includes::IncludeFiles;
use super::names::Kind;
use crate::error::{Code, Error, Result};
use crate::{interrupt, limits};

/// An open archive.
pub struct Zip {
    archive: ZipArchive<FileReader>,
    includes: IncludeFiles<Member>,
}

/// What the directory says of one member.
#[derive(Clone, Copy)]
pub struct Member {
    offset: u64,
    packed_size: u32,
    size: u32,
    checksum: u32,
    name_hash: u32,
    method: CompressionMethod,
    encrypted: bool,
}

fn damaged(cause: impl std::fmt::Display) -> Box<Error> {
    Error::new(Code::Io, format!("the zip archive is damaged ({cause}); fetch or pack it again"))
}

/// The length of a member's own header, up to its name.
const HEADER: usize = 30;

impl Member {
    fn new(record: &ZipFileHeaderRecord) -> Self {
        let sizes = [record.compressed_size_hint(), record.uncompressed_size_hint()];
        let [packed_size, size] = sizes.map(|size| u32::try_from(size).unwrap_or(u32::MAX));
        Self {
            offset: record.local_header_offset(),
            packed_size,
            size,
            checksum: record.crc32(),
            name_hash: name_hash(record.file_path().as_ref()),
            method: record.compression_method(),
            encrypted: record.flags().is_encrypted(),
        }
    }

    /// Whether the member's own header says the same.
    fn agrees_with(&self, header: &[u8; HEADER], name: &[u8]) -> bool {
        let long = |at: usize| u32::from(short(header, at)) | u32::from(short(header, at + 2)) << 16;
        let (flags, method) = (short(header, 6), short(header, 8));
        // A writer that streams puts the checksum and sizes after the data, and Zip64 puts the sizes elsewhere.
        let is_streamed = flags & 8 != 0;
        let size_agrees = |at, size| [size, u32::MAX].contains(&long(at));
        name_hash(name) == self.name_hash
            && method == self.method.as_u16()
            && (flags & 1 != 0) == self.encrypted
            && (is_streamed
                || (long(14) == self.checksum
                    && size_agrees(18, self.packed_size)
                    && size_agrees(22, self.size)))
    }
}

fn name_hash(name: &[u8]) -> u32 {
    foldhash::fast::FixedState::default().hash_one(name) as u32
}

fn short(header: &[u8; HEADER], at: usize) -> u16 {
    u16::from_le_bytes([header[at], header[at + 1]])
}

/// A member's name. Many tools write UTF-8 without saying so, so code page 437 is the last resort.
fn name_of<'a>(record: &'a ZipFileHeaderRecord) -> Cow<'a, str> {
    let raw = record.file_path().as_bytes();
    // The field holds its version, and the checksum of the name that it stands for.
    let unicode = record.extra_fields().find_map(|field| match field {
        (ExtraFieldId::INFO_ZIP_UNICODE_PATH, [1, rest @ ..]) => {
            rest.strip_prefix(&libdeflater::crc32(raw).to_le_bytes()).filter(|name| !name.is_empty())
        }
        _ => None,
    });
    match unicode {
        Some(name) => escape(name),
        None if record.flags().is_utf8() => escape(raw),
        None => str::from_utf8(raw).map_or_else(
            |_| oem_cp::decode_string_complete_table(raw, &DECODING_TABLE_CP437).into(),
            Cow::from,
        ),
    }
}

/// The members of the archive at `path`, whose text is `label`, in the directory's order.
pub fn list(path: &Path, label: &str) -> Result<Contents> {
    let file = File::open(path).map_err(|cause| Error::unreadable(label, cause))?;
    let mut buffer = vec![0; rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
    let archive = ZipArchive::from_file(file, &mut buffer).map_err(damaged)?;
    let (mut contents, mut circuits, mut includes) =
        (Contents::default(), Vec::new(), IncludeFiles::new(label));
    let (mut count, mut expanded, mut path) = (0u64, 0u64, format!("{label}/"));
    let mut directory = archive.entries(&mut buffer);
    while let Some(record) = directory.next_entry().map_err(damaged)? {
        interrupt::poll();
        count += 1;
        let member = Member::new(&record);
        let name = name_of(&record);
        path.truncate(label.len() + 1);
        path += &name;
        match Kind::of(&name) {
            Kind::Circuit => {
                expanded += record.uncompressed_size_hint().min(limits::FILE_BYTES.most as u64);
                circuits.push((Arc::<str>::from(path.as_str()), member));
                continue;
            }
            Kind::Include => includes.insert(&name, member),
            Kind::Archive => contents.pass_over(&path),
            Kind::Other => {}
        }
        // A circuit's header is checked when it is read. This one could be a circuit that the directory misnames.
        fetch(&archive, &member, 0)?;
    }
    // Without Zip64 the count has 16 bits, and writers let it wrap or stop at the top.
    if ![count, count & 0xffff, count.min(0xffff)].contains(&archive.entries_hint()) {
        return Err(damaged(format!("its directory lists {count} of {} members", archive.entries_hint())));
    }
    let ratio = expanded.saturating_sub(limits::FILE_BYTES.most as u64) / archive.end_offset().max(1);
    limits::ARCHIVE_RATIO.check(ratio as usize)?;
    let zip = Arc::new(Zip { archive, includes });
    let entry = |(path, member)| Entry { path, place: Place::Zip(zip.clone(), member) };
    contents.entries = circuits.into_iter().map(entry).collect();
    Ok(contents)
}

/// A member's own header, checked, with `wanted` bytes of its data; and where those start. The header's length is
/// guessed, so that one system call nearly always serves for both.
fn fetch(archive: &ZipArchive<FileReader>, member: &Member, wanted: usize) -> Result<(Vec<u8>, usize)> {
    let read = |length: usize| {
        let mut buffer =
            vec![0; (length as u64).min(archive.end_offset().saturating_sub(member.offset)) as usize];
        archive.get_ref().read_exact_at(&mut buffer, member.offset).map(|()| buffer).map_err(damaged)
    };
    let buffer = read(HEADER + 256 + wanted)?;
    let Some(header @ [b'P', b'K', 3, 4, ..]) = buffer.first_chunk::<HEADER>().copied() else {
        return Err(damaged("no member header"));
    };
    let name_end = HEADER + usize::from(short(&header, 26));
    let start = name_end + usize::from(short(&header, 28));
    let buffer = if start + wanted <= buffer.len() { buffer } else { read(start + wanted)? };
    if buffer.len() < start + wanted {
        return Err(damaged("a member is cut short"));
    }
    let name = &buffer[HEADER..name_end];
    if !member.agrees_with(&header, name) {
        return Err(damaged(format!("its directory disagrees with the header of {:?}", escape(name))));
    }
    Ok((buffer, start))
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
        let (buffer, start) = fetch(&self.archive, member, packed_size)?;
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

    /// Reads the file that the member at `path` includes as `name`.
    pub(super) fn read_include(&self, path: &str, name: &str) -> Option<Result<Vec<u8>>> {
        self.includes.get(path, name).map(|member| self.read(member))
    }
}
