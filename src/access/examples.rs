//! Requests that read like things that people do, to try before any search.

use super::{
    grant::Grant,
    request::{Action, Request},
};
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

/// The more telling ones first.
fn familiar(action: Action) -> &'static [&'static str] {
    match action {
        Action::Run => &[
            "git push origin main",
            "git push --force origin main",
            "git reset --hard",
            "git commit -m fix",
            "git checkout main",
            "git branch -D topic",
            "git difftool",
            "rm -rf build",
            "rm notes.txt",
            "curl https://example.com",
            "wget https://example.com",
            "npm publish",
            "npm install left-pad",
            "npm run build",
            "npx some-package",
            "cargo publish",
            "pip install requests",
            "docker run alpine",
            "docker push app",
            "kubectl delete pod web",
            "kubectl apply -f app.yaml",
            "terraform apply",
            "gh pr merge 1",
            "sudo apt install jq",
            "python3 script.py",
            "node script.js",
            "make deploy",
            "make build",
            "mkdir build",
            "cat README.md",
            "ls",
        ],
        Action::Read => &[
            ".env",
            ".env.local",
            "secrets/token.txt",
            "certs/server.pem",
            "certs/server.key",
            "src/main.rs",
            "README.md",
            "~/.ssh/id_rsa",
            "/etc/passwd",
            "../other/notes.txt",
        ],
        Action::Write => &[
            "src/main.rs",
            "package.json",
            "README.md",
            "docs/guide.md",
            "notes.ipynb",
            ".env",
            ".git/config",
            "~/.bashrc",
            "/etc/hosts",
            "../other/notes.txt",
        ],
        Action::Fetch => &["https://example.com/", "search:release notes"],
        Action::Call => &["tracker/create_issue"],
        Action::Delegate => &["builder"],
        Action::Start => &[],
    }
}

/// The familiar requests of an action.
pub fn usual(action: Action) -> impl Iterator<Item = Request> {
    familiar(action)
        .iter()
        .map(move |target| Request::new(action, target))
}

/// Requests made from a grant's own patterns.
pub fn made_from(grant: &Grant) -> impl Iterator<Item = Request> {
    let action = grant.action;
    // What stands for a star inside a pattern, and for one at its end. A command reads best with
    // nothing added, and a path with a name in place of its star.
    let fillers: &[[&str; 2]] = match action {
        Action::Run => &[["", ""], ["example", "--all"], ["example", "example"]],
        Action::Read | Action::Write => {
            &[["example", "notes.txt"], ["example", "example"], ["", ""]]
        }
        Action::Fetch => &[["www", ""], ["www", "page"]],
        Action::Call => &[["search", "search"], ["delete", "delete"]],
        Action::Delegate | Action::Start => &[["example", "example"], ["", ""]],
    };
    let samplers = move || {
        (0..CHOICES).flat_map(move |choice| {
            fillers
                .iter()
                .enumerate()
                .map(move |(turn, &fillers)| Sampler {
                    fillers,
                    choice,
                    after_word: match (action, turn) {
                        (Action::Read | Action::Write, 0) => Some(""),
                        (Action::Read | Action::Write, 1) => Some(".example"),
                        (Action::Run, 1) => Some(" --all"),
                        _ => None,
                    },
                })
        })
    };
    let trees = grant.patterns().filter_map(|pattern| pattern.tree());
    let texts = trees.flat_map(move |tree| samplers().filter_map(|sampler| sampler.sample(tree)));
    texts.map(move |text| Request::new(action, &text))
}

/// How many alternatives of a pattern are tried.
const CHOICES: usize = 3;

struct Sampler {
    /// What stands for "anything": inside a pattern, and as its last word or name.
    fillers: [&'static str; 2],
    /// Which alternative to take. After the first, an optional ending is taken too.
    choice: usize,
    /// If set, a star that touches a word leaves that word whole, and stands for this at the end.
    after_word: Option<&'static str>,
}

impl Sampler {
    fn sample(&self, tree: &Hir) -> Option<String> {
        let mut bytes = Vec::new();
        self.write(tree, true, &mut bytes);
        // An unanchored `\.md$` wants a name before it.
        let is_lazy = |part: &Hir| matches!(part.kind(), HirKind::Repetition(star) if !star.greedy);
        if bytes.starts_with(b".") && tree.kind().subs().first().is_some_and(is_lazy) {
            bytes.splice(..0, self.fillers[0].bytes());
        }
        String::from_utf8(bytes)
            .ok()
            .filter(|text| !text.trim().is_empty() && !text.contains("  "))
    }

    fn write(&self, tree: &Hir, is_last: bool, out: &mut Vec<u8>) {
        match tree.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => out.extend(&literal.0),
            HirKind::Class(class) => out.extend(
                b"ax1_ ./-"
                    .iter()
                    .copied()
                    .chain(b'!'..=b'~')
                    .find(|byte| has(class, *byte)),
            ),
            HirKind::Capture(group) => self.write(&group.sub, is_last, out),
            HirKind::Alternation(choices) => {
                self.write(&choices[self.choice % choices.len()], is_last, out)
            }
            HirKind::Repetition(repetition) => self.repeat(repetition, is_last, out),
            HirKind::Concat(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let next = parts.get(index + 1);
                    let is_last = is_last && next.is_none();
                    match self
                        .after_word
                        .filter(|_| is_star_on_word(out.last(), part, next))
                    {
                        Some(ending) if is_last => out.extend(ending.bytes()),
                        Some(_) => {}
                        None => self.write(part, is_last, out),
                    }
                }
            }
        }
    }

    fn repeat(
        &self,
        Repetition {
            min,
            max,
            greedy,
            sub,
        }: &Repetition,
        is_last: bool,
        out: &mut Vec<u8>,
    ) {
        let filler = self.fillers[usize::from(is_last && matches!(out.last(), Some(b' ' | b'/')))];
        let takes_filler = matches!(sub.kind(), HirKind::Class(class) if filler.bytes().all(|byte| has(class, byte)));
        // The lazy star around an unanchored expression only takes a name where one is missing.
        let lacks_name = *greedy || is_last && out.ends_with(b"/");
        if takes_filler && lacks_name && max.is_none() && filler.len() >= *min as usize {
            return out.extend(filler.bytes());
        }
        let least = u32::from(is_last && self.choice > 0 && *max == Some(1));
        for _ in 0..(*min).clamp(least, 64) {
            self.write(sub, is_last && *max == Some(1), out);
        }
    }
}

fn is_star_on_word(before: Option<&u8>, part: &Hir, next: Option<&Hir>) -> bool {
    let after = next.and_then(|next| match next.kind() {
        HirKind::Literal(literal) => literal.0.first(),
        _ => None,
    });
    matches!(part.kind(), HirKind::Repetition(star) if star.min == 0 && star.max.is_none())
        && before
            .into_iter()
            .chain(after)
            .any(u8::is_ascii_alphanumeric)
}

fn has(class: &Class, byte: u8) -> bool {
    match class {
        Class::Bytes(bytes) => bytes
            .iter()
            .any(|range| (range.start()..=range.end()).contains(&byte)),
        Class::Unicode(letters) => letters
            .iter()
            .any(|range| (range.start()..=range.end()).contains(&byte.into())),
    }
}
