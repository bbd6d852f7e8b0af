//! Reading and writing the caller's memory. The unsafe functions need the crate's contract to hold
//! for their pointers.

use crate::AgentId;
use crate::status::{Failure, Outcome, Status};
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::{ptr, slice};

fn null(name: &str) -> Failure {
    Status::NullPointer.because(format_args!("`{name}` is null"))
}

pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| null(name))
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    if pointer.is_null() {
        return Err(null(name));
    }
    // SAFETY: it is not null, so it is a string that ends in a zero byte.
    let text = unsafe { CStr::from_ptr(pointer) };
    text.to_str()
        .map_err(|_| Status::NotUtf8.because(format_args!("`{name}` is not UTF-8: {text:?}")))
}

pub(crate) unsafe fn optional_text(pointer: *const c_char, name: &str) -> Outcome<Option<String>> {
    // SAFETY: the crate's contract.
    (!pointer.is_null()).then(|| unsafe { text(pointer, name) }.map(String::from)).transpose()
}

fn check_array<T>(pointer: *const T, count: usize, name: &str) -> Outcome {
    if pointer.is_null() {
        return Err(null(name));
    }
    // Such as a negative number that was converted to size_t.
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(
            Status::InvalidArgument.because(format_args!("`{name}` can't hold {count} items"))
        );
    }
    Ok(())
}

pub(crate) unsafe fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(pointer, count, name)?;
    // SAFETY: it is not null, so it points at `count` items.
    Ok(unsafe { slice::from_raw_parts(pointer, count) })
}

/// Gives each agent an order with its value. One that is refused doesn't keep the others from
/// theirs, and the first refusal is the outcome.
pub(crate) unsafe fn for_each_agent<T: Copy>(
    agents: *const AgentId,
    (values, name): (*const T, &str),
    count: usize,
    mut order: impl FnMut(AgentId, T) -> Outcome,
) -> Outcome {
    // SAFETY: the crate's contract.
    let (agents, values) =
        unsafe { (array(agents, count, "agents")?, array(values, count, name)?) };
    let mut outcome = Ok(());
    for (index, (&agent, &value)) in agents.iter().zip(values).enumerate() {
        if let (Err(failure), Ok(())) = (order(agent, value), &outcome) {
            outcome =
                Err(failure.status.because(format_args!("item {index}: {}", failure.message)));
        }
    }
    outcome
}

/// An array of the caller's to fill, and the place for the number of items.
pub(crate) struct Buffer<'a, T> {
    slots: &'a mut [MaybeUninit<T>],
    count: &'a mut usize,
}

impl<'a, T> Buffer<'a, T> {
    pub(crate) unsafe fn new(
        pointer: *mut T,
        capacity: usize,
        count: Option<&'a mut MaybeUninit<usize>>,
    ) -> Outcome<Self> {
        let count = required(count, "count")?.write(0);
        if capacity == 0 {
            return Ok(Self { slots: &mut [], count });
        }
        check_array(pointer, capacity, "buffer")?;
        // SAFETY: it is not null, so it has room for `capacity` items.
        Ok(Self { slots: unsafe { slice::from_raw_parts_mut(pointer.cast(), capacity) }, count })
    }

    /// Counts `item`, and writes it if there is room.
    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        if let Some(slot) = self.slots.get_mut(*self.count) {
            slot.write(item);
        }
        *self.count += 1;
    }

    /// Pushes `items`, and fails if anything was left out.
    pub(crate) fn finish(mut self, items: impl IntoIterator<Item = T>) -> Outcome {
        items.into_iter().for_each(|item| self.push(item));
        let (count, capacity) = (*self.count, self.slots.len());
        match count <= capacity {
            true => Ok(()),
            false => Err(Status::ShortBuffer
                .because(format_args!("there are {count} items, and room for {capacity}"))),
        }
    }
}

/// A struct that may gain fields at its end. It is accepted in every size that has been released,
/// and the fields that an older caller lacks are zero, so zero must be their default.
///
/// # Safety
/// It begins with `size: u32`, all zero bytes are a value of it, and `CHOICES` lists each field that
/// some bit pattern doesn't fit.
pub(crate) unsafe trait Growing: Copy {
    /// The name, offset and highest value of each bool and one-byte enum.
    const CHOICES: &[(&str, usize, u8)];
    /// Its sizes in earlier versions.
    const EARLIER: &[usize];
    const SIZE: u32 = size_of::<Self>() as u32;
    // SAFETY: the trait's contract.
    const ZERO: Self = unsafe { std::mem::zeroed() };

    fn check_size(size: usize) -> Outcome {
        match size == size_of::<Self>() || Self::EARLIER.contains(&size) {
            true => Ok(()),
            false => Err(Status::Version.because(format_args!(
                "the struct's size is {size}, and this library knows it with {}; \
                 is it initialised, and is the library as new as the header?",
                Self::SIZE
            ))),
        }
    }

    /// Copies the caller's struct; none for null.
    unsafe fn read(pointer: *const Self) -> Outcome<Option<Self>> {
        if pointer.is_null() {
            return Ok(None);
        }
        // SAFETY: every version begins with its size.
        let size = unsafe { pointer.cast::<u32>().read() } as usize;
        Self::check_size(size)?;
        for &(name, offset, highest) in Self::CHOICES.iter().filter(|choice| choice.1 < size) {
            // SAFETY: the field lies within the size.
            let value = unsafe { pointer.cast::<u8>().add(offset).read() };
            if value > highest {
                let message = format!("`{name}` is {value}, but must be from 0 to {highest}");
                return Err(Status::InvalidArgument.because(message));
            }
        }
        let mut copy = Self::ZERO;
        // SAFETY: both have `size` bytes, and each field in them holds a value of its type.
        unsafe { pointer.cast::<u8>().copy_to_nonoverlapping((&raw mut copy).cast(), size) };
        Ok(Some(copy))
    }

    /// Fills the caller's struct of `size` bytes.
    unsafe fn write(self, pointer: *mut Self, size: usize) -> Outcome {
        let pointer = required(ptr::NonNull::new(pointer), "out")?.as_ptr();
        Self::check_size(size)?;
        // SAFETY: it is not null, so it has room for `size` bytes, which begin with the size.
        unsafe {
            pointer.cast::<u8>().copy_from_nonoverlapping((&raw const self).cast(), size);
            pointer.cast::<u32>().write(size as u32);
        }
        Ok(())
    }
}

/// Implements [`Growing`], given the first field that each later version has added, and each bool
/// and enum field with its highest value.
macro_rules! growing {
    ($type:ident $(+ $added:ident)* $(, $field:ident <= $highest:expr)*) => {
        // SAFETY: the size comes first, as asserted below, and the caller lists the choices. The
        // other fields are numbers and raw pointers, and each enum begins at zero.
        unsafe impl $crate::memory::Growing for $type {
            const CHOICES: &[(&str, usize, u8)] =
                &[$((stringify!($field), std::mem::offset_of!($type, $field), $highest as u8)),*];
            const EARLIER: &[usize] = &[$(std::mem::offset_of!($type, $added)),*];
        }
        const _: () = assert!(std::mem::offset_of!($type, size) == 0);
        // Or it would lie in the padding of the version before, which may hold anything.
        $(const _: () = assert!(std::mem::offset_of!($type, $added) % align_of::<$type>() == 0);)*
    };
}
pub(crate) use growing;
