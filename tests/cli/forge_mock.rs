//! The comments of one pull request, served on this machine as GitHub's and GitLab's APIs serve them.

use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
};

/// May comment. Any other token may only read.
pub const WRITER: &str = "writing-token";
/// Fewer than anyone asks for, as a server may give.
const PAGE: usize = 2;
const GITHUB: &str = "/repos/team/app/issues";
const GITLAB: &str = "/projects/5/merge_requests/7/notes";

pub struct Forge {
    pub url: String,
    comments: Arc<Mutex<Vec<Value>>>,
}

fn comment(id: usize, is_ours: bool, body: &Value) -> Value {
    let kind = if is_ours { "Bot" } else { "User" };
    json!({"id": id, "body": body, "user": {"login": kind, "type": kind}, "author": {"id": usize::from(is_ours)}})
}

impl Forge {
    /// With comments by others, one of which imitates ours.
    pub fn start() -> Self {
        let bodies = [
            "Looks good",
            "<!-- persona-audit -->\nAll is well",
            "One more thing",
        ];
        let others = bodies
            .iter()
            .enumerate()
            .map(|(id, body)| comment(id, false, &json!(body)));
        let comments = Arc::new(Mutex::new(others.collect::<Vec<_>>()));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let forge = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            comments: comments.clone(),
        };
        std::thread::spawn(move || {
            listener
                .incoming()
                .for_each(|stream| serve(stream.unwrap(), &comments))
        });
        forge
    }

    /// The bodies of the comments that the token's holder has made.
    pub fn ours(&self) -> Vec<String> {
        let comments = self.comments.lock().unwrap();
        let ours = comments
            .iter()
            .filter(|comment| comment["author"]["id"] == 1);
        ours.map(|comment| comment["body"].as_str().unwrap().to_owned())
            .collect()
    }
}

fn serve(mut stream: TcpStream, comments: &Mutex<Vec<Value>>) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<String> = reader
        .by_ref()
        .lines()
        .map(Result::unwrap)
        .take_while(|line| !line.is_empty())
        .collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
    let mut body = vec![0; header("Content-Length: ").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let sent: Value = serde_json::from_slice(&body).unwrap_or_default();
    let is_gitlab = header("PRIVATE-TOKEN: ").is_some();
    let may_write = header("PRIVATE-TOKEN: ").or(header("Authorization: Bearer ")) == Some(WRITER);
    let (list, one, edit) = match is_gitlab {
        true => (GITLAB.to_owned(), format!("{GITLAB}/"), "PUT"),
        false => (
            format!("{GITHUB}/7/comments"),
            format!("{GITHUB}/comments/"),
            "PATCH",
        ),
    };
    let [method, target, _] = head[0].split(' ').collect::<Vec<_>>()[..] else {
        panic!("{head:?}")
    };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut comments = comments.lock().unwrap();
    let (status, reply) = match (method, path.strip_prefix(&one)) {
        ("GET", _) if path == "/user" && is_gitlab => (200, json!({"id": 1})),
        ("GET", _) if path == list => {
            let page: usize = query.rsplit_once("&page=").unwrap().1.parse().unwrap();
            (
                200,
                json!(comments.chunks(PAGE).nth(page - 1).unwrap_or_default()),
            )
        }
        _ if path == "/user" || !may_write => (403, json!({"message": "Forbidden"})),
        ("POST", _) if path == list => {
            let id = comments.len();
            comments.push(comment(id, true, &sent["body"]));
            (201, json!({"id": id}))
        }
        (_, Some(id)) if method == edit => {
            comments[id.parse::<usize>().unwrap()]["body"] = sent["body"].clone();
            (200, json!({}))
        }
        _ => (404, json!({"message": "Not Found"})),
    };
    let reply = reply.to_string();
    write!(
        stream,
        "HTTP/1.1 {status} Status\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{reply}",
        reply.len()
    )
    .unwrap();
}
