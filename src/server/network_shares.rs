//! The shares of callers without a token, in bounded memory however many addresses call.

use super::network::Network;
use super::share::Share;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::{Duration, Instant};

const MAX_OWN: usize = 1 << 14;
const BETWEEN_SWEEPS: Duration = Duration::from_secs(5);

/// A share that is in use is never dropped, so filling the table gives nobody a fresh quota.
pub struct NetworkShares {
    own: HashMap<Network, Arc<Share>>,
    /// For newcomers while `own` is full, by a hash whose key is secret. To starve them, a flood
    /// would have to use up all 65,536 quotas, since it cannot aim at one.
    spare: HashMap<u16, Arc<Share>>,
    swept: Instant,
}

impl NetworkShares {
    pub fn new(now: Instant) -> Self {
        Self { own: HashMap::new(), spare: HashMap::new(), swept: now }
    }

    pub fn of(&mut self, network: Network, now: Instant, new: impl Fn() -> Share) -> Arc<Share> {
        if now.saturating_duration_since(self.swept) >= BETWEEN_SWEEPS {
            self.own.retain(|_, share| share.is_in_use(now));
            self.spare.retain(|_, share| share.is_in_use(now));
            self.swept = now;
        }
        if let Some(share) = self.own.get(&network) {
            return share.clone();
        }
        let place = self.own.hasher().hash_one(network) as u16;
        if self.own.len() >= MAX_OWN {
            return self.spare.entry(place).or_insert_with(|| new().into()).clone();
        }
        let share = Arc::new(new());
        // It may have made these calls while the table was full.
        if let Some(spare) = self.spare.get(&place) {
            share.rate.lock().clone_from(&spare.rate.lock());
        }
        self.own.insert(network, share.clone());
        share
    }
}

#[cfg(test)]
mod tests {
    use super::{MAX_OWN, Network, NetworkShares, Share};
    use std::net::Ipv4Addr;
    use std::time::{Duration, Instant};
    use tokio::sync::Semaphore;

    const QUOTA: usize = 30;

    /// How many of these calls are admitted.
    fn call(shares: &mut NetworkShares, address: usize, now: Instant, calls: usize) -> usize {
        let network = Network::of(Ipv4Addr::from_bits(address as u32).into());
        let share = shares.of(network, now, || Share::new(QUOTA, 1, 1, Semaphore::new(0).into()));
        (0..calls).filter(|_| share.rate.lock().admit(now).is_ok()).count()
    }

    #[test]
    fn a_full_table_is_bounded_forgets_no_flooder_and_turns_no_newcomer_away() {
        let now = Instant::now();
        let mut shares = NetworkShares::new(now);
        assert_eq!(call(&mut shares, 0, now, 100), QUOTA);
        assert!((1..100_000).all(|address| call(&mut shares, address, now, 1) == 1));
        assert_eq!(shares.own.len(), MAX_OWN);
        assert_eq!([0, 1].map(|address| call(&mut shares, address, now, 100)), [0, QUOTA - 1]);
    }

    #[test]
    fn a_spare_quota_follows_its_flooder_once_there_is_room() {
        // Ahead of the clock, from which each quota counts its seconds.
        let start = Instant::now() + Duration::from_secs(3600);
        let at = |second| start + Duration::from_secs(second);
        let mut shares = NetworkShares::new(start);
        assert!((1..=MAX_OWN).all(|address| call(&mut shares, address, start, 1) == 1));
        assert_eq!(call(&mut shares, 0, at(40), 100), QUOTA);
        assert_eq!(call(&mut shares, 0, at(70), 100), 0);
        assert_eq!((shares.own.len(), shares.spare.len()), (1, 1));
        assert_eq!(call(&mut shares, 0, at(110), 100), QUOTA);
        assert!(shares.spare.is_empty());
    }
}
