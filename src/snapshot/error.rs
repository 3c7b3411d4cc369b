//! Why a file or a folder can't be read.

use git2::Oid;

pub(super) const MAX_FOLDER_DEPTH: usize = 512;
pub(super) const IS_FORBIDDEN: &str = "permission to read it, or a folder above it, is denied";

/// An error about a file's content names that content, so that each edit makes a new finding.
#[derive(Clone, Debug)]
pub enum ReadError {
    TooLarge {
        limit: usize,
        content: Oid,
    },
    /// A git filter stores it as a pointer or a cipher.
    Encoded {
        content: Oid,
    },
    /// Git does not have the object, as in a partial clone.
    Missing(Oid),
    MalformedTree(Oid),
    /// With the start of the folder's path.
    TooDeep(String),
    Failed(String),
}

impl ReadError {
    /// The way out.
    pub fn help(&self) -> &'static str {
        match self {
            Self::TooLarge { .. } => "shorten the file",
            Self::Encoded { .. } => {
                "give it `-filter` in .gitattributes and run `git add --renormalize` on it, or list the path under `exclude`"
            }
            Self::Missing(_) => {
                "fetch the missing objects with `git fetch --refetch --no-filter`, or check the repository with `git fsck`"
            }
            Self::MalformedTree(_) => "run `git fsck` to see the damage",
            Self::TooDeep(_) => {
                "remove that folder; if it is committed already, commit its removal with `--no-verify`"
            }
            Self::Failed(why) if why == IS_FORBIDDEN => {
                "give yourself permission to read it, or list the path under `exclude`"
            }
            Self::Failed(_) => {
                "keep the files themselves in this repository, or list the path under `exclude`"
            }
        }
    }
}

impl std::fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let named = |content: &Oid| format!("(content {:.12})", content.to_string());
        formatter.write_str(&match self {
            Self::TooLarge { limit, content } => {
                let (mebibytes, content) = (limit >> 20, named(content));
                format!("it is larger than the limit of {mebibytes} MiB {content}")
            }
            Self::Encoded { content } => {
                format!("a git filter stores it in encoded form {}", named(content))
            }
            Self::Missing(id) => format!("git object {id} is missing"),
            Self::MalformedTree(id) => format!("git tree {id} has a malformed entry"),
            Self::TooDeep(start) => format!(
                "folders under {start} are nested past the limit of {MAX_FOLDER_DEPTH} levels"
            ),
            Self::Failed(why) => why.clone(),
        })
    }
}

impl From<ReadError> for crate::error::Error {
    fn from(error: ReadError) -> Self {
        Self::new(error.to_string()).help(error.help())
    }
}
