//! HTTP connections: the listener, the bounds on each connection, and the drain.

use super::gate::Gate;
use crate::audit::{Call, Method};
use crate::oauth::KeyFile;
use crate::policy::{ClientName, Policy};
use crate::sandbox::{Confined, Threads};
use crate::service::Service;
use crate::wire::Reason;
use anyhow::{Context, Result, bail, ensure};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use rustix::net::sockopt;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;
use tokio::signal::unix::{Signal, SignalKind, signal};

const MAX_HEADER_BYTES: usize = 16 << 10;
/// At a stop, how long an idle connection may still send a request. One may be on its way.
const LAST_CALL: Duration = Duration::from_secs(1);
const BUSY: &[u8] =
    b"HTTP/1.1 503 Too Many Connections\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

/// All that needs a new socket. It is opened before confining and before reading a secret.
pub struct Listener {
    pub address: SocketAddr,
    socket: TcpListener,
    stops: [Signal; 2],
    threads: Threads,
    keys: Option<KeyFile>,
}

impl Listener {
    pub fn open(address: &str, inherited: Option<OwnedFd>, policy: &Policy) -> Result<Self> {
        ensure!(
            policy.admits_over_http(),
            "the policy lets nobody in over HTTP; add a [[clients]] table with name and \
             token_sha256, or [oauth], or set allow_anonymous = true under [http]"
        );
        let socket = match (inherited, address) {
            (Some(socket), _) => socket.into(),
            (None, "systemd") => {
                bail!("systemd passed no socket, or several; start the unit through its .socket")
            }
            (None, _) => std::net::TcpListener::bind(address).with_context(|| {
                format!("cannot listen on {address}; give a free address such as 127.0.0.1:8700")
            })?,
        };
        let address = socket.local_addr().context(
            "the socket from systemd is not TCP; give ListenStream an address and a port",
        )?;
        ensure!(
            !policy.http.allow_anonymous || policy.http.is_public() || address.ip().is_loopback(),
            "http.allow_anonymous is for loopback, and {address} is not; listen on \
             127.0.0.1, use [[clients]], or name the proxy of a public help centre in http.proxies"
        );
        // Accepted sockets inherit these. The kernel then drops a client that stops reading.
        sockopt::set_tcp_nodelay(&socket, true)?;
        sockopt::set_tcp_user_timeout(&socket, 1000 * policy.http.timeout_seconds.get() as u32)?;
        socket.set_nonblocking(true)?;
        let keys =
            policy.jwks_file().map(|path| KeyFile::open(path, policy.sandbox.mode)).transpose()?;
        let threads = Threads::prepare()?;
        let (socket, stops) = threads.register(|| -> Result<_> {
            let stops = [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?];
            Ok((TcpListener::from_std(socket)?, stops))
        })?;
        Ok(Self { address, socket, stops, threads, keys })
    }

    /// Keys come from the network, so they are first parsed once the server is confined.
    pub fn check_keys(&self, _: &Confined) -> Result<()> {
        self.keys.iter().try_for_each(|keys| keys.current().map(drop))
    }

    pub fn serve(self, service: Arc<Service>, confined: &Confined) {
        let Self { socket, stops: [mut terminate, mut interrupt], threads, keys, .. } = self;
        let (gate, open) = (
            Arc::new(Gate::new((service.clone(), confined), keys, threads.cores)),
            GracefulShutdown::new(),
        );
        let patience = Duration::from_secs(service.policy.http.timeout_seconds.get() as u64);
        let mut protocol = http1::Builder::new();
        protocol
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .max_buf_size(MAX_HEADER_BYTES);
        threads.run(confined, async {
            loop {
                // A connection that is not accepted waits in systemd's socket for the next server.
                let next = std::future::poll_fn(|context| {
                    match service.live.finds_it_replaced(&service.policy, confined) {
                        true => Poll::Pending,
                        false => socket.poll_accept(context),
                    }
                });
                let accepted = tokio::select! {
                    accepted = next => accepted,
                    () = service.live.until_replaced() => break,
                    _ = terminate.recv() => break,
                    _ = interrupt.recv() => break,
                };
                match accepted {
                    // Out of descriptors, most likely: some will be free soon.
                    Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                    Ok((mut stream, _))
                        if open.count() >= service.policy.http.max_connections.get() =>
                    {
                        let call = Call::refused(Method::UNKNOWN, Reason::LimitReached);
                        service.record_refusal(ClientName::anonymous().into(), call);
                        let _ = stream.write_all(BUSY).await;
                    }
                    Ok((stream, peer)) => {
                        let gate = gate.clone();
                        let reply = hyper::service::service_fn(move |request| {
                            let gate = gate.clone();
                            async move { Ok::<_, Infallible>(gate.reply(request, peer.ip()).await) }
                        });
                        tokio::spawn(
                            open.watch(protocol.serve_connection(TokioIo::new(stream), reply)),
                        );
                    }
                }
            }
            drop(socket);
            service.closing.send_replace(true);
            let stopped = Instant::now();
            while open.count() > 0 && stopped.elapsed() < LAST_CALL {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
            let _ = tokio::time::timeout(patience, open.shutdown()).await;
        });
    }
}
