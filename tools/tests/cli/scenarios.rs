use crate::support::{Studio, public_data};
use serde_json::Value;

const STATIC: &str =
    "version 1\n0\tlevel.map\t40\t8\t5\t1\t14\t1\t9\n0\tlevel.map\t40\t8\t0\t0\t2\t2\t2.83\n";
const DYNAMIC: &str = "version 2\nheight 3\nwidth 50\ncost 1 octile\npatch level.patch\ncommands\n\
    Q 0 0 1 49 1 49\nP 1 0 8 0\nQ 1 0 1 49 1 -1\nP 2 1 8 1\nQ 2 0 1 49 1 49\n";
const PATCHES: &str = "type patch\npatches 2\npatch 0\nheight 3\nwidth 1\nmap\n@\n@\n@\n\
    patch 1\nheight 1\nwidth 1\nmap\n.\n";

fn counts(report: &Value) -> [u64; 5] {
    ["queries", "optimal", "unreachable", "illegal", "missed"]
        .map(|name| report[name].as_u64().unwrap())
}

#[test]
fn a_scenario_as_people_save_it_is_the_same() {
    let studio = Studio::with_two_gaps();
    let utf16 = format!("\u{feff}{STATIC}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts: [Vec<u8>; _] = [
        STATIC.into(),
        format!("\u{feff}\n{}", STATIC.replace('\n', " \r\n\r\n").trim_end()).into(),
        STATIC.replace("version 1", "# by hand\nVersion 1.0").replace('\t', "  ").into(),
        STATIC.replace("version 1\n", "").replace("level.map", "My Maps\\level 2.map").into(),
        utf16,
    ];
    for text in texts {
        studio.write("level.scen", &text);
        let report = studio.call("scen world level.scen --json").success().json();
        assert_eq!(counts(&report), [2, 2, 0, 0, 0], "{}", String::from_utf8_lossy(&text));
    }
}

#[test]
fn a_wrong_answer_fails_and_names_its_line() {
    let studio = Studio::with_two_gaps();
    studio.write(
        "level.scen",
        format!("{STATIC}0 level.map 40 8 0 0 8 0 8\n0 level.map 40 8 0 0 1 0 -1"),
    );
    let outcome =
        studio.call("scen world level.scen --json").failure(1, "line 4: from [0, 0] to [8, 0]");
    assert_eq!(counts(&outcome.json()), [4, 2, 0, 1, 1]);
}

#[test]
fn a_dynamic_scenario_replays_on_any_world() {
    for studio in [Studio::with_map(50, 3, |_, _| '.'), Studio::with_two_gaps()] {
        studio.write("level.scen", DYNAMIC.replace("level.patch", "C:\\maps\\level.patch"));
        studio.write("level.patch", PATCHES.replace('\n', "\r\n"));
        let report = studio.call("scen world level.scen --json").success().json();
        assert_eq!((counts(&report), report["commits"].as_u64()), ([3, 2, 1, 0, 0], Some(2)));
    }
}

#[test]
fn a_fault_in_a_scenario_is_named() {
    let studio = Studio::with_two_gaps();
    let faults: [(String, String, _); _] = [
        ("version 1\n".into(), PATCHES.into(), "level.scen: the file holds no query"),
        (STATIC.replace("version 1", "version 3"), PATCHES.into(), "line 1: version 3"),
        (STATIC.replace("\t9\n", "\n"), PATCHES.into(), "line 2: expected 9 fields"),
        (STATIC.replace("\t9\n", "\t9\t9\n"), PATCHES.into(), "line 2: expected 9 fields"),
        (STATIC.replace("2.83", "2,83"), PATCHES.into(), "line 3: the optimal length is `2,83`"),
        (STATIC.replace("40", "90").replace("14", "80"), PATCHES.into(), "a map of 90×8"),
        (DYNAMIC.replace("level.patch", "absent.patch"), PATCHES.into(), "absent.patch"),
        (DYNAMIC.replace("width 50", "width 5000000"), PATCHES.into(), "line 3: width must be"),
        (DYNAMIC.replace("P 2 1", "P 2 7"), PATCHES.into(), "line 10: there is no patch 7"),
        (DYNAMIC.replace("P 1 0 8 0", "P 1 0 8 1"), PATCHES.into(), "line 8: this reaches outside"),
        (DYNAMIC.into(), PATCHES.replace("@\n@\n@", "@\n?\n@"), "level.patch: line 8"),
        (DYNAMIC.into(), PATCHES.replace("map\n.\n", "map\n"), "patch 1 has 0 of 1 rows"),
    ];
    for (scenario, patches, cause) in faults {
        studio.write("level.scen", scenario);
        studio.write("level.patch", patches);
        studio.call("scen world level.scen").failure(1, cause);
    }
}

#[test]
fn published_scenarios_replay_to_their_lengths() {
    let studio = Studio::empty();
    let files = ["movingai/den520d.map", "movingai/den520d.map.scen", "gppc/dao_arena2.scen"];
    let [Some(map), Some(fixed), Some(dynamic)] = files.map(public_data) else { return };
    assert!(studio.command("bake -o world").arg(map).output().unwrap().status.success());
    for (scenario, queries) in [(fixed, 888), (dynamic, 2000)] {
        let output =
            studio.command("scen world --mode exact --json").arg(scenario).output().unwrap();
        let report = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(counts(&report), [queries, queries, 0, 0, 0]);
    }
}
