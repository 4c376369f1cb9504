//! Guesses from their names which parameters are the time and the mouse. The first frame is left as it is, so no
//! guess changes what a plain run gives.

use warpscope_base::layout::Type;

use super::{Feed, Input, Place, Planned};

/// In lower case, without underscores. `dt` is not among them, since a simulation chooses its own step.
const NAMES: [(Input, &[&str]); 5] = [
    (Input::Time, &["time", "elapsed", "elapsedtime", "timeelapsed", "totaltime", "globaltime", "seconds"]),
    (Input::Delta, &["deltatime", "timedelta", "frametime"]),
    (Input::Frame, &["frame", "frameindex", "framenumber", "framecount", "framecounter", "frameid"]),
    (Input::Mouse, &["mouse", "mousepos", "mouseposition", "pointer", "cursor"]),
    (Input::Button, &["mousedown", "mouseclick", "mousebutton", "mousepressed"]),
];

pub fn feeds(buffers: &[Planned]) -> Vec<Feed> {
    let mut feeds = Vec::new();
    for planned in buffers.iter().filter(|planned| !planned.is_writable) {
        let name = &planned.info.name;
        let mut guess = |path: String, own_name: &str| {
            if let Some(input) = input_called(own_name)
                && let Ok(place) = Place::of(&path, buffers)
                && input.fits(&place.ty).is_ok()
            {
                feeds.push(Feed { path, input, place, keeps_start: true });
            }
        };
        guess(name.clone(), name);
        if let Type::Struct(structure) = &planned.info.ty {
            for member in &structure.members {
                guess(format!("{name}.{}", member.name), &member.name);
            }
        }
    }
    feeds
}

fn input_called(name: &str) -> Option<Input> {
    let name = name.to_lowercase().replace('_', "");
    // As in `iTime` and `u_time`.
    let bare = name.strip_prefix(['i', 'u']).unwrap_or(&name);
    NAMES.iter().find(|(_, names)| names.contains(&bare)).map(|(input, _)| *input)
}
