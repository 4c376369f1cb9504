//! Which of many files a program needs.

use warpscope_wgsl_link::{Listed, needed_files, needed_files_and_folders};

use crate::project;

const FILES: &str = "--- app/main.wgsl
    #ifdef A
    #include \"a.tmpl\"
    #else
    #import config
    #endif
    @if(b) import package::maths;
    const c = maths::deep::C + noise::value::V;
    --- app/a.tmpl
    #import engine::light::shade
    --- app/maths/deep.wesl
    --- app/unused.wgsl
    --- app/shared/config.wgsl
    --- elsewhere/config.wgsl
    --- crates/noise/src/value.wesl
    --- x/y.wgsl
    #define_import_path engine::light";

#[test]
fn files_behind_any_condition_are_needed() {
    let project = project(FILES, "");
    let mut needed =
        needed_files(&Listed::new(&project.files), &["./app/main.wgsl".into()], &["elsewhere".into()]);
    needed.files[1..].sort();
    assert_eq!(
        needed.files,
        ["app/main.wgsl", "app/a.tmpl", "app/maths/deep.wesl", "elsewhere/config.wgsl", "x/y.wgsl"]
    );
}

#[test]
fn the_nearest_folders_that_hold_the_rest_are_found() {
    let project = project(FILES, "");
    let needed = needed_files_and_folders(&Listed::new(&project.files), &["app/main.wgsl".into()], &[]);
    assert_eq!(needed.include, ["app/shared", "crates"]);
    assert_eq!(needed.files.len(), 6);
}
