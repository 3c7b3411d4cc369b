//! The other programs that own hooks.

use super::{folder::Folder, state::State};

#[derive(Clone, Copy, PartialEq)]
pub enum Manager {
    Husky,
    Lefthook,
    PreCommit,
    Prek,
}

impl Manager {
    pub fn name(self) -> &'static str {
        match self {
            Self::Husky => "husky",
            Self::Lefthook => "lefthook",
            Self::PreCommit => "pre-commit",
            Self::Prek => "prek",
        }
    }

    pub(super) fn set_up_advice(self) -> String {
        match self {
            // `--no` keeps npx from fetching a package that the project does not have.
            Self::Husky => "run `npx --no husky` here".to_owned(),
            _ => format!("run `{} install` here", self.name()),
        }
    }

    pub(super) fn unfamiliar_script(self, folder: &Folder, name: &str) -> State {
        let path = folder.shown(&folder.path.join(name));
        let why = format!(
            "{path} is not a script that {} is known to write",
            self.name()
        );
        State::unknown(why, self.set_up_advice())
    }
}
