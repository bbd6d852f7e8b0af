//! Damage that gets past the checksums, so that the checks behind them are reached.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use std::collections::BTreeMap;
use std::ops::Range;
use twox_hash::XxHash3_128;

/// The content of a world's files, by name.
pub type Files = BTreeMap<String, Vec<u8>>;

const VERSION: usize = 8;
const KIND: usize = 10;
const LENGTH: Range<usize> = 12..20;
const CHECKSUM: Range<usize> = 20..36;
const BODY: usize = CHECKSUM.end;

/// Makes one edit behind the header of `file`, as `input` says.
pub fn damage(input: &mut Unstructured, file: &mut Vec<u8>) -> Result<()> {
    let Some(last) = file.len().checked_sub(4).filter(|&last| last >= BODY) else { return Ok(()) };
    let at = input.int_in_range(BODY..=last)?;
    let word = at & !3;
    match input.int_in_range(0..=5)? {
        0 => file[at] = input.arbitrary()?,
        1 => file[at] = file[at].wrapping_add_signed(input.int_in_range(-2..=2)?),
        2 => file[word..word + 4].copy_from_slice(input.bytes(4)?),
        3 => file[word..word + 4].fill(*input.choose(&[0, 0x7f, 0xff])?),
        4 => {
            let from = input.int_in_range(BODY..=last)? & !3;
            let length = input.int_in_range(4..=64)?.min(file.len() - from.max(word));
            file.copy_within(from..from + length, word);
        }
        _ => {
            let (cut, added) = (input.int_in_range(0..=4)?, input.int_in_range(0..=16)?);
            file.splice(at..at + cut, input.bytes(added)?.iter().copied());
        }
    }
    Ok(())
}

/// Puts the length and the checksum in the header of `file` right, and returns the checksum.
pub fn seal(file: &mut [u8]) -> u128 {
    let seed = u64::from(file[VERSION].saturating_sub(1)) << 8 | u64::from(file[KIND]);
    let checksum = XxHash3_128::oneshot_with_seed(seed, &file[BODY..]);
    let length = file.len() as u64;
    file[LENGTH].copy_from_slice(&length.to_le_bytes());
    file[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
    checksum
}

/// Replaces the file `name` with `file`, and has every file that referred to it refer to that.
pub fn forge(files: &mut Files, name: &str, mut file: Vec<u8>) {
    let (old, new) = (file[CHECKSUM].to_vec(), seal(&mut file));
    files.remove(name);
    let Some((folder, _)) = name.split_once('/') else {
        files.insert(name.into(), file);
        return;
    };
    files.insert(format!("{folder}/{new:032x}.bin"), file);
    let above = if folder == "index" { "manifest" } else { "index" };
    let names: Vec<_> = files.keys().filter(|name| name.starts_with(above)).cloned().collect();
    for name in names {
        let Some(mut referrer) = files.get(&name).cloned() else { continue };
        let Some(at) = referrer.windows(old.len()).position(|bytes| bytes == old) else { continue };
        referrer[at..at + old.len()].copy_from_slice(&new.to_le_bytes());
        forge(files, &name, referrer);
    }
}
