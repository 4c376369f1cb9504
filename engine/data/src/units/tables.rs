//! The symbols that units are made of, and which of them correspond in SI and US measure.

use std::f64::consts::{PI, TAU};

/// Powers of length, mass, time, temperature, current and angle.
pub type Dimensions = [i32; 6];

const LENGTH: Dimensions = [1, 0, 0, 0, 0, 0];
const VOLUME: Dimensions = [3, 0, 0, 0, 0, 0];
const MASS: Dimensions = [0, 1, 0, 0, 0, 0];
const TIME: Dimensions = [0, 0, 1, 0, 0, 0];
const RATE: Dimensions = [0, 0, -1, 0, 0, 0];
const SPEED: Dimensions = [1, 0, -1, 0, 0, 0];
const FORCE: Dimensions = [1, 1, -2, 0, 0, 0];
const PRESSURE: Dimensions = [-1, 1, -2, 0, 0, 0];
const ENERGY: Dimensions = [2, 1, -2, 0, 0, 0];
const POWER: Dimensions = [2, 1, -3, 0, 0, 0];
const TEMPERATURE: Dimensions = [0, 0, 0, 1, 0, 0];
const ANGLE: Dimensions = [0, 0, 0, 0, 0, 1];

const POUND_FORCE: f64 = 0.453_592_37 * 9.806_65;
const PSI: f64 = POUND_FORCE / (0.0254 * 0.0254);

/// Spellings, dimensions, and size in SI base units. The first spelling of these takes SI's prefixes.
pub const METRIC: &[(&str, Dimensions, f64)] = &[
    ("m meter meters metre metres", LENGTH, 1.0),
    ("g gram grams", MASS, 1e-3),
    ("s sec second seconds", TIME, 1.0),
    ("L liter liters litre litres", VOLUME, 1e-3),
    ("l", VOLUME, 1e-3),
    ("Hz", RATE, 1.0),
    ("N", FORCE, 1.0),
    ("Pa", PRESSURE, 1.0),
    ("bar", PRESSURE, 1e5),
    ("J", ENERGY, 1.0),
    ("Wh", ENERGY, 3600.0),
    ("cal", ENERGY, 4.184),
    ("W", POWER, 1.0),
    ("K kelvin", TEMPERATURE, 1.0),
    ("A", [0, 0, 0, 0, 1, 0], 1.0),
    ("V", [2, 1, -3, 0, -1, 0], 1.0),
    ("Ω ohm", [2, 1, -3, 0, -2, 0], 1.0),
    ("rad radians", ANGLE, 1.0),
];

pub const OTHERS: &[(&str, Dimensions, f64)] = &[
    ("in inch inches \" ″", LENGTH, 0.0254),
    ("ft foot feet ' ′", LENGTH, 0.3048),
    ("yd yard yards", LENGTH, 0.9144),
    ("mi mile miles", LENGTH, 1609.344),
    ("mil thou", LENGTH, 2.54e-5),
    ("au AU", LENGTH, 149_597_870_700.0),
    ("gal gallon gallons", VOLUME, 3.785_411_784e-3),
    ("t tonne tonnes", MASS, 1000.0),
    ("lb lbs pound pounds", MASS, 0.453_592_37),
    ("oz ounce ounces", MASS, 0.453_592_37 / 16.0),
    ("min minute minutes", TIME, 60.0),
    ("h hr hour hours", TIME, 3600.0),
    ("d day days", TIME, 86_400.0),
    ("yr year years", TIME, 31_557_600.0),
    ("mph", SPEED, 0.44704),
    ("kph", SPEED, 1.0 / 3.6),
    ("kn knot knots", SPEED, 1852.0 / 3600.0),
    ("lbf", FORCE, POUND_FORCE),
    ("kip", FORCE, 1000.0 * POUND_FORCE),
    ("psi", PRESSURE, PSI),
    ("ksi", PRESSURE, 1000.0 * PSI),
    ("atm", PRESSURE, 101_325.0),
    ("BTU Btu", ENERGY, 1_055.055_852_62),
    ("hp", POWER, 550.0 * 0.3048 * POUND_FORCE),
    (CELSIUS, TEMPERATURE, 1.0),
    (FAHRENHEIT, TEMPERATURE, 5.0 / 9.0),
    ("° deg degree degrees", ANGLE, PI / 180.0),
    ("rev turn turns", ANGLE, TAU),
    ("rpm", [0, 0, -1, 0, 0, 1], TAU / 60.0),
];

pub const CELSIUS: &str = "°C C ºC ℃ degC celsius";
pub const FAHRENHEIT: &str = "°F F ºF ℉ degF fahrenheit";

pub const PREFIXES: [(char, f64); 10] = [
    ('G', 1e9),
    ('M', 1e6),
    ('k', 1e3),
    ('h', 1e2),
    ('c', 1e-2),
    ('m', 1e-3),
    ('µ', 1e-6),
    ('μ', 1e-6),
    ('u', 1e-6),
    ('n', 1e-9),
];

/// SI and US units of a like size. The first row that has a unit gives its counterpart.
pub const COUNTERPARTS: &[(&str, &str)] = &[
    ("km/h", "mph"),
    ("mm", "in"),
    ("cm", "in"),
    ("µm", "mil"),
    ("um", "mil"),
    ("m", "ft"),
    ("m", "yd"),
    ("km", "mi"),
    ("L", "gal"),
    ("kg", "lb"),
    ("t", "lb"),
    ("g", "oz"),
    ("N", "lbf"),
    ("kN", "kip"),
    ("kPa", "psi"),
    ("Pa", "psi"),
    ("bar", "psi"),
    ("MPa", "ksi"),
    ("GPa", "ksi"),
    ("kJ", "BTU"),
    ("J", "BTU"),
    ("kW", "hp"),
    ("W", "BTU/h"),
    ("°C", "°F"),
    ("C", "°F"),
    ("K", "°F"),
    ("°C", "F"),
];
