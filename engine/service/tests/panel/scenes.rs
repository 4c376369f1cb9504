//! What `Draw` and `Camera` show, on both devices.

use expect_test::expect;
use warpscope_base::source::{FileId, Project};
use warpscope_charts::scene::Camera;
use warpscope_protocol::Failure;
use warpscope_protocol::ide::{Complete, Cursor, Hover};
use warpscope_protocol::panel::{SceneView, Show, Shown, ShownScene, Subject, Survey};
use warpscope_protocol::run::{Analyze, Device};

use super::script;
use crate::support::{DEVICES, act, ask, complaints, floats, frames, run};

const SIZE: [u32; 2] = [200, 160];
const FRONT: Camera = Camera { target: [0.0; 3], yaw: 0.0, pitch: 0.0, distance: 10.0, focal_length: 2.6 };

struct Picture {
    pixels: Vec<[u8; 4]>,
    scene: ShownScene,
}

fn try_look(view: SceneView) -> Result<Picture, Failure> {
    let subject = Subject::Scene { view, size: SIZE, pixel_ratio: 1.0 };
    let Shown { pixels, scene } = ask(Show { subject, canvas: None })?;
    Ok(Picture { pixels: pixels.unwrap().rgba.as_chunks().0.into(), scene: scene.unwrap() })
}

fn look_from(camera: Camera) -> Picture {
    try_look(SceneView { camera: Some(camera), ..SceneView::default() }).unwrap()
}

impl Picture {
    fn at(&self, point: [f32; 3]) -> [u8; 3] {
        let [x, y] = self.scene.camera.lens(SIZE, 1.0).pixel_of(point).unwrap();
        let [red, green, blue, _] = self.pixels[y as usize * SIZE[0] as usize + x as usize];
        [red, green, blue]
    }

    /// The channels that are lit there, such as "rb".
    fn hue(&self, point: [f32; 3]) -> String {
        "rgb".chars().zip(self.at(point)).filter(|(_, level)| *level > 60).map(|(name, _)| name).collect()
    }
}

/// The simulator's picture and the GPU's, which may differ only along edges.
fn on_both(project: &Project, camera: Camera) -> [Picture; 2] {
    let pictures = DEVICES.map(|device| {
        run(project, device);
        look_from(camera)
    });
    let differs = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 8);
    let differing = pictures[0].pixels.iter().zip(&pictures[1].pixels).filter(differs).count();
    assert!(differing < 160, "{differing} pixels differ between the devices");
    pictures
}

#[test]
fn each_shape_is_where_the_camera_puts_it() {
    let project = script(
        "[Draw] void Show(uint i) {
            Draw.Sphere(float3(0, 0, 0), 1, float3(1, 0, 0));
            Draw.Sphere(float3(0.9f, 0, -2), 1, float3(0, 0, 1));
            Draw.Point(float3(-2, 2, 0), float3(0, 1, 0), 6);
            Draw.Line(float3(-3, -2, 0), float3(-1, -2, 0), float3(1, 1, 0), 4);
            Draw.Arrow(float3(-3, 0, 0), float3(-1.5f, 0, 0), float3(0, 1, 1));
            Draw.Quad(float3(1, 2, 0), float3(3, 2, 0), float3(3, 3, 0), float3(1, 3, 0), float3(1, 0, 1));
            Draw.Box(float3(3, 0, 0), 1, float3(0, 1, 0));
            Draw.WireBox(float3(-4, 2, 0), float3(1, 2, 0), float3(0, 0, 1));
            // These two pass through each other, and the third through the camera's own plane.
            Draw.Triangle(float3(0, -3, -1), float3(4, -3, 1), float3(2, -1, 0), float3(1, 0, 0));
            Draw.Triangle(float3(0, -3, 1), float3(4, -3, -1), float3(2, -1, 0), float3(0, 0, 1));
            Draw.Triangle(float3(-1, 3.5f, 0), float3(1, 3.5f, 0), float3(0, 3.5f, 30));
        }
        void Start() => Render(Show, 1);",
    );
    for picture in on_both(&project, FRONT) {
        for (point, hue) in [
            ([0.7, 0.0, 0.0], "r"),
            ([1.6, 0.0, -2.0], "b"),
            ([-2.0, 2.0, 0.0], "g"),
            ([-2.0, -2.0, 0.0], "rg"),
            ([-1.85, 0.1, 0.0], "gb"),
            ([1.2, 2.8, 0.0], "rb"),
            ([2.8, 2.2, 0.0], "rb"),
            ([0.85, -0.85, 0.0], ""),
            ([3.4, 0.4, 0.5], "g"),
            ([3.6, 0.6, 0.5], ""),
            ([-4.5, 2.0, 0.0], "b"),
            ([-4.0, 2.0, 0.0], ""),
            ([1.5, -2.5, 0.25], "b"),
            ([2.5, -2.5, 0.25], "r"),
            ([0.0, 3.5, 0.5], "rgb"),
        ] {
            assert_eq!(picture.hue(point), hue, "{point:?} is {:?}", picture.at(point));
        }
    }
}

#[test]
fn a_translucent_face_hides_nothing_that_is_drawn_after_it() {
    let project = script(
        "[Draw] void Glass(uint i) => Draw.Triangle(float3(-3, -3, 2), float3(3, -3, 2), float3(0, 3, 2), float4(0, 0, 1, 0.5f));
        [Draw] void Ball(uint i) => Draw.Sphere(float3(0), 1, float3(1, 0, 0));
        void Start() { Render(Glass, 1); Render(Ball, 1); }",
    );
    for picture in on_both(&project, FRONT) {
        assert_eq!([0.0, 1.5].map(|x| picture.hue([x, -0.1, 0.0])), ["rb", "b"]);
    }
}

#[test]
fn a_mesh_blends_its_normals_and_its_colours() {
    let project = script(
        "float3[] low = { float3(-3, -3, 0), float3(3, -3, 0), float3(3, -1, 0), float3(-3, -1, 0) };
        float3[] high = { float3(-3, 1, 0), float3(3, 1, 0), float3(3, 3, 0), float3(-3, 3, 0) };
        float3[] normals = { float3(-0.42f, 0.64f, 0.64f), float3(0, 5, -5), float3(0, 5, -5), float3(-0.42f, 0.64f, 0.64f) };
        float4[] colors = { float4(1, 0, 0, 1), float4(0, 0, 1, 1), float4(0, 0, 1, 1), float4(1, 0, 0, 1) };
        void Start() {
            Draw.Mesh(low, new int[] { 0, 1, 2, 0, 2, 3 }, normals);
            Draw.Mesh(high, new uint[] { 0, 1, 2, 0, 2, 3 }, colors);
        }",
    );
    for picture in on_both(&project, FRONT) {
        // The left edge faces the lamp, and the right edge has only the ambient light.
        let [lit, middle, dark] = [-2.9, 0.0, 2.9].map(|x| picture.at([x, -2.0, 0.0])[0]);
        assert!(
            lit > 250 && (200..230).contains(&middle) && (114..125).contains(&dark),
            "{lit} {middle} {dark}"
        );
        assert_eq!([-2.9, 0.0, 2.9].map(|x| picture.hue([x, 2.0, 0.0])), ["r", "rb", "b"]);
    }
}

#[test]
fn an_isosurface_of_distances_is_a_sphere() {
    let project = script(
        "float[,,] distances = new float[12, 14, 16];
        [Kernel] void Fill(uint3 p) => distances[p.x, p.y, p.z] = length((float3)p / float3(11, 13, 15) * 6 - 3);
        void Start() {
            Dispatch(Fill, uint3(12, 14, 16));
            Draw.Isosurface(distances, 2, float3(1, 0, 0), float3(1, 0, 0), float3(6));
        }",
    );
    for picture in on_both(&project, FRONT) {
        assert_eq!([2.9, 3.2, -0.9, -1.2].map(|x| picture.hue([x, 0.0, 0.0])), ["r", "", "r", ""]);
    }
    let ([x, y, z], reach) = ask(Survey(true)).unwrap().ball.unwrap();
    assert!((x - 1.0).hypot(y).hypot(z) < 0.02 && (reach / 1.1 - 2.0).abs() < 0.04, "{x} {y} {z} {reach}");
}

#[test]
fn a_volume_dims_by_beers_law_as_far_as_the_nearest_shape() {
    let project = script(
        "float4[,,] fog = new float4[3, 4, 5];
        float[,,] ramp = new float[2, 2, 2];
        [Kernel] void Fill(uint3 p) => fog[p.x, p.y, p.z] = float4(1, 0, 0, 2);
        [Draw] void Wall(uint i) => Draw.Quad(float3(0.2f, -1, 1), float3(1, -1, 1), float3(1, 1, 1), float3(0.2f, 1, 1), float3(0));
        void Start() {
            Dispatch(Fill, uint3(3, 4, 5));
            Draw.Volume(fog, 0, 2, 1, float3(0), float3(4));
            Render(Wall, 1);
            for (int i = 0; i < 4; i++) ramp[i / 2, 1, i % 2] = 2;
            Draw.Volume(ramp, 0, 1, 500, float3(-4, 0, 0), float3(1, 4, 0.1f));
        }",
    );
    for picture in on_both(&project, FRONT) {
        // Through all of it over the background's 11, and through a quarter of it over black.
        let expected = [255.0 - 244.0 * (-1f32).exp(), 255.0 * (1.0 - (-0.25f32).exp())];
        let seen = [[-0.1, 0.0, 0.0], [0.4, 0.0, 1.0]].map(|point| f32::from(picture.at(point)[0]));
        assert!(seen.iter().zip(expected).all(|(seen, expected)| (seen - expected).abs() < 2.0), "{seen:?}");
        let [.., hottest] = warpscope_charts::color::GRADIENT;
        let top = picture.at([-4.0, 1.95, 0.0]);
        assert!(top.iter().zip(hottest).all(|(seen, color)| seen.abs_diff(color) < 4), "{top:?}");
        assert_eq!(picture.hue([0.0, 3.0, 0.0]), "");
    }
}

#[test]
fn labels_hold_their_numbers_and_are_limited() {
    let project = script(
        r#"enum Phase { Solid, Liquid }
        [Draw] void Show(uint i) {
            Draw.Text(float3(0, i, i), $"σ{i} = {i * 1.25f,5:F2} <{(Phase)i}> {int2(-1, 2)}", float3(1, 0, 0));
            Draw.Text(float3(0, 0, 20), "behind");
        }
        [Draw] void Flood(uint i) => Draw.Text(float3(0), i);
        void Start() => Render(Show, 2);
        void Update() => Render(Flood, 1200);"#,
    );
    for device in DEVICES {
        run(&project, device);
        let labels = look_from(FRONT).scene.labels;
        let texts: Vec<&str> = labels.iter().map(|label| label.text.as_str()).collect();
        assert_eq!(texts, ["σ0 =  0.00 <Solid> (-1, 2)", "σ1 =  1.25 <Liquid> (-1, 2)"]);
        assert_eq!((labels[0].at, labels[0].color), ([0.5, 0.5], [255, 0, 0, 255]));

        act(frames(1));
        let scene = look_from(FRONT).scene;
        assert_eq!((scene.labels.len(), scene.labels_left_out), (1000, 200));
    }
}

#[test]
fn the_scripts_camera_decides_until_the_viewer_steers() {
    let project = script(
        "[Draw] void Show(uint i) => Draw.Sphere(float3(5, 0, 0), 1, float3(1, 0, 0));
        [Kernel] void Arrive(uint i) => Camera.Position = float3(5, 0, 0);
        void Start() { Camera.Position = float3(5, 4, 0); Camera.LookAt(float3(5, 0, 0)); Camera.FieldOfView = 90; Render(Show, 1); }
        void Update() => Dispatch(Arrive, 1);",
    );
    for device in DEVICES {
        run(&project, device);
        let Picture { pixels, scene } = look_from(FRONT);
        // From 4 away, a radius of 1 spans the tangent of asin(1/4), of the 80 pixels that 45 degrees do.
        let red = pixels[80 * 200..][..200].iter().filter(|pixel| pixel[0] > 40).count();
        assert!(scene.has_script_camera && (41..=43).contains(&red), "{red}");
        let steered = SceneView { camera: Some(FRONT), is_steered: true, has_axes: false };
        assert_eq!(try_look(steered).unwrap().scene.camera, FRONT);

        act(frames(1));
        let failure = try_look(SceneView::default()).err().unwrap();
        assert!(failure.summary().starts_with("the camera has no direction"), "{failure:?}");
    }
}

#[test]
fn an_image_is_sampled_between_its_pixels() {
    let project = script(
        "Image image = new Image(2, 2);
        float[] seen = new float[10];
        void Look(uint first) {
            seen[first] = image.Sample(float2(0.25f, 0.75f)).x;
            seen[first + 1] = image.Sample(float2(0.5f, 0.375f)).x;
            seen[first + 2] = image.Sample(float2(7, -3)).x;
            seen[first + 3] = image.Sample(float2(1, 0.25f), true).x;
            seen[first + 4] = image.Sample(float2(-0.25f, 1.75f), repeat: true).x;
        }
        [Kernel] void OnGpu(uint i) => Look(5);
        void Start() {
            for (int i = 0; i < 4; i++) image[i % 2, i / 2] = float4(i * 8);
            Look(0);
            Dispatch(OnGpu, 1);
        }",
    );
    for device in DEVICES {
        run(&project, device);
        assert_eq!(floats("seen"), [16.0, 8.0, 8.0, 4.0, 24.0].repeat(2));
    }
}

#[test]
fn a_scripts_own_names_come_first() {
    let project = Project::single(
        "a.cs",
        "static class Camera { public static float3 Position, Target; public static float FieldOfView = 1; }
        static class Keyboard { public static int IsDown(int key) => key; }
        struct Key { public int code; }
        static class Extras {
            public static float4 Sample(this Image image, float2 uv) => float4(2);
            public static float Box(this float3 center, float3 size, float4 color) => 4;
            public static float Volume(this float[,,] values) => 5;
        }
        class A : Script {
            Image image = new Image(1, 1);
            [Draw] void Show(uint i) => Draw.Box(float3(0), float3(1), float4(1));
            void Start() {
                Print(Camera.FieldOfView, image.Sample(float2(0)).x, Keyboard.IsDown(new Key { code = 3 }.code),
                    float3(0).Box(float3(1), float4(1)), new float[1, 1, 1].Volume(), image.Sample(float2(0), true).x);
                Render(Show, 1);
            }
        }",
    );
    assert_eq!(run(&project, Device::Simulator).log, ["1 2 3 4 5 0"]);
    assert_eq!(ask(Survey(false)).unwrap().drawn, 6);
    assert!(!look_from(FRONT).scene.has_script_camera);
    assert_eq!(ask(Analyze(project)).unwrap().kernels, ["Show"]);
}

#[test]
fn the_editor_offers_and_explains_the_names() {
    let at = |statement: &str| {
        let Project { mut files, launch, .. } =
            script(&format!("Image image; void Update() {{ {statement} }}"));
        let offset = files[0].text.find('‸').unwrap();
        files[0].text.remove(offset);
        Cursor { files, launch, file: FileId::MAIN, offset: offset as u32 }
    };
    for (statement, wanted) in [
        ("Draw.‸", "Isosurface"),
        ("Cam‸", "Camera"),
        ("Camera.‸", "LookAt"),
        ("Keyboard.‸", "WasPressed"),
        ("Keyboard.IsDown(Key.‸);", "Left"),
        ("image.‸", "Sample"),
    ] {
        assert!(
            ask(Complete(at(statement))).unwrap().iter().any(|offer| offer.label == wanted),
            "{statement}"
        );
    }
    for (statement, wanted) in [
        ("Draw.Vol‸ume(new float[2, 2, 2]);", "A cloud"),
        ("Print(image.Sam‸ple(float2(0)));", "four nearest pixels"),
        ("Print(Keyboard.Is‸Down(Key.A));", "bool IsDown(Key key)"),
        ("Camera.Posi‸tion = float3(1);", "Where the eye is"),
    ] {
        let hover = ask(Hover(at(statement))).unwrap().unwrap();
        assert!(hover.contains(wanted) && !hover.contains("_BuiltIn"), "{hover}");
    }
}

#[test]
fn mistakes_are_told_with_their_cause() {
    let told = |members: &str| {
        complaints(&script(&format!("float[,,] g = new float[1, 4, 4];\n{members}")), Device::Simulator)
    };
    let all = [
        "void Start() => Draw.Mesh(new float3[3], new int[4]);",
        "void Start() => Draw.Mesh(new float3[3], new int[3], new float3[2]);",
        "void Start() => Draw.Mesh(new float3[3], new int[] { 0, 1, 3 });",
        "void Start() => Draw.Mesh(new float3[3], new string[3]);",
        "void Start() => Draw.Isosurface(g, 1);",
        "void Start() => Draw.Volume(new float[8]);",
        "void Start() => Draw.Volume(new int[2, 2, 2]);",
        "void Start() => Draw.Box(float3(0), 1);",
        "[Draw] void Show(uint i) => Draw.Volume(g); void Start() => Render(Show, 1);",
        "[Draw] void Show(uint i) => Draw.Text(float3(0), $\"{float4x4.identity}\"); void Start() => Render(Show, 1);",
        "void Update() => Print(Keyboard.IsDown(\"A\"));",
    ];
    expect![[r#"
        :1:1: assertion: an assertion failed: a mesh has three indices for each triangle, and this one has 4
        :1:1: assertion: an assertion failed: a mesh has 3 vertices and 2 normals
        :1:1: out-of-bounds: thread 0 reads index 3 of `vertices`, which has 3 elements; the value reaches an output
          keep the index below 3: compare with `<`, not `<=`, before the access; if the index is right, the buffer is too short
        a.cs:2:17: compile-error: `Mesh` cannot take these arguments
          it is `void Mesh(float3[] vertices, int[] triangles, float3[] normals = flat, float4 color = white)`
        :1:1: assertion: an assertion failed: an isosurface needs 2 values or more on each side, and these are (1, 4, 4)
        a.cs:2:17: compile-error: `Volume` cannot take these arguments
          it is `void Volume(float[,,] values, float low = 0, float high = 1, float opacity = 8, float3 center = auto, float3 size = auto)`
        a.cs:2:17: compile-error: `Draw` works only in a `[Draw]` method; this is reached from the CPU method `Start` → `_Box.Box` → `_Box.OppositeFaces`
          show it with `Render(Method, count)`
        a.cs:2:29: compile-error: the GPU cannot use `Render`; this is reached from the `[Draw]` method `Show` → `_Volumes.Volume` → `_Volumes.Volume`
          call it from `Start` or `Update`
        a.cs:2:29: limit: this label holds 16 numbers; the limit is 10
          draw it as two labels
        a.cs:2:24: compile-error: `IsDown` cannot take these arguments
          it is `bool IsDown(Key key)`
    "#]].assert_eq(&all.map(told).concat());
}

#[test]
fn a_scene_says_how_many_shapes_had_no_room() {
    let project = script(
        "[Draw] void Show(uint i) { for (int k = 0; k < 70000; k++) Draw.Point(float3(k, 0, 0)); }
        void Start() => Render(Show, 1);",
    );
    run(&project, Device::Simulator);
    let survey = ask(Survey(false)).unwrap();
    assert_eq!((survey.drawn, survey.dropped), (65_536, 4464));
}

#[test]
fn shapes_that_are_no_numbers_or_vast_are_painted_without_harm() {
    let project = script(
        "float[] odd = { float.NaN, float.PositiveInfinity, -3e38f, 1e20f, 0, -1, 10 };
        float[,,] grid = new float[2, 2, 2];
        [Draw] void Show(uint i) {
            float a = odd[i % 7], b = odd[i / 7];
            Draw.Point(float3(a, 0, 0), float3(1), b);
            Draw.Sphere(float3(0, 0, a), b);
            Draw.Line(float3(a, b, 0), float3(0, 1, a), float3(1), b);
            Draw.Arrow(float3(a, 0, b), float3(0));
            Draw.Triangle(float3(a, 0, b), float3(1, b, 0), float3(0, 1, a), float3(a), float3(b), float3(0));
            Draw.Text(float3(a, b, 0), a);
        }
        void Start() {
            Render(Show, 49);
            foreach (float a in odd) Draw.Volume(grid, -2, 1, a, float3(a, 0, 0), float3(1, a, 1));
        }",
    );
    run(&project, Device::Simulator);
    assert_eq!(look_from(FRONT).pixels.len(), 200 * 160);
    assert_eq!(
        try_look(SceneView { has_axes: true, ..SceneView::default() }).unwrap().pixels.len(),
        200 * 160
    );
}
