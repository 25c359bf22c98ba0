//! Turns what a function returns into content or an error.
//!
//! Generated code calls a method on a `Probe` behind several `&`. Method lookup peels one `&` at a time, so
//! the impl with the most of them that the type satisfies is the one chosen.

use super::{Never, Outcome, floats::NamedFloats};
use crate::{Content, ToolError};
use serde::Serialize;
use std::{convert::Infallible, error::Error, fmt::Display, marker::PhantomData};

pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    #[inline]
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }
}

/// Declares a trait whose one method gives `$tag`, for probes of the matching types.
macro_rules! choice {
    ($choice:ident::$method:ident -> $tag:ident, $($header:tt)*) => {
        pub struct $tag;
        pub trait $choice {
            #[inline]
            fn $method(&self) -> $tag {
                $tag
            }
        }
        impl $($header)* {}
    };
}

// No bounds here: an `Err` must never be taken for a value because its type lacks a trait.
choice!(IsResult::tool_return -> Fallible, <T, E> IsResult for &Probe<Result<T, E>>);
choice!(IsValue::tool_return -> Plain, <T> IsValue for Probe<T>);

impl Fallible {
    #[inline]
    pub fn split<T, E>(self, result: Result<T, E>) -> Result<T, E> {
        result
    }
}

impl Plain {
    #[inline]
    pub fn split<T>(self, value: T) -> Result<T, Infallible> {
        Ok(value)
    }
}

choice!(IsNested::tool_output -> Nested, <T, E> IsNested for &&Probe<Result<T, E>>);
choice!(IsContent::tool_output -> AsContent, <T: Into<Content>> IsContent for &Probe<T>);
choice!(IsData::tool_output -> AsJson, <T> IsData for Probe<T>);

impl Nested {
    pub fn convert(self, value: impl Flat) -> Outcome {
        value.outcome()
    }
}

/// No real `Result` has this: as JSON, the inner `Err` would pass for a success.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return a `Result` inside a `Result`",
    label = "return one `Result`, and use `?` on the other"
)]
pub trait Flat {
    fn outcome(self) -> Outcome;
}

/// Fits a return type that the compiler could not resolve, so that this adds no second error.
#[diagnostic::do_not_recommend]
impl Flat for Result<Never<0>, Never<0>> {
    fn outcome(self) -> Outcome {
        match self {}
    }
}

impl AsContent {
    #[inline]
    pub fn convert(self, value: impl Into<Content>) -> Outcome {
        Ok(value.into())
    }
}

impl AsJson {
    pub fn convert(self, value: impl Output) -> Outcome {
        value.to_json()
    }
}

#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    label = "the model could not read this",
    note = "add `#[derive(serde::Serialize)]` to your type, or return a `String`, `Image`, `Document` or `Content`"
)]
pub trait Output {
    fn to_json(&self) -> Outcome;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Output for T {
    fn to_json(&self) -> Outcome {
        serde_json::to_string(&NamedFloats(self))
            .map(Content::from)
            .map_err(|error| {
                ToolError::new(format_args!(
                    "The tool ran, but its output is not JSON: {error}"
                ))
            })
    }
}

choice!(IsSendError::tool_error -> AsToolError, <E: Into<ToolError>> IsSendError for &&Probe<E>);
choice!(IsBoxedError::tool_error -> AsBoxed, IsBoxedError for &&&Probe<Box<dyn Error + Send>>);
choice!(IsLocalError::tool_error -> AsChain, <E: Into<Box<dyn Error>>> IsLocalError for &Probe<E>);
choice!(IsMessage::tool_error -> AsMessage, <E> IsMessage for Probe<E>);

impl AsToolError {
    pub fn convert(self, error: impl Into<ToolError>) -> Outcome {
        Err(error.into())
    }
}

impl AsBoxed {
    pub fn convert(self, error: Box<dyn Error + Send>) -> Outcome {
        Err(ToolError::with_causes(&*error))
    }
}

impl AsChain {
    pub fn convert(self, error: impl Into<Box<dyn Error>>) -> Outcome {
        Err(ToolError::with_causes(&*error.into()))
    }
}

impl AsMessage {
    pub fn convert(self, error: impl Failure) -> Outcome {
        Err(error.to_error())
    }
}

#[diagnostic::on_unimplemented(
    message = "a tool cannot fail with `{Self}`",
    label = "the model could not read this error",
    note = "implement `std::error::Error` or `Display` for it, or use `ToolError` or `String`"
)]
pub trait Failure {
    fn to_error(&self) -> ToolError;
}

#[diagnostic::do_not_recommend]
impl<E: Display> Failure for E {
    fn to_error(&self) -> ToolError {
        ToolError::new(self)
    }
}

pub mod choices {
    pub use super::{
        IsBoxedError as _, IsContent as _, IsData as _, IsLocalError as _, IsMessage as _,
        IsNested as _, IsResult as _, IsSendError as _, IsValue as _,
    };
}
