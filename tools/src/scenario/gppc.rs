//! Scenarios of version 2: a header, then patches and queries, with the patches in a second file.

use super::text::{Line, Text};
use super::{Query, Scenario, ScenarioError, Step};
use crate::import::parse_map_row;
use nav_core::{Cell, Rect, Terrain};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The longest side of a dynamic scenario's map.
const MAX_SIDE: u32 = 16_384;

type Patches = BTreeMap<u32, Arc<[Vec<Terrain>]>>;

struct Header {
    size: [u32; 2],
    patches: Patches,
    /// How many lengths each query lists, one for each way of measuring.
    lengths: usize,
    /// Which of them is for 8-way moves that cut no corner.
    octile: usize,
}

pub(super) fn parse(text: &Text) -> Result<Scenario, ScenarioError> {
    let mut lines = text.lines();
    let header = Header::parse(text, &mut lines)?;
    let steps = lines.map(|line| header.step(&line)).collect::<Result<_, _>>()?;
    Ok(Scenario { size: header.size, dynamic: true, steps })
}

impl Header {
    /// Reads up to and with the line `commands`.
    fn parse<'a>(
        text: &Text,
        lines: &mut impl Iterator<Item = Line<'a>>,
    ) -> Result<Self, ScenarioError> {
        let mut header = Self { size: [0, 0], patches: Patches::new(), lengths: 1, octile: 0 };
        for line in lines.take_while(|line| !line.is("commands")) {
            if line.is("cost") {
                let is_octile = |name: &&str| name.eq_ignore_ascii_case("octile");
                header.lengths = line.whole::<u8>(1, "the number of costs")?.into();
                line.expect(2 + header.lengths, "cost, a count, and that many names")?;
                header.octile = (line.words[2..].iter().position(is_octile))
                    .ok_or_else(|| line.error("none of the costs is `octile`"))?;
            } else if line.is("patch") {
                let path = patch_path(&text.path, &line.words[1..].join(" "));
                let file = Text::read(&path).map_err(|cause| line.error(cause))?;
                header.patches = parse_patches(&file)?;
            } else if !line.is("version") && !read_side(&line, &mut header.size)? {
                let expected = "expected `height`, `width`, `cost`, `patch` or `commands`";
                return Err(line.error(format!("{expected}, found `{:.40}`", line.words[0])));
            }
        }
        if header.size.contains(&0) {
            return Err(text.error("the header needs a `width` and a `height`"));
        }
        Ok(header)
    }

    fn step(&self, line: &Line) -> Result<Step, ScenarioError> {
        let map = Rect::sized(Cell::new(0, 0), self.size[0], self.size[1]);
        let (step, area) = if line.is("Q") {
            line.expect(6 + self.lengths, "Q, bucket, start x, start y, goal x, goal y, length")?;
            let query = Query::parse(line, 2, 6 + self.octile)?;
            (Step::Query(query), Rect::spanning(query.from, query.to))
        } else if line.is("P") {
            line.expect(5, "P, bucket, patch, x, y")?;
            let id = line.whole(2, "the patch")?;
            let rows = self.patches.get(&id);
            let rows = rows.ok_or_else(|| line.error(format!("there is no patch {id}")))?;
            let at = Cell::new(line.whole(3, "x")?, line.whole(4, "y")?);
            let area = Rect::sized(at, rows[0].len() as u32, rows.len() as u32);
            (Step::Patch { at, rows: Arc::clone(rows) }, area)
        } else {
            return Err(line.error(format!("expected `P` or `Q`, found `{:.40}`", line.words[0])));
        };
        if area.intersection(map) != Some(area) {
            let [width, height] = self.size;
            return Err(line.error(format!("this reaches outside the {width}×{height} map")));
        }
        Ok(step)
    }
}

/// Where `name` lies from the scenario's folder, or else the file of that name right beside it.
fn patch_path(scenario: &Path, name: &str) -> PathBuf {
    let name = name.trim_matches('"').replace('\\', "/");
    let given = scenario.with_file_name(&name);
    let beside = Path::new(&name).file_name().map(|file| scenario.with_file_name(file));
    beside.filter(|beside| !given.exists() && beside.exists()).unwrap_or(given)
}

/// Takes a `width` or `height` line into `size`, and says whether it was one.
fn read_side(line: &Line, size: &mut [u32; 2]) -> Result<bool, ScenarioError> {
    let Some(axis) = ["width", "height"].iter().position(|name| line.is(name)) else {
        return Ok(false);
    };
    size[axis] = line.whole(1, line.words[0])?;
    if !(1..=MAX_SIDE).contains(&size[axis]) {
        return Err(line.error(format!("{} must be from 1 to {MAX_SIDE}", line.words[0])));
    }
    Ok(true)
}

fn parse_patches(text: &Text) -> Result<Patches, ScenarioError> {
    let mut patches = Patches::new();
    let (mut id, mut size) = (None, [0, 0]);
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        if line.is("patch") {
            (id, size) = (Some(line.whole(1, "the patch's number")?), [0, 0]);
        } else if line.is("map") {
            let Some(id) = id.take().filter(|_| !size.contains(&0)) else {
                return Err(line.error("`patch`, `height` and `width` must come before `map`"));
            };
            let rows = lines.by_ref().take(size[1] as usize).map(|row| parse_row(&row, size[0]));
            let rows = rows.collect::<Result<Arc<[_]>, _>>()?;
            if rows.len() < size[1] as usize {
                return Err(line.error(format!(
                    "patch {id} has {} of {} rows",
                    rows.len(),
                    size[1]
                )));
            }
            if patches.insert(id, rows).is_some() {
                return Err(line.error(format!("there are two patches {id}")));
            }
        } else if !line.is("type") && !line.is("patches") && !read_side(&line, &mut size)? {
            let expected = "expected `patch`, `height`, `width` or `map`";
            return Err(line.error(format!("{expected}, found `{:.40}`", line.words[0])));
        }
    }
    Ok(patches)
}

fn parse_row(line: &Line, width: u32) -> Result<Vec<Terrain>, ScenarioError> {
    let row = parse_map_row(line.words.join(" ").as_bytes(), width as usize);
    row.map_err(|fault| line.error(fault))
}
