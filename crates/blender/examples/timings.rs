//! Times a first job, a small edit and a render, from the call to the synced result.

#![allow(clippy::print_stdout)]

use std::{error::Error, time::Instant};

use ngram_blender::{ExecutionHost, Job, LocalHost, NewProject, Task, setup::Setup};
use ngram_protocol::blender::{JobOptions, RenderOptions};

const BUILD: &str = "for i in range(10):
    bpy.ops.mesh.primitive_ico_sphere_add(location=(i % 4 * 2, i // 4 * 2, 0))";
const EDIT: &str = "bpy.context.object.location.z += 0.01";

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    println!("{}", Setup::from_env().ensure(&|step| println!("{step}")).await?);
    let script = |source: &str| {
        source.to_owned().try_into().map(|source| Task::Script { source, publish: true })
    };
    let steps = [
        ("first job", script(BUILD)?, 1),
        ("small edit", script(EDIT)?, 20),
        ("1024 px render", Task::Render(RenderOptions::default()), 1),
    ];

    let mut times = steps.each_ref().map(|_| Vec::new());
    for _ in 0..5 {
        let folder = tempfile::tempdir()?;
        let host = LocalHost::new(folder.path());
        let options = JobOptions::new(host.create(NewProject::default()).await?.project_id);
        for ((_, task, repeats), times) in steps.iter().zip(&mut times) {
            for _ in 0..*repeats {
                let start = Instant::now();
                let job = Job { options: options.clone(), task: task.clone() };
                host.run(job, &()).await?.error.map_or(Ok(()), Err)?;
                times.push(start.elapsed());
            }
        }
    }
    for ((name, ..), mut times) in steps.into_iter().zip(times) {
        times.sort();
        println!("{name}: {:.1?}, the median of {}", times[times.len() / 2], times.len());
    }
    Ok(())
}
