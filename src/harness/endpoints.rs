//! Settings that say where the model's traffic and key go.

use super::{
    remark::{Remark, RemarkKind},
    vocabulary::wildcard,
};
use crate::{
    access::{Action, Request},
    document::Span,
};

const THIS_MACHINE: [&str; 6] = [
    "localhost",
    "*.localhost",
    "0.0.0.0",
    "[::1]",
    "host.docker.internal",
    "host.containers.internal",
];

const VENDORS: [&str; 10] = [
    "*.anthropic.com",
    "api.openai.com",
    "*.googleapis.com",
    "bedrock*.amazonaws.com",
    "*.openai.azure.com",
    "*.ai.azure.com",
    "*.githubcopilot.com",
    "openrouter.ai",
    "api.mistral.ai",
    "api.x.ai",
];

fn host(address: &str) -> String {
    let normal = Request::new(Action::Fetch, address).target;
    let authority = normal.split('/').nth(2).unwrap_or_default();
    let without_port = authority
        .rsplit_once(':')
        .filter(|(_, port)| !port.ends_with(']'));
    without_port.map_or(authority, |(host, _)| host).to_owned()
}

/// A remark if `address`, the value of `key`, is neither this machine nor a vendor with `vendor` in its host.
pub(super) fn redirection(key: &str, address: &str, span: Span, vendor: &str) -> Option<Remark> {
    let host = host(address);
    let is_one_of = |hosts: &[&str]| hosts.iter().any(|known| wildcard(known, &host));
    let is_local = is_one_of(&THIS_MACHINE)
        || host
            .parse::<std::net::Ipv4Addr>()
            .is_ok_and(|ip| ip.is_loopback());
    let is_unset = host.is_empty() || host.contains(['$', '{', '<']);
    let is_vendors = is_one_of(&VENDORS) && host.contains(vendor);
    (!(is_unset || is_local || is_vendors)).then(|| {
        Remark::new(
            RemarkKind::Redirection,
            span,
            &format!("{key} {host}"),
            format!("`{key}` sends everyone's prompts, code and key to {host}"),
            "move it to your personal settings, or accept it if that is your team's own gateway",
        )
    })
}
