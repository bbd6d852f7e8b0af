//! `path` beside Detour, on the same pairs of points.

use crate::detour::Answer;
use crate::report::{Target, judge, micros, no_slower, quantile};
use anyhow::Result;
use nav_hpa::Status;
use nav_stream::{PathOptions, Searcher, WorldPath};
use worldnav_tests::judge::{Judge, Spot, Verdict, Walker};

/// As many as Detour gets. A pair's time is its least.
const ROUNDS: usize = 5;

/// Our answer and Detour's, for each pair.
#[derive(Default)]
pub(super) struct Race(pub(super) Vec<[Answer; 2]>);

impl Race {
    /// Also walks each path that is found.
    pub(super) fn run(
        searcher: &mut Searcher,
        pairs: &[[Spot; 2]],
        theirs: &[Answer],
        (truth, verdict): (&Judge, &mut Verdict),
    ) -> Result<Self> {
        let unknown = Answer { length: None, micros: f64::INFINITY };
        let mut answers: Vec<_> = theirs.iter().map(|&theirs| [unknown, theirs]).collect();
        let (options, mut path) = (PathOptions::default(), WorldPath::default());
        for round in 0..ROUNDS {
            for (&[from, to], [ours, _]) in pairs.iter().zip(&mut answers) {
                let mut status = Status::Unreachable;
                let search =
                    || Ok(searcher.path(from, to, options, &mut path).map(|it| status = it)?);
                ours.micros = ours.micros.min(micros(search)?);
                if round == 0 && status == Status::Found {
                    let before = verdict.length;
                    truth.walk(Walker::PERSON, path.points(), verdict);
                    ours.length = Some(verdict.length - before);
                }
            }
        }
        Ok(Self(answers))
    }

    /// Ours and theirs, of the pairs that both find.
    fn shared(&self, figure: impl Fn(Answer) -> f64) -> [Vec<f64>; 2] {
        let both = self.0.iter().filter(|answers| answers.iter().all(|it| it.length.is_some()));
        [0, 1].map(|side| both.clone().map(|answers| figure(answers[side])).collect())
    }

    pub(super) fn mean(&self, work: &str, target: f64) {
        let mean = |times: Vec<f64>| times.iter().sum::<f64>() / times.len() as f64;
        let [ours, theirs] = self.shared(|answer| answer.micros).map(mean);
        no_slower(&format!("{work}, mean"), ours, theirs, target);
    }

    pub(super) fn median(&self, work: &str, target: f64) {
        let [ours, theirs] = self.shared(|it| it.micros).map(|mut all| quantile(&mut all, 0.5));
        no_slower(&format!("{work}, median"), ours, theirs, target);
    }

    /// Judges how many of the pairs we miss, of those for which `is_due` holds of Detour's answer.
    pub(super) fn misses(&self, work: &str, is_due: impl Fn(Answer) -> bool) {
        let found = |side: usize| self.0.iter().filter(|it| it[side].length.is_some()).count();
        let missed =
            self.0.iter().filter(|[ours, theirs]| ours.length.is_none() && is_due(*theirs));
        let measured = format!("{} of {} found, against {}", found(0), self.0.len(), found(1));
        judge(work, measured, missed.count() as f64, "", Target::AtMost(0.0));
    }

    pub(super) fn lengths(&self, work: &str) {
        let [ours, theirs] =
            self.shared(|it| it.length.unwrap_or(0.0)).map(|all| all.iter().sum::<f64>());
        let measured = format!("{ours:.0} m against {theirs:.0} m");
        judge(work, measured, 100.0 * (ours / theirs - 1.0), "%", Target::AtMost(0.0));
    }
}

pub(super) fn report(level: &str, verdict: &Verdict) {
    for (work, worst, limit) in [
        ("the deepest that a body is in anything", verdict.overlap, 0.1),
        ("the highest fall", verdict.fall, Walker::PERSON.step),
        ("the farthest that a point is off the floor", verdict.off_floor, 0.25),
    ] {
        let place =
            if worst.metres > limit { format!("at {:.2?}", worst.at) } else { String::new() };
        judge(&format!("{level}{work}"), place, worst.metres, " m", Target::AtMost(limit));
    }
    let (measured, share) = (format!("of {:.0} m", verdict.length), verdict.steep / verdict.length);
    judge(
        &format!("{level}length on steep ground"),
        measured,
        100.0 * share,
        "%",
        Target::AtMost(0.2),
    );
}
