use crate::support::Studio;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};

#[test]
fn wrong_usage_has_status_2() {
    let studio = Studio::empty();
    for (words, cause) in [
        ("", "Usage"),
        ("fly", "fly"),
        ("bake level.map", "--output"),
        ("bake level.map -o world --chunk-size 100", "power of two"),
        ("bake level.map -o world --threads 100000", "256"),
        ("route world --from 1,1", "--to"),
        ("route world --from here --to 1,1", "X,Y"),
        ("route world --from 1.5,1 --to 1,1", "whole numbers"),
        ("route world --from engine:nan,1,1 --to 1,1", "engine:X,Y,Z"),
        ("run world --memory-mb lots", "megabytes"),
        ("generate -o world --size 0", "side"),
    ] {
        assert_eq!(studio.call(words).failure(2, cause).stdout, "");
    }
}

#[test]
fn an_error_has_status_1_and_names_the_file() {
    let studio = Studio::with_two_gaps();
    for (words, cause) in [
        ("bake absent.map -o other", "absent.map"),
        ("info absent", "absent"),
        ("run world absent.jsonl", "absent.jsonl"),
        ("scen world absent.scen", "absent.scen"),
        ("route world --from 1,1 --to 2,2 --png absent/route.png", "route.png"),
        ("route world --from 1,1 --to 2,2 --profile cart", "cart"),
        ("info world --trace absent/trace.json", "trace.json"),
        ("generate -o other --size 4194304", "chunks"),
    ] {
        assert_eq!(studio.call(words).failure(1, cause).stdout, "");
    }
}

#[test]
fn a_bake_warns_of_links_that_nobody_can_take() {
    let studio = Studio::with_map(9, 1, |x, _| if x == 8 { 'W' } else { '.' });
    let links =
        ["[7, 0]", "[8, 0]", "[6, 0, 1]"].map(|to| format!("[[link]]\nfrom = [0, 0]\nto = {to}\n"));
    let warnings = |profiles: &str| {
        studio.write(
            "world.toml",
            format!("[[source]]\npath = 'level.map'\n{}{profiles}", links.concat()),
        );
        studio.call("bake world.toml -o world").success().stderr
    };
    let alone = warnings("");
    assert!(alone.contains("to [8, 0]") && alone.contains("to [6, 0, 1]"), "{alone}");
    assert_eq!(warnings("[profile.boat]\ncosts = { water = 1 }").matches("warning").count(), 1);
}

#[test]
fn info_counts_cells_and_islands_across_leaves() {
    let studio =
        Studio::with_map(100, 40, |x, y| if x == 70 || (x > 70 && y == 10) { '@' } else { '.' });
    let info = studio.call("info world --json").success().json();
    assert_eq!((&info["name"], &info["bounds"]), (&json!("level"), &json!([0, 0, 99, 39])));
    assert_eq!(info["profiles"][0]["largest_islands"], json!([2800, 29 * 29, 29 * 10]));
    let text = studio.call("info world").success().stdout;
    assert!(text.contains("98.3% of the area, 3,931 cells"), "{text}");
}

#[test]
fn a_damaged_chunk_is_named_by_verify_and_by_the_routes_that_need_it() {
    let studio = Studio::with_two_gaps();
    studio.call("verify world").success();
    for entry in studio.path("world/chunks").read_dir().unwrap() {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name())).unwrap();
        let whole = std::fs::read(&path).unwrap();
        std::fs::write(&path, &whole[..whole.len() - 1]).unwrap();
        for words in ["verify world", "route world --from 1,1 --to 39,1"] {
            studio.call(words).failure(1, name.to_str().unwrap());
        }
        std::fs::write(&path, whole).unwrap();
    }
}

#[test]
fn a_generated_world_follows_its_seed_alone() {
    let studio = Studio::empty();
    let checksum = |folder: &str, options: &str| {
        studio.call(&format!("generate -o {folder} --size 700x500 {options}")).success();
        studio.call(&format!("info {folder} --json")).success().json()["checksum"].clone()
    };
    let first = checksum("a", "--threads 1");
    assert_eq!(first, checksum("b", "--threads 3"));
    assert_ne!(first, checksum("c", "--seed 2"));
    studio.call("verify a").success();
}

#[test]
fn the_demo_plays_every_scene() {
    let studio = Studio::empty();
    let text = studio.call("demo --size 2048").success().stdout;
    for news in ["full route", "agents cross", "rerouted", "arrived", "upper floor"] {
        assert!(text.contains(news), "{news}: {text}");
    }
    for picture in ["route", "bridge", "crowd", "upstairs"] {
        let png = std::fs::read(studio.path(&format!("worldnav-demo/{picture}.png"))).unwrap();
        assert!(png.starts_with(b"\x89PNG") && png.len() < 200_000);
    }
    studio.call("demo --size 40").failure(1, "--size");
}

#[test]
fn a_trace_is_complete_json_with_the_search_in_it() {
    let studio = Studio::with_two_gaps();
    studio.call("route world --from 1,1 --to 39,1 --trace trace.json").success();
    let trace: Vec<Value> =
        serde_json::from_slice(&std::fs::read(studio.path("trace.json")).unwrap()).unwrap();
    assert!(trace.iter().any(|event| event["name"] == "search"), "{trace:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_trace_that_cannot_be_written_is_an_error() {
    Studio::with_two_gaps().call("info world --trace /dev/full").failure(1, "/dev/full");
}

#[test]
fn completions_know_the_options() {
    assert!(Studio::empty().call("completions bash").success().stdout.contains("--memory-mb"));
}

#[test]
fn each_reply_comes_before_the_next_line_is_sent() {
    let studio = Studio::with_two_gaps();
    let mut child = studio.command("run world").spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut replies = BufReader::new(child.stdout.take().unwrap()).lines();
    for (line, status) in [("{}", "error"), (r#"{"op":"commit"}"#, "ok")] {
        writeln!(stdin, "{line}").unwrap();
        let reply: Value = serde_json::from_str(&replies.next().unwrap().unwrap()).unwrap();
        assert_eq!(reply["status"], status);
    }
    drop(stdin);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_closed_output_ends_a_command_quietly() {
    let studio = Studio::with_two_gaps();
    studio.write("stats.jsonl", r#"{"op":"stats"}"#);
    for words in ["run world stats.jsonl", "info world", "completions zsh"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = studio.command(words).stdout(writer).output().unwrap();
        // A child that another test is starting may hold the pipe open for a moment.
        assert!(
            matches!(output.status.code(), Some(0 | 1)) && output.stderr.is_empty(),
            "{output:?}"
        );
    }
}
