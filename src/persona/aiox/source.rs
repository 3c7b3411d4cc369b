//! Which files define an AIOX agent.

/// Folders whose agents are samples or someone else's.
const LOOK_ALIKES: [&str; 5] = ["docs", "tests", "__tests__", "templates", "node_modules"];
const STUB_HEADINGS: [&str; 3] = ["# Agent Renamed:", "# Agent Merged:", "# Agent Redirect:"];

/// Whether `path` is in one of the framework's agent folders, present or earlier, or in a squad's.
pub fn is_source(path: &str) -> bool {
    let Some((home, name)) = path.rsplit_once("/agents/") else {
        return false;
    };
    if !name.ends_with(".md")
        || name.contains('/')
        || name.starts_with('_')
        || matches!(name, "README.md" | "MEMORY.md")
    {
        return false;
    }
    let folders: Vec<&str> = home.split('/').collect();
    match folders.as_slice() {
        [above @ .., ".aiox-core" | ".aios-core"]
        | [above @ .., ".aiox-core" | ".aios-core", "development"]
        | [above @ .., "squads", _] => !above.iter().any(|folder| LOOK_ALIKES.contains(folder)),
        _ => false,
    }
}

pub(super) fn is_stub(text: &str) -> bool {
    let text = text.trim_start();
    text.is_empty()
        || STUB_HEADINGS
            .iter()
            .any(|heading| text.starts_with(heading))
}

/// Whether a file that the configuration names as a role is an AIOX agent, wherever it stands.
pub fn is_role_source(path: &str, text: &str) -> bool {
    let has_front_matter = crate::document::front_matter::opens(text.trim_start());
    path.ends_with(".md")
        && (is_source(path) || !has_front_matter)
        && text.contains("```yaml")
        && text.contains("\nagent:")
}
