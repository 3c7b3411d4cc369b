//! The files that an editor's addresses name.

use percent_encoding::percent_decode_str;
use std::path::PathBuf;

/// `None` for anything but a `file:` address.
pub fn path(uri: &str) -> Option<PathBuf> {
    spelt_for(uri, cfg!(windows)).map(PathBuf::from)
}

fn spelt_for(uri: &str, is_windows: bool) -> Option<String> {
    let decoded = percent_decode_str(uri.strip_prefix("file:")?)
        .decode_utf8()
        .ok()?;
    let (host, path) = match decoded.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", &*decoded),
    };
    match host {
        "" | "localhost" if is_windows => Some(path.trim_start_matches('/').to_owned()),
        "" | "localhost" => Some(path.to_owned()),
        _ => is_windows.then(|| format!("//{host}{path}")),
    }
}

#[cfg(test)]
mod tests {
    use super::spelt_for;

    #[test]
    fn each_system_gets_its_own_spelling() {
        for (uri, is_windows, path) in [
            (
                "file:///work/a%20b/%C3%A9.md",
                false,
                Some("/work/a b/é.md"),
            ),
            ("file:/work/a.md", false, Some("/work/a.md")),
            ("file://server/share/a.md", false, None),
            ("file:///c%3A/work/a.md", true, Some("c:/work/a.md")),
            (
                "file://server/share/a.md",
                true,
                Some("//server/share/a.md"),
            ),
            ("untitled:Untitled-1", false, None),
        ] {
            assert_eq!(spelt_for(uri, is_windows).as_deref(), path, "{uri}");
        }
    }
}
