//! The call rate: a sliding window, so that the bound holds over any 60 seconds.

use std::collections::VecDeque;
use std::time::Instant;

#[derive(Clone)]
pub struct Rate {
    pub per_minute: usize,
    start: Instant,
    /// Admitted calls by second since `start`, oldest first.
    seconds: VecDeque<(u64, usize)>,
    total: usize,
}

impl Rate {
    pub fn new(per_minute: usize) -> Self {
        Self { per_minute, start: Instant::now(), seconds: VecDeque::new(), total: 0 }
    }

    /// No call of the last minute counts against it.
    pub fn is_idle(&self, now: Instant) -> bool {
        let now = now.saturating_duration_since(self.start).as_secs();
        self.seconds.back().is_none_or(|(second, _)| second + 60 < now)
    }

    /// Counts a call, or gives the seconds to wait. A refused call is not counted.
    pub fn admit(&mut self, now: Instant) -> Result<(), u64> {
        let now = now.saturating_duration_since(self.start).as_secs();
        while let Some((_, calls)) = self.seconds.pop_front_if(|(second, _)| *second + 60 < now) {
            self.total -= calls;
        }
        if self.total >= self.per_minute {
            return Err(self.seconds.front().map_or(1, |(oldest, _)| oldest + 61 - now));
        }
        self.total += 1;
        match self.seconds.back_mut() {
            Some((second, calls)) if *second == now => *calls += 1,
            _ => self.seconds.push_back((now, 1)),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Rate;
    use std::time::Duration;

    #[test]
    fn the_window_slides() {
        let mut rate = Rate::new(2);
        let start = rate.start;
        let mut at = |second| rate.admit(start + Duration::from_secs(second));
        assert_eq!([at(0), at(30), at(31), at(60)], [Ok(()), Ok(()), Err(30), Err(1)]);
        assert_eq!([at(61), at(62), at(91)], [Ok(()), Err(29), Ok(())]);
    }

    #[test]
    fn the_calls_of_one_second_are_kept_as_one_and_leave_together() {
        let mut rate = Rate::new(4);
        let start = rate.start;
        let mut at = |second| rate.admit(start + Duration::from_secs(second));
        assert_eq!([5, 5, 5, 6, 7].map(&mut at), [Ok(()), Ok(()), Ok(()), Ok(()), Err(59)]);
        assert_eq!([66; 4].map(at), [Ok(()), Ok(()), Ok(()), Err(1)]);
        assert_eq!(rate.seconds, [(6, 1), (66, 3)]);
    }

    #[test]
    fn it_is_idle_once_its_last_call_has_left_the_window() {
        let mut rate = Rate::new(2);
        let start = rate.start;
        let at = |second| start + Duration::from_secs(second);
        assert!(rate.is_idle(at(0)));
        assert_eq!([0, 5].map(|second| rate.admit(at(second))), [Ok(()); 2]);
        assert_eq!([5, 65, 66].map(|second| rate.is_idle(at(second))), [false, false, true]);
    }
}
