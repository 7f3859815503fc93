//! HTTP connections: the listener, the bounds on each connection, and the drain.

use super::gate::Gate;
use crate::audit::Method;
use crate::policy::{ClientName, Policy};
use crate::sandbox::Confined;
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
use std::time::Duration;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::signal::unix::{Signal, SignalKind, signal};

const MAX_HEADER_BYTES: usize = 16 << 10;
const BUSY: &[u8] =
    b"HTTP/1.1 503 Too Many Connections\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

/// All that needs a new socket. It is opened before confining, and starts no thread.
pub struct Listener {
    pub address: SocketAddr,
    socket: TcpListener,
    stops: [Signal; 2],
    runtime: Runtime,
}

impl Listener {
    pub fn open(address: &str, inherited: Option<OwnedFd>, policy: &Policy) -> Result<Self> {
        ensure!(
            policy.http.allow_anonymous || !policy.clients.is_empty(),
            "the policy lets nobody in over HTTP; add a [[clients]] table with name and \
             token_sha256, or for loopback set allow_anonymous = true under [http]"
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
            !policy.http.allow_anonymous || address.ip().is_loopback(),
            "http.allow_anonymous is for loopback, and {address} is not; listen on \
             127.0.0.1, or use [[clients]]"
        );
        // Accepted sockets inherit these. The kernel then drops a client that stops reading.
        sockopt::set_tcp_nodelay(&socket, true)?;
        sockopt::set_tcp_user_timeout(&socket, 1000 * policy.http.timeout_seconds.get() as u32)?;
        socket.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let _within = runtime.enter();
        let stops = [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?];
        Ok(Self { address, socket: TcpListener::from_std(socket)?, stops, runtime })
    }

    pub fn serve(self, service: Arc<Service>, _: &Confined) -> Result<()> {
        let Self { socket, stops: [mut terminate, mut interrupt], runtime, .. } = self;
        let (gate, open) = (Arc::new(Gate::new(&service)?), GracefulShutdown::new());
        let patience = Duration::from_secs(service.policy.http.timeout_seconds.get() as u64);
        let mut protocol = http1::Builder::new();
        protocol
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .max_buf_size(MAX_HEADER_BYTES);
        runtime.block_on(async {
            loop {
                let accepted = tokio::select! {
                    accepted = socket.accept() => accepted,
                    _ = terminate.recv() => break,
                    _ = interrupt.recv() => break,
                };
                match accepted {
                    // Out of descriptors, most likely: some will be free soon.
                    Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                    Ok((mut stream, _))
                        if open.count() >= service.policy.http.max_connections.get() =>
                    {
                        service.record_refusal(
                            ClientName::anonymous(),
                            Method::UNKNOWN,
                            Reason::LimitReached,
                        );
                        let _ = stream.write_all(BUSY).await;
                    }
                    Ok((stream, _)) => {
                        let gate = gate.clone();
                        let reply = hyper::service::service_fn(move |request| {
                            let gate = gate.clone();
                            async move { Ok::<_, Infallible>(gate.reply(request).await) }
                        });
                        tokio::spawn(
                            open.watch(protocol.serve_connection(TokioIo::new(stream), reply)),
                        );
                    }
                }
            }
            drop(socket);
            service.closing.send_replace(true);
            let _ = tokio::time::timeout(patience, open.shutdown()).await;
        });
        Ok(())
    }
}
