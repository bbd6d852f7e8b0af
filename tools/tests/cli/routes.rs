use crate::support::{Studio, assert_cost};
use serde_json::json;
use worldnav::picture::Color;

const PLACED: &str = r#"
cell_size = 0.5
[[source]]
path = "level.map"
at = [-40, -8]
[profile.cart]
radius = 0.75
[[marker]]
name = "well"
at = [-1, -7]
"#;

#[test]
fn every_status_is_an_answer() {
    let studio = Studio::with_map(16, 4, |x, _| if x == 8 { '@' } else { '.' });
    let replies = studio.script(
        r#"{"op":"route","from":[0,0],"to":[7,0]}
           {"op":"route","from":[0,0],"to":[15,0],"partial":true}
           {"op":"route","from":[0,0],"to":[15,0],"smooth":true,"engine":true}
           {"op":"route","from":[8,0],"to":[15,0]}
           {"op":"route","from":[0,0],"to":[8,0],"mode":"exact"}
           {"op":"route","from":[0,0],"to":[-2147483648,2147483647],"mode":"first_leg"}"#,
    );
    let statuses =
        ["found", "partial", "unreachable", "start_blocked", "goal_blocked", "out_of_bounds"];
    for (index, (reply, status)) in replies.iter().zip(statuses).enumerate() {
        let (cost, path) = if index < 2 {
            (json!(7.0), json!([[0, 0], [7, 0]]))
        } else {
            (json!(null), json!([]))
        };
        assert_eq!(
            [&reply["status"], &reply["cost"], &reply["path"]],
            [&json!(status), &cost, &path]
        );
        assert!(reply["expanded"].is_u64());
        assert_eq!(reply["chunks_loaded"], u64::from(index == 0));
    }
    assert_eq!(replies[2]["points"], json!([]));
    assert!(
        studio.call("route world --from 0,0 --to 15,0").success().stdout.contains("unreachable")
    );
}

#[test]
fn the_command_prints_the_reply_of_the_op() {
    let studio = Studio::with_two_gaps();
    let printed = studio.call("route world --from 1,3 --to 39,4 --mode first_leg --smooth --json");
    let op = r#"{"op":"route","from":[1,3],"to":[39.0,4,0],"mode":"first_leg","smooth":true,"profile":null}"#;
    let replies = studio.script(op);
    assert_eq!(printed.success().replies(), replies);
    assert_eq!(replies[0]["waypoints"].as_array().unwrap().last(), Some(&json!([39, 4])));
    assert_eq!(replies[0]["points"][0], json!([1.5, 3.5]));
}

#[test]
fn ends_may_be_negative_cells_markers_or_engine_positions() {
    let studio = Studio::with_two_gaps();
    studio.rebake(PLACED);
    let route = |ends: &str| studio.call(&format!("route world {ends} --json")).success().json();
    assert_eq!(route("--from -39,-7 --to -1,-7")["path"], json!([[-39, -7], [-1, -7]]));
    assert_cost(&route("--from=-39,-7,0 --to marker:well"), 38.0);
    let positions = json!([[-19.25, 0.0, -3.25], [-0.25, 0.0, -3.25]]);
    assert_eq!(route("--from engine:-19.4,0.1,-3.1 --to marker:well")["positions"], positions);
    assert_eq!(route("--from -38,-5 --to -5,-5 --profile cart")["status"], "unreachable");
}

#[test]
fn the_picture_shows_walls_and_route_where_they_are() {
    let studio = Studio::with_two_gaps();
    studio.call("route world --from 1,1 --to 39,1 --png route.png").success();
    let file = std::io::BufReader::new(std::fs::File::open(studio.path("route.png")).unwrap());
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    let middle = |cell: usize| (2 * cell + 1) * width / 80;
    let color = |x, y| Color(pixels.as_chunks().0[middle(y) * width + middle(x)]);
    assert_eq!(
        [color(8, 1), color(8, 3), color(8, 6)],
        [Color::ROUTE, Color::BLOCKED, Color::GROUND]
    );
    assert_eq!(color(1, 1), Color::START);
}

#[test]
fn the_other_queries_answer() {
    let replies = Studio::with_map(16, 4, |x, _| if x == 8 { 'W' } else { '.' }).script(
        r#"{"op":"reachable","from":[0,0],"to":[15,0]}
           {"op":"nearest","to":[20,1]}
           {"op":"nearest","to":[15,1],"from":[0,0]}
           {"op":"raycast","from":[0.5,0.5],"to":[15.5,0.5]}
           {"op":"cell","at":[8,2]}
           {"op":"route","from":[3,0],"goals":[[9,0],[7,0],[0,0]]}"#,
    );
    assert_eq!(replies[0]["reachable"], false);
    assert_eq!([&replies[1]["cell"], &replies[2]["cell"]], [&json!([15, 1]), &json!([7, 1])]);
    assert_eq!([&replies[3]["clear"], &replies[3]["cell"]], [&json!(false), &json!([7, 0])]);
    assert_eq!([&replies[4]["terrain"], &replies[4]["cost"]], [&json!("water"), &json!(null)]);
    assert_eq!(replies[5]["path"], json!([[3, 0], [0, 0]]));
}

#[test]
fn a_request_is_pending_until_ticks_have_answered_it() {
    let script = r#"{"op":"budget","work":20}
        {"op":"anchor","id":"camera","at":[4,4],"radius":16}
        {"op":"request","id":"r","from":[1,3],"to":[39,4],"mode":"exact","priority":"high"}
        {"op":"poll","id":"r"}
        {"op":"tick","dt":0.1,"count":500}
        {"op":"poll","id":"r"}
        {"op":"route","from":[1,3],"to":[39,4],"mode":"exact"}
        {"op":"remove","id":"r"}
        {"op":"remove","id":"camera"}"#;
    let studio = Studio::with_two_gaps();
    let replies = studio.script(script);
    assert_eq!(replies[3]["status"], "pending");
    assert_eq!(
        [&replies[4]["events"][0]["event"], &replies[4]["events"][0]["id"]],
        ["answered", "r"]
    );
    assert_eq!(replies[5]["cost"], replies[6]["cost"]);
    let threaded = studio.feed("run world --threads 3 --memory-mb 0", script).success().replies();
    assert_eq!(threaded[..6], replies[..6]);
}
