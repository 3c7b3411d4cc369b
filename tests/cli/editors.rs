//! `lsp`, and the manual's lines for editors.

use crate::support::{AGENT, BINARY, Ran, Repo, agent, tool};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::{
    io::{BufReader, Write},
    process::{Child, ChildStdin, Stdio},
    sync::mpsc::{Receiver, channel},
    time::Duration,
};

const SETTINGS: &str = ".claude/settings.json";

struct Editor<'a> {
    repo: &'a Repo,
    server: Child,
    input: ChildStdin,
    said: Receiver<Value>,
    version: i32,
}

impl<'a> Editor<'a> {
    fn start(repo: &'a Repo) -> Self {
        let mut command = repo.command(BINARY);
        command
            .arg("lsp")
            .current_dir(repo.home.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, said) = channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                let _ = sender.send(json!(message));
            }
        });
        let mut editor = Self {
            repo,
            input: server.stdin.take().unwrap(),
            server,
            said,
            version: 0,
        };
        editor.ask(
            "initialize",
            json!({"rootUri": editor.uri(""), "capabilities": {}}),
        );
        editor
    }

    fn uri(&self, path: &str) -> String {
        format!("file://{}", self.repo.root.join(path).display()).replace(' ', "%20")
    }

    fn next(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let mut said =
            std::iter::repeat_with(|| self.said.recv_timeout(Duration::from_secs(120)).unwrap());
        said.find(is_wanted).unwrap()
    }

    fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.to_owned(), params))
            .write(&mut self.input)
            .unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        Message::from(Request::new(1.into(), method.to_owned(), params))
            .write(&mut self.input)
            .unwrap();
        self.next(|message| message["id"] == 1)
    }

    fn open(&mut self, path: &str) {
        self.tell(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": self.uri(path), "version": 0, "text": ""}}),
        );
    }

    /// The errors and warnings once the buffer holds `text`.
    fn type_in(&mut self, path: &str, text: &str) -> Vec<Value> {
        self.version += 1;
        let document = json!({"uri": self.uri(path), "version": self.version});
        self.tell(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [{"text": text}]}),
        );
        problems(&self.next(|message| message["params"]["version"] == self.version))
    }

    /// Waits until the file has exactly these errors and warnings.
    fn expect(&self, path: &str, rules: &[&str]) {
        self.next(|message| {
            message["params"]["uri"] == self.uri(path) && codes(&problems(message)) == rules
        });
    }

    fn fixes(&mut self, path: &str, line: usize) -> Value {
        let cursor = json!({"line": line, "character": 0});
        let params = json!({"textDocument": {"uri": self.uri(path)}, "range": {"start": cursor, "end": cursor}});
        self.ask("textDocument/codeAction", params)["result"].take()
    }

    fn quit(mut self) {
        self.ask("shutdown", Value::Null);
        self.tell("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

fn problems(message: &Value) -> Vec<Value> {
    let all = message["params"]["diagnostics"].as_array().unwrap().iter();
    all.filter(|it| it["severity"] != 3).cloned().collect()
}

fn codes(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics
        .iter()
        .map(|it| it["code"].as_str().unwrap())
        .collect()
}

fn range(line: usize, start: usize, end: usize) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn unsaved_text_is_checked_and_fixed_in_utf16_columns() {
    let repo = Repo::new();
    let path = ".claude/agents/new one.md";
    let mut editor = Editor::start(&repo);
    editor.open(path);
    let text = format!("\u{feff}{}😀é\u{e0041}.\n", agent("new", "Read")).replace('\n', "\r\n");
    let found = editor.type_in(path, &text);
    assert_eq!(
        (codes(&found), &found[0]["range"]),
        (vec!["hidden-text"], &range(6, 3, 5))
    );
    let fixes = editor.fixes(path, 6);
    assert_eq!(
        fixes[0]["edit"]["changes"][editor.uri(path)],
        json!([{"range": range(6, 3, 5), "newText": ""}])
    );
    assert_eq!(editor.fixes(path, 1), json!([]));

    assert_eq!(
        codes(&editor.type_in(path, &agent("new", "Read, Ba\u{200b}sh"))),
        ["hidden-text"]
    );
    assert_eq!(
        editor.fixes(path, 3),
        json!([]),
        "that fix would hand over a shell"
    );
    editor.quit();
    assert!(!repo.has(path));
}

#[test]
fn an_agent_follows_its_last_commit_and_its_settings() {
    let repo = Repo::new();
    let runner = agent("reviewer", "Read, Bash") + "Run `npm test` in the shell.\n";
    repo.write(AGENT, agent("reviewer", "Read"))
        .write(SETTINGS, "{}")
        .commit();
    let mut editor = Editor::start(&repo);
    editor.open(AGENT);
    let found = editor.type_in(AGENT, &runner);
    assert_eq!(
        (codes(&found), &found[0]["range"]),
        (vec!["permission-widened"], &range(3, 13, 17))
    );

    // Another program's commit is noticed with no word from the editor.
    repo.write(AGENT, &runner).commit();
    editor.expect(AGENT, &[]);
    editor.open(SETTINGS);
    editor.type_in(SETTINGS, r#"{"permissions": {"deny": ["Bash"]}}"#);
    assert_eq!(codes(&editor.type_in(AGENT, &runner)), ["prose-claim"]);
    editor.tell(
        "textDocument/didClose",
        json!({"textDocument": {"uri": editor.uri(SETTINGS)}}),
    );
    editor.expect(AGENT, &[]);
    editor.quit();
}

#[test]
fn half_typed_files_and_bad_messages_never_stop_it() {
    let repo = Repo::new();
    let mut editor = Editor::start(&repo);
    let settings = "{\"permissions\": {\"deny\": [\"Bash(rm *)\"]}}\r\n";
    for (path, text) in [(AGENT, agent("é", "[Read]").as_str()), (SETTINGS, settings)] {
        editor.open(path);
        for (end, _) in text.char_indices().step_by(3) {
            editor.type_in(path, &text[..end]);
            assert!(editor.fixes(path, 0).is_array(), "{}", &text[..end]);
        }
    }
    let rubbish: [&[u8]; 4] = [
        b"Content-Length: 2\r\n\r\n{]",
        b"Content-Length: 2\r\n\r\n\xff\xfe",
        b"Content-Length: 99999999999\r\n\r\n{}",
        b"Content-Length: many\r\n\r\n{}",
    ];
    rubbish
        .iter()
        .for_each(|bytes| editor.input.write_all(bytes).unwrap());
    editor.tell("textDocument/didChange", json!({"textDocument": 7}));
    editor.tell(
        "textDocument/didOpen",
        json!({"textDocument": {"uri": "untitled:1", "text": ""}}),
    );
    assert_eq!(
        editor.ask("textDocument/hover", Value::Null)["error"]["code"],
        -32601
    );
    assert_eq!(
        editor.ask("textDocument/codeAction", json!([]))["error"]["code"],
        -32602
    );

    let saved = json!({"textDocument": {"uri": editor.uri("persona-audit.yaml")}});
    repo.write("persona-audit.yaml", "rulez: {}\n");
    editor.tell("textDocument/didSave", saved.clone());
    let shown = editor.next(|message| message["method"] == "window/showMessage");
    assert!(
        shown["params"]["message"]
            .as_str()
            .unwrap()
            .contains("persona-audit.yaml:1:1")
    );
    repo.remove("persona-audit.yaml");
    editor.tell("textDocument/didSave", saved);
    assert_eq!(
        codes(&editor.type_in(AGENT, &agent("a", "Read\u{7}"))).first(),
        Some(&"hidden-text")
    );
    editor.quit();
}

#[test]
fn the_policy_is_that_of_the_editors_folder() {
    let repo = Repo::new();
    repo.write("../policy.yaml", "core: {must_deny: [read .env]}")
        .git(&["config", "persona-audit.policy", "../policy.yaml"])
        .exits(0);
    let mut editor = Editor::start(&repo);
    editor.open(SETTINGS);
    assert_eq!(codes(&editor.type_in(SETTINGS, "{}")), ["core-exceeded"]);
    let edit = &editor.fixes(SETTINGS, 0)[0]["edit"]["changes"][editor.uri(SETTINGS)][0];
    assert!(edit["newText"].as_str().unwrap().contains(".env"), "{edit}");
    editor.quit();
}

fn from_manual(language: &str) -> &'static str {
    let (_, rest) = include_str!("../../docs/editors.md")
        .split_once(&format!("```{language}\n"))
        .unwrap();
    rest.split_once("```").unwrap().0
}

const NEOVIM_DRIVER: &str = r#"
vim.cmd.edit(".claude/agents/reviewer.md")
local function errors() return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) end
local function wait(what, is_done) assert(vim.wait(120000, is_done, 20), what) end
wait("the server starts", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
vim.api.nvim_buf_set_lines(0, 3, 4, true, { "allowed-tools: Read" })
wait("the edit is reported", function() return #errors() > 0 end)
for _, found in ipairs(errors()) do io.write(found.code, "@", found.lnum, "\n") end
vim.api.nvim_win_set_cursor(0, { 4, 0 })
vim.lsp.buf.code_action({ apply = true })
wait("the fix settles it", function() return #errors() == 0 end)
io.write(vim.api.nvim_buf_get_lines(0, 3, 4, true)[1], "\n")
"#;

#[test]
fn neovim_shows_an_unsaved_fault_and_applies_its_fix() {
    let Some(neovim) = tool(&["nvim"]) else {
        return;
    };
    let repo = Repo::new();
    let saved = agent("reviewer", "Read, Grep");
    repo.write(AGENT, &saved).commit();
    repo.write("../init.lua", from_manual("lua"))
        .write("../driver.lua", NEOVIM_DRIVER);
    let arguments = [
        "--headless",
        "-n",
        "-i",
        "NONE",
        "-u",
        "../init.lua",
        "-l",
        "../driver.lua",
    ];
    Ran::of(repo.command(neovim).args(arguments))
        .exits(0)
        .says("limit-ignored@3\n")
        .says("\ntools: Read\n");
    assert_eq!(repo.read(AGENT), saved);
}

#[test]
fn the_problem_matcher_takes_every_finding() {
    let repo = Repo::folder();
    repo.write(AGENT, agent("reviewer", "Read, Nope\u{200b}"))
        .write(
            ".claude/agents/b.md",
            "---\nname: b\ndescription: B.\n---\nB.\n",
        );
    let tasks: Value = serde_json::from_str(from_manual("json")).unwrap();
    let task = &tasks["tasks"][0];
    let arguments: Vec<&str> = task["args"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_str)
        .collect();
    let [head, place] = [0, 1].map(|index| {
        regress::Regex::new(
            task["problemMatcher"]["pattern"][index]["regexp"]
                .as_str()
                .unwrap(),
        )
        .unwrap()
    });
    let printed = repo.run(&arguments).stdout;
    let lines: Vec<&str> = printed.lines().collect();
    let matched = lines
        .windows(2)
        .filter(|pair| head.find(pair[0]).is_some() && place.find(pair[1]).is_some());
    let findings = repo.findings(&[]);
    assert!(findings.len() > 2);
    assert_eq!(matched.count(), findings.len(), "{printed}");
}
