//! Compiles the code in the README and the manual.

#[cfg(doctest)]
#[doc = include_str!("../../docs/mcp.md")]
mod mcp {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/ready-made-tools.md")]
mod ready_made_tools {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools.md")]
mod tools {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools/api.md")]
mod tools_api {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools/chart.md")]
mod tools_chart {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools/code.md")]
mod tools_code {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools/communication.md")]
mod tools_communication {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools/database.md")]
mod tools_database {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools/files.md")]
mod tools_files {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools/math.md")]
mod tools_math {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools/web.md")]
mod tools_web {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/agent.md")]
mod agent {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/testing.md")]
mod testing {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/client.md")]
mod client {}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
