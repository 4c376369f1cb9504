use warpscope_base::action::{Action, Frame};
use warpscope_base::layout::Scalar;
use warpscope_base::source::Project;
use warpscope_protocol::panel::{Camera, Shape, Show, Shown, Subject, Survey};
use warpscope_protocol::run::Device;

use super::{act, script};
use crate::support::{DEVICES, ask, run};

fn pixels(subject: Subject) -> Vec<[u8; 4]> {
    let Shown::Pixels { rgba, .. } = ask(Show { subject, canvas: None }).unwrap() else {
        panic!("no pixels")
    };
    rgba.as_chunks().0.into()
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
fn the_gpu_draws_each_shape_where_the_camera_puts_it() {
    let project = script(
        "[Draw] void Show(uint i) {
            Draw.Sphere(float3(0, 0, 0), 1, float3(1, 0, 0));
            Draw.Sphere(float3(0.9f, 0, -2), 1, float3(0, 0, 1));
            Draw.Point(float3(-2, 2, 0), float3(0, 1, 0), 6);
            Draw.Line(float3(-3, -2, 0), float3(-1, -2, 0), float3(1, 1, 0), 4);
            Draw.Arrow(float3(-3, 0, 0), float3(-1.5f, 0, 0), float3(0, 1, 1));
            Draw.Quad(float3(1, 2, 0), float3(3, 2, 0), float3(3, 3, 0), float3(1, 3, 0), float3(1, 0, 1));
        }
        void Start() => Render(Show, 1);",
    );
    run(&project, Device::Gpu);
    let camera = Camera { target: [0.0; 3], yaw: 0.0, pitch: 0.0, distance: 10.0 };
    let picture = pixels(Subject::Scene { camera, size: [200, 160], pixel_ratio: 1.0, guides: Vec::new() });
    for (point, expected) in [
        ([0.7, 0.0, 0.0], [true, false, false]),
        ([1.6, 0.0, -2.0], [false, false, true]),
        ([-2.0, 2.0, 0.0], [false, true, false]),
        ([-2.0, -2.0, 0.0], [true, true, false]),
        ([-1.85, 0.1, 0.0], [false, true, true]),
        ([1.2, 2.8, 0.0], [true, false, true]),
        ([2.8, 2.2, 0.0], [true, false, true]),
        ([0.85, -0.85, 0.0], [false; 3]),
    ] {
        let ([x, y], _) = camera.projection([200.0, 160.0])(point).unwrap();
        let [red, green, blue, _] = picture[y as usize * 200 + x as usize];
        assert_eq!(
            [red, green, blue].map(|channel| channel > 60),
            expected,
            "{point:?} is {red}, {green}, {blue}"
        );
    }

    run(&project, Device::Simulator);
    let subject = Subject::Scene { camera, size: [200, 160], pixel_ratio: 1.0, guides: Vec::new() };
    let Shown::Shapes(words) = ask(Show { subject, canvas: None }).unwrap() else { panic!("no shapes") };
    assert_eq!(
        Shape::read_all(&words.0).map(|shape| shape.kind as u32).collect::<Vec<_>>(),
        [1, 1, 0, 2, 3, 4]
    );
}

#[test]
fn a_scene_says_how_many_shapes_had_no_room() {
    let project = script(
        "[Draw] void Show(uint i) { for (int k = 0; k < 70000; k++) Draw.Point(float3(k, 0, 0)); }
        void Start() => Render(Show, 1);",
    );
    run(&project, Device::Simulator);
    let survey = ask(Survey(false)).unwrap();
    assert_eq!((survey.drawn, survey.dropped), (50_000, 20_000));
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
