//! Why something is not a package.

use ngram_protocol::wire::Failure;

/// Why a package cannot be read or made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PackageError {
    /// It is past a limit.
    #[error("it has {found} {what}, and the limit is {limit}")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much.
        found: usize,
        /// How much there may be.
        limit: usize,
    },
    /// It ends too soon.
    #[error("it is cut short; get the whole file")]
    Truncated,
    /// It is not JSON of the right shape.
    #[error("it is not a Figment package: {0}")]
    Malformed(String),
    /// It does not match a hash of its own.
    #[error("{0}, so it was changed after it was published; get the file as it was exported")]
    Altered(String),
    /// One of its files is not what it should be, or is missing, unused or repeated.
    #[error("its file {name} {problem}")]
    File {
        /// The file's hash or address.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
    /// Its entities or its definition break a rule.
    #[error("its content is invalid: {0}")]
    Invalid(#[from] Failure),
}

impl PackageError {
    pub(super) fn check(what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        if found > limit { Err(Self::TooLarge { what, found, limit }) } else { Ok(()) }
    }

    pub(super) fn file(name: &str, problem: impl ToString) -> Self {
        Self::File { name: name.into(), problem: problem.to_string() }
    }
}

impl From<serde_path_to_error::Error<serde_json::Error>> for PackageError {
    fn from(error: serde_path_to_error::Error<serde_json::Error>) -> Self {
        if error.inner().is_eof() {
            Self::Truncated
        } else {
            Self::Malformed(format!("{:.400}", error.to_string()))
        }
    }
}
