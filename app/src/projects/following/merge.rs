//! Brings what has changed on disk into the page's project, and keeps what has changed in the page.
//!
//! Each file is taken whole from the side that changed it, and the launch entry by entry, since every control lives
//! there. Where both sides changed the same thing the disk wins, and the caller is told what gave way.

use std::collections::BTreeMap;
use std::hash::Hash;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use warpscope_base::source::{Project, SourceFile};
use warpscope_launch::Launch;
use warpscope_launch::recording::hash;

/// The version on disk that the page took last. It is small, since the tab's history entry holds it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Base {
    main: u64,
    files: Hashes,
    data: Hashes,
    launch: String,
    /// While the launch on disk is not JSON.
    before_mistake: Option<SoundLaunches>,
}

/// By name.
type Hashes = BTreeMap<String, u64>;

/// The last launches that could be merged, so that moved controls outlast a save with a slip in it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct SoundLaunches {
    disk: String,
    page: String,
}

pub struct Merged {
    pub project: Project,
    pub base: Base,
    /// The files and launch entries in which a change made in the page gave way.
    pub replaced: Vec<String>,
}

impl Base {
    pub fn of(disk: &Project) -> Self {
        Self {
            main: hash(&disk.files.first()),
            files: other_files(disk).iter().map(|file| (file.name.clone(), hash(file))).collect(),
            data: disk.data.iter().map(|file| (file.name.clone(), hash(file))).collect(),
            launch: disk.launch.text.clone(),
            before_mistake: None,
        }
    }

    pub fn has_code_of(&self, project: &Project) -> bool {
        let other = Self::of(project);
        self.main == other.main && self.files == other.files
    }

    pub fn with_launches_changed(mut self, change: impl Fn(&str) -> String) -> Self {
        self.launch = change(&self.launch);
        if let Some(SoundLaunches { disk, page }) = &mut self.before_mistake {
            *disk = change(disk);
            *page = change(page);
        }
        self
    }

    pub fn merge(&self, page: &Project, disk: &Project) -> Merged {
        let mut replaced = Vec::new();
        let mut base = Self::of(disk);

        // The main file is known by its place, since either side may rename it.
        let mut files: Vec<SourceFile> = Vec::new();
        if base.main == self.main {
            files.extend(page.files.first().cloned());
        } else {
            files.extend(disk.files.first().cloned());
            if ![self.main, base.main].contains(&hash(&page.files.first())) {
                replaced.extend(page.files.first().map(|main| main.name.clone()));
            }
        }
        files.extend(merge_files(
            &self.files,
            other_files(page),
            other_files(disk),
            |file| &file.name,
            &mut replaced,
        ));
        let data = merge_files(&self.data, &page.data, &disk.data, |file| &file.name, &mut replaced);

        let text = self.merge_launch(&page.launch.text, &disk.launch.text, &mut base, &mut replaced);
        let launch = SourceFile { name: page.launch.name.clone(), text };
        Merged { project: Project { files, launch, data, folder: None }, base, replaced }
    }

    fn merge_launch(&self, page: &str, disk: &str, next: &mut Self, replaced: &mut Vec<String>) -> String {
        if disk == self.launch {
            next.before_mistake = self.before_mistake.clone();
            return page.into();
        }
        let is_page_untouched = page == self.launch;
        let sound = match &self.before_mistake {
            Some(sound) if is_page_untouched => sound.clone(),
            // The user has mended it in the page.
            Some(sound) => SoundLaunches { disk: sound.disk.clone(), page: page.into() },
            None if is_page_untouched => return disk.into(),
            None => SoundLaunches { disk: self.launch.clone(), page: page.into() },
        };
        let (Some(base_entries), Some(page_entries)) = (entries(&sound.disk), entries(&sound.page)) else {
            if page != disk {
                replaced.push("the launch".into());
            }
            return disk.into();
        };
        let Some(disk_entries) = entries(disk) else {
            next.before_mistake = Some(sound);
            return disk.into();
        };

        let merged = merge_entries(&base_entries, &page_entries, &disk_entries, replaced);
        // The user's own layout stays wherever it can.
        if merged == disk_entries { disk.into() } else { Launch::from_json(merged.into()).text() }
    }
}

fn other_files(project: &Project) -> &[SourceFile] {
    project.files.get(1..).unwrap_or_default()
}

/// The page's order stays, and new files come last.
fn merge_files<F: Clone + Hash>(
    base: &Hashes,
    page: &[F],
    disk: &[F],
    name_of: fn(&F) -> &String,
    replaced: &mut Vec<String>,
) -> Vec<F> {
    let is_as_in_base = |name: &String, file: Option<&F>| base.get(name).copied() == file.map(hash);
    let mut only_on_disk: BTreeMap<&String, &F> = disk.iter().map(|file| (name_of(file), file)).collect();
    let mut merged = Vec::new();
    for in_page in page {
        let name = name_of(in_page);
        let on_disk = only_on_disk.remove(name);
        if is_as_in_base(name, on_disk) {
            merged.push(in_page.clone());
            continue;
        }
        if !is_as_in_base(name, Some(in_page)) && on_disk.map(hash) != Some(hash(in_page)) {
            replaced.push(name.clone());
        }
        merged.extend(on_disk.cloned());
    }
    // One that the user took out in the page stays out until it changes.
    let is_new =
        |file: &&F| only_on_disk.contains_key(name_of(file)) && !is_as_in_base(name_of(file), Some(file));
    merged.extend(disk.iter().filter(is_new).cloned());
    merged
}

type Entries = Map<String, Json>;

/// `None` unless it is a JSON object, or blank.
fn entries(launch: &str) -> Option<Entries> {
    if launch.trim().is_empty() { Some(Entries::new()) } else { serde_json::from_str(launch).ok() }
}

/// Sections are merged by their entries.
fn merge_entries(base: &Entries, page: &Entries, disk: &Entries, replaced: &mut Vec<String>) -> Entries {
    merge_members(base, page, disk, |key, versions| match versions.map(members) {
        [Some(base), Some(page), Some(disk)] if SECTIONS.contains(&key) => {
            let section =
                merge_members(&base, &page, &disk, |name, values| merge_value(name, values, replaced));
            (!section.is_empty()).then(|| section.into())
        }
        _ => merge_value(key, versions, replaced),
    })
}

/// The keys of a launch whose members are independent of each other.
const SECTIONS: [&str; 4] = ["set", "buffers", "overrides", "defines"];

/// A value in the base, in the page and on disk.
type Versions<'a> = [Option<&'a Json>; 3];

/// One that both sides have changed. The members of a struct are controls of their own.
fn merge_value(name: &str, versions: Versions, replaced: &mut Vec<String>) -> Option<Json> {
    if let [Some(Json::Object(base)), Some(Json::Object(page)), Some(Json::Object(disk))] = versions
        && base.keys().all(|key| page.contains_key(key) && disk.contains_key(key))
    {
        let merge_member =
            |member: &str, values: Versions| merge_value(&format!("{name}.{member}"), values, replaced);
        return Some(merge_members(base, page, disk, merge_member).into());
    }
    let [_, page, disk] = versions;
    if page.is_some() {
        replaced.push(format!("the launch's `{name}`"));
    }
    disk.cloned()
}

/// What is absent has none.
fn members(value: Option<&Json>) -> Option<Entries> {
    value.map_or(Some(Entries::new()), |value| value.as_object().cloned())
}

/// `settle` decides those that the two sides have changed in different ways.
fn merge_members(
    base: &Entries,
    page: &Entries,
    disk: &Entries,
    mut settle: impl FnMut(&str, Versions) -> Option<Json>,
) -> Entries {
    let mut merged = Entries::new();
    for key in disk.keys().chain(page.keys().filter(|key| !disk.contains_key(*key))) {
        let [in_base, in_page, on_disk] = [base, page, disk].map(|entries| entries.get(key));
        let value = if in_page == in_base || in_page == on_disk {
            on_disk.cloned()
        } else if on_disk == in_base {
            in_page.cloned()
        } else {
            settle(key, [in_base, in_page, on_disk])
        };
        merged.extend(value.map(|value| (key.clone(), value)));
    }
    merged
}
