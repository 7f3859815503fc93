//! The service, one caller of it, and the steps that each call goes through.

use super::audience_view::AudienceView;
use super::drafts::Drafts;
use super::live::Live;
use super::refusal::Refusal;
use super::reload_wait::Stage;
use super::reloading::LATE;
use super::reply_size;
use crate::audit::{Call, Event, Identity, Known, Log, Method, Outcome, Redactor, Subject};
use crate::policy::{Access, Policy, Rate};
use crate::store::Outage;
use crate::wire::{Reason, name_of};
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use tokio::sync::watch;

/// For a call that has met a changed file. By then the file is read, or its articles are withdrawn.
const CATCH_UP: Duration = LATE.saturating_add(Duration::from_secs(5));

pub struct Service {
    pub policy: Arc<Policy>,
    pub live: Live,
    pub log: Arc<Log>,
    pub redactor: Redactor,
    /// Turns true when the server is about to stop, which ends every subscription.
    pub closing: watch::Sender<bool>,
}

impl Service {
    pub fn new(policy: Arc<Policy>, live: Live, log: Arc<Log>, redactor: Redactor) -> Self {
        Self { policy, live, log, redactor, closing: watch::Sender::new(false) }
    }

    /// Logs a request that was refused before it became a call.
    pub fn record_refusal(&self, who: Identity, call: Call) {
        // Nothing is served either way, and the log counts what it loses.
        let _ = self.log.record(&Event::call(who, call));
    }

    pub fn is_healthy(&self) -> bool {
        !*self.closing.borrow() && self.live.view(0).is_ok() && self.log.works()
    }
}

/// On stdio, the connection's client. Over HTTP, the sender of one request.
pub struct Caller {
    pub service: Arc<Service>,
    pub access: Access,
    who: Identity,
    rate: Arc<Mutex<Rate>>,
    /// Only a connection can have drafts, and HTTP has none.
    pub(super) drafts: Option<Mutex<Drafts>>,
    events: AtomicU64,
}

impl Caller {
    pub fn local(service: Arc<Service>) -> Self {
        let access = Access::local(&service.policy);
        let rate = Arc::new(Mutex::new(Rate::new(access.calls_per_minute())));
        Self { drafts: Some(Mutex::default()), ..Self::remote(service, access, None, rate) }
    }

    /// `rate` is shared by all of this client's requests.
    pub fn remote(
        service: Arc<Service>,
        access: Access,
        subject: Option<Subject>,
        rate: Arc<Mutex<Rate>>,
    ) -> Self {
        let who = Identity { client: access.name().clone(), subject };
        Self { service, access, who, rate, drafts: None, events: AtomicU64::new(0) }
    }

    pub fn has_connection(&self) -> bool {
        self.drafts.is_some()
    }

    pub fn policy(&self) -> &Policy {
        &self.service.policy
    }

    /// How many events it has caused. A request that fails without adding one was turned away by rmcp.
    pub fn events(&self) -> u64 {
        self.events.load(Ordering::Relaxed)
    }

    pub fn record_refusal(&self, method: Method, reason: Reason) {
        self.events.fetch_add(1, Ordering::Relaxed);
        self.service.record_refusal(self.who.clone(), Call::refused(method, reason));
    }

    /// What its resources and prompts are made from.
    pub(super) fn view(&self) -> Result<Arc<AudienceView>, Refusal> {
        let view = self.access.view_beyond_tools();
        self.service.live.view(view.ok_or_else(|| Refusal::not_allowed("resource or prompt"))?)
    }

    fn view_for(&self, call: &Call) -> Result<Arc<AudienceView>, Refusal> {
        let Some(Known(tool)) = call.tool else { return self.view() };
        let view = tool.and_then(|tool| self.access.view_of(tool));
        self.service.live.view(view.ok_or_else(|| self.unknown_tool())?)
    }

    pub(super) fn unknown_tool(&self) -> Refusal {
        let names = Vec::from_iter(self.access.tools().map(name_of)).join(", ");
        Refusal::new(Reason::NotAllowed, format!("Unknown tool. This server has: {names}."))
    }

    pub(super) fn reply_bytes(&self) -> usize {
        reply_size::room(self.policy())
    }

    /// The work gets a view only if this caller may make the call. The result leaves only once its
    /// event is written.
    pub(super) fn serve<T>(
        &self,
        mut call: Call,
        work: impl FnMut(&AudienceView, &mut Call) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let start = Instant::now();
        let result = self.admit(start).and_then(|()| self.work_on_current_files(&mut call, work));
        if let Err(refusal) = &result {
            call.outcome = Outcome::Refused(refusal.reason);
        }
        call.duration_us = start.elapsed().as_micros() as u64;
        self.events.fetch_add(1, Ordering::Relaxed);
        self.service.log.record(&Event::call(self.who.clone(), call)).map_err(|failure| {
            let message = format!("Refused, because {failure}. Tell the server's operator.");
            Refusal::new(Reason::LogUnavailable, message)
        })?;
        result
    }

    /// If a file or the stored index has changed under the work, it waits for the reload and works again.
    fn work_on_current_files<T>(
        &self,
        call: &mut Call,
        mut work: impl FnMut(&AudienceView, &mut Call) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let mut attempt = |view: &AudienceView, call: &mut Call| {
            catch_unwind(AssertUnwindSafe(|| work(view, call)))
                .unwrap_or_else(|_| Err(Refusal::internal()))
        };
        let (view, mut first) = (self.view_for(call)?, call.clone());
        let result = attempt(&view, &mut first);
        let result = view.check_sources(&mut first).and(result);
        let awaited = match result.as_ref().err().and_then(|refusal| refusal.outage) {
            Some(Outage::Changing) => Stage::Withdrawn,
            Some(Outage::IndexChanged | Outage::LockChanged) => Stage::Loaded,
            _ => {
                *call = first;
                return result;
            }
        };
        match self.service.live.reload_wait.catch_up(awaited, CATCH_UP) {
            // This view was found current after the call began, so it needs no check.
            true => attempt(&*self.view_for(call)?, call),
            false => result,
        }
    }

    fn admit(&self, now: Instant) -> Result<(), Refusal> {
        let mut rate = self.rate.lock();
        rate.admit(now).map_err(|seconds| {
            let limit = rate.per_minute;
            let message =
                format!("Over the rate limit of {limit} calls per minute; retry in {seconds} s.");
            Refusal::new(Reason::RateLimited, message)
        })
    }
}
