//! Counts for Prometheus. They are taken from events, so no label can hold a client's text.

use super::event::{Event, Kind};
use crate::wire::{Reason, name_of};
use anyhow::Result;
use prometheus::core::Collector;
use prometheus::{
    Gauge, GaugeVec, Histogram, HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec,
    Registry, TextEncoder, histogram_opts, opts,
};
use std::time::Duration;

const SECONDS: [f64; 11] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0];

pub struct Metrics {
    registry: Registry,
    calls: IntCounterVec,
    call_seconds: HistogramVec,
    request_seconds: Histogram,
    log_failures: IntCounter,
    articles: IntGaugeVec,
    healthy: IntGauge,
    reload_age: Gauge,
    keys_age: Gauge,
    source_ages: GaugeVec,
}

/// What no event tells.
pub struct State {
    pub is_healthy: bool,
    pub served: usize,
    pub reload_age: Duration,
    /// Zero without sign-in.
    pub keys_age: Duration,
    /// In seconds, by the name that the policy gives. Infinite for a source that was never pulled.
    pub source_ages: Vec<(String, f64)>,
}

impl Metrics {
    pub fn new() -> Result<Self> {
        fn add<T: Collector + Clone + 'static>(
            to: &Registry,
            made: prometheus::Result<T>,
        ) -> Result<T> {
            let metric = made?;
            to.register(Box::new(metric.clone()))?;
            Ok(metric)
        }
        let all = Registry::new_custom(Some("supportkb".to_owned()), None)?;
        let calls = opts!("calls_total", "Calls, as the log has them.");
        let call_seconds =
            histogram_opts!("call_duration_seconds", "The work of a call.", SECONDS.into());
        let request_seconds = histogram_opts!(
            "request_duration_seconds",
            "A whole request, with its wait.",
            SECONDS.into()
        );
        let articles = opts!("articles", "Articles served and withheld, and faults.");
        Ok(Self {
            calls: add(&all, IntCounterVec::new(calls, &["method", "tool", "outcome"]))?,
            call_seconds: add(&all, HistogramVec::new(call_seconds, &["tool"]))?,
            request_seconds: add(&all, Histogram::with_opts(request_seconds))?,
            log_failures: add(&all, IntCounter::new("log_failures_total", "Events not written."))?,
            articles: add(&all, IntGaugeVec::new(articles, &["state"]))?,
            healthy: add(&all, IntGauge::new("healthy", "1 while calls are served."))?,
            reload_age: add(
                &all,
                Gauge::new("reload_age_seconds", "Since the articles were last found up to date."),
            )?,
            keys_age: add(
                &all,
                Gauge::new("keys_age_seconds", "Since the sign-in keys were last written."),
            )?,
            source_ages: add(
                &all,
                GaugeVec::new(
                    opts!("source_age_seconds", "Since the last good pull."),
                    &["source"],
                ),
            )?,
            registry: all,
        })
    }

    pub(super) fn count(&self, event: &Event, is_written: bool) {
        self.log_failures.inc_by((!is_written).into());
        match event.kind() {
            Kind::Call { call, .. } => {
                let tool = name_of(&call.tool);
                let outcome = if is_written {
                    name_of(call.outcome)
                } else {
                    name_of(Reason::LogUnavailable)
                };
                self.calls.with_label_values(&[&name_of(call.method), &tool, &outcome]).inc();
                self.call_seconds
                    .with_label_values(&[&tool])
                    .observe(call.duration_us as f64 / 1e6);
            }
            Kind::Catalog { problems, withheld, .. } => {
                self.set_articles("withheld", *withheld);
                self.set_articles("faulty", *problems);
            }
            _ => {}
        }
    }

    fn set_articles(&self, state: &str, count: usize) {
        self.articles.with_label_values(&[state]).set(count as i64);
    }

    pub fn time_request(&self, taken: Duration) {
        self.request_seconds.observe(taken.as_secs_f64());
    }

    pub fn text(&self, state: &State) -> Result<String> {
        self.healthy.set(state.is_healthy.into());
        self.set_articles("served", state.served);
        self.reload_age.set(state.reload_age.as_secs_f64());
        self.keys_age.set(state.keys_age.as_secs_f64());
        for (name, age) in &state.source_ages {
            self.source_ages.with_label_values(&[name]).set(*age);
        }
        Ok(TextEncoder::new().encode_to_string(&self.registry.gather())?)
    }
}
