use crate::level::{DT, Level, UPSTAIRS, gap, replies};
use nav_stream::World;
use serde_json::{Value, json};
use worldnav::{Agent, Filter, Volume};

/// The replies to a script in which no line may fail.
fn run(level: &Level, script: &str) -> Vec<Value> {
    let (replies, failures) = replies(World::open(level.world()).unwrap(), script);
    assert_eq!(failures, 0, "{replies:?}");
    replies
}

fn point(value: &Value) -> [f64; 3] {
    serde_json::from_value(value.clone()).unwrap()
}

#[test]
fn ops_in_world_units_query_change_order_and_save() {
    let level = Level::new(0.25, &[]);
    let file = json!(level.file("game.navsave"));
    let script = r#"
        {"op":"area","id":"door","tag":"key","centre":[35.1,1,11],"size":[3,2,0.5],"degrees":90}
        {"op":"commit"}
        {"op":"path","from":[30,0,11],"to":[38,0,11],"filter":{"closed":["key"]}}
        {"op":"path","from":[30,0,11],"goals":[[2,0,2],[38,0,11]]}
        {"op":"snap","at":[26,3.5,22]}
        {"op":"wall_distance","at":[33,0,20]}
        {"op":"random_points","around":[34,0,11],"radius":4,"count":40,"seed":7,"filter":{"closed":["key"]}}
        {"op":"ground_height","at":[15,2,23],"request":"height"}
        {"op":"add_agent","id":"player","at":[3,0,3],"speed":4,"external":true}
        {"op":"add_agent","id":"guard","at":[30,0,5],"speed":4}
        {"op":"go","id":"guard","chase":"player"}
        {"op":"place","id":"player","at":[26.3,3,22.6]}
        {"op":"tick","dt":0.1,"count":10}
        {"op":"poll","id":"height"}
        {"op":"save","file":FILE,"agents":true}"#;
    let replies = run(&level, &script.replace("FILE", &file.to_string()));
    assert_eq!((&replies[2]["status"], &replies[3]["goal"]), (&json!("unreachable"), &json!(1)));
    assert!(gap(point(&replies[4]["point"]), [26.0, 3.0, 22.0]) < 0.02);
    assert!((replies[5]["distance"].as_f64().unwrap() - 2.0).abs() < 0.2, "{}", replies[5]);
    let points = replies[6]["points"].as_array().unwrap();
    assert!(points.len() == 40 && points.iter().all(|it| point(it)[0] < 35.0));
    assert!((replies[13]["height"].as_f64().unwrap() - 1.5).abs() < 0.05);

    let script = r#"{"op":"load","file":FILE}
        {"op":"tick","dt":0.1,"count":200}
        {"op":"poses"}
        {"op":"remove","id":"door"}"#;
    let guard = &run(&level, &script.replace("FILE", &file.to_string()))[2]["poses"]["guard"];
    assert!(guard["state"] == "arrived" && gap(point(&guard["at"]), UPSTAIRS) < 0.9, "{guard}");
}

#[test]
fn a_recording_replays_to_the_same_poses() {
    let level = Level::new(0.25, &[]);
    let (mut nav, wary) = (level.open(), Filter::default().weighting("camp", 9.0));
    let recording = nav.record(std::fs::File::create(level.file("bug.jsonl")).unwrap()).unwrap();
    nav.add_area(Volume::cylinder([15.0, 0.0, 10.0], 4.0, 2.0), "camp").unwrap();
    let places = nav.queries_for(None, &wary).unwrap().random_points([5.0, 0.0, 10.0], 4.0, 8, 3);
    for at in places.unwrap() {
        let agent =
            nav.add_agent(at, Agent::new(3.0).with_filter(wary.clone()).with_turn_rate(200.0));
        nav.patrol(agent.unwrap(), &[[30.0, 0.0, at[2]], UPSTAIRS], 0.2).unwrap();
    }
    for frame in 0..300 {
        nav.update(DT).unwrap();
        if frame == 100 {
            let save = nav.save_to_bytes(&[]).unwrap();
            nav.load_from_bytes(&save).unwrap();
        }
    }
    assert!(recording.error().is_none());
    let script = std::fs::read_to_string(level.file("bug.jsonl")).unwrap() + r#"{"op":"poses"}"#;
    let replayed = run(&level, &script).pop().unwrap();
    for (agent, pose) in nav.poses() {
        assert_eq!(replayed["poses"][format!("{agent:?}")], json!(pose));
    }
}

#[test]
fn a_group_follows_a_field_and_lines_up() {
    let script = r#"
        {"op":"add_field","id":"camp","to":[12,0,3]}
        {"op":"flow","id":"camp","at":[3,0,3]}
        {"op":"remove","id":"camp"}
        {"op":"add_agent","id":"a","at":[3,0,3],"speed":3}
        {"op":"add_agent","id":"b","at":[3,0,4],"speed":3}
        {"op":"go_together","ids":["a","b"],"to":[12,0,3],"formation":"line","spacing":2,"facing":[1,0,0]}
        {"op":"tick","dt":0.1,"count":80}
        {"op":"poses"}"#;
    let replies = run(&Level::new(0.25, &[]), script);
    let flow = &replies[1]["flow"];
    assert!(point(&flow["direction"])[0] > 0.9, "{flow}");
    assert!((9.0..10.0).contains(&flow["cost"].as_f64().unwrap()), "{flow}");
    for (id, z) in [("a", 2.0), ("b", 4.0)] {
        let pose = &replies[7]["poses"][id];
        assert!(gap(point(&pose["at"]), [12.0, 0.0, z]) < 0.05, "{pose}");
        assert_eq!((point(&pose["facing"])[0], pose["state"].as_str()), (1.0, Some("arrived")));
    }
}
