//! The report of a run, and the film of it.

use expect_test::expect;
use warpscope_base::action::{Action, Frame, Keys};
use warpscope_base::source::Project;
use warpscope_data::units::System;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Figure, Inspect};
use warpscope_protocol::results::{Film, Filmed, Picture, WriteReport, WrittenReport};
use warpscope_protocol::run::Device;

use super::script;
use crate::support::{DEVICES, act, ask, frames, press, run, set, try_run};

fn report(units: System) -> WrittenReport {
    ask(WriteReport { title: "A <b>".into(), units, ..WriteReport::default() }).unwrap()
}

/// What a reader sees from a heading to the next, with a bar after each cell.
fn section(html: &str, heading: &str) -> String {
    let (_, rest) = html.split_once(&format!("<h2>{heading}</h2>")).unwrap();
    let markup = rest.split("</section>").next().unwrap().replace("</td>", "|").replace("</th>", "|");
    let text: String =
        markup.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect();
    text.lines().filter(|line| !line.is_empty()).map(|line| format!("{line}\n")).collect()
}

#[test]
fn a_report_has_the_panel_as_it_stands_and_says_what_it_left_out() {
    let project = script(
        r#"public struct Load { [Unit("m"), Format("F1")] public float at; public Side side; [Hidden] public int tag; }
        public enum Side { Top, Bottom }
        [Label("Span"), Unit("m")] public float span = 2;
        [Group("Steel/Grade")] public Side side = Side.Bottom;
        [ShowIf(span < 3)] public int onlyIfShort;
        [Table] public Load[] loads = { new Load { at = 0.3048f }, new Load { at = 3.048f, side = Side.Bottom } };
        public int[,] matrix = { { 1, 2, 3 }, { 4, 5, 6 } };
        public uint[] many = new uint[200];
        [Plot("step"), Unit("m")] float[] sag = { 1, 2, 4 };
        [Heatmap(2), Range(0, 7)] float[] heat = { 0, 1, 2, 3 };
        [Kernel, Cpu] void Count(uint i) => many[i] = i;
        [Draw] void Show(uint i) => Draw.Text(float3(0), $"σ < {span}");
        public void Solve() { Dispatch(Count, 200); Render(Show, 1); for (int i = 0; i < 1003; i++) Print(i); }"#,
    );
    for device in DEVICES {
        run(&project, device);
        act([set("span", 3.048), press("Solve")]);
        let WrittenReport { html, left_out } = report(System::Us);
        expect![[r#"
            Span|10 ft|
            Steel / Grade|
            side|Bottom|
        "#]]
        .assert_eq(&section(&html, "Settings and values"));
        expect![[r#"
            loads 2 elements
            index|at (ft)|side|
            0|1.0|Top|
            1|10.0|Bottom|
            matrix 6 elements
            index|+0|+1|+2|
            0, 0|1|2|3|
            1, 0|4|5|6|
            many the first 100 of 200 elements
            index|+0|+1|+2|+3|+4|
            0|0|1|2|3|4|
            5|5|6|7|8|9|"#]]
        .assert_eq(&section(&html, "Tables").lines().take(12).collect::<Vec<_>>().join("\n"));
        expect![[r#"
            loads: the columns that the panel hides.
            many: all but the first 100 of 200 elements.
            The log: 3 lines in its middle."#]]
        .assert_eq(&left_out.join("\n"));
        assert!(section(&html, "Left out").starts_with(&left_out.join("\n")));
        assert!(section(&html, "Log").contains("\n499\n… 3 lines …\n503\n"));
        let pictures = section(&html, "Pictures");
        assert!(
            ["σ &lt; 3.048", "sag (ft)", "heat 2 × 2"].iter().all(|text| pictures.contains(text)),
            "{pictures}"
        );
        assert!(html.contains("2 dispatches, 1 press and 1 change"));
        let said = if device == Device::Gpu { "wholly or in part: Count<" } else { "simulator, on the CPU<" };
        assert!(html.contains(said));
    }
}

#[test]
fn a_table_that_is_wider_than_a_sheet_goes_on_below() {
    run(
        &script(
            "public float[,] wide = new float[1, 12]; void Start() { for (int i = 0; i < 12; i++) wide[0, i] = -1f / 3 - i; }",
        ),
        Device::Simulator,
    );
    expect![[r#"
        wide 12 elements
        index|+0|+1|+2|+3|+4|+5|
        0, 0|-0.33333334|-1.3333334|-2.3333333|-3.3333333|-4.3333335|-5.3333335|
        wide further columns
        index|+6|+7|+8|+9|+10|+11|
        0, 0|-6.3333335|-7.3333335|-8.333333|-9.333333|-10.333333|-11.333333|
    "#]]
    .assert_eq(&section(&report(System::AsWritten).html, "Tables"));
}

#[test]
fn a_users_text_stays_text_and_passwords_stay_out() {
    let project = script(
        r#"public struct Login { public string name; [Password] public string word; }
        [Label("<img src=x>"), Unit("<u>"), Group("</table>")] public float size;
        public string note = "</td><script>alert(1)</script>";
        [Password] public string token = "first-secret";
        public Login login = new Login { name = "ann", word = "inner-secret" };
        public string copy;
        [Plot("<i>"), Label("\"><b>")] float[] curve = { 1, 2 };
        public void Tell() { Print("</pre>", token, login); copy = "is " + token; }
        public void Fail() => Assert(false, $"<em>{token}");"#,
    );
    run(&project, Device::Simulator);
    act([press("Tell"), set("token", "second-secret"), press("Tell"), set("token", "third-secret")]);
    ask(warpscope_protocol::panel::Act(press("Fail"))).unwrap();
    let WrittenReport { html, left_out } = report(System::AsWritten);
    for unwanted in ["-secret", "<img", "<u>", "<script", "<i>", "<b>", "<em>", "</pre> "] {
        assert!(!html.contains(unwanted), "{unwanted}");
    }
    assert!(html.contains("&lt;/td&gt;&lt;script&gt;") && html.contains("Ended by a fault"));
    expect![[r#"
        Error at a.cs:9: an assertion failed: &lt;em&gt;••••
        &lt;/pre&gt; •••• Login { name = ann, word = •••• }
        &lt;/pre&gt; •••• Login { name = ann, word = •••• }
        token: a password.
        login.word: a password.
        The log: a password that the program printed."#]]
    .assert_eq(&(section(&html, "Findings") + &section(&html, "Log") + &left_out.join("\n")));
}

#[test]
fn a_shader_and_assembly_have_their_parameters_buffers_and_textures() {
    let shader = "struct Params { gain: f32, size: vec2u }
        struct Cell { at: vec2f, count: u32 }
        override bias = 1u;
        @group(0) @binding(0) var<uniform> params: Params;
        @group(0) @binding(1) var<storage, read_write> cells: array<Cell, 2>;
        @group(0) @binding(2) var screen: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
            cells[i] = Cell(vec2f(params.gain, 0.1), i + bias);
            textureStore(screen, vec2u(i), vec4f(1));
        }";
    let launch = r#"{ "overrides": { "bias": 5 }, "buffers": { "params": { "value": { "gain": 2.5, "size": [3, 4] } } } }"#;
    run(&Project::single("a.wgsl", shader).with_launch(launch), Device::Simulator);
    let html = report(System::AsWritten).html;
    expect![[r#"
        bias|5|
        params.gain|2.5|
        params.size.x|3|
        params.size.y|4|
        cells 2 elements
        index|at.x|at.y|count|
        0|2.5|0.1|5|
        1|2.5|0.1|6|
    "#]]
    .assert_eq(&(section(&html, "Settings and values") + &section(&html, "Tables")));
    assert!(section(&html, "Pictures").starts_with("screen "));

    let assembly = std::fs::read_to_string("../../shaders/examples/tgpu/arguments.tgpu").unwrap();
    let launch = std::fs::read_to_string("../../shaders/examples/tgpu/arguments.json").unwrap();
    run(&Project::single("a.tgpu", &assembly).with_launch(&launch), Device::Simulator);
    assert!(section(&report(System::AsWritten).html, "Tables").contains("0|10|13|16|"));
}

const FADE: &str = "Image picture = new Image(2, 1);
    public float green;
    [Kernel] void Paint(uint2 p) => picture[p] = float4(Frame / 255f, green, Keyboard.IsDown(Key.B) ? 1 : 0, 1);
    void Update() { Assert(Frame < 9, \"too late\"); Dispatch(Paint, picture.Size); }";

fn film(frames: std::ops::RangeInclusive<u32>, every: u32) -> Result<Filmed, Failure> {
    let picture = Picture::Figure(Figure::plain("picture"));
    ask(Film { picture, frames, every, frames_per_second: 25, units: System::AsWritten })
}

#[test]
fn a_film_plays_the_recording_again_and_leaves_the_live_run_alone() {
    for device in DEVICES {
        run(&script(FADE), device);
        let with_key = Action::Frame(Frame { keys: Keys::of_code("KeyB").unwrap(), ..Frame::default() });
        act([frames(2), vec![set("green", 1), with_key], frames(1)].concat());
        let before = ask(Inspect).unwrap();

        let filmed = film(1..=8, 2).unwrap();
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let pictures: Vec<_> =
            options.read_info(&filmed.gif[..]).unwrap().into_iter().map(Result::unwrap).collect();
        let colors: Vec<&[u8]> = pictures.iter().map(|picture| &picture.buffer[..3]).collect();
        assert_eq!(colors, [[0, 0, 0], [2, 255, 255], [4, 255, 0], [6, 255, 0]]);
        assert_eq!((pictures[0].width, pictures[0].delay, filmed.frames, filmed.fault), (512, 4, 4, None));
        assert_eq!(ask(Inspect).unwrap(), before);
    }
}

#[test]
fn a_film_ends_at_a_fault_and_is_refused_past_its_limits() {
    try_run(&script(FADE), Device::Simulator).unwrap();
    let filmed = film(8..=20, 1).unwrap();
    assert_eq!((filmed.frames, filmed.fault.unwrap()), (2, "an assertion failed: too late".into()));

    let refusal = |frames, every| film(frames, every).unwrap_err().summary().to_owned();
    assert_eq!(refusal(0..=u32::MAX, 1), "that would keep 4,294,967,296 frames, and the limit is 2,000");
    assert!(refusal(1..=5, 0).starts_with("a GIF keeps one frame in 1 or more"));
    assert_eq!(refusal(15..=20, 1), "an assertion failed: too late");
    assert_eq!(act(frames(1)).frames, 1);
}
