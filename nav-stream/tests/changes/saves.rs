//! Saves: on the same bake, on a later one, and when they are damaged or another world's.

use crate::support::{Baked, at, block, ground, paint};
use nav_core::{LinkId, Point, Rect, Terrain};
use nav_stream::{Change, Effect, Error, Floors, Link, Misfit, Obstacle, Shape, WorldSpec};
use twox_hash::XxHash3_128;

/// A world with a change of each kind.
fn changed_meadow() -> Baked {
    let world = Baked::meadow(64, 16);
    world.fill(Rect::new(30, 0, 33, 3), Terrain::WATER);
    world.add(block(9, 9, 10, 10));
    world.add_link(Link::new(at(1, 1), at(60, 1), 2.0));
    world.commit().unwrap();
    world
}

#[test]
fn handles_and_extra_bytes_come_back_from_a_file() {
    let mut world = changed_meadow();
    let (obstacles, links) = (world.obstacles(), world.links());
    let path = world.folder.path().join("slot 1.save");
    world.save_changes(&path, b"earlier").unwrap();
    world.save_changes(&path, b"names").unwrap();
    assert!(path.metadata().unwrap().len() < 600);

    world.reopen();
    world.add(block(20, 0, 20, 15));
    world.commit().unwrap();
    let loaded = world.load_changes(&path).unwrap();
    assert_eq!((&loaded.extra[..], &loaded.misfits[..]), (&b"names"[..], &[][..]));
    assert_eq!((&world.obstacles(), &world.links()), (&obstacles, &links));
    assert_eq!(world.cost(at(0, 1), at(60, 1)), Some(3.0));
    world.apply(Change::RemoveLink(links[0].0)).unwrap();
    world.apply(Change::RemoveObstacle(obstacles[0].0)).unwrap();
    assert_eq!(world.cost(at(0, 9), at(63, 9)), Some(63.0));
}

/// Players keep their saves, so this file must load for as long as its version is supported.
#[test]
fn a_save_of_format_version_1_still_loads() {
    let mut spec = WorldSpec::default();
    spec.links.push(Link::new(at(0, 0), at(63, 15), 1.0));
    let [written, loaded] = [(); 2].map(|()| Baked::new(&ground(Rect::new(0, 0, 63, 15)), &spec));
    let (centre, corners) = (Point::new(9.5, 8.0), [(20.0, 1.0), (24.0, 1.0), (22.0, 5.5)]);
    let deck = Effect::Ground { terrain: Terrain::SWAMP, layer: 1, height: Some(3.0) };
    for obstacle in [
        block(40, 2, 42, 9).with_effect(deck),
        Obstacle::new(Shape::Box { centre, size: [4.0, 1.0], angle: 0.5 }).on(Floors::Layer(0)),
        Obstacle::new(Shape::Circle { centre, radius: 3.0 })
            .with_effect(Effect::Cost { factor: 2.0 }),
        Obstacle::new(Shape::Polygon(corners.map(|(x, y)| Point::new(x, y)).into()))
            .on(Floors::Heights { min: -1.0, max: 1.0 }),
    ] {
        written.add(obstacle);
    }
    written.add_link(Link::new(at(1, 1), at(60, 1), 2.0));
    written.apply(Change::SwitchLink { id: LinkId(0), enabled: false }).unwrap();
    written.fill(Rect::new(30, 0, 33, 3), Terrain::WATER);

    let extra = loaded.changes_from_bytes(include_bytes!("version-1.navsave")).unwrap().extra;
    assert_eq!(
        loaded.changes_to_bytes(&extra).unwrap(),
        written.changes_to_bytes(b"names").unwrap()
    );
}

#[test]
fn a_later_bake_takes_what_fits_and_reports_the_rest() {
    let named = |name: &str, x| {
        let mut link = Link::new(at(x, 0), at(x, 15), 1.0);
        link.name = Some(name.into());
        link
    };
    let mut spec = WorldSpec::default();
    let [lava, road] = ["lava", "road"].map(|name| spec.add_terrain(name).unwrap());
    spec.links = vec![named("well", 1), named("gate", 2)];
    let old = Baked::new(&ground(Rect::new(0, 0, 99, 15)), &spec);
    old.fill(Rect::new(58, 8, 61, 9), road);
    old.fill(Rect::new(5, 5, 7, 5), lava);
    let raft = old.add(block(9, 9, 9, 9).with_effect(Effect::Ground {
        terrain: lava,
        layer: 0,
        height: None,
    }));
    let [_, far, _] = [20, 90, 900].map(|x| old.add(block(x, 2, x, 2)));
    let [walled, long] = [30, 80].map(|x| old.add_link(Link::new(at(3, 3), at(x, 3), 1.0)));
    for name in ["well", "gate"] {
        old.apply(Change::SwitchLink { id: old.link_named(name).unwrap(), enabled: false })
            .unwrap();
    }

    let (mut spec, mut cells) = (WorldSpec::default(), ground(Rect::new(0, 0, 59, 15)));
    spec.add_terrain("road").unwrap();
    spec.profiles[0].costs.insert("road".into(), 0.5);
    (spec.cell_size, spec.links) = (2.0, vec![named("gate", 4)]);
    spec.space.origin = [-10.0, 0.0, 0.0];
    paint(&mut cells, at(30, 3), Terrain::BLOCKED);
    let new = Baked::new(&cells, &spec);
    let misfits = new.changes_from_bytes(&old.changes_to_bytes(&[]).unwrap()).unwrap().misfits;
    let reason = "the link from [3, 3] to [80, 3]: [80, 3] lies outside the world, which is \
                  [0, 0] to [59, 15]";
    let expected = [
        Misfit::CellSize { saved: 1.0, baked: 2.0 },
        Misfit::Space { saved: old.spec().space, baked: spec.space },
        Misfit::EditsOutside { cells: 4, area: Rect::new(60, 8, 61, 9) },
        Misfit::EditsOfLostTerrain { cells: 3, terrain: "lava".into() },
        Misfit::GroundOfLostTerrain { id: raft, terrain: "lava".into() },
        Misfit::ObstacleOutside(far),
        Misfit::LinkRemoved { id: long, reason: reason.into() },
        Misfit::BakedLinkGone(old.link(LinkId(0)).unwrap()),
        Misfit::LinkWithoutGround { id: walled, at: at(30, 3) },
    ];
    assert_eq!(misfits, expected);
    assert_eq!(new.cost(at(4, 0), at(4, 15)), Some(15.0), "the gate is still shut");
    let costs = [at(59, 9), at(5, 5), at(20, 2)].map(|cell| new.cell_cost(cell));
    assert_eq!(costs, [Some(0.5), Some(1.0), None]);
}

#[test]
fn a_damaged_or_foreign_save_is_refused_whole() {
    let (save, world) = (changed_meadow().changes_to_bytes(&[]).unwrap(), Baked::meadow(64, 16));
    world.add(block(0, 0, 1, 1));
    world.commit().unwrap();
    let before = world.changes_to_bytes(&[]).unwrap();
    for index in 0..save.len() {
        let mut flipped = save.clone();
        flipped[index] ^= 0x10;
        assert!(world.changes_from_bytes(&flipped).is_err(), "byte {index}");
        assert!(matches!(world.changes_from_bytes(&save[..index]), Err(Error::Damaged { .. })));
    }
    let folder = world.folder.path();
    assert!(matches!(world.load_changes(folder.join("manifest.bin")), Err(Error::Foreign { .. })));
    for path in [folder.join("absent/slot.save"), folder.to_owned()] {
        assert!(matches!(world.load_changes(&path), Err(Error::Io { .. })));
        assert!(matches!(world.save_changes(&path, &[]), Err(Error::Io { .. })));
    }
    let other = Baked::new(&ground(world.bounds()), &WorldSpec::new("cave"));
    let error = world.changes_from_bytes(&other.changes_to_bytes(&[]).unwrap()).unwrap_err();
    assert!(matches!(error, Error::OtherWorld { saved, .. } if saved == "cave"));
    assert!(!world.has_uncommitted() && world.changes_to_bytes(&[]).unwrap() == before);
}

#[test]
fn damage_under_a_right_checksum_is_refused_or_harmless() {
    let world = changed_meadow();
    let (save, mut outcomes) = (world.changes_to_bytes(&[]).unwrap(), [0; 2]);
    for (index, flip) in
        (36..save.len()).flat_map(|at| [1, 0x20, 0x7f, 0xff].map(|flip| (at, flip)))
    {
        let mut forged = save.clone();
        forged[index] ^= flip;
        let checksum = XxHash3_128::oneshot_with_seed(1 << 8 | 5, &forged[36..]);
        forged[20..36].copy_from_slice(&checksum.to_le_bytes());
        let loaded = world.changes_from_bytes(&forged).is_ok();
        assert!(loaded || !world.has_uncommitted());
        outcomes[usize::from(loaded)] += 1;
        world.commit().unwrap();
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
