//! Removes hidden elements and menus. When in doubt it keeps: lost content is worse than clutter.

use dom_query::{Element, NodeData, NodeRef, local_name};

use super::{Edge, Walk};

/// Words of a class or id that suggest a menu. They count only if the element is mostly links,
/// since a restaurant has a menu too.
const MENU_WORDS: &[&str] = &[
    "breadcrumb",
    "breadcrumbs",
    "footer",
    "menu",
    "menubar",
    "nav",
    "navbar",
    "navfooter",
    "navheader",
    "navigation",
    "sidebar",
    "skip",
    "toolbar",
];

/// What lies below an element.
#[derive(Clone, Copy, Default)]
struct Tally {
    text: usize,
    linked_text: usize,
    has_main_content: bool,
    has_heading: bool,
}

pub(super) fn prune(root: NodeRef<'_>) {
    let (mut unseen, mut menus) = (Vec::new(), Vec::new());
    let mut outer = Vec::new();
    let mut tally = Tally::default();
    let mut walk = Walk::inside(root);
    while let Some(edge) = walk.next() {
        match edge {
            Edge::Open(node) => node.query_or((), |found| match &found.data {
                NodeData::Element(element) if is_unseen(element) => {
                    unseen.push(node);
                    walk.pass_over();
                }
                NodeData::Element(_) => outer.push(std::mem::take(&mut tally)),
                other => {
                    if let NodeData::Text { contents } = other {
                        tally.text += contents.trim_ascii().len();
                    }
                    walk.pass_over();
                }
            }),
            Edge::Close(node) => {
                let mut inner = std::mem::replace(&mut tally, outer.pop().unwrap_or_default());
                let Some(element) = node.element_ref() else {
                    continue;
                };
                let name = &*element.name.local;
                if name == "a" && element.attr_ref(local_name!("href")).is_some() {
                    if inner.text <= 4 && is_permalink(&node) {
                        unseen.push(node);
                    }
                    inner.linked_text = inner.text;
                }
                inner.has_main_content |= matches!(name, "main" | "article" | "h1" | "pre");
                inner.has_heading |= matches!(name, "h2" | "h3" | "h4");
                if is_menu(&element, inner) {
                    menus.push(node);
                    continue;
                }
                tally.text += inner.text;
                tally.linked_text += inner.linked_text;
                tally.has_main_content |= inner.has_main_content;
                tally.has_heading |= inner.has_heading;
            }
        }
    }
    // A page of nothing but menus is an index, and they are its content.
    if tally.text == 0 {
        menus.clear();
    }
    unseen.iter().for_each(NodeRef::remove_from_parent);
    // Emptied and not removed, since a cell must keep its place.
    menus.iter().for_each(NodeRef::remove_children);
}

/// Elements whose text is never shown as part of the page.
pub(super) fn holds_no_prose(name: &str) -> bool {
    matches!(
        name,
        "annotation"
            | "annotation-xml"
            | "datalist"
            | "head"
            | "iframe"
            | "noembed"
            | "rp"
            | "script"
            | "style"
            | "svg"
            | "template"
            | "title"
    )
}

fn is_unseen(element: &Element) -> bool {
    let name = &*element.name.local;
    let has_word = |attribute, word| {
        element
            .attr_ref(attribute)
            .is_some_and(|value| value.contains(word))
    };
    let is_copy_button = name == "button"
        && (has_word(local_name!("class"), "copy") || has_word(local_name!("id"), "copy"));
    if holds_no_prose(name) || is_copy_button {
        return true;
    }
    let hidden = element.attrs.iter().any(|attribute| {
        let value = &*attribute.value;
        match &*attribute.name.local {
            "hidden" => value != "until-found",
            // Such a cell still takes its place, and removing it would shift its row.
            "aria-hidden" => value == "true" && !matches!(name, "td" | "th"),
            "style" => value
                .split(';')
                .filter_map(|rule| rule.split_once(':'))
                .any(|(key, value)| {
                    key.trim().eq_ignore_ascii_case("display")
                        && value.trim_start().starts_with("none")
                }),
            _ => false,
        }
    });
    // A script would reveal these: a page that hides itself while loading, the other tabs, and
    // the parts that React streams later.
    hidden
        && !matches!(name, "html" | "body" | "main")
        && element.attr_ref(local_name!("role")) != Some("tabpanel")
        && !element
            .attr_ref(local_name!("id"))
            .is_some_and(|id| id.starts_with("S:"))
}

fn is_permalink(link: &NodeRef<'_>) -> bool {
    let label = link.first_child().filter(NodeRef::is_text);
    label.is_some_and(|label| matches!(label.text().trim(), "#" | "§" | "¶" | "🔗"))
}

fn is_menu(element: &Element, inner: Tally) -> bool {
    let name = &*element.name.local;
    let role = element.attr_ref(local_name!("role")).unwrap_or_default();
    let mostly_links = inner.linked_text * 3 > inner.text * 2;
    // DocBook, which many manuals are made with, marks its bars in this way.
    let is_bar = name == "table"
        && element
            .attr_ref(local_name!("summary"))
            .is_some_and(|summary| {
                matches!(
                    summary,
                    "Navigation header"
                        | "Navigation footer"
                        | "Header navigation table"
                        | "Footer navigation table"
                )
            });
    if is_bar || name == "nav" || matches!(role, "navigation" | "menu" | "menubar" | "search") {
        // One that was never closed holds the rest of the page.
        return mostly_links || !inner.has_main_content;
    }
    if !mostly_links || inner.has_main_content || matches!(name, "html" | "body") {
        return false;
    }
    let names = [local_name!("class"), local_name!("id")].map(|name| element.attr_ref(name));
    let mut words = names
        .iter()
        .flatten()
        .flat_map(|names| names.split([' ', '-', '_']));
    // A header with a linked heading is that of a post in a list of posts.
    (name == "header" && !inner.has_heading)
        || name == "footer"
        || matches!(role, "banner" | "contentinfo")
        || words.any(|word| {
            MENU_WORDS
                .iter()
                .any(|menu| menu.eq_ignore_ascii_case(word))
        })
}
