//! Paths and other queries of points, answered at once.

use super::Searcher;
use crate::{Answer, Error, PathOptions, Query, WorldPath};
use nav_core::Budget;
use nav_hpa::Status;

impl Searcher {
    /// Writes the path between two points to `path`. Where the body fits at a point, the path
    /// begins or ends exactly there, and else at the nearest place to stand on the same floor.
    ///
    /// ```
    /// # use nav_core::{Patch, Rect, Terrain};
    /// use nav_stream::{PathOptions, World, WorldPath};
    ///
    /// # let mut cells = Patch::new(Rect::new(0, 0, 99, 99));
    /// # (0..100).for_each(|y| cells.terrain_row_mut(y, 0).fill(Terrain::GROUND));
    /// # let folder = tempfile::tempdir().unwrap();
    /// # nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default())?;
    /// let (mut searcher, mut path) = (World::open(&folder)?.searcher(), WorldPath::default());
    /// searcher.path([10.25, 0.0, 5.0], [40.25, 0.0, 45.0], PathOptions::default(), &mut path)?;
    /// assert_eq!((path.points().len(), path.length()), (2, 50.0));
    /// # Ok::<(), nav_stream::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a point isn't finite, or a file on the way can't be loaded.
    pub fn path(
        &mut self,
        from: [f64; 3],
        to: [f64; 3],
        options: PathOptions,
        path: &mut WorldPath,
    ) -> Result<Status, Error> {
        let mut solver = self.solver.take().unwrap_or_default();
        let result =
            solver.start(Query::Path { from, to, options }, self.world.spec()).and_then(|()| {
                self.read(|reader| {
                    solver.path.step(reader, [from, to].into_iter(), &mut Budget::unlimited(), path)
                })
            });
        self.solver = Some(solver);
        result.map(|()| path.status())
    }

    /// Answers any [`Query`].
    ///
    /// # Errors
    /// If the query is invalid, or a file that it needs can't be loaded.
    pub fn ask(&mut self, query: Query) -> Result<Answer, Error> {
        let mut solver = self.solver.take().unwrap_or_default();
        let answer = solver
            .start(query, self.world.spec())
            .and_then(|()| self.read(|reader| solver.step(reader, &mut Budget::unlimited())));
        self.solver = Some(solver);
        answer
    }
}
