//! Reads messages. The framing is ours, since `lsp_server`'s can't find its place again after a bad one.

use lsp_server::Message;
use std::{
    io::{self, BufRead, Read},
    sync::mpsc::{self, Receiver},
};

const LENGTH_HEADER: &[u8] = b"content-length:";
const MAX_MESSAGE_BYTES: u64 = 256 << 20;

/// Each message, or why it could not be read. The channel closes with the input.
pub fn messages(mut input: impl BufRead + Send + 'static) -> Receiver<Result<Message, String>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        while let Ok(Some(body)) = next_body(&mut input) {
            if sender
                .send(serde_json::from_slice(&body).map_err(|error| error.to_string()))
                .is_err()
            {
                break;
            }
        }
    });
    receiver
}

/// Skips whatever stands before the next header that gives a usable length.
fn next_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        match length {
            Some(length) if line.trim_ascii().is_empty() => {
                let mut body = Vec::new();
                input.by_ref().take(length).read_to_end(&mut body)?;
                return Ok(Some(body));
            }
            _ => length = stated_length(&line).or(length),
        }
    }
}

fn stated_length(line: &[u8]) -> Option<u64> {
    let at = memchr::memmem::rfind(&line.to_ascii_lowercase(), LENGTH_HEADER)?;
    let digits = str::from_utf8(&line[at + LENGTH_HEADER.len()..]).ok()?;
    digits
        .trim()
        .parse()
        .ok()
        .filter(|length| *length <= MAX_MESSAGE_BYTES)
}
