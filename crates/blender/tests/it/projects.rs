use std::fs;

use ngram_blender::{Artifact, Error, ExecutionHost, LocalHost, NewProject, Task};
use ngram_protocol::blender::State;
use ngram_protocol::wire::{Failure, FailureCode};
use serde_json::json;

use crate::support::{Project, add, assert_mentions, revision, unpublished};

fn named(id: &str) -> NewProject {
    NewProject { project_id: Some(id.parse().unwrap()), ..NewProject::default() }
}

fn from_blend(blend: impl Into<bytes::Bytes>) -> NewProject {
    NewProject { blend: Some(blend.into()), ..NewProject::default() }
}

#[tokio::test]
async fn a_new_host_touches_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let host = LocalHost::new(folder.path().join("projects"));
    assert_eq!(host.projects().await, Ok(vec![]));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn ids_are_unique_and_a_misspelt_one_gets_a_suggestion() {
    let sword = Project::new().await.sibling(named("sword")).await;
    let status = sword.status().await;
    assert_eq!((status.state, &*status.name, status.snapshot), (State::Stopped, "Untitled", None));

    assert_eq!(sword.host.create(named("sword")).await, Err(Error::ProjectExists(sword.id)));
    let error = sword.host.status(&"swrod".parse().unwrap()).await.unwrap_err();
    assert_mentions(&error.to_string(), &["Did you mean \"sword\"?"]);
}

#[tokio::test]
async fn revisions_and_unpublished_edits_survive_a_restart() {
    let project = Project::new().await;
    let published = project.execute(&add("Published")).await;
    assert_eq!(revision(&project.perform(unpublished(&add("Private"))).await), 1);

    let reopened = project.reopened();
    let status = reopened.status().await;
    assert_eq!((status.state, status.snapshot), (State::Stopped, published.snapshot));
    assert!(status.project_file.unwrap().is_file());

    let error = reopened.fail(&(add("Lost") + "1 / 0")).await;
    assert_mentions(&error, &["at revision 1, plus the unpublished edits"]);
    assert_eq!(revision(&reopened.perform(Task::Publish).await), 2);
    assert_eq!(reopened.preview(1).await.names().collect::<Vec<_>>(), ["Published"]);
    assert_eq!(reopened.objects().await, json!(["Private", "Published"]));
}

#[tokio::test]
async fn an_idle_worker_does_not_overwrite_the_edits_of_another_host() {
    let first = Project::new().await;
    first.execute(&add("A")).await;
    first.reopened().perform(unpublished(&add("B"))).await;
    assert_eq!(first.objects().await, json!(["A", "B"]));
}

#[tokio::test]
async fn a_project_starts_from_the_bytes_of_a_blend_file_without_running_its_scripts() {
    let original = Project::new().await;
    let embed = "text = bpy.data.texts.new('start.py'); text.use_module = True
text.write('import bpy; bpy.data.objects[0].name = \"Renamed\"')";
    original.execute(&(add("Anvil") + embed)).await;
    let blend = original.host.fetch(&original.id, Artifact::Blend(1)).await.unwrap();

    let copy = original.sibling(from_blend(blend)).await;
    assert_eq!(copy.objects().await, json!(["Anvil"]));
}

#[tokio::test]
async fn files_that_blender_cannot_open_are_reported() {
    let project = Project::new().await;
    assert_eq!(project.host.create(from_blend("glTF")).await, Err(Error::NotBlend));
    assert_eq!(project.host.projects().await.unwrap().len(), 1);

    let damaged = project.sibling(from_blend("BLENDER and then nothing")).await;
    assert_mentions(&damaged.fail("pass").await, &["cannot open", "source.blend", "Nothing ran"]);
}

#[tokio::test]
async fn saving_from_a_script_does_not_alter_a_revision() {
    let project = Project::new().await;
    let file = project.execute(&add("A")).await.project_file.unwrap();
    let before = fs::read(&file).unwrap();
    project.reopened().execute(&(add("B") + "bpy.ops.wm.save_mainfile()")).await;
    assert!(fs::read(&file).unwrap() == before);
}

#[tokio::test]
async fn a_project_of_a_later_format_is_listed_as_failed_and_left_alone() {
    let project = Project::new().await;
    let manifest = project.root().join(project.id.as_str()).join("project.json");
    let later = fs::read_to_string(&manifest).unwrap().replace("blender/1", "blender/2");
    fs::write(&manifest, &later).unwrap();

    let listed = project.reopened().host.projects().await.unwrap();
    assert_eq!(listed[0].state, State::Failed);
    assert_mentions(listed[0].error.as_ref().unwrap(), &["ngram.blender/2"]);
    assert_eq!(fs::read_to_string(manifest).unwrap(), later);
}

#[tokio::test]
async fn only_files_that_jobs_made_can_be_fetched() {
    let project = Project::new().await;
    for artifact in [Artifact::Preview(1), Artifact::Blend(0), Artifact::Render("../..".into())] {
        let error = project.host.fetch(&project.id, artifact).await.unwrap_err();
        assert_eq!(Failure::from(error).code, FailureCode::NotFound);
    }
}
