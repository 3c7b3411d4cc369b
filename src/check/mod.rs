//! The engine. Each step is a pure function of its inputs, and is remembered by all of them:
//!
//! ```text
//! snapshot -> discover -> load -> resolve -> rules -> compare
//!             paths       components  access   findings  what is new
//! ```

mod access_changes;
#[cfg(test)]
mod access_tests;
mod actor;
mod actor_rows;
mod additions;
mod answers;
mod assessment;
mod breaches;
mod change_rows;
mod comparison;
mod config_file;
mod discovery;
mod engine;
mod first_edit;
mod gains;
mod gate;
mod governed;
mod inheritance;
mod inventory;
mod judge;
mod load;
mod loosening;
mod membership;
mod memo;
mod new_findings;
mod outputs;
mod ownership;
mod pairing;
mod parts;
mod pass;
mod permissions;
mod personas;
mod policy_file;
mod project_config;
mod push;
mod read_backs;
mod reader;
mod references;
mod resolution;
mod resolve;
mod review;
mod session_changes;
mod slot;
mod spec;
mod step;
#[cfg(test)]
mod tests;
mod trial;
mod unit;
mod unread;
mod unused;
mod verdict;
mod view;
mod work_tree;

pub use access_changes::Extent;
pub use actor::Actor;
pub use actor_rows::{ActorRow, other_actors};
pub use answers::{Asked, Reply, answers};
pub use assessment::Assessment;
pub use change_rows::{ChangeRow, change_rows, folded};
pub use comparison::Comparison;
pub use config_file::{ConfigFile, Options};
pub use engine::Engine;
pub use gains::{Gain, Gained};
pub use gate::{Against, assess_revision, lasting, step, what_is_new};
pub use inheritance::Inheritance;
pub use inventory::{AutorunRow, GrantRow, Inventory, SessionRow};
pub use judge::Judge;
pub use loosening::{Difference, differences};
pub use outputs::{OutputFile, Outputs};
pub use permissions::{Row, permissions};
pub use policy_file::{POLICY_SETTING, read_policy, under_configured_policy};
pub use push::what_is_pushed;
pub use reader::read_named;
pub use review::Review;
pub use spec::Spec;
pub use step::{Outcome, Parent, Step};
pub use trial::{Objection, Rise, Trial, findings_in, rises};
pub use unit::{Holder, Unit};
pub use unread::Unread;
pub use verdict::Verdict;
pub use view::{View, Viewer};
pub use work_tree::{WorkTree, relative_to};
