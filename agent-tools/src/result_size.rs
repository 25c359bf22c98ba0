//! Keeps a tool set from cutting what a tool has been told to return.

use agent_core::ToolSet;

/// The most that fits, with its notes, into a tool set's default limit on a result.
const FITS_BY_DEFAULT: usize = 90_000;
const ROOM_FOR_NOTES: usize = 10_000;

/// A cut by the set would break JSON, and drop the exit code or the offset to read on from.
pub(crate) fn make_room(tools: ToolSet, bytes: usize) -> ToolSet {
    if bytes <= FITS_BY_DEFAULT {
        return tools;
    }
    tools.max_result_bytes(bytes.saturating_add(ROOM_FOR_NOTES))
}
