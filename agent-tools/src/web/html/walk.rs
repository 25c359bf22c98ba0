//! Visits a tree without recursion, so that no nesting can overflow the stack.

use dom_query::{LocalName, NodeRef};

#[derive(Clone, Copy)]
pub(super) enum Edge<'a> {
    Open(NodeRef<'a>),
    Close(NodeRef<'a>),
}

/// The descendants of a node in document order, each opened and later closed.
pub(super) struct Walk<'a> {
    root: NodeRef<'a>,
    last: Edge<'a>,
}

impl<'a> Walk<'a> {
    pub(super) fn inside(root: NodeRef<'a>) -> Self {
        Self {
            root,
            last: Edge::Open(root),
        }
    }

    /// Passes over the node that was just opened: neither its children nor its end are visited.
    pub(super) fn pass_over(&mut self) {
        if let Edge::Open(node) = self.last {
            self.last = Edge::Close(node);
        }
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Edge<'a>;

    fn next(&mut self) -> Option<Edge<'a>> {
        let next = match self.last {
            Edge::Open(node) => node.first_child().map_or(Edge::Close(node), Edge::Open),
            Edge::Close(node) => match node.next_sibling() {
                Some(sibling) => Edge::Open(sibling),
                None => Edge::Close(node.parent()?),
            },
        };
        if matches!(next, Edge::Close(node) if node.id == self.root.id) {
            return None;
        }
        self.last = next;
        Some(next)
    }
}

/// The name of an element.
pub(in crate::web) fn tag(node: &NodeRef<'_>) -> Option<LocalName> {
    Some(node.qual_name_ref()?.local.clone())
}
