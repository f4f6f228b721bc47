//! From paths to text.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use slicefed_crds::limits;

use super::{split, tree::Malformed};

pub struct Source {
    pub name: String,
    pub text: Result<String, Malformed>,
}

impl Source {
    /// UTF-8, unless a byte-order mark says UTF-16.
    pub fn decode(name: String, bytes: &[u8]) -> Self {
        let (text, encoding, damaged) = encoding_rs::UTF_8.decode(bytes);
        // UTF-16 without its mark passes for UTF-8 with a NUL in every other byte.
        let first_bad = if damaged { text.find(char::REPLACEMENT_CHARACTER) } else { text.find('\0') };
        let text = match first_bad {
            None => Ok(split::within_yaml(text.into_owned())),
            Some(offset) => Err(Malformed {
                line: 1 + text[..offset].matches('\n').count(),
                message: format!("this is not {} text; save the file as UTF-8", encoding.name()),
            }),
        };
        Self { name, text }
    }
}

pub fn read(paths: &[PathBuf], recursive: bool) -> Result<Vec<Source>> {
    let mut files = Vec::new();
    for path in paths {
        if !is_stdin(path) && path.is_dir() {
            let before = files.len();
            list(path, recursive, &mut files)?;
            let hint = if recursive { "" } else { "; -R reads the folders inside it" };
            ensure!(files.len() > before, "{} has no .yaml, .yml or .json files{hint}", path.display());
        } else {
            files.push(path.clone());
        }
    }
    let mut room = limits::APPLY_BYTES;
    let mut sources = Vec::new();
    for path in files {
        let name = if is_stdin(&path) { "<stdin>".into() } else { path.display().to_string() };
        let bytes = read_within(&path, room).with_context(|| format!("cannot read {name}"))?;
        let bytes = bytes.with_context(|| too_large(&format!("with {name}")))?;
        room -= bytes.len();
        sources.push(Source::decode(name, &bytes));
    }
    Ok(sources)
}

pub fn too_large(how: &str) -> String {
    format!("{how}, the input is over the limit of {} MiB at once; apply it in parts", limits::APPLY_BYTES >> 20)
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// `None` if there are more than `room` bytes.
fn read_within(path: &Path, room: usize) -> io::Result<Option<Vec<u8>>> {
    let reader: Box<dyn Read> = if is_stdin(path) {
        Box::new(io::stdin().lock())
    } else if fs::metadata(path)?.len() > room as u64 {
        return Ok(None);
    } else {
        Box::new(File::open(path)?)
    };
    let mut bytes = Vec::new();
    reader.take(room as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= room).then_some(bytes))
}

fn list(folder: &Path, recursive: bool, files: &mut Vec<PathBuf>) -> Result<()> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.with_context(|| format!("cannot read {}", folder.display()))?;
    // Hidden entries are editors' locks, `.git`, and the second copy in a mounted ConfigMap.
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = entry.path();
        let extension = path.extension().unwrap_or_default();
        // A link to a folder is not followed, so there can be no loop.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if recursive {
                list(&path, recursive, files)?;
            }
        } else if ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            files.push(path);
        }
    }
    Ok(())
}
