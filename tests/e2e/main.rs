//! End-to-end tests of the three programs, as one binary so that they link once.
#![cfg(test)]

mod agent;
mod bad_input;
mod harness;
mod install;
mod log;
mod measure;
mod policy;
mod ranking;
mod sandbox;
mod tools;
