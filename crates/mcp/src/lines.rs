//! JSON-RPC over a pair of pipes, one message a line.
//!
//! rmcp's own reader drops a line that it cannot parse without a word, which leaves the client
//! waiting. This one says what was wrong with it.

use std::{fmt, io};

use futures::StreamExt;
use rmcp::{
    ErrorData, RoleServer,
    model::{ClientJsonRpcMessage, JsonRpcMessage, RequestId, ServerJsonRpcMessage},
    transport::{Transport, async_rw::AsyncRwTransport},
};
use serde::de::{Deserializer as _, IgnoredAny, MapAccess, Visitor};
use tokio::{
    io::{AsyncRead, AsyncWrite, Empty, empty},
    task::JoinHandle,
};
use tokio_util::{
    bytes::{Bytes, BytesMut},
    codec::{AnyDelimiterCodec, AnyDelimiterCodecError, Decoder, FramedRead},
    sync::CancellationToken,
};

use crate::LONGEST_MESSAGE;

pub(crate) struct Lines<R, W: AsyncWrite> {
    input: FramedRead<R, LineCodec>,
    output: AsyncRwTransport<RoleServer, Empty, W>,
    /// A refusal that is being written. Reading waits for it, so refusals cannot pile up.
    refusal: Option<JoinHandle<io::Result<()>>>,
    /// Cancelled when either pipe closes.
    closed: CancellationToken,
}

impl<R: AsyncRead, W: AsyncWrite + Send + Unpin + 'static> Lines<R, W> {
    pub(crate) fn new(input: R, output: W, closed: CancellationToken) -> Self {
        let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), vec![], LONGEST_MESSAGE);
        let input = FramedRead::new(input, LineCodec(codec));
        Self { input, output: AsyncRwTransport::new(empty(), output), refusal: None, closed }
    }
}

impl<R, W> Transport<RoleServer> for Lines<R, W>
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (sent, closed) = (self.output.send(message), self.closed.clone());
        async move { sent.await.inspect_err(|_| closed.cancel()) }
    }

    // rmcp drops this future whenever it has something else to do, so all state is in `self`.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(refusal) = &mut self.refusal {
                // If writing failed, `send` has closed the connection.
                let _ = refusal.await;
                self.refusal = None;
            }
            let (error, id) = match self.input.next().await {
                Some(Ok(Line::Whole(line))) if line.trim_ascii().is_empty() => continue,
                Some(Ok(Line::Whole(line))) => match parse(&line) {
                    // This server asks nothing, so it expects no answers.
                    Ok(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) => continue,
                    Ok(message) => return Some(message),
                    Err(error) => (error, leading_id(&line)),
                },
                Some(Ok(Line::TooLong(id))) => (too_long(), id),
                Some(Err(_)) | None => {
                    self.closed.cancel();
                    return None;
                }
            };
            self.refusal = Some(tokio::spawn(self.send(JsonRpcMessage::error(error, id))));
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        if let Some(refusal) = self.refusal.take() {
            refusal.abort();
        }
        self.output.close().await
    }
}

fn parse(line: &[u8]) -> Result<ClientJsonRpcMessage, ErrorData> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    serde_json::from_slice(line).map_err(|error| {
        if error.is_data() {
            let message = "That line is not one JSON-RPC 2.0 message of MCP. It was ignored.";
            ErrorData::invalid_request(message, None)
        } else {
            ErrorData::parse_error(format!("That line is not JSON: {error}. It was ignored."), None)
        }
    })
}

fn too_long() -> ErrorData {
    let message = format!(
        "That line is longer than {} MiB. It was ignored; send the work in smaller calls.",
        LONGEST_MESSAGE >> 20
    );
    ErrorData::invalid_request(message, None)
}

enum Line {
    Whole(Bytes),
    /// The rest of it is skipped as it arrives.
    TooLong(Option<RequestId>),
}

/// Makes a line that is too long an item, because an error would end the stream.
struct LineCodec(AnyDelimiterCodec);

impl Decoder for LineCodec {
    type Item = Line;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Line>> {
        line(self.0.decode(buffer), buffer)
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Line>> {
        line(self.0.decode_eof(buffer), buffer)
    }
}

fn line(
    decoded: Result<Option<Bytes>, AnyDelimiterCodecError>,
    buffer: &[u8],
) -> io::Result<Option<Line>> {
    match decoded {
        Ok(line) => Ok(line.map(Line::Whole)),
        Err(AnyDelimiterCodecError::Io(error)) => Err(error),
        Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => {
            Ok(Some(Line::TooLong(leading_id(buffer))))
        }
    }
}

/// The id of a broken message, if it comes before the break.
fn leading_id(line: &[u8]) -> Option<RequestId> {
    struct FindId<'a>(&'a mut Option<RequestId>);

    impl<'de> Visitor<'de> for FindId<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
            while fields.next_key::<String>()?.is_some_and(|key| key != "id") {
                fields.next_value::<IgnoredAny>()?;
            }
            fields.next_value().map(|id| *self.0 = Some(id))
        }
    }

    let mut id = None;
    // The line is known to be broken. Only what was found on the way matters.
    let _ = serde_json::Deserializer::from_slice(line).deserialize_map(FindId(&mut id));
    id
}
