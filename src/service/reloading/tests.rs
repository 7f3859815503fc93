use super::machine::{Action, Event, Loaded, Machine, Next, Now};
use crate::store::{Changes, Listing, Outage};
use std::sync::Arc;
use std::time::{Duration, Instant};

const FILES: [&str; 4] = ["a.md", "b.md", "hr/index.md", "hr/pay.md"];

/// A machine on a clock that only the test moves.
struct Rig {
    machine: Machine,
    start: Instant,
    second: u64,
    is_closed: bool,
}

/// Each of `FILES` at this version. At 0 it is not there.
fn listing(versions: [u64; 4]) -> Arc<Listing> {
    Arc::new(Listing::of(FILES.into_iter().zip(versions).filter(|(_, version)| *version > 0)))
}

fn loaded(views: Option<()>, due: Option<i64>) -> Event<()> {
    Event::Loaded(Ok(Loaded { views, due }))
}

impl Rig {
    fn new() -> Self {
        let start = Instant::now();
        let now = Now { instant: start, millisecond: 0, is_closed: false };
        let machine = Machine::new(listing([1; 4]), None, Duration::from_secs(20), now);
        Self { machine, start, second: 0, is_closed: false }
    }

    fn now(&self) -> Now {
        let instant = self.start + Duration::from_secs(self.second);
        Now { instant, millisecond: 1000 * self.second as i64, is_closed: self.is_closed }
    }

    /// The actions and what comes next, in words.
    fn at(&mut self, second: u64, event: Event<()>) -> String {
        self.second = second;
        let (actions, next) = self.machine.step(event, self.now());
        let names = |changes: Changes| {
            Vec::from_iter(FILES.into_iter().filter(|file| changes.touch([*file]))).join(" ")
        };
        let mut words = Vec::new();
        for action in actions {
            words.push(match action {
                Action::Load { is_forced: true, .. } => "load all".to_owned(),
                Action::Load { .. } => "load".to_owned(),
                Action::Publish((), _, outdated) => {
                    self.is_closed = false;
                    format!("publish less [{}]", names(outdated))
                }
                Action::Relabel(_) => "relabel".to_owned(),
                Action::Withdraw(outdated) => format!("withdraw [{}]", names(outdated)),
                Action::Close(outage) => {
                    self.is_closed = true;
                    format!("close {outage:?}")
                }
                Action::Confirm => "confirm".to_owned(),
                Action::Reach(stage, at) => format!("{stage:?} {}", (at - self.start).as_secs()),
            });
        }
        format!("{} > {next:?}", words.join(", "))
    }

    fn look(&mut self, second: u64, versions: [u64; 4]) -> String {
        assert_eq!(self.at(second, Event::Rested { is_quiet: false }), " > Look");
        self.at(second, Event::Looked(Ok(listing(versions))))
    }

    fn stays_at_rest(&mut self, second: u64) -> bool {
        self.second = second;
        self.machine.step::<()>(Event::Rested { is_quiet: true }, self.now()).1 == Next::Rest
    }
}

#[test]
fn a_quiet_folder_is_not_listed_and_an_edit_is_loaded_once() {
    let mut rig = Rig::new();
    assert_eq!(rig.at(1, Event::Rested { is_quiet: true }), "confirm > Rest");
    assert_eq!(rig.look(2, [2, 1, 1, 1]), "load > AwaitLoad");
    assert_eq!(rig.at(2, loaded(Some(()), None)), "publish less [], confirm, Loaded 2 > Rest");
    assert!(rig.stays_at_rest(3));
    assert_eq!(rig.look(4, [2, 1, 1, 1]), "load > AwaitLoad");
    assert_eq!(rig.at(4, loaded(None, None)), "relabel, withdraw [], confirm, Loaded 4 > Rest");
}

#[test]
fn during_a_slow_load_deletions_go_at_once_and_edits_when_it_is_late() {
    let mut rig = Rig::new();
    rig.look(1, [2, 1, 1, 1]);
    assert_eq!(rig.at(1, Event::StillLoading), "withdraw [] > Rest");
    assert_eq!(rig.machine.longest_rest(rig.now()), Duration::ZERO);
    assert_eq!(rig.look(2, [2, 0, 2, 1]), " > AwaitLoad");
    assert_eq!(rig.at(4, Event::StillLoading), "withdraw [b.md] > Rest");
    rig.look(5, [2, 0, 2, 1]);
    assert_eq!(
        rig.at(5, Event::StillLoading),
        "withdraw [a.md b.md hr/index.md hr/pay.md], Withdrawn 5 > Rest"
    );
    // The load knows nothing of the later changes, and must not bring back what they took.
    assert_eq!(
        rig.at(6, loaded(Some(()), None)),
        "publish less [b.md hr/index.md hr/pay.md], confirm, Loaded 1, Withdrawn 5 > Look"
    );
    assert_eq!(rig.at(6, Event::Looked(Ok(listing([2, 0, 2, 1])))), "load all > AwaitLoad");
    assert_eq!(rig.at(6, loaded(Some(()), None)), "publish less [], confirm, Loaded 6 > Rest");
    assert!(rig.stays_at_rest(7));
}

#[test]
fn a_load_is_overdue_after_the_time_that_its_files_may_take() {
    for (is_in_place, allowed) in [(false, 24), (true, 36)] {
        let mut rig = Rig::new();
        rig.machine.is_in_place = is_in_place;
        rig.look(0, [2, 1, 1, 1]);
        assert!(!rig.at(allowed, Event::StillLoading).contains("close"));
        assert!(rig.at(allowed + 1, Event::StillLoading).starts_with("close Overdue"));
        assert_eq!(rig.machine.longest_rest(rig.now()), Duration::MAX);
        assert!(rig.at(99, loaded(Some(()), None)).starts_with("publish less []"));
    }
}

#[test]
fn an_outage_closes_releases_the_waiting_calls_and_ends_with_a_whole_load() {
    let mut rig = Rig::new();
    rig.at(1, Event::Rested { is_quiet: false });
    let failed = rig.at(1, Event::Looked(Err(Outage::Unreadable)));
    assert_eq!(failed, "close Unreadable, Loaded 1 > Rest");
    assert!(!rig.stays_at_rest(2));
    assert_eq!(rig.look(3, [1; 4]), "load all > AwaitLoad");
    assert_eq!(rig.at(3, Event::Loaded(Err(Outage::Failed))), "close Failed, Loaded 3 > Rest");
    assert_eq!(rig.look(4, [1; 4]), "load all > AwaitLoad");
    rig.at(4, loaded(Some(()), None));
    assert!(rig.stays_at_rest(5));
}

#[test]
fn a_date_that_comes_starts_a_load_though_no_file_has_changed() {
    let mut rig = Rig::new();
    rig.look(1, [1; 4]);
    rig.at(1, loaded(Some(()), Some(3600)));
    assert_eq!(rig.machine.longest_rest(rig.now()), Duration::from_secs(3599));
    assert!(rig.stays_at_rest(3599));
    assert!(!rig.stays_at_rest(3600));
}
