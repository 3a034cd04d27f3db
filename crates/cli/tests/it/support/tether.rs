use std::{
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    sync::mpsc,
    thread,
};

use serde_json::Value;

use super::{PATIENCE, execute};

/// A socket that a Blender script dials, so that a test knows where the script is without sleeping.
pub(crate) struct Tether(TcpListener);

/// A script that has dialled.
pub(crate) struct Caught(TcpStream);

impl Tether {
    pub(crate) fn new() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").unwrap())
    }

    /// A job that dials, and runs `source` once it is released.
    pub(crate) fn held(&self, source: &str) -> Value {
        self.job(&format!("dial().recv(1)\n{source}"))
    }

    /// A job that dials from inside Cycles, in the first of endless renders.
    pub(crate) fn rendering(&self) -> Value {
        self.job(
            "bpy.ops.mesh.primitive_monkey_add()\n\
             bpy.app.handlers.render_stats.append(lambda *_: dial())\n\
             while True: render_view(size=1536, samples=256)",
        )
    }

    fn job(&self, source: &str) -> Value {
        let port = self.0.local_addr().unwrap().port();
        execute(&format!(
            "import functools, socket\n\
             dial = functools.cache(lambda: socket.create_connection(('127.0.0.1', {port})))\n\
             {source}"
        ))
    }

    pub(crate) fn catch(self) -> Caught {
        let (sender, calls) = mpsc::channel();
        thread::spawn(move || sender.send(self.0.accept().unwrap().0));
        let stream = calls.recv_timeout(PATIENCE).expect("the script never dialled");
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Caught(stream)
    }
}

impl Caught {
    pub(crate) fn release(&mut self) {
        self.0.write_all(b"!").unwrap();
    }

    /// The script never hangs up, so only Blender's exit does.
    #[track_caller]
    pub(crate) fn assert_blender_ends(mut self) {
        assert_eq!(self.0.read(&mut [0]).expect("Blender is still running"), 0);
    }
}
