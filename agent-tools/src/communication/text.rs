//! Free text from the model, made fit for line-based formats.

/// A control character other than a tab.
pub(super) fn is_control(c: char) -> bool {
    c.is_control() && c != '\t'
}

/// Makes every line end a line feed and drops the other control characters. Some readers end a
/// line at a lone carriage return, which would let text pass for protocol.
pub(super) fn clean(text: &str) -> String {
    let mut text = text.replace("\r\n", "\n").replace(['\r', '\u{85}'], "\n");
    text.retain(|c| c == '\n' || !is_control(c));
    text
}
