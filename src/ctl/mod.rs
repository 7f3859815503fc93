//! The `supportkb` command for operators and auditors: one file a subcommand.

mod approve;
mod calibrate;
mod check;
mod check_links;
mod common;
mod eval;
mod eval_agent;
#[cfg(feature = "fit")]
mod fit;
mod host_config;
mod index;
mod init;
mod jwks;
mod manuals;
mod model;
mod open;
mod policy;
mod policy_diff;
mod policy_explain;
mod policy_terms;
mod policy_warnings;
mod probe;
mod publishing;
mod pull;
mod report;
mod review;
mod search;
mod show;
mod site_name;
mod site_url;

use anyhow::Result;
use clap::{Parser, Subcommand};
use common::Common;
use std::path::PathBuf;
use std::process::ExitCode;

/// Sets up, checks and measures a supportkb server.
#[derive(Parser)]
#[command(name = "supportkb", version)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Write a starter policy and sample articles.
    Init(init::Arguments),
    /// Copy each source's published articles into the data folder.
    Pull(pull::Arguments),
    /// Validate the policy and the articles, and list every problem.
    Check(check::Arguments),
    /// List what waits for approval, and for whom. Exits with 1 while anything waits.
    Review(review::Arguments),
    /// Print an article as it is served, or as it would be once approved.
    Show(show::Arguments),
    /// Record in approved.lock that articles may be served.
    Approve(approve::Arguments),
    /// Show what the server would reply to a question, and why.
    Search(search::Arguments),
    /// Measure right and wrong answers on labelled questions.
    Eval(eval::Arguments),
    /// Propose the thresholds that reach a precision on labelled questions.
    Calibrate(calibrate::Arguments),
    /// Build the stored index, for a quick start on a large catalogue or with a model.
    Index(index::Arguments),
    /// Get the model for the hybrid ranker.
    #[command(subcommand)]
    Model(model::Command),
    /// Get the public keys of the provider that people sign in with.
    #[command(subcommand)]
    Jwks(jwks::Command),
    /// Fit the ranker's weights, and score each set with weights fitted without it.
    #[cfg(feature = "fit")]
    Fit(fit::Arguments),
    /// Print the snippet that adds this server to an MCP host.
    HostConfig(host_config::Arguments),
    /// Explain the policy, compare two, or print the schema.
    #[command(subcommand)]
    Policy(policy::Command),
    /// Try forbidden things in the server's sandbox, on this host.
    Probe(probe::Arguments),
    /// Say what to write, to fix and to review, from the log.
    Report(report::Arguments),
    /// Print a shell's completion script.
    Completions {
        shell: clap_complete::Shell,
        /// Or supportkb-server, or supportkb-agent.
        #[arg(default_value = "supportkb")]
        program: String,
    },
    /// Write the man pages of all three programs.
    #[command(hide = true)]
    ManPages { folder: PathBuf },
}

/// `programs` gives the arguments of all three, for completions and man pages.
pub fn run(programs: fn() -> Vec<clap::Command>) -> Result<ExitCode> {
    let Arguments { command, common } = Arguments::parse();
    match command {
        Command::Init(arguments) => init::run(&arguments, &common),
        Command::Pull(arguments) => pull::run(&arguments, &common),
        Command::Check(arguments) => check::run(&arguments, &common),
        Command::Review(arguments) => review::run(&arguments, &common),
        Command::Show(arguments) => show::run(&arguments, &common),
        Command::Approve(arguments) => approve::run(&arguments, &common),
        Command::Search(arguments) => search::run(&arguments, &common),
        Command::Eval(arguments) => eval::run(&arguments, &common),
        Command::Calibrate(arguments) => calibrate::run(&arguments, &common),
        Command::Index(arguments) => index::run(&arguments, &common),
        Command::Model(command) => model::run(&command, &common),
        Command::Jwks(command) => jwks::run(&command, &common),
        #[cfg(feature = "fit")]
        Command::Fit(arguments) => fit::run(&arguments, &common),
        Command::Policy(command) => policy::run(&command, &common),
        Command::Probe(arguments) => probe::run(&arguments, &common),
        Command::Report(arguments) => report::run(&arguments, &common),
        Command::Completions { shell, program } => {
            manuals::completions(shell, &program, programs())
        }
        Command::ManPages { folder } => manuals::man_pages(&folder, programs()),
        Command::HostConfig(arguments) => host_config::run(&arguments, &common),
    }
}
