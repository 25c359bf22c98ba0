//! Exact arithmetic, unit conversion and descriptive statistics. The tools need no state.
//!
//! ```
//! let tools = agent_core::tool_set![agent_tools::math::calculate];
//! assert_eq!(agent_tools::math::calculate("0.1 + 0.2", 2).unwrap(), "0.3");
//! ```

mod decimal;
mod expression;
mod functions;
mod number;
mod powers;
mod statistics;
mod units;

use agent_core::{ToolError, ToolSet, tool, tool_set};

pub use statistics::{Metric, Statistics};

/// A value, or a message for the model that says what went wrong.
type Outcome<T> = Result<T, String>;

/// All three tools of this module.
pub fn tools() -> ToolSet {
    tool_set![calculate, convert_units, run_statistics]
}

/// Evaluates an arithmetic expression, exactly where the result is rational.
#[tool(
    description = "Evaluate an arithmetic expression in Python syntax; use it instead of working \
        numbers out yourself. Integers and decimals are exact, and a result that was \
        rounded or is approximate says so.",
    read_only
)]
pub fn calculate(
    /// For example `1200 * (1 + 0.05/12)**36`. Operators: + - * / // % ** ^ (power) and !.
    /// Constants: pi, e, tau. Functions as in Python: sqrt, exp, log (natural, or `log(x, base)`),
    /// log10, abs, round (ties to even), floor, ceil, min, max, sum, sin, cos, tan (in radians),
    /// factorial, comb, gcd and more. No variables, units or thousands separators.
    expression: &str,
    /// Decimal places to show.
    #[arg(default = 2, max = 1000)]
    precision: u32,
) -> Result<String, ToolError> {
    let result = expression::evaluate(expression)?;
    Ok(decimal::describe(&result, precision as isize))
}

/// Converts a value between two units of the same quantity.
#[tool(
    description = "Convert a value between units of length, mass, temperature, area, volume, \
        time, speed, data size, data rate, energy, power, pressure or angle. The result names \
        both units as they were understood.",
    read_only
)]
pub fn convert_units(
    /// The amount, in `from_unit`.
    value: f64,
    /// A symbol or a name, such as `km/h`, `square feet` or `imperial gallon`. Case matters in
    /// symbols: `MB` is megabytes and `Mb` megabits.
    from_unit: &str,
    /// The unit to convert to, written the same way.
    to_unit: &str,
) -> Result<String, ToolError> {
    Ok(units::convert(value, from_unit, to_unit)?)
}

/// Describes a list of numbers.
#[tool(
    description = "Compute descriptive statistics of a list of numbers. Returns JSON with the \
        count, the metrics and the method: std is the sample standard deviation, and percentiles \
        are interpolated linearly.",
    read_only
)]
pub fn run_statistics(
    /// The numbers, in any order; at least one.
    data: Vec<f64>,
    /// The metrics to compute; all of them when absent.
    metrics: Option<Vec<Metric>>,
) -> Result<Statistics, ToolError> {
    Ok(Statistics::of(data, &metrics.unwrap_or_default())?)
}

/// The start of `text`, quoted and escaped for an error message.
fn excerpt(text: &str) -> String {
    format!("{:?}", crate::text::clip(text, 40))
}
