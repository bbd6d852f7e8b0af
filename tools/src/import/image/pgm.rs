//! Netpbm grey maps, binary (`P5`) and plain (`P2`).

use super::{Image, Pixel, Rows, check_size};
use crate::import::error::{ImportError, Result, ensure, fault};
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read};

const CUT_SHORT: &str = "the PGM has fewer pixels than its header says; export it again";

struct PgmRows {
    file: BufReader<File>,
    binary: bool,
    largest: u16,
    bytes: Vec<u8>,
}

pub(super) fn open(mut file: BufReader<File>) -> Result<Image> {
    let binary = file.fill_buf().map_err(ImportError::new)?.starts_with(b"P5");
    file.consume(2);
    let width = number(&mut file, "width")?;
    let height = number(&mut file, "height")?;
    check_size(width, height)?;
    let largest = number(&mut file, "largest sample")?;
    ensure!(
        (1..=0xFFFF).contains(&largest),
        "the PGM's largest sample is {largest}, not 1 to 65535"
    );
    let largest = largest as u16;
    let bytes = vec![0; width as usize * if largest > 255 { 2 } else { 1 }];
    if binary {
        skip_to_samples(&mut file, bytes.len() as u64 * u64::from(height))
            .map_err(ImportError::new)?;
    }
    Ok(Image { width, height, largest, rows: Box::new(PgmRows { file, binary, largest, bytes }) })
}

/// One byte of white space ends the header. A CRLF counts as that if the length says so.
fn skip_to_samples(file: &mut BufReader<File>, samples: u64) -> std::io::Result<()> {
    let left = file.get_ref().metadata()?.len() - std::io::Seek::stream_position(file)?;
    let is_crlf = file.fill_buf()?.starts_with(b"\r\n") && left >= samples + 2;
    file.seek_relative(if is_crlf { 2 } else { 1 })
}

/// The next number, after white space and comments.
fn number(file: &mut BufReader<File>, name: &str) -> Result<u32> {
    let mut value: Option<u32> = None;
    loop {
        let byte = file.fill_buf().map_err(ImportError::new)?.first().copied();
        match (byte, value) {
            (Some(digit @ b'0'..=b'9'), _) => {
                value = Some(
                    value.unwrap_or(0).saturating_mul(10).saturating_add((digit - b'0').into()),
                );
            }
            (_, Some(value)) => return Ok(value),
            (Some(b'#'), None) => {
                file.skip_until(b'\n').map_err(ImportError::new)?;
                continue;
            }
            (Some(space), None) if space.is_ascii_whitespace() => {}
            (Some(other), None) => {
                return Err(fault!("expected the PGM's {name}, found {:?}", char::from(other)));
            }
            (None, None) => return Err(fault!("the PGM ends before its {name}; export it again")),
        }
        file.consume(1);
    }
}

impl Rows for PgmRows {
    fn next_row(&mut self, pixels: &mut [Pixel]) -> Result<()> {
        if self.binary {
            self.file.read_exact(&mut self.bytes).map_err(|error| match error.kind() {
                ErrorKind::UnexpectedEof => ImportError::new(CUT_SHORT),
                _ => ImportError::new(error),
            })?;
        }
        let largest = self.largest;
        for (x, pixel) in pixels.iter_mut().enumerate() {
            let sample = match (self.binary, largest) {
                (true, ..=255) => self.bytes[x].into(),
                (true, _) => u16::from_be_bytes([self.bytes[2 * x], self.bytes[2 * x + 1]]).into(),
                (false, _) => number(&mut self.file, "next pixel")?,
            };
            ensure!(
                sample <= largest.into(),
                "the PGM has a sample of {sample}, above its largest, {largest}"
            );
            *pixel = [sample as u16, sample as u16, sample as u16, largest];
        }
        Ok(())
    }
}
