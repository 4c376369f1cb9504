//! The Examples dialog: every example with a picture of its run, by topic and language.

use leptos::prelude::*;
use warpscope_base::invariant::OrBroken;
use warpscope_base::language::LanguageId;
use warpscope_gallery::{EXAMPLES, Example, TOPICS};

use crate::shell::{self, Command, Menu, Slot};
use crate::widgets::{Dialog, empty, icon, icons, prose};

const ALL: &str = "All";

pub fn install() {
    let is_open = RwSignal::new(false);
    Command::new("Examples…", move || is_open.set(true)).menu(Menu::File).add();
    shell::add(Slot::BarLeft, 10, move || {
        view! { <button class="quiet" on:click=move |_| is_open.set(true)>{icon(icons::GRID)} "Examples"</button> }
    });
    // Made here, so that the filters outlast the dialog.
    let topic = RwSignal::new(ALL);
    let language = RwSignal::new(ALL);
    shell::add(Slot::Overlay, 10, move || {
        view! { <Dialog title="Examples" open=is_open wide=true>{gallery(topic, language, is_open)}</Dialog> }
    });
}

fn language_name(example: &Example) -> &'static str {
    example
        .language()
        .map(|language| language.facts().label)
        .or_broken("an example's ending names a language")
}

fn filter(name: &'static str, choices: &[&'static str], chosen: RwSignal<&'static str>) -> AnyView {
    let choice = |choice: &'static str| {
        view! {
            <label>
                <input type="radio" name=name prop:checked=move || chosen.get() == choice on:change=move |_| chosen.set(choice) />
                {choice}
            </label>
        }
    };
    let choices = [ALL].iter().chain(choices).copied().map(choice).collect_view();
    view! { <div class="segmented" role="radiogroup" aria-label=name>{choices}</div> }.into_any()
}

fn gallery(
    topic: RwSignal<&'static str>,
    language: RwSignal<&'static str>,
    is_open: RwSignal<bool>,
) -> AnyView {
    let query = RwSignal::new(String::new());
    let is_wanted = move |example: &&Example| {
        let text = example.text.to_lowercase();
        [ALL, example.topic()].contains(&topic.get())
            && [ALL, language_name(example)].contains(&language.get())
            && query.read().to_lowercase().split_whitespace().all(|word| text.contains(word))
    };
    let section = move |title: &'static str| {
        let examples = EXAMPLES.iter().filter(|example| example.topic() == title).filter(is_wanted);
        let cards: Vec<AnyView> = examples.map(|example| card(example, is_open)).collect();
        if cards.is_empty() {
            return None;
        }
        Some(view! { <h3>{title}</h3> <div class="cards">{cards}</div> })
    };
    let sections = move || {
        let sections: Vec<_> = TOPICS.into_iter().filter_map(section).collect();
        if sections.is_empty() { empty("No example matches.") } else { sections.into_any() }
    };
    let languages: Vec<&str> = LanguageId::ALL.iter().map(|language| language.facts().label).collect();
    view! {
        <div class="gallery-filters">
            {filter("Topic", &TOPICS, topic)}
            {filter("Language", &languages, language)}
            <input type="search" aria-label="Search the examples" placeholder="Search their code" bind:value=query />
        </div>
        <div class="gallery">{sections}</div>
    }
    .into_any()
}

fn card(example: &'static Example, is_open: RwSignal<bool>) -> AnyView {
    let open = move |_| {
        is_open.set(false);
        crate::projects::open_example(example.title(), example.project());
    };
    view! {
        <button class="card" on:click=open>
            <img src=format!("gallery/{}", example.picture()) alt="" width="320" height="200" />
            <span class="row">
                <strong>{example.title()}</strong>
                <span class="badge">{language_name(example)}</span>
            </span>
            <span class="summary">{prose(&example.summary())}</span>
        </button>
    }
    .into_any()
}
