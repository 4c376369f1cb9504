//! The files that a script reads and writes.

use serde_json::json;

use crate::Files;

fn script(start: &str) -> String {
    format!("class A : Script {{ public string name = \"\"; void Start() {{ {start} }} }}")
}

#[test]
fn it_reads_within_its_own_folder_under_names_that_it_computes() {
    let reader = script(r#"Print(File.Exists(name + ".txt") ? File.ReadAllText(name + ".txt") : "none");"#);
    let files = Files::new(&[("in/a.cs", &reader), ("in/data/1.txt", "one"), ("beside.txt", "beside")]);
    let read = |name: &str| files.run(&format!("run in/a.cs --json --set name={name}")).json();
    assert_eq!(read("data/1")["log"], json!(["one"]));
    assert_eq!(read("beside")["log"], json!(["none"]));
    assert_eq!(read("../beside")["findings"][0]["kind"], "launch-error");
    assert_eq!(read("data/1").get("files"), None);
    assert_eq!(files.run("check in/a.cs --json --set name=data/1").json()["log"], json!(["one"]));

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../beside.txt", files.path().join("in/out.txt")).unwrap();
        std::os::unix::fs::symlink("data/1.txt", files.path().join("in/within.txt")).unwrap();
        assert_eq!(read("out")["log"], json!(["none"]));
        assert_eq!(read("within")["log"], json!(["one"]));
    }
}

#[test]
fn a_project_file_reads_only_what_it_holds() {
    let reader = script(r#"Print(File.Exists("x.txt"));"#);
    let project =
        json!({ "warpscope": 1, "title": "", "launch": "", "files": [{ "name": "a.cs", "text": reader }] });
    let files = Files::new(&[("a.warpscope.json", &project.to_string()), ("x.txt", "")]);
    assert_eq!(files.run("run a.warpscope.json --json").json()["log"], json!(["False"]));
}

#[test]
fn what_it_writes_is_listed_and_reaches_the_disk_only_within_out() {
    let files = Files::new(&[("a.cs", &script(r#"File.WriteAllText(name, "four");"#))]);
    let listed = files.run("run a.cs --json --set name=sub/b.txt").json();
    assert_eq!(listed["files"], json!([{ "name": "sub/b.txt", "bytes": 4 }]));
    assert!(!files.path().join("sub").exists());

    assert_eq!(files.run("run a.cs --set name=sub/b.txt --out results").status, 0);
    assert_eq!(files.text("results/sub/b.txt"), "four");
    assert_eq!(files.run("run a.cs --set name=a.cs --out .").status, 2);

    #[cfg(unix)]
    for (target, link, name) in [("..", "up", "up/c.txt"), ("../c.txt", "dangling", "dangling")] {
        std::os::unix::fs::symlink(target, files.path().join("results").join(link)).unwrap();
        let answer = files.run(&format!("run a.cs --set name={name} --out results"));
        assert!(answer.status == 2 && answer.err.contains("a link leads out"), "{}", answer.err);
        assert!(!files.path().join("c.txt").exists());
    }
}

#[test]
fn a_link_carries_the_files_that_the_script_names_and_says_so() {
    let both = script(r#"File.WriteAllText("old.txt", File.ReadAllText("x.txt"));"#);
    let files = Files::new(&[("a.cs", &both), ("x.txt", "x"), ("old.txt", "old")]);
    assert!(
        files.run("link a.cs").err.contains("this holds `x.txt`; one whose name it computes is left out")
    );
}

#[test]
fn a_lists_items_can_be_printed_saved_and_expected() {
    let case =
        |expected| json!({ "source": "a.cs", "expect": { "buffers": { "list": expected } } }).to_string();
    let files = Files::new(&[
        (
            "a.cs",
            "class A : Script { List<int> list = new() { 1, 2, 3 };
                [Kernel] void Twice(int i) => list[i] *= 2;
                void Start() => Dispatch(Twice, list.Count); }",
        ),
        ("items.json", &case(json!([2, 4, 6]))),
        ("whole.json", &case(json!([{ "items": [2, 4, 6, 0], "Count": 3 }]))),
    ]);
    assert_eq!(files.run("run a.cs --save list=list.bin").out, "list = [2,4,6]\n");
    assert_eq!(files.bytes("list.bin").len(), 12);
    assert_eq!(files.run("run a.cs --json").json()["buffers"]["list"][0]["items"], json!([2, 4, 6, 0]));
    assert_eq!(files.run("run a.cs --json --print list[]").json()["buffers"]["list"], json!([2, 4, 6]));
    let tested = files.run("test items.json whole.json");
    assert_eq!(tested.status, 0, "{}{}", tested.out, tested.err);
}
