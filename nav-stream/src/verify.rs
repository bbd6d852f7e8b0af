//! Checks a whole baked world.

use crate::bake::{GraphBuilder, chunk_reach, pages_above, run_jobs};
use crate::base::Base;
use crate::format::codec::{Fault, Kind};
use crate::format::{FileRef, Manifest, Page, RecordBuilder};
use crate::{Error, PageKey, ProfileId, Snapshot, World};
use nav_core::{Budget, Cell, Grid, Patch, Rect};
use nav_hpa::{Cluster, Planner, Route, Status};
use std::collections::{BTreeMap, BTreeSet};

impl World {
    /// Checks the world as it was baked, on `threads` threads, or with 0 on one a core. It takes
    /// about as long as a bake.
    ///
    /// There are three stages, each of which needs the one before: every file is read anew and
    /// checked; every chunk and graph page is computed again and compared; every marker that must
    /// be reachable is searched for.
    ///
    /// # Errors
    /// All the faults of the first stage that has any. Each names its file or marker.
    pub fn verify(&self, threads: usize) -> Result<(), Vec<Error>> {
        let _span = tracing::info_span!("verify").entered();
        let snapshot = Snapshot::baked(self.base().clone());
        let files = check_files(self.base(), threads)?;
        check_derived(&snapshot, &files, threads)?;
        none_of(check_markers(&snapshot))
    }
}

type Files = BTreeMap<PageKey, FileRef>;

fn check_files(base: &Base, threads: usize) -> Result<Files, Vec<Error>> {
    let (mut files, mut faults) = (Files::new(), Vec::new());
    for (corner, file) in base.manifest.index_pages() {
        match base.read(Kind::Index, file).and_then(|_| base.stored(corner)) {
            Ok(listed) => files.extend(listed),
            Err(fault) => faults.push(fault),
        }
    }
    let distinct: BTreeMap<_, _> =
        files.iter().map(|(key, &file)| (file.id(Kind::of_level(key.level)), file)).collect();
    let jobs: Vec<_> = distinct.into_iter().collect();
    faults.extend(faults_of(
        &jobs,
        threads,
        || (),
        |(), &(id, file)| base.read(id.kind, file).map(drop),
    ));
    let meshes: Vec<_> = base.manifest.geometry.values().copied().collect();
    let read = |(): &mut (), &file: &FileRef| {
        base.read_geometry(file, Rect::default(), &mut Default::default())
    };
    faults.extend(faults_of(&meshes, threads, || (), read));
    none_of(faults).map(|()| files)
}

/// Compares each page with what its cells, or the level below it, give.
fn check_derived(snapshot: &Snapshot, files: &Files, threads: usize) -> Result<(), Vec<Error>> {
    let base = snapshot.base();
    let disagrees = |key: PageKey| {
        let fault =
            Fault::damaged(format_args!("{key} doesn't agree with the cells in and round it"));
        match files.get(&key) {
            Some(&file) => base.blame(Kind::of_level(key.level), file, fault),
            None => fault.in_file(base.storage.path(Manifest::NAME)),
        }
    };

    let chunks: Vec<_> = files.keys().copied().filter(|key| key.is_chunk()).collect();
    let scratch =
        || (Patch::default(), RecordBuilder::default(), snapshot.reader(ProfileId::DEFAULT));
    none_of(faults_of(&chunks, threads, scratch, |(patch, builder, reader), &key| {
        let (reach, recipe) = (chunk_reach(base, key), &base.recipe);
        patch.reset(reach);
        let agrees = reader.wait_for(|reader| {
            for leaf in reach.leaves() {
                reader.record(leaf)?.cells().copy_into(leaf, patch);
            }
            base.paging.rect(key).leaves().try_fold(true, |agrees, leaf| {
                let (record, mut ends) = (reader.record(leaf)?, recipe.baked_ends(leaf).to_vec());
                ends.extend(recipe.leaps_in(record));
                Ok(agrees
                    && record.equals(builder.build(
                        patch,
                        leaf,
                        recipe,
                        &ends,
                        Some(record.cells()),
                    )))
            })
        })?;
        if agrees { Ok(()) } else { Err(disagrees(key)) }
    }))?;

    let compare = |key: PageKey, computed: &[u32]| {
        let agrees = match files.get(&key) {
            Some(_) => base.load(key)?.0.page.words() == computed,
            None => {
                Page::filled(base.paging.slots(key.level), Cluster::EMPTY.words()).words()
                    == computed
            }
        };
        if agrees { Ok(()) } else { Err(disagrees(key)) }
    };
    for level in 1..=base.paging.layout.top() {
        let stored = |level: u8| files.keys().copied().filter(move |key| key.level == level);
        let due = pages_above(&base.paging, stored(level - 1));
        let pages = Vec::from_iter(stored(level).chain(due).collect::<BTreeSet<_>>());
        let check =
            |builder: &mut GraphBuilder, &key: &PageKey| compare(key, builder.build(key)?.words());
        none_of(faults_of(&pages, threads, || GraphBuilder::new(snapshot), check))?;
    }
    Ok(())
}

fn check_markers(snapshot: &Snapshot) -> Vec<Error> {
    let spec = snapshot.spec();
    let places: BTreeMap<&str, Cell> =
        spec.markers.iter().map(|marker| (&*marker.name, marker.at)).collect();
    let (mut planner, mut route, mut faults) = (Planner::default(), Route::default(), Vec::new());
    for (id, profile) in spec.profile_ids().zip(&spec.profiles) {
        let mut reader = snapshot.reader(id);
        for marker in spec.markers.iter().filter(|marker| marker.profiles.contains(&profile.name)) {
            for start in &marker.reachable_from {
                let from = places[start.as_str()];
                planner.start_reachable(from, marker.at);
                let reason = reader.wait_for(|reader| {
                    Ok(match planner.step(reader, &mut Budget::unlimited(), &mut route)? {
                        Status::Found => None,
                        _ if reader.cost(marker.at)?.is_none() => Some("its cell is impassable"),
                        _ if reader.cost(from)?.is_none() => Some("the start's cell is impassable"),
                        _ => Some("there is no route"),
                    })
                });
                let cut_off = |reason| Error::CutOff {
                    marker: marker.name.clone(),
                    from: start.clone(),
                    profile: profile.name.clone(),
                    reason,
                };
                faults.extend(reason.map_or_else(Some, |reason| reason.map(cut_off)));
            }
        }
    }
    faults
}

/// Runs every job, even after one has failed.
fn faults_of<Job: Sync, Scratch>(
    jobs: &[Job],
    threads: usize,
    scratch: impl Fn() -> Scratch + Sync,
    check: impl Fn(&mut Scratch, &Job) -> Result<(), Error> + Sync,
) -> Vec<Error> {
    let results = run_jobs(jobs, threads, scratch, |scratch, job| Ok(check(scratch, job).err()));
    results.into_iter().flatten().flatten().collect()
}

fn none_of(faults: Vec<Error>) -> Result<(), Vec<Error>> {
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}
