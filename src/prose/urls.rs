//! Finds URLs that point away from this machine.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;

use memchr::memmem;

const SCHEMES: [&str; 6] = ["https", "http", "ftps", "ftp", "wss", "ws"];

/// The HTTP, FTP and WebSocket URLs whose host is neither `localhost` nor a loopback address.
pub fn external_urls(text: &str) -> Vec<Range<usize>> {
    let mut urls: Vec<Range<usize>> = Vec::new();
    for separator in memmem::find_iter(text.as_bytes(), b"://") {
        if urls.last().is_some_and(|url| separator < url.end) {
            continue;
        }
        let rest = &text[separator + "://".len()..];
        if let Some(start) = scheme_start(&text[..separator]).filter(|_| is_external(host(rest))) {
            urls.push(start..text.len() - rest.len() + address(rest).len());
        }
    }
    urls
}

pub fn is_external_url(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, rest)| scheme_start(scheme).is_some() && is_external(host(rest)))
}

fn scheme_start(before: &str) -> Option<usize> {
    SCHEMES.iter().find_map(|scheme| {
        let start = before.len().checked_sub(scheme.len())?;
        before.as_bytes()[start..]
            .eq_ignore_ascii_case(scheme.as_bytes())
            .then_some(start)
    })
}

fn ends_url(letter: char) -> bool {
    letter.is_whitespace()
        || letter.is_control()
        || matches!(letter, '"' | '\'' | '`' | '<' | '>' | '\\' | '|' | '”')
}

/// The URL after its scheme, without the punctuation or the Markdown around it.
fn address(rest: &str) -> &str {
    let mut depth = 0_usize;
    let end = rest.find(|letter| match letter {
        '(' | '[' => {
            depth += 1;
            false
        }
        ')' | ']' => depth.checked_sub(1).map(|outer| depth = outer).is_none(),
        _ => ends_url(letter),
    });
    rest[..end.unwrap_or(rest.len())].trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '_'])
}

fn host(rest: &str) -> &str {
    let end = rest.find(|letter| matches!(letter, '/' | '?' | '#') || ends_url(letter));
    let authority = address(&rest[..end.unwrap_or(rest.len())]);
    // What stands before an `@` is a user name, however much it looks like a host.
    let host_and_port = authority.rsplit('@').next().unwrap_or(authority);
    match host_and_port.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None => host_and_port.split(':').next(),
    }
    .unwrap_or(host_and_port)
}

fn is_external(host: &str) -> bool {
    let is_local = host
        .rsplit('.')
        .next()
        .is_some_and(|label| label.eq_ignore_ascii_case("localhost"))
        || host
            .parse()
            .is_ok_and(|address: Ipv4Addr| address.is_loopback() || address.is_unspecified())
        || host
            .parse()
            .is_ok_and(|address: Ipv6Addr| address.to_canonical().is_loopback());
    !host.is_empty() && !is_local
}
