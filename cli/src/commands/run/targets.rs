//! What `--save` asks for, and all that can be found wrong with it before the run.

use std::path::{Path, PathBuf};

use warpscope_base::source::Project;
use warpscope_base::words::suggest;
use warpscope_data::SaveFormat;
use warpscope_local::Engine;
use warpscope_local::disk::absolute;
use warpscope_local::input::ProgramArgs;
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Ending, Run};
use warpscope_system::files;

use super::pictures::{SCENE, is_script};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Still(SaveFormat),
    Gif,
}

#[derive(Clone)]
pub struct Target {
    pub name: String,
    pub file: PathBuf,
    pub format: Format,
}

impl Target {
    pub fn parse(argument: &str) -> Result<Self, String> {
        let parts =
            argument.split_once('=').filter(|(name, file)| !name.trim().is_empty() && !file.is_empty());
        let (name, file) = parts.ok_or("it needs the form NAME=FILE, such as result=result.npy")?;
        let ending = file.rsplit_once('.').map_or("", |(_, ending)| ending);
        let format = match SaveFormat::of(ending) {
            Ok(format) => Format::Still(format),
            Err(_) if ending.eq_ignore_ascii_case("gif") => Format::Gif,
            Err(_) => return Err("the file's name must end in .npy, .csv, .bin, .png or .gif".into()),
        };
        Ok(Self { name: name.trim().into(), file: file.into(), format })
    }

    pub fn refusal(&self, cause: &str) -> Failure {
        Failure::because(format!("cannot save `{}` as `{}`: {cause}", self.name, self.file.display()))
    }
}

pub fn check_files(
    targets: &[Target],
    report: Option<&Path>,
    program: &ProgramArgs,
    project: &Project,
) -> Result<(), Failure> {
    let inputs: Vec<PathBuf> =
        inputs(program, project).iter().filter_map(|path| files::canonical(path).ok()).collect();
    if let Some(file) = report
        && let Some(cause) = obstacle(file, &inputs)
    {
        return Err(Failure::because(format!("cannot save the report as `{}`: {cause}", file.display())));
    }
    let mut taken = Vec::new();
    for target in targets {
        if let Some(cause) = obstacle(&target.file, &inputs) {
            return Err(target.refusal(cause));
        }
        let path = PathBuf::from(absolute(&target.file.to_string_lossy()));
        if taken.contains(&path) {
            return Err(target.refusal("another `--save` writes that file"));
        }
        taken.push(path);
    }
    Ok(())
}

/// Why a file cannot be written.
fn obstacle(file: &Path, inputs: &[PathBuf]) -> Option<&'static str> {
    if files::canonical(file).is_ok_and(|existing| inputs.contains(&existing)) {
        Some("the program reads that file")
    } else if files::is_folder(file) {
        Some("that is a folder")
    } else if !files::is_folder(&file.with_file_name(".")) {
        Some("its folder does not exist")
    } else {
        None
    }
}

fn inputs(program: &ProgramArgs, project: &Project) -> Vec<PathBuf> {
    let mut inputs = vec![program.file.clone()];
    inputs.extend(project.files.iter().map(|file| PathBuf::from(&file.name)));
    if let Some(folder) = &project.folder {
        inputs.extend(project.data.iter().map(|file| Path::new(folder).join(&file.name)));
    }
    if let Some(launch) = &program.launch.launch {
        let folder = launch.parent().unwrap_or(Path::new(""));
        inputs.extend(project.data.iter().map(|file| folder.join(&file.name)));
        inputs.push(launch.clone());
    }
    inputs
}

/// A run of one step has made its buffers, and so tells their names before a long run is spent on a slip. Gives
/// whether the name `scene` is a script's scene.
pub fn check_names(engine: &mut Engine, targets: &[Target], project: &Project) -> Result<bool, Failure> {
    let trial = engine.ask(Run { recording: project.clone().into(), max_steps: Some(1), ..Run::default() });
    // What only the GPU can run is judged afterwards.
    let Some(report) =
        trial.ok().filter(|report| report.stats.steps > 0 || report.ending == Ending::Finished)
    else {
        return Ok(is_script(project));
    };

    let mut names: Vec<&str> = report.outputs.iter().map(|output| output.name.as_str()).collect();
    let has_scene = is_script(project) && !names.contains(&SCENE);
    names.extend(has_scene.then_some(SCENE));
    for target in targets {
        if !names.contains(&target.name.as_str()) {
            let advice = suggest(&target.name, names);
            return Err(
                target.refusal(&format!("the program has no such buffer, field or picture; {advice}"))
            );
        }
        if has_scene
            && target.name == SCENE
            && !matches!(target.format, Format::Gif | Format::Still(SaveFormat::Png))
        {
            return Err(target.refusal("a scene is a picture, so use .png or .gif"));
        }
    }
    Ok(has_scene)
}
