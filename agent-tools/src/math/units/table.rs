//! The units, by their definitions. Squares, cubes and rates are derived on look-up.

#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Length,
    Mass,
    Temperature,
    TemperatureDifference,
    Area,
    Volume,
    Time,
    Speed,
    DataSize,
    DataRate,
    Energy,
    Power,
    Pressure,
    Angle,
}

use Quantity::*;

impl Quantity {
    pub fn name(self) -> &'static str {
        match self {
            Length => "length",
            Mass => "mass",
            Temperature => "temperature",
            TemperatureDifference => "temperature difference",
            Area => "area",
            Volume => "volume",
            Time => "time",
            Speed => "speed",
            DataSize => "data size",
            DataRate => "data rate",
            Energy => "energy",
            Power => "power",
            Pressure => "pressure",
            Angle => "angle",
        }
    }

    pub fn per_time(self) -> Option<Self> {
        match self {
            Length => Some(Speed),
            DataSize => Some(DataRate),
            Energy => Some(Power),
            _ => None,
        }
    }
}

/// A name, its symbols and its multiple.
type Prefix = (&'static str, &'static str, &'static str);

pub const SMALL: &[Prefix] = &[
    ("pico", "p", "1e-12"),
    ("nano", "n", "1e-9"),
    ("micro", "µ u", "1e-6"),
    ("milli", "m", "1e-3"),
];
pub const DECIMAL: &[Prefix] = &[
    ("kilo", "k K", "1e3"),
    ("mega", "M", "1e6"),
    ("giga", "G", "1e9"),
    ("tera", "T", "1e12"),
    ("peta", "P", "1e15"),
    ("exa", "E", "1e18"),
];
pub const BINARY: &[Prefix] = &[
    ("kibi", "Ki", "2**10"),
    ("mebi", "Mi", "2**20"),
    ("gibi", "Gi", "2**30"),
    ("tebi", "Ti", "2**40"),
    ("pebi", "Pi", "2**50"),
    ("exbi", "Ei", "2**60"),
];

pub enum Prefixes {
    None,
    Small,
    Metric,
    Data,
}

pub struct Row {
    /// Separated by commas; results use the first.
    pub names: &'static str,
    /// Separated by spaces.
    pub symbols: &'static str,
    pub size: &'static str,
    pub zero: &'static str,
    pub prefixes: Prefixes,
}

const fn unit(names: &'static str, symbols: &'static str, size: &'static str) -> Row {
    Row {
        names,
        symbols,
        size,
        zero: "0",
        prefixes: Prefixes::None,
    }
}

impl Row {
    const fn with(self, prefixes: Prefixes) -> Self {
        Self { prefixes, ..self }
    }

    const fn zero_at(self, zero: &'static str) -> Self {
        Self { zero, ..self }
    }
}

/// Sizes are in SI units, bits and degrees. A spelling on two rows of one quantity is refused
/// as ambiguous.
#[rustfmt::skip]
pub static TABLE: &[(Quantity, &[Row])] = &[
    (Length, &[
        unit("meter", "m", "1").with(Prefixes::Metric),
        unit("centimeter", "cm", "0.01"),
        unit("decimeter", "dm", "0.1"),
        unit("micron", "", "1e-6"),
        unit("angstrom, ångström", "Å", "1e-10"),
        unit("thou", "", "0.0000254"),
        unit("inch", "in \" ″", "0.0254"),
        unit("foot", "ft ' ′", "0.3048"),
        unit("yard", "yd", "0.9144"),
        unit("fathom", "", "1.8288"),
        unit("furlong", "", "201.168"),
        unit("mile, statute mile", "mi", "1609.344"),
        unit("nautical mile", "nmi NM", "1852"),
        unit("astronomical unit", "au", "149597870700"),
        unit("light year", "ly", "299792458*365.25*86400"),
        unit("parsec", "pc", "149597870700*648000/pi"),
    ]),
    (Mass, &[
        unit("gram, gramme", "g gm", "0.001").with(Prefixes::Metric),
        unit("kilogram, kilo", "", "1"),
        unit("microgram", "mcg", "1e-9"),
        unit("metric ton, tonne, metric tonne, ton", "t MT", "1000"),
        unit("short ton, US ton, ton", "", "2000*0.45359237"),
        unit("long ton, imperial ton, UK ton, ton", "", "2240*0.45359237"),
        unit("pound", "lb lbm", "0.45359237"),
        unit("ounce, oz", "oz", "0.45359237/16"),
        unit("troy ounce, troy oz", "ozt", "480*0.00006479891"),
        unit("stone", "st", "14*0.45359237"),
        unit("grain", "gr", "0.00006479891"),
        unit("carat", "ct", "0.0002"),
    ]),
    (Temperature, &[
        unit("kelvin, degree Kelvin", "K °K degK", "1"),
        unit("degree Celsius, Celsius, centigrade, degree centigrade, degree C, deg Celsius", "°C C degC ℃", "1").zero_at("273.15"),
        unit("degree Fahrenheit, Fahrenheit, degree F, deg Fahrenheit", "°F F degF ℉", "5/9").zero_at("459.67"),
        unit("degree Rankine, Rankine", "°R R degR", "5/9"),
    ]),
    (TemperatureDifference, &[
        unit("delta Celsius", "deltaC deltadegC Δ°C", "1"),
        unit("delta Fahrenheit", "deltaF deltadegF Δ°F", "5/9"),
        unit("delta kelvin", "deltaK ΔK", "1"),
    ]),
    (Area, &[
        unit("hectare", "ha", "10000"),
        unit("acre", "ac", "43560*0.3048**2"),
    ]),
    (Volume, &[
        unit("liter", "L l", "0.001").with(Prefixes::Metric),
        unit("centiliter", "cL cl", "1e-5"),
        unit("deciliter", "dL dl", "1e-4"),
        unit("hectoliter", "hL hl", "0.1"),
        unit("cubic centimeter", "cc", "1e-6"),
        unit("US gallon, US liquid gallon", "USgal", "231*0.0254**3"),
        unit("US quart", "USqt", "231*0.0254**3/4"),
        unit("US pint", "USpt", "231*0.0254**3/8"),
        unit("US cup", "", "231*0.0254**3/16"),
        unit("US fluid ounce", "USfloz", "231*0.0254**3/128"),
        unit("US tablespoon", "UStbsp", "231*0.0254**3/256"),
        unit("US teaspoon", "UStsp", "231*0.0254**3/768"),
        unit("imperial gallon, UK gallon", "impgal UKgal imperialgal", "0.00454609"),
        unit("imperial quart, UK quart", "impqt UKqt", "0.00454609/4"),
        unit("imperial pint, UK pint", "imppt UKpt", "0.00454609/8"),
        unit("imperial fluid ounce, UK fluid ounce", "impfloz UKfloz imperialfloz", "0.00454609/160"),
        unit("metric cup", "", "250e-6"),
        unit("metric tablespoon", "", "15e-6"),
        unit("metric teaspoon", "", "5e-6"),
        unit("oil barrel", "", "42*231*0.0254**3"),
    ]),
    (Time, &[
        unit("second", "s sec", "1").with(Prefixes::Small),
        unit("minute", "min", "60"),
        unit("hour", "h hr", "3600"),
        unit("day", "d", "86400"),
        unit("week", "wk", "7*86400"),
        unit("fortnight", "", "14*86400"),
        unit("average month", "", "365.25*86400/12"),
        unit("common year", "", "365*86400"),
        unit("Julian year", "", "365.25*86400"),
        unit("Julian decade", "", "3652.5*86400"),
        unit("Julian century", "", "36525*86400"),
        unit("Julian millennium", "", "365250*86400"),
    ]),
    (Speed, &[
        unit("meter per second", "mps", "1"),
        unit("kilometer per hour", "kph kmh kmph", "1000/3600"),
        unit("mile per hour", "mph", "1609.344/3600"),
        unit("foot per second", "fps", "0.3048"),
        unit("knot", "kn kt", "1852/3600"),
        unit("speed of light", "", "299792458"),
    ]),
    (DataSize, &[
        unit("bit", "b bit", "1").with(Prefixes::Data),
        unit("byte", "B", "8").with(Prefixes::Data),
    ]),
    (DataRate, &[
        unit("bit per second", "bps", "1").with(Prefixes::Data),
        unit("byte per second", "Bps", "8").with(Prefixes::Data),
    ]),
    (Energy, &[
        unit("joule", "J", "1").with(Prefixes::Metric),
        unit("watt hour", "Wh", "3600").with(Prefixes::Metric),
        unit("electronvolt", "eV", "1.602176634e-19").with(Prefixes::Metric),
        unit("thermochemical calorie, small calorie", "", "4.184"),
        unit("kilocalorie, food calorie", "kcal Cal", "4184"),
        unit("British thermal unit", "BTU Btu", "1055.05585262"),
        unit("million British thermal units", "MMBtu", "1055.05585262e6"),
        unit("therm", "", "1055.05585262e5"),
        unit("foot pound, foot pound force", "ftlb ftlbf", "0.3048*0.45359237*9.80665"),
        unit("newton meter", "Nm", "1"),
        unit("erg", "", "1e-7"),
    ]),
    (Power, &[
        unit("watt", "W", "1").with(Prefixes::Metric),
        unit("mechanical horsepower", "bhp", "550*0.3048*0.45359237*9.80665"),
        unit("metric horsepower", "PS", "75*9.80665"),
        unit("ton of refrigeration", "", "12000*1055.05585262/3600"),
    ]),
    (Pressure, &[
        unit("pascal", "Pa", "1").with(Prefixes::Metric),
        unit("hectopascal", "hPa", "100"),
        unit("bar", "bar", "1e5").with(Prefixes::Metric),
        unit("atmosphere", "atm", "101325"),
        unit("torr", "", "101325/760"),
        unit("millimeter of mercury", "mmHg", "133.322387415"),
        unit("inch of mercury", "inHg", "25.4*133.322387415"),
        unit("pound per square inch", "psi lbf/in2 lb/in2 lb/in²", "0.45359237*9.80665/0.0254**2"),
        unit("kip per square inch", "ksi", "453.59237*9.80665/0.0254**2"),
    ]),
    (Angle, &[
        unit("degree", "° deg", "1"),
        unit("radian", "rad", "180/pi").with(Prefixes::Small),
        unit("gradian, gon", "grad", "0.9"),
        unit("arcminute, minute of arc", "arcmin", "1/60"),
        unit("arcsecond, second of arc", "arcsec", "1/3600"),
        unit("turn, revolution", "rev", "360"),
    ]),
];

const US_VOLUME: &str = "read as the US measure; write `imperial gallon`, `imperial pint`, \
    `metric cup` and so on for the others";
const BYTES: &str = "read as bytes, in steps of 1000; write Mb for megabits, MiB for steps of 1024";
const BITS: &str = "read as bits per second; write MB/s for megabytes per second";
const YEAR: &str = "a year is taken as 365.25 days, and a month as a twelfth of that";

/// Ambiguous spellings that have a usual reading: the spellings, the unit, and what to say.
#[rustfmt::skip]
pub static READINGS: &[(&str, &str, &str)] = &[
    ("gallon, gal", "US gallon", US_VOLUME),
    ("quart, qt", "US quart", US_VOLUME),
    ("pint, pt", "US pint", US_VOLUME),
    ("cup", "US cup", US_VOLUME),
    ("fluid ounce, fl oz, fluid oz", "US fluid ounce", US_VOLUME),
    ("tablespoon, tbsp", "US tablespoon", US_VOLUME),
    ("teaspoon, tsp", "US teaspoon", US_VOLUME),
    ("barrel, bbl", "oil barrel", "a barrel is taken as 42 US gallons"),
    ("month, mo", "average month", YEAR),
    ("year, yr, y", "Julian year", YEAR),
    ("decade", "Julian decade", YEAR),
    ("century", "Julian century", YEAR),
    ("millennium", "Julian millennium", YEAR),
    ("kb", "kilobyte", BYTES),
    ("mb", "megabyte", BYTES),
    ("gb", "gigabyte", BYTES),
    ("tb", "terabyte", BYTES),
    ("pb", "petabyte", BYTES),
    ("mbps", "Mbps", BITS),
    ("gbps", "Gbps", BITS),
    ("calorie, cal", "small calorie", "read as the small calorie; a food Calorie is a kcal"),
    ("horsepower, hp", "bhp", "read as mechanical horsepower; `metric horsepower` is 735.5 W"),
    ("ounce, oz", "US fluid ounce", US_VOLUME),
    ("mb", "millibar", "mb is read as millibar"),
];
