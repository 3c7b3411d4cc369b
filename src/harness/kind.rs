//! The kinds of component.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Settings,
    Hook,
    McpServer,
    Plugin,
    CiJob,
    Agent,
    Skill,
    Command,
    /// Text for the model that is no agent by itself.
    Instructions,
}

impl Kind {
    /// The actors that act through the session while they are active.
    pub const INVOKED: [Self; 3] = [Self::Skill, Self::Command, Self::CiJob];

    pub fn name(self) -> &'static str {
        [
            "settings",
            "hook",
            "mcp_server",
            "plugin",
            "ci_job",
            "agent",
            "skill",
            "command",
            "instructions",
        ][self as usize]
    }

    /// For a sentence.
    pub fn words(self) -> &'static str {
        [
            "settings file",
            "hook",
            "MCP server",
            "plug-in",
            "CI job",
            "agent",
            "skill",
            "command",
            "instruction file",
        ][self as usize]
    }

    pub fn is_invoked(self) -> bool {
        Self::INVOKED.contains(&self)
    }

    /// Whether its files are mostly text for the model. People save those in any encoding and link
    /// them in from outside the repository, so one that can't be read refuses no commit.
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Skill | Self::Command | Self::Instructions)
    }

    /// Whether it bears on what the session may do.
    pub fn shapes_session(self) -> bool {
        self <= Self::Plugin
    }
}
