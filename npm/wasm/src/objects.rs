//! The objects that JavaScript holds, by the ids that it gave them.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::gpu::Gpu;
use crate::reply::{Outcome, TypeError};

pub type Id = u64;

thread_local! {
    /// Each is an `Arc` or an `Rc`.
    static OBJECTS: RefCell<HashMap<Id, Box<dyn Any>>> = RefCell::default();
}

pub fn keep(id: Id, object: impl Any + Clone) {
    OBJECTS.with_borrow_mut(|objects| objects.insert(id, Box::new(object)));
}

pub fn release(id: Id) {
    OBJECTS.with_borrow_mut(|objects| objects.remove(&id));
}

/// JavaScript has checked the type, so an object can only be missing because it was in another engine.
pub fn get<T: Any + Clone>(id: Id) -> Result<T, TypeError> {
    let found = OBJECTS.with_borrow(|objects| objects.get(&id)?.downcast_ref::<T>().cloned());
    found.ok_or_else(|| TypeError("an object is of a device that was lost when the engine crashed".into()))
}

/// An object among a call's arguments.
pub struct Object<T>(pub Arc<T>);

impl<T> Clone for Object<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<'de, T: Any> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let object = get(Id::deserialize(deserializer)?);
        object.map(Self).map_err(|TypeError(message)| serde::de::Error::custom(message))
    }
}

pub fn unwrapped<T>(object: Option<Object<T>>) -> Option<Arc<T>> {
    object.map(|Object(object)| object)
}

/// What every call has beside its arguments.
pub struct Context<'a> {
    pub gpu: Rc<Gpu>,
    pub target: Id,
    pub created: Id,
    pub bytes: &'a [u8],
}

impl Context<'_> {
    pub fn target<T: Any + Clone>(&self) -> Result<T, TypeError> {
        get(self.target)
    }

    /// Keeps what the call made.
    pub fn create(&self, object: impl Any + Clone) -> Outcome {
        keep(self.created, object);
        Ok(Value::Null)
    }
}
