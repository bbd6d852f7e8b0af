use crate::support::Studio;
use nav_agent::{
    AgentOptions, Command, Event, FrameBudget, Navigator, NavigatorConfig, Request, Threads,
};
use nav_core::{Cell, Point};
use nav_stream::{Obstacle, Shape, World};
use serde_json::json;
use std::io::{self, Write};

fn navigator(studio: &Studio) -> Navigator {
    let world = World::open(studio.path("world")).unwrap();
    Navigator::new(world, NavigatorConfig::lockstep(Threads::pool(2))).unwrap()
}

#[test]
fn a_recorded_game_replays_to_the_same_events_and_positions() -> anyhow::Result<()> {
    let studio = Studio::with_two_gaps();
    studio.script("{\"op\":\"edit\",\"at\":[20,2],\"rows\":[\"@\",\"@\"]}\n{\"op\":\"save\",\"file\":\"a.save\"}");
    let mut game = navigator(&studio);
    let recording =
        worldnav::script::record(&mut game, std::fs::File::create(studio.path("bug.jsonl"))?)?;
    game.apply(Command::Load(studio.path("a.save")))?;
    for y in 0..8 {
        let agent =
            game.spawn(Cell::new(1, y), AgentOptions::with_speed(1.0 + f64::from(y) / 3.0))?;
        game.send(agent, Cell::new(24, 7 - y))?;
    }
    game.request(Request::new(Cell::new(0, 0), Cell::new(39, 7)))?;
    let mut events_by_frame = Vec::new();
    for frame in 0..400 {
        if frame == 20 {
            game.add_obstacle(Obstacle::new(Shape::Circle {
                centre: Point::new(8.1, 1.7),
                radius: 0.7,
            }))?;
        }
        let events = game.update(1.0 / 30.0, FrameBudget::Work(3000))?.iter();
        events_by_frame
            .push(events.filter(|event| !matches!(event, Event::Committed { .. })).count());
    }
    assert!(recording.error().is_none() && events_by_frame.iter().sum::<usize>() > 2);
    std::fs::remove_file(studio.path("a.save"))?;

    let replies =
        studio.script(&(std::fs::read_to_string(studio.path("bug.jsonl"))? + r#"{"op":"agents"}"#));
    assert_eq!(replies[0], json!({"status": "ok"}));
    let replayed = replies.iter().filter_map(|reply| Some(reply["events"].as_array()?.len()));
    assert_eq!(replayed.collect::<Vec<_>>(), events_by_frame);
    for (agent, status) in game.agents().iter() {
        let at = &replies[replies.len() - 1]["agents"][format!("{agent:?}")]["at"];
        assert_eq!(*at, json!([status.position.x, status.position.y]));
    }
    Ok(())
}

#[test]
fn a_recording_of_another_bake_replays_with_a_warning() {
    let replies = Studio::with_two_gaps().script(r#"{"op":"configure","config":{},"world":"0"}"#);
    assert!(replies[0]["warning"].as_str().unwrap().contains("another bake"));
}

#[test]
fn a_full_disk_ends_the_recording_and_not_the_game() {
    struct RoomForOneLine(bool);
    impl Write for RoomForOneLine {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            std::mem::take(&mut self.0)
                .then_some(bytes.len())
                .ok_or(io::ErrorKind::StorageFull.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let studio = Studio::with_two_gaps();
    let mut game = navigator(&studio);
    let recording = worldnav::script::record(&mut game, RoomForOneLine(true)).unwrap();
    game.commit().unwrap();
    assert_eq!(recording.error().map(io::Error::kind), Some(io::ErrorKind::StorageFull));
}
