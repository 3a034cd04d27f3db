//! One program's JavaScript engine.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use ngram_protocol::{
    limits,
    program::{Cause, Data, Fault, FeedStatus, Json, Level, Start, Step},
    value::Id,
};
use rquickjs::{
    Context, Ctx, Error, Exception, FromJs, Function, Module, Object, Promise, Result, Runtime,
    Value, function::IntoArgs, prelude::Func,
};
use serde::Serialize;

use super::{console::Log, diagnosis::Diagnosis, operations::Operations, source::Source};
use crate::{Budgets, budgets::out_of_time, watch::Watch, wire::RawOutput};

/// How much stack a program may use.
pub(super) const STACK_BYTES: usize = 1 << 20;

type Reply = std::result::Result<RawOutput, Fault>;

/// An engine with only the standard built-ins, which stops when `watch` is overdue.
pub(super) fn context(budgets: Budgets, watch: Arc<Watch>) -> Result<Context> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(budgets.memory);
    runtime.set_max_stack_size(STACK_BYTES);
    runtime.set_interrupt_handler(Some(Box::new(move || watch.is_overdue())));
    runtime.set_host_promise_rejection_tracker(Some(Box::new(|ctx, promise, reason, handled| {
        // It fails only when out of stack, memory or time, which the program is about to report.
        if let Some(rejected) = ctx.userdata::<Function>()
            && rejected.call::<_, ()>((promise, reason, handled)).is_err()
        {
            ctx.catch();
        }
    })));
    Context::full(&runtime)
}

/// What the program's calls read and write. Only `operations` stays borrowed while the program's
/// own code can run, as a getter.
#[derive(Default)]
struct Shared {
    snapshots: RefCell<HashMap<Id, Json>>,
    data: RefCell<Option<Json>>,
    operations: RefCell<Operations>,
    log: RefCell<Log>,
}

/// The part of a step that is always parsed.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Frame<'a> {
    time: f64,
    dt: f64,
    params: &'a Data,
    events: &'a [Json],
    data_status: &'a FeedStatus,
}

pub(super) struct Realm<'a, 'js> {
    ctx: Ctx<'js>,
    source: Source<'a>,
    budgets: Budgets,
    watch: &'a Watch,
    shared: Rc<Shared>,
    clock: Object<'js>,
    console: Object<'js>,
    driver: Object<'js>,
}

impl<'a, 'js> Realm<'a, 'js> {
    pub(super) fn new(
        ctx: Ctx<'js>,
        start: &'a Start,
        budgets: Budgets,
        watch: &'a Watch,
    ) -> Result<Self> {
        let shared = Rc::new(Shared::default());
        ctx.globals().get::<_, Object>("Math")?.set("random", Func::from(random(start.seed)))?;

        let clock = (start.epoch.0 as f64, start.time);
        let clock = install(&ctx, "clock.js", include_str!("../../js/clock.js"), clock)?;

        let writer = |level| {
            let shared = shared.clone();
            Func::from(move |text: String| shared.log.borrow_mut().push(level, &text))
        };
        let writers = (writer(Level::Log), writer(Level::Warn), writer(Level::Error));
        let console = install(&ctx, "console.js", include_str!("../../js/console.js"), writers)?;
        ctx.store_userdata(console.get::<_, Function>("rejected")?)?;

        let (params, data_status) = (&start.params, &FeedStatus::default());
        let frame = parse(&ctx, &Frame { time: 0.0, dt: 0.0, params, events: &[], data_status })?;
        let given = (host(&ctx, &shared)?, clock.clone(), parse(&ctx, &start.state)?, frame);
        let driver = install(&ctx, "api.js", include_str!("../../js/api.js"), given)?;

        Ok(Self {
            ctx,
            source: Source(&start.source),
            budgets,
            watch,
            shared,
            clock,
            console,
            driver,
        })
    }

    pub(super) fn start(&self) -> Reply {
        let output = self.run(self.budgets.start, || {
            call(&self.driver, "start", (self.source.compile(&self.ctx)?,))
        })?;
        Ok(RawOutput { operations: Vec::new(), ..output })
    }

    pub(super) fn step(&self, step: Step) -> Reply {
        let Step { time, dt, ref params, entities, ref events, data, ref data_status } = step;
        self.shared.snapshots.borrow_mut().extend(entities);
        self.shared.data.replace(data);
        self.run(self.budgets.step, || {
            let frame = parse(&self.ctx, &Frame { time, dt, params, events, data_status })?;
            call(&self.driver, "step", (frame,))
        })
    }

    fn run(&self, budget: Duration, begin: impl FnOnce() -> Result<Promise<'js>>) -> Reply {
        self.watch.arm(budget);
        let state = begin().and_then(|work| self.settle(&work, budget));
        let state = state.map_err(|error| Diagnosis::of(&self.ctx, error));
        let overdue = self.watch.disarm();

        let (log, operations) = (self.shared.log.take().finish(), self.shared.operations.take());
        let position = state.as_ref().err().and_then(|it| self.source.position(&it.stack));
        let fault = match state {
            _ if overdue => out_of_time(budget),
            Err(diagnosis) => diagnosis.into_fault(self.budgets),
            Ok(state) => match state.encode_utf16().count() {
                ..=limits::STATE_CHARS => {
                    return Ok(RawOutput { log, state, operations: operations.into_lines() });
                }
                chars => too_much_state(chars),
            },
        };
        Err(Fault { position, log, ..fault })
    }

    /// Runs `work` and all that it queues to the end, and gives the state as JSON.
    fn settle(&self, work: &Promise<'js>, budget: Duration) -> Result<String> {
        loop {
            if let Err(job) = self.ctx.drain_jobs() {
                return Err(self.ctx.throw(job.into_value(&self.ctx)?));
            }
            if let Some(result) = work.result::<()>() {
                result?;
                call::<()>(&self.console, "flush", ())?;
                return call(&self.driver, "finish", ());
            }
            if !call(&self.clock, "hurry", (budget.as_secs_f64() * 1e3,))? {
                // A full heap loses callbacks without a trace, and may be free again by now.
                let message = format!(
                    "it awaits a promise that cannot settle within {budget:?}, or that ran out of \
                    memory; to wait for longer, return and check api.time in a later step"
                );
                return Err(Exception::throw_message(&self.ctx, &message));
            }
        }
    }
}

fn too_much_state(chars: usize) -> Fault {
    let limit = limits::STATE_CHARS;
    let message = format!(
        "api.state is {chars} characters of JSON, and the limit is {limit}; \
        keep what need not be saved in variables"
    );
    Fault::new(Cause::Output, message)
}

/// The `Host` of `api.js`.
fn host<'js>(ctx: &Ctx<'js>, shared: &Rc<Shared>) -> Result<Object<'js>> {
    let text = |json: &Json| json.as_str().to_owned();
    let host = Object::new(ctx.clone())?;

    let own = shared.clone();
    host.set("snapshot", Func::from(move |id: String| own.snapshots.borrow().get(&*id).map(text)))?;

    let own = shared.clone();
    host.set("data", Func::from(move || own.data.borrow().as_ref().map(text)))?;

    let own = shared.clone();
    let emit = move |list: Object<'js>| match own.operations.try_borrow_mut() {
        Ok(mut operations) => operations.extend(&list),
        Err(_) => Err(Exception::throw_type(list.ctx(), "an operation's getter called api.emit")),
    };
    host.set("emit", Func::from(emit))?;

    let own = shared.clone();
    host.set(
        "warn",
        Func::from(move |text: String| own.log.borrow_mut().push(Level::Warn, &text)),
    )?;
    Ok(host)
}

/// SplitMix64, as a fraction.
fn random(seed: u64) -> impl Fn() -> f64 {
    let counter = Cell::new(seed);
    move || {
        counter.update(|count| count.wrapping_add(0x9e37_79b9_7f4a_7c15));
        let bits = counter.get();
        let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// Evaluates one of our modules and calls its default export.
fn install<'js>(
    ctx: &Ctx<'js>,
    name: &str,
    code: &str,
    arguments: impl IntoArgs<'js>,
) -> Result<Object<'js>> {
    let (module, evaluation) = Module::declare(ctx.clone(), name, code)?.eval()?;
    evaluation.finish::<()>()?;
    call(&module.namespace()?, "default", arguments)
}

fn call<'js, T: FromJs<'js>>(
    object: &Object<'js>,
    name: &str,
    arguments: impl IntoArgs<'js>,
) -> Result<T> {
    object.get::<_, Function>(name)?.call(arguments)
}

fn parse<'js>(ctx: &Ctx<'js>, value: &impl Serialize) -> Result<Value<'js>> {
    ctx.json_parse(serde_json::to_vec(value).map_err(|error| Error::Io(error.into()))?)
}
