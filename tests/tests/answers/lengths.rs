//! The bounds on how much dearer than the best a full route may be.

/// The excesses of many routes: 0.01 for one that is 1% dearer than the best.
#[derive(Debug, Default)]
pub(crate) struct Excesses(Vec<f64>);

impl Excesses {
    pub(crate) fn push(&mut self, excess: f64) {
        self.0.push(excess);
    }

    /// At most 1% on average, and 5% at the 99.9th percentile.
    #[track_caller]
    pub(crate) fn assert_within_bounds(mut self, what: &str) {
        self.0.sort_by(f64::total_cmp);
        let count = self.0.len();
        assert!(count >= 40, "{what}: only {count} routes were found");
        let mean = self.0.iter().sum::<f64>() / count as f64;
        let [tail, worst] = [(count - 1) * 999 / 1000, count - 1].map(|rank| self.0[rank]);
        let [mean, tail, worst] = [mean, tail, worst].map(|share| share * 100.0);
        println!("{what}: {count} routes, mean {mean:.2}%, 99.9th {tail:.2}%, worst {worst:.2}%");
        assert!(mean <= 1.0 && tail <= 5.0, "{what}: the routes are too long");
    }
}
