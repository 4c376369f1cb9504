use super::*;

const LINK_V1: &str = include_str!("../../../../tests/samples/v1.link");
const FILE_V1: &[u8] = include_bytes!("../../../../tests/samples/v1.warpscope.json");

fn sample() -> Shared {
    decode(LINK_V1).unwrap()
}

fn pack(json: &[u8]) -> String {
    let data = URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(json, 1));
    format!("#v1.{}.{data}", data.len())
}

#[test]
fn version_1_opens_for_ever() {
    let shared = sample();
    assert_eq!(shared.title, "Doubler ✓");
    assert_eq!(shared.project.files[0].name, "double.wgsl");
    assert!(shared.project.files[0].text.starts_with("// Größe × 2\n@group(0)"));
    assert!(shared.project.launch.text.contains(r#""file":"data.bin""#));
    assert_eq!(*shared.project.data[0].bytes, [21, 0, 0, 0, 244, 1, 0, 0]);
    assert_eq!(shared.extras["note"], serde_json::json!([1, 2]));
    assert_eq!(from_json(FILE_V1), Ok(shared));
}

#[test]
fn a_link_survives_what_mail_and_chat_do_to_it() {
    let link = encode(&sample()).unwrap();
    let (start, end) = link.split_at(70);
    let mangled = [
        format!("https://example.org/warpscope/?embed{link}"),
        format!("{link})."),
        format!("{start}\r\n  {end}"),
        format!("{start}%20{end}%3E"),
    ];
    for link in mangled {
        assert_eq!(decode(&link), Ok(sample()), "{link}");
    }
}

#[test]
fn a_link_cut_anywhere_says_so() {
    let link = LINK_V1.trim();
    for end in "#v1".len()..link.len() {
        let message = decode(&link[..end]).unwrap_err().to_string();
        assert!(message.contains("cut short"), "at {end}: {message}");
    }
}

#[test]
fn a_changed_link_never_opens_as_another_program() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut link = LINK_V1.trim().to_owned();
        let at = random.usize(..link.len());
        link.replace_range(at..=at, &random.char(' '..='é').to_string());
        assert!(decode(&link).ok().is_none_or(|shared| shared == sample()), "{link}");
    }
}

#[test]
fn a_newer_version_is_refused_whatever_its_shape() {
    assert_eq!(decode("#v2.anything"), Err(Refusal::Newer(2)));
    assert_eq!(from_json(br#"{"warpscope": 7, "files": 3}"#), Err(Refusal::Newer(7)));
    assert_eq!(from_json(br#"{"buffers": {}}"#), Err(Refusal::NotOurs));
}

#[test]
fn each_limit_is_named() {
    let refusal = |link: &str| decode(link).unwrap_err().to_string();
    assert!(refusal(&pack(&vec![b' '; INFLATED_BYTES + 1])).contains("limit of 32 MiB"));
    assert!(refusal("#v1.2000001.AAAA").contains("limit of 2000000 characters"));
    let nested =
        format!(r#"{{"warpscope": 1, "extras": {{"a": {}{}}}}}"#, "[".repeat(50_000), "]".repeat(50_000));
    assert!(refusal(&pack(nested.as_bytes())).contains("recursion limit"));

    let long = Shared::from(Project::single("a.cs", &" ".repeat(SOURCE_BYTES + 1)));
    assert!(refusal(&pack(to_json(&long).as_bytes())).contains("`a.cs` is over the limit of 4 MiB"));
    let mut many = sample();
    many.project.files = vec![SourceFile::default(); PROJECT_FILES + 1];
    assert!(refusal(&pack(to_json(&many).as_bytes())).contains("4097 files"));
    assert!(matches!(encode(&many), Err(Refusal::TooLarge(_))));
}

#[test]
fn no_link_is_made_that_firefox_would_not_open_and_a_longer_one_still_opens() {
    let mut random = fastrand::Rng::with_seed(2);
    let noise: String = std::iter::repeat_with(|| random.alphanumeric()).take(1_100_000).collect();
    let shared = |length: usize| Shared::from(Project::single("a.cs", &noise[..length]));
    assert!(encode(&shared(950_000)).unwrap().len() < 1_000_000);
    assert!(encode(&shared(1_100_000)).unwrap_err().to_string().contains("limit of 998000 characters"));
    assert_eq!(decode(&pack(to_json(&shared(1_100_000)).as_bytes())), Ok(shared(1_100_000)));
}
