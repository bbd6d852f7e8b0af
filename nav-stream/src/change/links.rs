//! Links that were added at run time, and baked links that were switched.

use super::leaves::Leaves;
use crate::base::Base;
use crate::error::require;
use crate::recipe::ProfileEnd;
use crate::spec::LinkExits;
use crate::{Error, Link, MAX_LINKS};
use nav_core::{Cell, LinkId};
use slotmap::{Key, KeyData, SlotMap};
use std::collections::BTreeMap;

slotmap::new_key_type! {
    /// As a [`LinkId`] its version is the upper half, so it is never the index of a baked link.
    pub(crate) struct LinkKey;
}

impl LinkKey {
    pub(crate) fn id(self) -> LinkId {
        LinkId(self.data().as_ffi())
    }

    fn of(id: LinkId) -> Self {
        // Versions are odd, and `from_ffi` would make an even one so.
        Some(KeyData::from_ffi(id.0).into()).filter(|key: &Self| key.id() == id).unwrap_or_default()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Links {
    pub(crate) added: SlotMap<LinkKey, Link>,
    /// Whether a baked link is enabled, by its index, if the game has ever said.
    pub(crate) switched: BTreeMap<usize, bool>,
    /// The layers of the baked links' ends, where geometry has changed them.
    layers: BTreeMap<usize, [u8; 2]>,
    /// The height that each end, 0 or 1, had before geometry came near it.
    pub(super) heights: BTreeMap<(LinkId, usize), f32>,
    /// Of the baked links and the added ones. They are counted when they are first needed.
    exits: Option<LinkExits>,
}

impl Links {
    pub(super) fn get(&self, id: LinkId, base: &Base) -> Result<Link, Error> {
        let Some(index) = baked_index(id, base) else {
            return Ok(self.added[self.key(id, base)?].clone());
        };
        let baked = &base.spec().links[index];
        let enabled = self.switched.get(&index).copied().unwrap_or(baked.enabled);
        let layers = self.layers.get(&index).copied();
        let [from, to] =
            layers.map_or([baked.from, baked.to], |[a, b]| [baked.from.on(a), baked.to.on(b)]);
        Ok(Link { from, to, enabled, ..baked.clone() })
    }

    /// The baked links, then the added ones.
    pub(super) fn ids(&self, base: &Base) -> impl Iterator<Item = LinkId> {
        (0..base.spec().links.len() as u64).map(LinkId).chain(self.added.keys().map(LinkKey::id))
    }

    pub(super) fn add(
        &mut self,
        link: Link,
        leaves: &mut Leaves,
        base: &Base,
    ) -> Result<LinkId, Error> {
        let count = base.spec().links.len() + self.added.len();
        require!(count < MAX_LINKS, "the world has {count} links, and the most is {MAX_LINKS}");
        admit(None, &link, leaves, base)?;
        self.count_exits(None, &link, base)?;
        let key = self.added.insert(link);
        file(key.id(), &self.added[key], leaves, base);
        Ok(key.id())
    }

    pub(crate) fn set(
        &mut self,
        id: LinkId,
        link: Link,
        leaves: &mut Leaves,
        base: &Base,
    ) -> Result<(), Error> {
        let key = self.key(id, base)?;
        admit(Some(id), &link, leaves, base)?;
        self.count_exits(Some(key), &link, base)?;
        unfile(id, &self.added[key], leaves, base);
        file(id, &link, leaves, base);
        self.added[key] = link;
        self.forget_heights(id);
        Ok(())
    }

    /// Puts end 0 or 1 of any link on another layer.
    pub(super) fn move_end(
        &mut self,
        id: LinkId,
        side: usize,
        layer: u8,
        leaves: &mut Leaves,
        base: &Base,
    ) {
        let Ok(mut link) = self.get(id, base) else { return };
        unfile(id, &link, leaves, base);
        [&mut link.from, &mut link.to][side].layer = layer;
        file(id, &link, leaves, base);
        match baked_index(id, base) {
            Some(index) => _ = self.layers.insert(index, [link.from.layer, link.to.layer]),
            None => self.added[LinkKey::of(id)] = link,
        }
    }

    fn forget_heights(&mut self, id: LinkId) {
        (0..2).for_each(|side| _ = self.heights.remove(&(id, side)));
    }

    pub(crate) fn switch(
        &mut self,
        id: LinkId,
        enabled: bool,
        leaves: &mut Leaves,
        base: &Base,
    ) -> Result<(), Error> {
        let link = Link { enabled, ..self.get(id, base)? };
        unfile(id, &link, leaves, base);
        file(id, &link, leaves, base);
        match baked_index(id, base) {
            Some(index) => _ = self.switched.insert(index, enabled),
            None => self.added[LinkKey::of(id)] = link,
        }
        Ok(())
    }

    pub(super) fn remove(
        &mut self,
        id: LinkId,
        leaves: &mut Leaves,
        base: &Base,
    ) -> Result<(), Error> {
        let key = self.key(id, base)?;
        unfile(id, &self.added[key], leaves, base);
        self.discard(key);
        self.forget_heights(id);
        Ok(())
    }

    /// Removes an added link whose ends are in no leaf.
    pub(crate) fn discard(&mut self, key: LinkKey) {
        if let Some((link, exits)) = self.added.remove(key).zip(self.exits.as_mut()) {
            exits.remove(&link);
        }
    }

    /// Forgets everything, but lets no handle come back.
    pub(super) fn clear(&mut self) {
        self.added.clear();
        self.switched.clear();
        self.layers.clear();
        self.heights.clear();
        self.exits = None;
    }

    /// Counts `link` in place of `replaced`, if its clusters have room for it.
    fn count_exits(
        &mut self,
        replaced: Option<LinkKey>,
        link: &Link,
        base: &Base,
    ) -> Result<(), Error> {
        let all = base.spec().links.iter().chain(self.added.values());
        let exits = self.exits.get_or_insert_with(|| LinkExits::of(all, base.paging.layout));
        let replaced = replaced.map(|key| &self.added[key]);
        replaced.inspect(|old| exits.remove(old));
        exits.add(link);
        exits.validate(link).inspect_err(|_| {
            exits.remove(link);
            replaced.inspect(|old| exits.add(old));
        })
    }

    /// The key of an added link that is still there.
    fn key(&self, id: LinkId, base: &Base) -> Result<LinkKey, Error> {
        require!(
            baked_index(id, base).is_none(),
            "link {} is baked, so it can only be switched on and off",
            id.0
        );
        let key = Some(LinkKey::of(id)).filter(|&key| self.added.contains_key(key));
        key.ok_or(Error::StaleHandle { kind: "link", handle: id.0 })
    }
}

fn baked_index(id: LinkId, base: &Base) -> Option<usize> {
    id.0.try_into().ok().filter(|&index| index < base.spec().links.len())
}

/// Checks that `link` is valid, and that its leaves have room for it in place of `replaced`.
fn admit(replaced: Option<LinkId>, link: &Link, leaves: &Leaves, base: &Base) -> Result<(), Error> {
    link.validate(base.paging.bounds)?;
    let own = 1 + usize::from(link.from.leaf() == link.to.leaf());
    for cell in [link.from, link.to] {
        let ends = leaves.latest(cell.leaf()).ends(cell.leaf(), base);
        let others = ends.iter().filter(|known| Some(known.end.id) != replaced).count();
        Link::validate_crowding(cell, others + own)?;
    }
    Ok(())
}

fn file(id: LinkId, link: &Link, leaves: &mut Leaves, base: &Base) {
    for end in ProfileEnd::pair(id, link, base.spec()) {
        alter_ends(end.end.here, leaves, base, |ends| {
            ends.push(end);
            ends.sort();
        });
    }
}

fn unfile(id: LinkId, link: &Link, leaves: &mut Leaves, base: &Base) {
    for cell in [link.from, link.to] {
        alter_ends(cell, leaves, base, |ends| ends.retain(|known| known.end.id != id));
    }
}

fn alter_ends(
    cell: Cell,
    leaves: &mut Leaves,
    base: &Base,
    alter: impl FnOnce(&mut Vec<ProfileEnd>),
) {
    let baked = base.recipe.baked_ends(cell.leaf());
    leaves.alter(cell.leaf(), cell.into(), |changes| {
        let mut ends = changes.ends.take().unwrap_or_else(|| baked.to_vec());
        alter(&mut ends);
        changes.ends = (ends != baked).then_some(ends);
    });
}
