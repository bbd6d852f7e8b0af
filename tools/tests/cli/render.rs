use crate::support::Studio;
use nav_agent::debug::Style;
use worldnav::picture::Color;

struct Picture {
    width: usize,
    pixels: Vec<u8>,
}

impl Picture {
    fn of(studio: &Studio, options: &str) -> Self {
        studio.call(&format!("render world -o out.png {options}")).success();
        let file = std::io::Cursor::new(std::fs::read(studio.path("out.png")).unwrap());
        let mut decoder = png::Decoder::new(file);
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        Self { width: reader.next_frame(&mut pixels).unwrap().width as usize, pixels }
    }

    /// In the middle of a cell that is 10 pixels wide.
    fn at(&self, x: usize, y: usize) -> Color {
        Color(self.pixels.as_chunks().0[(10 * y + 5) * self.width + 10 * x + 5])
    }
}

fn on_ground(style: Style) -> Color {
    Color::GROUND.under(style.color())
}

#[test]
fn shows_a_region_with_a_legend_below() {
    let picture = Picture::of(&Studio::with_two_gaps(), "--region 6,0,13,7 --size 80");
    assert_eq!([picture.at(2, 0), picture.at(2, 1)], [Color::BLOCKED, Color::GROUND]);
    let legend = &picture.pixels.as_chunks().0[80 * picture.width..];
    assert!([Color::BLOCKED, Color::GROUND, Color::WHITE].iter().all(|it| legend.contains(&it.0)));
}

#[test]
fn shows_the_two_islands_after_a_script_has_cut_the_way() {
    let studio = Studio::with_two_gaps();
    let ends = "--size 400 --from 0,1 --to 30,1";
    assert_eq!(Picture::of(&studio, ends).at(8, 1), Color::ROUTE);
    studio
        .write("cut", "{\"op\":\"obstacle\",\"id\":\"a\",\"rect\":[8,0,8,7]}\n{\"op\":\"commit\"}");
    let picture = Picture::of(&studio, &format!("{ends} --script cut"));
    assert_eq!(picture.at(3, 5), on_ground(Style::StartIsland));
    assert_eq!(picture.at(35, 5), on_ground(Style::GoalIsland));
}

#[test]
fn a_change_that_is_not_committed_blocks_no_cell() {
    let studio = Studio::with_two_gaps();
    let ops = [r#"{"op":"edit","at":[1,1],"rows":["@"]}"#, r#"{"op":"commit"}"#];
    studio.write("edits", [ops[0], ops[1], &ops[0].replace("[1,1]", "[3,1]")].join("\n"));
    let picture = Picture::of(&studio, "--size 400 --script edits");
    assert_eq!([picture.at(1, 1), picture.at(3, 1)], [Color::BLOCKED, Color::GROUND]);
}

#[test]
fn chunks_are_resident_only_where_the_route_has_loaded_them() {
    let studio = Studio::with_map(100, 8, |x, y| if y == 7 && x % 33 == 0 { '@' } else { '.' });
    let picture = Picture::of(&studio, "--size 1000 --from 2,1 --to 9,1 --layers chunks");
    assert_eq!(picture.at(20, 4), on_ground(Style::Resident));
    assert_eq!(picture.at(80, 4), on_ground(Style::OnDisk));
}

#[test]
fn a_deck_and_its_edge_stand_out_from_the_ground() {
    let studio = Studio::with_two_gaps();
    let floor = |[x0, x1]: [u8; 2], y: u8| {
        format!("v {x0} {y} 0\nv {x0} {y} 10\nv {x1} {y} 10\nv {x1} {y} 0\nf -4 -3 -2 -1\n")
    };
    studio.write("bridge.obj", &(floor([0, 20], 0) + &floor([8, 14], 4)));
    studio.write("bridge.toml", "[[source]]\npath = 'bridge.obj'");
    studio.call("bake bridge.toml -o world").success();
    let picture = Picture::of(&studio, "--size 200");
    let [ground, edge, deck] = [4, 8, 11].map(|x| picture.at(x, 5));
    assert_eq!(ground, Color::GROUND);
    assert!(deck != ground && edge != ground && edge != deck);
    assert_eq!(Picture::of(&studio, "--size 200 --floor 0").at(11, 5), Color::GROUND);
    assert_eq!(Picture::of(&studio, "--size 200 --cut 2").at(11, 5), Color::GROUND);

    let route =
        |options| Picture::of(&studio, &format!("--size 200 --from 1,5 --to 18,5 {options}"));
    assert_eq!([5, 11].map(|x| route("").at(x, 5) == Color::ROUTE), [true, false]);
    assert_eq!(route("--cut 2").at(11, 5), Color::ROUTE);
}

#[test]
fn warns_of_a_floor_that_is_not_there() {
    let studio = Studio::with_two_gaps();
    let call = |floor| studio.call(&format!("render world -o out.png --floor {floor}")).success();
    assert_eq!(call(0).stderr, "");
    assert!(call(9).stderr.contains("floor 9 is empty; the highest in this picture is floor 0"));
}

#[test]
fn an_exact_route_shows_its_search_as_it_was() {
    let studio = Studio::with_two_gaps();
    let ops = [
        r#"{"op":"route","from":[0,4],"to":[30,4],"mode":"exact"}"#,
        r#"{"op":"obstacle","id":"a","rect":[2,0,2,7]}"#,
        r#"{"op":"commit"}"#,
    ];
    studio.write("ops", ops.join("\n"));
    let picture = Picture::of(&studio, "--size 400 --layers search --script ops");
    let beyond_the_obstacle = (3..40).flat_map(|x| (0..8).map(move |y| (x, y)));
    let mut colors = beyond_the_obstacle.map(|(x, y)| picture.at(x, y));
    assert!(colors.any(|color| color == on_ground(Style::Closed)));
}

#[test]
fn refuses_what_it_cannot_draw() {
    let studio = Studio::with_two_gaps();
    for (options, code, cause) in [
        ("--size 1000000", 2, "from 1 to 4096 pixels"),
        ("--layers cells,rivers", 2, "possible values: cells, islands"),
        ("--region 50,50,60,60", 1, "outside the world, which is 0,0,39,7"),
        ("--profile tank", 1, "no profile \"tank\""),
        ("--level 9", 1, "levels are 0 to 1"),
    ] {
        studio.call(&format!("render world -o out.png {options}")).failure(code, cause);
    }
    for chunk in std::fs::read_dir(studio.path("world/chunks")).unwrap() {
        std::fs::write(chunk.unwrap().path(), "junk").unwrap();
    }
    studio.call("render world -o out.png").failure(1, "chunks");
    assert!(!studio.path("out.png").exists());
}

#[test]
fn a_picture_goes_up_to_its_limits_and_no_further() {
    let studio = Studio::with_map(8, 8, |_, _| '.');
    let source = |at| format!("[[source]]\npath = \"level.map\"\nat = [{at}, {at}]\n");
    studio.write("far.toml", source(0) + &source(1 << 16));
    studio.call("bake far.toml -o far --chunk-size 32").success();
    let render = |options: String| studio.call(&format!("render far -o out.png {options}"));
    for [last, beyond] in [[1, 0], [4096, 4097]] {
        render(format!("--region 0,0,8191,1 --size {last}")).success();
        render(format!("--region 0,0,8191,1 --size {beyond}")).failure(2, "1 to 4096");
    }
    for layer in ["cells", "islands"] {
        render(format!("--size 16 --layers {layer} --region 0,0,32767,32799"))
            .failure(1, "1048576 chunks");
    }
}
