use warpscope_base::action::{Action, Frame};
use warpscope_base::layout::Scalar;
use warpscope_base::source::Project;
use warpscope_protocol::panel::{Show, Subject, Survey};
use warpscope_protocol::run::Device;

use super::{act, script};
use crate::support::{DEVICES, ask, run};

fn pixels(subject: Subject) -> Vec<[u8; 4]> {
    ask(Show { subject, canvas: None }).unwrap().pixels.unwrap().rgba.as_chunks().0.into()
}

#[test]
fn both_devices_colour_an_image_and_a_heatmap_alike() {
    let project = script(
        "Image picture = new Image(2, 2); [Heatmap(2)] int[] heat = new int[3];
        [Kernel] void Paint(uint2 p) {
            picture[p] = float4(p.x, p.y * 2.0f - 0.5f, 0.2f, 0);
            if (p.x + p.y < 2) heat[p.y * 2 + p.x] = (int)(p.y * 2 + p.x) * 5 - 5;
        }
        void Start() => Dispatch(Paint, picture.Size);",
    );
    for device in DEVICES {
        run(&project, device);
        let image = pixels(Subject::Texture { path: "picture".into(), level: 0, layer: 0 });
        assert_eq!(image, [[0, 0, 51, 255], [255, 0, 51, 255], [0, 255, 51, 255], [255, 255, 51, 255]]);
        let colors = [10, 20, 30, 99].map(|red| [red, 0, 0, 255]).to_vec();
        let path = "heat".into();
        let range = [-5.0, 5.0];
        assert_eq!(
            pixels(Subject::Heatmap {
                path,
                scalar: Scalar::I32,
                size: [2, 2],
                range,
                colors: colors.clone()
            }),
            colors
        );
    }
}

#[test]
fn frames_copy_no_arrays() {
    let project = script(
        "float3[] at = { float3(0, 0, 0), float3(1, 0, 0) };
        [Kernel] void Move(uint i) => at[i].y += DeltaTime;
        [Draw] void Show(uint i) => Draw.Sphere(at[i], 0.5f);
        void Update() { Dispatch(Move, 2); Render(Show, 2); }",
    );
    let frame = Action::Frame(Frame { ticks: Frame::TICKS_PER_SECOND / 2, ..Frame::default() });
    for device in DEVICES {
        run(&project, device);
        let (first, later) = (act([frame.clone()]).stats, act(vec![frame.clone(); 19]).stats);
        assert_eq!((first.uploads, later.uploads, later.downloads, later.dispatches), (1, 1, 0, 40));
        assert_eq!(ask(Survey(true)).unwrap().ball.unwrap().0, [0.5, 10.0, 0.0]);
    }
}

#[test]
fn the_examples_play_without_copying_arrays() {
    for name in ["mandelbrot", "n-body", "heat-diffusion", "game-of-life", "ray-tracer"] {
        let path = format!("{}/../../shaders/examples/script/{name}.cs", env!("CARGO_MANIFEST_DIR"));
        let started =
            run(&Project::single("a.cs", &std::fs::read_to_string(path).unwrap()), Device::Gpu).stats;
        let mut frame = Frame::default();
        frame.mouse.wheel = 1.0;
        let played = act([frame; 3].map(Action::Frame)).stats;
        assert!(played.dispatches >= started.dispatches + 3, "{name}");
        assert_eq!((played.uploads, played.downloads), (started.uploads, started.downloads), "{name}");
    }
}
