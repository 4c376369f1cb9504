//! From the command's arguments and the files they name to a project.

mod shader;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::LanguageId;
use warpscope_base::limits::{CAPTURE_FILE_BYTES, SOURCE_BYTES};
use warpscope_base::source::{DataFile, Project, SourceFile, Sources};
use warpscope_base::words;
use warpscope_launch::files::{self, FileUse};
use warpscope_launch::{Launch, Section, case};
use warpscope_protocol::capture::ImportCapture;
use warpscope_protocol::{Failure, link};
use warpscope_wgsl_link::paths;

pub use self::shader::{LinkArgs, LinkSettings};
use crate::Engine;
pub use crate::disk::DATA_BYTES;
use crate::disk::{Disk, absolute, read_within};

#[derive(clap::Args)]
pub struct ProgramArgs {
    /// A script (.cs), WGSL (.wgsl, .wesl), assembly (.tgpu), a project (.warpscope.json) or a capture (.wgpuc)
    pub file: PathBuf,
    #[command(flatten)]
    pub launch: LaunchArgs,
}

#[derive(clap::Args, Clone, Default)]
pub struct LaunchArgs {
    /// A JSON file with the program's data, sizes and settings
    #[arg(long, value_name = "L.json")]
    pub launch: Option<PathBuf>,
    /// Set a script's field before it starts
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// Call a script's method after Start()
    #[arg(long, value_name = "METHOD")]
    pub call: Vec<String>,
    #[command(flatten)]
    pub link: LinkArgs,
}

impl ProgramArgs {
    pub fn open(&self, engine: &mut Engine) -> Result<Project, Failure> {
        self.launch.open(engine, &self.file)
    }
}

impl LaunchArgs {
    /// Reads a program with this launch, and refuses it if either is wrong.
    pub fn open(&self, engine: &mut Engine, file: &Path) -> Result<Project, Failure> {
        let project = self.read(engine, file)?;
        engine.open(&project)?;
        Ok(project)
    }

    /// Reads a program with this launch, right or wrong.
    pub fn read(&self, engine: &mut Engine, file: &Path) -> Result<Project, Failure> {
        let has_ending = |wanted| file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(wanted));
        let is_whole = has_ending("json") || has_ending("wgpuc");
        let mut project = if has_ending("wgpuc") {
            let bytes = read_whole(&engine.disk, file)?.into();
            engine.ask(ImportCapture { file: DataFile { name: file.display().to_string(), bytes } })?
        } else if is_whole {
            read_project(&engine.disk, file)?
        } else {
            Project { files: vec![engine.disk.read_text(file, SOURCE_BYTES as u64)?], ..Project::default() }
                .with_launch("")
        };
        let capabilities = project.language().map(LanguageId::capabilities);
        let is_shader = capabilities.is_some_and(|can| can.is_shader);
        if let Some(path) = &self.launch {
            read_launch_file(engine, path, &mut project)?;
            if is_whole {
                // Its include folders are the project's own, and not on disk.
                project.launch.name = paths::name(&paths::normalized(&project.launch.name)).into();
            }
        }

        if !self.link.is_empty() {
            if !is_shader {
                return Err(Failure::because("`-D`, `-I` and `--dialect` are for WGSL"));
            }
            engine.sources = Sources::new(&project);
            self.link.add_to(&mut project)?;
        }
        if is_shader && !is_whole {
            shader::add_needed_files(&engine.disk, &mut project)?;
        } else if !is_whole && capabilities.is_some_and(|can| can.has_several_files) {
            project
                .files
                .extend(warpscope_service::linked_siblings(&project.files[0], &siblings(&engine.disk, file)));
        }

        if self.has_script_arguments() {
            // First alone, so that a mistake in the file is shown in the file.
            engine.open(&project)?;
            if !capabilities.is_some_and(|can| can.has_host_code) {
                return Err(Failure::because(
                    "`--set` and `--call` are for scripts; give this program a `--launch` file",
                ));
            }
            let launch = self.with_script_arguments(Launch::of(&project)?)?;
            project.launch = SourceFile::new("(arguments)", &launch.text());
        }
        if !is_whole && capabilities.is_some_and(|can| can.has_host_code) {
            add_folder(&engine.disk, file, &mut project);
        }
        Ok(project)
    }

    /// For one of many programs, where `-D`, `-I` and `--dialect` are meant for the shaders alone.
    pub fn fitted_to(&self, file: &str) -> Self {
        let is_shader = LanguageId::of(file).is_some_and(|language| language.capabilities().is_shader);
        Self { link: if is_shader { self.link.clone() } else { LinkArgs::default() }, ..self.clone() }
    }

    /// Whether `--set` or `--call` was given.
    pub fn has_script_arguments(&self) -> bool {
        !self.set.is_empty() || !self.call.is_empty()
    }

    fn with_script_arguments(&self, mut launch: Launch) -> Result<Launch, Failure> {
        for setting in &self.set {
            let wrong = || Failure::because(format!("`--set {setting}` needs the form NAME=VALUE"));
            let (name, text) = setting.split_once('=').ok_or_else(wrong)?;
            // What is not JSON is a string, so that `--set name=Ada` needs no quotes.
            let value = serde_json::from_str(text).unwrap_or_else(|_| text.into());
            launch.put(Section::Set, name.trim(), Some(value));
        }
        launch.add_calls(&self.call);
        Ok(launch)
    }
}

fn read_project(disk: &Disk, path: &Path) -> Result<Project, Failure> {
    let shared = link::from_json(&read_whole(disk, path)?);
    Ok(shared.map_err(|refusal| Failure::because(format!("`{}` {refusal}", path.display())))?.project)
}

/// A file that holds a whole project, with its data.
fn read_whole(disk: &Disk, path: &Path) -> Result<Vec<u8>, Finding> {
    disk.read_bytes(path, CAPTURE_FILE_BYTES).map_err(|finding| match finding.kind {
        Kind::Limit => finding.with_help("capture fewer submits, or use less data; this limit is fixed"),
        _ => finding,
    })
}

/// Gives a project its launch file, and the data files which that names, from the same folder.
fn read_launch_file(engine: &mut Engine, path: &Path, project: &mut Project) -> Result<(), Failure> {
    project.launch = engine.disk.read_text(path, DATA_BYTES)?;
    if project.launch.text.trim().is_empty() {
        return Err(Failure::because(format!(
            "the launch file `{}` is empty; write `{{}}` for the defaults",
            path.display()
        )));
    }

    // What is wrong with the launch itself is the engine's to say, with the place.
    let folder = path.with_file_name("");
    let mut seen = BTreeSet::new();
    for FileUse { file: name, span, .. } in files::uses(project) {
        // Many steps may name one file.
        if !seen.insert(name.clone()) {
            continue;
        }
        match engine.disk.read_bytes(&folder.join(&name), DATA_BYTES) {
            Ok(bytes) => {
                project.data.retain(|file| file.name != name);
                project.data.push(DataFile { name, bytes: bytes.into() });
            }
            Err(_) if project.data.iter().any(|file| file.name == name) => {}
            Err(mut finding) => {
                engine.sources = Sources::new(project);
                finding.span = Some(span);
                return Err(finding.into());
            }
        }
    }
    Ok(())
}

/// Lets a script read from its folder. The files that it names join its project, to be shared and watched with it.
fn add_folder(disk: &Disk, script: &Path, project: &mut Project) {
    let folder = paths::parent(&absolute(&script.to_string_lossy()));
    for name in files::paths_in_script(project) {
        if project.data.iter().all(|file| file.name != name)
            && disk.has(&Path::new(&folder).join(&name))
            && let Some(bytes) = read_within(&folder, &name)
        {
            project.data.push(DataFile { name, bytes });
        }
    }
    project.folder = Some(folder);
}

/// What to tell of a project that leaves this machine, if its script reads files.
pub fn note_on_carried_files(project: &Project) -> Option<String> {
    let named = files::paths_in_script(project);
    let carried: Vec<String> = project
        .data
        .iter()
        .filter(|file| named.contains(&file.name))
        .map(|file| format!("`{}`", file.name))
        .collect();
    let which = if carried.is_empty() { "none".into() } else { words::list(&carried) };
    files::reads_files(project).then(|| {
        format!("note: of the files that the script reads, this holds {which}; one whose name it computes is left out")
    })
}

/// Adds the files of values that its launch expects. One that is missing is the engine's to report, or to write.
pub fn add_expected_files(disk: &Disk, project: &mut Project) -> Result<(), Finding> {
    let folder = Path::new(&project.launch.name).with_file_name("");
    for used in case::expected_files(project) {
        let path = folder.join(&used.file);
        if disk.has(&path) {
            let bytes = disk.read_bytes(&path, DATA_BYTES)?.into();
            case::put_data(project, DataFile { name: used.file, bytes });
        }
    }
    Ok(())
}

/// The other files of its language in a file's folder. One that cannot be read is not part of this program.
fn siblings(disk: &Disk, file: &Path) -> Vec<SourceFile> {
    let main = paths::normalized(&file.to_string_lossy());
    let is_sibling = |path: &String| LanguageId::of(path) == LanguageId::of(&main) && *path != main;
    let read =
        |path: String| disk.read_text(&file.with_file_name(paths::name(&path)), SOURCE_BYTES as u64).ok();
    disk.files_in(&paths::parent(&main)).into_iter().filter(is_sibling).filter_map(read).collect()
}

/// The project as others should get it: its files' names say nothing of this machine's folders.
pub fn without_folders(mut project: Project) -> Project {
    if project.language().is_some_and(|language| language.capabilities().is_shader) {
        return shader::with_short_paths(&project);
    }
    for file in &mut project.files {
        file.name = Path::new(&file.name).file_name().unwrap_or_default().to_string_lossy().into();
    }
    project.launch.name = "launch.json".into();
    project.folder = None;
    project
}
