//! Tests of `render_chart`, which read the pixels of what it draws.
#![cfg(feature = "chart")]

use serde_json::{Value, json};

const TYPES: [&str; 5] = ["bar", "line", "pie", "scatter", "histogram"];
const FIRST: [u8; 3] = [38, 110, 190];
const SECOND: [u8; 3] = [240, 140, 30];

#[derive(Debug)]
struct Chart {
    caption: String,
    size: (usize, usize),
    pixels: Vec<u8>,
}

impl Chart {
    /// Where the image has about this colour; dots are slightly transparent.
    fn find(&self, color: [u8; 3]) -> Vec<(usize, usize)> {
        let matches = |pixel: &[u8]| pixel.iter().zip(color).all(|(a, b)| a.abs_diff(b) < 48);
        let found = self
            .pixels
            .chunks(3)
            .enumerate()
            .filter(|(_, pixel)| matches(pixel));
        found
            .map(|(index, _)| (index % self.size.0, index / self.size.0))
            .collect()
    }

    fn area(&self, color: [u8; 3]) -> f64 {
        self.find(color).len() as f64
    }
}

/// A small chart with `extra` arguments on top.
async fn render(
    chart_type: &str,
    labels: Value,
    datasets: Value,
    extra: Value,
) -> Result<Chart, String> {
    let datasets: Vec<_> = datasets
        .as_array()
        .unwrap()
        .iter()
        .map(|v| json!({"values": v}))
        .collect();
    let mut arguments = json!({
        "chart_type": chart_type, "data": {"labels": labels, "datasets": datasets},
        "width": 320, "height": 240,
    });
    arguments
        .as_object_mut()
        .unwrap()
        .extend(extra.as_object().cloned().unwrap_or_default());
    call(arguments).await
}

async fn call(arguments: Value) -> Result<Chart, String> {
    let result = agent_tools::chart::tools()
        .call("render_chart", &arguments.to_string())
        .await;
    let caption = result.text().into_owned();
    if result.is_error() {
        return Err(caption);
    }
    let image = result.content().images().next().unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(image.bytes()))
        .read_info()
        .unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    Ok(Chart {
        caption,
        size: (frame.width as usize, frame.height as usize),
        pixels,
    })
}

async fn draw(chart_type: &str, labels: Value, datasets: Value) -> Chart {
    render(chart_type, labels, datasets, Value::Null)
        .await
        .unwrap()
}

#[tokio::test]
async fn the_default_size_is_800_by_600() {
    let data = json!({"labels": ["a"], "datasets": [{"label": "Sales", "values": [1]}]});
    assert_eq!(
        call(json!({"chart_type": "bar", "data": data}))
            .await
            .unwrap()
            .size,
        (800, 600)
    );
}

#[tokio::test]
async fn every_type_draws_flat_data_and_several_datasets() {
    for chart_type in TYPES {
        let flat = draw(chart_type, json!(["a", "b", "c"]), json!([[5, 5, 5]])).await;
        assert!(flat.area(FIRST) > 30.0, "{chart_type}");
        let before = draw(chart_type, json!([]), json!([[1, 5, 9], [2, 3, 4]])).await;
        let after = draw(chart_type, json!([]), json!([[1, 5, 9], [2, 7, 4]])).await;
        assert!(before.find(SECOND) != after.find(SECOND), "{chart_type}");
    }
}

#[tokio::test]
async fn areas_are_proportional_to_values() {
    for (chart_type, datasets) in [
        ("bar", json!([[30], [-10]])),
        ("pie", json!([[3, 1]])),
        ("histogram", json!([[1, 1, 1, 9, 9, 9], [1, 9]])),
    ] {
        let chart = draw(chart_type, json!([]), datasets).await;
        let ratio = chart.area(FIRST) / chart.area(SECOND);
        assert!((2.8..3.2).contains(&ratio), "{chart_type}: {ratio}");
    }
}

#[tokio::test]
async fn a_negative_bar_hangs_below_a_positive_one() {
    let pixels = draw("bar", json!([]), json!([[4, -4]])).await.find(FIRST);
    let (left, right): (Vec<_>, Vec<_>) = pixels.into_iter().partition(|&(x, _)| x < 165);
    assert!(left.last().unwrap().1 < right[0].1);
}

#[tokio::test]
async fn numeric_labels_place_the_points() {
    for labels in [json!([0, 10, 100]), json!(["0", "10", "100"])] {
        let dots = draw("scatter", labels, json!([[1, 2, 3]]))
            .await
            .find(FIRST);
        let middle: Vec<_> = dots.iter().filter(|(_, y)| (90..140).contains(y)).collect();
        assert!(
            !middle.is_empty() && middle.iter().all(|(x, _)| *x < 70),
            "{middle:?}"
        );
    }
}

#[tokio::test]
async fn a_missing_value_breaks_the_line() {
    let line = draw("line", json!([]), json!([[1, 2, null, 2, 1]]))
        .await
        .find(FIRST);
    assert!(line.len() > 100 && !line.iter().any(|(x, _)| (120..210).contains(x)));
}

#[tokio::test]
async fn one_spike_among_many_values_is_kept() {
    let mut values = vec![1; 20_000];
    values[12_345] = 100;
    for chart_type in ["line", "bar", "scatter"] {
        let chart = draw(chart_type, json!([]), json!([values])).await;
        assert!(chart.find(FIRST)[0].1 < 25, "{chart_type}");
    }
}

#[tokio::test]
async fn markup_in_a_title_is_drawn_as_text() {
    let mut ink = Vec::new();
    for title in ["", "x", "<b>x</b>", "<b>x</b> &amp; $\\frac{1}$\0\n"] {
        let chart = render("bar", json!([]), json!([[1]]), json!({"title": title}))
            .await
            .unwrap();
        ink.push(
            chart.pixels[..320 * 3 * 22]
                .iter()
                .filter(|&&level| level < 200)
                .count(),
        );
    }
    assert!(ink.is_sorted_by(|a, b| a < b), "{ink:?}");
}

#[tokio::test]
async fn the_caption_says_what_the_picture_leaves_out() {
    let many: Vec<_> = (1..=500).collect();
    for (chart_type, labels, values, expected) in [
        (
            "bar",
            json!(["long ".repeat(5000), "b"]),
            json!([1, 2]),
            "shortened",
        ),
        ("bar", json!(["東京"]), json!([1]), "not drawn correctly"),
        ("bar", json!(many), json!(many), "One label in"),
        ("pie", json!(many), json!(many), "489 smallest"),
        ("scatter", json!(["a", "1"]), json!([1, 2]), "evenly spaced"),
        (
            "histogram",
            json!([]),
            json!([1, 2, 6]),
            "6 equal bins from 1 to 7",
        ),
        (
            "histogram",
            json!(["2024-01", "2024-02"]),
            json!([1, 2]),
            "not used",
        ),
        (
            "histogram",
            json!(["<10", "10-19", "20+"]),
            json!([4, 9, 2]),
            "as their counts",
        ),
    ] {
        let caption = draw(chart_type, labels, json!([values])).await.caption;
        assert!(caption.contains(expected), "{caption}");
    }
    let plain = draw(
        "bar",
        json!(["Zürich", "Αθήνα", "Київ"]),
        json!([[1, 2, 3]]),
    )
    .await;
    assert!(plain.caption.contains("320x240 pixels.") && !plain.caption.contains("pixels. "));
}

#[tokio::test]
async fn what_cannot_be_drawn_is_refused() {
    for (chart_type, labels, datasets, extra, expected) in [
        (
            "bar",
            json!(["a", "b", "c"]),
            json!([[1, 2]]),
            json!({}),
            "2 values for 3 labels",
        ),
        ("pie", json!([]), json!([[0, 0]]), json!({}), "sums to 0"),
        (
            "pie",
            json!([]),
            json!([[1], [-1]]),
            json!({}),
            "datasets[1] has a negative",
        ),
        (
            "bar",
            json!([]),
            json!([[1]]),
            json!({"width": 90_000}),
            "4096",
        ),
        ("bar", json!([]), json!([[1]]), json!({"height": 0}), "100"),
        ("line", json!([]), json!([]), json!({}), "nothing to draw"),
        (
            "line",
            json!([]),
            json!([[null]]),
            json!({}),
            "nothing to draw",
        ),
        (
            "line",
            json!([]),
            json!([[1e308]]),
            json!({}),
            "scale the values",
        ),
        (
            "line",
            json!([]),
            json!(vec![[1]; 21]),
            json!({}),
            "at most 20",
        ),
    ] {
        let error = render(chart_type, labels, datasets, extra)
            .await
            .err()
            .unwrap();
        assert!(error.contains(expected), "{error}");
    }
}

#[tokio::test]
async fn extreme_values_and_cramped_images_still_render() {
    let pool = [
        0.0,
        5e-324,
        1e-300,
        1e-9,
        0.1,
        1.0,
        1.0 + f64::EPSILON,
        1e15,
        1e15 + 1.0,
        1e300,
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..300 {
        let chart_type = TYPES[round % 5];
        let (length, series) = (random.usize(1..4), *random.choice(&[1, 1, 2, 20]).unwrap());
        let mut row = || -> Vec<f64> {
            let mut value = || match chart_type {
                "pie" => pool[random.usize(1..pool.len())],
                _ => pool[random.usize(..pool.len())] * f64::from(random.i8(-1..=1)),
            };
            (0..length).map(|_| value()).collect()
        };
        let (labels, datasets) = (row(), (0..series).map(|_| row()).collect::<Vec<_>>());
        let extra =
            json!({"width": 100, "height": 100, "title": "T", "x_label": "x", "y_label": "y"});
        let chart = render(chart_type, json!(labels), json!(datasets), extra).await;
        assert_eq!(
            chart.map(|chart| chart.size),
            Ok((100, 100)),
            "{chart_type} {datasets:?}"
        );
    }
}

#[tokio::test]
async fn a_line_with_many_gaps_is_quick_and_keeps_them() {
    // Short runs in a low and a high band, with nothing between the bands.
    let runs = [Some(0), Some(4), None, Some(6), Some(10), None].repeat(30_000);
    let (start, tall) = (std::time::Instant::now(), json!({"height": 2000}));
    let chart = render("line", json!([]), json!([runs]), tall)
        .await
        .unwrap();
    assert!(start.elapsed().as_secs() < 10, "{:?}", start.elapsed());
    let drawn = chart.find(FIRST);
    let in_row = |row| drawn.iter().filter(|&&(_, y)| y == row).count();
    assert!(in_row(500) > 200 && in_row(1500) > 200 && in_row(1000) == 0);
}

#[tokio::test]
async fn dates_are_not_taken_for_ranges() {
    for (label, is_range) in [("Jan 5, 2024", false), ("2024-01", false), ("[0, 5)", true)] {
        let chart = render("histogram", json!([label]), json!([[3]]), json!({})).await;
        assert_eq!(
            chart.unwrap().caption.contains("are ranges"),
            is_range,
            "{label}"
        );
    }
}
