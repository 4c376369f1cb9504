//! The pointer over a picture, and what a program that plays is told of it.

use warpscope_base::action::Mouse;
use wasm_bindgen::JsCast;
use web_sys::{Element, MouseEvent, PointerEvent, WheelEvent};

use crate::run;

/// Bits of an event's `buttons`.
pub const LEFT_BUTTON: u16 = 1;
const RIGHT_BUTTON: u16 = 2;

fn listening_element(event: &MouseEvent) -> Option<Element> {
    event.current_target().map(JsCast::unchecked_into)
}

/// Where the pointer is in the element that listens, as fractions of its width and height.
pub fn fractions(event: &MouseEvent) -> [f64; 2] {
    let Some(element) = listening_element(event) else { return [0.0; 2] };
    let area = element.get_bounding_client_rect();
    [
        (f64::from(event.client_x()) - area.left()) / area.width(),
        (f64::from(event.client_y()) - area.top()) / area.height(),
    ]
}

/// Keeps the pointer's events coming while it drags outside the element.
pub fn capture(event: &PointerEvent) {
    if let Some(element) = listening_element(event) {
        _ = element.set_pointer_capture(event.pointer_id());
    }
}

/// Notches of the wheel, upward. One is about 100 pixels, or 3 lines.
pub fn notches(event: &WheelEvent) -> f32 {
    let per_notch = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 100.0 } else { 3.0 };
    -event.delta_y() as f32 / per_notch
}

/// Tells the program where the pointer is, in a picture of this many pixels, and which buttons are down.
pub fn report(event: &MouseEvent, size: [u32; 2]) {
    let fractions = fractions(event);
    let position = [0, 1].map(|axis| (fractions[axis] * f64::from(size[axis])) as f32);
    // Coming in from outside is no movement.
    let has_moved = event.type_() == "pointermove";
    move_mouse(|mouse| {
        if has_moved {
            mouse.delta = [0, 1].map(|axis| mouse.delta[axis] + position[axis] - mouse.position[axis]);
        }
        mouse.position = position;
        mouse.down = event.buttons() & LEFT_BUTTON != 0;
        mouse.right_down = event.buttons() & RIGHT_BUTTON != 0;
    });
}

pub fn report_wheel(event: &WheelEvent) {
    move_mouse(|mouse| mouse.wheel += notches(event));
}

fn move_mouse(change: impl FnOnce(&mut Mouse)) {
    run::intend(|controller| controller.move_mouse(change));
}
