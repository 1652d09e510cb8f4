//! What the tests and the runners share.

pub mod generator;
pub mod worker;

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The folder of this crate.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The `.js` files under `path`, in order.
pub fn scripts(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(Vec::from_iter(
            path.extension()
                .is_some_and(|it| it == "js")
                .then(|| path.to_owned()),
        ));
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(path)? {
        found.extend(scripts(&entry?.path())?);
    }
    found.sort();
    Ok(found)
}
