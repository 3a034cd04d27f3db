use std::time::Duration;

use ngram_blender::{Artifact, Error, ExecutionHost, NewProject, Task};
use serde_json::json;

use crate::support::{
    Project, Tether, add, assert_mentions, patiently, revision, script, unpublished,
};

#[tokio::test]
async fn old_revisions_are_compressed_and_a_revert_returns_to_one_without_losing_any_edit() {
    let project = Project::new().await;
    let first = project.execute(&add("A")).await.project_file.unwrap();
    let fetch = async |artifact| project.host.fetch(&project.id, artifact).await.unwrap();
    let (blend, glb) = (fetch(Artifact::Blend(1)).await, fetch(Artifact::Preview(1)).await);
    project.perform(unpublished(&add("B"))).await;
    project.execute(&add("C")).await;
    project.perform(unpublished(&add("D"))).await;
    patiently(async {
        while first.metadata().unwrap().len() > blend.len() as u64 / 3 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
    assert!(fetch(Artifact::Blend(1)).await == blend && fetch(Artifact::Preview(1)).await == glb);

    assert_eq!(revision(&project.perform(Task::Revert(1)).await), 4);
    assert_eq!(project.preview(3).await.names().count(), 4);
    assert!(fetch(Artifact::Preview(4)).await == glb);

    let history = project.reopened().host.history(&project.id, None, 3).await.unwrap();
    let brief: Vec<_> =
        history.into_iter().map(|it| (it.revision, it.scripts, it.reverts_to)).collect();
    assert_eq!(
        brief,
        [(4, vec![], Some(1)), (3, vec![add("D")], None), (2, vec![add("B"), add("C")], None)]
    );
    assert_eq!(project.objects().await, json!(["A"]));

    let refusal = project.run(project.job(Task::Revert(9))).await.unwrap_err();
    assert_mentions(&refusal.to_string(), &["no revision 9", "1 to 4"]);
}

#[tokio::test]
async fn what_has_not_changed_is_stored_once() {
    let project = Project::new().await;
    let stored =
        || project.root().join(project.id.as_str()).join("blobs").metadata().unwrap().len();
    project.execute("bpy.ops.mesh.primitive_torus_add()").await;
    let one_ring = stored();
    let again = "bpy.ops.mesh.primitive_torus_add(location=(3, 0, 0))";
    project.reopened().execute(again).await;
    assert!(one_ring > 20_000 && stored() < one_ring + 200, "{one_ring}, then {}", stored());
    assert_eq!(project.preview(2).await.parts().len(), 2);
}

#[tokio::test]
async fn unused_materials_and_generated_images_survive_a_rollback_as_they_were() {
    let project = Project::new().await;
    let make = "bpy.data.materials.new('Spare'); bpy.data.images.new('Sketch', 1, 1).pixels = [1, 0, 0, 1]";
    project.execute(make).await;
    project.fail("1 / 0").await;
    let spare = "[(m := bpy.data.materials['Spare']).users, list(m.keys()), bpy.data.images['Sketch'].pixels[:]]";
    assert_eq!(project.evaluate(spare).await, json!([0, [], [1.0, 0.0, 0.0, 1.0]]));
}

#[tokio::test]
async fn deleting_is_refused_during_a_job_and_otherwise_ends_the_worker_and_frees_the_id() {
    let (project, tether) = (Project::new().await, Tether::new().await);
    let running = project.spawn(project.job(script(&tether.pause())));
    let mut line = tether.reached().await;
    assert!(matches!(project.host.delete(&project.id).await, Err(Error::Busy { .. })));
    line.release().await;
    running.await.unwrap();

    project.host.delete(&project.id).await.unwrap();
    line.assert_dies().await;
    assert_eq!(project.host.projects().await, Ok(vec![]));
    let again = NewProject { project_id: Some(project.id.clone()), ..NewProject::default() };
    project.sibling(again).await;
    assert_eq!(project.host.history(&project.id, None, 9).await, Ok(vec![]));
}
