//! `run --save` and `run --report`.

use serde_json::json;

use crate::Files;

const RAMP: &str = "@group(0) @binding(0) var<storage, read_write> ramp: array<f32, 4>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { ramp[i] += f32(i) / 2.0; }
";
const FADE: &str = "public class Fade : Script {
    public Image picture = new Image(3, 2);
    float level;
    [Kernel(1, 1)] void Paint(uint2 at) { picture[at] = new float4(level, at.x / 2f, at.y, 1); }
    void Update() { level += 0.25f; Dispatch(Paint, 3, 2); }
}";

#[test]
fn a_buffer_is_saved_in_each_format_and_reads_back() {
    let files = Files::new(&[("ramp.wgsl", RAMP)]);
    assert_eq!(files.run("run ramp.wgsl --save ramp=r.npy --save ramp=r.csv --save ramp=r.bin").status, 0);
    let bytes: Vec<u8> = [0.0f32, 0.5, 1.0, 1.5].into_iter().flat_map(f32::to_le_bytes).collect();
    assert_eq!(files.bytes("r.bin"), bytes);
    assert!(files.bytes("r.npy").starts_with(b"\x93NUMPY") && files.bytes("r.npy").ends_with(&bytes));

    for name in ["r.npy", "r.csv", "r.bin"] {
        files.write("again.json", json!({ "buffers": { "ramp": { "file": name } } }).to_string());
        let twice = files.run("run ramp.wgsl --launch again.json --json").json();
        assert_eq!(twice["buffers"]["ramp"], json!([0.0, 1.0, 2.0, 3.0]), "{name}");
    }
}

#[test]
fn a_picture_is_saved_as_it_ends_and_as_a_film_of_its_frames() {
    let files = Files::new(&[("Fade.cs", FADE)]);
    let answer = files.run("run Fade.cs --frames 4 --save picture=last.png --save picture=all.gif");
    assert_eq!(answer.status, 0, "{}", answer.err);

    let mut png = png::Decoder::new(std::io::Cursor::new(files.bytes("last.png"))).read_info().unwrap();
    let mut pixels = vec![0; png.output_buffer_size().unwrap()];
    let picture = png.next_frame(&mut pixels).unwrap();
    assert_eq!((picture.width, picture.height), (3, 2));
    assert_eq!((&pixels[..4], &pixels[20..]), (&[255, 0, 0, 255][..], &[255; 4][..]));

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let film = options.read_info(std::io::Cursor::new(files.bytes("all.gif"))).unwrap();
    let reds: Vec<u8> = film.into_iter().map(|frame| frame.unwrap().buffer[0]).collect();
    assert_eq!(reds, [64, 128, 191, 255]);
}

#[test]
fn a_slip_is_refused_and_no_input_is_written_over() {
    let launch = r#"{ "buffers": { "ramp": { "file": "in.csv" } } }"#;
    let files = Files::new(&[("ramp.wgsl", RAMP), ("in.csv", "1,1,1,1"), ("launch.json", launch)]);
    let slips = [
        ("rump=r.csv", "`ramp`"),
        ("ramp=r.txt", ".npy"),
        ("ramp=gone/r.csv", "folder"),
        ("ramp=in.csv", "reads that file"),
    ];
    for (target, cause) in slips {
        let answer = files.run(&format!("run ramp.wgsl --launch launch.json --save {target}"));
        assert!(answer.status == 2 && answer.err.contains(cause), "{target}: {}", answer.err);
    }
    assert_eq!(files.text("in.csv"), "1,1,1,1");
}

#[test]
fn a_report_is_one_file_and_its_name_is_checked_before_the_run() {
    let files = Files::new(&[("Fade.cs", FADE)]);
    let answer = files.run("run Fade.cs --frames 3 --report fade.html --json");
    let html = files.text("fade.html");
    assert_eq!(answer.json()["report"], json!({ "file": "fade.html", "bytes": html.len(), "left_out": [] }));
    assert!(
        html.contains("<h1>Fade</h1>")
            && html.contains("3 frames")
            && html.contains("data:image/png;base64,")
    );

    for (file, cause) in [("Fade.cs", "must end in .html"), ("gone/fade.html", "its folder does not exist")] {
        let answer = files.run(&format!("run Fade.cs --report {file}"));
        assert!(answer.status == 2 && answer.err.contains(cause) && answer.out.is_empty(), "{}", answer.err);
    }
}

#[test]
fn a_scenes_picture_has_its_labels() {
    let script = r#"class Sign : Script {
        [Draw] void Show(uint i) => Draw.Text(float3(0), $"{i + 88}", float3(1, 0, 0));
        void Start() => Render(Show, 1);
    }"#;
    let files = Files::new(&[("Sign.cs", script)]);
    assert_eq!(files.run("run Sign.cs --save scene=sign.png").status, 0);
    let mut png = png::Decoder::new(std::io::Cursor::new(files.bytes("sign.png"))).read_info().unwrap();
    let mut pixels = vec![0; png.output_buffer_size().unwrap()];
    png.next_frame(&mut pixels).unwrap();
    let red: Vec<usize> = (0..800 * 600).filter(|pixel| pixels[3 * pixel] == 255).collect();
    assert!(
        red.len() > 20
            && red.iter().all(|pixel| (pixel % 800).abs_diff(400) < 8 && (pixel / 800).abs_diff(300) < 8)
    );
}
