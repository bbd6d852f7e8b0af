//! Whole generated levels.

use crate::stage::{Stage, seeds};
use worldnav::generate::valley::{Hills, Valley};
use worldnav_tests::Baked;
use worldnav_tests::judge::{Judge, Verdict, Walker};

const SIDE: u32 = 224;

#[test]
fn every_room_floor_and_bridge_is_reached_and_every_path_can_be_walked() {
    for mut rng in seeds(2) {
        let (seed, folder) = (rng.u64(..), Baked::default());
        let valley = Valley::new(seed, Hills::random(seed, SIDE, 240.0));
        valley.write(folder.path(), 0.25).unwrap();
        let mut stage = Stage::open(folder, Judge::of(&valley), Walker::PERSON);
        let (village, spec) = (&valley.villages[0], stage.world.spec().clone());
        for (profile, follow_ground) in
            [("default", false), ("traveller", false), ("default", true)]
        {
            stage.searcher.set_profile(spec.profile(profile).unwrap()).unwrap();
            (stage.options.follow_ground, stage.verdict.stray) =
                (follow_ground, Default::default());
            stage.walk(village.square, village.deck);
            for house in &village.houses {
                assert!(stage.walk(house.street, house.room) < 20.0);
                stage.walk(house.room, house.upstairs);
                stage.walk(house.upstairs, village.deck);
            }
            assert!(roam(&mut stage, &mut rng) >= 36);
        }
        assert!(stage.verdict.stray.metres <= 0.25, "{:?}", stage.verdict.stray);
        assert_eq!(stage.verdict.fault(Walker::PERSON), None);

        stage.searcher.set_profile(spec.profile("cart").unwrap()).unwrap();
        (stage.walker, stage.verdict) = (Walker::CART, Verdict::default());
        assert_eq!(stage.path(village.square, village.deck), None);
        assert!(roam(&mut stage, &mut rng) > 0);
    }
}

/// How many of 40 random pairs of spots have a path.
fn roam(stage: &mut Stage, rng: &mut fastrand::Rng) -> usize {
    let half = f64::from(SIDE) / 2.0;
    let has_path = |_: &u32| {
        let [from, to] = [(); 2].map(|()| stage.judge.outdoors(rng, [half, 0.0, half], half));
        stage.path(from, to).is_some()
    };
    (0..40).filter(has_path).count()
}
