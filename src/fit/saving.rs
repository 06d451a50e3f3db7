//! A fit in a file: versioned JSON, written atomically.

use std::io::Write;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::model::Model;
use super::result::{Fit, Record};
use crate::error::{DataError, ModelError};
use crate::{Error, Result};

/// A kind of file, and the newest version of it.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub(super) name: &'static str,
    pub(super) version: u32,
}

const FIT: Format = Format { name: "hessia-fit", version: 1 };

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    format: String,
    version: u32,
    /// The likelihood's name and arguments.
    likelihood: String,
    /// Of the compact JSON of `content`. A file that was edited could otherwise index out of range.
    checksum: String,
    content: T,
}

/// FNV-1a, which unlike std's hashers is the same in every release.
pub(super) fn checksum(content: &impl Serialize) -> String {
    let bytes = serde_json::to_vec(content).unwrap_or_default();
    let hash = bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash: u64, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("{hash:016x}")
}

fn io_error(path: &Path, source: std::io::Error) -> Error {
    DataError::Io { file: path.display().to_string(), source }.into()
}

impl Format {
    /// The file is replaced whole or not at all.
    pub(super) fn write(self, path: &Path, model: &Model, content: &impl Serialize) -> Result<()> {
        let (format, likelihood) = (self.name.to_owned(), model.function.signature.to_string());
        let envelope =
            Envelope { format, version: self.version, likelihood, checksum: checksum(content), content };
        let write = || -> std::io::Result<()> {
            let folder =
                path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            let mut file =
                tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
            file.write_all(&serde_json::to_vec(&envelope)?)?;
            file.as_file().sync_all()?;
            file.persist(path).map(drop).map_err(|error| error.error)
        };
        write().map_err(|source| {
            ModelError::Unwritable { file: path.display().to_string(), reason: source.to_string() }.into()
        })
    }

    pub(super) fn read<T: DeserializeOwned>(self, path: &Path, model: &Model) -> Result<T> {
        let refuse =
            |reason: String| Error::from(ModelError::Unloadable { file: path.display().to_string(), reason });
        let damaged = |error: serde_json::Error| {
            refuse(format!("it is cut short, damaged or no {} file ({error}); save it again", self.name))
        };
        let bytes = std::fs::read(path).map_err(|source| io_error(path, source))?;
        let envelope: Envelope<serde_json::Value> = serde_json::from_slice(&bytes).map_err(damaged)?;
        let Envelope { format, version, likelihood, content, .. } = envelope;
        let expected = model.function.signature.to_string();
        Err(refuse(if format != self.name {
            format!("it is a {format} file, and no {} file", self.name)
        } else if version > self.version {
            format!(
                "it has format version {version}, and this hessia reads up to {}; upgrade hessia",
                self.version
            )
        } else if likelihood != expected {
            format!(
                "it is of the likelihood `{likelihood}`, and not of `{expected}`; load it with the model that made it"
            )
        } else if envelope.checksum != checksum(&content) {
            "it was changed after it was saved; save it again".to_owned()
        } else {
            return serde_json::from_value(content).map_err(damaged);
        }))
    }
}

impl Fit {
    /// Saves the fit as versioned JSON. It holds no row of the data. A failure leaves any earlier file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        FIT.write(path.as_ref(), &self.model, &self.record)
    }
}

impl Model {
    /// Loads a fit of this likelihood, with the formulas, levels and options that it was saved with. It predicts
    /// bit for bit as it did before.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Fit> {
        let record: Record = FIT.read(path.as_ref(), self)?;
        Ok(Fit { model: self.clone(), record, run: None })
    }
}
