//! The CLI's configuration file, to which a new hub adds its administrator.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use slicefed_crds::values::Name;

use crate::credentials::Credentials;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Contexts {
    pub current_context: String,
    pub contexts: BTreeMap<String, Context>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Context {
    /// The tenant of commands that name none.
    #[serde(default)]
    pub namespace: Name,
    pub hub: Credentials,
}

impl Contexts {
    /// `$SLICEFED_CONFIG`, else a file in the user's configuration folder.
    pub fn default_path() -> PathBuf {
        let chosen = std::env::var_os("SLICEFED_CONFIG").filter(|path| !path.is_empty());
        chosen.map_or_else(|| dirs::config_dir().unwrap_or_default().join("slicefed/config"), PathBuf::from)
    }

    /// A missing file has no contexts.
    pub fn load(path: &Path) -> io::Result<Self> {
        match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            // A snippet of the file could show a key.
            text => {
                serde_saphyr::from_str(&text?).map_err(|error| io::Error::other(error.without_snippet().to_string()))
            }
        }
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        write_private(path, serde_saphyr::to_string(self).map_err(io::Error::other)?.as_bytes())
    }
}

/// Replaces a file atomically and durably. Only its owner can read it.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or_else(|| io::Error::other("not a file's path"))?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    fs::File::open(folder)?.sync_all()
}
