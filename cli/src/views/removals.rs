//! What a change takes away.

use slicefed_crds::view::Removal;

use crate::output::{Page, Tone, words};

const OBJECTS_SHOWN: usize = 50;

pub fn removal(page: &mut Page, removal: &Removal) {
    let Removal { work, clusters, objects, orphaned } = removal;
    if clusters.is_empty() {
        return page.line(format!("{} is on no cluster", work.argument()));
    }
    let (tone, mark, fate) = if *orphaned { (Tone::Warning, ' ', "left on") } else { (Tone::Bad, '-', "removed from") };
    let (what, from) = (words::count(objects.len(), "object"), words::count(clusters.len(), "cluster"));
    page.toned(tone, format!("{}: {what} {fate} {from}: {}", work.argument(), words::some(clusters)));
    // Nothing else will ever list what is left behind, so that list is whole.
    let shown = if *orphaned { objects.len() } else { OBJECTS_SHOWN };
    objects.iter().take(shown).for_each(|object| page.toned(tone, format!("  {mark} {object}")));
    if objects.len() > shown {
        page.toned(tone, format!("  and {} more", objects.len() - shown));
    }
}
