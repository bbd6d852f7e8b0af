//! Scenarios of version 1: one query a line.

use super::text::Text;
use super::{Query, Scenario, ScenarioError, Step};

const FORM: &str = "bucket, map, width, height, start x, start y, goal x, goal y, optimal length";

pub(super) fn parse(text: &Text) -> Result<Scenario, ScenarioError> {
    let mut scenario = Scenario { size: [0, 0], dynamic: false, steps: Vec::new() };
    for line in text.lines().filter(|line| !line.is("version")) {
        // A map's name may hold spaces, so the numbers are counted from the end. A number where
        // the name should end means that the line has a field too many.
        let count = line.words.len();
        if count < 9 || line.words[count - 8].parse::<f64>().is_ok() {
            line.expect(9, FORM)?;
        }
        line.whole::<u32>(0, "the bucket")?;
        let size = [line.whole(count - 7, "the width")?, line.whole(count - 6, "the height")?];
        if !scenario.steps.is_empty() && size != scenario.size {
            return Err(line.error("this query is for a map of another size than the first one"));
        }
        scenario.size = size;
        scenario.steps.push(Step::Query(Query::parse(&line, count - 5, count - 1)?));
    }
    Ok(scenario)
}
