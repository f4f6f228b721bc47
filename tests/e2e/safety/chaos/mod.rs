//! Random edits and faults against the real hub and agents. `SLICEFED_SEED` replays one seed's steps.

mod checks;
mod model;

use std::collections::BTreeSet;

use fastrand::Rng;
use slicefed_tests::Fleet;

use self::model::*;
use super::support::*;

const STEPS_PER_ROUND: usize = 12;

struct Run {
    fleet: Fleet,
    random: Rng,
    model: Model,
    /// Each claim that the user has given up in this round. Nothing else may cause a deletion.
    released: Vec<Claim>,
    /// The two fields above, as they were at the last backup.
    backup: (Model, Vec<Claim>),
}

impl Run {
    fn pick(&mut self, names: &[Name]) -> Name {
        names[self.random.usize(..names.len())]
    }

    /// Changes the user's files and brings the hub into line with them.
    fn change(&mut self, edit: impl FnOnce(&mut Model)) {
        let before = self.model.claims();
        edit(&mut self.model);
        self.released.extend(before.difference(&self.model.claims()));
        self.fleet.start("hub-1");
        self.fleet.apply(&self.model.documents());
        for id in checks::works(&self.fleet).keys().filter(|id| !self.model.works.contains_key(*id)) {
            // An earlier deletion of it may finish just now.
            self.fleet.attempt(&format!("delete {id} --yes"), "");
        }
    }

    fn start_all(&self) {
        self.fleet.start("hub-1");
        CLUSTERS.iter().for_each(|cluster| self.fleet.start(&format!("agent-{cluster}")));
    }

    /// Every agent is up for it: a hub cannot know of addresses that only an absent cluster could tell it of.
    fn restore(&mut self) {
        self.start_all();
        self.fleet.restore_hub();
        self.fleet.wait_ready("clusters --all");
        // The restored hub may carry out the orders that it had been given.
        let (old, released) = &self.backup;
        self.released.extend(released.iter().copied().chain(old.claims().difference(&self.model.claims()).copied()));
        self.change(|_| {});
    }

    fn step(&mut self) {
        let (bundle, other, intent) = (self.pick(&BUNDLES), self.pick(&BUNDLES), self.pick(&INTENTS));
        let (object, cluster, zone) = (self.pick(&OBJECTS), self.pick(&CLUSTERS), self.pick(&ZONES));
        let (work, agent) = (self.pick(&[bundle, intent]), format!("agent-{cluster}"));
        let say = |step: String| println!("  {step}");
        match self.random.u8(..20) {
            0..3 => {
                say(format!("add {object} to {bundle}"));
                self.change(|model| model.works.entry(bundle).or_default().objects.extend([object]));
            }
            3 => {
                say(format!("take {object} out of {bundle}"));
                self.change(|model| model.works.entry(bundle).or_default().objects.retain(|own| *own != object));
            }
            4..6 => {
                say(format!("move an object from {bundle} to {other}"));
                self.change(|model| {
                    let moved = model.works.entry(bundle).or_default().objects.pop_first();
                    model.works.entry(other).or_default().objects.extend(moved);
                });
            }
            6..9 => {
                let edited = self.pick(&[object, own_object(work)]);
                say(format!("keep {work}, and edit {edited}"));
                self.change(|model| {
                    model.works.entry(work).or_default();
                    *model.edits.entry(edited).or_default() += 1;
                });
            }
            9..11 => {
                let zone = self.random.bool().then_some(zone);
                say(format!("place {work} in zone {zone:?}"));
                self.change(|model| model.works.entry(work).or_default().zone = zone);
            }
            11..13 => {
                say(format!("put {cluster} in zone {zone}, and approve"));
                self.change(|model| model.zones.extend([(cluster, zone)]));
                checks::decide(&self.fleet, &self.model);
            }
            13..15 => {
                say(format!("delete {work}"));
                self.change(|model| model.works.retain(|id, _| *id != work));
            }
            15..17 => {
                say(format!("kill {agent}, or start it"));
                if self.fleet.sandbox.pid(&agent).is_some() {
                    self.fleet.kill(&agent)
                } else {
                    self.fleet.start(&agent)
                }
            }
            17 => {
                say("kill the hub".into());
                self.fleet.kill("hub-1");
            }
            18 => {
                say("back up the hub".into());
                self.fleet.back_up_hub();
                self.backup = (self.model.clone(), self.released.clone());
            }
            _ => {
                say("restore the hub".into());
                self.restore();
            }
        }
    }

    fn round(&mut self, ends_with_restore: bool) {
        let (standing, earlier) = (self.model.claims(), checks::deletions(&self.fleet));
        self.released.clear();
        (0..STEPS_PER_ROUND).for_each(|_| self.step());
        if ends_with_restore {
            println!("  restore the hub");
            self.restore();
        }
        println!("  converge");
        self.start_all();
        checks::converge(&self.fleet, &self.model);

        let unbroken: BTreeSet<_> = standing.iter().filter(|claim| !self.released.contains(claim)).collect();
        for (key, count) in checks::deletions(&self.fleet) {
            let is_for_it = |(cluster, object, _): &&Claim| (*cluster, *object) == (key.0, key.1.as_str());
            let is_wanted_throughout = unbroken.iter().any(is_for_it);
            let orders = if is_wanted_throughout { 0 } else { self.released.iter().filter(is_for_it).count() };
            let deleted = count - earlier.get(&key).unwrap_or(&0);
            assert!(deleted <= orders, "{key:?} was deleted {deleted} time(s), on {orders} order(s)");
        }
    }
}

/// The test runner shows what is printed only if the test fails.
fn shake(seeds: std::ops::Range<u64>, rounds: usize) {
    let chosen = std::env::var("SLICEFED_SEED").ok().map(|seed| seed.parse().unwrap());
    for seed in chosen.map_or(seeds, |seed| seed..seed + 1) {
        println!("seed {seed}");
        let (fleet, random) = (audited(CLUSTERS.len()), Rng::with_seed(seed));
        fleet.back_up_hub();
        let mut run = Run { fleet, random, model: Model::default(), released: Vec::new(), backup: Default::default() };
        (0..rounds).for_each(|round| run.round(round % 3 == 2));
    }
}

#[test]
fn random_edits_and_faults_converge_with_no_unordered_deletion_leak_or_double_allocation() {
    shake(1..2, 6);
}

#[test]
#[ignore = "takes several minutes"]
fn more_seeds_converge_too() {
    shake(2..8, 9);
}
