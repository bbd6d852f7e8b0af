//! The viewer's server. Its page is tested in a browser, by `tests/page`.

use crate::support::{Studio, assert_cost};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

struct Server {
    child: Child,
    host: String,
}

impl Server {
    fn start(studio: &Studio, options: &str) -> Self {
        let mut child = studio.command(&format!("view world --port 0 {options}")).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let host = address.trim_start_matches("http://").trim_end_matches('/').to_owned();
        Self { child, host }
    }

    /// The status and body of the reply.
    fn send(&self, head: &str, body: &str) -> (u16, String) {
        let (mut stream, mut reply) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        stream.write_all(format!("{head}\r\nConnection: close\r\n\r\n{body}").as_bytes()).unwrap();
        stream.read_to_end(&mut reply).unwrap();
        let reply = String::from_utf8_lossy(&reply);
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn call(&self, request: &str, body: &str) -> (u16, String) {
        let (host, length) = (&self.host, body.len());
        self.send(&format!("{request} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {length}"), body)
    }

    fn act(&self, action: Value) -> Value {
        let (status, body) = self.call("POST /api/act", &action.to_string());
        assert_eq!(status, 200, "{body}");
        serde_json::from_str::<Value>(&body).unwrap()["state"].take()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn cell(x: i32, y: i32) -> Value {
    json!({ "x": x, "y": y, "layer": 0 })
}

#[test]
fn answers_only_its_own_page() {
    let studio = Studio::with_two_gaps();
    let server = Server::start(&studio, "");
    let (host, port) = (&server.host, server.host.strip_prefix("127.0.0.1:").unwrap());
    for (headers, status) in [
        (format!("Host: {host}"), 200),
        (format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}"), 200),
        (format!("Host: example.test:{port}"), 403),
        (format!("Host: localhost.example.test:{port}"), 403),
        (format!("Host: {host}\r\nOrigin: http://example.test:{port}"), 403),
        (format!("Host: {host}\r\nOrigin: http://localhost:1"), 403),
        (format!("Host: {host}\r\nOrigin: null"), 403),
        (format!("Host: {host}\r\nContent-Length: 1000000000"), 413),
    ] {
        assert_eq!(server.send(&format!("GET / HTTP/1.1\r\n{headers}"), "").0, status, "{headers}");
    }
    assert_eq!(server.call("GET /../level.map", "").0, 404);
    assert_eq!(server.call("POST /api/act", r#"{"action":"save","file":"a"}"#).0, 400);
    assert_eq!(server.call("POST /api/act", r#"{"action":"tick","frames":4000000000}"#).0, 400);
    studio.call(&format!("view world --port {port}")).failure(1, &format!("port {port} is in use"));
    studio.call("view world --port 0 --record level.map").failure(1, "level.map");
}

#[test]
fn its_recording_replays_to_the_same_results() {
    let studio = Studio::with_two_gaps();
    let server = Server::start(&studio, "--record session.jsonl");
    let (from, to) = (cell(2, 1), cell(30, 1));
    server.act(json!({
        "action": "route", "from": from, "to": to, "mode": "exact", "partial": false, "profile": 0,
    }));
    server.act(
        json!({ "action": "spawn", "at": from, "to": to, "count": 1, "speed": 5, "profile": 0 }),
    );
    server.act(json!({ "action": "tick", "frames": 20 }));
    let stroke = json!({ "points": [{ "x": 8.5, "y": 1.5 }], "width": 1 });
    server.act(json!({ "action": "paint", "stroke": stroke }));
    let state = server.act(json!({ "action": "tick", "frames": 120 }));
    assert_cost(&state["route"], 18.0 + 10.0 * std::f64::consts::SQRT_2);

    let script = server.call("GET /recording.jsonl", "").1;
    assert_eq!(script, std::fs::read_to_string(studio.path("session.jsonl")).unwrap());
    let replies = studio.script(&format!("{script}{}", json!({ "op": "agents" })));
    assert_eq!(
        replies.iter().rfind(|it| it["path"].is_array()).unwrap()["cost"],
        state["route"]["cost"]
    );
    let agent = replies.last().unwrap()["agents"].as_object().unwrap().values().next().unwrap();
    assert_eq!(agent["at"], json!([state["firstAgent"]["x"], state["firstAgent"]["y"]]));
}

#[test]
fn its_recording_names_the_bake() {
    let studio = Studio::with_two_gaps();
    let script = Server::start(&studio, "").call("GET /recording.jsonl", "").1;
    assert_eq!(studio.script(&script)[0]["warning"], Value::Null);

    let other = Studio::with_map(8, 8, |_, _| '.');
    other.write("bug.jsonl", &script);
    let state =
        Server::start(&other, "--script bug.jsonl").act(json!({ "action": "tick", "frames": 1 }));
    assert!(state["log"]["warning"].as_str().unwrap().contains("another bake"));
    let render = other.call("render world -o out.png --script bug.jsonl").success();
    assert!(render.stderr.contains("another bake"));
}

#[test]
fn an_event_has_its_own_frame_however_frames_are_batched() {
    let studio = Studio::with_two_gaps();
    let events = |frames: u32| {
        let server = Server::start(&studio, "");
        let (at, to) = (cell(2, 1), cell(4, 1));
        server.act(
            json!({ "action": "spawn", "at": at, "to": to, "count": 1, "speed": 8, "profile": 0 }),
        );
        let states =
            (0..60 / frames).map(|_| server.act(json!({ "action": "tick", "frames": frames })));
        let events = states.fold(Value::Null, |_, mut state| state["log"]["events"].take());
        let arrival = events.as_array().unwrap().iter().find(|it| it["event"] == "arrived");
        arrival.unwrap()["frame"].as_u64().unwrap()
    };
    assert_eq!(events(60), events(1));
}

#[test]
fn panning_stays_within_the_budget_and_loads_nothing_for_navigation() {
    let studio = Studio::empty();
    studio.call("generate -o world --size 1024 --chunk-size 64").success();
    let server = Server::start(&studio, "--memory-mb 1");
    let memory = || server.act(json!({ "action": "look" }))["memory"].take();
    assert_eq!(memory()["pictureLoads"], 0);
    for (x0, y0) in (0..16).map(|tile| (tile % 4 * 256, tile / 4 * 256)) {
        let area = json!({ "x0": x0, "y0": y0, "x1": x0 + 255, "y1": y0 + 255 });
        let lens = json!({ "area": area, "layers": ["islands"], "profile": 0 });
        assert_eq!(server.call("POST /api/tile", &lens.to_string()).0, 200);
        assert!(memory()["pictures"].as_u64().unwrap() <= 1 << 18);
    }
    assert!(memory()["pictureLoads"].as_u64().unwrap() > 100);
    assert_eq!(memory()["loads"], 0);
}
