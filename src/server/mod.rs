//! The server: the order of its start, and MCP on top of the service.

mod admission;
mod challenge;
mod cors;
mod exchange;
mod gate;
mod handler;
mod http;
mod listing;
mod messages;
mod network;
mod network_shares;
mod responses;
mod share;
mod shares;
mod stdio;
mod subscriptions;

use crate::audit::{Event, Log, Metrics, Redactor, Sink};
use crate::diagnostics::Outlet;
use crate::policy::{OnInvalid, Policy};
use crate::sandbox::{self, Confined, Grants, Notifier};
use crate::service::{self, Live, Service};
use crate::wire::policy_choice;
use crate::{store, terminal};
use anyhow::{Context, Result, ensure};
use clap::Parser;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// How long a handshake on stdio waits to learn whether the catalogue is small.
const SIZING_UP: Duration = Duration::from_millis(50);
/// How long loading goes on once the client has gone, so that a failure is still reported.
const LINGERING: Duration = Duration::from_secs(20);

/// Confines itself to reading the policy's data folder, then serves its articles over MCP.
#[derive(Parser)]
#[command(name = "supportkb-server", version, args_override_self = true)]
pub struct Arguments {
    /// The policy file.
    #[arg(long, value_name = "FILE", env = policy_choice::VARIABLE, default_value_os_t = policy_choice::usual())]
    policy: PathBuf,
    /// Serve Streamable HTTP at /mcp in place of stdio: an address such as 127.0.0.1:8700, or
    /// `systemd`. A socket that systemd passes is used in either case.
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Serving,
    /// For `supportkb eval` through the agent: on stdio, without the rate limit and the log.
    Measuring,
}

/// In this order, on one thread, so that a file or a request only ever meets a confined process.
pub fn run(arguments: impl Iterator<Item = OsString>, purpose: Purpose) -> Result<ExitCode> {
    sandbox::catch_hangups();
    let arguments = Arguments::parse_from(arguments);
    let (mut policy, is_measuring) =
        (Policy::load(&arguments.policy)?, purpose == Purpose::Measuring);
    if is_measuring {
        ensure!(arguments.http.is_none(), "a server without its log does not listen");
        policy.lift_rate_limit();
    }
    let policy = Arc::new(policy);
    let inherited = sandbox::close_inherited_files(arguments.http.is_some());
    let parser = store::Parser::start(&policy)?;
    let notifier = Notifier::start(&policy.data_dir(), policy.sandbox.mode)?;
    let sink = if is_measuring { Sink::Nowhere } else { Sink::open(&policy)? };
    let listener = arguments
        .http
        .map(|address| http::Listener::open(&address, inherited, &policy))
        .transpose()?;
    // Every helper process has started by now, so none holds a copy of the key.
    let redactor = Redactor::new(&policy)?;
    let model = store::model_files(&policy, false)?;
    let outlet = Outlet::open();
    let grants =
        Grants { journal: Sink::socket(&policy).or(outlet.socket()), http: listener.is_some() };
    let confined = sandbox::enter(&policy.data_dir(), policy.sandbox.mode, &grants)?;

    outlet.start(&confined)?;
    listener.iter().try_for_each(|listener| listener.check_keys(&confined))?;
    let logs_to_stderr = matches!(sink, Sink::Stderr(_));
    let metrics = (policy.http.metrics && listener.is_some()).then(Metrics::new).transpose()?;
    let log = Arc::new(Log::new(sink, metrics)?);
    log_panics_without_their_message(log.clone());
    log.record(&Event::start(&policy, &confined))?;
    let service =
        Arc::new(Service::new(policy.clone(), Live::new(log.clone()), log.clone(), redactor));
    // `sized_up` is told whether loading will take only a moment.
    let load = |sized_up: &dyn Fn(bool)| {
        let listing = store::list(&confined, &policy)?;
        sized_up(listing.is_small() && model.is_none());
        let opened = store::Opened::new(policy.clone(), (&confined, parser), listing, model)?;
        let (live, watching) = (&service.live, (&confined, notifier));
        service::start_reloading(live, (policy.clone(), log.clone()), watching, opened)
    };

    match listener {
        Some(listener) => {
            load(&|_| ())?;
            log.record(&Event::listening(listener.address))?;

            if !logs_to_stderr {
                terminal::note(&format!("Listening on http://{}/mcp", listener.address));
            }
            listener.serve(service.clone(), &confined);
        }
        None => serve_stdio_while_loading(service.clone(), &confined, load)?,
    }
    // Every call was logged or refused, so a log that fails now has lost none.
    let _ = log.record(&Event::STOP);
    ensure!(!service.live.is_replaced(), store::Outage::Replaced);
    Ok(ExitCode::SUCCESS)
}

/// The handshake is answered while a large catalogue loads, and the first call waits for it. With a
/// small one, or a policy that refuses faults, a server that cannot start answers nothing at all.
fn serve_stdio_while_loading(
    service: Arc<Service>,
    confined: &Confined,
    load: impl FnOnce(&dyn Fn(bool)) -> Result<()>,
) -> Result<()> {
    let ((tell_size, is_small), (tell_end, ended)) = (mpsc::channel(), mpsc::channel());
    let inside = confined.clone();
    confined.spawn("call", move || {
        let refuses_faults = service.policy.data.on_invalid == OnInvalid::Refuse;
        if refuses_faults || is_small.recv_timeout(SIZING_UP) == Ok(true) {
            service.live.wait_for_the_start();
        }
        drop(tell_end.send(stdio::serve(service.clone(), &inside)));
        std::thread::sleep(LINGERING);
        if !service.live.has_started() {
            let _ = service.log.record(&Event::STOP);
            std::process::exit(0);
        }
    })?;
    load(&|is_small| tell_size.send(is_small).unwrap_or_default())?;
    ended.recv().context("the connection failed; the log says where")?
}

fn log_panics_without_their_message(log: Arc<Log>) {
    std::panic::set_hook(Box::new(move |panic| {
        let _ = log.record(&Event::panic(panic.location()));
    }));
}
