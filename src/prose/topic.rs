//! What the patterns of the word files can mean.

/// What a match means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Claim(ClaimKind),
    /// An order of this kind that names its command, file or tool.
    Unmistakable(ClaimKind),
    /// An order to run the block of code that follows.
    UnmistakableBlock,
    /// Words that make an order an offer, an example, or one way of several.
    Hedge,
    /// Words that make the sentence advice for someone else, or a plan.
    Mention,
    /// A sentence before a list that is not the agent's to carry out.
    OthersList,
    /// The label of a list item that is about another agent.
    OthersItem,
    /// A header of a table that describes agents or tools.
    OthersTable,
    /// Words that have an MCP server do the work.
    Served,
    Stance(Stance),
    /// The words that make an order of something other than an imperative.
    Order(Wording),
    /// A heading or lead-in that confines what follows to one phase or case.
    Phase,
    /// A heading or lead-in whose shell blocks are for looking up, not for running.
    Reference,
    Fluff(FluffKind),
    /// The words that introduce what the agent is, such as "you are".
    Identity,
    /// A heading or lead-in over the agent's life story.
    Backstory,
    /// A lead-in over a list of the agent's pastimes.
    Pastimes,
    /// A length of experience, such as "ten years of".
    Tenure,
    Trigger,
    Artifact,
    Boundary,
}

impl Topic {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "shell" => Self::Claim(ClaimKind::Shell),
            "lookup" => Self::Claim(ClaimKind::Lookup),
            "write" => Self::Claim(ClaimKind::Write),
            "network" => Self::Claim(ClaimKind::Network),
            "service" => Self::Claim(ClaimKind::Service),
            "escalation" => Self::Claim(ClaimKind::Escalation),
            "read-only" => Self::Claim(ClaimKind::ReadOnly),
            "exception" => Self::Claim(ClaimKind::Exception),
            "unmistakable-shell" => Self::Unmistakable(ClaimKind::Shell),
            "unmistakable-write" => Self::Unmistakable(ClaimKind::Write),
            "unmistakable-network" => Self::Unmistakable(ClaimKind::Network),
            "unmistakable-escalation" => Self::Unmistakable(ClaimKind::Escalation),
            "unmistakable-block" => Self::UnmistakableBlock,
            "hedge" => Self::Hedge,
            "mention" => Self::Mention,
            "others-list" => Self::OthersList,
            "others-item" => Self::OthersItem,
            "others-table" => Self::OthersTable,
            "served" => Self::Served,
            "preamble" => Self::Order(Wording::Preamble),
            "passive" => Self::Order(Wording::Passive),
            "gerund" => Self::Order(Wording::Gerund),
            "neutral" => Self::Stance(Stance::Neutral),
            "allows" => Self::Stance(Stance::Allows),
            "forbids" => Self::Stance(Stance::Forbids),
            "reports" => Self::Stance(Stance::Reports),
            "quotes" => Self::Stance(Stance::Quotes),
            "phase" => Self::Phase,
            "reference" => Self::Reference,
            "superlative" => Self::Fluff(FluffKind::Superlative),
            "novice" => Self::Fluff(FluffKind::Novice),
            "hobby" => Self::Fluff(FluffKind::Hobby),
            "demographic" => Self::Fluff(FluffKind::Demographic),
            "identity" => Self::Identity,
            "backstory" => Self::Backstory,
            "pastimes" => Self::Pastimes,
            "tenure" => Self::Tenure,
            "trigger" => Self::Trigger,
            "artifact" => Self::Artifact,
            "boundary" => Self::Boundary,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimKind {
    Shell,
    /// A command that only reads or searches files, as a harness's own tools can.
    Lookup,
    Write,
    Network,
    /// Prose has the agent reach a hosted service, which takes the network or an MCP server.
    Service,
    /// Prose claims to bypass restrictions, or takes rank or routing for a grant.
    Escalation,
    /// Prose calls the agent itself read-only, or says that it never changes any file. A scoped
    /// limit such as "never edit tests" is not one, nor is a read-only phase or database.
    ReadOnly,
    /// Prose lets the agent write some files, as in "never edit anything but your report".
    Exception,
}

impl ClaimKind {
    /// The kind that it is a case of.
    pub fn broadly(self) -> Self {
        match self {
            Self::Lookup => Self::Shell,
            Self::Service => Self::Network,
            other => other,
        }
    }
}

/// How a heading or a lead-in presents what follows. Of several in one label, the last here wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    /// A list of what the agent may do, where "Running builds" is a permission.
    Allows,
    /// What the agent hands back. Only where that is stored is an instruction; the rest may be a template.
    Reports,
    /// Examples, sample output, or what someone else does.
    Quotes,
    Forbids,
    #[default]
    Neutral,
}

/// How an order that is no imperative is worded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wording {
    /// The match leads up to the verb: "we expect you to" run it.
    Preamble,
    /// The match stands between the object and the verb: it "must be" run by you.
    Passive,
    /// The match follows the order: running it "is allowed".
    Gerund,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FluffKind {
    /// Praise, or years of experience.
    Superlative,
    /// Playing the beginner or the fool.
    Novice,
    /// Pastimes, tastes and life story.
    Hobby,
    /// Age, gender, origin, faith or family.
    Demographic,
}

impl FluffKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Superlative => "superlative",
            Self::Novice => "novice",
            Self::Hobby => "hobby",
            Self::Demographic => "demographic",
        }
    }
}
