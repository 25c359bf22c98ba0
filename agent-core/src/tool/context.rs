//! Values that the caller gives for each run.

use std::{
    any::{Any, TypeId},
    fmt,
    sync::Arc,
};

/// The values for `#[context]` parameters, one for each type. The model never sees them.
#[derive(Clone, Default)]
pub struct Context(Vec<Arc<dyn Any + Send + Sync>>);

impl Context {
    /// A context with no values.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Adds a value, in place of any earlier one of its type.
    #[must_use]
    pub fn with<T: Send + Sync + 'static>(mut self, value: T) -> Self {
        self.0.retain(|held| !held.is::<T>());
        self.0.push(Arc::new(value));
        self
    }

    /// The value of this type, if there is one.
    pub fn get<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.0.iter().find_map(|held| held.downcast_ref())
    }

    pub(super) fn shared<T: Send + Sync + 'static>(&self) -> Option<Arc<T>> {
        let held = self.0.iter().find(|held| held.is::<T>())?;
        Arc::clone(held).downcast().ok()
    }

    pub(super) fn holds(&self, wanted: TypeId) -> bool {
        self.0.iter().any(|held| (**held).type_id() == wanted)
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Context({} values)", self.0.len())
    }
}
