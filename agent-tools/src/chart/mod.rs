//! Charts as PNG images, drawn with an embedded font and no system library.
//!
//! ```
//! let tools = agent_core::tool_set![agent_tools::chart::render_chart];
//! ```

mod axis;
mod canvas;
mod data;
mod figure;
mod frame;
mod histogram;
mod pie;
mod plot;
mod text;

use agent_core::{Content, Image, ToolError, ToolSet, tool, tool_set};

pub use data::{ChartData, ChartType, Dataset, Label};
use figure::Figure;

const MIN_SIDE: u32 = 100;
const MAX_SIDE: u32 = 4096;

/// The one tool of this module, as a set.
pub fn tools() -> ToolSet {
    tool_set![render_chart]
}

/// Draws a chart, and returns a caption and a PNG image.
#[tool(
    description = "Draw a bar, line, pie, scatter or histogram chart of one or more datasets. \
        Returns a PNG image, and a caption that mentions anything that had to be left out.",
    read_only
)]
pub fn render_chart(
    /// The kind of chart. A histogram takes raw samples and counts them into bins.
    chart_type: ChartType,
    /// What to draw.
    data: ChartData,
    /// A heading above the chart.
    title: Option<&str>,
    /// Width of the image in pixels.
    #[arg(default = 800, min = 100, max = 4096)]
    width: u32,
    /// Height of the image in pixels.
    #[arg(default = 600, min = 100, max = 4096)]
    height: u32,
    /// A caption for the horizontal axis.
    x_label: Option<&str>,
    /// A caption for the vertical axis.
    y_label: Option<&str>,
) -> Result<Content, ToolError> {
    // A direct call of this function does not pass through the schema's bounds.
    if ![width, height]
        .iter()
        .all(|side| (MIN_SIDE..=MAX_SIDE).contains(side))
    {
        return Err(ToolError::new(format!(
            "width and height must be from {MIN_SIDE} to {MAX_SIDE} pixels"
        )));
    }
    data.check(chart_type)?;
    let mut figure = Figure::new(width, height)?;
    if let Some(title) = title {
        figure.title(title);
    }
    let captions = frame::Captions {
        x: x_label,
        y: y_label,
    };
    match chart_type {
        ChartType::Bar => plot::bars(&mut figure, &data, captions),
        ChartType::Line => plot::lines(&mut figure, &data, captions),
        ChartType::Scatter => plot::scatter(&mut figure, &data, captions),
        ChartType::Histogram => histogram::draw(&mut figure, &data, captions),
        ChartType::Pie => pie::draw(&mut figure, &data),
    }
    let values: usize = data
        .datasets
        .iter()
        .map(|dataset| dataset.numbers().count())
        .sum();
    let caption = format!(
        "{chart_type:?} chart of {values} value(s) in {} dataset(s), {width}x{height} pixels.{}",
        data.datasets.len(),
        figure.notes()
    );
    Ok(Content::from(caption).with(Image::new(figure.canvas.png()?)?))
}
