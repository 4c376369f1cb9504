//! Writes an updated case, and its files of expected values.

use std::path::{Path, PathBuf};

use warpscope_base::source::Project;
use warpscope_launch::case;
use warpscope_protocol::Failure;
use warpscope_protocol::testing::TestReport;
use warpscope_system::files;

use crate::result;

/// `project` is the one that ran.
pub fn write(case_path: &str, project: &Project, report: &TestReport) -> Result<(), Failure> {
    let Some(update) = &report.update else { return Ok(()) };
    let case_path = Path::new(case_path);
    let path_of = |name: &str| case_path.with_file_name("").join(name);
    let named_before = case::expected_files(project);
    for file in &update.files {
        let is_new = named_before.iter().all(|named| named.file != file.name);
        if is_new && files::exists(&path_of(&file.name)) {
            let message = format!("cannot record the values in `{}`: another file has that name", file.name);
            return Err(Failure::because(message));
        }
    }

    let sources: Vec<PathBuf> = project.files.iter().map(|file| PathBuf::from(&file.name)).collect();
    for file in &update.files {
        result::save(&path_of(&file.name), &sources, &file.bytes[..])?;
    }
    if update.launch != project.launch.text {
        result::save(case_path, &sources, &update.launch)?;
    }
    Ok(())
}
