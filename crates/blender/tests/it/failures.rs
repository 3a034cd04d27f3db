use ngram_protocol::blender::State;
use serde_json::json;

use crate::support::{Project, add, assert_mentions, revision, script};

#[tokio::test]
async fn an_endless_loop_is_killed_at_its_timeout_and_the_next_edit_works() {
    let project = Project::new().await;
    project.execute(&add("Before")).await;
    let stubborn = "while True:
    try:
        while True: pass
    except BaseException: pass";
    let mut job = project.job(script(stubborn));
    job.options.timeout = Some(2.0.try_into().unwrap());

    let status = project.run(job).await.unwrap();
    assert_eq!(status.state, State::Failed);
    assert_mentions(&status.error.unwrap(), &["timeout of 2 s", "at revision 1"]);
    assert_eq!(revision(&project.execute(&add("After")).await), 2);
}

#[tokio::test]
async fn a_crash_keeps_every_finished_edit_and_no_half_edit() {
    let project = Project::new().await;
    for name in ["A", "B", "C"] {
        project.execute(&add(name)).await;
    }
    let error = project.fail(&(add("Half") + "import os; os.abort()")).await;
    assert_mentions(&error, &["Blender crashed", "at revision 3"]);
    assert_eq!(project.objects().await, json!(["A", "B", "C"]));
}

#[tokio::test]
async fn a_missing_socket_is_explained_with_its_line_the_version_and_the_names_that_exist() {
    let project = Project::new().await;
    let version = project.evaluate("'Blender %d.%d.%d' % bpy.app.version").await;
    let source = add("Early")
        + "paint = bpy.data.materials.new('Paint'); paint.use_nodes = True\n"
        + &"\n".repeat(9)
        + "paint.node_tree.nodes['Principled BSDF'].inputs['Specular'].default_value = 1";

    let error = project.fail(&source).await;
    let version = version.as_str().unwrap();
    assert_mentions(&error, &["line 12", version, "\"Specular IOR Level\"", "was not kept"]);
    assert_eq!(project.objects().await, json!([]));
}

#[tokio::test]
async fn other_wrong_names_are_explained_too() {
    let project = Project::on(|host| host.with_limits(Default::default())).await;
    let nodes = "m = bpy.data.materials.new('M'); m.use_nodes = True; nodes = m.node_tree.nodes\n";
    for (mistake, help) in [
        ("nodes.new('ShaderNodeTexNoize')", "Did you mean \"ShaderNodeTexNoise\""),
        ("node = nodes.get('Principled')\nnode.inputs", "\"Principled BSDF\""),
        ("m.roughnes = 1", "Did you mean \"roughness\""),
        ("bpy.ops.mesh.primitive_cub_add()", "Did you mean \"primitive_cube_add\""),
        ("m.preview_render_type = 'SPHEAR'", "Did you mean \"SPHERE\""),
        ("bpy.ops.mesh.primitive_cube_add(radius=1)", "\"size\""),
    ] {
        assert_mentions(&project.fail(&format!("{nodes}{mistake}")).await, &[help]);
    }
}

#[tokio::test]
async fn syntax_errors_and_exits_fail_at_their_line_and_earlier_revisions_stay() {
    let project = Project::new().await;
    assert_mentions(&project.fail("x = 1\ny = (").await, &["SyntaxError", "line 2", "no revision"]);
    let error = project.fail("publish()\nraise SystemExit(0)").await;
    assert_mentions(&error, &["SystemExit", "line 2", "at revision 1"]);
}

#[tokio::test]
async fn a_flood_of_output_is_cut_and_neither_hides_the_error_nor_passes_for_a_reply() {
    let project = Project::new().await;
    let source = r#"import os, sys
print("x" * 5_000_000)
os.write(1, b'{"outcome":{"done":{"json":"1"}}}\n')
print("stdin:", repr(sys.stdin.read()))
raise RuntimeError("the real error")"#;

    assert_mentions(&project.fail(source).await, &["the real error", "line 5"]);
    let output = project.status().await.output;
    assert!(output.starts_with("[log cut") && output.len() < 12_100);
    assert!(output.ends_with("{\"outcome\":{\"done\":{\"json\":\"1\"}}}\nstdin: ''\n"));
}

#[tokio::test]
async fn a_result_that_cannot_be_returned_fails_the_job_before_it_publishes() {
    let project = Project::new().await;
    for (source, reason) in [
        ("result = bpy.context.scene", "Scene"),
        ("result = float('nan')", "float"),
        ("result = 'x' * 32_000", "the limit is 32000"),
        ("for _ in range(65): result = [result]", "64 levels"),
    ] {
        assert_mentions(&project.fail(source).await, &["`result`", reason, "no revision"]);
    }
}
