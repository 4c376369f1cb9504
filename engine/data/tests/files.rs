use std::sync::Arc;

use warpscope_base::layout::{EnumType, Scalar, Type};
use warpscope_base::texture::Format;
use warpscope_data::{Contents, FileFormat, Picture, load, load_texture, read_png, save, save_json};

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
        ("1\0,\0", Type::F32, "the file is not UTF-8 text"),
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
    let data: Vec<u8> = [1i16, 4, 2, 5, -3, 6].iter().flat_map(|it| it.to_be_bytes()).collect();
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
    let contents = Contents { name: "bodies", ty: &bodies(), words: &words, texture: None, width: None };
    for format in [FileFormat::Csv, FileFormat::Npy, FileFormat::Raw] {
        let file = save(format, contents).unwrap();
        assert_eq!(load(&format!("a.{}", format.ending()), &file, &bodies()).unwrap().words, words);
    }
    let csv = String::from_utf8(save(FileFormat::Csv, contents).unwrap()).unwrap();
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
    let texture = load_texture("a.png", &file, Format::named("rgba8unorm-srgb").unwrap()).unwrap();
    assert_eq!((texture.words, texture.shape), (packed.into(), vec![1, 2]));
    let contents =
        Contents { name: "a", ty: &list(Type::U32), words: &packed, texture: None, width: Some(2) };
    assert_eq!(read_png(&save(FileFormat::Png, contents).unwrap()), Ok(picture));
}

#[test]
fn damaged_files_never_panic() {
    let mut random = fastrand::Rng::with_seed(6);
    let ty = list(vector(2));
    let contents = Contents { name: "a", ty: &ty, words: &[0x3f00_0000; 12], texture: None, width: Some(3) };
    for format in [FileFormat::Csv, FileFormat::Npy, FileFormat::Png] {
        let clean = save(format, contents).unwrap();
        let refused = (0..300).filter(|_| {
            let mut file = clean.clone();
            for _ in 0..random.usize(1..5) {
                file[random.usize(..clean.len())] = random.choice(*b",;\n \"#0919e.-(x\xff").unwrap();
            }
            load(&format!("a.{}", format.ending()), &file, &ty).is_err()
        });
        assert!(refused.count() > 30);
    }
}
