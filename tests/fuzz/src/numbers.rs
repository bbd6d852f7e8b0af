//! A mutation for text formats. Random bytes seldom make another valid number, let alone an odd one.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use std::ops::Range;

const ODD_NUMBERS: &str = "0 -0.0 1e-300 1e-30 1e-6 0.001 0.5 14 15 32 255 256 650 1024 8192 65536 \
    262144 1e6 4194304 1e9 1e10 2147000000 2147483647 -2147483648 4294967295 \
    18446744073709551615 1e30 -1e30 1e308 -1e308";

/// The body of a `fuzz_mutator!`. Half of the time, it replaces one number in the first `size`
/// bytes of `data`. Returns the new size.
pub fn mutate_text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    match with_other_number(&mut Unstructured::new(&seed.to_le_bytes()), &data[..size]) {
        Ok(text) if seed >> 30 & 1 == 0 && text.len() <= max_size => {
            data[..text.len()].copy_from_slice(&text);
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn with_other_number(input: &mut Unstructured, text: &[u8]) -> Result<Vec<u8>> {
    let number = match input.arbitrary()? {
        true => input.choose(&ODD_NUMBERS.split(' ').collect::<Vec<_>>())?.to_string(),
        false => input.int_in_range(-32..=112)?.to_string(),
    };
    let old = input.choose(&numbers(text))?.clone();
    Ok([&text[..old.start], number.as_bytes(), &text[old.end..]].concat())
}

fn numbers(text: &[u8]) -> Vec<Range<usize>> {
    let words = text.split(|byte| !byte.is_ascii_alphanumeric() && !b"-.".contains(byte));
    let (mut numbers, mut start) = (Vec::new(), 0);
    for word in words {
        if word.last().is_some_and(u8::is_ascii_digit) {
            numbers.push(start..start + word.len());
        }
        start += word.len() + 1;
    }
    numbers
}
