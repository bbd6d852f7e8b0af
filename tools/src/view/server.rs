//! HTTP: the embedded page, its calls, and the guards in front of both.

use super::{Viewer, queries, state};
use anyhow::Result;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use nav_stream::World;
use serde_json::{Value, json};
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const MAX_HEAD_BYTES: usize = 32 << 10;
const MAX_BODY_BYTES: usize = 64 << 10;
/// How long a request's head, and then its body, may take to arrive.
const PATIENCE: Duration = Duration::from_secs(30);
/// Calls that are worked on at once. Each may pin a few chunks.
const WORKERS: usize = 4;
/// The page may load nothing from elsewhere, run no inline script, and not be framed.
const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'";
const TEXT: &str = "text/plain; charset=utf-8";

macro_rules! scripts {
    ($($name:literal)*) => {
        &[$((concat!("/", $name), include_str!(concat!("page/", $name)))),*]
    };
}

const SCRIPTS: &[(&str, &str)] = scripts![
    "api.js" "camera.js" "dom.js" "floors.js" "keys.js" "legend.js" "main.js" "painter.js"
    "panel.js" "playback.js" "pointer.js" "readout.js" "session.js" "shapes.js" "tiles.js"
    "units.js"
];

type Reply = Response<Full<Bytes>>;

struct Site {
    viewer: Mutex<Viewer>,
    /// The viewer's own, under another lock so that tiles never hold up a frame.
    scenery: Mutex<World>,
}

/// Serves `viewer` until the process ends.
pub(crate) fn serve(listener: std::net::TcpListener, viewer: Viewer) -> Result<()> {
    let scenery = Mutex::new(viewer.scene.scenery().clone());
    let site = Arc::new(Site { viewer: Mutex::new(viewer), scenery });
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    listener.set_nonblocking(true)?;
    runtime.enable_all().max_blocking_threads(WORKERS).build()?.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Most likely out of descriptors, until some connection closes.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let site = Arc::clone(&site);
            let service = service_fn(move |request| {
                let site = Arc::clone(&site);
                async { Ok::<_, Infallible>(site.answer(request).await) }
            });
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
            http.max_buf_size(MAX_HEAD_BYTES).half_close(true);
            tokio::spawn(http.serve_connection(TokioIo::new(stream), service));
        }
    })
}

impl Site {
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Reply {
        let (head, body) = request.into_parts();
        if !is_local(&head.headers) {
            return refusal(StatusCode::FORBIDDEN, "the viewer answers only its own page");
        }
        let too_large = || {
            let message = format!("a request may have at most {MAX_BODY_BYTES} bytes");
            refusal(StatusCode::PAYLOAD_TOO_LARGE, message)
        };
        if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
            return too_large();
        }
        let body = Limited::new(body, MAX_BODY_BYTES).collect();
        let body = match tokio::time::timeout(PATIENCE, body).await {
            Ok(Ok(body)) => body.to_bytes(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => return too_large(),
            _ => return refusal(StatusCode::BAD_REQUEST, "the request is cut short"),
        };
        let work = move || self.route(&head.method, head.uri.path(), &body);
        match tokio::task::spawn_blocking(work).await {
            Ok(Ok(reply)) => reply,
            Ok(Err(error)) => refusal(StatusCode::BAD_REQUEST, format!("{error:#}")),
            Err(error) => refusal(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
        }
    }

    fn route(&self, method: &Method, path: &str, body: &[u8]) -> Result<Reply> {
        let data = |value: Value| reply("application/json", value.to_string());
        let scenery = || lock(&self.scenery).clone();
        let method = if method == Method::HEAD { "GET" } else { method.as_str() };
        Ok(match (method, path) {
            ("GET", "/") => reply("text/html; charset=utf-8", include_str!("page/index.html")),
            ("GET", "/style.css") => reply("text/css", include_str!("page/style.css")),
            ("GET", "/recording.jsonl") => reply(TEXT, self.viewer().tape.script()?.to_owned()),
            ("GET", "/api/world") => data(state::describe(&self.viewer())),
            ("POST", "/api/tile") => {
                let (png, relief) = queries::tile(&scenery(), &serde_json::from_slice(body)?)?;
                let mut reply = reply("image/png", png);
                reply.headers_mut().insert("relief", serde_json::to_string(&relief)?.try_into()?);
                reply
            }
            ("POST", "/api/cell") => {
                data(queries::cell(&scenery(), &serde_json::from_slice(body)?)?)
            }
            ("POST", "/api/shapes") => data(self.viewer().shapes(&serde_json::from_slice(body)?)?),
            ("POST", "/api/act") => {
                let mut viewer = self.viewer();
                let replies = viewer.act(serde_json::from_slice(body)?);
                *lock(&self.scenery) = viewer.scene.scenery().clone();
                viewer.scene.catch_up()?;
                data(json!({ "replies": replies?, "state": viewer.state() }))
            }
            _ => match SCRIPTS.iter().find(|&&(name, _)| (method, path) == ("GET", name)) {
                Some(&(_, script)) => reply("text/javascript; charset=utf-8", script),
                None => refusal(StatusCode::NOT_FOUND, "there is no such page"),
            },
        })
    }

    fn viewer(&self) -> MutexGuard<'_, Viewer> {
        lock(&self.viewer)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether a request names this machine, and comes from no other page. Any port will do, as a
/// tunnel may change it, but the origin's must be the host's.
fn is_local(headers: &HeaderMap) -> bool {
    let mut hosts = headers.get_all(header::HOST).iter().map(|host| port(host.to_str().ok()?));
    let (Some(Some(host)), None) = (hosts.next(), hosts.next()) else { return false };
    let origin_port = |origin: &HeaderValue| port(origin.to_str().ok()?.strip_prefix("http://")?);
    headers.get_all(header::ORIGIN).iter().all(|origin| origin_port(origin) == Some(host))
}

/// The port of a `name:port` that names this machine.
fn port(authority: &str) -> Option<u16> {
    let (name, port) = authority.rsplit_once(':').unwrap_or((authority, "80"));
    port.parse().ok().filter(|_| name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
}

fn reply(kind: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Response::new(Full::new(body.into()));
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    reply.headers_mut().extend(headers.map(|(name, it)| (name, HeaderValue::from_static(it))));
    reply
}

fn refusal(status: StatusCode, message: impl Into<Bytes>) -> Reply {
    let mut reply = reply(TEXT, message);
    *reply.status_mut() = status;
    reply
}
