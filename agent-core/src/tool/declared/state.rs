//! What the type of a `#[state]` or `#[context]` parameter must be able to do.

use super::{BoundState, Call};
use std::{
    any::{TypeId, type_name},
    path::{Path, PathBuf},
    sync::Arc,
};

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be shared between calls",
    label = "`#[state]` must be `Send + Sync + 'static`",
    note = "use `Arc` for `Rc`, and `Mutex` for `RefCell`"
)]
pub trait Shared {
    fn state(call: &Call<'_>, position: usize) -> Option<Arc<Self>>;
    fn erase(state: Arc<Self>) -> BoundState;
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized + Send + Sync + 'static> Shared for T {
    fn state(call: &Call<'_>, position: usize) -> Option<Arc<T>> {
        call.state(position)
    }

    fn erase(state: Arc<T>) -> BoundState {
        Box::new(state)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a `#[context]` value",
    label = "this must be sized and `Send + Sync + 'static`",
    note = "context is found by its type, so give it one of its own, such as `struct UserId(String)`"
)]
pub trait ContextValue {
    fn need() -> (TypeId, &'static str);
    fn context(call: &Call<'_>) -> Option<Arc<Self>>;
}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync + 'static> ContextValue for T {
    fn need() -> (TypeId, &'static str) {
        (TypeId::of::<T>(), type_name::<T>())
    }

    fn context(call: &Call<'_>) -> Option<Arc<T>> {
        call.context()
    }
}

/// A value that can be bound to a `#[state]` parameter of type `T` or `&T`.
#[diagnostic::on_unimplemented(
    message = "this tool's state is `{T}`, not `{Self}`",
    label = "bind `{T}` or `Arc<{T}>`, by value"
)]
pub trait State<T: ?Sized> {
    fn share(self) -> Arc<T>;
}

// No macro writes these, since the compiler would quote it in its errors.
#[diagnostic::do_not_recommend]
impl<T> State<T> for T {
    fn share(self) -> Arc<T> {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> State<T> for Arc<T> {
    fn share(self) -> Arc<T> {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> State<T> for Box<T> {
    fn share(self) -> Arc<T> {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl<T> State<[T]> for Vec<T> {
    fn share(self) -> Arc<[T]> {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl State<str> for String {
    fn share(self) -> Arc<str> {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl State<str> for &str {
    fn share(self) -> Arc<str> {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl State<Path> for PathBuf {
    fn share(self) -> Arc<Path> {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl State<Path> for &Path {
    fn share(self) -> Arc<Path> {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl<T> State<Arc<T>> for T {
    fn share(self) -> Arc<Arc<T>> {
        Arc::new(Arc::new(self))
    }
}

/// A `#[state]` or `#[context]` parameter that is not a reference gets a clone for each call.
#[diagnostic::on_unimplemented(
    message = "each call would need its own clone of `{Self}`",
    label = "take `&{Self}` instead"
)]
pub trait Cloned: Sized {
    fn of(shared: &Self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Cloned for T {
    fn of(shared: &T) -> T {
        shared.clone()
    }
}
