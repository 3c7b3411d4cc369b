//! What a repository is called where it is hosted, and the addresses of its commits and lines there.

use crate::snapshot::Repository;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

#[derive(Debug, PartialEq, Serialize)]
pub struct Remote {
    /// As in `owner/name`.
    pub name: String,
    /// Its web address, if the host's kind is known. It never holds a user or a password.
    pub forge: Option<String>,
}

impl Remote {
    /// `origin`, unless that is a folder.
    pub fn of(repository: &Repository) -> Option<Self> {
        let address = repository.output(&["remote", "get-url", "origin"]).ok()?;
        Self::parse(str::from_utf8(&address).ok()?.trim())
    }

    /// Its web address and its host's kind, if this is its own CI job. A company's host may have any name.
    pub fn address_in_job(&self) -> Option<(String, &'static str)> {
        let variable = |name| std::env::var(name).ok();
        let on_github = variable("GITHUB_SERVER_URL")
            .zip(variable("GITHUB_REPOSITORY"))
            .map(|(site, name)| (format!("{site}/{name}"), "github"));
        let on_gitlab = variable("CI_PROJECT_URL").map(|address| (address, "gitlab"));
        on_github
            .or(on_gitlab)
            .filter(|(address, _)| address.ends_with(&format!("/{}", self.name)))
    }

    fn parse(address: &str) -> Option<Self> {
        let (scheme, (authority, path)) = match address.split_once("://") {
            Some((scheme, rest)) => (scheme, rest.split_once('/')?),
            // One letter before the colon is a drive.
            None => (
                "ssh",
                address
                    .split_once(':')
                    .filter(|(host, _)| host.len() > 1 && !host.contains('/'))?,
            ),
        };
        let host = authority.rsplit('@').next()?;
        let path = path.trim_matches('/');
        let name = path.strip_suffix(".git").unwrap_or(path);
        // Anything else may be a query, or the rest of a password.
        let is_plain = |text: &str| {
            !text.is_empty()
                && text
                    .chars()
                    .all(|letter| letter.is_alphanumeric() || "-_.~/:".contains(letter))
        };
        if !is_plain(host) || !is_plain(name) {
            return None;
        }
        let site = match scheme {
            "http" | "https" => format!("{scheme}://{host}"),
            _ => format!(
                "https://{}",
                host.split(':')
                    .next()?
                    .trim_start_matches("altssh.")
                    .trim_start_matches("ssh.")
            ),
        };
        let forge = Some(format!("{site}/{name}")).filter(|address| Forge::at(address).is_some());
        Some(Self {
            name: name.to_owned(),
            forge,
        })
    }
}

/// How one kind of host spells its addresses.
struct Layout {
    /// Parts of a host's name that give the kind away.
    labels: &'static [&'static str],
    commit: &'static str,
    file: &'static str,
    /// Goes before a line's number, and turns off the rendering of Markdown, which has no lines.
    line: &'static str,
}

const LAYOUTS: [Layout; 4] = [
    Layout {
        labels: &["github", "ghe"],
        commit: "commit",
        file: "blob",
        line: "?plain=1#L",
    },
    Layout {
        labels: &["gitlab"],
        commit: "-/commit",
        file: "-/blob",
        line: "?plain=1#L",
    },
    Layout {
        labels: &["codeberg", "forgejo", "gitea"],
        commit: "commit",
        file: "src/commit",
        line: "?display=source#L",
    },
    Layout {
        labels: &["bitbucket.org"],
        commit: "commits",
        file: "src",
        line: "#lines-",
    },
];

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub struct Forge<'a> {
    address: &'a str,
    layout: &'static Layout,
}

impl<'a> Forge<'a> {
    /// From a repository's web address; `None` if the host's kind is not known.
    pub fn at(address: &'a str) -> Option<Self> {
        let rest = address
            .strip_prefix("https://")
            .or(address.strip_prefix("http://"))?;
        let host = rest.split(['/', ':']).next()?.to_ascii_lowercase();
        let (before_last, last) = host.rsplit_once('.')?;
        // `github.com-work` is a nickname for ssh, and no site.
        if !last.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return None;
        }
        let is_named =
            |label: &&str| host == *label || before_last.split('.').any(|part| part == *label);
        let layout = LAYOUTS
            .iter()
            .find(|layout| layout.labels.iter().any(is_named))?;
        Some(Self { address, layout })
    }

    /// `kind` is a label of one of the layouts.
    pub fn of_kind(address: &'a str, kind: &str) -> Option<Self> {
        let layout = LAYOUTS
            .iter()
            .find(|layout| layout.labels.contains(&kind))?;
        Some(Self { address, layout })
    }

    pub fn commit(&self, id: &str) -> String {
        format!("{}/{}/{id}", self.address, self.layout.commit)
    }

    /// `place` is a path, perhaps with `:LINE`.
    pub fn place(&self, id: &str, place: &str) -> String {
        let numbered = place
            .rsplit_once(':')
            .filter(|(_, line)| line.parse::<usize>().is_ok());
        let (path, line) = numbered.map_or((place, String::new()), |(path, line)| {
            (path, format!("{}{line}", self.layout.line))
        });
        format!(
            "{}/{}/{id}/{}{line}",
            self.address,
            self.layout.file,
            utf8_percent_encode(path, IN_PATH)
        )
    }
}
