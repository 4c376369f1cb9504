//! The manual's samples run on both devices, and print what their comments say.

#[test]
fn samples_run_and_print_their_comments() {
    for page in ["tutorial", "language", "coming-from"] {
        let text = std::fs::read_to_string(format!("../../docs/{page}.md")).unwrap();
        let samples: Vec<_> =
            text.split("```csharp\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
        assert!(!samples.is_empty(), "{page}");
        for (number, sample) in samples.into_iter().enumerate() {
            super::prints_its_comments(&format!("{page}-{number}.cs"), sample);
        }
    }
}
