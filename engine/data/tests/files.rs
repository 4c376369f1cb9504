//! Data files as people and programs write them: what is read, what is named in a note, and what is refused.

use std::io::{Cursor, Write};
use std::sync::Arc;

use warpscope_base::layout::{EnumType, Scalar, Type};
use warpscope_base::source::DataFile;
use warpscope_base::texture::{Dimension, Format, TextureInfo};
use warpscope_data::{Alpha, Contents, Error, Loaded, Picture, SaveFormat, read_png, save, save_json};

fn file(name: &str, bytes: &[u8]) -> DataFile {
    DataFile { name: name.into(), bytes: bytes.into() }
}

fn load(name: &str, bytes: &[u8], ty: &Type) -> Result<Loaded, Error> {
    warpscope_data::load(&file(name, bytes), "mine", ty)
}

fn load_texture(name: &str, bytes: &[u8], format: &str) -> Result<Loaded, Error> {
    warpscope_data::load_texture(&file(name, bytes), "mine", Format::named(format).unwrap())
}

fn contents<'a>(ty: &'a Type, words: &'a [u32], width: Option<u32>) -> Contents<'a> {
    Contents { name: "a", ty, words, texture: None, width, alpha: Alpha::Kept }
}

fn list(element: Type) -> Type {
    Type::array(element, None)
}

fn vector(size: u32) -> Type {
    Type::Vector { scalar: Scalar::F32, size }
}

fn bodies() -> Type {
    let kind = EnumType { name: "Kind".into(), variants: vec![("Star".into(), 0), ("Moon".into(), 4)] };
    let members =
        [("at", vector(2)), ("kind", Type::Enum(Arc::new(kind))), ("lit", Type::Scalar(Scalar::Bool))];
    list(Type::structure("Body", members.map(|(name, ty)| (name.to_owned(), ty))))
}

fn floats(name: &str, bytes: &[u8], ty: &Type) -> Result<Vec<f32>, String> {
    let loaded = load(name, bytes, ty).map_err(|error| error.to_string())?;
    Ok(loaded.words.into_iter().map(f32::from_bits).collect())
}

fn npy(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn csv_as_people_save_it_gives_the_clean_numbers() {
    for text in [
        "x,y\n1.5,2\n-3,1234.5\n",
        "1.5,2\n-3,1234.5",
        "\u{feff}x;y\r\n1,5;2\r\n\r\n;\r\n-3;1.234,5\r\n",
        "sep=;\nx;y;\n1.5;2;\n-3;1234.5;\n",
        "Survey 2024, north field\nSamples,2\n\nx,y\n1.5,2\n-3,\"1,234.5\"\n",
        "Survey,\nx,y\nmm,mm\n1.5,2\nx,y\n(3),1234.5\n",
        "Y (mm)\tname\tX (mm)\r2\tfirst\t1.5\r1 234.5\tsecond\t−3\r",
        ",x,y\n0,1.5,2\n1,-3,1234.5\n",
        "# made by savetxt\n1.5e+00  2.0e+00\n-3.0e+00  1.2345e+03\n",
        "# y x mass\n2 1.5 40\n1234.5 -3 80\n",
        "# y (mm) x (mm)\n2,1.5\n1234.5,-3\n",
        "colour,x,y\n#ff0000,1.5,2\n#00ff00,-3,1234.5\n",
        "#ff0000,1.5,2\n#00ff00,-3,1234.5\n",
        "\"x\",\"y\"\n\"7\",1.5,2\n\"9\",-3,1234.5\n",
        "\"y\" \"x\"\n\"a\" 2 1.5\n\"b\" 1234.5 -3\n",
        "a,b\n1,1.5,2\n2,-3,1234.5\n",
        "[1.5, 2]\n[-3, 1234.5]\n",
        "[[ 1.5  2. ]\n [-3.  1234.5]]\n",
        "[\n  [1.5, 2],\n  [-3, 1234.5]\n]\n",
        "y,x\n1/s,-\n2,1.5\n1234.5,-3\n",
        "x,y,note\n1.5,2,\"two\nlines\"\n-3,1234.5,5\" wide\n",
        "date, a, b\n2024-01-01, 1.5, 2\n2024-01-02, -3, 1234.5\n",
    ] {
        assert_eq!(
            floats("A.CSV", text.as_bytes(), &list(vector(2))),
            Ok(vec![1.5, 2.0, -3.0, 1234.5]),
            "{text}"
        );
    }
    for text in
        ["depth\n1,5\n2\n1000\n", "Depth in 2024\n\ndepth\n1.5\n2\n1 000\n", "1.5,2,1e3", "1,5;\n2;\n1.000;"]
    {
        assert_eq!(floats("a.csv", text.as_bytes(), &list(Type::F32)), Ok(vec![1.5, 2.0, 1000.0]), "{text}");
    }
}

#[test]
fn csv_that_is_unclear_names_the_line_and_the_cause() {
    for (text, element, expected) in [
        ("a;b\n1,234;5\n", Type::F32, "line 2: `1,234` could mean 1234 or 1.234"),
        ("a;b\n1,5;2.5\n", Type::F32, "line 2: `2.5` and `1,5` on line 2 use different decimal marks"),
        ("depth\n1,5\n2,5\n", Type::F32, "line 2: `1,5` could be one number or 2"),
        ("a,b\r\n\r\n1,2\r\n\r\n3,oops\r\n", Type::F32, "line 5: `oops` in column 2 (`b`) is not a number"),
        ("a,b\n1,\n3,4\n", Type::F32, "line 2: column 2 (`b`) is empty"),
        ("a\nN/A\n3\n", Type::F32, "line 2: `N/A` in column 1 (`a`) is not a number"),
        ("1.2.3\n3\n", Type::F32, "line 1: `1.2.3` in column 1 is not a number"),
        ("1,2\n3,4\n5,6,7\n", Type::F32, "line 3: this row has 3 cells, and the table has 2 columns"),
        ("name,n\na,1\nb,2\nTotal,3\n", Type::F32, "line 4: `Total` looks like a row of totals"),
        ("1\n-2\n", Type::U32, "line 2: element [1] needs a whole number from 0"),
        ("y,w\n1,2\n", vector(2), "line 1: no column is named `x`"),
        ("1,2,3\n4,5,6\n", vector(2), "the file holds 2 × 3 numbers, and each `vec2<f32>` takes 2"),
        ("1\0,\0", Type::F32, "the file is not text"),
        ("value\n1.5\n\"\"\n3.5\n", Type::F32, "line 3: column 1 (`value`) is empty"),
        ("v\n<0.01\n3\n", Type::F32, "line 2: `<0.01` in column 1 (`v`) is not a number"),
        ("<0.01\n3\n", Type::F32, "line 1: `<0.01` in column 1 is not a number"),
        ("v\npending\n3\n", Type::F32, "line 2: `pending` could be a title or a mistyped number"),
        ("who,v\nann,absent\nbo,3\n", Type::F32, "line 2: `absent` could be a title or a mistyped number"),
        ("who,v,w\nann,,\nbo,3,4\n", Type::F32, "line 2: column 2 (`v`) is empty"),
        ("x,y\nlow,high\n3,4\n", vector(2), "line 2: `low` in column 1 (`x`) is not a number"),
        ("v,name\n1,\"5 inch\n2,b\n3,c\n", Type::F32, "line 2: the quote before `5 inch` is left open"),
        ("v,name\n1,\"5 in\n2,b\n3,\"7 in\n4,c\n", Type::F32, "line 2: the quote before `5 in` is left open"),
        ("(1,2,3)\n(4,5,6)\n", Type::F32, "line 1: `(1` in column 1 is not a number"),
        ("[[1,2,3],[4,5,6]]", Type::F32, "line 1: `[[1` in column 1 is not a number"),
        ("x,y\n5,2,3\n9,5,6\n", vector(2), "line 1: the header has 2 titles, and the rows have 3 cells"),
        ("x y m\n1 2 3\n4 5 6\n7 9\n", vector(2), "line 4: this row has 2 cells, and the table has 3"),
        ("a,b\n", Type::F32, "no row of numbers"),
        ("depth\nabout 3\n4\n", Type::F32, "line 2: `about 3` could be a title or a mistyped number"),
        ("depth\n３\n4\n", Type::F32, "line 2: `３` in column 1 (`depth`) is not a number"),
    ] {
        let message = floats("a.csv", text.as_bytes(), &list(element)).unwrap_err();
        assert!(message.starts_with(expected), "{text:?} gave {message}");
    }
}

#[test]
fn npy_of_any_order_and_type_is_read_row_by_row() {
    let data: Vec<u8> = [1i16, 4, 2, 5, -3, 6].iter().flat_map(|number| number.to_be_bytes()).collect();
    let file = npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", &data);
    assert_eq!(floats("a.npy", &file, &list(Type::F32)), Ok(vec![1.0, 2.0, -3.0, 4.0, 5.0, 6.0]));
    assert_eq!(floats("a.npy", &file, &list(vector(3))), Ok(vec![1.0, 2.0, -3.0, 0.0, 4.0, 5.0, 6.0, 0.0]));
    assert!(
        floats("a.npy", &file[..file.len() - 1], &list(Type::F32)).unwrap_err().contains("takes 12 bytes")
    );
    let huge = npy("{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296), }", &[]);
    assert!(floats("a.npy", &huge, &list(Type::F32)).unwrap_err().contains("256 MiB"));
}

#[test]
fn what_is_saved_reads_back() {
    let words = [0.1f32.to_bits(), f32::NEG_INFINITY.to_bits(), 4, 1, 1.234f32.to_bits(), 0, 0, 0];
    let ty = bodies();
    let contents = contents(&ty, &words, None);
    for format in [SaveFormat::Csv, SaveFormat::Npy, SaveFormat::Raw] {
        let file = save(format, contents).unwrap();
        assert_eq!(load(&format!("a.{}", format.ending()), &file, &bodies()).unwrap().words, words);
    }
    let csv = String::from_utf8(save(SaveFormat::Csv, contents).unwrap()).unwrap();
    assert_eq!(csv, "at.x,at.y,kind,lit\n0.1,'-Infinity,Moon,true\n1.234,0.0,Star,false\n");
}

#[test]
fn text_fills_words_with_its_bytes_and_floats_with_its_numbers() {
    assert_eq!(load("a.txt", b"12\n34", &list(Type::U32)).unwrap().words, [0x330a_3231, 0x34]);
    assert_eq!(floats("a.txt", b"12\n34", &list(Type::F32)), Ok(vec![12.0, 34.0]));
}

#[test]
fn saved_text_is_no_formula() {
    let texts = serde_json::json!(["=1+1", "@cmd", "007", "a, b"]);
    assert_eq!(save_json("notes", &texts).unwrap(), b"notes\n'=1+1\n'@cmd\n'007\n\"a, b\"\n");
}

#[test]
fn a_png_fills_vectors_words_and_textures() {
    let picture = Picture { width: 2, height: 1, rgba: vec![255, 0, 51, 255, 0, 255, 0, 102] };
    let file = picture.to_png().unwrap();
    assert_eq!(floats("a.png", &file, &list(vector(4))), Ok(vec![1.0, 0.0, 0.2, 1.0, 0.0, 1.0, 0.0, 0.4]));
    let packed = [0xff33_00ff, 0x6600_ff00];
    assert_eq!(load("a.png", &file, &list(Type::U32)).unwrap().words, packed);
    let texture = load_texture("a.png", &file, "rgba8unorm-srgb").unwrap();
    assert_eq!((texture.words, texture.shape), (packed.into(), vec![1, 2]));
    let saved = save(SaveFormat::Png, contents(&list(Type::U32), &packed, Some(2)));
    assert_eq!(read_png(&saved.unwrap()), Ok(picture));
}

#[test]
fn damaged_files_never_panic() {
    let mut random = fastrand::Rng::with_seed(6);
    let ty = list(vector(2));
    let saved = |format| save(format, contents(&ty, &[0x3f00_0000; 12], Some(3))).unwrap();
    let samples = [
        ("a.csv", saved(SaveFormat::Csv)),
        ("a.npy", saved(SaveFormat::Npy)),
        ("a.png", saved(SaveFormat::Png)),
        ("a.npz", npz(&[("a", &saved(SaveFormat::Npy))])),
        ("a.jpg", jpeg(6)),
    ];
    for (name, clean) in samples {
        let mut refused = 0;
        for _ in 0..300 {
            let mut file = clean.clone();
            for _ in 0..random.usize(1..5) {
                file[random.usize(..clean.len())] = random.choice(*b",;\n \"#0919e.-(x\xff").unwrap();
            }
            refused += u32::from(load(name, &file, &ty).is_err());
        }
        assert!(refused > 30, "{name}");
    }
}

#[test]
fn all_that_a_csv_file_holds_beside_its_numbers_is_named() {
    let text = "Survey\n# by hand\nname,x,y\n,mm,mm\na,1,2\n,,\n# b,3,4\nname,x,y\n\"c\nd\",5,6\n";
    assert_eq!(
        load("a.csv", text.as_bytes(), &list(vector(2))).unwrap().notes,
        [
            "left out: column 1 (`name`)",
            "left out above the table: line 1 (`Survey`)",
            "left out as units, which are not converted: line 4 (`,mm,mm`)",
            "left out as a comment: line 2 (`# by hand`) and line 7 (`# b,3,4`)",
            "left out as the header again: line 8 (`name,x,y`)",
            "left out as empty: line 6 (`,,`)",
            "left out as the rest of a quoted cell: line 10",
        ]
    );
    let notes = |text: &str, element| load("a.csv", text.as_bytes(), &list(element)).unwrap().notes;
    assert_eq!(
        notes("low\n1\n\n3\n", Type::F32),
        ["took line 1 (`low`) as the header", "left out as empty: line 3"]
    );
    assert!(notes("x,y\n1,2\n\n3,4\n", vector(2)).is_empty());
}

/// Whatever line stands among the rows, its numbers are read, or it is named, or the file is refused.
#[test]
fn no_line_of_a_csv_file_vanishes() {
    let cells = ["1", "2.5", "", "\"\"", "a", "#b", "# c", "mm", "<1", "\"d", "NA", "[3", "4]", "x", "y"];
    let mut random = fastrand::Rng::with_seed(16);
    let mut read = 0;
    for _ in 0..1500 {
        let width = random.usize(1..4);
        let delimiter = random.choice([",", ";", "\t", " "]).unwrap();
        let mut lines = vec![vec!["7.25"; width].join(delimiter); 4];
        for _ in 0..random.usize(1..3) {
            let odd: Vec<&str> = (0..random.usize(1..4)).map(|_| random.choice(cells).unwrap()).collect();
            lines.insert(random.usize(..=lines.len()), odd.join(delimiter));
        }
        let text = lines.join("\n");
        let Ok(Loaded { shape, notes, .. }) = load("a.csv", text.as_bytes(), &list(Type::F32)) else {
            continue;
        };
        let is_named = |line: usize| notes.iter().any(|note| note.contains(&format!("line {line}")));
        let unnamed = (1..).zip(&lines).filter(|(line, text)| !text.trim().is_empty() && !is_named(*line));
        assert_eq!(unnamed.count(), shape[0] as usize, "{text:?} gave {notes:?}");
        read += 1;
    }
    assert!(read > 100, "{read}");
}

#[test]
fn utf16_reads_as_utf8_does() {
    let units = || "\u{feff}Größe\tx\ty\r\nä\t1,5\t2\r\n".encode_utf16();
    for bytes in
        [units().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), units().flat_map(u16::to_be_bytes).collect()]
    {
        assert_eq!(floats("a.txt", &bytes, &list(vector(2))), Ok(vec![1.5, 2.0]));
    }
}

fn bytes_npy(shape: &str, data: &[u8]) -> Vec<u8> {
    npy(&format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({shape}), }}"), data)
}

#[test]
fn an_array_keeps_its_shape_or_is_refused() {
    let file = bytes_npy("3, 2", &[1, 2, 3, 4, 5, 6]);
    let grid = |rows, columns| Type::array(Type::array(Type::F32, Some(columns)), rows);
    for ty in [grid(Some(2), 3), grid(None, 3), Type::Matrix { scalar: Scalar::F32, columns: 2, rows: 3 }] {
        let expected = "the file's shape is 3 × 2, and 2 × 3 is needed: transpose or reshape it first";
        assert_eq!(floats("a.npy", &file, &ty).unwrap_err(), expected);
        assert_eq!(floats("a.csv", b"1,2\n3,4\n5,6\n", &ty).unwrap_err(), expected);
        assert!(floats("a.csv", b"1\n2\n3\n4\n5\n6\n", &ty).is_ok());
    }
    for ty in [grid(Some(3), 2), list(Type::F32), list(vector(2))] {
        assert_eq!(floats("a.npy", &file, &ty), Ok(vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
    }
}

#[test]
fn bytes_fill_a_texture_as_a_picture_does_and_nothing_is_clamped() {
    let rgba = bytes_npy("1, 2, 4", &[0, 10, 20, 30, 40, 50, 60, 255]);
    for format in ["rgba8unorm", "rgba8unorm-srgb", "rgba8uint"] {
        assert_eq!(
            load_texture("a.npy", &rgba, format).unwrap().words,
            [0x1e14_0a00, 0xff3c_3228],
            "{format}"
        );
    }
    let rgb = bytes_npy("1, 1, 3", &[0, 51, 255]);
    let image = warpscope_data::load_image(&file("a.npy", &rgb), "mine").unwrap();
    assert_eq!((image.words, image.shape), ([0.0, 0.2, 1.0, 1.0].map(f32::to_bits).into(), vec![1, 1]));
    for (text, format) in [("0,128\n", "r8unorm"), ("1,300\n", "r8uint"), ("1,1e6\n", "r16float")] {
        let message = load_texture("a.csv", text.as_bytes(), format).unwrap_err().message;
        assert!(message.starts_with("texel 1 has") && message.contains(format), "{message}");
    }
}

#[test]
fn records_have_any_names_and_those_left_out_are_named() {
    let header = b"{'descr': [('gr\xf6\xdfe', '|u1'), ('id', '|u1'), ('x', '|u1')], 'fortran_order': False, 'shape': (1,)}";
    let file = [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header, &[7, 8, 9]].concat();
    let ty = list(Type::structure("Item", ["x", "größe"].map(|name| (name.to_owned(), Type::U32))));
    let loaded = load("a.npy", &file, &ty).unwrap();
    assert_eq!((&loaded.words, loaded.notes), (&vec![9, 7], vec!["left out: `id`".into()]));
    let saved = save(SaveFormat::Npy, contents(&ty, &loaded.words, None)).unwrap();
    assert_eq!(load("a.npy", &saved, &ty).unwrap().words, [9, 7]);
}

fn npz(arrays: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, array) in arrays {
        archive.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(array).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_archive_gives_its_only_array_or_the_one_of_that_name() {
    let (one, two) = (&bytes_npy("1,", &[1])[..], &bytes_npy("1,", &[2])[..]);
    assert_eq!(floats("a.npz", &npz(&[("arr_0", one)]), &list(Type::F32)), Ok(vec![1.0]));
    let named = load("a.npz", &npz(&[("other", one), ("mine", two)]), &list(Type::U32)).unwrap();
    assert_eq!(
        (named.words, named.notes),
        (vec![2], vec!["took the array `mine`, and left out `other`".into()])
    );
    assert_eq!(
        floats("a.npz", &npz(&[("a", one), ("b", two)]), &list(Type::F32)).unwrap_err(),
        "the file holds the arrays `a` and `b`: name one of them `mine`, or save it alone"
    );
}

/// 16 wide and 8 high, white on the left and black on the right.
fn jpeg(orientation: u8) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 100);
    let exif =
        [b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation, 0, 0, 0, 0, 0, 0, 0][..]];
    encoder.add_app_segment(1, exif.concat()).unwrap();
    encoder.encode(&[[255; 8], [0; 8]].concat().repeat(8), 16, 8, jpeg_encoder::ColorType::Luma).unwrap();
    file
}

#[test]
fn a_jpeg_is_read_upright_and_whole() {
    for (orientation, shape, first) in
        [(1, [8, 16], 1.0), (3, [8, 16], 0.0), (6, [16, 8], 1.0), (8, [16, 8], 0.0)]
    {
        let loaded = load("a.JPG", &jpeg(orientation), &list(Type::F32)).unwrap();
        let ends = [0, 127].map(|pixel| f32::from_bits(loaded.words[pixel]).round());
        assert_eq!((loaded.shape, ends), (shape.into(), [first, 1.0 - first]), "{orientation}");
    }
    let file = jpeg(1);
    assert!(floats("a.jpeg", &file[..file.len() / 2], &list(Type::F32)).unwrap_err().contains("JPEG"));
}

#[test]
fn a_picture_names_the_channels_that_its_buffer_has_no_room_for() {
    let file = Picture { width: 1, height: 1, rgba: vec![9, 9, 51, 128] }.to_png().unwrap();
    assert_eq!(load("a.png", &file, &list(vector(3))).unwrap().notes, ["left out of each pixel: alpha"]);
    assert_eq!(
        load_texture("a.png", &file, "r8unorm").unwrap().notes,
        ["left out of each pixel: blue, alpha"]
    );
}

#[test]
fn a_saved_picture_is_the_one_that_is_shown() {
    let format = Format::named("rgba8unorm").unwrap();
    let info = TextureInfo { dimension: Dimension::D2, format, size: [2, 1, 1], levels: 1 };
    for (words, alpha, expected) in [
        ([0xff, 0x8000_00ff], Alpha::Ignored, [255, 255]),
        ([0xff, 0x8000_00ff], Alpha::Kept, [0, 128]),
        ([0xff, 0xff], Alpha::Kept, [255, 255]),
    ] {
        let shown = Picture::of_texture(&info, &words, 0, 0, alpha);
        assert_eq!([shown.rgba[3], shown.rgba[7]], expected);
        let ty = list(Type::U32);
        let saved =
            save(SaveFormat::Png, Contents { texture: Some(&info), alpha, ..contents(&ty, &words, None) });
        assert_eq!(read_png(&saved.unwrap()), Ok(shown));
    }
}

#[test]
fn numbers_of_64_bits_keep_every_digit() {
    let members = [("id", Scalar::U64), ("change", Scalar::I64), ("share", Scalar::F64)];
    let ty = list(Type::structure("Row", members.map(|(name, ty)| (name.to_owned(), Type::Scalar(ty)))));
    let text = "id,change,share\n18446744073709551615,-9007199254740993,0.30000000000000004\n\
                0xfffffffffffffffe,-9223372036854775808,1e300\n9 007 199 254 740 993,9223372036854775807.0,-2\n";
    let rows = [
        [u64::MAX, -(1i64 << 53 | 1) as u64, (0.1f64 + 0.2).to_bits()],
        [u64::MAX - 1, 1 << 63, 1e300f64.to_bits()],
        [1 << 53 | 1, u64::MAX >> 1, (-2f64).to_bits()],
    ];
    let words: &[u32] = bytemuck::cast_slice(&rows);
    assert_eq!(load("a.csv", text.as_bytes(), &ty).unwrap().words, words);
    for format in [SaveFormat::Csv, SaveFormat::Npy] {
        let saved = save(format, contents(&ty, words, None)).unwrap();
        assert_eq!(load(&format!("a.{}", format.ending()), &saved, &ty).unwrap().words, words, "{format:?}");
    }

    let refusal =
        |text: &str, scalar| load("a.csv", text.as_bytes(), &list(Type::Scalar(scalar))).unwrap_err().message;
    assert!(
        refusal("9223372036854775808", Scalar::I64)
            .ends_with("to 9223372036854775807, not 9223372036854775808")
    );
    assert!(refusal("-9223372036854775809", Scalar::I64).contains("needs a whole number"));
    assert!(refusal("18446744073709551616", Scalar::U64).contains("needs a whole number"));
}

#[test]
fn a_texture_of_any_format_is_read_back_as_it_was_saved() {
    for format in Format::all() {
        let info = TextureInfo { dimension: Dimension::D2, format, size: [2, 2, 1], levels: 1 };
        let scalar = format.scalar();
        let mut words = vec![0; info.bytes() as usize / 4];
        for index in 0..4 {
            let value = |channel: u32| match scalar {
                Scalar::F32 => scalar.bits(f64::from(index + channel) / 8.0),
                _ => scalar.wrap(i128::from(u64::MAX) - i128::from(index * 50 + channel)),
            };
            format.store(&mut words, index * format.bytes(), [0, 1, 2, 3].map(value));
        }
        for kind in [SaveFormat::Csv, SaveFormat::Npy] {
            let saved =
                save(kind, Contents { texture: Some(&info), ..contents(&Type::U32, &words, None) }).unwrap();
            let loaded = load_texture(&format!("a.{}", kind.ending()), &saved, format.name());
            assert_eq!(loaded.map(|loaded| loaded.words), Ok(words.clone()), "{format:?} as {kind:?}");
        }
    }
}
