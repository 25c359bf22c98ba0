//! Builds text from words and breaks. Spaces, breaks and marks are written only once a word
//! follows them, so empty elements leave no trace.

use std::borrow::Cow;

/// Deeper lists and quotes are not indented further.
const MAX_INDENT_BYTES: usize = 40;

/// What separates the last word from the next; the widest one asked for wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    None,
    Space,
    Cell,
    Line,
    Paragraph,
}

/// Text around a span, such as `**` or a link.
struct Mark {
    open: &'static str,
    close: Cow<'static, str>,
    written: bool,
}

pub(super) struct Writer {
    out: String,
    one_line: bool,
    gap: Gap,
    /// What starts each line: indentation and quote signs.
    indent: String,
    /// What starts the next line instead, such as a bullet.
    lead: Option<String>,
    marks: Vec<Mark>,
}

impl Writer {
    pub(super) fn new(one_line: bool) -> Self {
        Self {
            out: String::new(),
            one_line,
            gap: Gap::None,
            indent: String::new(),
            lead: None,
            marks: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.out.len()
    }

    pub(super) fn finish(mut self) -> String {
        self.close_marks();
        self.out
    }

    pub(super) fn gap(&mut self, gap: Gap) {
        // The first paragraph of a list item belongs on the line of its bullet.
        if self.lead.is_none() {
            self.gap = self.gap.max(gap);
        }
    }

    /// Text whose runs of white space count as one space.
    pub(super) fn text(&mut self, text: &str) {
        for (index, word) in text
            .split(|c: char| c.is_whitespace() || c.is_control())
            .enumerate()
        {
            if index > 0 {
                self.gap(Gap::Space);
            }
            if !word.is_empty() {
                self.verbatim(word);
            }
        }
    }

    /// One line, or a part of one, as it is.
    pub(super) fn verbatim(&mut self, text: &str) {
        let gap = std::mem::replace(&mut self.gap, Gap::None);
        match gap {
            _ if self.out.is_empty() => self.start_line(),
            Gap::None => {}
            Gap::Cell => self.out.push_str(" | "),
            Gap::Line | Gap::Paragraph if !self.one_line => {
                self.close_marks();
                self.out
                    .push_str(if gap == Gap::Line { "\n" } else { "\n\n" });
                self.start_line();
            }
            _ => self.out.push(' '),
        }
        for mark in self.marks.iter_mut().filter(|mark| !mark.written) {
            self.out.push_str(mark.open);
            mark.written = true;
        }
        self.out.push_str(text);
    }

    /// Lines as they are, each on a line of its own.
    pub(super) fn lines<'t>(&mut self, lines: impl IntoIterator<Item = &'t str>) {
        let marks = {
            self.close_marks();
            std::mem::take(&mut self.marks)
        };
        for line in lines {
            self.gap(Gap::Line);
            self.verbatim(line);
        }
        self.marks = marks;
    }

    /// Starts a block whose first line begins with `first` and whose others begin with `rest`.
    /// The result goes to [`Self::end_block`].
    pub(super) fn start_block(&mut self, first: &str, rest: &str) -> usize {
        let outer = self.indent.len();
        if outer < MAX_INDENT_BYTES {
            self.lead
                .get_or_insert_with(|| self.indent.clone())
                .push_str(first);
            self.indent.push_str(rest);
        }
        outer
    }

    pub(super) fn end_block(&mut self, outer: usize) {
        self.indent.truncate(outer);
        self.lead = None;
    }

    /// Returns false, and needs no [`Self::end_mark`], if such a mark is open already.
    pub(super) fn start_mark(&mut self, open: &'static str, close: Cow<'static, str>) -> bool {
        // Nothing is markup inside a code span.
        let ignored = self
            .marks
            .iter()
            .any(|mark| mark.open == open || mark.open.starts_with('`'));
        if !ignored {
            self.marks.push(Mark {
                open,
                close,
                written: false,
            });
        }
        !ignored
    }

    pub(super) fn end_mark(&mut self) {
        if let Some(mark) = self.marks.pop().filter(|mark| mark.written) {
            self.out.push_str(&mark.close);
        }
    }

    /// A mark cannot span blocks: it is closed here and opened again before the next word.
    fn close_marks(&mut self) {
        for mark in self.marks.iter_mut().rev().filter(|mark| mark.written) {
            self.out.push_str(&mark.close);
            mark.written = false;
        }
    }

    fn start_line(&mut self) {
        let lead = self.lead.take();
        self.out.push_str(lead.as_ref().unwrap_or(&self.indent));
    }
}
