//! The faults of the API, and the correct programs that look like them.

use expect_test::expect;
use wgpu::{BindingResource, Buffer, CommandEncoder};

use crate::support::App;

const ADD: &str = "@group(0) @binding(0) var<uniform> params: vec4u;
@group(0) @binding(1) var<storage, read_write> total: u32;
@compute @workgroup_size(1) fn main() {
  total += params.x;
}";

#[derive(Clone, Copy, Debug)]
enum Call {
    /// A value, to a word of `params`.
    Write(u64, u32),
    /// With `params` bound from this word on.
    Dispatch(u64),
    ResetTotal,
    Submit,
}
use Call::*;

fn part(buffer: &Buffer, first_word: u64) -> BindingResource<'_> {
    BindingResource::Buffer(wgpu::BufferBinding {
        buffer,
        offset: first_word * 4,
        size: wgpu::BufferSize::new(16),
    })
}

/// `params` is made with `initial` in each word. A submit follows the calls.
fn play(app: &App, initial: u32, calls: &[Call]) {
    let pipeline = app.pipeline("add", ADD);
    let params = app.buffer("step", &[initial; 128]);
    let total = app.buffer("sum", &[0]);
    let mut encoder = app.encoder();
    for call in calls.iter().chain([&Submit]) {
        match *call {
            Write(word, value) => app.write(&params, word, &[value]),
            Dispatch(word) => {
                app.record(&mut encoder, &pipeline, &[part(&params, word), total.as_entire_binding()])
            }
            ResetTotal => app.write(&total, 0, &[0]),
            Submit => _ = app.queue.submit([std::mem::replace(&mut encoder, app.encoder()).finish()]),
        }
    }
}

fn warns(app: &App, initial: u32, calls: &[Call]) -> bool {
    app.sanitizer.clear();
    play(app, initial, calls);
    app.kinds() == ["lost-upload"]
}

const CLASSIC: &[Call] = &[Write(0, 1), Dispatch(0), Write(0, 2), Dispatch(0)];

#[test]
fn a_lost_upload_names_the_read_and_both_calls() {
    let app = App::new();
    play(&app, 0, &[Write(0, 1), Dispatch(0), Write(0, 2), Dispatch(0), Write(0, 3), Dispatch(0)]);
    expect![[r#"
        warning[lost-upload]: `writeBuffer` overwrites `params` after this dispatch was recorded to read it, before their submit
          --> add:4:12
          |
        4 |   total += params.x;
          |            ^^^^^^^^
          |
          = help: all of a queue's writes land before the first command of the next submit: submit before you write again, or give each upload its own buffer or range
          = note: this happened 2 times
          = note: in `main`, shader "add", pipeline "add pipeline"
          = note: `params` is "step" and `total` is "sum"
          = note: uploaded at app.js:10:3
          = note: dispatched at app.js:20:3
          = note: that is the first of 2 dispatches

    "#]].assert_eq(&app.sanitizer.take_new().text);
}

#[test]
fn each_way_to_lose_an_upload_is_found() {
    let app = App::new();
    let faulty: [(u32, &[Call]); 6] = [
        (0, CLASSIC),
        (0, &[Write(0, 1), Dispatch(0), Write(0, 2)]),
        (0, &[Write(64, 0), Dispatch(64), Write(64, 2), Dispatch(64)]),
        (7, &[Dispatch(0), Write(0, 2), Dispatch(0)]),
        (0, &[Write(0, 1), Dispatch(0), Submit, Dispatch(0), Write(0, 2), Dispatch(0)]),
        (7, &[ResetTotal, Dispatch(0), ResetTotal, Dispatch(0)]),
    ];
    for (initial, calls) in faulty {
        assert!(warns(&app, initial, calls), "{calls:?}");
    }
}

#[test]
fn correct_orders_are_quiet_with_or_without_the_times_of_recording() {
    let correct: [(u32, &[Call]); 10] = [
        (0, &[Write(0, 1), Dispatch(0), Submit, Write(0, 2), Dispatch(0)]),
        (7, &[Dispatch(0), Write(0, 1), Submit, Dispatch(0), Write(0, 2)]),
        (0, &[Dispatch(0), Write(0, 1), Dispatch(0), Submit, Dispatch(0), Write(0, 2), Dispatch(0)]),
        (7, &[Write(0, 1), Dispatch(0), Dispatch(0)]),
        (0, &[Write(0, 1), Dispatch(0), Write(0, 1), Dispatch(0)]),
        (0, &[Write(0, 1), Dispatch(0), Write(64, 2), Dispatch(64)]),
        (7, &[Dispatch(0), Write(0, 1), Dispatch(64), Write(64, 2)]),
        // The shader does not read that word.
        (0, &[Write(1, 1), Dispatch(0), Write(1, 2), Dispatch(0)]),
        (0, &[Write(0, 1), Write(0, 2), Dispatch(0)]),
        (7, &[Dispatch(0), ResetTotal, Dispatch(0)]),
    ];
    for has_markers in [true, false] {
        let mut app = App::new();
        app.has_markers = has_markers;
        for (initial, calls) in correct {
            play(&app, initial, calls);
            assert_eq!(app.sanitizer.take_new().text, "", "{calls:?}, with markers: {has_markers}");
        }
    }
}

#[test]
fn a_pool_may_hand_a_buffer_on_once_its_work_is_submitted_or_as_an_output() {
    let app = App::new();
    let pipeline = app.pipeline(
        "double",
        "@group(0) @binding(0) var<storage> input: u32;
         @group(0) @binding(1) var<storage, read_write> output: u32;
         @compute @workgroup_size(1) fn main() { output = input * 2u; }",
    );
    let mut pool = ["a", "b", "c"].map(|label| app.buffer(label, &[0]));
    for value in 1..5 {
        let [first, scratch, second] = &pool;
        let double = |encoder: &mut CommandEncoder, input: &Buffer, output: &Buffer| {
            app.record(encoder, &pipeline, &[input.as_entire_binding(), output.as_entire_binding()])
        };
        app.submit(|encoder| {
            app.write(first, 0, &[value]);
            double(encoder, first, scratch);
            app.write(second, 0, &[value + 10]);
            double(encoder, second, first);
            double(encoder, first, second);
        });
        assert_eq!(app.read(second), [(value + 10) * 4]);
        pool.rotate_left(1);
    }
    assert_eq!(app.sanitizer.take_new().text, "");
}

#[test]
fn without_the_times_of_recording_two_uploads_and_two_readers_are_the_sign() {
    let mut app = App::new();
    app.has_markers = false;
    assert!(warns(&app, 0, CLASSIC));
}

#[test]
fn a_texture_loses_only_the_texels_that_are_read() {
    let app = App::new();
    let pipeline = app.pipeline(
        "pick",
        "@group(0) @binding(0) var picture: texture_2d<u32>;
         @group(0) @binding(1) var<storage, read_write> total: u32;
         @compute @workgroup_size(1) fn main() { total += textureLoad(picture, vec2(1, 1), 0).x; }",
    );
    let texture = app.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("photo"),
        size: wgpu::Extent3d { width: 2, height: 2, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::R8Uint,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let view = texture.create_view(&Default::default());
    let total = app.buffer("sum", &[0]);
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(2), rows_per_image: None };
    let upload_and_record = |encoder: &mut CommandEncoder, texels: [u8; 4]| {
        app.queue.write_texture(texture.as_image_copy(), &texels, layout, texture.size());
        app.record(encoder, &pipeline, &[BindingResource::TextureView(&view), total.as_entire_binding()]);
    };

    app.submit(|encoder| {
        [[1, 2, 3, 4], [5, 6, 7, 4]].into_iter().for_each(|texels| upload_and_record(encoder, texels))
    });
    assert!(app.kinds().is_empty());
    app.submit(|encoder| {
        [[1, 2, 3, 4], [1, 2, 3, 8]].into_iter().for_each(|texels| upload_and_record(encoder, texels))
    });
    assert!(app.sanitizer.take_new().text.contains("`writeTexture` overwrites `picture`"));
}

/// Once every word has had an upload of its own, the warning comes exactly where a copy's result shows the difference.
#[test]
fn the_warning_agrees_with_a_model_of_the_calls_in_their_own_order() {
    const CALLS: usize = 6;
    let app = App::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut faulty = 0;
    for round in 0..300 {
        let source = app.buffer("source", &[9; 2]);
        let results = app.buffer("results", &[0; CALLS]);
        let mut model = [1, 2];
        let mut intended = vec![0; CALLS];
        app.write(&source, 0, &model);
        app.submit(|encoder| {
            for (slot, result) in (0..).zip(&mut intended) {
                let word = random.u64(..2);
                match random.u8(..5) {
                    0 | 1 => {
                        model[word as usize] = random.u32(..3);
                        app.write(&source, word, &[model[word as usize]]);
                    }
                    2 => {
                        model[word as usize] = 0;
                        app.mark(encoder);
                        encoder.clear_buffer(&source, word * 4, Some(4));
                    }
                    _ => {
                        *result = model[word as usize];
                        app.mark(encoder);
                        encoder.copy_buffer_to_buffer(&source, word * 4, &results, slot * 4, 4);
                    }
                }
            }
        });
        let differs = app.read(&results) != intended;
        assert_eq!(!app.kinds().is_empty(), differs, "round {round}");
        faulty += u32::from(differs);
        app.sanitizer.clear();
    }
    assert!((50..250).contains(&faulty), "{faulty}");
}

#[test]
fn a_readback_whose_copy_was_not_submitted_is_told_of() {
    let app = App::new();
    let data = app.buffer("data", &[5]);
    assert_eq!(app.map(&app.readback(4)), [0]);
    assert_eq!(app.read(&data), [5]);
    assert!(app.kinds().is_empty());

    let readback = app.readback(4);
    let mut encoder = app.encoder();
    app.mark(&mut encoder);
    encoder.copy_buffer_to_buffer(&data, 0, &readback, 0, None);
    encoder.finish();
    assert_eq!(app.map(&readback), [0]);
    expect![[r#"
        warning[unsubmitted-copy]: the buffer "readback" is mapped for reading, but the copy into it has not been submitted
         = help: it holds only zeros: submit the copy before you map the buffer, or mend the validation error that kept it from running
         = note: recorded at app.js:30:3

    "#]].assert_eq(&app.sanitizer.take_new().text);
}

#[test]
fn an_indirect_dispatch_over_the_limit_is_told_of() {
    let app = App::new();
    let pipeline = app.pipeline("idle", "@compute @workgroup_size(1) fn main() {}");
    let dispatch = |counts: [u32; 3]| {
        let counts = app.buffer("counts", &counts);
        app.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.dispatch_workgroups_indirect(&counts, 0);
        });
        app.sanitizer.take_new().text
    };
    assert_eq!(dispatch([65_535, 0, 1]), "");
    expect![[r#"
        warning[skipped-dispatch]: an indirect dispatch of `main` is skipped: the buffer "counts" asks for 1 x 65536 x 1 workgroups, and the limit for a dimension is 65,535
          --> idle:1:32
          |
        1 | @compute @workgroup_size(1) fn main() {}
          |                                ^^^^
          |
          = help: count workgroups and not threads, spread them over two dimensions, or let each workgroup loop over more items
          = note: in `main`, shader "idle", pipeline "idle pipeline"

    "#]].assert_eq(&dispatch([1, 65_536, 1]));
}
