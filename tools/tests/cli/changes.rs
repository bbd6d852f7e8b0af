use crate::support::{Studio, assert_cost};
use serde_json::json;

const ROUTE: &str = r#"{"op":"route","from":[5,1],"to":[14,1],"mode":"exact"}"#;

#[test]
fn changes_wait_for_a_commit_or_a_tick() {
    let replies = Studio::with_two_gaps().script(&format!(
        r#"{{"op":"edit","at":[8,1],"rows":["@"]}}
           {ROUTE}
           {{"op":"commit"}}
           {ROUTE}
           {{"op":"budget","work":1}}
           {{"op":"fill","rect":[0,6,39,6],"terrain":"water"}}
           {{"op":"tick","dt":0.1}}
           {ROUTE}
           {{"op":"revert","rect":[0,0,39,7]}}
           {{"op":"commit"}}
           {ROUTE}"#
    ));
    assert_cost(&replies[1], 9.0);
    assert_cost(&replies[3], 14.899);
    assert_eq!(replies[6]["tick_micros"].as_array().unwrap().len(), 1);
    assert_eq!(replies[7]["status"], "unreachable");
    assert_cost(&replies[10], 9.0);
}

#[test]
fn an_obstacle_takes_any_shape_and_a_known_id_moves_it() {
    let studio = Studio::with_two_gaps();
    for shape in [
        r#""rect":[8,1,8,1]"#,
        r#""circle":[8.5,1.5,0.4]"#,
        r#""circle":[[8.5,1.5],0.4]"#,
        r#""circle":{"center":[8.5,1.5],"radius":0.4}"#,
        r#""polygon":[[8,1],[9,1],[8.5,2]]"#,
        r#""box":{"centre":[8.5,1.5],"size":[0.5,0.5],"degrees":45}"#,
    ] {
        let replies = studio.script(&format!(
            r#"{{"op":"obstacle","id":"crate","rect":[8,6,8,6]}}
               {{"op":"commit"}}
               {{"op":"obstacle","id":"crate",{shape}}}
               {{"op":"commit"}}
               {ROUTE}"#
        ));
        assert_cost(&replies[4], 14.899);
    }
}

#[test]
fn volumes_raise_cost_or_lay_ground_and_keep_that_when_moved() {
    let replies = Studio::with_two_gaps().script(
        r#"{"op":"obstacle","id":"fire","rect":[0,0,0,0],"cost":3}
           {"op":"obstacle","id":"fire","rect":[8,1,8,1]}
           {"op":"obstacle","id":"plank","rect":[8,3,8,3],"ground":"ground"}
           {"op":"commit"}
           {"op":"cell","at":[8,1]}
           {"op":"cell","at":[8,3]}"#,
    );
    assert_cost(&replies[4], 3.0);
    assert_cost(&replies[5], 1.0);
}

#[test]
fn ids_survive_a_save_into_another_process() {
    let studio = Studio::with_two_gaps();
    studio.script(
        r#"{"op":"obstacle","id":"wall","rect":[8,0,8,7]}
           {"op":"link","id":"ladder","from":[5,1],"to":[14,1],"cost":2}
           {"op":"save","file":"game.save"}"#,
    );
    let replies = studio.script(&format!(
        r#"{{"op":"obstacle","id":"rubble","rect":[14,1,14,1]}}
           {{"op":"load","file":"game.save"}}
           {ROUTE}
           {{"op":"switch","id":"ladder","enabled":false}}
           {{"op":"commit"}}
           {ROUTE}
           {{"op":"remove","id":"wall"}}
           {{"op":"remove","id":"ladder"}}
           {{"op":"link","id":"rubble","from":[0,0],"to":[0,7],"cost":50}}
           {{"op":"commit"}}
           {ROUTE}"#
    ));
    assert_cost(&replies[2], 2.0);
    assert_eq!(replies[2]["links"], json!([{"index": 0, "id": "ladder"}]));
    assert_eq!(replies[5]["status"], "unreachable");
    assert_cost(&replies[10], 9.0);
}
