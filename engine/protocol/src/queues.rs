//! The work-queue model.
