//! Arguments that several commands share.

use anyhow::Result;
use clap::{Args, ValueEnum};
use nav_core::Cell;
use nav_hpa::Mode;
use nav_stream::{StreamConfig, World};
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// More threads than this are a slip of the keyboard.
const MAX_THREADS: usize = 256;

#[derive(Args)]
pub(super) struct WorldArgs {
    /// The folder of a baked world, or its pack
    #[arg(value_name = "WORLD")]
    pub(super) folder: PathBuf,
    /// The memory budget for chunks, graph pages and search state; answers never depend on it
    #[arg(long, value_name = "N", default_value = "256", value_parser = megabytes, display_order = 99)]
    memory_mb: f64,
}

impl WorldArgs {
    pub(super) fn open(&self) -> Result<World> {
        self.open_at(&self.folder)
    }

    /// Opens another world under the same budget.
    pub(super) fn open_at(&self, folder: &Path) -> Result<World> {
        Ok(World::open_at(folder, StreamConfig::with_memory(self.memory_bytes()))?)
    }

    pub(super) fn memory_bytes(&self) -> usize {
        (self.memory_mb * f64::from(1 << 20)) as usize
    }
}

pub(super) fn threads(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|&count| count <= MAX_THREADS);
    count.ok_or_else(|| format!("expected a number of threads from 0 to {MAX_THREADS}"))
}

fn megabytes(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..1e12).contains(number));
    number.ok_or("expected a number of megabytes, such as 32")
}

#[derive(Clone, Copy, Default, ValueEnum)]
#[value(rename_all = "snake_case")]
pub(super) enum ModeArg {
    /// The hierarchical route, refined to cells
    #[default]
    Full,
    /// The coarse route with its start refined: what an agent needs to set off
    #[value(alias = "first-leg")]
    FirstLeg,
    /// The optimal path, by a search of cells
    Exact,
}

impl From<ModeArg> for Mode {
    fn from(mode: ModeArg) -> Self {
        match mode {
            ModeArg::Full => Self::Full,
            ModeArg::FirstLeg => Self::FirstLeg,
            ModeArg::Exact => Self::Exact,
        }
    }
}

/// The cell that `X,Y` or `X,Y,LAYER` names.
pub(super) fn cell(text: &str) -> Option<Cell> {
    match numbers(text)?[..] {
        [x, y] => Some(Cell::new(x, y)),
        [x, y, layer] => Some(Cell::new(x, y).on(layer.try_into().ok()?)),
        _ => None,
    }
}

/// The numbers in a list such as `3,-4` or `[3, -4]`; none if anything else is in it.
pub(super) fn numbers<T: FromStr>(text: &str) -> Option<Vec<T>> {
    let list = text.trim().trim_start_matches(['[', '(']).trim_end_matches([']', ')']);
    list.split(',').map(|number| number.trim().parse().ok()).collect()
}
