//! `warpscope open`: serves the page, and to that page one project as it is on disk.
//!
//! `app/src/projects/following` has the other end.

mod project;
mod site;

use std::time::Duration;

use constant_time_eq::constant_time_eq;
use serde_json::json;
use warpscope_local::Engine;
use warpscope_local::input::ProgramArgs;
use warpscope_protocol::Failure;
use warpscope_system::server::{Request, Response, Server};

use self::project::FollowedProject;
use self::site::Site;
use crate::result::{self, Outcome};

/// A browser keeps saved projects and settings by port, so the same one is used where it is free.
const USUAL_PORT: u16 = 8347;
const ANY_PORT: u16 = 0;
const JSON: &str = "application/json";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Listen on this port of 127.0.0.1 [default: 8347, or a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_browser: bool,
}

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let project = FollowedProject::read(engine, args.program)?;
    let site = Site::find()?;
    let listening = match args.port {
        Some(port) => Server::listen(port),
        None => Server::listen(USUAL_PORT).or_else(|_| Server::listen(ANY_PORT)),
    };
    let mut server =
        listening.map_err(|error| Failure::because(format!("cannot listen on that port: {error}")))?;
    let secret = warpscope_system::random_bytes().map_err(|error| Failure::because(error.to_string()))?;
    let token = format!("{:032x}", u128::from_le_bytes(secret));

    // A fragment is never sent to a server, nor passed on as a referrer.
    let address = format!("http://127.0.0.1:{}/#follow={token}", server.port());
    result::print(&if engine.json { json!({ "address": address }).to_string() } else { address.clone() });
    result::remark(&format!("The page at that address follows {}; Ctrl+C ends this.", project.in_words()));
    if !args.no_browser
        && let Err(error) = warpscope_system::open_in_browser(&address)
    {
        result::remark(&format!("note: no browser could be started ({error}), so open the address yourself"));
    }

    let mut routes = Routes { token, site, project };
    loop {
        server.serve_next(Duration::from_secs(3600), |request| routes.answer(engine, request));
    }
}

struct Routes {
    token: String,
    site: Site,
    project: FollowedProject,
}

impl Routes {
    fn answer(&mut self, engine: &mut Engine, request: &Request) -> Response {
        // Another site can point a name of its own at this address, and would then count as the page's origin.
        // The port may be any, since a tunnel to a remote machine has one of its own.
        let is_own_name = |host: &str| matches!(host.split(':').next(), Some("127.0.0.1" | "localhost"));
        if !request.header("host").is_some_and(is_own_name) {
            return refusal(403, "This server answers only as 127.0.0.1 or localhost.");
        }
        if request.method != "GET" {
            return refusal(405, "This server changes nothing.");
        }

        let path = request.target.split('?').next().unwrap_or_default();
        match path {
            "/follow/state" | "/follow/project" if !self.has_token(request) => {
                refusal(403, "Open the address that `warpscope open` printed.")
            }
            "/follow/state" => response(200, JSON, self.project.state(engine).to_string().into()),
            "/follow/project" => response(200, JSON, self.project.as_file().into()),
            _ => match self.site.file(path) {
                Some((media_type, bytes)) => response(200, media_type, bytes),
                None => refusal(404, "There is no such page."),
            },
        }
    }

    /// Other users of the machine, and other pages in the browser, can reach the port too.
    fn has_token(&self, request: &Request) -> bool {
        let given = request.header("authorization").and_then(|value| value.strip_prefix("Bearer "));
        given.is_some_and(|given| constant_time_eq(given.as_bytes(), self.token.as_bytes()))
    }
}

fn response(status: u16, media_type: &str, body: Vec<u8>) -> Response {
    let headers = [
        ("Content-Type", media_type),
        ("Cache-Control", "no-store"),
        ("X-Content-Type-Options", "nosniff"),
        ("Cross-Origin-Resource-Policy", "same-origin"),
        ("X-Frame-Options", "SAMEORIGIN"),
    ];
    Response { status, headers: headers.map(|(name, value)| (name, value.into())).into(), body }
}

fn refusal(status: u16, sentence: &str) -> Response {
    response(status, "text/plain; charset=utf-8", sentence.into())
}
