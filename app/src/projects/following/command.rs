//! Asks `warpscope open` for its project. `cli/src/commands/open` has the other end.

use js_sys::Uint8Array;
use serde::Deserialize;
use warpscope_protocol::link;
use wasm_bindgen::prelude::*;

use super::Seen;

const HAS_ENDED: &str = "The command `warpscope open` has ended, or no longer answers.";
/// One request may fail for the browser's own reasons, such as a change of network.
const ATTEMPTS: usize = 3;

#[wasm_bindgen(js_namespace = ["warpscope", "following"])]
extern "C" {
    #[wasm_bindgen(catch, js_name = askCommand)]
    async fn ask_command(path: &str, token: &str) -> Result<JsValue, JsValue>;
}

#[derive(Deserialize)]
struct State {
    /// Counts the versions of the project.
    version: u64,
    problem: Option<String>,
}

pub struct Command {
    token: String,
    version: Option<u64>,
}

impl Command {
    pub fn new(token: String) -> Self {
        Self { token, version: None }
    }

    /// The error says why there is nothing more to follow.
    pub async fn look(&mut self) -> Result<Seen, String> {
        let state = self.ask("follow/state").await?;
        let State { version, problem } = serde_json::from_slice(&state).map_err(|_| HAS_ENDED)?;
        if self.version == Some(version) {
            return Ok(Seen { version: None, problem });
        }
        let file = self.ask("follow/project").await?;
        let shared = link::from_json(&file).map_err(|refusal| format!("The command's project {refusal}."))?;
        self.version = Some(version);
        Ok(Seen { version: Some(shared), problem })
    }

    async fn ask(&self, path: &str) -> Result<Vec<u8>, String> {
        for _ in 0..ATTEMPTS {
            if let Ok(bytes) = ask_command(path, &self.token).await {
                return Ok(bytes.unchecked_into::<Uint8Array>().to_vec());
            }
        }
        Err(HAS_ENDED.into())
    }
}
