use serde_json::Value;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// A working folder, in which the world is called `world`.
pub(crate) struct Studio(TempDir);

#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Studio {
    pub(crate) fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `level.map` baked into `world`.
    pub(crate) fn with_map(width: i32, height: i32, cell: impl Fn(i32, i32) -> char) -> Self {
        let studio = Self::empty();
        let rows: String = (0..height)
            .flat_map(|y| (0..width).map(|x| cell(x, y)).chain(['\n']).collect::<Vec<_>>())
            .collect();
        studio.write(
            "level.map",
            format!("type octile\nheight {height}\nwidth {width}\nmap\n{rows}"),
        );
        studio.call("bake level.map -o world --chunk-size 32").success();
        studio
    }

    /// 40×8, with a wall at x = 8 that has gaps at y = 1 and y = 6.
    pub(crate) fn with_two_gaps() -> Self {
        Self::with_map(40, 8, |x, y| if x == 8 && y != 1 && y != 6 { '@' } else { '.' })
    }

    /// Bakes `world` again from a `world.toml`.
    pub(crate) fn rebake(&self, toml: &str) {
        self.write("world.toml", toml);
        self.call("bake world.toml -o world --chunk-size 32").success();
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_worldnav"));
        command.args(words.split_whitespace()).current_dir(&self.0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn call(&self, words: &str) -> Outcome {
        self.feed(words, "")
    }

    pub(crate) fn feed(&self, words: &str, input: impl AsRef<[u8]> + Send) -> Outcome {
        let mut child = self.command(words).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_ref()));
            child.wait_with_output().unwrap()
        });
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code(), stdout, stderr }
    }

    /// The replies to a script in which no line may fail.
    pub(crate) fn script(&self, script: &str) -> Vec<Value> {
        self.feed("run world", script).success().replies()
    }
}

impl Outcome {
    #[track_caller]
    pub(crate) fn success(self) -> Self {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self
    }

    /// Requires the exit status `code`, and `cause` among the messages.
    #[track_caller]
    pub(crate) fn failure(self, code: i32, cause: &str) -> Self {
        assert!(self.code == Some(code) && self.stderr.contains(cause), "{cause}: {self:#?}");
        self
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Each reply without its times, which it must have had.
    pub(crate) fn replies(&self) -> Vec<Value> {
        let timeless = |line| {
            let mut reply: Value = serde_json::from_str(line).unwrap();
            let fields = reply.as_object_mut().unwrap();
            assert!(fields["status"].is_string() && fields.remove("micros").unwrap().is_f64());
            if let Some(Value::Array(times)) = fields.get_mut("tick_micros") {
                times.fill(Value::Null);
            }
            reply
        };
        self.stdout.lines().map(timeless).collect()
    }
}

#[track_caller]
pub(crate) fn assert_cost(reply: &Value, cost: f64) {
    assert!(
        reply["cost"].as_f64().is_some_and(|found| (found - cost).abs() < 1e-3),
        "{cost}: {reply}"
    );
}

/// A file of the public test data, which may be absent outside CI.
pub(crate) fn public_data(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(name);
    if !path.exists() {
        assert!(std::env::var_os("CI").is_none(), "{} is missing", path.display());
        eprintln!("skipped: {} is missing", path.display());
    }
    path.exists().then_some(path)
}
