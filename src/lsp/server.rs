//! The conversation with one editor. Nothing that it sends ends it, but `exit` or the end of the input.

use super::{
    buffer::Buffer,
    folder::{Examination, Folder},
    incoming,
    protocol::{Diagnostic, DocumentParams, InitializeParams},
    uri,
};
use crate::{
    check::Options,
    error::{Error, Result},
    report::printable,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    io::{BufRead, Write},
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::mpsc::RecvTimeoutError,
    time::Duration,
};

/// How long the editor must be quiet before the disk is looked at for other programs' changes.
const PAUSE: Duration = Duration::from_secs(1);

struct Server<'a> {
    output: &'a mut dyn Write,
    root: PathBuf,
    options: &'a Options,
    /// By address.
    buffers: BTreeMap<String, Buffer>,
    /// Read when it is next needed.
    folder: Option<Folder>,
    /// Whether the editor's diagnostics may be out of date.
    is_behind: bool,
    /// Shown once, and not at each keystroke.
    trouble: Option<String>,
    is_shut_down: bool,
}

/// Says whether the editor asked for a shutdown before it left. `folder` serves if it names none.
pub fn serve(
    input: impl BufRead + Send + 'static,
    output: &mut dyn Write,
    folder: &Path,
    options: &Options,
) -> Result<bool> {
    let messages = incoming::messages(input);
    let mut server = Server {
        output,
        root: folder.to_owned(),
        options,
        buffers: BTreeMap::new(),
        folder: None,
        is_behind: false,
        trouble: None,
        is_shut_down: false,
    };
    loop {
        // Keystrokes that are already waiting are taken together.
        let wait = if server.is_behind {
            Duration::ZERO
        } else {
            PAUSE
        };
        match messages.recv_timeout(wait) {
            Ok(Ok(Message::Notification(note))) if note.method == "exit" => break,
            Ok(Ok(Message::Notification(note))) => server.notice(note)?,
            Ok(Ok(Message::Request(request))) => server.answer(request)?,
            Ok(Ok(Message::Response(_))) => {}
            Ok(Err(why)) => server.log(&format!("skipped a message: {why}"))?,
            Err(RecvTimeoutError::Timeout) if server.is_behind => server.publish()?,
            Err(RecvTimeoutError::Timeout)
                if server.folder.as_ref().is_some_and(Folder::has_changed) =>
            {
                server.forget_disk()
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(server.is_shut_down)
}

impl Server<'_> {
    fn send(&mut self, message: impl Into<Message>) -> Result<()> {
        message
            .into()
            .write(&mut self.output)
            .map_err(|error| Error::new(format!("could not write to the editor: {error}")))
    }

    fn tell(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(Notification::new(method.to_owned(), params))
    }

    fn log(&mut self, message: &str) -> Result<()> {
        self.tell("window/logMessage", json!({"type": 2, "message": message}))
    }

    fn forget_disk(&mut self) {
        self.folder = None;
        self.is_behind = true;
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Result<()> {
        let result = match method.as_str() {
            _ if self.is_shut_down => Err((
                ErrorCode::InvalidRequest,
                "the server is shut down".to_owned(),
            )),
            "initialize" => Ok(self.initialize(serde_json::from_value(params).unwrap_or_default())),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "textDocument/codeAction" => match serde_json::from_value(params) {
                Ok(params) => self
                    .quick_fixes(&params)
                    .map_err(|error| (ErrorCode::RequestFailed, error.message)),
                Err(error) => Err((ErrorCode::InvalidParams, error.to_string())),
            },
            _ => Err((ErrorCode::MethodNotFound, format!("there is no {method}"))),
        };
        self.send(match result {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        })
    }

    fn initialize(&mut self, params: InitializeParams) -> Value {
        let folders = params
            .workspace_folders
            .into_iter()
            .flatten()
            .map(|folder| folder.uri);
        if let Some(root) = folders
            .chain(params.root_uri)
            .find_map(|root| uri::path(&root))
        {
            self.root = root;
        }
        json!({
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": {"openClose": true, "change": 1, "save": true},
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            },
            "serverInfo": {"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")},
        })
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> Result<()> {
        let Some(event) = method.strip_prefix("textDocument/") else {
            return Ok(());
        };
        let DocumentParams {
            text_document: document,
            content_changes,
            ..
        } = match serde_json::from_value(params) {
            Ok(params) => params,
            Err(error) => return self.log(&format!("skipped {method}: {error}")),
        };
        match (event, self.buffers.get_mut(&document.uri)) {
            ("didOpen", _) => {
                if let Some((file, text)) = uri::path(&document.uri).zip(document.text) {
                    self.buffers
                        .insert(document.uri, Buffer::new(file, document.version, text));
                }
            }
            ("didChange", Some(buffer)) => {
                if let Some(change) = content_changes.into_iter().next_back() {
                    *buffer = Buffer::new(buffer.file.clone(), document.version, change.text);
                }
            }
            ("didSave", _) => self.forget_disk(),
            ("didClose", Some(_)) => {
                self.buffers.remove(&document.uri);
                self.tell(
                    "textDocument/publishDiagnostics",
                    json!({"uri": document.uri, "diagnostics": []}),
                )?;
            }
            _ => return Ok(()),
        }
        self.is_behind = true;
        Ok(())
    }

    /// Runs `work` on the buffers as they are now. After a failure the folder is read afresh.
    fn examine<T>(
        &mut self,
        work: impl FnOnce(&Self, &Folder, &Examination) -> Result<T>,
    ) -> Result<T> {
        let known = self.folder.take();
        let attempt = catch_unwind(AssertUnwindSafe(|| {
            let folder = known.map_or_else(|| Folder::open(&self.root, self.options), Ok)?;
            let result = work(self, &folder, &folder.examine(self.buffers.values())?)?;
            Ok::<_, Error>((folder, result))
        }));
        let (folder, result) = attempt.unwrap_or_else(|_| {
            Err(Error::new(
                "the check stopped on a fault of its own; see the editor's log",
            ))
        })?;
        self.folder = Some(folder);
        Ok(result)
    }

    fn publish(&mut self) -> Result<()> {
        self.is_behind = false;
        let examined = self.examine(|server, folder, examination| {
            let mut all: BTreeMap<String, Vec<Diagnostic>> = BTreeMap::new();
            for (uri, buffer) in &server.buffers {
                let Some(path) = folder.path_of(buffer) else {
                    continue;
                };
                let findings = examination.findings_in(&path);
                all.insert(
                    uri.clone(),
                    findings.map(|finding| buffer.diagnostic(finding)).collect(),
                );
            }
            Ok(all)
        });
        let trouble = examined.as_ref().err().map(|error| {
            format!(
                "persona-audit is not checking: {}",
                printable(&error.message)
            )
        });
        if trouble.is_some() && trouble != self.trouble {
            self.tell("window/showMessage", json!({"type": 1, "message": trouble}))?;
        }
        self.trouble = trouble;
        let mut diagnostics = examined.unwrap_or_default();
        let params = |(uri, buffer): (&String, &Buffer)| json!({"uri": uri, "version": buffer.version, "diagnostics": diagnostics.remove(uri).unwrap_or_default()});
        for params in Vec::from_iter(self.buffers.iter().map(params)) {
            self.tell("textDocument/publishDiagnostics", params)?;
        }
        Ok(())
    }

    fn quick_fixes(&mut self, params: &DocumentParams) -> Result<Value> {
        let uri = &params.text_document.uri;
        self.examine(|server, folder, examination| {
            let open = server.buffers.get(uri);
            let Some((buffer, path)) =
                open.and_then(|buffer| Some((buffer, folder.path_of(buffer)?)))
            else {
                return Ok(json!([]));
            };
            let (mut actions, mut tried) = (Vec::new(), Vec::new());
            for finding in examination.findings_in(&path) {
                let Some(fix) = finding.fix.as_ref().filter(|fix| !tried.contains(fix)) else {
                    continue;
                };
                let diagnostic = buffer.diagnostic(finding);
                if params
                    .range
                    .is_some_and(|range| !range.shares_line_with(&diagnostic.range))
                {
                    continue;
                }
                tried.push(fix);
                let Some(text) = folder.fixed_text(examination, finding, &path)? else {
                    continue;
                };
                actions.push(json!({
                    "title": printable(&fix.title),
                    "kind": "quickfix",
                    "isPreferred": true,
                    "diagnostics": [diagnostic],
                    "edit": {"changes": {uri: [buffer.edit_to(&text)]}},
                }));
            }
            Ok(actions.into())
        })
    }
}
