//! Who has which share, and how large it is.

use super::admission::Admitted;
use super::network::Network;
use super::network_shares::NetworkShares;
use super::share::{MAX_STREAMS, Share};
use crate::audit::Subject;
use crate::policy::ClientName;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::Semaphore;

/// Each person who signs in has a share, whatever roles they have.
#[derive(Eq, Hash, PartialEq)]
enum Owner {
    Client(ClientName),
    Person(Subject),
}

pub struct Shares {
    known: Mutex<HashMap<Owner, Arc<Share>>>,
    public: Mutex<NetworkShares>,
    /// A stream holds its connection for good and addresses are cheap, so all draw on one stock.
    public_streams: Arc<Semaphore>,
    connections: usize,
    cores: usize,
}

impl Shares {
    pub fn new(connections: usize, cores: usize) -> Self {
        Self {
            known: Mutex::default(),
            public: Mutex::new(NetworkShares::new(Instant::now())),
            public_streams: Arc::new(Semaphore::new(connections / 4)),
            connections,
            cores,
        }
    }

    pub fn of(&self, caller: &Admitted) -> Arc<Share> {
        let per_minute = caller.access.calls_per_minute();
        match (caller.network, &caller.subject) {
            (Some(network), _) => self.of_network(network, per_minute),
            (_, Some(subject)) => self.of_owner(Owner::Person(subject.clone()), per_minute),
            _ => self.of_owner(Owner::Client(caller.access.name().clone()), per_minute),
        }
    }

    fn of_network(&self, network: Network, per_minute: usize) -> Arc<Share> {
        let held = self.connections.div_ceil(8);
        let new = || Share::new(per_minute, held, self.cores, self.public_streams.clone());
        self.public.lock().of(network, Instant::now(), new)
    }

    fn of_owner(&self, owner: Owner, per_minute: usize) -> Arc<Share> {
        let mut known = self.known.lock();
        // Before the table grows, it forgets what it can.
        if known.len() == known.capacity() {
            let now = Instant::now();
            known.retain(|_, share| share.is_in_use(now));
        }
        let held = self.connections - self.connections / 4;
        let new = || Share::new(per_minute, held, self.cores, Semaphore::new(MAX_STREAMS).into());
        known.entry(owner).or_insert_with(|| new().into()).clone()
    }
}
