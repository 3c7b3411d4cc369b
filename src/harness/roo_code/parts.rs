//! Skills, commands and instructions. Each folder may also be named for one mode, as in `rules-code`.

use crate::harness::{format::Format, input::Place, instructions, skills};

/// The place of `path` if it is below `.roo/FOLDER` or `.roo/FOLDER-MODE`.
fn under<'a>(path: &'a str, folder: &str) -> Option<Place<'a>> {
    let place = Place::under(path, ".roo/")?;
    let (first, name) = place.name.split_once('/')?;
    (first.split('-').next() == Some(folder)).then_some(Place { name, ..place })
}

pub const SKILLS: Format =
    skills::plain(|path| under(path, "skills").filter(|place| skills::is_skill_file(place.name)));
pub const COMMANDS: Format =
    skills::plain_commands(|path| Place::under(path, ".roo/commands/")?.ending_in(&["md"]));
pub const INSTRUCTIONS: Format = instructions::plain(|path| {
    Place::named(path, &[".roorules"])
        .or_else(|| under(path, "rules")?.ending_in(&["md", "mdc", "txt", "xml"]))
});

/// Cline's, which Roo Code reads too.
pub const OLDER_INSTRUCTIONS: Format = instructions::plain(|path| {
    Place::named(path, &[".clinerules"])
        .or_else(|| Place::under(path, ".clinerules/")?.ending_in(&["md"]))
})
.shared_with(&[]);
