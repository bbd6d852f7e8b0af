use crate::support::Studio;
use worldnav::script::MAX_LINE_BYTES;

/// Lines that must fail, and what their message must say.
const BAD: &[(&str, &str)] = &[
    ("route", "invalid JSON at column 1"),
    (r#"{"op":"stats"} {"op":"stats"}"#, "column 16"),
    ("[1, 2]", "an object"),
    ("{}", "missing field `op`"),
    (r#"{"op":7}"#, "`op` must be a string"),
    (r#"{"op":"fly"}"#, "unknown op `fly`"),
    (r#"{"op":"stats","op":"commit"}"#, "duplicate field `op`"),
    (r#"{"op":"commit","now":true}"#, "unknown field `now`"),
    (r#"{"op":"route","from":[1,1]}"#, "missing field `to`"),
    (r#"{"op":"route","from":[1,1],"to":[2,2],"partail":true}"#, "unknown field `partail`"),
    (r#"{"op":"route","from":[1,1],"to":[2,2],"partial":"yes"}"#, "field `partial`"),
    (r#"{"op":"route","from":[1,1],"to":[2,2],"mode":"quick"}"#, "field `mode`"),
    (r#"{"op":"route","from":[1,1],"to":[2,2],"profile":"cart"}"#, "no profile \"cart\""),
    (r#"{"op":"route","from":[1],"to":[2,2]}"#, "field `from`: invalid length 1"),
    (r#"{"op":"route","from":[1,1,0,0],"to":[2,2]}"#, "invalid length 4"),
    (r#"{"op":"route","from":[1.5,1],"to":[2,2]}"#, "a whole number"),
    (r#"{"op":"route","from":[1,1],"to":[2,4294967298]}"#, "field `to[1]`: 4294967298 is out"),
    (r#"{"op":"route","from":[1,1,256],"to":[2,2]}"#, "layer 256"),
    (r#"{"op":"edit","at":[1,1],"rows":["@?"]}"#, "'?'"),
    (r#"{"op":"obstacle","id":1,"rect":[1,1,2,2]}"#, "field `id`"),
    (r#"{"op":"obstacle","id":"o"}"#, "exactly one of"),
    (r#"{"op":"obstacle","id":"o","rect":[1,1,2,2],"circle":[1,1,1]}"#, "exactly one of"),
    (r#"{"op":"obstacle","id":"o","circle":[1,1]}"#, "[x, y, radius]"),
    (r#"{"op":"obstacle","id":"o","circle":[1,1,1e300]}"#, "radius"),
    (r#"{"op":"obstacle","id":"a","rect":[1,1,2,2]}"#, "already names an agent"),
    (r#"{"op":"remove","id":"o"}"#, "unknown id \"o\""),
    (r#"{"op":"load","file":"level.map"}"#, "level.map"),
    (r#"{"op":"save","file":"absent/game.save"}"#, "game.save"),
    (r#"{"op":"spawn","id":"a","at":[1,1],"speed":1}"#, "already names an agent"),
    (r#"{"op":"spawn","id":"b","at":[1,1],"speed":-1}"#, "speed"),
    (r#"{"op":"spawn","id":"b","at":[1,1],"speed":1,"chase":"c"}"#, "unknown id \"c\""),
    (r#"{"op":"tick","dt":-1}"#, "`dt`"),
    (r#"{"op":"tick","dt":NaN}"#, "invalid JSON"),
    (r#"{"op":"tick","dt":1,"count":-1}"#, "field `count`"),
    (r#"{"op":"tick","dt":1,"count":1e9}"#, "the most is"),
    (r#"{"op":"budget","work":0}"#, "above 0"),
    (r#"{"op":"configure","config":{}}"#, "must come before"),
];

#[test]
fn a_bad_line_is_named_and_changes_nothing() {
    let mut lines: Vec<_> =
        BAD.iter().map(|&(line, cause)| (line.as_bytes().to_vec(), cause)).collect();
    lines.push((b"{\"op\":\"remove\",\"id\":\"\xff\"}".to_vec(), "not UTF-8"));
    lines.push((b"\xff\xfe{\0}\0".to_vec(), "UTF-16"));
    lines.push((vec![b'['; MAX_LINE_BYTES + 100], "longer than 16 MB"));
    let mut script = br#"{"op":"spawn","id":"a","at":[1,1],"speed":1}"#.to_vec();
    script.extend(lines.iter().flat_map(|(line, _)| b"\n".iter().chain(line)));
    script.extend(b"\n{\"op\":\"commit\"}\n{\"op\":\"cell\",\"at\":[1,1]}\n{\"op\":\"agents\"}");

    let outcome = Studio::with_two_gaps().feed("run world", script);
    let replies = outcome.failure(1, &format!("{} of the script's lines", lines.len())).replies();
    for (number, ((_, cause), reply)) in (2..).zip(lines.iter().zip(&replies[1..])) {
        let message = reply["message"].as_str().unwrap_or_default();
        assert_eq!(reply["status"], "error", "{cause}");
        assert!(
            message.starts_with(&format!("line {number}: ")) && message.contains(cause),
            "{cause}: {message}"
        );
    }
    let [_, cell, agents] = &replies[1 + lines.len()..] else { panic!("{replies:?}") };
    assert_eq!(cell["cost"], 1.0);
    assert_eq!(agents["agents"].as_object().unwrap().len(), 1);
}

#[test]
fn a_script_as_windows_saves_it_is_the_same() {
    let studio = Studio::with_two_gaps();
    let op = r#"{"op": "route", "from": [1, 1], "to": [30, 4]}"#;
    studio.write("bug.jsonl", format!("\u{feff}{op}\r\n\r\n \t\r\n  {op}  "));
    let utf16 = format!("\u{feff}{op}\r{op}\r\n");
    studio.write("wide.jsonl", Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    for name in ["bug", "wide"] {
        let replies = studio.call(&format!("run world {name}.jsonl")).success().replies();
        assert_eq!(replies, studio.script(&format!("{op}\n{op}\n")));
    }
}
