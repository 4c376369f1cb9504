//! Findings through objects, lists, jagged arrays and bytes.

use serde_json::json;
use warpscope_base::source::Project;

use super::faults;
use crate::support::{DEVICES, run, value};

fn script(statement: &str) -> Project {
    let text = format!(
        "class Layer {{ public float[] W = new float[8]; }}
        class A : Script {{
            List<Layer> layers = new() {{ new Layer(), new Layer() }};
            int[][] rows = {{ new int[0], new int[4], new int[8], null }};
            byte[] bytes = new byte[6]; short[] shorts = new short[2];
            [Kernel] void K(int i) {{ {statement} }}
            void Start() => Dispatch(K, 2);
        }}"
    );
    Project::single("a.cs", &text)
}

fn told(statement: &str) -> String {
    faults(&script(statement)).iter().map(|finding| finding.message.as_str()).collect::<Vec<_>>().join("\n")
}

#[test]
fn races_name_the_element() {
    assert_eq!(told("rows[2][7] = i;"), "thread 1 writes `rows[2][7]`, which thread 0 also writes on line 6");
    assert!(told("layers[1].W[3] = i;").contains("`layers[1].W[3]`"));
    assert_eq!(
        told("bytes[5] = (byte)(255 * i);"),
        "thread 0 writes `bytes[5]`, which thread 1 also writes on line 6"
    );
    assert!(told("shorts[1] = (short)i;").contains("`shorts[1]`"));
    assert_eq!(told("bytes[i] += 1; shorts[i] = -1;"), "");
}

#[test]
fn arrays_that_share_a_binding_keep_their_names_and_widths() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "j", "k"];
    let arrays: String = names.iter().map(|name| format!("int[] {name} = new int[64];")).collect();
    let stores: String = names.iter().map(|name| format!("{name}[i] = 1;")).collect();
    let told = |statement: &str| {
        let mut project = script(&format!("{stores} {statement}"));
        project.files[0].text = project.files[0].text.replace("[Kernel]", &format!("{arrays} [Kernel]"));
        faults(&project).iter().map(|finding| finding.message.clone()).collect::<String>()
    };
    assert_eq!(told("bytes[i] += 1; rows[1][i] = 1;"), "");
    assert!(told("bytes[5] = (byte)i;").contains("`bytes[5]`"));
    assert!(told("rows[2][7] = i;").contains("`rows[2][7]`"));
    assert!(told("bytes[i + 5] = 1;").contains("which has 6 elements"));
}

#[test]
fn threads_that_store_the_same_byte_leave_it() {
    for device in DEVICES {
        assert_eq!(value(&run(&script("bytes[1] = 5;"), device), "bytes"), json!([0, 5, 0, 0, 0, 0]));
    }
}

#[test]
fn an_access_out_of_bounds_is_told_in_the_users_terms() {
    assert_eq!(
        told("rows[i + 1][7 - i] = 1;"),
        "in thread 0, index 7 is outside `rows[]`, whose length is 4"
    );
    assert_eq!(told("bytes[i + 5] = 1;"), "thread 1 writes index 6 of `bytes`, which has 6 elements");
    assert!(!told("rows[i + 2][0] = 1;").contains("references"));
}
