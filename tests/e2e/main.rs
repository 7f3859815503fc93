//! End-to-end tests of the three programs, as one binary so that they link once.
#![cfg(test)]

mod agent;
mod approval;
mod bad_input;
mod check;
mod formats;
mod harness;
mod install;
mod log;
mod measure;
mod policy;
mod ranking;
mod reload;
mod sandbox;
mod sheets;
mod tools;
