//! Pictures to files.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use ngram_spatial::tools::Image;

/// A folder in which pictures get numbered names that no file has yet.
pub(crate) struct Album<'a> {
    folder: &'a Path,
    last: u64,
}

impl<'a> Album<'a> {
    pub(crate) fn open(folder: &'a Path) -> io::Result<Self> {
        fs::create_dir_all(folder).map(|()| Self { folder, last: 0 })
    }

    pub(crate) fn add(&mut self, image: &Image) -> io::Result<PathBuf> {
        let words = image.label.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty());
        let title: String = words.take(5).collect::<Vec<_>>().join("-").chars().take(48).collect();
        loop {
            self.last += 1;
            let name = format!("{:03}-{title}.{}", self.last, image.format.extension());
            let path = self.folder.join(name.to_lowercase());
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                file => return file?.write_all(&image.bytes).map(|()| path),
            }
        }
    }
}
