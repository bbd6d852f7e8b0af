//! The metres in the units that a GeoTIFF can name.

/// Codes from here to 20,000 are newer than the table.
const FIRST_UNKNOWN_SYSTEM: u16 = 11_119;
const USER_DEFINED: u16 = 32_767;
const FOOT: f64 = 0.3048;
const SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// By the EPSG code of a unit.
pub(super) fn of_code(code: u16) -> Option<f64> {
    match code {
        9001 => Some(1.0),
        9002 => Some(FOOT),
        9003 => Some(SURVEY_FOOT),
        9036 => Some(1000.0),
        9096 => Some(3.0 * FOOT),
        1025 => Some(0.001),
        1033 => Some(0.01),
        _ => None,
    }
}

/// By the EPSG code of a projected or vertical coordinate system. Negative for one of depths.
pub(super) fn of_system(code: u16) -> Option<f64> {
    let holds = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        matches!((first.parse(), last.parse()), (Ok(first), Ok(last)) if (first..=last).contains(&code))
    };
    let lines = include_str!("epsg-units.txt").lines().filter(|line| !line.starts_with('#'));
    let listed = lines
        .filter_map(|line| line.split_once(' '))
        .find(|(_, codes)| codes.split(' ').any(holds));
    let is_known = matches!(code, 1024..FIRST_UNKNOWN_SYSTEM | 20_000..USER_DEFINED);
    listed.map_or(is_known.then_some(1.0), |(metres, _)| metres.parse().ok())
}

/// By the free text that GDAL keeps as a band's unit.
pub(super) fn of_name(name: &str) -> Option<f64> {
    let name = name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    match name.replace("meter", "metre").replace("feet", "foot").trim_end_matches('s') {
        "m" | "metre" => Some(1.0),
        "dm" | "decimetre" => Some(0.1),
        "cm" | "centimetre" => Some(0.01),
        "mm" | "millimetre" => Some(0.001),
        "km" | "kilometre" => Some(1000.0),
        "ft" | "foot" | "internationalfoot" => Some(FOOT),
        "ftu" | "usft" | "footu" | "usfoot" | "ussurveyfoot" => Some(SURVEY_FOOT),
        _ => None,
    }
}
