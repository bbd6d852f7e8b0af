//! Scripts and scenarios. The limits of pictures are tested with `worldnav render`.

use super::{YARD, as_far_as, limit};
use crate::process::isolated;
use serde_json::json;
use std::fs;
use worldnav::scenario::Scenario;
use worldnav::script::Session;
use worldnav_tests::Level;

#[test]
fn scripts() {
    isolated(|| {
        let baked = Level::meadow(YARD).bake(32);
        let run = |script: String| {
            let (mut session, mut replies) = (Session::new(baked.open(), 0).unwrap(), Vec::new());
            let failures = session.run(script.as_bytes(), &mut replies).unwrap();
            if failures == 0 { Ok(()) } else { Err(String::from_utf8(replies).unwrap()) }
        };
        let op = r#"{"op":"stats"}"#;
        limit([16 << 20, (16 << 20) + 1], "16 M", |bytes| {
            run(" ".repeat(bytes - op.len()) + op + "\n")
        });
        limit([1_000_000, 1_000_001], "1000000", |count| {
            run(format!(r#"{{"op":"tick","dt":0.1,"count":{count}}}"#))
        });
        limit([1000, 1001], "5000000", |agents| {
            let spawn = r#"{"op":"spawn","id":"a","at":[1,1],"speed":1}"#;
            let tick =
                json!({ "op": "tick", "dt": 2e6, "count": 5000, "trace": vec!["a"; agents] });
            as_far_as("time step", run(format!("{spawn}\n{tick}")))
        });
    });
}

#[test]
fn scenarios() {
    isolated(|| {
        let folder = tempfile::tempdir().unwrap();
        let [scenario, patches] = ["a.scen", "a.patch"].map(|name| folder.path().join(name));
        let write = |width, height| {
            let header = format!("version 2\nwidth {width}\nheight {height}\npatch a.patch");
            fs::write(&scenario, header + "\ncommands\nQ 0 0 0 0 0 0\n#").unwrap();
            fs::write(&patches, "type patch\n#").unwrap();
        };
        for sizes in [[(16_384, 1), (16_385, 1)], [(1, 16_384), (1, 16_385)]] {
            limit(sizes, "16384", |(width, height)| {
                write(width, height);
                Scenario::open(&scenario)
            });
        }
        for path in [&scenario, &patches] {
            limit([256 << 20, (256 << 20) + 1], "256 M", |bytes| {
                // Zeros lengthen the comment that ends each file.
                write(1, 1);
                fs::File::options().write(true).open(path).unwrap().set_len(bytes).unwrap();
                Scenario::open(&scenario)
            });
        }
    });
}
