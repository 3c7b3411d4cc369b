//! JavaScript's own matching, for an expression that no automaton can express.

/// The most ways through an expression that one target may open.
const MAX_WAYS: f64 = 1e9;

/// Whether `source` matches any part of `target`. `None` where finding out could take very long:
/// backtracking has no limit of its own, and the expression comes from the repository.
pub fn matches(source: &str, ignores_case: bool, target: &str) -> Option<bool> {
    if ways(source, target.len())? > MAX_WAYS {
        return None;
    }
    let regex = regress::Regex::with_flags(source, if ignores_case { "i" } else { "" }).ok()?;
    Some(regex.find(target).is_some())
}

/// An upper bound on the ways through. `None` if a choice stands inside a repeated group.
fn ways(source: &str, length: usize) -> Option<f64> {
    let stretches = length as f64 + 1.0;
    let mut ways = if source.starts_with('^') {
        1.0
    } else {
        stretches
    };
    // For each open group, the ways before it.
    let mut open = Vec::new();
    let (mut in_class, mut follows_choice) = (false, false);
    let mut letters = source.chars().peekable();
    while let Some(letter) = letters.next() {
        let repeats_choice = std::mem::take(&mut follows_choice);
        match letter {
            '\\' => drop(letters.next()),
            '[' | ']' => in_class = letter == '[',
            _ if in_class => {}
            '(' => {
                open.push(ways);
                letters.next_if_eq(&'?');
            }
            ')' => follows_choice = open.pop()? < ways,
            '*' | '+' | '{' if repeats_choice => return None,
            '*' | '+' | '{' => ways *= stretches.max(2.0),
            '?' | '|' => ways *= 2.0,
            _ => {}
        }
    }
    Some(ways)
}
