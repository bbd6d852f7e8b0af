use crate::support::Studio;
use serde_json::{Value, json};

/// The events of one agent in a tick's reply.
fn events<'a>(reply: &'a Value, id: &str) -> Vec<&'a Value> {
    let all = reply["events"].as_array().unwrap().iter();
    all.filter(|event| event["id"] == id).map(|event| &event["event"]).collect()
}

#[test]
fn an_agent_goes_round_a_new_wall_the_same_way_under_any_threads_and_memory() {
    let script = r#"{"op":"spawn","id":"a","at":[2,1],"speed":2,"to":[34,1]}
        {"op":"tick","dt":0.1,"count":10}
        {"op":"agents"}
        {"op":"edit","at":[8,1],"rows":["@"]}
        {"op":"tick","dt":0.1,"count":300,"trace":true}
        {"op":"agents"}
        {"op":"stats"}"#;
    let studio = Studio::with_two_gaps();
    let replies = studio.script(script);
    assert_eq!(replies[2]["agents"]["a"]["state"], "moving");
    assert_eq!(events(&replies[4], "a"), ["rerouted", "arrived"]);
    let trace: Vec<[f64; 2]> = serde_json::from_value(replies[4]["trace"]["a"].clone()).unwrap();
    assert_eq!((trace.len(), replies[4]["tick_micros"].as_array().unwrap().len()), (300, 300));
    assert!(trace.iter().all(|[x, y]| x.floor() != 8.0 || y.floor() == 6.0));
    let agent = &replies[5]["agents"]["a"];
    assert_eq!([&agent["at"], &agent["state"]], [&json!([34.5, 1.5]), &json!("arrived")]);
    for field in ["resident_bytes", "resident_chunks", "active_chunks", "loads", "evictions"] {
        assert!(replies[6][field].is_u64(), "{field}");
    }
    assert!(replies[6]["dstar_expanded"].as_u64() > Some(0));
    let squeezed = studio.feed("run world --threads 2 --memory-mb 0", script).success().replies();
    assert_eq!(squeezed[..6], replies[..6]);
}

#[test]
fn a_chaser_catches_up_and_hears_when_its_target_is_removed() {
    let replies = Studio::with_two_gaps().script(
        r#"{"op":"spawn","id":"hare","at":[20,4],"speed":1}
           {"op":"spawn","id":"hound","at":[2,4],"speed":4,"chase":"hare"}
           {"op":"tick","dt":0.1,"count":100}
           {"op":"remove","id":"hare"}
           {"op":"tick","dt":0.1,"trace":["hound"]}
           {"op":"agents"}"#,
    );
    assert_eq!(events(&replies[2], "hound"), ["arrived"]);
    assert_eq!(events(&replies[4], "hound"), ["target_lost"]);
    assert_eq!(replies[5]["agents"].as_object().unwrap().keys().collect::<Vec<_>>(), ["hound"]);
}

#[test]
fn an_agent_takes_orders_and_waits_at_a_link() {
    let replies = Studio::with_two_gaps().script(
        r#"{"op":"link","id":"ferry","from":[2,3],"to":[30,3],"cost":1}
           {"op":"spawn","id":"a","at":[20,7],"speed":0,"wait_at_links":true}
           {"op":"teleport","id":"a","to":[0,3]}
           {"op":"adjust","id":"a","speed":5}
           {"op":"send","id":"a","to":[32,3]}
           {"op":"tick","dt":0.1,"count":30}
           {"op":"agents"}
           {"op":"finish_link","id":"a"}
           {"op":"tick","dt":0.1,"count":30}
           {"op":"stop","id":"a"}
           {"op":"push","id":"a","by":[2,0]}
           {"op":"tick","dt":0,"trace":true}"#,
    );
    let reached = &replies[5]["events"][0];
    assert_eq!([&reached["event"], &reached["link"]], ["link_reached", "ferry"]);
    assert_eq!(replies[6]["agents"]["a"]["state"], "waiting");
    assert_eq!(events(&replies[8], "a"), ["link_crossed", "arrived"]);
    assert!(
        (replies[11]["trace"]["a"][0][0].as_f64().unwrap() - 34.5).abs() < 1e-3,
        "{}",
        replies[11]
    );
}
