//! How a report says that its task went.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    Warning,
    Error,
}

impl Status {
    pub fn icon(self) -> &'static str {
        ["✅", "⚠️", "❌"][self as usize]
    }

    /// The first icon decides: some formatters put ❌ in front of a sentence that has its own ✅.
    pub(super) fn shown_in(text: &str) -> Option<Self> {
        text.chars().find_map(|icon| match icon {
            '✅' => Some(Self::Success),
            '⚠' => Some(Self::Warning),
            '❌' => Some(Self::Error),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tests {
    pub passed: u64,
    pub total: u64,
}

impl Tests {
    /// Reads `11/12`, whatever follows it.
    pub fn parse(text: &str) -> Option<Self> {
        let (passed, total) = text.split_once('/')?;
        let count = |text: &str| {
            text.split_whitespace()
                .next()?
                .replace(',', "")
                .parse()
                .ok()
        };
        Some(Self {
            passed: count(passed)?,
            total: count(total)?,
        })
        .filter(|tests| tests.passed <= tests.total)
    }
}
