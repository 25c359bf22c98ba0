//! Decodes a part of a file, in whole characters.

use agent_core::ToolError;
use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub(super) enum Undecodable {
    At(usize),
    Nul,
}

/// Accepts the web's labels, and Python's spellings of them.
pub(super) fn encoding_named(name: &str) -> Result<&'static Encoding, ToolError> {
    let dashed = name.trim().to_ascii_lowercase().replace('_', "-");
    let label = match dashed.as_str() {
        "utf-8-sig" => "utf-8",
        "utf16" | "utf-16-le" => "utf-16le",
        "utf-16-be" => "utf-16be",
        "latin-1" => "latin1",
        "mac-roman" | "macroman" => "macintosh",
        "cp874" => "windows-874",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        other => other,
    };
    let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    known(label).or_else(|| known(name)).ok_or_else(|| {
        ToolError::new(format!(
            "unknown `encoding` {name:?}. Try utf-8, utf-16le, utf-16be, windows-1250 to windows-1258, \
             iso-8859-2, macintosh, shift_jis, euc-kr, gbk or big5."
        ))
    })
}

/// How many of `bytes`, read at `offset`, belong to a character that began earlier.
pub(super) fn rest_of_character(encoding: &'static Encoding, offset: u64, bytes: &[u8]) -> usize {
    let rest = if encoding == UTF_8 {
        bytes
            .iter()
            .take(3)
            .take_while(|&&byte| byte & 0xc0 == 0x80)
            .count()
    } else if encoding == UTF_16LE || encoding == UTF_16BE {
        let odd = (offset % 2) as usize;
        let high_byte = bytes.get(odd + usize::from(encoding == UTF_16LE));
        let second_surrogate = matches!(high_byte, Some(0xdc..=0xdf));
        odd + 2 * usize::from(second_surrogate)
    } else {
        0
    };
    rest.min(bytes.len())
}

/// Decodes up to `wanted` of `bytes` into up to `limit` bytes of text, and says how many it used.
pub(super) fn decode(
    encoding: &'static Encoding,
    bytes: &[u8],
    wanted: usize,
    limit: usize,
) -> Result<(String, usize), Undecodable> {
    let part = &bytes[..wanted.min(bytes.len())];
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let room = decoder.max_utf8_buffer_length_without_replacement(part.len());
    let mut text = String::with_capacity(room.unwrap_or(0));
    let (result, mut used) = decoder.decode_to_string_without_replacement(part, &mut text, true);
    if text.contains('\0') {
        return Err(Undecodable::Nul);
    }
    if let DecoderResult::Malformed(bad, after) = result {
        let split_by_the_cut = used == part.len() && part.len() < bytes.len();
        used = used.saturating_sub(usize::from(bad + after));
        if !split_by_the_cut {
            return Err(Undecodable::At(used));
        }
    }
    if text.len() > limit {
        let fewer = used as u128 * limit as u128 / text.len() as u128;
        return decode(encoding, bytes, fewer as usize, limit);
    }
    Ok((text, used))
}
