//! A model of hardware work queues.
