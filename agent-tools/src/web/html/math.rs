//! MathML on one line. Without these signs, a half would read as 12 and x squared as x2.

use dom_query::NodeRef;

use super::tag;

/// What to write before and after a MathML element, for its role in the one that holds it.
pub(super) fn signs(node: NodeRef<'_>) -> (&'static str, &'static str) {
    let Some(holder) = node.parent().as_ref().and_then(tag) else {
        return ("", "");
    };
    let earlier = std::iter::successors(node.prev_element_sibling(), NodeRef::prev_element_sibling);
    let position = earlier.take(3).count();
    let is_last = node.next_element_sibling().is_none();
    let is_atom = node.has_name("mi") || node.has_name("mn");
    let grouped = |bare, bracketed| {
        if is_atom {
            (bare, "")
        } else {
            (bracketed, ")")
        }
    };
    match (&*holder, position) {
        ("mfrac", 0) if is_atom => ("(", ""),
        ("mfrac", 0) => ("((", ")"),
        ("mfrac", _) if is_atom => ("/", ")"),
        ("mfrac", _) => ("/(", "))"),
        ("msup" | "mover", 1) | ("msubsup" | "munderover", 2) => grouped("^", "^("),
        ("msub" | "munder" | "msubsup" | "munderover", 1) => grouped("_", "_("),
        ("msqrt", 0) => ("√(", if is_last { ")" } else { "" }),
        ("msqrt", _) if is_last => ("", ")"),
        ("mroot", 0) => ("(", ")"),
        ("mroot", _) => ("^(1/", ")"),
        ("mtr", 1..) => (", ", ""),
        ("mtable", 1..) => ("; ", ""),
        _ => ("", ""),
    }
}
