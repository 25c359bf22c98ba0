use crate::{convert, converted, is_close};

#[tokio::test]
async fn results_name_the_units_as_understood() {
    for (value, from, to, expected) in [
        (1.0, "KiB", "B", "1 kibibyte = 1024 byte"),
        (1.0, "EiB", "bytes", "1 exbibyte = 1152921504606846976 byte"),
        (
            20.0,
            "celsius",
            "fahrenheit",
            "20 degree Celsius = 68 degree Fahrenheit",
        ),
        (32.0, "°F", "C", "32 degree Fahrenheit = 0 degree Celsius"),
        (0.1, "in", "cm", "0.1 inch = 0.254 centimeter"),
        (1.0, "eV", "J", "1 electronvolt = 1.602176634e-19 joule"),
        (
            180.0,
            "degrees",
            "rad",
            "180 degree = 3.14159265358979 radian",
        ),
    ] {
        assert_eq!(convert(value, from, to).await.unwrap(), expected);
    }
}

#[tokio::test]
async fn units_are_read_as_people_type_them() {
    for (from, to, expected) in [
        ("MB", "Mb", 8.0),
        ("MW", "mW", 1e9),
        ("MEGABYTES", "Megabits", 8.0),
        (" Kilometres ", "METERS", 1000.0),
        ("KM", "m", 1000.0),
        ("Feet", "inches", 12.0),
        ("lbs", "Oz", 16.0),
        ("KGS", "gms", 1000.0),
        ("hrs", "mins", 60.0),
        ("sq. ft.", "in²", 144.0),
        ("square_kilometers", "m^2", 1e6),
        ("m3", "litres", 1000.0),
        ("cubic yards", "cu ft", 27.0),
        ("m/s", "kilometers per hour", 3.6),
        ("Miles Per Hour", "KPH", 1.609344),
        ("MB/s", "Mbps", 8.0),
        ("Gbit/s", "megabits per second", 1000.0),
        ("kilowatt-hours", "MJ", 3.6),
        ("kwh/day", "W", 1000.0 / 24.0),
        ("pounds per square inch", "PSI", 1.0),
        ("μm", "um", 1.0),
        ("degrees C", "kelvins", 274.15),
        ("delta_C", "delta_F", 1.8),
        ("tonnes", "kilos", 1000.0),
        ("cups", "fl. oz.", 8.0),
        ("gal", "oz", 128.0),
        ("mb", "hPa", 1.0),
    ] {
        let text = convert(1.0, from, to).await.unwrap();
        assert!(
            is_close(converted(&text), expected, 1e-14),
            "{from} to {to}: {text}"
        );
    }
}

#[tokio::test]
async fn an_ambiguous_unit_is_answered_with_its_reading() {
    for (from, to, expected, reading) in [
        ("gallon", "L", 3.785411784, "imperial gallon"),
        ("gb", "mb", 1000.0, "read as bytes"),
        ("KB", "B", 1000.0, "KiB"),
        ("Mb", "MB", 0.125, "MiB"),
        ("mbps", "kbps", 1000.0, "read as bits"),
        ("years", "days", 365.25, "365.25 days"),
        ("Calories", "J", 4.184, "kcal"),
    ] {
        let text = convert(1.0, from, to).await.unwrap();
        assert_eq!(converted(&text), expected, "{text}");
        assert!(
            text.split_once("Note:").unwrap().1.contains(reading),
            "{text}"
        );
    }
}

#[tokio::test]
async fn refusals_say_what_to_write() {
    for (value, from, to, expected) in [
        (1.0, "kg", "m", "kilogram (mass) to meter (length)"),
        (1.0, "tons", "kg", "metric ton, short ton, long ton"),
        (1.0, "kb", "B", "kilobit, kilobyte"),
        (1.0, "W", "mw", "milliwatt, megawatt"),
        (1.0, "farenheit", "C", "unknown unit"),
        (1.0, "kilogrom", "g", "did you mean kilogram?"),
        (1.0, "", "m", "unknown unit"),
        (1.0, &"é/".repeat(50_000), "m", "unknown unit"),
        (1.0, "C", "delta_F", "temperature difference"),
        (-300.0, "C", "K", "absolute zero"),
    ] {
        let error = convert(value, from, to).await.unwrap_err();
        assert!(error.contains(expected) && error.len() < 500, "{error}");
    }
}
