use crate::access::{Access, Action};
use serde::{Serialize, Serializer};
use std::{fmt, ops};

/// A summary of access: some request of its action is not denied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Capability {
    Read,
    Write,
    Shell,
    Network,
    Delegate,
    Mcp,
}

impl Capability {
    pub const ALL: [Self; 6] = [
        Self::Read,
        Self::Write,
        Self::Shell,
        Self::Network,
        Self::Delegate,
        Self::Mcp,
    ];
    pub const NAMES: [&str; 6] = ["read", "write", "shell", "network", "delegate", "mcp"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn action(self) -> Action {
        [
            Action::Read,
            Action::Write,
            Action::Run,
            Action::Fetch,
            Action::Delegate,
            Action::Call,
        ][self as usize]
    }

    /// `None` for `start`, which no tool does.
    pub fn of(action: Action) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|capability| capability.action() == action)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|capability| capability.name() == name)
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A set of capabilities. `|` joins, `&` intersects and `-` subtracts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Capabilities(u8);

impl Capabilities {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self::of(&Capability::ALL);
    /// What a read-only agent must lack.
    pub const CHANGING: Self = Self::of(&[Capability::Write, Capability::Shell]);

    pub const fn of(members: &[Capability]) -> Self {
        match members {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    pub fn has(self, capability: Capability) -> bool {
        !(self & capability).is_empty()
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Capability> {
        Capability::ALL
            .into_iter()
            .filter(move |capability| self.has(*capability))
    }

    /// The member that a reviewer would want to hear of first.
    pub fn worst(self) -> Option<Capability> {
        use Capability::*;
        [Shell, Write, Network, Mcp, Delegate, Read]
            .into_iter()
            .find(|capability| self.has(*capability))
    }

    pub fn names(self) -> Vec<&'static str> {
        self.iter().map(Capability::name).collect()
    }
}

impl From<&Access> for Capabilities {
    fn from(access: &Access) -> Self {
        Capability::ALL
            .into_iter()
            .filter(|capability| access.permits(capability.action()))
            .collect()
    }
}

impl From<Capability> for Capabilities {
    fn from(capability: Capability) -> Self {
        Self::of(&[capability])
    }
}

impl<T: Into<Capabilities>> FromIterator<T> for Capabilities {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Self {
        members
            .into_iter()
            .fold(Self::NONE, |set, member| set | member)
    }
}

impl<T: Into<Capabilities>> ops::BitOr<T> for Capabilities {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Capabilities>> ops::BitAnd<T> for Capabilities {
    type Output = Self;

    fn bitand(self, other: T) -> Self {
        Self(self.0 & other.into().0)
    }
}

impl<T: Into<Capabilities>> ops::Sub<T> for Capabilities {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        Self(self.0 & !other.into().0)
    }
}

/// "read, write", or "nothing".
impl fmt::Display for Capabilities {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.is_empty() {
            formatter.pad("nothing")
        } else {
            formatter.pad(&self.names().join(", "))
        }
    }
}

impl Serialize for Capabilities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
